"""From the counts of every context to its weights and its escape, by the user's rule."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from lsazip._core.counting.engine import Engine
from lsazip._core.lookup.word_index import UNKNOWN_WORD
from lsazip._core.ngrams.weigher import Weigher, survey
from lsazip.predictors.frozen.engines import new_engine
from lsazip.predictors.rule import Rule, weigh
from lsazip.predictors.settings import Settings
from lsazip.training.ngrams.counting import Counts
from lsazip.training.ngrams.packing import Weighed
from lsazip.training.ngrams.pooling import learn_pooling
from lsazip.training.ngrams.stream import Stream
from lsazip.training.ngrams.workspace import Workspace, context_blocks

_MOST_PROFILES = 1 << 15  # that a weigher may remember, at about 500 bytes each
_REHEARSED = 1 << 19  # tokens times orders, at up to 100 bytes each


def engine_of(settings: Settings, rule: Rule | None) -> Engine:
    """`rule` is the predictor, if it is written in Python."""
    return new_engine(settings, partial(weigh, rule) if rule else None)


def weigh_levels(
    stream: Stream,
    levels: list[Counts],
    settings: Settings,
    rule: Rule | None,
    workspace: Workspace,
    advance: Callable[[int], object],
) -> list[Weighed]:
    """`advance` hears of each n-gram."""
    engine = engine_of(settings, rule)
    if engine.rule.communal:
        _fit(engine, stream, levels)

    def new_weigher() -> Weigher:
        return Weigher(engine if engine.rule.communal else engine_of(settings, rule))

    weigher = new_weigher()
    pooling = learn_pooling(stream, levels, weigher) if weigher.pools else None
    weighed = []
    for order, (all_sizes, ngrams) in enumerate(levels):
        level = Weighed(all_sizes, workspace.spool("f"), ngrams, workspace.spool("f"))
        for _, sizes, first, count in context_blocks(all_sizes):
            weigher = weigher if len(weigher) < _MOST_PROFILES else new_weigher()
            weights, escapes = np.empty(count, np.float32), np.empty(len(sizes), np.float32)
            weigher.weigh(sizes, ngrams.read(first, count), order, pooling, weights, escapes)
            if not order:
                weights[UNKNOWN_WORD] += escapes[0]
            level.weights.append(weights)
            level.escapes.append(escapes)
            advance(count)
        weighed.append(level)
    return weighed


def _fit(engine: Engine, stream: Stream, levels: list[Counts]) -> None:
    """Set what the contexts of each order share: by predicting some text, or from the counts."""
    if engine.rule.observant:
        ids = stream.read(0, min(len(stream), _REHEARSED // len(levels)))
        engine.score(ids, np.empty(len(ids)), False)
        return
    for order, level in enumerate(levels):
        for _, _, first, count in context_blocks(level.sizes):
            survey(engine, level.ngrams.read(first, count), order)
