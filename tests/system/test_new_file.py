"""Every output appears whole or not at all, whatever the file system refuses."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from archive_kit import run
from command_kit import TEXT, call

import lsazip
from lsazip.system.new_file import open_output, write_output

fcntl = pytest.importorskip("fcntl", reason="these are the file systems of Unix")
resource = pytest.importorskip("resource")


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("book")
    path.write_bytes(TEXT)
    path.chmod(0o644)
    return path


def names():
    return {path.name for path in Path().iterdir()}


def refuse(monkeypatch, module, name, number):
    def refusal(*_, **__):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(module, name, refusal)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("measure book -p kt --report out.html", "out.html"),
        ("measure book -p kt --plot out.svg", "out.svg"),
        ("measure book -p kt --per-token out.csv", "out.csv"),
        ("reproduce table4 --trials 2 --out .", "table4.csv"),
    ],
)
def test_a_full_disk_leaves_the_old_output(monkeypatch, line, output):
    pytest.importorskip("matplotlib.font_manager")  # which writes its cache now
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would cut a .pyc short
    call(line)
    earlier, before = Path(output).read_bytes(), names()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        result = call(line, 1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.stderr.endswith(f"lsazip: {output}: File too large\n")
    assert Path(output).read_bytes() == earlier
    assert names() == before


def test_an_interrupted_output_leaves_the_old_one(book):
    with pytest.raises(KeyboardInterrupt), open_output(book) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (book.read_bytes(), names()) == (TEXT, {"book"})


def test_a_new_output_has_the_permissions_of_any_new_file(monkeypatch):
    Path("plain").touch()
    monkeypatch.delattr(os, "umask")  # it is shared with other threads
    write_output("ours", b"new")
    assert Path("ours").stat().st_mode == Path("plain").stat().st_mode


def test_an_output_goes_through_a_link_and_keeps_the_permissions(book):
    book.chmod(0o640)
    Path("link").symlink_to("book")
    write_output("link", b"new")
    assert Path("link").is_symlink()
    assert (book.read_bytes(), stat.S_IMODE(book.stat().st_mode)) == (b"new", 0o640)


def test_a_write_protected_output_is_refused(book, monkeypatch):
    book.chmod(0o444)
    if os.geteuid() == 0:
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(PermissionError, match="book"):
        write_output(book, b"new")
    assert book.read_bytes() == TEXT


def test_a_pipe_is_written_to():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output("pipe", b"through")
        assert reader.read() == b"through"


def test_standard_output_under_another_name_is_added_to():
    Path("out.csv").symlink_to("/dev/stdout")
    Path("log").write_bytes(b"earlier\n")
    with Path("log").open("ab") as log:
        run("measure", "book", "-p", "kt", "--per-token", "out.csv", stdout=log)
    assert Path("log").read_bytes().startswith(b"earlier\nposition,")


@pytest.mark.parametrize("number", [errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EIO])
@pytest.mark.parametrize(("function", "lost"), [("utime", "times"), ("fchmod", "permissions")])
def test_output_is_kept_where_its_times_or_mode_are_refused(monkeypatch, function, lost, number):
    refuse(monkeypatch, os, function, number)
    result = call("compress --rm book")
    (warning,) = result.stderr.splitlines()
    assert warning.startswith("lsazip: warning: book.lsz") and warning.endswith(lost)
    assert lsazip.decompress(Path("book.lsz").read_bytes()) == TEXT
    assert names() == {"book.lsz"}


@pytest.mark.skipif(sys.platform == "darwin", reason="fsync is only the second choice there")
def test_both_files_are_kept_where_there_is_no_syncing(monkeypatch):
    refuse(monkeypatch, os, "fsync", errno.EINVAL)
    result = call("compress --rm book", 1)
    assert names() == {"book", "book.lsz"}
    assert "cannot be synced" in result.stderr
    call("compress -f book")


@pytest.fixture
def macos(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)


def test_rm_on_macos_waits_for_the_drive(book, macos, monkeypatch):
    requests = set()

    def record(descriptor, request):
        requests.add((request, stat.S_ISDIR(os.fstat(descriptor).st_mode), book.exists()))

    monkeypatch.setattr(fcntl, "fcntl", record)
    call("compress --rm book")
    assert requests == {(51, False, True), (51, True, True)}


@pytest.mark.parametrize(("number", "left"), [(errno.ENOTSUP, "book.lsz"), (errno.EIO, "book")])
def test_macos_falls_back_to_fsync_but_not_after_a_fault(macos, monkeypatch, number, left):
    refuse(monkeypatch, fcntl, "fcntl", number)
    call("compress --rm book", int(left == "book"))
    assert names() == {left}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
@pytest.mark.parametrize("line", ["compress -o out.lsz", "train -o out.lsm"])
def test_sigkill_leaves_no_unfinished_file(line):
    command = [sys.executable, "-m", "lsazip", *line.split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"more than a pipe holds\n" * 100_000)
        process.kill()
    assert names() == {"book"}


def test_an_output_has_a_name_from_the_start_where_none_can_be_given_later(monkeypatch):
    refuse(monkeypatch, os, "link", errno.EPERM)
    with open_output("out") as file:
        assert any(Path().glob(".lsazip-*.part"))
        file.write(b"whole")
    assert (Path("out").read_bytes(), names()) == (b"whole", {"book", "out"})


def test_a_file_has_a_name_when_it_is_synced(monkeypatch):
    """Btrfs syncs nothing of a file without one."""
    links = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: links.append(os.fstat(descriptor)))
    call("compress --rm book")
    assert sys.platform == "darwin" or [x.st_nlink for x in links if stat.S_ISREG(x.st_mode)][-1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_the_umask_holds_where_a_file_without_a_name_ignores_it(monkeypatch):
    def careless(path, flags, mode=0o777, real=os.open):
        descriptor = real(path, flags, mode)
        if flags & os.O_TMPFILE == os.O_TMPFILE:
            os.fchmod(descriptor, mode)
        return descriptor

    monkeypatch.setattr(os, "open", careless)
    write_output("out", b"data")
    assert Path("out").stat().st_mode == Path("book").stat().st_mode
