"""Other compressors' files and flags, shards, and totals."""

import bz2
import gzip
import lzma
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from archive_kit import LSAZIP
from command_kit import TEXT, call, refused

import lsazip
from lsazip.cli.main import COMMANDS

pytestmark = pytest.mark.usefixtures("book")
zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
PACKS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]


def test_lszcat_f_decodes_a_folder_of_rotated_logs():
    for number, pack in enumerate([lsazip.compress, *PACKS, bytes]):
        Path(f"log.{number}").write_bytes(pack(TEXT) * 2)
    assert call("-dcf log.0 log.1 log.2 log.3 log.4 log.5").stdout_bytes == TEXT * 12


@pytest.mark.parametrize("pack", PACKS)
def test_a_cut_file_of_another_format_fails(pack):
    Path("log").write_bytes(pack(TEXT)[:-9])
    refused("-dcf log", "cannot be read")


@pytest.mark.parametrize(
    ("packed", "command"),
    [
        (b"\x04\x22\x4d\x18rest", "lz4 -d"),
        (lzma.compress(b"text", lzma.FORMAT_ALONE), "xz -d"),
        (b"\x1f\x9d\x90rest", "gzip -d"),
    ],
)
def test_a_format_that_we_cannot_decode_does_not_pass_for_plain(packed, command):
    Path("log").write_bytes(packed)
    refused("-dcf log", command)


def test_a_magic_that_trickles_in_is_still_known():
    pipes, packed = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}, lzma.compress(TEXT)
    with subprocess.Popen([*LSAZIP, "-dcf"], bufsize=0, **pipes) as process:
        process.stdin.write(packed[:1])
        time.sleep(0.7)
        assert process.communicate(packed[1:], 60)[0] == TEXT


def test_compressing_a_packed_file_shows_how_to_convert_it():
    Path("my log.gz").write_bytes(gzip.compress(TEXT))
    message = call("'my log.gz'").stderr
    assert "already packed" in message and "gzip -dc 'my log.gz' | lsazip > 'my log.lsz'" in message


@pytest.mark.parametrize(
    "flags",
    [
        "--no-progress --single-thread",
        "--memory=1G --check",
        "--memory 1G --check=crc64",
        "-C sha256 --no-check",
        "--check crc32 --memlimit-compress=50%",
    ],
)
def test_flags_that_are_taken(flags):
    assert call(f"-c {flags} book").stdout_bytes == lsazip.compress(TEXT)


@pytest.mark.parametrize(
    ("flag", "advice"), [("--rsyncable", "--block-size"), ("--train", "lsazip dictionary")]
)
def test_flags_that_are_answered(flag, advice):
    refused(f"{flag} book", advice, 2)


def test_fastest():
    assert call("-c --fastest book").stdout_bytes == lsazip.compress(TEXT, fastest=True)
    assert lsazip.compress(TEXT, fastest=True) == lsazip.compress(TEXT, preset=1)


def test_a_list_of_several_ends_with_totals():
    call("book")
    size = Path("book.lsz").stat().st_size
    total = call("-l book.lsz book.lsz").stdout.splitlines()[-1].split()
    assert total[:3] == ["(total)", f"{2 * size:,}", f"{2 * len(TEXT):,}"]
    assert "total" not in call("info book.lsz book.lsz --format csv").stdout


def test_shards_count_from_one():
    call("--block-size 1000 book")
    parts = [call(f"-d --shard {number}/3 book.lsz").stdout_bytes for number in (1, 2, 3)]
    assert b"".join(parts) == TEXT
    assert parts[1] == lsazip.open("book.lsz", shard=(1, 3)).read()
    refused("-d --shard 0/3 book.lsz", "from 1 to N", 2)
    refused("--shard 1/3 book", "add -d", 2)
    refused("-dcf --shard 1/3 book", "not an lsazip archive")
    refused("--index --long book", "not both", 2)


def test_the_man_page_has_every_command_and_option():
    page = call("--man").stdout
    assert all(f".SS \\&lsazip {name}" in page for name in COMMANDS)
    assert r"\-\-flush\-timeout MS" in page and "lszgrep" in page
    if shutil.which("groff"):
        done = subprocess.run(["groff", "-man", "-ww", "-z"], input=page.encode(), stderr=-1)
        assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not shutil.which("file"), reason="needs file(1)")
def test_the_magic_for_file():
    call("book")
    command = ["file", "-bm", Path(__file__).parents[2] / "docs/lsazip.magic", "book.lsz"]
    assert subprocess.check_output(command) == b"lsazip compressed data, version 2\n"
