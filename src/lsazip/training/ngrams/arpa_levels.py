"""Puts the n-grams of an ARPA file in order, and adds the shorter ones that they imply.

IRSTLM leaves out some contexts, and SRILM's pruning some suffixes. Each is added with the
probability that backing off gave it, so no score changes. KenLM does the same for suffixes.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import DamagedError
from lsazip.training.ngrams.joins import (
    ABSENT,
    Ngrams,
    any_absent,
    distinct_ngrams,
    find,
    gather,
    keys_of,
    scatter,
    together,
)
from lsazip.training.ngrams.packing import Weighed
from lsazip.training.ngrams.words import WordNumbering
from lsazip.training.ngrams.workspace import Spool, Workspace


class ListedNgrams(NamedTuple):
    """The n-grams of one length, in any order. Those that we add have a probability of NaN."""

    words: list[Spool]  # for each place in the n-gram
    log_chances: Spool
    backoffs: Spool

    def append(self, *columns: NDArray[Any]) -> None:
        for spool, column in zip([*self.words, *self[1:]], columns, strict=True):
            spool.append(np.ascontiguousarray(column, spool.format))


class _SortedLevel(NamedTuple):
    ngrams: Ngrams
    log_chances: Spool
    backoffs: Spool


def build_levels(
    words: WordNumbering,
    unigrams: NDArray[np.float32],
    listed: list[ListedNgrams],
    workspace: Workspace,
) -> list[Weighed]:
    """`unigrams` has a row of log probabilities and one of back-offs. `listed` has the rest."""
    log_chances, backoffs = (workspace.spooled([row], "f") for row in unigrams)
    levels = [_SortedLevel(Ngrams.of_words(words.size, workspace), log_chances, backoffs)]
    counts = [len(each.log_chances) for each in listed]
    while (k := len(levels) - 1) < len(listed):
        rows = listed[k]
        contexts = _numbers(rows.words[:-1], levels, workspace)
        suffixes = _numbers(rows.words[1:], levels, workspace)
        if k and (
            _add_absent(rows.words[:-1], contexts, listed[k - 1])
            | _add_absent(rows.words[1:], suffixes, listed[k - 1])
        ):
            levels.pop()  # it must be built again, and may lack some n-grams in its turn
            continue
        keys = workspace.spooled(
            (keys_of(*each) for each in together(contexts, rows.words[-1])), "Q"
        )
        ngrams = distinct_ngrams(keys, len(levels[-1].backoffs), workspace)
        places = find(ngrams, together(contexts, rows.words[-1]), words.size, workspace)
        chances, size = rows.log_chances, len(ngrams.words)
        if len(chances) > counts[k]:
            chances = _filled(chances, contexts, suffixes, levels[-1], workspace)
        values = (scatter(together(places, x), size, workspace, True) for x in (chances, rows[2]))
        _refuse_repeats(rows, counts[k], places, size, words, workspace)
        levels.append(_SortedLevel(ngrams, *values))
    escapes = [workspace.spool("f"), *(level.backoffs for level in levels)]
    return [
        Weighed(level.ngrams.sizes, backoffs, level.ngrams.words, level.log_chances)
        for level, backoffs in zip(levels, escapes, strict=False)
    ]


def _numbers(columns: list[Spool], levels: list[_SortedLevel], workspace: Workspace) -> Spool:
    """Of the n-grams that have these words, in their level."""
    numbers, n_words = columns[0], len(levels[0].backoffs)
    for level, words in zip(levels[1:], columns[1:], strict=True):
        numbers = find(level.ngrams, together(numbers, words), n_words, workspace)
    return numbers


def _add_absent(columns: list[Spool], numbers: Spool, listed: ListedNgrams) -> bool:
    before = len(listed.backoffs)
    for found, *words in together(numbers, *columns) if any_absent(numbers) else ():
        absent = np.flatnonzero(found == ABSENT)
        values = np.full(len(absent), np.nan), np.zeros(len(absent))
        listed.append(*(column[absent] for column in words), *values)
    return len(listed.backoffs) > before


def _filled(
    chances: Spool, contexts: Spool, suffixes: Spool, shorter: _SortedLevel, workspace: Workspace
) -> Spool:
    backoffs = gather(shorter.backoffs, contexts, workspace)
    lowers = gather(shorter.log_chances, suffixes, workspace)
    blocks = together(chances, backoffs, lowers)
    return workspace.spooled((np.where(np.isnan(own), a + b, own) for own, a, b in blocks), "f")


def _refuse_repeats(
    rows: ListedNgrams,
    count: int,
    places: Spool,
    size: int,
    words: WordNumbering,
    workspace: Workspace,
) -> None:
    """The file's own `count` rows must have a place each. It shows before any are added."""
    if size < count == len(places):
        ones = ((block, np.ones(len(block))) for block in places.pieces())
        times = gather(scatter(ones, size, workspace), places, workspace)
        for found, *columns in together(times, *rows.words):
            if found[row := found.argmax()] > 1:
                spelled = " ".join(words.spell(column[row] for column in columns))
                raise DamagedError(f"the n-gram {spelled!r} is listed twice")
