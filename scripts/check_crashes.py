"""Kills a writer, fills its disk and forks it, and checks that all that it flushed decodes.

python scripts/check_crashes.py [--rounds 900] [--restarts 300] [--seed 1] [--small-disk FOLDER]

Several writers meet their fates on one file, and about half of them are followed by a sound append.
A limit on the size of files stands for the full disk, unless FOLDER is a file system of at most
64 MiB, such as a tmpfs, which is then really filled. It needs fork.

Then a service that logs through `lsazip --flush-timeout MS >> log.lsz` is restarted by each signal.
"""

import argparse
import errno
import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

import lsazip

FATES = {  # with the exit code of a writer that meets it
    "killed at a moment": -signal.SIGKILL,
    "killed at a byte": -signal.SIGXFSZ,
    "full disk": errno.ENOSPC,
    "forked": 0,
    "forked and killed": -signal.SIGKILL,
}
STOPS = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGXCPU]
WRITERS_PER_FILE = 6
LARGEST_DISK = 64 << 20
PROCESSES = multiprocessing.get_context("fork")


def require(holds: object, failure: str) -> None:
    if not holds:
        raise AssertionError(failure)


def new_pieces(rng: Random) -> list[bytes]:
    """Lines of a log, among noise, repeats and stretches long enough for a thread."""

    def line() -> bytes:
        return b"GET /page/%d %d\n" % (rng.randrange(50), rng.randrange(10**6))

    kinds = [line, lambda: rng.randbytes(rng.randrange(3000)), lambda: line() * rng.randrange(6000)]
    return [kind() for kind in rng.choices(kinds, (30, 3, 1), k=rng.randrange(1, 80))]


class Writer:
    """Appends its pieces in a process of its own, and counts the bytes that it has flushed."""

    def __init__(self, path: Path, fate: str, rng: Random, small_disk: bool) -> None:
        self.path, self.fate, self.rng, self.small_disk = path, fate, rng, small_disk
        self.pieces = new_pieces(rng)
        self.begun, self.flushed = PROCESSES.RawValue("q", 0), PROCESSES.RawValue("q", 0)
        self.options = {
            "fast": rng.random() < 0.5,
            "block_size": rng.choice([None, 500, 70_000]),
            "long": rng.choice([False, False, 1 << 16]),
            "threads": rng.choice([1, 2]),
        }

    def meet_fate(self) -> bool:
        """Whether it was stopped before its end."""
        process = PROCESSES.Process(target=self._live)
        process.start()
        if self.fate in ("killed at a moment", "forked and killed"):
            # Counting pieces keeps the moment inside the writer's life, however loaded we are.
            last_piece = self.rng.randrange(len(self.pieces))
            while self.begun.value < last_piece and process.is_alive():
                time.sleep(1e-4)
            time.sleep(self.rng.uniform(0, 5e-4))
            process.kill()
        process.join(120)
        process.kill()
        expected = FATES[self.fate]
        require(process.exitcode in (0, expected), f"the writer ended with {process.exitcode}")
        return process.exitcode != 0

    def _live(self) -> None:
        if self.fate in ("killed at a byte", "full disk"):
            self._leave_room(int(2 ** self.rng.uniform(0, 12)))
        try:
            self._write()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EFBIG):
                raise
            sys.exit(errno.ENOSPC)

    def _write(self) -> None:
        with lsazip.open(self.path, "a", **self.options) as file:
            for piece in self.pieces:
                self.begun.value += 1
                file.write(piece)
                if self.fate.startswith("forked") and self.rng.random() < 0.05:
                    self._fork(file)
                if self.rng.random() < 0.6:
                    file.flush()
                    self.flushed.value = file.tell()
        self.flushed.value = sum(map(len, self.pieces))

    def _fork(self, file: lsazip.LsazipFile) -> None:
        if os.fork() == 0:
            with suppress(OSError):
                file.write(b"from the child")
            self.rng.choice([file.flush, file.close, file.tell])()
            sys.exit()  # through the `with`, and the handlers of an exit
        require(os.wait()[1] == 0, "a child of the writer failed")

    def _leave_room(self, room: int) -> None:
        if self.small_disk and self.fate == "full disk":
            free = shutil.disk_usage(self.path.parent).free
            self.path.with_name("ballast").write_bytes(bytes(max(free - room, 0)))
            return
        sys.dont_write_bytecode = True  # the limit would cut a .pyc short
        size = self.path.stat().st_size + room
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        if self.fate == "killed at a byte":
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def readable(path: Path) -> Iterator[bytes]:
    """All that a plain reader gives before it reports a cut."""
    with suppress(lsazip.DamagedError), lsazip.open(path) as file:
        yield from iter(file.read1, b"")


