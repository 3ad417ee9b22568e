"""compress, decompress, test and info: the habits of xz, and never losing data."""

import json
import os
import random
import shlex
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from archive_kit import LSAZIP, block, header, run, seal
from command_kit import TEXT, call, contents, refused

import lsazip
from lsazip.codecs.levels import Level

pty = pytest.importorskip("pty", reason="these are the habits of Unix")
resource = pytest.importorskip("resource")

pytestmark = pytest.mark.usefixtures("book")


def test_round_trip_keeps_the_source_its_mode_and_its_times(book):
    book.chmod(0o640)
    os.utime(book, ns=(10**18, 10**18 + 123))
    assert call("compress book").output == ""
    assert contents() == {"book": TEXT, "book.lsz": lsazip.compress(TEXT)}
    call("decompress book.lsz -o copy")
    assert Path("copy").read_bytes() == TEXT
    for name in ("book.lsz", "copy"):
        status = Path(name).stat()
        assert (stat.S_IMODE(status.st_mode), status.st_mtime_ns) == (0o640, 10**18 + 123)


def test_rm_both_ways():
    call("compress --rm book")
    assert list(contents()) == ["book.lsz"]
    call("decompress --rm book.lsz")
    assert contents() == {"book": TEXT}


@pytest.mark.parametrize("options", ["-c", "-o -", "-o /dev/null", "-k"])
def test_rm_removes_nothing_without_a_new_file_or_against_keep(book, options):
    call(f"compress --rm book {options}")
    assert book.read_bytes() == TEXT
    assert Path("/dev/null").is_char_device()


def test_a_source_that_cannot_be_removed_is_told_from_a_failed_output(monkeypatch):
    unlink = Path.unlink

    def read_only_source(path):
        if path.name == "book":
            raise PermissionError(13, "Permission denied")
        unlink(path)

    monkeypatch.setattr(Path, "unlink", read_only_source)
    assert "complete, but --rm failed: Permission denied" in call("compress --rm book", 1).stderr
    assert contents() == {"book": TEXT, "book.lsz": lsazip.compress(TEXT)}


def test_rm_keeps_a_symbolic_link():
    Path("link").symlink_to("book")
    assert "link is kept" in call("compress --rm link").stderr
    assert contents() == {"book": TEXT, "link": TEXT, "link.lsz": lsazip.compress(TEXT)}


def test_an_output_may_be_named_like_a_command():
    call("-fo info book")
    call("-f info")
    assert set(contents()) == {"book", "info", "info.lsz"}


def test_rm_keeps_the_source_if_the_output_does_not_decode(monkeypatch):
    real = Level.encode
    monkeypatch.setattr(Level, "encode", lambda level, data, stop: real(level, data.upper(), stop))
    refused("compress --rm book", "did not read back")


def test_rm_keeps_a_source_that_grew_meanwhile(book, monkeypatch):
    real = Level.encode

    def append_and_compress(*arguments):
        book.write_bytes(TEXT + b"news")
        return real(*arguments)

    monkeypatch.setattr(Level, "encode", append_and_compress)
    assert "changed" in call("compress --rm book", 1).stderr
    assert book.read_bytes() == TEXT + b"news"


def test_rm_comes_after_syncing_the_file_and_its_folder(book, monkeypatch):
    synced = []

    def record(descriptor):
        synced.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), book.exists()))

    monkeypatch.setattr(os, "fsync", record)
    call("compress --rm book")
    assert set(synced) == {(False, True), (True, True)}


def test_no_overwrite_without_force():
    Path("book.lsz").write_bytes(b"older")
    refused("compress book", "use -f")
    call("compress -f book")
    refused("decompress book.lsz", "use -f")
    assert lsazip.decompress(Path("book.lsz").read_bytes()) == TEXT


def test_no_overwrite_of_a_file_that_appears_meanwhile(monkeypatch):
    def intrude(*_):
        Path("book.lsz").write_bytes(b"theirs")

    monkeypatch.setattr(Level, "encode", intrude)
    assert "already exists" in call("compress book", 1).stderr
    assert contents() == {"book": TEXT, "book.lsz": b"theirs"}


