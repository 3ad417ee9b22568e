"""Parts of an archive, damaged archives, and streams that are still being written."""

import io
import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from archive_kit import LSAZIP, only_full_blocks, run, watch_decoding
from command_kit import TEXT, call, contents, refused

import lsazip
from lsazip.cli.convert import convert_files
from lsazip.cli.decompression import Decompression
from lsazip.cli.request import Request
from lsazip.cli.sizes import size
from lsazip.system import resources

pytestmark = pytest.mark.usefixtures("book")
needs_select = pytest.mark.skipif(sys.platform == "win32", reason="waits on pipes")


@pytest.fixture
def archive(book):
    """Six blocks of 1,000 bytes."""
    with only_full_blocks():
        call("compress --rm --block-size 1000 book")
    return Path("book.lsz")


@pytest.fixture
def decoded(monkeypatch):
    """The sizes of the blocks that are decoded."""
    sizes = []
    watch_decoding(monkeypatch, lambda frame: sizes.append(frame.size))
    return sizes


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0", 0),
        ("1,048,577", 2**20 + 1),
        ("1.5k", 1536),
        ("25 MiB", 25 * 2**20),
        ("2GB", 2**31),
        ("3T", 3 * 2**40),
        (str(2**53 + 1), 2**53 + 1),
    ],
)
def test_sizes(text, value):
    assert size(text) == value


def test_block_size(archive):
    (row,) = json.loads(call("info book.lsz --format json").stdout)
    assert (row["blocks"], lsazip.decompress(archive.read_bytes())) == (6, TEXT)


@pytest.mark.parametrize(
    ("part", "start", "stop", "blocks"),
    [
        ("2500:100", 2500, 2600, 1),
        ("1,999:2", 1999, 2001, 2),
        ("4k:", 4096, 6000, 2),
        (":1000", 0, 1000, 1),
        ("5990:1T", 5990, 6000, 1),
        ("7000:1", 0, 0, 0),
        ("0:0", 0, 0, 0),
    ],
)
def test_range_decodes_only_its_blocks(archive, decoded, part, start, stop, blocks):
    assert call(f"decompress --range {part} book.lsz").stdout_bytes == TEXT[start:stop]
    assert sum(decoded) == 1000 * blocks
    assert list(contents()) == ["book.lsz"]


def test_range_of_a_pipe_of_joined_archives(archive):
    result = run("-d", "--range=5990:20", input=2 * archive.read_bytes())
    assert (result.returncode, result.stdout) == (0, TEXT[-10:] + TEXT[:10])


@pytest.mark.parametrize("option", ["--range 0:", "--salvage"])
def test_a_part_never_removes_the_source(archive, option):
    assert "book.lsz is kept" in call(f"-d {option} --rm book.lsz -o out").stderr
    assert (contents()["out"], archive.exists()) == (TEXT, True)


@pytest.mark.parametrize(
    ("line", "cause", "status"),
    [
        ("-d --range 5 book.lsz", "START:LENGTH", 2),
        ("-d --range=-5:2 book.lsz", "not a size", 2),
        ("-d --range 1,5:2 book.lsz", "not a size", 2),
        ("-d --range 0:1 --salvage book.lsz", "not both", 2),
        ("decompress --fill-gaps book.lsz", "needs --salvage", 2),
        ("--salvage book.lsz", "add -d", 2),
        ("--block-size 0 book.lsz", "--block-size", 2),
        ("--flush-timeout -1", "--flush-timeout", 2),
        ("-dcf --range 0:1 plain", "not an lsazip archive", 1),
        ("-d --salvage plain -o out", "not an lsazip archive", 1),
    ],
)
def test_refusals(archive, line, cause, status):
    Path("plain").write_bytes(TEXT)
    refused(line, cause, status)