def try_one_file(path: Path, rng: Random, small_disk: bool) -> Iterator[tuple[str, bool]]:
    """Each fate, and whether it stopped its writer."""
    path.touch()
    known = b""
    for fate in rng.choices(list(FATES), k=WRITERS_PER_FILE):
        writer = Writer(path, fate, Random(rng.random()), small_disk)
        stopped = writer.meet_fate()
        path.with_name("ballast").unlink(missing_ok=True)
        found = b"".join(readable(path))
        require(b"".join([known, *writer.pieces]).startswith(found), f"{fate}: wrong data")
        require(len(found) >= len(known) + writer.flushed.value, f"{fate}: flushed data is lost")
        known = found
        if rng.random() < 0.5:
            with lsazip.open(path, "a") as file:
                file.write(b"next\n")
            known += b"next\n"
            require(lsazip.decompress(path.read_bytes()) == known, f"{fate}: the append failed")
        yield fate, stopped


def rounds(seed: int, small_disk: Path | None) -> Iterator[tuple[str, bool]]:
    for number in itertools.count():
        with tempfile.TemporaryDirectory(dir=small_disk) as folder:
            rng = Random(f"{seed} {number}")
            yield from try_one_file(Path(folder, "log.lsz"), rng, small_disk is not None)


def logged(path: Path) -> bytes:
    return b"".join(readable(path))


def log_until(stop: signal.Signals, path: Path, rng: Random) -> tuple[bytes, bytes]:
    """One run of the service. Returns what must be in the log, and all that may be."""
    start, pieces = len(logged(path)), new_pieces(rng)
    with path.open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "lsazip", "-q", "--flush-timeout", "5"],
            stdin=subprocess.PIPE,
            stdout=log,
            bufsize=0,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in STOPS],
        )
    with process:
        process.stdin.write(b"started\n")
        while len(logged(path)) == start and process.poll() is None:
            time.sleep(0.03)
        for piece in pieces:
            process.stdin.write(piece)
            time.sleep(rng.choice([0, 0, 0, 1e-3]))
        process.send_signal(stop)
        require(process.wait(120) in (-stop, 128 + stop), f"{stop.name}: {process.returncode}")
    written = b"".join([b"started\n", *pieces])
    return logged(path)[start:] if stop == signal.SIGKILL else written, written


def restart(stops: list[signal.Signals], rng: Random) -> None:
    """Each run repairs the end that it finds, so the log needs no --salvage."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log.lsz")).touch()
        runs = [log_until(stop, path, rng) for stop in stops]
        found = logged(path)
        require(all(kept and written.startswith(kept) for kept, written in runs), "wrong data")
        require(found == b"".join(kept for kept, _ in runs), "a restart lost lines")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=900, help="the number of writers")
    parser.add_argument("--restarts", type=int, default=300, help="the number of runs with >>")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > LARGEST_DISK:
        parser.error(f"{options.small_disk} is too large a file system to fill")
    warnings.filterwarnings("ignore", ".*was cut short")  # each repair tells of itself
    warnings.filterwarnings("ignore", ".*multi-threaded")
    tally = Counter(itertools.islice(rounds(options.seed, options.small_disk), options.rounds))
    print("| Fate | Writers | Stopped early |\n| --- | ---: | ---: |")
    for fate in FATES:
        print(f"| {fate} | {tally[fate, False] + tally[fate, True]} | {tally[fate, True]} |")
    rng, restarts = Random(options.seed), Counter[signal.Signals]()
    while restarts.total() < options.restarts:
        for stops in (STOPS, [*STOPS, signal.SIGKILL, signal.SIGKILL]):
            restart(rng.sample(stops, len(stops)), rng)
            restarts.update(stops)
    for stop, count in restarts.items():
        print(f"| restarted by {stop.name} | {count} | {count} |")


if __name__ == "__main__":
    main()
