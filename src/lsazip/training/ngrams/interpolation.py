"""Merges models into one that backs off, as SRILM's -mix-lm does.

The result lists every n-gram of every model, with the weighted mean of the probabilities that the
models give it. Only the n-grams that no model lists differ from a mixture made token by token.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip.errors import InputError
from lsazip.ngrams.layout import SPACED, NgramFile, stored_tokens
from lsazip.text.records import RecordOptions
from lsazip.tokenizers.arrays import Ids
from lsazip.tokenizers.scanned import is_blank
from lsazip.tokenizers.table import model_tokenizer
from lsazip.training.ngrams.joins import (
    ABSENT,
    ArrayBlock,
    Ngrams,
    distinct_ngrams,
    find,
    gather,
    keys_of,
    scatter,
    together,
)
from lsazip.training.ngrams.levels import (
    BackoffLevel,
    Chances,
    UnpackedLevel,
    chances_of,
    find_suffixes,
    normalised,
    unpack,
)
from lsazip.training.ngrams.sources import NumberedTexts, TrainingReader
from lsazip.training.ngrams.storing import store, vocabulary_arrays
from lsazip.training.ngrams.stream import IdStream
from lsazip.training.ngrams.words import WordNumbering
from lsazip.training.ngrams.workspace import Spool, Workspace, context_blocks

_STRETCHES, _STRETCH = 128, 2048  # of a long text, that the weights are tuned on
_MOST_ROUNDS, _CONVERGED = 1000, 1e-6


class _Component:
    """One of the models, in terms of the words of them all."""

    def __init__(self, model: NgramFile, levels: list[UnpackedLevel], ids: Ids, n_words: int):
        self.levels, self.ids, self.backs_off = levels, ids, model.trie.backs_off
        self.own_ids = np.full(n_words, UNKNOWN_WORD, np.uint32)
        self.own_ids[ids] = np.arange(len(ids))
        # A word that it lacks gets what any unseen word did, as far as that leaves enough for one
        # that all the models lack. Beyond that, only a common unknown word has much to give.
        n_lacking, n_unseen = n_words - len(ids), 2 ** min(max(model.trie.unknown_bits, 0), 128)
        chances = levels[0].weights.read()
        spare = 1 / 2 if chances[UNKNOWN_WORD] > 10 * chances[2:].min(initial=1) else 1 / 20
        share = min(1 / n_unseen, max(1 - 1 / n_unseen, spare) / max(n_lacking, 1))
        self.shares = np.where(self.own_ids == UNKNOWN_WORD, share, 1).astype(np.float32)
        self.shares[UNKNOWN_WORD] = left = 1 - n_lacking * share
        self.unseen_share = min(1 / n_unseen, left)

    def unigrams(self) -> Chances:
        chances: Chances = self.levels[0].weights.read()[self.own_ids] * self.shares
        return chances

    def ngrams(self, k: int, context_numbers: Spool) -> Iterator[ArrayBlock]:
        """Its own n-grams of level `k`, as contexts and words of the merged model."""
        for sizes, words in [level.ngrams for level in self.levels[k : k + 1]]:
            for block in context_blocks(sizes):
                yield block.spread(context_numbers), self.ids[block.read(words)]

    def token_chances(self, ids: Ids, workspace: Workspace) -> Chances:
        """Of each id after those before it. The trie would need all of itself in memory."""
        numbers = own = self.own_ids[ids]
        chances: Chances = self.levels[0].weights.read()[own].astype(float)
        for k, level in enumerate(self.levels[1:]):
            contexts = np.append(np.uint32(ABSENT), numbers[:-1])
            if k:
                contexts[1:][own[:-1] == BOUNDARY] = ABSENT
            escapes = gather(self.levels[k].escapes, workspace.spooled([contexts], "I"), workspace)
            chances *= np.where(contexts == ABSENT, 1, escapes.read())
            found = find(level.ngrams, [(contexts, own)], len(self.ids), workspace)
            weights, numbers = gather(level.weights, found, workspace).read(), found.read()
            chances = np.where(
                numbers == ABSENT, chances, chances_of(weights, chances, self.backs_off)
            )
        shares = np.where(ids == UNKNOWN_WORD, self.unseen_share, self.shares[ids])
        chances *= shares
        return chances


class Merger:
    """Its words and n-grams do not depend on the weights."""

    def __init__(self, models: Sequence[NgramFile], workspace: Workspace) -> None:
        _check_tokenizers(models)
        self._models, self._workspace = models, workspace
        levels = [unpack(model, workspace) for model in models]
        self._words = WordNumbering.of(_ranked_words(models, levels, workspace))
        self._components = [
            _Component(model, own, self._ids_of(model.spellings()), self._words.size)
            for model, own in zip(models, levels, strict=True)
        ]

    def _ids_of(self, spellings: list[str]) -> Ids:
        ids = np.fromiter(map(self._words.index.id, spellings), np.uint32)
        ids[:2] = BOUNDARY, UNKNOWN_WORD
        return ids

    def reader(self, options: RecordOptions) -> TrainingReader:
        """It reads records as the first model does."""
        first = self._models[0]
        kind, field = first.prior.setting("records", str), first.settings.get("field")
        usual = options._replace(usual_kind=kind, usual_field=str(field or options.usual_field))
        return TrainingReader(usual, self._workspace)

    def tuned_weights(self, batches: Iterable[NumberedTexts]) -> list[float]:
        """Those that give the records the least perplexity, by expectation-maximisation."""
        first = self._models[0]
        tokenizer = model_tokenizer(first.tokens, first.lowercase, first.definition)
        text = IdStream(_without_blanks(batches), tokenizer, self._workspace, lambda _: None)
        self._workspace.hold_words(self._words.size)
        starts = range(0, len(text) + 1, max(len(text) // _STRETCHES, _STRETCH))
        ids = np.concatenate([text.read(start, _STRETCH) for start in starts])
        ids = self._ids_of(text.words.spell(range(text.words.size)))[ids]
        chances = np.array(
            [each.token_chances(ids, self._workspace)[1:] for each in self._components]
        )
        chances = chances[:, chances.any(axis=0)]
        weights = np.full(len(chances), 1 / len(chances))
        for _ in range(_MOST_ROUNDS if chances.size else 0):
            before, weights = weights, weights * (chances @ (1 / (weights @ chances)))
            weights /= weights.sum()
            if abs(weights - before).max() < _CONVERGED:
                break
        return [float(weight) for weight in weights]

    def write(self, weights: list[float], quantize: bool, file: BinaryIO) -> None:
        first, levels = self._models[0], self._levels(weights)
        settings = {
            name: first.settings.get(name) for name in ("tokens", "lowercase", "records", "field")
        }
        settings |= {"weights": [round(weight, 6) for weight in weights], "quantized": quantize}
        settings |= {
            "unseen_bits": self._unseen_bits(weights),
            "backs_off": True,
            "has_suffixes": True,
        }
        arrays = vocabulary_arrays(first) | self._words.arrays
        store(file, settings, arrays, normalised(levels, self._workspace), self._workspace)
        for model in self._models:
            model.prior.check_unchanged()

    def _unseen_bits(self, weights: list[float]) -> float:
        """So that one unseen word gets the mean of what the models give it."""
        all_unseen = one_unseen = 0.0
        for weight, each in zip(weights, self._components, strict=True):
            chance = weight * float(each.levels[0].weights.read(UNKNOWN_WORD, 1)[0])
            all_unseen += chance * float(each.shares[UNKNOWN_WORD])
            one_unseen += chance * each.unseen_share
        return max(0.0, round(math.log2(all_unseen / one_unseen), 6)) if one_unseen else 0.0

    def _levels(self, weights: list[float]) -> list[BackoffLevel]:
        workspace, n_words = self._workspace, self._words.size
        walks = [_Walk(each, workspace) for each in self._components]
        unigrams = np.array(weights) @ [each.unigrams() for each in self._components]
        chances = workspace.spooled([unigrams / (unigrams.sum() or 1)], "f")
        levels = [BackoffLevel(Ngrams.of_words(n_words, workspace), workspace.spool("I"), chances)]
        for k in range(1, max(len(each.levels) for each in self._components)):
            listed = (block for walk in walks for block in walk.ngrams(k))
            keys = workspace.spooled((keys_of(*block) for block in listed), "Q")
            ngrams = distinct_ngrams(keys, len(levels[-1].chances), workspace)
            keys.close()
            suffixes = find_suffixes(ngrams, *levels[-1][:2], n_words, workspace)
            for walk in walks:
                walk.advance(k, ngrams, suffixes)
            blocks = together(*(walk.chances for walk in walks))
            means = (np.einsum("m,mn->n", np.array(weights, "f"), block) for block in blocks)
            levels.append(BackoffLevel(ngrams, suffixes, workspace.spooled(means, "f")))
        return levels


class _Walk:
    """What one model says about the merged n-grams of one length, and then of the next."""

    def __init__(self, component: _Component, workspace: Workspace) -> None:
        self._component, self._workspace = component, workspace
        self._numbers = workspace.spooled([component.ids], "I")  # of its own n-grams among them
        self.chances = workspace.spooled([component.unigrams()], "f")
        self._escapes = self._placed(component.levels[0].escapes, len(self.chances))

    def ngrams(self, k: int) -> Iterator[ArrayBlock]:
        return self._component.ngrams(k, self._numbers)

    def advance(self, k: int, ngrams: Ngrams, suffixes: Spool) -> None:
        component, workspace = self._component, self._workspace
        self.chances = lowers = gather(self.chances, suffixes, workspace)
        if k >= len(component.levels):
            return
        self._numbers = find(ngrams, self.ngrams(k), len(component.shares), workspace)
        weights = self._placed(component.levels[k].weights, len(lowers))
        self.chances = workspace.spool("f")
        for block in context_blocks(ngrams.sizes):
            escapes, own = block.spread(self._escapes), block.read(weights)
            backed_off = block.read(lowers) * np.where(np.isnan(escapes), 1, escapes)
            own[block.read(ngrams.words) == UNKNOWN_WORD] *= component.shares[UNKNOWN_WORD]
            listed = chances_of(own, backed_off, component.backs_off)
            self.chances.append(np.where(np.isnan(own), backed_off, listed))
        if k + 1 < len(component.levels):
            self._escapes = self._placed(component.levels[k].escapes, len(lowers))

    def _placed(self, values: Spool, size: int) -> Spool:
        """NaN for the n-grams that it lacks."""
        return scatter(together(self._numbers, values), size, self._workspace, largest=True)


def _without_blanks(batches: Iterable[NumberedTexts]) -> Iterator[NumberedTexts]:
    """Blank lines say how a file was saved, and not which model suits its text."""
    for file, numbers, texts in batches:
        if any(kept := [not is_blank(text) for text in texts]):
            yield NumberedTexts(file, [*compress(numbers, kept)], [*compress(texts, kept)])


def _ranked_words(
    models: Sequence[NgramFile], levels: list[list[UnpackedLevel]], workspace: Workspace
) -> list[str]:
    chances: dict[str, float] = {}
    for model, own in zip(models, levels, strict=True):
        workspace.hold_words(model.trie.n_words)
        for word, chance in zip(
            model.spellings()[2:], own[0].weights.read(2).tolist(), strict=True
        ):
            chances[word] = chances.get(word, 0) + chance
        workspace.hold_words(len(chances))
    return sorted(chances, key=chances.__getitem__, reverse=True)


def checked_weights(weights: Sequence[float] | None, tunes: bool, n_models: int) -> list[float]:
    """Scaled to sum to 1. They are equal if none are given."""
    if n_models < 2:
        raise ValueError("interpolate needs at least two models")
    if tunes and weights is not None:
        raise ValueError("--tune chooses the weights, so it takes no --weights")
    given: NDArray[np.float64] = np.ones(n_models) if weights is None else np.array(weights, float)
    if given.shape != (n_models,):
        raise ValueError(f"--weights needs one number for each of the {n_models} models")
    if not (given.min() >= 0 and 0 < given.sum() < math.inf):
        raise ValueError("--weights takes numbers that are 0 or more, such as 0.7,0.3")
    return [float(weight) for weight in given / given.sum()]


def _check_tokenizers(models: Sequence[NgramFile]) -> None:
    def identity(model: NgramFile) -> tuple[object, bool]:
        own = model.definition or stored_tokens(model.tokens)
        return own, model.lowercase

    def described(model: NgramFile) -> str:
        case = " --lowercase" if model.lowercase else ""
        return f"{model.name} has --tokens {model.tokens}{case}"

    for model in models[1:]:
        if identity(model) != identity(models[0]):
            advice = (
                ". An ARPA file from elsewhere is split at spaces unless you give --tokens"
                if SPACED in (model.tokens, models[0].tokens)
                else ""
            )
            raise InputError(
                f"the models split text differently: {described(models[0])}, and "
                f"{described(model)}{advice}"
            )
