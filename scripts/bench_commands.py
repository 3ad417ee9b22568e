"""What the command costs for a part of an archive, for damage, and for a live stream.

python scripts/bench_commands.py FOLDER [--megabytes 1000]
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_streams import wall_seconds
from timing import LSAZIP, command_cost, long_text, new_parser, report, run_parts

import lsazip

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


def parts(options: argparse.Namespace) -> None:
    text = long_text(options.files, 5 * BLOCK)
    first, fourth, five = (options.folder / name for name in ("first", "fourth", "five"))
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


def live(options: argparse.Namespace) -> None:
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


def memory(options: argparse.Namespace) -> None:
    """On noise, which is stored, so that what is left is the command's own."""
    noise, costs = options.folder / "noise", []
    for size in (200_000 * options.megabytes, 1_000_000 * options.megabytes):
        subprocess.run(f"head -c {size} /dev/urandom > {noise}", shell=True, check=True)
        cost = {
            "-1": command_cost(*shell(f"-1c {noise} > {noise}.lsz")),
            "-dcf, plain": command_cost(*shell(f"-dcf {noise}")),
            "--range": command_cost(*shell(f"-d --range {size // 2}:100 {noise}.lsz")),
        }
        flip_a_bit(noise.with_suffix(".lsz"))
        costs.append(cost | {"--salvage": command_cost(*shell(f"-dc --salvage {noise}.lsz", 1))})
    for name, (seconds, peak) in costs[1].items():
        what = f"{name}: {seconds:.1f} s of CPU, {peak:.0f} MB; over a fifth's peak"
        report(what, peak / costs[0][name].megabytes, "x", most=1.3)


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="for the test of memory")
    with tempfile.TemporaryDirectory() as folder:
        parser.set_defaults(folder=Path(folder))
        run_parts(parser, {"parts": parts, "live": live, "memory": memory})
