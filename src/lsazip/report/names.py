"""A report is made to be shared, so it shows no more of a path than tells the inputs apart."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from lsazip.rows import Row
from lsazip.scoring.compare import Comparison
from lsazip.scoring.measure import Measurement

_FILES, _MODELS = ("file", "train"), ("tokenizer", "predictor")
_BEFORE_VALUE = re.compile(r"(^[\w-]+:(?:[\w-]+=)?|,[\w-]+=)")


def without_folders(
    result: Measurement | Comparison, inputs: Iterable[str]
) -> Measurement | Comparison:
    """`result` with each file named from the input, a file or a folder, that it came from."""
    tails = _tails(set(map(Path, inputs)))

    @cache
    def shorten(name: str) -> str:
        path = Path(name)
        origin = next((part for part in (path, *path.parents) if part in tails), None)
        return name if origin is None else str(tails[origin] / path.relative_to(origin))

    models = _local_models({row[key] for row in result.rows for key in _MODELS})

    def renamed(rows: list[Row]) -> list[Row]:
        return [
            row
            | {key: shorten(row[key]) for key in _FILES if row.get(key)}
            | {key: models[row[key]] for key in _MODELS if row.get(key) in models}
            for row in rows
        ]

    if isinstance(result, Measurement):
        return replace(result, rows=renamed(result.rows), curve=renamed(result.curve))
    return replace(
        result,
        rows=renamed(result.rows),
        totals=renamed(result.totals),
        curves=list(map(renamed, result.curves)),
        ranking=renamed(result.ranking),
    )


def _local_models(names: set[str]) -> dict[str, str]:
    """Short names for those that are a path or hold one, as hf:PATH and english:prior=PATH do."""
    split = {name: _BEFORE_VALUE.split(name) for name in names}
    values = {value for parts in split.values() for value in parts[::2] if value}
    tails = _tails(set(map(Path, values)))
    short = {value: str(tails[Path(value)]) for value in values if _is_path(value)}
    return {name: "".join(short.get(part, part) for part in parts) for name, parts in split.items()}


def _is_path(value: str) -> bool:
    """And not, say, the name of a model on a hub."""
    return value[0] in "/~." or os.path.exists(value)  # noqa: PTH110


def _tails(paths: set[Path]) -> dict[Path, Path]:
    """The fewest last parts of each path that no other ends with."""
    tails: dict[Path, Path] = {}
    for size in count(1):
        left = {path: path.parts[-size:] for path in paths - tails.keys()}
        if not left:
            break
        repeats = Counter(left.values())
        tails |= {path: Path(*parts) for path, parts in left.items() if repeats[parts] == 1}
    return tails
