"""Start-up, threads and long pipes: what the container adds to the codec.

python scripts/bench_streams.py [start-up] [threads] [pipe] [--gigabytes 1] [--fast]
"""

import argparse
import gzip
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from pathlib import Path

from timing import CORPORA, GCIDE, cpu_seconds

import lsazip

LSAZIP = [sys.executable, "-m", "lsazip"]
CHUNK = 2**20


def wall_seconds(command: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(what: str, value: float, unit: str, *, most: float = 0, least: float = 0) -> bool:
    met = value <= most if most else value >= least
    target = f"at most {most:g}" if most else f"at least {least:g}"
    print(f"{what:<46}{value:9.3f} {unit:<3} {target:<14}{'' if met else 'MISSED'}".rstrip())
    return met


def start_up(folder: Path, options: argparse.Namespace) -> list[bool]:
    data = (CORPORA / "xargs.1").read_bytes()
    plain, archive = folder / "small", folder / "small.lsz"
    plain.write_bytes(data)
    archive.write_bytes(lsazip.compress(data))
    bare = wall_seconds([sys.executable, "-c", "pass"], 15)
    results = []
    for command, path in (("compress", plain), ("decompress", archive)):
        extra = wall_seconds([*LSAZIP, command, "-c", str(path)], 15) - bare
        results.append(report(f"4 KB, {command}, above python -c pass", extra, "s", most=0.15))
    call = cpu_seconds(lambda: lsazip.compress(data), 201)
    return [*results, report("4 KB, lsazip.compress", 1000 * call, "ms", most=1)]


def threads(folder: Path, options: argparse.Namespace) -> list[bool]:
    plain, archive = folder / "gcide", folder / "gcide.lsz"
    plain.write_bytes(gzip.decompress(GCIDE.read_bytes()))
    subprocess.run([*LSAZIP, "compress", "-q", *options.model, str(plain)], check=True)
    results = []
    for command in (["compress", *options.model, str(plain)], ["decompress", str(archive)]):
        # In turns, so that a machine whose speed drifts favours neither.
        pairs = [
            [wall_seconds([*LSAZIP, *command, "-qcT", n], 1) for n in "12"]
            for _ in range(options.runs)
        ]
        one, two = map(statistics.median, zip(*pairs, strict=True))
        what = f"gcide, {command[0]}, {one:.1f} s to {two:.1f} s on two"
        results.append(report(what, one / two, "x", least=1.7))
    return results


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    """The most memory that a running process has held so far (Linux)."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def pipe(folder: Path, options: argparse.Namespace) -> list[bool]:
    """Send gcide round and round through `compress | decompress`, and watch both."""
    text = memoryview(gzip.decompress(GCIDE.read_bytes()))
    total = int(options.gigabytes * 1e9)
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
    results = []
    for name, half, end in zip(
        ("compress", "decompress"), peaks[len(peaks) // 2], peaks[-1], strict=True
    ):
        what = f"{options.gigabytes:g} GB pipe, {name}"
        results.append(report(f"{what}, peak per thread", end / options.threads, "MB", most=300))
        results.append(report(f"{what}, second half's growth", end / half, "x", most=1.1))
    return results


def main() -> None:
    parts = {"start-up": start_up, "threads": threads, "pipe": pipe}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--fast", dest="model", action="store_const", const=["--fast"], default=[])
    parser.add_argument("--gigabytes", type=float, default=1, help="through the pipe")
    parser.add_argument("--threads", type=int, default=1, help="at each end of the pipe")
    parser.add_argument("--runs", type=int, default=3, help="of each command on gcide")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{len(os.sched_getaffinity(0))} cores; processes are timed by the clock")
    with tempfile.TemporaryDirectory() as folder:
        results = [
            met for name in options.parts or parts for met in parts[name](Path(folder), options)
        ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
