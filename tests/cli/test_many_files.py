"""Small files are worked on side by side, and all that a user sees is as if they were not."""

import gzip
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from archive_kit import LSAZIP, flip, prose
from command_kit import call

import lsazip
from lsazip.cli import convert
from lsazip.codecs.levels import Level

NAMES = [f"file{number}" for number in range(6)]
TEXTS = [prose(30_000 - 4000 * number, number) for number in range(6)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in zip(NAMES, TEXTS, strict=True):
        Path(name).write_bytes(text)


def most_at_once(monkeypatch, line):
    encode, running, counts = Level.encode, set(), []

    def counting(level, block, checkpoint):
        running.add(threading.get_ident())
        time.sleep(0.05)
        counts.append(len(running))
        try:
            return encode(level, block, checkpoint)
        finally:
            running.discard(threading.get_ident())

    with monkeypatch.context() as patch:
        patch.setattr(Level, "encode", counting)
        call(line)
    return max(counts)


def test_files_run_side_by_side_as_far_as_threads_and_memory_allow(monkeypatch):
    one = lsazip.Compressor().memory_for(len(TEXTS[0]))
    line = "compress -c " + " ".join(NAMES)
    assert most_at_once(monkeypatch, f"{line} -T3") == 3
    assert most_at_once(monkeypatch, f"{line} -T1") == 1
    assert most_at_once(monkeypatch, f"{line} -T3 --memlimit {one * 5 // 4}") == 1


def test_outputs_are_those_of_one_thread_and_sources_go():
    call("compress -r --rm -T3 .")
    assert sorted(map(str, Path().iterdir())) == [f"{name}.lsz" for name in NAMES]
    assert [Path(f"{name}.lsz").read_bytes() for name in NAMES] == list(map(lsazip.compress, TEXTS))
    assert call("decompress -rc -T3 .").stdout_bytes == b"".join(TEXTS)
    call("decompress -r --rm -T3 .")
    assert [path.read_bytes() for path in sorted(Path().iterdir())] == TEXTS


def test_messages_come_in_order():
    Path("file1").write_bytes(gzip.compress(TEXTS[1]))
    Path("file3.lsz").touch()
    lines = call("compress -v -T3 file0 file1 missing file2 file3 file4", 1).stderr.splitlines()
    subjects = [line.removeprefix("lsazip: ").removeprefix("warning: ")[:5] for line in lines]
    assert subjects == ["file0", "file1", "file1", "missi", "file2", "file3", "file4"]
    Path("file2.lsz").write_bytes(flip(Path("file2.lsz").read_bytes(), 99))
    for command in "test -rv", "decompress -rvc":
        alone, together = (call(f"{command} -T{threads} .", 1) for threads in (1, 3))
        assert "file2.lsz: damaged" in alone.stderr
        assert (together.stderr, together.stdout_bytes) == (alone.stderr, alone.stdout_bytes)


def test_a_file_that_changes_before_its_turn_is_read_again(monkeypatch):
    convert_one = convert._convert

    def changing(direction, destinations, name, prepared):
        assert prepared.outcome
        Path(name).write_bytes(b"new " + name.encode())
        convert_one(direction, destinations, name, prepared)

    monkeypatch.setattr(convert, "_convert", changing)
    call("compress --rm -T2 file0 file1")
    assert lsazip.decompress(Path("file1.lsz").read_bytes()) == b"new file1"


def test_a_source_is_kept_if_its_output_does_not_decode_to_it(monkeypatch):
    encode = Level.encode
    monkeypatch.setattr(Level, "encode", lambda *a: encode(a[0], a[1].swapcase(), a[2]))
    assert call("compress --rm -T2 file0 file1", 1).stderr.count("did not read back") == 2
    assert sorted(map(str, Path().iterdir())) == NAMES


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
def test_a_signal_stops_the_work_on_later_files():
    slow = prose(5_000_000)
    for name in NAMES[1:]:
        Path(name).write_bytes(slow)
    command = [*LSAZIP, "compress", "-v", "-p", "ctw", "--order", "8", "-T2", *NAMES]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert b"file0" in process.stderr.readline()
        process.terminate()
        assert process.wait(10) != 0
    assert sorted(map(str, Path().iterdir())) == sorted([*NAMES, "file0.lsz"])
