"""One-line messages on standard error."""

from __future__ import annotations

import sys

from lsazip.errors import LsazipError

FAILURES = (LsazipError, OSError, EOFError, MemoryError)  # the job failed; the usage was right


def printable(text: str) -> str:
    """`text` with escapes, so that a file's name cannot break a line or command the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def say(message: str) -> None:
    print(f"lsazip: {printable(message)}", file=sys.stderr)


def describe(error: BaseException, subject: str | None = None) -> str:
    """The cause of a failure, after the file that it concerns if that is known."""
    cause = str(error)
    if isinstance(error, MemoryError):
        cause = "out of memory"
    elif isinstance(error, OSError) and error.strerror:
        cause, subject = error.strerror, error.filename or subject
    return f"{subject}: {cause}" if subject else cause
