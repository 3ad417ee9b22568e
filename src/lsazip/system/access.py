"""Who may use a file, and how a new file is opened to the same people and no others."""

from __future__ import annotations

import os
import stat
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ACL = "system.posix_acl_access"
ACL_ENTRY = struct.Struct("<HHI")  # whom it is for, their rights, and their id
ACL_START, ACL_OWNER, ACL_OTHERS = 4, 0x01, 0x20
READ, SEARCH = 4, 1


class Access(NamedTuple):
    status: os.stat_result
    owner: int
    group: int
    mode: int
    acl: bytes | None

    @classmethod
    def of(cls, file: int | Path) -> Access:
        acl = None
        if sys.platform == "linux":
            with suppress(OSError):  # it has none, or its file system has none
                acl = os.getxattr(file, ACL)
        status = os.stat(file)  # noqa: PTH116
        return cls(status, status.st_uid, status.st_gid, status.st_mode & 0o777, acl)

    def lets_group(self, right: int) -> bool:
        """Whether every member of its group has `right`, whatever else the ACL calls them."""
        entries = ACL_ENTRY.iter_unpack((self.acl or b"")[ACL_START:])
        listed = [rights for whom, rights, _ in entries if whom not in (ACL_OWNER, ACL_OTHERS)]
        return all(rights & right for rights in [self.mode >> 3, *listed])

    def lets_everyone(self, right: int) -> bool:
        return bool(self.mode & right) and self.lets_group(right)


def set_access(descriptor: int, like: Access) -> bool:
    """Give a private file the owner and permissions of `like`. False if its mode is refused."""
    if sys.platform == "win32":
        return True
    mode = like.mode
    with suppress(OSError):
        os.fchown(descriptor, -1, like.group)
    with suppress(OSError):
        os.fchown(descriptor, like.owner, -1)
    same_group = os.fstat(descriptor).st_gid == like.group
    acl_copied = _replace_acl(descriptor, like.acl if same_group else None)
    if like.acl and not acl_copied:  # without it, the mode's bits would admit more people
        mode &= 0o700
    elif not same_group:
        common = mode & mode >> 3 & 0o007  # another group must gain nothing
        mode = mode & 0o700 | common << 3 | common
    return set_mode(descriptor, mode)


def set_mode(descriptor: int, mode: int) -> bool:
    """Whether the file now has `mode`. Some file systems refuse it, and some ignore it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.fchmod(descriptor, mode)
    return stat.S_IMODE(os.fstat(descriptor).st_mode) == mode


def _replace_acl(descriptor: int, acl: bytes | None) -> bool:
    """Drop the list that came from the folder. Returns whether `acl` took its place."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.removexattr(descriptor, ACL)
        if acl:
            with suppress(OSError):
                os.setxattr(descriptor, ACL, acl)
                return True
    return False
