"""Start-up, threads and long pipes: what the container adds to the codec.

python scripts/bench_streams.py FOLDER [--megabytes 160] [--fast]
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from pathlib import Path

from timing import LSAZIP, cpu_seconds, long_text, new_parser, report, run_parts

import lsazip

SMALL, LONG = 4_000, 40_000_000
CHUNK = 2**20


def wall_seconds(command: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def start_up(options: argparse.Namespace) -> None:
    data = long_text(options.files, SMALL)
    plain, archive = options.folder / "small", options.folder / "small.lsz"
    plain.write_bytes(data)
    archive.write_bytes(lsazip.compress(data))
    bare = wall_seconds([sys.executable, "-c", "pass"], 15)
    for command, path in (("compress", plain), ("decompress", archive)):
        extra = wall_seconds([*LSAZIP, command, "-c", str(path)], 15) - bare
        report(f"4 KB, {command}, above python -c pass", extra, "s", most=0.15)
    call = cpu_seconds(lambda: lsazip.compress(data), 201)
    report("4 KB, lsazip.compress", 1000 * call, "ms", most=1)


def threads(options: argparse.Namespace) -> None:
    plain, archive = options.folder / "long", options.folder / "long.lsz"
    plain.write_bytes(long_text(options.files, LONG))
    subprocess.run([*LSAZIP, "compress", "-q", *options.model, str(plain)], check=True)
    for command in (["compress", *options.model, str(plain)], ["decompress", str(archive)]):
        # In turns, so that a machine whose speed drifts favours neither.
        pairs = [
            [wall_seconds([*LSAZIP, *command, "-qcT", n], 1) for n in "12"]
            for _ in range(options.runs)
        ]
        one, two = map(statistics.median, zip(*pairs, strict=True))
        what = f"40 MB, {command[0]}, {one:.1f} s to {two:.1f} s on two threads"
        report(what, one / two, "x", least=1.7)
        alone = shlex.join([*LSAZIP, *command, "-qcT1"])
        both = wall_seconds(["sh", "-c", f"{alone} & {alone}; wait"], options.runs)
        report("  two processes at once, the most that the cores give", 2 * one / both, "x")


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    """The most memory that a running process has held so far (Linux)."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def pipe(options: argparse.Namespace) -> None:
    """Send the text round and round through `compress | decompress`, and watch both."""
    text = memoryview(long_text(options.files, LONG))
    total = options.megabytes * 10**6
    common = ["-q", "-T", str(options.threads)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    compress = subprocess.Popen([*LSAZIP, "compress", *common, *options.model], **pipes)
    pipes["stdin"] = compress.stdout
    decompress = subprocess.Popen([*LSAZIP, "decompress", *common], **pipes)
    compress.stdout.close()
    sent_check, peaks = 0, []

    def send() -> None:
        nonlocal sent_check
        with compress.stdin:
            sent = 0
            while sent < total:
                chunk = text[sent % len(text) :][: min(CHUNK, total - sent)]
                compress.stdin.write(chunk)
                sent, sent_check = sent + len(chunk), zlib.crc32(chunk, sent_check)
                peaks.append((peak_megabytes(compress), peak_megabytes(decompress)))

    sender = threading.Thread(target=send)
    sender.start()
    received = check = 0
    while chunk := decompress.stdout.read(CHUNK):
        received, check = received + len(chunk), zlib.crc32(chunk, check)
    sender.join()
    if compress.wait() or decompress.wait() or (received, check) != (total, sent_check):
        sys.exit("the data did not come back")
    for name, half, end in zip(
        ("compress", "decompress"), peaks[len(peaks) // 2], peaks[-1], strict=True
    ):
        what = f"{options.megabytes:,} MB pipe, {name}"
        report(f"{what}, peak per thread", end / options.threads, "MB", most=300)
        report(f"{what}, second half's growth", end / half, "x", most=1.1)


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.add_argument("--fast", dest="model", action="store_const", const=["--fast"], default=[])
    parser.add_argument("--megabytes", type=int, default=160, help="through the pipe")
    parser.add_argument("--threads", type=int, default=1, help="at each end of the pipe")
    parser.add_argument("--runs", type=int, default=1, help="of each command on the long text")
    with tempfile.TemporaryDirectory() as folder:
        parser.set_defaults(folder=Path(folder))
        run_parts(parser, {"start-up": start_up, "threads": threads, "pipe": pipe})
