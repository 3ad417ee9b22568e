"""The limits of control groups, laid out as systemd, Docker and Slurm lay them out."""

import os

import pytest

from lsazip.system import resources

MIB = 2**20
NO_LIMIT = "9223372036854771712"


def quota(folder, microseconds):
    return {f"{folder}/cpu.cfs_quota_us": microseconds, f"{folder}/cpu.cfs_period_us": 100_000}


LAYOUTS = {
    "v2 container": ("0::/", {"cpu.max": "250000 100000", "memory.max": 5 * MIB}),
    "v2 limit above us": (
        "0::/a.slice/b.slice/job.scope",
        {
            "a.slice/cpu.max": "300000 100000",
            "a.slice/b.slice/memory.max": 5 * MIB,
            "a.slice/b.slice/job.scope/cpu.max": "800000 100000",
            "a.slice/b.slice/job.scope/memory.max": "max",
            "other.slice/cpu.max": "100000 100000",
        },
    ),
    "v2 throttled": ("0::/a:b", {"a:b/cpu.max": "150000 50000", "a:b/memory.high": 5 * MIB}),
    "v1 container": (
        "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n1:cpuset:/x",
        {**quota("cpu", 300_000), "memory/memory.limit_in_bytes": 5 * MIB},
    ),
    "v1 nested in a container": (
        "4:memory:/docker/abc/job\n2:cpu,cpuacct:/docker/abc/job",
        {**quota("cpu", -1), **quota("cpu/job", 300_000)}
        | {"memory/job/memory.limit_in_bytes": 5 * MIB},
    ),
    "v1 batch job": (
        "4:memory:/slurm/job/step\n2:cpuacct,cpu:/batch/job\n0::/",
        {
            **quota("cpu/batch", 300_000),
            **quota("cpu/batch/job", -1),
            "memory/slurm/job/memory.limit_in_bytes": 5 * MIB,
            "memory/slurm/job/step/memory.limit_in_bytes": NO_LIMIT,
        },
    ),
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def lay_out(memberships, files):
        for name, content in {"self": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(f"{content}\n".encode())

    monkeypatch.setattr(resources, "CGROUP", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIPS", tmp_path / "self")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    return lay_out


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_tightest_limit_binds(machine, name):
    machine(*LAYOUTS[name])
    assert (resources.usable_cores(), resources.usable_memory()) == (3, 5 * MIB)


def test_no_limit(machine):
    machine("1:cpu:/\n0::/", {**quota("cpu", -1), "cpu.max": "max 100000", "memory.max": "max"})
    assert resources.usable_cores() == 64
    assert resources.usable_memory() > 5 * MIB
