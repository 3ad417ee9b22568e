"""Appends that meet each other, a torn tail, or a full disk."""

import errno
import io
import os
import random
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from archive_kit import flip, prose, split
from frozen_kit import contents

import lsazip
from lsazip.archive import appending

pytestmark = pytest.mark.usefixtures("no_warnings")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.lsz"


def append(path, data, **options):
    with lsazip.open(path, "a", **options) as file:
        file.write(data)


def side_files(path):
    return sorted(set(path.parent.iterdir()) - {path})


def test_appenders_take_turns(path, small_blocks):
    def append_slowly(text):
        with lsazip.open(path, "a") as file:
            file.write(bytearray(text))  # which goes to the file, but for its last block
            time.sleep(0.05)

    texts = [prose(2000, seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append_slowly, texts))
    data = lsazip.decompress(path.read_bytes())
    assert sorted(data[at : at + 2000] for at in range(0, len(data), 2000)) == sorted(texts)


def test_the_wait_for_another_process_ends_in_a_clear_error(path, monkeypatch):
    monkeypatch.setattr(appending, "LOCK_WAIT", 0.1)
    script = "import lsazip, sys; log = lsazip.open(sys.argv[1], 'a'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(TimeoutError, match=r"another writer.*log\.lsz"):
            append(path, b"too soon")
        holder.kill()
    append(path, b"in turn")
    assert lsazip.decompress(path.read_bytes()) == b"in turn"


