"""Finds the texts for a prior. They stay bytes, since those are what the compressor will see."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from pathlib import Path

from lsazip.errors import InputError, LimitError
from lsazip.system.identity import identity

LEAST_BYTES, MOST_BYTES = 50_000, 500_000_000


def read_texts(paths: Iterable[Path], output: Path) -> list[bytes]:
    """The files, and all that are in the folders and not hidden. Binary ones are left out."""
    texts, total = [], 0
    for file in (file for path in paths for file in _files(path)):
        with file.open("rb") as opened:
            head = opened.read(4096)
            if b"\0" in head:
                warnings.warn(f"{file} is left out: it is binary, packed or UTF-16", stacklevel=2)
                continue
            if output.exists() and identity(output) == identity(file):
                raise InputError(f"{output} is one of the texts, so the prior needs another name")
            if total + file.stat().st_size > MOST_BYTES:
                raise LimitError(f"a prior learns from at most {MOST_BYTES:,} bytes: name fewer")
            texts.append(head + opened.read())
        total += len(texts[-1])
    if total < LEAST_BYTES:
        raise InputError(f"a prior needs at least {LEAST_BYTES:,} bytes of text, not {total:,}")
    return texts


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.is_file())
    return sorted(f for f in found if not any(p[0] == "." for p in f.relative_to(path).parts))