@pytest.fixture
def damaged(archive):
    """With a flipped bit in the third block."""
    data = bytearray(archive.read_bytes())
    data[len(data) * 5 // 12] ^= 4
    archive.write_bytes(data)
    return archive


@pytest.mark.parametrize("command", ["decompress", "test", "info"])
def test_the_ordinary_error_mentions_salvage(damaged, command):
    refused(f"{command} book.lsz", "--salvage")


@pytest.mark.parametrize(("option", "gap"), [("", b""), ("--fill-gaps", bytes(1000))])
def test_salvage_keeps_its_output_and_names_the_loss(damaged, option, gap):
    result = call(f"decompress --salvage --rm {option} book.lsz", 1)
    assert "2,000 to 2,999" in result.stderr
    assert contents() == {"book": TEXT[:2000] + gap + TEXT[3000:], "book.lsz": damaged.read_bytes()}
    refused("decompress --salvage book.lsz", "use -f")


def test_salvage_from_a_pipe_whose_last_check_is_cut(archive):
    result = run("-dq", "--salvage", input=archive.read_bytes()[:-1])
    assert (result.returncode, result.stdout) == (1, TEXT)
    assert b"damaged" in result.stderr


def test_salvage_passes_no_file_through_for_its_damaged_magic(archive):
    result = call("-dcf --salvage", 1, input=b"?" + archive.read_bytes()[1:])
    assert result.stdout_bytes.endswith(TEXT[1000:])


def test_head_costs_one_block_on_many_cores(decoded, monkeypatch):
    class Head(io.BufferedIOBase):
        def write(self, data):
            raise BrokenPipeError

    with only_full_blocks():
        Path("big.lsz").write_bytes(lsazip.compress(50 * TEXT, fast=True, block_size=70_000))
    monkeypatch.setattr(resources, "usable_cores", lambda: 8)
    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=Head()))
    with pytest.raises(BrokenPipeError):
        convert_files(Decompression(Request(["big.lsz"], stdout=True)))
    assert sum(decoded) == 70_000


@contextmanager
def running(*args, stdin=subprocess.PIPE):
    with subprocess.Popen([*LSAZIP, *args], stdin=stdin, stdout=subprocess.PIPE, bufsize=0) as job:
        try:
            yield job
        finally:
            job.kill()


def receive(process, count):
    data = b""
    while len(data) < count and select.select([process.stdout], [], [], 30)[0]:
        data += os.read(process.stdout.fileno(), count) or pytest.fail("it ended")
    return data


@needs_select
def test_lines_pass_live_through_both_commands():
    with (
        running("--flush-timeout", "10") as compress,
        running("-dcfT2", stdin=compress.stdout) as decompress,
    ):
        for line in (b"first\n", 12 * TEXT, b"no line end"):
            compress.stdin.write(line)
            assert receive(decompress, len(line)) == line
        compress.stdin.close()
        assert (compress.wait(30), decompress.wait(30)) == (0, 0)


@needs_select
@pytest.mark.parametrize("number", [signal.SIGTERM, getattr(signal, "SIGKILL", None)])
def test_a_steady_trickle_reaches_its_file_and_outlives_a_kill(number):
    def flushed():
        path = Path("log.lsz")
        return lsazip.Decompressor().decompress(path.read_bytes()) if path.exists() else b""

    with running("--flush-timeout=200", "-o", "log.lsz") as compress:
        deadline = time.monotonic() + 30
        while not (data := flushed()) and time.monotonic() < deadline:
            compress.stdin.write(b"tick\n")  # too often for a pause of 200 ms
            time.sleep(0.01)
        compress.send_signal(number)
        compress.wait(30)
    assert data.startswith(b"tick\n")
    assert call("-dc log.lsz", int(number != signal.SIGTERM)).stdout_bytes.startswith(data)


@needs_select
def test_flush_timeout_changes_nothing_for_a_file_and_overwrites_nothing():
    call("--flush-timeout 1 --rm book")
    assert contents() == {"book.lsz": lsazip.compress(TEXT)}
    assert b"use -f" in run("--flush-timeout=1", "-o", "book.lsz", input=b"new").stderr
    assert contents() == {"book.lsz": lsazip.compress(TEXT)}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a pipe grow")
@pytest.mark.parametrize(("size", "is_wide"), [(1000, False), (2**20, True)])
def test_only_much_data_widens_a_pipe(size, is_wide):
    import fcntl

    with running("-d") as process:
        usual = fcntl.fcntl(process.stdout, fcntl.F_GETPIPE_SZ)
        process.stdin.write(lsazip.compress(bytes(size), fastest=True))
        process.stdout.read(1)
        assert (fcntl.fcntl(process.stdout, fcntl.F_GETPIPE_SZ) > usual) == (
            is_wide and usual < 2**18
        )
