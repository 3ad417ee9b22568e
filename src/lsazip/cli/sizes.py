"""Numbers of bytes, as people type them."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

from lsazip.system.resources import total_memory

UNITS = " kmgt"  # powers of 1,024, as in xz


class ByteRange(NamedTuple):
    start: int
    length: int | None  # None: to the end


def size(text: str) -> int:
    number = r"(\d{1,18}|\d{1,3}(?:,\d{3}){1,5})(?:\.(\d{1,18}))?"
    match = re.fullmatch(number + r" *(?:([kmgt])i?)?b?", text.strip().lower())
    if match is None:
        raise ValueError(f"{text!r} is not a size such as 500M or 2G")
    whole, decimals, unit = match[1].replace(",", ""), match[2] or "", match[3] or " "
    return int((int(whole + decimals) << 10 * UNITS.index(unit)) // 10 ** len(decimals))


def memory_limit(text: str) -> int | None:
    """As in xz: a size, a share of the memory, or 0 or max for no limit."""
    if share := re.fullmatch(r"(100|[1-9]\d?)%", text):
        if sys.platform == "win32":
            raise ValueError("give a size such as 500M: a share is not available on Windows")
        return total_memory() * int(share[1]) // 100
    return None if text == "max" else size(text) or None


def byte_range(text: str) -> ByteRange:
    start, colon, length = text.partition(":")
    if not colon:
        raise ValueError(f"{text!r} is not START:LENGTH, such as 25M:100, or 25M: for the rest")
    return ByteRange(size(start) if start else 0, size(length) if length else None)
