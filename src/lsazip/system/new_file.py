"""A file that is private while it is written, and then appears whole under its name."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lsazip.system.access import Access, set_access

PRIVATE = 0o600


def already_exists(path: Path) -> FileExistsError:
    return FileExistsError(errno.EEXIST, "already exists; use -f to overwrite it", str(path))


@contextmanager
def named_errors(name: object) -> Iterator[None]:
    """Make an OSError name the file that the user knows."""
    try:
        yield
    except OSError as error:
        error.filename = str(name)
        raise


@contextmanager
def new_file(
    path: Path, like: Access | None, *, overwrite: bool, durable: bool
) -> Iterator[BinaryIO]:
    """Yield an unbuffered file to write and read back. If all goes well, it becomes `path`.

    It takes the owner, permissions and times of `like`. If `durable`, it and its name are on the
    disk when the block ends.
    """
    partial = path.with_name(f".lsazip-{os.urandom(8).hex()}.part")
    try:
        with named_errors(path):
            file = open(partial, "xb+", buffering=0, opener=_open_privately)  # noqa: SIM115
        with file:
            yield file
            with named_errors(path):
                replacing = overwrite and path.exists()
                set_access(file.fileno(), like or (Access.of(path) if replacing else None))
                if like:
                    with suppress(PermissionError):
                        target = file.fileno() if os.utime in os.supports_fd else partial
                        os.utime(target, ns=(like.status.st_atime_ns, like.status.st_mtime_ns))
                if durable or replacing:  # or a power cut could take the old file and the new
                    os.fsync(file.fileno())
                file.close()  # network file systems report a full disk here
        with named_errors(path):
            _publish(partial, path, overwrite)
            if durable:
                _sync_folder(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, PRIVATE)


def _publish(partial: Path, path: Path, overwrite: bool) -> None:
    if not overwrite:
        try:
            os.link(partial, path)  # unlike a rename, it fails if the name was taken meanwhile
            return
        except OSError:  # or the file system has no links
            if os.path.lexists(path):
                raise already_exists(path) from None
    partial.replace(path)


def _sync_folder(folder: Path) -> None:
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # which means that folders here need no syncing
            raise
    finally:
        os.close(descriptor)