def test_a_file_system_without_links(monkeypatch):
    def no_links(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "link", no_links)
    call("compress book")
    assert contents() == {"book": TEXT, "book.lsz": lsazip.compress(TEXT)}


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_never_onto_the_input(link):
    link(Path("book.lsz"), "book")
    for line in ("book -o book", "book -o book.lsz", "book", "book.lsz -o book"):
        refused(f"compress -f --rm {line}", "is an input")


def test_never_onto_another_input():
    Path("book.lsz").write_bytes(b"also wanted")
    call("compress -f book book.lsz", 1)
    assert Path("book.lsz").read_bytes() == b"also wanted"


def test_never_onto_an_earlier_output():
    Path("a.lsz").write_bytes(lsazip.compress(b"first"))
    Path("a.LSZ").write_bytes(lsazip.compress(b"second"))
    if not Path("a.lsz").samefile("a.LSZ"):
        call("decompress -f --rm a.lsz a.LSZ", 1)
        assert contents() == {"book": TEXT, "a": b"first", "a.LSZ": lsazip.compress(b"second")}


def test_never_onto_the_input_through_redirection(book):
    with book.open("ab") as output:
        assert run("compress", "-c", "book", stdout=output).returncode == 1
    with book.open("rb") as source:
        assert run("compress", "-f", "-o", "book", input=None, stdin=source).returncode == 1
    assert contents() == {"book": TEXT}


def test_a_planted_link_is_replaced_and_not_followed():
    Path("victim").write_bytes(b"victim")
    Path("book.lsz").symlink_to("victim")
    call("compress -f book")
    assert Path("victim").read_bytes() == b"victim"


def test_replacing_a_private_file_from_a_pipe_keeps_it_private():
    Path("secret.lsz").touch(0o600)
    call("compress -f -o secret.lsz", input=TEXT)
    assert stat.S_IMODE(Path("secret.lsz").stat().st_mode) == 0o600


