"""Start-up, threads and long pipes: what the container adds to the codec."""

import shlex
import statistics
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import lsazip
from benchmarks.inputs import Run, long_text
from benchmarks.reporting import report
from benchmarks.timing import (
    LSAZIP,
    cpu_seconds,
    wall_seconds,
)

SMALL, LONG = 4_000, 40_000_000
CHUNK = 2**20


def start_up(run: Run) -> None:
    data = long_text(run.files, SMALL)
    plain, archive = run.folder / "small", run.folder / "small.lsz"
    plain.write_bytes(data)
    archive.write_bytes(lsazip.compress(data))
    bare = wall_seconds([sys.executable, "-c", "pass"], 15)
    for command, path in (("compress", plain), ("decompress", archive)):
        extra = wall_seconds([*LSAZIP, command, "-c", str(path)], 15) - bare
        report(f"4 KB, {command}, above python -c pass", extra, "s", most=0.15)
    call = cpu_seconds(lambda: lsazip.compress(data), 201)
    report("4 KB, lsazip.compress", 1000 * call, "ms", most=1)


def threads(run: Run) -> None:
    plain, archive = run.folder / "long", run.folder / "long.lsz"
    plain.write_bytes(long_text(run.files, LONG))
    subprocess.run([*LSAZIP, "compress", "-q", str(plain)], check=True)
    for command in (["compress", str(plain)], ["decompress", str(archive)]):
        # In turns, so that a machine whose speed drifts favours neither.
        pairs = [
            [wall_seconds([*LSAZIP, *command, "-qcT", n], 1) for n in "12"] for _ in range(run.runs)
        ]
        one, two = map(statistics.median, zip(*pairs, strict=True))
        note = f"{one:.1f} s to {two:.1f} s"
        report(f"40 MB, {command[0]}, on two threads", one / two, "x", least=1.7, note=note)
        alone = shlex.join([*LSAZIP, *command, "-qcT1"])
        both = wall_seconds(["sh", "-c", f"{alone} & {alone}; wait"], run.runs)
        report("  two processes at once, the most that the cores give", 2 * one / both, "x")


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    """The most memory that a running process has held so far (Linux)."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def pipe(run: Run) -> None:
    """Send the text round and round through `compress | decompress`, and watch both."""
    text = memoryview(long_text(run.files, LONG))
    total = (run.megabytes or 160) * 10**6
    common = ["-q", "-T", "1"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    compress = subprocess.Popen([*LSAZIP, "compress", *common], **pipes)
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
        what = f"{total // 10**6:,} MB pipe, {name}"
        report(f"{what}, peak", end, "MB", most=300)
        report(f"{what}, second half's growth", end / half, "x", most=1.1)
