"""Finds the texts for a prior. They stay bytes, since those are what the compressor will see."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from lsazip.errors import InputError, LimitError
from lsazip.system.identity import identity
from lsazip.text.folders import find_texts
from lsazip.text.reading import open_bytes

LEAST_BYTES, MOST_BYTES = 50_000, 500_000_000


def read_texts(paths: Iterable[str], output: Path) -> list[bytes]:
    """The files, and all that are in the folders and not hidden. Binary ones are left out."""
    texts, total = [], 0
    for text, _ in find_texts(paths):
        file = cast("str | Path", text)
        with open_bytes(file) as opened:
            if b"\0" in opened.peek()[:4096]:
                warnings.warn(f"{file} is left out: it is binary, packed or UTF-16", stacklevel=2)
                continue
            if output.exists() and identity(output) == identity(0 if file == "-" else file):
                raise InputError(f"{output} is one of the texts, so the prior needs another name")
            texts.append(opened.read(MOST_BYTES + 1 - total))
        if (total := total + len(texts[-1])) > MOST_BYTES:
            raise LimitError(f"a prior learns from at most {MOST_BYTES:,} bytes: name fewer")
    if total < LEAST_BYTES:
        raise InputError(f"a prior needs at least {LEAST_BYTES:,} bytes of text, not {total:,}")
    return texts
