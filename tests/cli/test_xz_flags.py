"""The flags of xz, gzip and zstd, and lszcat."""

import bz2
import gzip
import io
import json
import lzma
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from archive_kit import run
from command_kit import TEXT, call, contents, refused

import lsazip
from lsazip.cli import compression, sizes

pytestmark = pytest.mark.usefixtures("book")
ARCHIVE = lsazip.compress(TEXT)


@pytest.fixture
def archive(book):
    path = Path("old.lsz")
    path.write_bytes(ARCHIVE)
    return path


@pytest.mark.parametrize(
    ("flags", "level"),
    [
        *((f"-{n}", {"preset": n}) for n in range(10)),
        ("--fast", {"fast": True}),
        ("--best", {"best": True}),
        ("-9ekT1", {"preset": 9}),
        ("--best --fast -1", {"preset": 1}),
        ("-1 --best", {"best": True}),
        ("-12", {"preset": 9}),
        ("-k12", {"preset": 9}),
        ("-kT12", {}),
        ("--fast=3 -Q", {"fast": True}),
        ("--ultra -22k", {"preset": 9}),
        ("-n --no-name -T12", {}),
    ],
)
def test_levels(monkeypatch, flags, level):
    def record(**options):
        asked.append({key: options[key] for key in options.keys() & {"preset", "fast", "best"}})
        return lsazip.Compressor(**options)

    asked = []
    monkeypatch.setattr(compression, "Compressor", record)
    output = call(f"{flags} -c book").stdout_bytes
    assert (asked[-1], output) == (level, lsazip.compress(TEXT, **level))
    assert call(f"{flags} -d", input=output).stdout_bytes == TEXT  # as tar -I does


def test_a_file_may_be_named_like_a_level(book):
    book.rename("-12")
    call("compress -- -12")
    assert set(contents()) == {"-12", "-12.lsz"}


def test_the_last_mode_counts(archive):
    assert call("-d -z --to-stdout book").stdout_bytes == ARCHIVE
    assert call("--compress --uncompress -c old.lsz").stdout_bytes == TEXT
    assert call("-dtc old.lsz").output == ""


def test_t_and_l_change_nothing(archive):
    before = contents()
    assert call("-tv --rm old.lsz").stderr == call("test -v old.lsz").stderr != ""
    assert call("-lf --rm old.lsz").stdout == call("info old.lsz").stdout != ""
    assert contents() == before
    refused("-tf book", "not an lsazip archive")


@pytest.mark.parametrize("suffix", [".z", "_z", ".lsz.1", "test", "-12"])
def test_another_suffix(archive, suffix):
    call(f"-S {suffix} --rm book")
    refused(f"-S {suffix} book{suffix}", f"already ends in {suffix}")
    refused(f"-S {suffix} old.lsz", "already ends in .lsz")
    call(f"-d --rm --suffix={suffix} book{suffix} old.lsz")
    assert contents() == {"book": TEXT, "old": TEXT}


@pytest.mark.parametrize("suffix", ["''", "a/b"])
def test_a_suffix_must_end_a_name(suffix):
    refused(f"-S {suffix} book", "cannot end a file's name", 2)


@pytest.mark.parametrize("name", [".lsz", "..lsz", "...lsz"])
def test_a_name_that_is_little_but_the_suffix_stops_no_other(archive, name):
    shutil.copy(archive, name)
    call(f"-df {name} old.lsz", 1)
    assert Path("old").read_bytes() == TEXT


@pytest.mark.parametrize("plain", [b"", b"x", b"\x89PNG\r\n", TEXT])
def test_dcf_passes_plain_files_through(archive, plain):
    Path("plain").write_bytes(plain)
    assert call("-dcf plain old.lsz plain").stdout_bytes == plain + TEXT + plain
    assert call("-df", input=plain).stdout_bytes == plain
    assert call("-dc plain", 1).stdout_bytes == b""
    refused("-df plain -o out", "not an lsazip archive")


def test_dcf_on_a_pipe():
    assert [run("-dcf", input=data).stdout for data in (TEXT, ARCHIVE)] == [TEXT, TEXT]


@pytest.mark.parametrize("size", [2, 4, 100])
def test_dcf_does_not_take_a_cut_archive_for_a_plain_file(size):
    assert call("-dcf", 1, input=ARCHIVE[:size]).stdout_bytes == b""


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("book", data)
    return file.getvalue()


def by_program(name):
    def convert(data):
        if not shutil.which(name):
            pytest.skip(f"needs {name}")
        return subprocess.check_output([name, "-c"], input=data)

    return convert


@pytest.mark.parametrize(
    ("kind", "convert"),
    [
        ("gzip", gzip.compress),
        ("xz", lzma.compress),
        ("bzip2", bz2.compress),
        ("zip", zipped),
        ("zstd", by_program("zstd")),
        ("zstd", by_program("pzstd")),
    ],
)
def test_another_compressor_is_named(kind, convert):
    for name in ("other.x", "other.lsz"):
        Path(name).write_bytes(convert(TEXT))
        for command in ("-d", "-dc", "test", "info", "-d --salvage -o out"):
            refused(f"{command} {name}", f" {kind} file, not an lsazip archive")
    assert "salvage" not in call("test other.lsz", 1).stderr
    for read in (lsazip.decompress, lsazip.Decompressor().decompress):
        with pytest.raises(lsazip.DamagedError, match=f" {kind} file, not an lsazip archive"):
            read(convert(TEXT))


