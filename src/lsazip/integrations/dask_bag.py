"""`lsazip.read_text`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lsazip.archive.dictionaries import load_priors
from lsazip.archive.files import open as open_archive
from lsazip.archive.remote import unless_remote
from lsazip.archive.seeking import Index
from lsazip.extras import require

if TYPE_CHECKING:
    from lsazip.archive.dictionaries import Dictionaries

USUAL_PARTITION = 32 << 20  # bytes of data
ENOUGH_PARTITIONS = 16  # below this many, each block of a file has its own


def read_text(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    blocksize: int | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    dictionary: Dictionaries | None = None,
    storage_options: dict[str, Any] | None = None,
) -> Any:
    """The lines of archives as a Dask bag, in which the workers decode the blocks.

    `paths` are paths, URLs or patterns. A partition has about `blocksize` bytes of data, and at
    least one block.
    """
    bag, dask = require("dask.bag", "dask"), require("dask", "dask")
    from fsspec import open_files

    if blocksize is not None and blocksize < 1:
        raise ValueError(f"blocksize must be at least 1, not {blocksize}")
    named = [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    if not (files := open_files(named, "rb", **(storage_options or {}))):
        raise FileNotFoundError(f"no file matches {named}")
    options = {"encoding": encoding, "errors": errors, "dictionary": load_priors(dictionary)}
    shared, read = dask.delayed(options, traverse=False), dask.delayed(_lines)
    parts = []
    for file in files:
        count = _n_partitions(file, blocksize)
        parts += [read(file.fs, file.path, (number, count), shared) for number in range(count)]
    return bag.from_delayed(parts)


def _n_partitions(file: Any, blocksize: int | None) -> int:
    with file as opened:
        index = Index(unless_remote(opened))
        size = index.find(sys.maxsize)[0]
    wanted = -(-size // (blocksize or USUAL_PARTITION))
    return min(index.n_starts, max(wanted, 1 if blocksize else ENOUGH_PARTITIONS))


def _lines(system: Any, path: str, shard: tuple[int, int], options: dict[str, Any]) -> list[str]:
    with (
        system.open(path, "rb") as file,
        open_archive(file, "rt", shard=shard, threads=1, **options) as text,
    ):
        return list(text)
