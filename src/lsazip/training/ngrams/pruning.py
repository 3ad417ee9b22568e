"""Prunes a finished model by relative entropy (Stolcke, 1998)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from lsazip.ngrams.layout import NgramFile
from lsazip.training.ngrams.joins import ArrayBlock, Ngrams, gather, scatter, together
from lsazip.training.ngrams.levels import (
    BackoffLevel,
    chances_of,
    find_suffixes,
    normalised,
    unpack,
)
from lsazip.training.ngrams.packing import CROWDED
from lsazip.training.ngrams.prune_targets import PruneTarget
from lsazip.training.ngrams.storing import store, vocabulary_arrays
from lsazip.training.ngrams.workspace import Spool, Workspace, context_blocks

_ROUNDS = 7
_TINY = 1e-30
# Words come in bursts, so what a text says about a rare phrase holds less well for the next text.
# A loss is weighted by this power of how often the n-gram's suffix occurs, against a usual rate.
_RARITY_POWER, _USUAL_RATE = 0.15, 1e-5


class _Level(NamedTuple):
    ngrams: Ngrams
    suffixes: Spool
    chances: Spool
    lowers: Spool  # the probability of each n-gram's suffix
    escapes: Spool


def write_pruned(
    model: NgramFile, target: PruneTarget, quantize: bool, workspace: Workspace, file: BinaryIO
) -> None:
    workspace.hold_words(model.trie.n_words)
    levels = _linked(model, workspace)
    losses = _losses(levels, _rates(levels, workspace), workspace)
    quantize = quantize or bool(model.settings.get("quantized"))
    threshold = target.threshold_for(model, [x.ngrams for x in levels], losses, quantize, workspace)
    kept = _kept(levels, losses, threshold, workspace)
    del levels, losses
    settings = model.settings | {"backs_off": True, "has_suffixes": True, "quantized": quantize}
    settings["prune_threshold"] = float(f"{threshold:.3g}")
    store(file, settings, vocabulary_arrays(model), normalised(kept, workspace), workspace, CROWDED)
    model.prior.check_unchanged()


def _linked(model: NgramFile, workspace: Workspace) -> list[_Level]:
    first, *others = unpack(model, workspace)
    nothing = workspace.spool("I")
    levels = [_Level(first.ngrams, nothing, first.weights, nothing, first.escapes)]
    for ngrams, weights, escapes in others:
        shorter = levels[-1]
        suffixes = find_suffixes(
            ngrams, shorter.ngrams, shorter.suffixes, len(first.weights), workspace
        )
        lowers, chances = gather(shorter.chances, suffixes, workspace), workspace.spool("f")
        for block in context_blocks(ngrams.sizes):
            backed_off = block.spread(shorter.escapes) * block.read(lowers)
            chances.append(chances_of(block.read(weights), backed_off, model.trie.backs_off))
        levels.append(_Level(ngrams, suffixes, chances, lowers, escapes))
    return levels


def _rates(levels: list[_Level], workspace: Workspace) -> list[Spool]:
    """How often each n-gram but the longest occurs, for each token of text drawn from the model.

    Stolcke multiplies the probabilities of its words. But in a model that interpolates, those of
    the short n-grams are made for new contexts, and make common phrases look rare. So that is only
    the first guess at the stationary distribution, which each round improves by one more token.
    """
    rates = [levels[0].chances]
    for level in levels[1:-1]:
        blocks = context_blocks(level.ngrams.sizes)
        products = (block.spread(rates[-1]) * block.read(level.chances) for block in blocks)
        rates.append(workspace.spooled(products, "f"))
    for _ in range(_ROUNDS if len(levels) > 1 else 0):
        rates = _rates_after_a_token(levels, rates, workspace)
    return rates


def _rates_after_a_token(
    levels: list[_Level], rates: list[Spool], workspace: Workspace
) -> list[Spool]:
    """A token comes from its longest context, or escapes to the next shorter one, and so on."""
    new_rates = [workspace.spool("f") for _ in rates]
    visits = rates[-1]  # how often each context is asked for a token
    from_longer: Spool | None = None  # how often a longer context gives each n-gram's last word
    for k in reversed(range(1, len(levels))):
        level, size = levels[k], len(rates[k - 1])
        if k < len(rates):
            blocks = together(level.suffixes, visits, level.escapes, rates[k])
            lost = ((places, rate - asked * escape) for places, asked, escape, rate in blocks)
            left = together(rates[k - 1], scatter(lost, size, workspace))
            visits = workspace.spooled((np.maximum(rate - gone, 0) for rate, gone in left), "f")
        new = new_rates[k] if k < len(rates) else None
        given = _given(level, levels[k - 1].escapes, visits, from_longer, new)
        from_longer = scatter(given, size, workspace)
    assert from_longer is not None
    escaped = visits.read().astype(float) @ levels[0].escapes.read()
    words = np.maximum(from_longer.read() + escaped * levels[0].chances.read(), 0)
    new_rates[0].append((words / max(words.sum(), _TINY)).astype(np.float32))
    return new_rates


def _given(
    level: _Level, escapes: Spool, visits: Spool, from_longer: Spool | None, rates: Spool | None
) -> Iterator[ArrayBlock]:
    """Each n-gram's suffix, and how often its last word comes from its context or a longer one."""
    for block in context_blocks(level.ngrams.sizes):
        asked = block.spread(visits)
        rate = asked * block.read(level.chances)
        if from_longer is not None and rates is not None:
            rate += block.read(from_longer)
            rates.append(rate)
        yield (
            block.read(level.suffixes),
            rate - asked * block.spread(escapes) * block.read(level.lowers),
        )


