"""Other compressors' files, known by their first bytes, so that an error can say what to use."""

from __future__ import annotations

import re

from lsazip.errors import DamagedError

HEAD_SIZE = 4
# The format, its first bytes, and the command that decompresses it.
FORMATS = (
    ("a gzip", rb"\x1f\x8b", "gzip -d"),
    ("an xz", rb"\xfd7zX", "xz -d"),
    # pzstd starts with a frame that readers skip.
    ("a zstd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", "zstd -d"),
    ("a bzip2", rb"BZh[1-9]", "bzip2 -d"),
    ("an lz4", rb"\x04\x22\x4d\x18", "lz4 -d"),
    ("a zip", rb"PK\x03\x04", "unzip"),
)


class NotAnArchiveError(DamagedError):
    """A file of another format, or an empty one: there is nothing to salvage."""


def packing_of(head: bytes) -> tuple[str, str] | None:
    """The format of a file that starts with `head`, and its command."""
    return next(
        ((name, command) for name, magic, command in FORMATS if re.match(magic, head)), None
    )


def refuse_foreign(head: bytes) -> None:
    """Tell a user who took a file that starts with `head` for ours what it is, if we know."""
    if packing := packing_of(head):
        raise NotAnArchiveError("{} file, not an lsazip archive; use {}".format(*packing))
