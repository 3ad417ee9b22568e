"""The plan for `--best`, found by coding the block many times.

What a column costs hardly depends on the recipes of the others, so one pass tries a change on
every column at once, and each keeps it or not.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from functools import partial

from lsazip._core.encoders.fields.planner import change_choice, recipe_of
from lsazip.codecs.fields.encoder.draft import Draft
from lsazip.codecs.fields.encoder.settings import FAST, JOINERS, ORDERS, VARIATIONS, SearchSettings

BUDGET = 19  # for all passes, in the time that bzip2 takes for the block
LEAST_PASSES = 2
# The likeliest to pay come first. Those that borrow do so from the column's second best choice.
CHANGES = [
    ("add contexts", 5),
    ("flip guesses", 0xFFFF),
    ("add keys", 0),
    ("drop key", 0),
    ("set depth", 63),
    ("borrow terms", 0),
    ("drop key", 1),
    ("flip guesses", 0xAAAA),
    ("drop context", 4),
    ("set depth", 2),
    ("drop context", 2),
    ("drop context", 1),
]

Drafter = Callable[[SearchSettings], Draft]
ColumnCosts = list[dict[bytes, float]]  # by column: the bits that each choice has taken


def count_passes(draft: Draft) -> int:
    """By a rough price, since a block must give the same payload on any machine."""
    work = 3 * draft.n_values + 14 * draft.n_numbers + 3 * draft.n_spelled + 600 * draft.n_columns
    price = 0.6 + work / draft.size
    budget = BUDGET - 30 * draft.n_text / draft.size
    return max(int(budget / price), LEAST_PASSES)


def refine(
    draft: Drafter, search: SearchSettings, n_passes: int, is_log: bool
) -> tuple[SearchSettings, list[bytes]]:
    """The settings to draft the block with, and each column's choice."""
    orders = [] if is_log else ORDERS[: (n_passes + 2) // 6]
    variations = VARIATIONS[: n_passes // 3]
    if is_log:
        search = search._replace(joiners=min(JOINERS, key=partial(_size_with, draft)))
    scores = _search(draft, search)
    for order in orders:
        tried = _search(draft, search._replace(order=order))
        if _total(tried) < _total(scores):
            search, scores = search._replace(order=order), tried
    for variation in variations:
        _measure(draft(search), draft(variation(search)).choose(), scores)
    for how, which in CHANGES[: max(n_passes - 1 - 2 * (len(orders) + len(variations)), 0)]:
        ranked = [sorted(column, key=column.__getitem__)[:2] for column in scores]
        changed = [change_choice(best[0], best[-1], how, which) for best in ranked]
        _measure(draft(search), changed, scores)
    return search, [min(column, key=column.__getitem__) for column in scores]


def _size_with(draft: Drafter, joiners: bytes) -> float:
    """Joiners change the templates too, which no column's bits show."""
    payload = draft(FAST._replace(joiners=joiners, spelling_effort=2)).write()
    return len(payload) if payload else math.inf


def _search(draft: Drafter, search: SearchSettings) -> ColumnCosts:
    choices = draft(search).choose()
    scores: ColumnCosts = [{} for _ in choices]
    _measure(draft(search), choices, scores)
    return scores


def _measure(draft: Draft, choices: list[bytes], scores: ColumnCosts) -> None:
    recipes = [recipe_of(choice) for choice in choices]
    n_users = Counter(recipes)
    for column, choice, recipe, bits in zip(
        scores, choices, recipes, draft.measure(choices), strict=True
    ):
        column.setdefault(choice, bits + recipe[1] / n_users[recipe])


def _total(scores: ColumnCosts) -> float:
    return sum(min(column.values()) for column in scores)
