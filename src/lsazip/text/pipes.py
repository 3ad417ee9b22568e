"""Reads a pipe as its text arrives, for a command that must answer before the pipe ends."""

from __future__ import annotations

import io
import os
import select
import stat
import sys
import time
from collections.abc import Iterator

from lsazip.text.compressed import OPENERS

_READ_BYTES = 1 << 20  # so much that the stream keeps nothing back which select would miss
# A writer has paused once it falls behind this pace. So one line is answered at once, and the
# gaps between the writes of `zcat` do not cut its text into small batches.
_SECONDS_PER_BYTE = 1e-6
_LONGEST_GAP = 0.02


def is_pipe(path: str) -> bool:
    """Or a terminal or a socket. Windows cannot tell if one has more to read."""
    if sys.platform == "win32" or path.lower().endswith(tuple(OPENERS)):
        return False
    try:
        status = os.stat(sys.stdin.fileno() if path == "-" else path)  # noqa: PTH116
    except OSError:
        return False
    return not stat.S_ISREG(status.st_mode)


def arriving(stream: io.BufferedReader, size: int) -> Iterator[bytes]:
    """Chunks of about `size` bytes, or all that came before a pause, and then b""."""
    gathered, patience = bytearray(), 0.0
    while part := stream.read1(_READ_BYTES):
        gathered += part
        patience = min(patience + len(part) * _SECONDS_PER_BYTE, _LONGEST_GAP)
        start = time.monotonic()
        has_paused = not select.select([stream], [], [], patience)[0]
        patience = max(patience - (time.monotonic() - start), 0)
        if has_paused or len(gathered) >= size:
            yield bytes(gathered)
            gathered.clear()
        if has_paused:
            yield b""
    if gathered:
        yield bytes(gathered)
