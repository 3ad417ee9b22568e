"""An item is a table or a figure of the paper. Items share the results of experiments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsazip.rows import Row
from lsazip.simulation.simulation import Simulation
from lsazip.system.workers import Progress, no_progress
from lsazip.text.tokens import Tokens


@dataclass
class Reproduction:
    """The options of one reproduction, and the experiments that its items share."""

    trials: int | None = None
    seed: int = 0
    executor: Executor | None = None
    progress: Progress = no_progress
    bible: Tokens | None = None
    _studies: dict[Experiment, list[Row]] = field(default_factory=dict)

    def once(self, study: Experiment) -> list[Row]:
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


Experiment = Callable[[Reproduction], list[Row]]


class Item(NamedTuple):
    """A table, whose rows are its cells, or a figure, whose rows are its points."""

    name: str
    title: str
    caption: str
    rows: Experiment
    table_keys: tuple[str, str] | None = None  # what names a table's rows, and its columns
    needs_bible: bool = False


def select(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def only(rows: Iterable[Row], **wanted: Any) -> Row:
    (row,) = select(rows, **wanted)
    return row
