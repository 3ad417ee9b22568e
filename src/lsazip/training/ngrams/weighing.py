"""From the counts of every context to its weights and its escape, by the user's rule."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from lsazip._core.lookup.word_index import UNKNOWN_WORD
from lsazip._core.ngrams.weigher import Weigher
from lsazip.models.frozen.engines import new_engine
from lsazip.models.rule import Rule, weigh
from lsazip.models.settings import Settings
from lsazip.training.ngrams.counting import Counts
from lsazip.training.ngrams.packing import Weighed
from lsazip.training.ngrams.pooling import learn_pooling
from lsazip.training.ngrams.stream import Stream
from lsazip.training.ngrams.workspace import Workspace, context_blocks

_MOST_PROFILES = 1 << 15  # that a weigher may remember, at about 500 bytes each


def weigh_levels(
    stream: Stream,
    levels: list[Counts],
    settings: Settings,
    rule: Rule | None,
    workspace: Workspace,
    advance: Callable[[int], object],
) -> list[Weighed]:
    """`rule` is the predictor, if it is written in Python. `advance` hears of each n-gram."""

    def new_weigher() -> Weigher:
        return Weigher(new_engine(settings, partial(weigh, rule) if rule else None))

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
