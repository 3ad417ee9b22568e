"""The cores and the memory that this process may use."""

from __future__ import annotations

import os
import sys
from pathlib import Path

if sys.platform != "win32":
    import resource

CGROUP = Path("/sys/fs/cgroup")  # where a Linux container sees its own limits
MEMINFO = Path("/proc/meminfo")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    match _words(CGROUP / "cpu.max"):
        case [quota, period] if quota.isdecimal():
            return min(cores, -(-int(quota) // int(period)))
    return cores


def usable_memory() -> int:
    """The least of the limits that the system tells us about, in bytes."""
    limits = [sys.maxsize]
    if sys.platform != "win32":
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
        limits += [
            resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
        ]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        limits += [int(word) for word in _words(CGROUP / name) if word.isdecimal()]
    words = _words(MEMINFO)
    if "MemAvailable:" in words:
        limits.append(1024 * int(words[words.index("MemAvailable:") + 1]))
    return min(limit for limit in limits if limit > 0)


def _words(path: Path) -> list[str]:
    try:
        return path.read_bytes().decode().split()
    except OSError:
        return []
