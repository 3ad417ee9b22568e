"""A finished model as plain arrays, from which `interpolate` and `prune` make another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import BOUNDARY
from lsazip._core.ngrams.packer import LevelUnpacker
from lsazip.errors import DamagedError
from lsazip.ngrams.layout import NgramFile
from lsazip.training.ngrams.joins import Ngrams, any_absent, find, gather, ngrams_of
from lsazip.training.ngrams.packing import Weighed
from lsazip.training.ngrams.workspace import BLOCK, Spool, Workspace, context_blocks

Chances = NDArray[np.floating]

NEVER = -100  # KenLM's logarithm of a probability that is missing
_NOISE = 1e-6  # in a sum of probabilities that were rounded to 32 bits


class UnpackedLevel(NamedTuple):
    """The values are never logarithms. The n-grams of the last level have escapes of 1."""

    ngrams: Ngrams
    weights: Spool
    escapes: Spool


class BackoffLevel(NamedTuple):
    ngrams: Ngrams
    suffixes: Spool  # the number of each n-gram without its first word
    chances: Spool  # of its last word after the others


def unpack(model: NgramFile, workspace: Workspace) -> list[UnpackedLevel]:
    levels: list[UnpackedLevel] = []
    model.prior.check_unchanged()
    for length in range(1, model.trie.longest + 1):
        weights, escapes = workspace.spool("f"), workspace.spool("f")
        n_contexts = len(levels[-1].weights) if levels else 1
        ngrams = ngrams_of(_unpacked(model, length, weights, escapes), n_contexts, workspace)
        levels.append(UnpackedLevel(ngrams, weights, escapes))
    model.prior.check_unchanged()
    if len(levels[0].weights) != model.trie.n_words:
        raise model.prior.damaged("its words are not those of its n-grams")
    return levels


def _unpacked(
    model: NgramFile, length: int, weights: Spool, escapes: Spool
) -> Iterator[NDArray[np.uint64]]:
    unpacker, last = LevelUnpacker(model.trie, length), None
    keys, values = np.empty(BLOCK, np.uint64), np.empty((2, BLOCK), np.float32)
    while n := unpacker.unpack(keys, *values):
        model.prior.release_memory()
        found, words = values[:, :n], keys[:n].astype(np.uint32)
        if model.trie.backs_off:
            found = np.exp(found.clip(NEVER, 30) * np.float32(np.log(10)))
        if length == model.trie.longest:
            found[1] = 1
        elif length > 1:
            found[1, words == BOUNDARY] = 1  # nothing follows the end of a record
        is_ordered = (last is None or last < keys[0]) and (keys[1:n] > keys[: n - 1]).all()
        is_sound = 0 <= found.min() <= found.max() < 1e31 and words.max() < model.trie.n_words
        if not (is_ordered and is_sound):
            raise model.prior.damaged("its n-grams make no sense")
        last = keys[n - 1]
        weights.append(found[0])
        escapes.append(found[1])
        yield keys[:n]


def chances_of(weights: Chances, backed_off: Chances, backs_off: bool) -> Chances:
    """The probabilities of listed n-grams, from those that they would have if they were not."""
    return weights if backs_off else weights + backed_off


def find_suffixes(
    ngrams: Ngrams, shorter: Ngrams, shorter_suffixes: Spool, n_words: int, workspace: Workspace
) -> Spool:
    """The number of each of `ngrams`, without its first word, among the `shorter` n-grams."""
    if not len(shorter_suffixes):  # the shorter are words, or there are none
        return ngrams.words
    blocks = (
        (block.spread(shorter_suffixes), block.read(ngrams.words))
        for block in context_blocks(ngrams.sizes)
    )
    if any_absent(suffixes := find(shorter, blocks, n_words, workspace)):
        raise DamagedError("a model is damaged: some of its shorter n-grams are missing")
    return suffixes


def normalised(levels: list[BackoffLevel], workspace: Workspace) -> list[Weighed]:
    """In logarithms, with the back-off weights that make every distribution sum to 1."""
    shorter = levels[0].chances
    result = [_weighed(levels[0].ngrams, workspace)]
    result[0].weights.append(_logarithms(shorter.read()))
    for level in levels[1:]:
        lowers, shorter = gather(shorter, level.suffixes, workspace), workspace.spool("f")
        result.append(weighed := _weighed(level.ngrams, workspace))
        for block in context_blocks(level.ngrams.sizes):
            chances = block.read(level.chances)
            listed, room = block.sums(chances), 1 - block.sums(block.read(lowers))
            # A context that lists all the words has nowhere to put what is left over.
            has_room = room > _NOISE
            left = np.maximum(1 - listed, _NOISE * room) * has_room
            chances /= np.maximum(listed + left, _NOISE).astype(np.float32).take(block.owners)
            backoffs = np.divide(left, room, np.ones_like(room), where=has_room)
            shorter.append(chances)
            weighed.weights.append(_logarithms(chances))
            weighed.escapes.append(_logarithms(backoffs))
    return result


def _weighed(ngrams: Ngrams, workspace: Workspace) -> Weighed:
    return Weighed(ngrams.sizes, workspace.spool("f"), ngrams.words, workspace.spool("f"))


def _logarithms(values: Chances) -> Chances:
    values = values.astype(np.float32, copy=False)
    found: Chances = np.log10(values, out=np.full_like(values, NEVER), where=values > 0)
    return found
