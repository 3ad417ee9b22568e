"""What CPython's own tests ask of `lzma.LZMAFile`. Each case runs on that class too.

docs/archives.md lists the differences, and the last tests here hold them.
"""

import array
import io
import lzma
from types import SimpleNamespace

import pytest
from archive_kit import prose

import lsazip

DATA = prose(2000)
LINES = io.BytesIO(DATA).readlines()


@pytest.fixture(params=["lsazip", "lzma"])
def kit(request, small_blocks):
    module, kind = {"lsazip": (lsazip, lsazip.LsazipFile), "lzma": (lzma, lzma.LZMAFile)}[
        request.param
    ]
    archive = module.compress(DATA)
    return SimpleNamespace(
        module=module,
        File=kind,
        archive=archive,
        reader=lambda copies=1: kind(io.BytesIO(archive * copies)),
        writer=lambda: kind(io.BytesIO(), "w"),
    )


@pytest.mark.parametrize("spell", [str, bytes, lambda path: path])
@pytest.mark.parametrize("suffix", ["", "b"])
def test_paths_and_modes(kit, tmp_path, spell, suffix):
    name = spell(tmp_path / "file")
    for access, copies in (("x", 1), ("a", 2), ("w", 1)):
        with kit.File(name, access + suffix) as file:
            file.write(DATA)
        assert (tmp_path / "file").read_bytes() == kit.archive * copies
        with kit.module.open(name, "r" + suffix) as file:
            assert isinstance(file, kit.File)
            assert file.read() == DATA * copies
    with pytest.raises(FileExistsError):
        kit.File(name, "x" + suffix)


@pytest.mark.parametrize("mode", [(3, "x"), "", "xt", "x+", "rx", "wx", "rt", "r+", "wt", "rw"])
def test_wrong_modes(kit, mode):
    with pytest.raises(ValueError):
        kit.File(io.BytesIO(), mode)


def test_wrong_arguments(kit):
    for options in ({"encoding": "utf-8"}, {"errors": "ignore"}, {"newline": "\n"}, {"preset": 3}):
        with pytest.raises(ValueError):
            kit.module.open(io.BytesIO(), "rb", **options)
    for mode in ("", "rbt"):
        with pytest.raises(ValueError):
            kit.module.open(io.BytesIO(), mode)
    for preset in (4.39, "foo"):
        with pytest.raises(TypeError):
            kit.File(io.BytesIO(), "w", preset=preset)
    with pytest.raises(TypeError):
        kit.File(123.456)


@pytest.mark.parametrize("mode", "rw")
def test_what_a_file_says_of_itself(kit, mode):
    source = io.BytesIO(kit.archive)
    file = kit.File(source, mode)
    reads = mode == "r"
    assert (file.readable(), file.seekable(), file.writable()) == (reads, reads, not reads)
    assert not file.closed
    with pytest.raises(io.UnsupportedOperation):
        file.fileno()
    file.close()
    file.close()
    assert file.closed and not source.closed
    for method in ("fileno", "readable", "writable", "seekable", "tell", "read", "read1", "peek"):
        with pytest.raises(ValueError):
            getattr(file, method)()
    for method, argument in (("seek", 0), ("write", b"late")):
        with pytest.raises(ValueError):
            getattr(file, method)(argument)


def test_it_seeks_only_if_its_file_does(kit):
    source = io.BytesIO(kit.archive)
    source.seekable = lambda: False
    file = kit.File(source)
    assert not file.seekable()
    assert file.read() == DATA


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("method", ["read", "read1"])
@pytest.mark.parametrize("size", [-1, 10, 183])
def test_reading_in_pieces(kit, copies, method, size):
    file, data = kit.reader(copies), b""
    assert getattr(file, method)(0) == b""
    while piece := getattr(file, method)(size):
        assert size < 0 or len(piece) <= size
        data += piece
        assert file.tell() == len(data)
    assert data == DATA * copies


def test_lines_peeking_and_reading_into(kit):
    assert list(kit.reader()) == kit.reader().readlines() == LINES
    file = kit.reader()
    assert [file.readline() for _ in LINES] == LINES
    file, buffer = kit.reader(), bytearray(700)
    for seen in (file.peek(), file.peek(10)):
        assert seen and DATA.startswith(seen)
    assert file.readinto(buffer) == 700
    assert buffer + file.read() == DATA


