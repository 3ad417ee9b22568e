"""Files that are not ours: gzip, bzip2, xz and zstd are decoded, and the rest are plain."""

from __future__ import annotations

import io
import os
from collections.abc import Generator
from typing import Any

from lsazip.archive.foreign import HEAD_SIZE, NotAnArchiveError, packing_of
from lsazip.archive.frames import MAGIC
from lsazip.archive.transfer import read_chunks
from lsazip.errors import DamagedError


def head_of(file: io.BufferedReader) -> bytes:
    """The first bytes, which are left to be read. A slow pipe may give fewer."""
    if not file.seekable():
        return file.peek(HEAD_SIZE)[:HEAD_SIZE]
    head = file.read(HEAD_SIZE)
    file.seek(-len(head), os.SEEK_CUR)
    return head


def is_archive(head: bytes) -> bool:
    """The start of our magic alone is a cut archive, which must not pass for plain data."""
    return bool(head) and MAGIC.startswith(head)


def is_plain(head: bytes) -> bool:
    """A zip file holds files, as a tar does, and has no one stream of data to give."""
    packing = packing_of(head)
    return not is_archive(head) and (not packing or packing.suffix == ".zip")


def unpacked(file: Any, head: bytes) -> Generator[bytes, None, None]:
    """The data of `file`, which starts with `head`."""
    if 0 < len(head) < HEAD_SIZE and b"\n" not in head:  # a short line need not wait
        file = io.BufferedReader(_Rewound(head := file.read(HEAD_SIZE), file))
    packing = packing_of(head)
    if not packing or is_plain(head):
        yield from read_chunks(file)
        return
    from lsazip.text.compressed import OPENERS, UNPACKING_ERRORS

    if packing.suffix not in OPENERS:
        raise NotAnArchiveError(f"{packing.name} file, which needs {packing.command}")
    try:
        yield from read_chunks(OPENERS[packing.suffix].read(file))
    except UNPACKING_ERRORS as error:
        raise DamagedError(f"{packing.name} file that cannot be read: {error}") from None


class _Rewound(io.RawIOBase):
    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)
