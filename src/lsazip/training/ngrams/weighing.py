"""From the counts of every context to its weights and its escape, by the user's rule."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lsazip._core.counting.engine import Engine
from lsazip._core.lookup.word_index import UNKNOWN_WORD
from lsazip._core.ngrams.weigher import Weigher, count_counts
from lsazip.predictors.frozen.engines import new_engine
from lsazip.predictors.rule import Rule, weigh
from lsazip.predictors.settings import Settings
from lsazip.training.ngrams.counting import LevelCounts
from lsazip.training.ngrams.packing import Weighed
from lsazip.training.ngrams.pooling import learn_pooling
from lsazip.training.ngrams.stream import IdStream
from lsazip.training.ngrams.workspace import Workspace, context_blocks

_MOST_PROFILES = 1 << 15  # that a weigher may remember, at about 500 bytes each
_FITTED_TOKENS = 1 << 19  # tokens times orders, at up to 100 bytes each


def engine_of(settings: Settings, rule: Rule | None) -> Engine:
    """`rule` is the predictor, if it is written in Python."""
    return new_engine(settings, partial(weigh, rule) if rule else None)


def weigh_levels(
    stream: IdStream,
    levels: list[LevelCounts],
    settings: Settings,
    rule: Rule | None,
    workspace: Workspace,
    advance: Callable[[int], object],
) -> list[Weighed]:
    """`advance` is called for each n-gram."""
    engine = engine_of(settings, rule)
    if engine.rule.shares_statistics:
        _fit(engine, stream, levels)

    def new_weigher() -> Weigher:
        return Weigher(engine if engine.rule.shares_statistics else engine_of(settings, rule))

    weigher = new_weigher()
    pooling = learn_pooling(stream, levels, weigher) if weigher.pools else None
    weighed = []
    for order, (all_sizes, ngrams) in enumerate(levels):
        level = Weighed(all_sizes, workspace.spool("f"), ngrams, workspace.spool("f"))
        for block in context_blocks(all_sizes):
            sizes, count = block.sizes, block.ngrams[1]
            weigher = weigher if len(weigher) < _MOST_PROFILES else new_weigher()
            weights, escapes = np.empty(count, np.float32), np.empty(len(sizes), np.float32)
            weigher.weigh(sizes, block.read(ngrams), order, pooling, weights, escapes)
            if not order:
                _share_escape(weights, escapes[0], ngrams.read()[:, 1] == 0, settings.alphabet)
            level.weights.append(weights)
            level.escapes.append(escapes)
            advance(count)
        weighed.append(level)
    return weighed


def _share_escape(
    weights: NDArray[np.float32], escape: float, is_absent: NDArray[np.bool_], alphabet: int | None
) -> None:
    """Among the words that never occurred: the unknown ones, and any of a fixed vocabulary."""
    n_unknown = (alphabet or len(weights)) - len(weights) + is_absent[UNKNOWN_WORD]
    rarest, is_absent[UNKNOWN_WORD] = weights[~is_absent].min(), False
    if not (n_listed := is_absent.sum()):
        weights[UNKNOWN_WORD] += escape
        return
    # Some rules leave nothing for them, and some leave as much for one such word as for a million.
    weights[is_absent] = share = min(max(escape, rarest / 2) / (n_listed + n_unknown), rarest)
    weights[UNKNOWN_WORD] += n_unknown * share
    weights /= weights.sum(dtype=float)


def _fit(engine: Engine, stream: IdStream, levels: list[LevelCounts]) -> None:
    """Set what the contexts of each order share: by predicting some text, or from the counts."""
    if engine.rule.observes_tokens:
        ids = stream.read(0, min(len(stream), _FITTED_TOKENS // len(levels)))
        engine.score(ids, np.empty(len(ids)), False)
        return
    for order, level in enumerate(levels):
        for block in context_blocks(level.sizes):
            count_counts(engine, block.read(level.ngrams), order)
