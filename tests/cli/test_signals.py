"""How the command meets a signal, whenever it comes."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from archive_kit import LSAZIP, prose, run

import lsazip

if sys.platform == "win32":
    pytest.skip("needs POSIX signals", allow_module_level=True)
pytestmark = pytest.mark.usefixtures("book")
STOPS = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]


def start(command, **options):
    def heed():
        for number in STOPS:
            signal.signal(number, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, bufsize=0, preexec_fn=heed, **pipes, **options)


def stop_after(data, number, *options):
    with Path("log.lsz").open("ab") as log, start([*LSAZIP, *options], stdout=log) as process:
        process.stdin.write(data)  # more than a pipe holds, so it has begun to read
        process.send_signal(number)
        assert process.wait(30) in (-number, 128 + number)
        assert process.stderr.read() == b""


def test_a_log_that_is_restarted_loses_nothing():
    runs = [prose(70_000, seed) for seed in range(len(STOPS))]
    for data, number in zip(runs, STOPS, strict=True):
        stop_after(data, number, "--flush-timeout", "100000")
    assert lsazip.decompress(Path("log.lsz").read_bytes()) == b"".join(runs)


def test_an_interrupted_dump_never_looks_complete():
    stop_after(prose(200_000), signal.SIGTERM, "--block-size", "10K")
    assert Path("log.lsz").stat().st_size
    assert b"cut short" in run("test", "log.lsz").stderr


@pytest.mark.parametrize("arguments", ["-c", "-d", "test", "--flush-timeout=9", "measure -"])
def test_a_signal_that_interrupts_no_read_still_ends_the_wait(arguments):
    """Another thread takes it, which has the effect of a signal just before the read."""
    script = """import runpy, signal, threading, time
def later():
    while signal.getsignal(signal.SIGTERM) == signal.SIG_DFL: time.sleep(0.01)
    time.sleep(0.5); signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
threading.Thread(target=later, daemon=True).start()
runpy.run_module("lsazip", run_name="__main__")"""
    command = [sys.executable, "-c", script, *arguments.split()]
    with start(command, stdout=subprocess.DEVNULL) as process:
        assert process.wait(15) == 128 + signal.SIGTERM


@pytest.mark.parametrize("module", ["click", "lsazip.cli.stopping", "lsazip.cli.archive_options"])
def test_ctrl_c_while_it_starts_prints_nothing(module):
    script = f"""import runpy, signal, sys
sys.addaudithook(lambda event, about: about[:1] == ({module!r},) and signal.raise_signal(2))
runpy.run_module("lsazip", run_name="__main__")"""
    with start([sys.executable, "-c", script, "book"]) as process:
        assert (process.wait(30), process.stderr.read()) == (-signal.SIGINT, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="finds the file through /proc")
@pytest.mark.parametrize("torn", [b"", b"\x02"])
def test_a_log_whose_writer_was_killed_is_repaired_by_the_next(torn):
    log = Path("log.lsz")
    log.write_bytes(lsazip.Compressor().compress(b"one\n", lsazip.FLUSH_BLOCK) + torn)
    with log.open("ab") as output:
        done = run("--flush-timeout", "9", input=b"two\n", stdout=output)
    assert done.returncode == 0 and b"is now sound again" in done.stderr
    assert lsazip.decompress(log.read_bytes()) == b"one\ntwo\n"
    assert Path("log.lsz.torn").exists() == bool(torn)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the file through /proc")
@pytest.mark.parametrize("options", [[], ["-f", "-o", "log.lsz"]])
def test_no_append_cuts_into_a_live_log(monkeypatch, options):
    monkeypatch.setattr("lsazip.archive.appending.LOCK_WAIT", 0)
    command, data = [*LSAZIP, "--flush-timeout", "9", *options], b"a line\n" * 200_000
    with Path("log.lsz").open("ab") as log, start(command, stdout=log) as process:
        process.stdin.write(data)
        with pytest.raises(TimeoutError):
            lsazip.open("log.lsz", "a")
    assert lsazip.decompress(Path("log.lsz").read_bytes()) == data
