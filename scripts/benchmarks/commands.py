"""What the command costs for a part of an archive, for damage, and for a live stream."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

import lsazip
from benchmarks.inputs import Run, long_text
from benchmarks.reporting import report
from benchmarks.timing import (
    LSAZIP,
    command_cost,
    wall_seconds,
)

BLOCK = 4 * 2**20
COMMAND = shlex.join(LSAZIP)


def shell(line: str, status: int = 0) -> list[str]:
    """`lsazip LINE`, which must end with `status`."""
    return ["sh", "-c", f"{COMMAND} {line} 2>/dev/null; test $? = {status}"]


def flip_a_bit(path: Path) -> None:
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        (byte,) = file.read(1)
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte ^ 1]))


def parts(run: Run) -> None:
    text = long_text(run.files, 5 * BLOCK)
    first, fourth, five = (run.folder / name for name in ("first", "fourth", "five"))
    first.write_bytes(lsazip.compress(text[:BLOCK], fast=True))
    fourth.write_bytes(lsazip.compress(text[3 * BLOCK : 4 * BLOCK], fast=True))
    five.write_bytes(lsazip.compress(text, fast=True, block_size=BLOCK))
    for what, line, block in (
        ("-dc | head", f"-dc {five} | head", first),
        ("--range", f"-d --range 13M:100 {five}", fourth),
    ):
        ratio = wall_seconds(shell(line), 3) / wall_seconds(shell(f"-dc {block}"), 3)
        report(f"{what}, over its block alone", ratio, "x", most=1.3)
    whole = wall_seconds(shell(f"-dc {five}"), 1)
    flip_a_bit(five)
    salvage = wall_seconds(shell(f"-dc --salvage {five}", 1), 1)
    report("--salvage, over decompressing", salvage / whole, "x")


def live(run: Run) -> None:
    line, delays = b"GET /index.html 200\n", []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(
        f"{COMMAND} --flush-timeout 1 | {COMMAND} -d", shell=True, **pipes
    ) as job:
        for _ in range(200):
            start = time.perf_counter()
            job.stdin.write(line)
            if job.stdout.read(len(line)) != line:
                sys.exit("the line did not come back")
            delays.append(time.perf_counter() - start)
        job.stdin.close()
        job.stdout.read()
    delay = 1000 * statistics.median(delays)
    report("a line through --flush-timeout 1 | lsazip -d", delay, "ms")


def memory(run: Run) -> None:
    """On noise, which is stored, so that what is left is the command's own."""
    noise, costs = run.folder / "noise", []
    whole = (run.megabytes or 1000) * 10**6
    for size in (whole // 5, whole):
        subprocess.run(f"head -c {size} /dev/urandom > {noise}", shell=True, check=True)
        cost = {
            "-1": command_cost(*shell(f"-1c {noise} > {noise}.lsz")),
            "-dcf, plain": command_cost(*shell(f"-dcf {noise}")),
            "--range": command_cost(*shell(f"-d --range {size // 2}:100 {noise}.lsz")),
        }
        flip_a_bit(noise.with_suffix(".lsz"))
        costs.append(cost | {"--salvage": command_cost(*shell(f"-dc --salvage {noise}.lsz", 1))})
    for name, (seconds, peak) in costs[1].items():
        growth, note = peak / costs[0][name].megabytes, f"{seconds:.1f} s of CPU, {peak:.0f} MB"
        report(f"{name}: peak memory, over a fifth's", growth, "x", most=1.3, note=note)
