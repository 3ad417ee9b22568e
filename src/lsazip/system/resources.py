"""The cores and the memory that this process may use."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

if sys.platform != "win32":
    import resource

CGROUP = Path("/sys/fs/cgroup")
MEMBERSHIPS = Path("/proc/self/cgroup")  # a line for each hierarchy: id:controllers:path
MEMINFO = Path("/proc/meminfo")
# The names in version 2 of cgroups, and then in version 1.
CPU_FILES = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
MEMORY_FILES = ("memory.max", "memory.high", "memory.limit_in_bytes")


def usable_cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1]
    for group in _control_groups("cpu"):
        match _words(group, CPU_FILES):
            case [quota, period] if quota.isdecimal():
                limits.append(-(-int(quota) // int(period)))
    return min(limits)


def total_memory() -> int:
    """The least of the limits that the system tells us about, in bytes."""
    limits = [sys.maxsize]
    if sys.platform != "win32":
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
        limits += [
            resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
        ]
    for group in _control_groups("memory"):
        limits += [int(word) for word in _words(group, MEMORY_FILES) if word.isdecimal()]
    return min(limit for limit in limits if limit > 0)


def usable_memory() -> int:
    """As much of `total_memory` as other programs have left."""
    words = _read(MEMINFO).split()
    free = 1024 * int(words[words.index("MemAvailable:") + 1]) if "MemAvailable:" in words else 0
    return min(total_memory(), free or sys.maxsize)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all above it. The limits of each one bind."""
    memberships = [line.split(":", 2) for line in _read(MEMBERSHIPS).splitlines()]
    for mount, listed in ((CGROUP, ""), (CGROUP / controller, controller)):
        path = next((path for _, names, path in memberships if listed in names.split(",")), "")
        steps = [step for step in path.split("/") if step not in ("", "..")]
        # A container may be told its path from the host's root, and see only the end of it.
        while steps and not os.path.isdir(mount.joinpath(*steps)):  # noqa: PTH112
            del steps[0]
        for depth in range(len(steps) + 1):
            yield mount.joinpath(*steps[:depth])


def _words(folder: Path, names: tuple[str, ...]) -> list[str]:
    return [word for name in names for word in _read(folder / name).split()]


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
