"""The one way to write a file: in private, until it appears whole under its name."""

from __future__ import annotations

import errno
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from lsazip.system.access import Access, set_access, set_mode
from lsazip.system.identity import identity
from lsazip.system.privacy import Barrier, narrowed
from lsazip.system.sync import sync, sync_folder

UNFINISHED = ".lsazip-{}.part"
PRIVATE = 0o600
ORDINARY = 0o666  # less what the umask or the folder's ACL withholds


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


def is_standard_output(path: str | os.PathLike[str]) -> bool:
    """Such as /dev/stdout, which must be written to and not replaced."""
    try:
        return identity(path) == identity(sys.stdout.fileno())
    except (OSError, AttributeError, ValueError):  # or standard output is no file, or closed
        return False


def is_unfinished(name: str) -> bool:
    """Whether `name` is that of a file which is being written, or which a crash left."""
    return Path(name).match(UNFINISHED.format("*"))


def write_output(path: str | os.PathLike[str], data: bytes) -> None:
    """As `Path.write_bytes`, but a failure leaves what was there before."""
    with open_output(path) as file:
        file.write(data)


@contextmanager
def open_output(
    path: str | os.PathLike[str], barriers: frozenset[Barrier] = frozenset()
) -> Iterator[BinaryIO]:
    """As `open(path, "wb")`, but a failure leaves what was there before.

    A link is followed, a pipe or a device is written to, and a file that is replaced hands on its
    permissions.
    """
    try:
        with _place(Path(path), barriers) as raw, open(raw.fileno(), "wb", closefd=False) as file:
            yield file
    except OSError as error:
        error.filename = error.filename or os.fspath(path)
        raise


def _place(path: Path, barriers: frozenset[Barrier]) -> AbstractContextManager[BinaryIO]:
    if is_standard_output(path):
        sys.stdout.flush()
        return nullcontext(sys.stdout.buffer)
    if path.exists():
        if not path.is_file():
            return path.open("wb", buffering=0)
        if not os.access(path, os.W_OK):  # a rename would not ask
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    return new_file(through_link(path), None, overwrite=True, durable=False, barriers=barriers)


def through_link(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def new_file(
    path: Path,
    like: Access | None,
    *,
    overwrite: bool,
    durable: bool,
    barriers: frozenset[Barrier] = frozenset(),
) -> Iterator[BinaryIO]:
    """Yield an unbuffered file to write and read back. If all goes well, it becomes `path`.

    It takes the owner, permissions and times of `like`, and is never open to more readers than
    the job's inputs and `barriers` admit. If `durable`, it and its name are on the disk when the
    block ends.
    """
    partial = _unfinished_in(path.parent)
    try:
        with named_errors(path):
            access = like or (Access.of(path) if overwrite and path.exists() else None)
            is_nameless = _has_nameless_files(path.parent.absolute())
            file = _create(partial, PRIVATE if access else ORDINARY, is_nameless)
        with file:
            # Asking for the umask would change it under other threads, so look at its effect.
            access = access or Access.of(file.fileno())
            set_mode(file.fileno(), PRIVATE)
            yield file
            with named_errors(path):
                if is_nameless:  # before the sync, since Btrfs syncs nothing of such a file
                    _give_name(file, partial)
                access = narrowed(access, path, barriers)
                refused = [] if set_access(file.fileno(), access) else ["permissions"]
                if like and not _set_times(file, like):
                    refused.append("times")
                # Or a power cut could take the old file and the new.
                if durable or (overwrite and path.exists()):
                    sync(file.fileno())
                file.close()  # network file systems report a full disk here
        with named_errors(path):
            _publish(partial, path, overwrite)
            if durable:
                sync_folder(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()
    if refused:
        message = f"{path} is complete, but its file system refuses to set its "
        warnings.warn(message + " and ".join(refused), stacklevel=1)


def _create(path: Path, mode: int, is_nameless: bool) -> BinaryIO:
    """The system removes a file without a name when we end, even if it is by SIGKILL."""

    def opener(name: str, flags: int) -> int:
        if is_nameless and sys.platform == "linux":
            return os.open(path.parent, os.O_TMPFILE | os.O_RDWR, mode)
        return os.open(name, flags, mode)

    return open(path, "xb+", buffering=0, opener=opener)


def _give_name(file: BinaryIO, path: Path) -> None:
    # Only with a descriptor, which an absolute path ignores, does Python follow the link in /proc.
    os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())


@lru_cache
def _has_nameless_files(folder: Path) -> bool:
    """By a trial, since a name that is refused in the end would cost all the work.

    Before Linux 6.0, they also escape the umask on a file system without ACLs.
    """
    if sys.platform != "linux":
        return False
    trial = _unfinished_in(folder)
    try:
        with _create(trial, ORDINARY, is_nameless=False):
            usual_mode = trial.stat().st_mode
        trial.unlink()
        with _create(trial, ORDINARY, is_nameless=True) as file:
            _give_name(file, trial)
        return trial.stat().st_mode == usual_mode
    except OSError:
        return False
    finally:
        with suppress(OSError):
            trial.unlink()


def _unfinished_in(folder: Path) -> Path:
    return folder / UNFINISHED.format(os.urandom(8).hex())


def _set_times(file: BinaryIO, like: Access) -> bool:
    target = file.fileno() if os.utime in os.supports_fd else file.name
    try:
        os.utime(target, ns=(like.status.st_atime_ns, like.status.st_mtime_ns))
    except OSError:
        return False
    return True


def _publish(partial: Path, path: Path, overwrite: bool) -> None:
    if not overwrite:
        try:
            os.link(partial, path)  # unlike a rename, it fails if the name was taken meanwhile
            return
        except OSError:  # or the file system has no links
            if os.path.lexists(path):
                raise already_exists(path) from None
    partial.replace(path)
