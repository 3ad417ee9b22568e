"""Tells the rows of a study apart, by what it varies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from lsazip.rows import Row

_KEYS = ("tokenizer", "order", "train", "train_size")
_WORDING = {"order": "order {}", "train": "on {}", "train_size": "after {:,}"}


class Sweep:
    """`keys` are the columns that vary for some predictor, and `size` counts the trials."""

    def __init__(self, rows: Iterable[Row]) -> None:
        trials = {(row["predictor"], *map(row.get, _KEYS)) for row in rows}
        values = defaultdict[tuple[Any, str], set[Any]](set)
        for predictor, *own in trials:
            for key, value in zip(_KEYS, own, strict=True):
                values[predictor, key].add(value)
        self._varied = {pair for pair, found in values.items() if len(found) > 1}
        self.keys = [key for key in _KEYS if any(key == varied for _, varied in self._varied)]
        self.size = len(trials)

    def varies(self, row: Row, key: str) -> bool:
        """False for a predictor that is spared the option, such as `mix` and the order."""
        return (row["predictor"], key) in self._varied

    def cells(self, row: Row, *without: str) -> dict[str, Any]:
        """The columns that name the row's trial."""
        keys = [key for key in self.keys if key not in without]
        own = {key: row[key] if self.varies(row, key) else None for key in keys}
        return {"predictor": row["predictor"], **own}

    def label(self, row: Row, *without: str) -> str:
        cells = self.cells(row, *without).items()
        return ", ".join(_WORDING.get(key, "{}").format(x) for key, x in cells if x is not None)

    def groups(self, rows: Sequence[Row]) -> list[Sequence[Row]]:
        """The rows of each text and prefix."""
        return [rows[start : start + self.size] for start in range(0, len(rows), self.size)]


def most_trained(group: Sequence[Row]) -> list[Row]:
    return [row for row in group if row.get("train_size") == group[-1].get("train_size")]


def cost_key(row: Row) -> str:
    """The column by which such rows are ranked."""
    return "bits_per_byte" if "text_bits" in row else "bits_per_token"


def parts_per_byte(row: Row) -> dict[str, float]:
    """`bits_per_byte` in three parts."""
    parts = {
        "for_tokens": row["bits"] - row["id_bits"],
        "for_spelling": row["spelling_bits"],
        "for_layout": row["layout_bits"],
    }
    return {name: bits / row["bytes"] for name, bits in parts.items()}


def compressors_beside(baselines: Sequence[Row], row: Row) -> list[Row]:
    """The compressors' rows for the same bytes as `row`, if it pays for all of them."""
    same = [each for each in baselines if each["file"] == baselines[-1]["file"]]
    return [each for each in same if each["bytes"] == row.get("bytes")]