def share_with_one_user(path, kind="access"):
    """As `setfacl -m u:4242:r` does to a private file, whose mode then reads 640."""
    entries = [(1, 6, -1), (2, 4, 4242), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", acl)
    except (AttributeError, OSError):
        pytest.skip("needs POSIX ACLs")
    return acl


def test_an_acl_is_copied_or_else_the_output_is_private(book, monkeypatch):
    acl = share_with_one_user(book)
    call("compress book")
    assert os.getxattr("book.lsz", "system.posix_acl_access") == acl

    def unsupported(*_):
        raise OSError

    monkeypatch.setattr(os, "setxattr", unsupported)
    call("compress book -o plain.lsz")
    assert stat.S_IMODE(Path("plain.lsz").stat().st_mode) == 0o600


def test_the_acl_of_a_folder_admits_nobody_new(book):
    book.chmod(0o640)
    share_with_one_user(".", "default")
    call("compress book")
    assert "system.posix_acl_access" not in os.listxattr("book.lsz")


def test_damage_leaves_no_output_and_replaces_nothing():
    Path("book.lsz").write_bytes(lsazip.compress(TEXT) + b"?")
    refused("decompress -f --rm book.lsz", "book.lsz: damaged")
    refused("test book.lsz", "damaged")
    refused("info book.lsz", "damaged")
    Path("book.lsz").write_bytes(seal(header(version=3), block(b"")))
    refused("test book.lsz", "newer version")


def test_a_full_disk_leaves_nothing(monkeypatch):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut a .pyc short
    result = run("compress", "--rm", "book", preexec_fn=small_disk)
    assert (result.returncode, result.stderr) == (1, b"lsazip: book.lsz: File too large\n")
    assert contents() == {"book": TEXT}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_standard_output_is_one_line(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("wb") as full:
        result = run("-c", "book", stdout=full)
    assert result.returncode == 1
    assert result.stderr == b"lsazip: (stdout): No space left on device\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGKILL])
def test_output_is_private_until_complete_and_a_signal_leaves_none(number):
    with subprocess.Popen(
        [*LSAZIP, "compress", "-o", "out.lsz"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGQUIT)
        ],
    ) as process:
        process.stdin.write(bytes(2**18))  # more than a pipe holds, so it has begun to read
        nameless = (
            each
            for each in Path(f"/proc/{process.pid}/fd").glob("*")
            if each.is_file() and each.resolve().parent == Path.cwd()
        )
        (partial,) = (named := [*Path().glob(".lsazip-*")]) or nameless
        assert stat.S_IMODE(partial.stat().st_mode) == 0o600
        process.send_signal(number)
        assert process.wait(30) in (-number, 128 + number)
        assert process.stderr.read() == b""
    left = {each.name for each in named if number == signal.SIGKILL}
    assert set(contents()) == {"book", *left}


def test_goes_on_after_a_failure():
    Path("folder").mkdir()
    lines = call("compress missing folder book", 1).stderr.splitlines()
    assert [line.split(": ")[1] for line in lines] == ["missing", "folder"]
    assert "book.lsz" in contents()


@pytest.mark.parametrize(
    ("line", "cause", "status"),
    [
        ("decompress book", "does not end in .lsz", 1),
        ("decompress book -o out", "not an lsazip archive", 1),
        ("compress book -o .", "is a folder", 1),
        ("compress book -o nowhere/out", "nowhere/out: No such file", 1),
        ("compress 'new\nline\x1b'", "new\\nline\\x1b", 1),
        ("compress book -M 1k", "--memlimit", 1),
        ("compress book -M lots", "such as 500M", 2),
        ("compress book book -o out", "-o takes one", 2),
        ("compress book -c -o out", "not both", 2),
        ("compress book -p empirical-bayes", "cannot write archives", 2),
        ("compress book -p english:prior=mine.prior", "by -D PATH", 2),
        ("compress book -p oracle", "oracle", 2),
        ("compress book -p lsa --fast", "--fast", 2),
        ("compress book -T -1", "--threads", 2),
        ("--rm test book", "command comes first", 2),
        ("compres book", "Did you mean one of: 'compare', 'compress'", 2),
        ("notes", "No such command or file 'notes'", 2),
    ],
)
def test_refusals(line, cause, status):
    refused(line, cause, status)


def test_pipes_and_joined_archives():
    archive = call("", input=TEXT).stdout_bytes + call("--fast -c book -", input=b"!").stdout_bytes
    assert call("-d", input=archive).stdout_bytes == TEXT + TEXT + b"!"
    assert call("decompress -dkc -", input=archive).stdout_bytes == TEXT + TEXT + b"!"
    assert call("test", input=archive).output == ""


@pytest.mark.parametrize("options", ["", " --fast -T2"])
def test_tar(options):
    program = f"--use-compress-program={shlex.join(LSAZIP)}{options}"
    subprocess.run(["tar", program, "-cf", "all.tar.lsz", "book"], check=True)
    assert lsazip.decompress(Path("all.tar.lsz").read_bytes()).count(TEXT) == 1
    assert subprocess.check_output(["tar", program, "-xOf", "all.tar.lsz"]) == TEXT


def test_no_archive_to_or_from_a_terminal():
    master, terminal = pty.openpty()
    writing = run("-c", "book", stdout=terminal)
    reading = run("-d", input=None, stdin=terminal)
    naming = run("book", "-o", os.ttyname(terminal))
    os.close(master), os.close(terminal)
    for result in (writing, reading, naming):
        assert result.returncode == 1
        assert b"terminal" in result.stderr


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = run("-d", input=lsazip.compress(TEXT), stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


def test_closed_standard_streams():
    def closing(descriptor, *args):
        return run(*args, preexec_fn=lambda: os.close(descriptor))

    assert closing(0, "compress").returncode == 1
    assert closing(1, "-c", "book").returncode == 1
    assert closing(1, "compress", "book").returncode == 0
    assert closing(2, "-cv", "book").stdout == lsazip.compress(TEXT)


def test_info():
    noise = random.Random(0).randbytes(1000)
    archive = lsazip.compress(TEXT, "kt", order=1) + lsazip.compress(noise)
    Path("two.lsz").write_bytes(archive)
    (row,) = json.loads(call("info missing two.lsz --format json", 1).stdout)
    assert row.pop("memory_bytes") > len(TEXT)
    assert row == {
        "file": "two.lsz",
        "compressed_bytes": len(archive),
        "original_bytes": 7000,
        "ratio": len(archive) / 7000,
        "archives": 2,
        "blocks": 2,
        "stored_blocks": 1,
        "model": "kt order=1 contexts=chain",
        "version": 2,
        "index_bytes": 0,
        "window_bytes": 0,
        "dictionary": None,
    }
