"""A report is made to be shared, so it shows no more of a path than tells the inputs apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from lsazip.rows import Row
from lsazip.scoring.compare import Comparison
from lsazip.scoring.measure import Measurement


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

    tokenizer = result.rows[0]["tokenizer"]
    kind, _, location = tokenizer.partition(":")
    if location and Path(location).expanduser().exists():
        tokenizer = f"{kind}:{Path(location).name}"

    def renamed(rows: list[Row]) -> list[Row]:
        keys = rows[0].keys() & {"file", "train"} if rows else ()
        extra = {"tokenizer": tokenizer}
        return [row | {key: shorten(row[key]) for key in keys} | extra for row in rows]

    if isinstance(result, Measurement):
        return replace(result, rows=renamed(result.rows), curve=renamed(result.curve))
    return replace(result, rows=renamed(result.rows), curves=list(map(renamed, result.curves)))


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
