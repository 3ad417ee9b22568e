"""Other compressors' files, known by their first bytes, so that a message can say what to use."""

from __future__ import annotations

import re
from typing import NamedTuple

from lsazip.errors import DamagedError

HEAD_SIZE = 4


class ForeignFormat(NamedTuple):
    name: str
    magic: bytes  # a pattern
    suffix: str
    command: str  # that decompresses it


FOREIGN_FORMATS = (
    ForeignFormat("a gzip", rb"\x1f\x8b", ".gz", "gzip -d"),
    ForeignFormat("an xz", rb"\xfd7zX", ".xz", "xz -d"),
    # pzstd starts with a frame that readers skip.
    ForeignFormat("a zstd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", ".zst", "zstd -d"),
    ForeignFormat("a bzip2", rb"BZh[1-9]", ".bz2", "bzip2 -d"),
    ForeignFormat("an lz4", rb"\x04\x22\x4d\x18", ".lz4", "lz4 -d"),
    ForeignFormat("an lzma", rb"\x5d\0\0", ".lzma", "xz -d"),
    ForeignFormat("a Unix compress", rb"\x1f\x9d", ".Z", "gzip -d"),
    ForeignFormat("a zip", rb"PK\x03\x04", ".zip", "unzip"),
)


class NotAnArchiveError(DamagedError):
    """A file of another format, or an empty one: there is nothing to salvage."""


def packing_of(head: bytes) -> ForeignFormat | None:
    """The format of a file that starts with `head`."""
    return next((packing for packing in FOREIGN_FORMATS if re.match(packing.magic, head)), None)


def refuse_foreign(head: bytes) -> None:
    """Tell a user who took a file that starts with `head` for ours what it is, if we know."""
    if packing := packing_of(head):
        message = f"{packing.name} file, not an lsazip archive; use {packing.command}"
        raise NotAnArchiveError(message)
