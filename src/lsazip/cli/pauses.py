"""--flush-timeout: reading an input that pauses."""

from __future__ import annotations

import select
import time
from collections.abc import Iterator

from lsazip.archive.transfer import CHUNK, Counted


def chunks_and_pauses(source: Counted, timeout: float) -> Iterator[bytes]:
    """The input as it comes, and b"" once data has waited `timeout` seconds and none follows."""
    deadline = None
    while True:
        wait = None if deadline is None else max(deadline - time.monotonic(), 0)
        if not select.select([source], [], [], wait)[0]:
            deadline = None
            yield b""
        elif chunk := source.read1(CHUNK):  # which keeps nothing back that select would miss
            deadline = deadline or time.monotonic() + timeout
            yield chunk
        else:
            return