def test_wrong_use(kit):
    reader, writer = kit.reader(), kit.writer()
    for call in (writer.read, writer.read1, writer.peek, lambda: writer.seek(0)):
        with pytest.raises(ValueError):
            call()
    for call in (lambda: reader.write(b"x"), lambda: reader.seek(0, 3)):
        with pytest.raises(ValueError):
            call()
    wrong_types = [(reader.read, 0.0), (reader.read1, None), (reader.seek, None)]
    wrong_types += [(reader.seek, b"x"), *((writer.write, data) for data in (None, "text", 789))]
    for call, argument in wrong_types:
        with pytest.raises(TypeError):
            call(argument)
    assert reader.read() == DATA


@pytest.mark.parametrize(
    ("read", "offset", "whence", "position"),
    [
        (0, 555, 0, 555),
        (0, 2123, 0, 2123),
        (100, 1236, 1, 1336),
        (0, -555, 2, 3445),
        (1001, 211, 0, 211),
        (2333, 737, 0, 737),
        (0, 9001, 0, 4000),
        (0, -88, 0, 0),
    ],
)
def test_seeking(kit, read, offset, whence, position):
    file = kit.reader(copies=2)
    file.read(read)
    assert file.seek(offset, whence) == file.tell() == position
    assert file.read() == (DATA * 2)[position:]


@pytest.mark.parametrize("pieces", [[DATA], LINES, [DATA[:1000], bytearray(DATA[1000:])]])
def test_writing_in_pieces(kit, pieces):
    target = io.BytesIO()
    with kit.File(target, "w") as file:
        file.writelines(pieces)
        assert file.tell() == len(DATA)
    assert target.getvalue() == kit.archive


def test_a_write_counts_bytes_and_not_items(kit):
    with kit.writer() as file:
        assert file.write(array.array("Q", range(5))) == file.tell() == 40


def test_text(kit):
    target = io.BytesIO()
    with kit.module.open(target, "wt", encoding="utf-16-le", newline="\n") as file:
        file.write("a\nb\r\n")
    assert kit.module.decompress(target.getvalue()) == "a\nb\r\n".encode("utf-16-le")
    for options, lines in (({}, ["a\n", "b\n"]), ({"newline": "\r"}, ["a\nb\r", "\n"])):
        target.seek(0)
        assert list(kit.module.open(target, "rt", encoding="utf-16-le", **options)) == lines
    source = io.BytesIO(kit.module.compress(b"a\xffb"))
    assert kit.module.open(source, "rt", encoding="ascii", errors="ignore").read() == "ab"


def test_a_cut_and_trailing_junk_are_both_damage():
    archive = lsazip.compress(DATA)
    for wrong in [*(archive[:size] for size in range(12)), archive[:128], b"junk"]:
        with pytest.raises(lsazip.DamagedError):
            lsazip.LsazipFile(io.BytesIO(wrong)).read(1)
    for wrong in (archive + archive[:20], archive + b"junk"):
        file = lsazip.LsazipFile(io.BytesIO(wrong))
        assert file.read(len(DATA)) == DATA
        with pytest.raises(lsazip.DamagedError):
            file.read(1)


@pytest.mark.parametrize("preset", [-1, 10])
def test_a_preset_out_of_range_is_a_value_error(preset):
    with pytest.raises(ValueError, match="preset"):
        lsazip.LsazipFile(io.BytesIO(), "w", preset=preset)


def test_a_file_of_its_own_is_closed_and_has_no_fileno(tmp_path):
    for mode in "wr":
        with lsazip.LsazipFile(tmp_path / "file", mode) as file:
            assert (file.name, file.mode) == (str(tmp_path / "file"), mode + "b")
            with pytest.raises(io.UnsupportedOperation):
                file.fileno()
            inner = (file._writer or file._reader.raw).file
        assert inner.closed


def test_arguments_that_were_written_for_lzma():
    archive = lsazip.compress(b"data" * 99, preset=1 | lzma.PRESET_EXTREME)
    assert archive == lsazip.compress(b"data" * 99, preset=1)
    assert lsazip.open(io.BytesIO(archive), preset=None, long=False).read(4) == b"data"
    with pytest.raises(ValueError, match="preset is for writing"):
        lsazip.open(io.BytesIO(archive), preset=0)
    with pytest.raises(TypeError, match="thread"):
        lsazip.open(io.BytesIO(archive), thread=None)
