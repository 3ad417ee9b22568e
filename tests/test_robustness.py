"""Ctrl-C, and running out of memory."""

import bz2
import io
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from archive_kit import prose
from clock_kit import TRIES, cpu_seconds
from lsazip._core.runtime.buffer import Buffer

import lsazip
from lsazip.predictors.lsa import depth_bits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's timers and limits")


@cache
def ids(count=4_000_000):
    return np.random.default_rng(0).integers(0, 2**20, count, np.uint32)


def digits(size):
    return (ids(size) % 10 + 48).astype(np.uint8).tobytes()


def model(spec, order=None, contexts=None):
    return lsazip.predictor(spec, 2**20, order, contexts)


def fed_meter():
    meter = lsazip.Meter(model("kt", 2, "all"))
    meter.feed(ids(1_500_000))
    return meter


def decoding(predictor):
    return partial(lsazip.decode, lsazip.encode(ids(1_000_000), predictor), predictor)


def many_counts():
    profile = lsazip.Profile(np.arange(1, 20_001), np.ones(20_000, int), 10**6)
    return partial(depth_bits, profile, range(190, 200))


# Each makes a call that, left alone, takes several times `most_seconds`.
LONG_CALLS = {
    "compress": lambda: partial(lsazip.compress, prose(10**5) + digits(8_000_000), threads=1),
    "compress in threads": lambda: partial(
        lsazip.compress, digits(4_000_000), "lsa", order=8, threads=2
    ),
    "decompress": lambda: partial(
        lsazip.decompress, lsazip.compress(b"\1" * 10**5 + digits(8_000_000)), threads=1
    ),
    "decompress in threads": lambda: partial(
        lsazip.decompress, lsazip.compress(digits(600_000), "lsa", order=8) * 4, threads=2
    ),
    "codelength": lambda: partial(lsazip.codelength, ids(), model("lsa", 3)),
    "codelength of mix": lambda: partial(lsazip.codelength, ids(), model("mix")),
    "exact surprisal": lambda: partial(lsazip.surprisal, ids(), model("lsa"), exact=True),
    "update": lambda: partial(model("kt", 1).update, 0, 2**40),
    "encode": lambda: partial(lsazip.encode, ids(), model("good-turing", 2)),
    "decode": lambda: decoding(model("lsa", 2)),
    "decode of mix": lambda: decoding(model("mix")),
    "20,000 counts": many_counts,
    "tokenize": lambda: partial(lsazip.tokenize, io.BytesIO(prose(10**6) * 200)),
    "states": lambda: fed_meter().states,
}
UNDER_WAY = 0.05  # seconds of CPU time, which a busy machine does not stretch


@cache
def most_seconds():
    """It follows the machine's speed, and is 0.4 where bzip2 takes 50 ms for a megabyte."""
    return UNDER_WAY + 7 * cpu_seconds(partial(bz2.compress, prose(10**6)))


@contextmanager
def alarm(handler, *timing):
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, *timing)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def seconds_to_stop(call):
    """Press Ctrl-C once `call` is under way. Return its CPU time, with that of its threads."""
    start, threads = time.process_time(), set(threading.enumerate())

    def press(_, frame):
        nonlocal start
        files = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
        if "<frozen importlib._bootstrap>" in files:
            start = time.process_time()  # a module that is cut short would spoil later tests
        elif time.process_time() - start > UNDER_WAY:
            signal.signal(signal.SIGALRM, lambda *_: None)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), alarm(press, 0.005, 0.005):
        call()
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    return time.process_time() - start


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_a_long_call_and_its_threads(no_collections, name):
    call = LONG_CALLS[name]()
    assert any(seconds_to_stop(call) < most_seconds() for _ in range(TRIES))


def test_signals_are_handled_while_a_large_table_is_copied():
    table, handled = Buffer(bytes(1 << 28)), []
    with alarm(lambda *_: handled.append(1), 0.001, 0.001):
        table.__deepcopy__({})
    assert len(handled) > 4


STARVED = """
import concurrent.futures.thread, importlib, pkgutil, resource, sys, threading
from pathlib import Path
import numpy as np
import lsazip

# Python reports a compiled module that it has no room to load as an ImportError.
for package in ("lsazip._core", "lsazip.archive", "lsazip.codecs"):
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
        if ".trainer." not in module.name:  # which may need PyTorch, and codes nothing
            importlib.import_module(module.name)

ids = np.random.default_rng(0).integers(0, 2**20, 2_000_000, np.uint32)
data, archive = (ids % 64 + 32).astype(np.uint8).tobytes(), Path(sys.argv[1]).read_bytes()
chain, mix = lsazip.predictor("lsa", 2**20, 3), lsazip.predictor("mix", 2**20)
stream, shared = lsazip.encode(ids[:200_000], chain), chain.copy()
calls = {
    "compress": lambda: lsazip.compress(data * 5, threads=1),
    "compress in threads": lambda: lsazip.compress(data, "lsa", order=8, threads=2),
    "decompress": lambda: lsazip.decompress(archive, threads=1),
    "codelength": lambda: lsazip.codelength(ids, chain),
    "mix": lambda: lsazip.codelength(ids, mix),
    "encode": lambda: lsazip.encode(ids, chain),
    "decode": lambda: lsazip.decode(stream, chain),
    "extend": lambda: shared.extend(ids),
}
unlimited, loaded = resource.getrlimit(resource.RLIMIT_AS), set(sys.modules)
for name, call in calls.items():
    for spare in map(int, sys.argv[2:]):
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (spare << 20), unlimited[1]))
        try:
            call()
            print(name, "needed no more than", spare, "MiB")
        except MemoryError:
            pass
        resource.setrlimit(resource.RLIMIT_AS, unlimited)
        for worker in threading.enumerate()[1:]:  # what it frees later would be spare as well
            worker.join()
assert not set(sys.modules) - loaded
assert np.array_equal(lsazip.decode(lsazip.encode(ids[:9999], shared), shared), ids[:9999])
"""


def test_running_out_of_memory_raises_memory_error(monkeypatch):
    # Freed memory goes back to the system, or it would count as used and yet be at hand.
    monkeypatch.setenv(
        "GLIBC_TUNABLES", "glibc.malloc.mmap_threshold=65536:glibc.malloc.arena_max=1"
    )
    archive = Path(__file__).parent / "frozen" / "good-mix-words-two-blocks.lsz"
    command = [sys.executable, "-c", STARVED, archive, "1", "4", "10", "22"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_ids_that_change_after_their_check_are_refused():
    """As another thread could do. More symbols than the alphabet has would divide by zero."""
    some = np.zeros(1000, np.uint32)

    class Meddler(lsazip.Rule):
        def weights(self, counts, profile):
            some[:] = np.arange(some.size)
            return counts + 1.0

    with pytest.raises(ValueError, match="the ids changed"):
        lsazip.codelength(some, lsazip.predictor(Meddler(), 3))
