"""Whatever `write` accepted ends up in the file: at exit, under signals, and across a fork."""

import io
import random
import signal
import subprocess
import sys
import textwrap
from contextlib import suppress

import pytest

import lsazip

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and fork")


def run_script(tmp_path, script):
    """The data that `script` leaves in the archive at `path`. It must print no error."""
    path = tmp_path / "log.lsz"
    start = "import atexit, gc, io, logging, os, sys, lsazip\npath = sys.argv[1]\n"
    # From 3.12 on, Python warns of any fork beside a thread, which some scripts do on purpose.
    forks = "ignore:This process (pid=:DeprecationWarning"
    command = [sys.executable, "-W", forks, "-c", start + textwrap.dedent(script), path]
    result = subprocess.run(command, capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")
    return lsazip.decompress(path.read_bytes())


LEFT_OPEN = {
    "logging": """
        logging.basicConfig(stream=lsazip.open(path, "wt"), format="%(message)s")
        logging.error("one"); logging.error("two")""",
    "an earlier exit handler": """
        atexit.register(lambda: log.write(b"two\\n"))
        log = lsazip.open(path, "ab"); log.write(b"one\\n")""",
    "under buffers": """
        sys.log = io.TextIOWrapper(io.BufferedWriter(lsazip.open(path, "wb")))
        sys.log.write("one\\ntwo\\n")""",
    "over a buffer": """
        log = lsazip.open(open(path, "wb"), "wb"); log.write(b"one\\ntwo\\n")""",
    "a finalizer": """
        class Footer:
            def __del__(self): self.log.write("two\\n"); self.log.close()
        footer = Footer(); footer.log = lsazip.open(path, "wt"); footer.log.write("one\\n")""",
    "opened by an exit handler": """
        def late(): sys.log = lsazip.open(path, "wt"); sys.log.write("one two")
        atexit.register(late)""",
    "a child of multiprocessing": """
        import multiprocessing
        job = "import sys, lsazip; sys.log = lsazip.open(path, 'wt'); sys.log.write('one two')"
        multiprocessing.Process(target=exec, args=(job, {"path": path})).start()""",
    "a collected cycle": """
        cycle = [lsazip.open(path, "wt")]; cycle.append(cycle); cycle[0].write("one\\ntwo\\n")
        del cycle; gc.collect(); os._exit(0)""",
}


@pytest.mark.parametrize("case", LEFT_OPEN)
def test_a_file_left_open_is_completed(tmp_path, case):
    assert run_script(tmp_path, LEFT_OPEN[case]).split() == [b"one", b"two"]


def test_blocks_in_threads_are_completed_at_exit(tmp_path):
    script = """
        sys.log = lsazip.open(path, "wt", predictor="kt", order=8, threads=2)
        sys.log.writelines(["z" * 199 + " "] * 7000)"""
    assert run_script(tmp_path, script) == (b"z" * 199 + b" ") * 7000


def test_a_file_that_is_collected_on_its_own_worker_is_completed(tmp_path):
    script = """
        import threading
        forgotten, collected = threading.Event(), threading.Event()
        def progress(size):
            if forgotten.wait() and gc.collect(): collected.set()
        gc.collect(); gc.disable()
        cycle = [lsazip.open(path, "w", block_size=70_000, threads=2, progress=progress)]
        cycle.append(cycle); cycle[0].write(bytes(70_001)); del cycle
        forgotten.set(); os._exit(not collected.wait(30))"""
    assert run_script(tmp_path, script) == bytes(70_001)


class Signalling(io.BytesIO):
    """A file that is sent the next of `signals` in the middle of each write."""

    def __init__(self, *signals):
        super().__init__()
        self.signals = list(signals)

    def write(self, data):
        if self.signals:
            signal.raise_signal(self.signals.pop())
        return super().write(data)


@pytest.fixture
def handle():
    """Sets a signal's handler until the test ends."""
    old = {}
    yield lambda number, handler: old.setdefault(number, signal.signal(number, handler))
    for number, handler in old.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("size", [100, 70_000], ids=["in close", "in write"])
def test_an_exception_from_a_signal_loses_nothing(small_blocks, handle, number, size):
    handle(number, signal.default_int_handler)
    sink, data = Signalling(number), random.Random(0).randbytes(size)
    with pytest.raises(KeyboardInterrupt), lsazip.open(sink, "w") as file:
        file.write(b"returned")
        file.write(data)
    assert lsazip.decompress(sink.getvalue()) == b"returned" + data
    assert signal.getsignal(number) is signal.default_int_handler


def test_a_second_ctrl_c_gives_up(handle):
    handle(signal.SIGINT, signal.default_int_handler)
    sink = Signalling(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt), lsazip.open(sink, "w") as file:
        file.write(b"given up")
        signal.raise_signal(signal.SIGINT)
    assert file.closed
    assert not sink.getvalue()


@posix_only
@pytest.mark.parametrize("action", ["raise", "close", "write and close"])
def test_a_signal_at_any_moment(small_blocks, handle, no_collections, action):
    def handler(*_):
        if action == "raise":
            raise KeyboardInterrupt
        if action == "write and close":
            file.write(b"\0")
        file.close()

    handle(signal.SIGALRM, handler)
    rng = random.Random(0)
    line = bytes(rng.choices(range(1, 256), k=999))
    for _ in range(8):
        sink, returned = io.BytesIO(), 0
        with suppress(KeyboardInterrupt, ValueError), lsazip.open(sink, "w", threads=2) as file:
            signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 2e-4))
            while returned < 10_000:
                returned += file.write(line) // len(line)
            pytest.fail("the signal was lost")
        data = lsazip.decompress(sink.getvalue())
        assert data.count(0) == (action == "write and close")
        assert data.replace(b"\0", b"") in (line * returned, line * (returned + 1))


