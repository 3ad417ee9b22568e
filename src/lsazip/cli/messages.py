"""One-line messages on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lsazip.archive.foreign import NotAnArchiveError
from lsazip.errors import DamagedError, LsazipError

# The job failed; the usage was right. Under `ulimit -v`, a library may have no room to load.
FAILURES = (LsazipError, OSError, EOFError, MemoryError, ImportError)
_HELD: ContextVar[list[str]] = ContextVar("held")


def say(message: str, command: str = "lsazip") -> None:
    from lsazip.report.escaping import visible  # a run without a message starts sooner

    if (held := _HELD.get(None)) is not None:
        held.append(message)
    else:
        print(f"{command}: {visible(message)}", file=sys.stderr)


@contextmanager
def held_messages() -> Iterator[list[str]]:
    """What this thread says inside goes into the list, and is not printed."""
    token = _HELD.set([])
    try:
        yield _HELD.get()
    finally:
        _HELD.reset(token)


def describe(error: BaseException, subject: str | None = None) -> str:
    """The cause of a failure, after the file that it concerns if that is known."""
    cause = str(error)
    if isinstance(error, MemoryError):
        cause = "out of memory"
    elif isinstance(error, ImportError) and not isinstance(error, LsazipError):
        cause = f"cannot load a library: {error.__cause__ or error}"  # numpy adds a page of advice
    elif isinstance(error, OSError) and error.strerror:
        cause, subject = error.strerror, error.filename or subject
    return f"{subject}: {cause}" if subject else cause


@contextmanager
def advice_on_damage() -> Iterator[None]:
    try:
        yield
    except NotAnArchiveError:
        raise
    except DamagedError as error:
        advice = "lsazip decompress --salvage recovers any blocks that are sound"
        raise DamagedError(f"{error}; {advice}") from None