@pytest.mark.parametrize("version", ["0.1.0", "current"])
@pytest.mark.parametrize("earlier", [b"", b"earlier "])
def test_an_append_after_any_cut_keeps_every_sound_block(path, small_blocks, version, earlier):
    size, archive = 800, contents("good-short-blocks.lsz")
    data = lsazip.decompress(archive)
    if version == "current":
        size, archive = small_blocks, lsazip.compress(data)
    start = lsazip.compress(earlier) if earlier else b""
    frames, at = split(archive), 0
    for number, frame in enumerate(frames):
        for cut in {0 if number else 1, 1, 9, len(frame) // 2, len(frame) - 1}:
            path.write_bytes(start + archive[: at + cut])
            with pytest.warns(UserWarning, match="cut short"):
                append(path, b" more")
            kept = data[: max(number - 1, 0) * size]
            assert lsazip.decompress(path.read_bytes()) == earlier + kept + b" more"
            torn = side_files(path)
            assert [side.read_bytes() for side in torn] == [frame[:cut]] * (cut > 0)
            for side in torn:
                side.unlink()
        at += len(frame)


def test_torn_bytes_are_never_overwritten_and_stay_as_private(path):
    path.touch(0o600)
    for torn in (b"\x89LS", b"\x89" + bytes(5000)):
        with path.open("ab") as file:
            file.write(torn)
        with pytest.warns(UserWarning, match=r"log\.lsz\.torn"):
            append(path, b"x")
    assert [len(side.read_bytes()) for side in side_files(path)] == [3, 5001]
    assert {side.stat().st_mode for side in side_files(path)} == {path.stat().st_mode}
    assert lsazip.decompress(path.read_bytes()) == b"xx"


def test_damage_before_sound_blocks_moves_nothing(path, small_blocks):
    for whole in (lsazip.compress(prose(1500)), contents("good-short-blocks.lsz")):
        flipped = [flip(whole, at) for at in (0, 6, 20, 99)]
        for damaged in [*flipped, flipped[-1][:-1], whole[:-30] + lsazip.compress(b"later")]:
            path.write_bytes(damaged)
            with pytest.warns(UserWarning, match="Nothing was moved"):
                append(path, b"more")
            assert path.read_bytes() == damaged + lsazip.compress(b"more")
            assert not side_files(path)


def test_an_archive_inside_a_stored_block_is_not_taken_for_a_torn_end(path):
    rng = random.Random(0)
    data = rng.randbytes(99_000) + lsazip.compress(b"inner") + rng.randbytes(1000)
    append(path, data)
    append(path, b"more")
    assert lsazip.decompress(path.read_bytes()) == data + b"more"


def test_a_torn_block_is_repaired_though_it_stores_an_archive(path):
    rng = random.Random(0)
    data = rng.randbytes(99_000) + lsazip.compress(b"inner") + rng.randbytes(1000)
    torn = lsazip.compress(b"first ") + lsazip.compress(data)[:-500]
    path.write_bytes(torn)
    with pytest.warns(UserWarning, match="cut short"):
        append(path, b"more")
    assert lsazip.decompress(path.read_bytes()) == b"first more"
    path.write_bytes(lsazip.compress(b"first ") + lsazip.compress(data[98_900:99_100])[:-90])
    with pytest.warns(UserWarning, match="cut short"):  # after the inner header, and no block
        append(path, b"more")
    assert lsazip.decompress(path.read_bytes()) == b"first more"
    later = lsazip.compress(prose(200), block_size=100)
    for added in (later, b"".join(split(later)[:-1])):  # as by the shell's >>, whole or killed
        path.write_bytes(torn + added)
        with pytest.warns(UserWarning, match="Nothing was moved"):
            append(path, b"more")


@pytest.mark.parametrize("block_size", [None, 9000])
@pytest.mark.parametrize("around", [0, 300])
def test_every_cut_of_a_stored_archive_is_repaired(path, block_size, around):
    rng = random.Random(0)
    inner = lsazip.compress(rng.randbytes(20_000), block_size=1500)
    data = rng.randbytes(around) + inner + rng.randbytes(around)
    outer = lsazip.compress(data, block_size=block_size)
    # A cut just after one of its frames gives the very bytes of a killed writer that used >>.
    ties = {outer.find(frame[-20:]) + 20 for frame in split(inner)[1:-1]}
    for cut in {*range(57, len(outer), 401), len(outer) - 4} - ties:
        path.write_bytes(outer[:cut])
        with pytest.warns(UserWarning, match="cut short"):
            append(path, b"more")
        found = lsazip.decompress(path.read_bytes())
        assert found == data[: len(found) - 4] + b"more"


def test_an_append_under_another_dictionary_writes_nothing(path):
    first, second = (lsazip.Dictionary.train(prose(9000, n).splitlines()) for n in (0, 1))
    append(path, b"plain ")
    append(path, b"first ", dictionary=first)
    path.write_bytes(before := path.read_bytes() + b"\x89L")
    with pytest.raises(lsazip.InputError, match=f"needs the dictionary {first.name[:12]}"):
        append(path, b"second", dictionary=second)
    assert (path.read_bytes(), side_files(path)) == (before, [])
    with pytest.warns(UserWarning, match="cut short"):
        append(path, b"again ", dictionary=first)
    append(path, b"plain")
    assert lsazip.decompress(path.read_bytes(), dictionary=first) == b"plain first again plain"


def test_an_append_uses_only_the_descriptor_that_it_locks(path, monkeypatch):
    """On SMB, the lock bars I/O through any other."""

    def watched(file, *arguments):
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            used.add(file.fileno())
        return read(file, *arguments)

    used, locked, read = set(), [], appending.frames_from
    monkeypatch.setattr(appending, "frames_from", watched)
    monkeypatch.setattr(appending.locks, "lock", lambda fd, _: not locked.append(fd))
    path.write_bytes(lsazip.compress(b"first ") + lsazip.compress(b"torn")[:-6])
    with pytest.warns(UserWarning, match="cut short"):
        append(path, b"more")
    assert used == set(locked)


def test_a_full_disk_leaves_nothing_torn_and_loses_nothing_flushed(path, monkeypatch):
    def write(file, data):
        if not (room := size - os.fstat(file.fileno()).st_size):
            raise OSError(errno.ENOSPC, "No space left on device")
        return io.FileIO.write(file, data[:room])

    for size in range(60, 120):  # noqa: B007
        path.write_bytes(b"")
        flushed = b""
        with monkeypatch.context() as patch, suppress(OSError), lsazip.open(path, "a") as log:
            patch.setattr(appending.AppendedFile, "write", write, raising=False)
            for number in range(99):
                log.write(line := b"line %d\n" % number**5)
                log.flush()
                flushed += line
        with warnings.catch_warnings(action="ignore"):
            append(path, b"more")
        assert (lsazip.decompress(path.read_bytes()), side_files(path)) == (flushed + b"more", [])


def test_a_reader_that_stays_open_sees_what_is_appended(path):
    append(path, b"first ")
    with lsazip.open(path) as reader:
        assert reader.read() == b"first "
        append(path, b"second")
        assert (reader.seek(0), reader.read()) == (0, b"first second")
        append(path, b" third")
        assert (reader.read(), reader.seek(0, os.SEEK_END)) == (b" third", 18)


def test_an_append_reads_only_the_end_of_a_long_file(path, monkeypatch):
    path.write_bytes(lsazip.compress(b"line\n") * 5000 + bytes(100))
    monkeypatch.delattr(appending.AppendedFile, "_repair")
    append(path, b"last")
    assert lsazip.decompress(path.read_bytes()) == b"line\n" * 5000 + b"last"


def test_another_kind_of_file_is_left_alone(path):
    path.write_bytes(b"plain text")
    with pytest.raises(lsazip.DamagedError, match="not an lsazip archive"):
        append(path, b"more")
    assert path.read_bytes() == b"plain text"


def test_a_later_version_is_not_repaired(path):
    path.write_bytes(contents("newer-version.lsz"))
    append(path, b"more")
    assert path.read_bytes() == contents("newer-version.lsz") + lsazip.compress(b"more")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_an_append_to_a_full_disk_is_taken_back(tmp_path):
    path = tmp_path / "log.lsz"
    path.write_bytes(lsazip.compress(b"first"))
    script = """import lsazip, random, resource, sys
with lsazip.open(sys.argv[1], "a") as log:
    log.write(random.randbytes(1000))
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"""
    command = [sys.executable, "-B", "-c", script, path]  # the limit would cut a .pyc short
    result = subprocess.run(command, capture_output=True, timeout=60)
    assert b"File too large" in result.stderr
    with lsazip.open(path, "a") as log:
        log.write(b" third")
    assert lsazip.decompress(path.read_bytes()) == b"first third"


def test_a_failed_append_never_takes_back_the_bytes_of_another(path):
    failing = lsazip.open(path, "a", memlimit=1)
    failing.write(b"mine")
    with path.open("ab") as unlocked:
        unlocked.write(lsazip.compress(b"theirs"))
    with pytest.raises(lsazip.LimitError):
        failing.close()
    assert lsazip.decompress(path.read_bytes()) == b"theirs"
