"""UTF-16 and UTF-32, in which the byte of a line feed may be a part of any character."""

from __future__ import annotations

import re

HEAD_SIZE = 4
# A byte order mark, or Latin letters with their zero bytes.
_STARTS = {
    "utf-32-le": rb"\xff\xfe\0\0|[^\0]\0\0\0",
    "utf-32-be": rb"\0\0\xfe\xff|\0\0\0[^\0]",
    "utf-16-le": rb"\xff\xfe|[^\0]\0[^\0]\0",
    "utf-16-be": rb"\xfe\xff|\0[^\0]\0[^\0]",
}


def wide_encoding(head: bytes) -> str | None:
    """The encoding of data that starts with `head`, if it is UTF-16 or UTF-32."""
    return next((name for name, start in _STARTS.items() if re.match(start, head)), None)