@pytest.mark.parametrize(
    ("text", "limit"), [("0", None), ("max", None), ("25%", 2**28), ("5M", 5 * 2**20)]
)
@pytest.mark.skipif(sys.platform == "win32", reason="its memory is not known")
def test_the_limits_on_memory_of_xz(monkeypatch, text, limit):
    def record(**options):
        asked.append(options["memlimit"])
        return lsazip.Compressor()

    asked = []
    monkeypatch.setattr(sizes, "total_memory", lambda: 2**30)
    monkeypatch.setattr(compression, "Compressor", record)
    call(f"-c -M {text} book")
    assert asked[-1] == limit


@pytest.mark.parametrize(
    ("line", "cause", "status"),
    [
        ("missing.txt", "missing.txt: No such file", 1),
        ("-t .", "use -r", 1),
        ("-c .", "use -r", 1),
        ("-M 1000 book", "allows 1,000 bytes", 1),
        ("--long 1G book", "--long=1G", 2),
    ],
)
def test_slips_are_named(line, cause, status):
    refused(line, cause, status)


def test_a_file_may_be_named_like_a_window(book):
    book.rename("1G")
    call("--long 1G")
    call("test --long 1G.lsz")


def test_lszcat(archive):
    def lszcat(*args, **options):
        program = [sys.executable, "-c", "from lsazip.cli.start import lszcat; lszcat()"]
        return subprocess.check_output([*program, *args], **options)

    assert lszcat("-f", "old.lsz", "book", "-", input=ARCHIVE) == 3 * TEXT
    assert lszcat("--version").startswith(b"lsazip ")
    assert set(contents()) == {"book", "old.lsz"}


def test_quiet_hides_warnings_but_not_errors():
    assert "is kept" in call("--rm -c book").stderr
    assert call("-q --rm -c book").stderr == ""
    refused("-qq missing", "No such file")


def tree():
    return {path.as_posix() for path in Path().rglob("*") if not path.is_dir()}


@pytest.fixture
def folder(book):
    Path("top/deep/empty").mkdir(parents=True)
    for name in ("top/.hidden", "top/-", "top/deep/a", "top/.lsazip-0f.part"):
        Path(name).write_text(name)
    Path("top/old.lsz").write_bytes(ARCHIVE)


def test_r_both_ways(folder):
    before = tree()
    assert call("-r --rm top").output == ""
    archives = ["top/-.lsz", "top/.hidden.lsz", "top/deep/a.lsz", "top/old.lsz"]
    assert tree() == {"book", "top/.lsazip-0f.part", *archives}
    Path("top/plain").touch()
    rows = json.loads(call("info -r top --format json").stdout)
    assert [Path(row["file"]).as_posix() for row in rows] == archives
    assert call("-trv top").stderr.count("sound") == 4
    assert call("decompress -r --rm top").output == ""
    assert tree() == before - {"top/old.lsz"} | {"top/old", "top/plain"}
    assert Path("top/deep/a").read_text() == "top/deep/a"


def test_r_again_with_force_renews_the_archives(folder, monkeypatch):
    monkeypatch.chdir("top")
    call("-r .")
    after = tree()
    Path("-").write_text("changed")
    call("-rf .")
    assert (tree(), lsazip.decompress(Path("-.lsz").read_bytes())) == (after, b"changed")


def test_r_to_a_stream_leaves_nothing_out(folder):
    plain = b"top/-top/.hiddentop/deep/a"
    assert lsazip.decompress(call("-rc top").stdout_bytes) == plain + ARCHIVE
    assert call("-drcf top").stdout_bytes == plain + TEXT
    assert call("-drc top").stdout_bytes == TEXT
    refused("-r top -o out", "-o takes one", 2)


@pytest.mark.parametrize("mode", ["-z", "-d", "-t", "-l"])
def test_r_on_an_empty_folder_does_not_read_standard_input(folder, mode):
    assert call(f"{mode} -r top/deep/empty", input=TEXT).output == ""


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_r_stays_inside_the_folder():
    Path("top").mkdir()
    Path("top/link").symlink_to("../book")
    Path("top/up").symlink_to("..")
    os.mkfifo("top/pipe")
    assert call("-rf --rm top").stderr.count("is skipped") == 3
    assert tree() == {"book", "top/link", "top/pipe"}


def test_r_reports_a_folder_that_it_cannot_read_and_goes_on(folder, monkeypatch):
    def scandir(path):
        if Path(path).name == "deep":
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    real = os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert "deep: Permission denied" in call("-r top", 1).stderr
    assert "top/.hidden.lsz" in tree()