def _losses(levels: list[_Level], rates: list[Spool], workspace: Workspace) -> list[Spool]:
    """What it costs to drop each n-gram of two or more words, in nats a token.

    No n-gram is cheaper than one that needs it as its context or its suffix.
    """
    losses = [workspace.spool("f") for _ in levels[1:]]
    needed = None
    for k in reversed(range(1, len(levels))):
        blocks = _own_losses(levels[k], levels[k - 1].escapes, rates[k - 1], workspace)
        passed = _passed_down(blocks, needed, losses[k - 1])
        needed = scatter(passed, len(rates[k - 1]), workspace, largest=True)
    return losses


def _own_losses(
    level: _Level, escapes: Spool, rates: Spool, workspace: Workspace
) -> Iterator[ArrayBlock]:
    """The contexts, the suffixes and the losses."""
    suffix_rates = gather(rates, level.suffixes, workspace)
    for block in context_blocks(level.ngrams.sizes):
        chance = np.maximum(block.read(level.chances), _TINY, dtype=float)
        lower = np.maximum(block.read(level.lowers), _TINY, dtype=float)
        backoff = np.maximum(block.spread(escapes), _TINY, dtype=float)
        room = np.maximum(1 - block.sums(lower), 0).take(block.owners)
        left = backoff * room  # for the words that are not listed
        new_backoff = (left + chance) / (room + lower)
        loss = chance * np.log(chance / (new_backoff * lower)) + left * np.log(
            backoff / new_backoff
        )
        rarity = (block.read(suffix_rates).clip(0, 1) / _USUAL_RATE) ** _RARITY_POWER
        loss = loss.astype(np.float32) * block.spread(rates) * rarity
        contexts = (block.owners + block.contexts[0]).astype(np.uint32)
        yield contexts, block.read(level.suffixes), np.fmin(np.fmax(loss, _TINY), 1)


def _passed_down(
    blocks: Iterator[ArrayBlock], needed: Spool | None, out: Spool
) -> Iterator[ArrayBlock]:
    for contexts, suffixes, losses in blocks:
        if needed is not None:
            losses = np.fmax(losses, needed.read(len(out), len(losses)))
        out.append(losses)
        yield from ((contexts, losses), (suffixes, losses))


def _kept(
    levels: list[_Level], losses: list[Spool], threshold: float, workspace: Workspace
) -> list[BackoffLevel]:
    result = [BackoffLevel(*levels[0][:3])]
    least = np.float32(threshold)
    for k, level in enumerate(levels[1:]):
        ngrams, chances = Ngrams(*map(workspace.spool, "II")), workspace.spool("f")
        for block in context_blocks(level.ngrams.sizes):
            kept = np.flatnonzero(block.read(losses[k]) >= least)
            sizes = np.bincount(block.owners[kept], minlength=len(block.sizes)).astype(np.uint32)
            ngrams.sizes.append(sizes[losses[k - 1].read(*block.contexts) >= least] if k else sizes)
            ngrams.words.append(block.read(level.ngrams.words)[kept])
            chances.append(block.read(level.chances)[kept])
        suffixes = find_suffixes(ngrams, *result[-1][:2], len(result[0].chances), workspace)
        result.append(BackoffLevel(ngrams, suffixes, chances))
    return result