@posix_only
def test_a_handler_in_c_stays(tmp_path):
    script = """
        import faulthandler, signal
        signal.signal(signal.SIGTERM, lambda *_: None)
        with open(path + ".trace", "w+b", buffering=0) as trace:
            faulthandler.register(signal.SIGTERM, trace)
            with lsazip.open(path, "w") as log:
                log.write(bytes(70_000))
            signal.raise_signal(signal.SIGTERM)
            assert trace.tell()"""
    assert run_script(tmp_path, script) == bytes(70_000)


FORK = """
    from lsazip.archive import pipeline
    from lsazip.codecs.levels import Level
    Level.largest_block, pipeline.WORTH_A_THREAD = 20_000, 100
    data = b"%d green bottles\\n" * 9000 % tuple(range(9000))
    def in_child(work):
        if not (child := os.fork()):
            work(); sys.exit()
        assert os.waitpid(child, 0)[1] == 0
"""
BOTTLES = b"%d green bottles\n" * 9000 % tuple(range(9000))


@posix_only
@pytest.mark.parametrize("opened", ["path, 'w'", "path, 'a'", "open(path, 'wb'), 'w'"])
def test_only_the_parent_writes_what_a_child_inherits(tmp_path, opened):
    script = f"""
    log = lsazip.open({opened}, threads=2)
    log.write(data); log.write(b"short")
    def write():
        try: log.write(b"child")
        except OSError as error: assert "open it again after the fork" in str(error)
        else: sys.exit(1)
        assert lsazip.decompress(lsazip.compress(data)) == data
    in_child(write); in_child(log.close); in_child(log.flush)
    log.write(b" end")"""
    assert run_script(tmp_path, FORK + script) == BOTTLES + b"short end"


@posix_only
def test_parent_and_child_both_read_on_and_compress_on(tmp_path):
    script = """
    compressor = lsazip.Compressor(threads=2)
    start = compressor.compress(data)
    def finish():
        with open(path, "wb") as file:
            file.write(start + compressor.flush())
            file.write(lsazip.compress(noise))
    noise = os.urandom(300_000)
    in_child(finish)
    file, borrowed = lsazip.open(path, threads=2), lsazip.open(open(path, "rb"))
    assert file.read(10) == borrowed.read(10) == data[:10]
    def read():
        assert file.read() == data[10:] + noise
    def refuse():
        try: borrowed.read()
        except OSError as error: assert "fork" in str(error)
        else: sys.exit(1)
    in_child(read); in_child(refuse); read()
    assert borrowed.read() == data[10:] + noise"""
    assert run_script(tmp_path, FORK + script).startswith(BOTTLES)
