import io
import lzma
import random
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


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig", "utf-16-le", "iso2022_jp"])
@pytest.mark.parametrize("texts", [["一", "二"], ["", "一", "", "二"]])
@pytest.mark.parametrize("first_mode", "wxa")
def test_text_has_the_bytes_that_the_built_in_open_writes(tmp_path, encoding, texts, first_mode):
    plain, archive = tmp_path / "plain", tmp_path / "archive"
    for mode, text in zip(first_mode + "aaa", texts, strict=False):
        for opener, path in ((open, plain), (lsazip.open, archive)):
            with opener(path, mode + "t", encoding=encoding) as file:
                file.writelines(text)
        assert lsazip.decompress(archive.read_bytes()) == plain.read_bytes()


def test_a_file_object_gets_one_byte_order_mark():
    target = io.BytesIO()
    for mode in ("wt", "at"):
        with lsazip.open(target, mode, encoding="utf-16") as file:
            file.write("é")
    assert lsazip.decompress(target.getvalue()) == "éé".encode("utf-16")


def test_a_readline_outlives_the_name_of_its_file(tmp_path):
    (path := tmp_path / "x.lsz").write_bytes(lsazip.compress(b"one\ntwo\n"))
    readline = lsazip.open(path).readline
    assert (readline(), readline(), list(lsazip.open(path))[1]) == (b"one\n", b"two\n", b"two\n")
