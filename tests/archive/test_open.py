import io
import lzma
import random
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from archive_kit import prose

import lsazip


def test_binary_text_and_append(tmp_path):
    path = tmp_path / "notes.lsz"
    with lsazip.open(path, "xb") as file:
        assert file.write(b"one\n") == 4
        assert file.tell() == 4
    with lsazip.open(str(path), "at", encoding="utf-8", newline="\r\n", fast=True) as file:
        file.write("två\n")
    with lsazip.open(bytes(path)) as file:
        assert file.read() == "one\ntvå\r\n".encode()
    with lsazip.open(path, "rt", encoding="utf-8") as file:
        assert list(file) == ["one\n", "två\n"]
    with pytest.raises(FileExistsError):
        lsazip.open(path, "x")


def test_a_file_object_stays_open(small_blocks):
    data, target = prose(200_000)[:3000], io.BytesIO()
    with lsazip.open(target, "w") as file:
        file.writelines(data.splitlines(keepends=True))
    assert target.getvalue() == lsazip.compress(data)
    target.seek(0)
    with lsazip.open(target) as file:
        assert file.readlines() == io.BytesIO(data).readlines()
    assert not target.closed


def test_short_and_long_writes_keep_their_order():
    pieces = [b"a", b"b " * 50_000, b"c", bytearray(b"d"), *[b"e " * 500] * 100]
    target = io.BytesIO()
    with lsazip.open(target, "w") as file:
        file.writelines(pieces)
        assert file.tell() == sum(map(len, pieces))
    assert lsazip.decompress(target.getvalue()) == b"".join(pieces)


def test_seeking_agrees_with_a_plain_file(small_blocks, monkeypatch):
    monkeypatch.setattr("lsazip.archive.files.BUFFER_SIZE", 16)
    data, rng = prose(2200), random.Random(3)
    source = io.BytesIO(b"skipped" + lsazip.compress(data))
    source.seek(7)
    with lsazip.open(source) as file:
        for _ in range(150):
            target, whence, size = rng.randint(0, 2200), rng.randrange(3), rng.randint(0, 600)
            assert file.seek(target - [0, file.tell(), 2200][whence], whence) == target
            assert file.read(size) == data[target : target + size]


def test_tarfile_works_through_it(tmp_path):
    (tmp_path / "a.txt").write_bytes(prose(5000))
    path = tmp_path / "a.tar.lsz"
    with lsazip.open(path, "w") as file, tarfile.open(fileobj=file, mode="w") as tar:
        tar.add(tmp_path / "a.txt", "a.txt")
    with lsazip.open(path) as file, tarfile.open(fileobj=file) as tar:
        assert tar.extractfile("a.txt").read() == prose(5000)


class Trickle(io.RawIOBase):
    """A raw file that moves three bytes at a time, and then would block."""

    def __init__(self, data=b"", blocks=False):
        self.file, self.blocks = io.BytesIO(data), blocks

    def read(self, size):
        return self.file.read(min(size, 3)) or (None if self.blocks else b"")

    def write(self, data):
        return self.file.write(data[:3])


def test_short_reads_and_writes():
    sink = Trickle()
    with lsazip.open(sink, "w") as file:
        file.write(prose(900))
    assert lsazip.open(Trickle(sink.file.getvalue())).read() == prose(900)
    with pytest.raises(BlockingIOError):
        lsazip.open(Trickle(sink.file.getvalue(), blocks=True)).read()


@pytest.mark.parametrize("module", [lzma, lsazip])
def test_misuse_is_refused_as_by_lzma_and_loses_nothing(module):
    target = io.BytesIO()
    with module.open(filename=target, mode="w") as file:
        assert isinstance(file, io.BufferedIOBase)
        file.write(b"kept")
        assert file.write(np.zeros((0, 3))) == 0
        with pytest.raises((TypeError, BufferError)):
            file.write(np.arange(10)[::2])
        with pytest.raises(io.UnsupportedOperation):
            file.read()
    with pytest.raises(ValueError, match="closed"):
        file.tell()
    target.seek(0)
    with module.open(target) as file:
        with pytest.raises(ValueError, match="whence"):
            file.seek(0, 3)
        assert file.read() == b"kept"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_an_append_to_a_full_disk_is_taken_back(tmp_path):
    path = tmp_path / "log.lsz"
    path.write_bytes(lsazip.compress(b"first"))
    script = """import lsazip, random, resource, sys
with lsazip.open(sys.argv[1], "a") as log:
    log.write(random.randbytes(1000))
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"""
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, timeout=60)
    assert b"File too large" in result.stderr
    with lsazip.open(path, "a") as log:
        log.write(b" third")
    assert lsazip.decompress(path.read_bytes()) == b"first third"


def test_a_failed_append_never_takes_back_the_bytes_of_another(tmp_path):
    path = tmp_path / "log.lsz"
    failing = lsazip.open(path, "a", memlimit=1)
    failing.write(b"mine")
    with lsazip.open(path, "a") as log:
        log.write(b"theirs")
    with pytest.raises(lsazip.LimitError):
        failing.close()
    assert lsazip.decompress(path.read_bytes()) == b"theirs"


def test_damage_never_looks_like_the_end():
    with lsazip.open(io.BytesIO(lsazip.compress(prose(900))[:-1])) as file:
        for _ in range(2):
            with pytest.raises(lsazip.DamagedError):
                file.read(10)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("rw", {}),
        ("w", {"predictor": "oracle"}),
        ("w", {"encoding": "utf-8"}),
        ("wt", {"encoding": "no-such-encoding"}),
        ("wt", {"newline": "?"}),
        ("w", {"level": 9}),
        ("r", {"fast": True}),
        ("r", {"threads": -1}),
    ],
)
def test_wrong_arguments_leave_the_file_alone(tmp_path, mode, options):
    path = tmp_path / "precious.lsz"
    path.write_bytes(b"precious")
    with pytest.raises((ValueError, TypeError, LookupError)):
        lsazip.open(path, mode, **options)
    assert path.read_bytes() == b"precious"


@pytest.mark.parametrize("ending", ["", "def cycle(): pass"])
def test_a_file_left_open_is_finished_at_exit(tmp_path, ending):
    path = tmp_path / "log.lsz"
    script = f"""import lsazip, sys
log = lsazip.open(sys.argv[1], "wt")
log.writelines(["entry "] * 50000)
{ending}"""
    subprocess.run([sys.executable, "-c", script, path], check=True, timeout=60)
    assert lsazip.decompress(path.read_bytes()) == b"entry " * 50000
