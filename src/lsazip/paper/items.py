"""What an item of the paper is, and how one of our values is held against a published one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsazip.simulation.simulate import Row, Simulation
from lsazip.system.workers import Progress, no_progress
from lsazip.text.tokens import Tokens

STANDARD_ERRORS = 3


@dataclass
class Run:
    """The options of one reproduction, and the studies that its items share."""

    trials: int | None = None
    seed: int = 0
    executor: Executor | None = None
    progress: Progress = no_progress
    bible: Tokens | None = None
    _studies: dict[Study, list[Row]] = field(default_factory=dict)

    def once(self, study: Study) -> list[Row]:
        if study not in self._studies:
            self._studies[study] = study(self)
        return self._studies[study]

    def simulation(
        self, targets: Sequence[str], sizes: Sequence[int], alphabets: Sequence[int], trials: int
    ) -> Simulation:
        """A simulation with the paper's number of `trials`, unless the user chose another."""
        return Simulation(
            targets,
            sizes,
            alphabets,
            trials=self.trials or trials,
            seed=self.seed,
            executor=self.executor,
            progress=self.progress,
        )


Study = Callable[[Run], list[Row]]


class Item(NamedTuple):
    """A table, whose rows are its cells, or a figure, whose rows are its points."""

    name: str
    title: str
    caption: str
    rows: Study
    table_keys: tuple[str, str] | None = None  # what names a table's rows, and its columns
    needs_bible: bool = False


def select(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def only(rows: Iterable[Row], **wanted: Any) -> Row:
    (row,) = select(rows, **wanted)
    return row


def exact(value: float, published: str, slack: float = 0) -> Row:
    """A cell that must match to the printed digit, or within `slack`."""
    return _cell(value, None, published, max(_rounding(published), slack))


def sampled(value: float, error: float, published: str | None, published_error: float) -> Row:
    """A cell that must match within three combined standard errors and the rounding."""
    if published is None:
        return _cell(value, error, None, None)
    noise = STANDARD_ERRORS * math.hypot(error, published_error)
    return _cell(value, error, published, noise + _rounding(published))


def best_of(rows: Sequence[Row], key: str, published: str, paper_trials: int) -> Row:
    """The `key` of the least regret. It matches if the published choice is as good within noise."""
    best = min(rows, key=lambda row: row["regret"])
    theirs = only(rows, **{key: float(published)})
    error = theirs["above_best_error"]
    noise = STANDARD_ERRORS * math.hypot(error, error * error_scale(theirs, paper_trials))
    return {**_cell(best[key], None, published, None), "agrees": theirs["above_best"] <= noise}


def error_scale(row: Row, paper_trials: int) -> float:
    """What turns a standard error of `row` into that of the paper's number of trials."""
    return math.sqrt(row["trials"] / paper_trials)


def _rounding(published: str) -> float:
    return 0.5 / 10.0 ** _decimals(published)


def _decimals(published: str) -> int:
    return len(published.partition(".")[2])


def _cell(value: float, error: float | None, published: str | None, allowed: float | None) -> Row:
    agrees = (
        None if published is None or allowed is None else abs(value - float(published)) <= allowed
    )
    return {
        "value": value,
        "error": error,
        "published": None if published is None else float(published),
        "published_decimals": None if published is None else _decimals(published),
        "tolerance": allowed,
        "agrees": agrees,
    }
