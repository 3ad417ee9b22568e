"""lszgrep beside zstd -dc | grep, on a log of requests that each have an id of their own."""

import json
import random
import shlex
import subprocess
import sys
import time
from pathlib import Path

import lsazip
from benchmarks.inputs import Run, read
from benchmarks.reporting import report
from benchmarks.timing import command_cost

LSZGREP = [sys.executable, "-c", "from lsazip.cli.start import lszgrep; exit(lszgrep())"]
SAMPLE = 20 * 10**6  # bytes. Blocks are independent, so a longer log is this one many times over
RARE = "5f0c1e7a9b3d2468"


def requests(size: int, seed: int) -> bytes:
    draw, now, log = random.Random(seed), 1.7e9, bytearray()
    users = [f"user{draw.randrange(10**5)}" for _ in range(3000)]
    paths = ["/api/orders/%d", "/api/users/%d/cart", "/static/%d.png", "/search?q=item%d"]
    while len(log) < size:
        now += draw.expovariate(200)
        event = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f"{now % 1:.3f}Z"[1:],
            "level": draw.choices(["info", "warn", "error"], [90, 8, 2])[0],
            "request": f"{draw.getrandbits(64):016x}",
            "user": users[int(len(users) * draw.random() ** 3)],
            "path": draw.choice(paths) % int(99_999 * draw.random() ** 4),
            "status": draw.choices([200, 404, 500], [95, 4, 1])[0],
            "ms": int(draw.lognormvariate(3, 1)),
        }
        log += json.dumps(event).encode() + b"\n"
    return bytes(log)


def zstd(data: bytes, level: int) -> bytes:
    return subprocess.check_output(["zstd", f"-{level}"], input=data)


def seconds(*command: object) -> float:
    """Through cat, since grep stops at the first hit if its output is /dev/null."""
    line = f"{' '.join(map(str, command))} | cat"
    return min(command_cost("sh", "-c", line).seconds for _ in range(3))


def lszgrep(run: Run) -> None:
    log = requests(SAMPLE, 0)
    with_hit = requests(10**6, 1) + json.dumps({"request": RARE}).encode() + b"\n"
    copies = (run.megabytes or 1000) * 10**6 // SAMPLE

    def write(name: str, pack) -> Path:
        path, part = run.folder / name, pack(log)
        path.write_bytes(part * (copies // 2) + pack(with_hit) + part * (copies - copies // 2))
        return path

    theirs = write("log.zst", lambda data: zstd(data, 3))
    indexed = write("indexed.lsz", lambda data: lsazip.compress(data, index=True))
    fastest = write("fastest.lsz", lambda data: lsazip.compress(data, fastest=True))
    ours, peer = shlex.join(LSZGREP), f"zstd -dc {theirs} | grep"
    ratio = seconds(peer, "-w", RARE) / (used := seconds(ours, "-w", RARE, indexed))
    report("a rare id under --index, speed over zstd's", ratio, "x", least=3, note=f"{used:.2f} s")
    for pattern in (RARE, "'status.: 500.*ms.: 9[0-9][0-9]'"):
        ratio = seconds(ours, pattern, fastest) / seconds(peer, pattern)
        report(f"--fastest, time over zstd's: {pattern[:16]}", ratio, "x", most=2.5)


def index_sizes(run: Run) -> None:
    logs = {"requests": requests(8 * 10**6, 0)} | {path.name: read(path) for path in run.files}
    for name, data in logs.items():
        ratio = len(lsazip.compress(data, index=True)) / len(zstd(data, 19))
        report(f"{name} under --index, size over zstd -19's", ratio, "x", most=1.15)
