"""lsazip.register(), against the libraries themselves."""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from archive_kit import prose, run

import lsazip

TEXT = prose(5000)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs/deep").mkdir(parents=True)
    Path("docs/deep/book").write_bytes(TEXT)
    lsazip.register("tarfile", "shutil")


def library(name):
    module = pytest.importorskip(name)
    lsazip.register(name)
    return module


def data_of(name):
    return lsazip.decompress(Path(name).read_bytes())


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_importing_patches_nothing_and_a_missing_library_is_passed_over():
    result = python("""if True:
        import sys, tarfile, lsazip
        sys.modules.update(pandas=None, fsspec=None, smart_open=None)
        register = lsazip.register
        print("lsz" in tarfile.TarFile.OPEN_METH)
        register(), register()
        print("lsz" in tarfile.TarFile.OPEN_METH)
        register("pandas")
    """)
    assert result.stdout.split() == ["False", "True"]
    assert "ModuleNotFoundError" in result.stderr


def test_an_unknown_library():
    with pytest.raises(ValueError, match="choose from"):
        lsazip.register("polars")


def test_tarfile():
    with tarfile.open("docs.tar.lsz", "x:lsz", preset=1, format=tarfile.GNU_FORMAT) as tar:
        tar.add("docs")
    plain = data_of("docs.tar.lsz")
    assert Path("docs.tar.lsz").read_bytes() == lsazip.compress(plain, preset=1)
    assert tarfile.is_tarfile("docs.tar.lsz")
    for mode in ("r", "r:*", "r:lsz"):
        with tarfile.open("docs.tar.lsz", mode) as tar:
            assert tar.getnames() == ["docs", "docs/deep", "docs/deep/book"]
            assert tar.extractfile("docs/deep/book").read() == TEXT


@pytest.mark.parametrize("kind", ["", "gz", "xz", "lsz"])
def test_tarfile_still_finds_each_format_in_a_file_object(kind):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{kind}") as tar:
        tar.add("docs")
    file.seek(0)
    with tarfile.open(fileobj=file) as tar:
        assert tar.extractfile("docs/deep/book").read() == TEXT
    assert not file.closed


@pytest.mark.parametrize("content", [b"", TEXT, lsazip.compress(TEXT), lsazip.compress(TEXT)[:-9]])
def test_what_is_no_tar_file(content):
    Path("x.tar.lsz").write_bytes(content)
    assert not tarfile.is_tarfile("x.tar.lsz")
    with pytest.raises(shutil.ReadError):
        shutil.unpack_archive("x.tar.lsz")


def members(name):
    with tarfile.open(name) as tar:
        return [(m.name, m.size, m.mode, m.uid, m.uname, m.gid, m.gname) for m in tar]


@pytest.mark.parametrize(
    "options",
    [{"root_dir": "docs"}, {"base_dir": "docs", "owner": "daemon", "group": "no such group"}],
)
def test_shutil_packs_as_it_does_for_xz(options):
    ours, theirs = (shutil.make_archive("new/x", kind, **options) for kind in ("lsztar", "xztar"))
    assert ours == theirs.replace(".xz", ".lsz")
    assert members(ours) == members(theirs)
    assert TEXT in data_of(ours)
    shutil.unpack_archive(ours, "out")
    assert [path.read_bytes() for path in Path("out").rglob("book")] == [TEXT]


def test_shutil_leaves_the_archive_out_of_itself():
    shutil.make_archive("docs/all", "lsztar", "docs", dry_run=True)
    assert not Path("docs/all.tar.lsz").exists()
    for _ in range(2):
        name = shutil.make_archive("docs/all", "lsztar", "docs")
        assert [member[0] for member in members(name)] == [".", "./deep", "./deep/book"]


@pytest.mark.skipif(not hasattr(tarfile, "data_filter"), reason="needs Python 3.11.4")
def test_shutil_unpacks_nothing_outside_the_folder():
    with tarfile.open("x.tar.lsz", "w:lsz") as tar:
        tar.add("docs/deep/book", "../escaped")
    with pytest.raises(tarfile.FilterError):
        shutil.unpack_archive("x.tar.lsz", "docs")
    assert not Path("escaped").exists()
    shutil.unpack_archive("x.tar.lsz", "docs", filter="fully_trusted")
    assert Path("escaped").exists()


@pytest.mark.parametrize("name", ["fsspec", "smart_open"])
def test_opening_by_suffix(name):
    options = {"compression": "infer"} if name == "fsspec" else {}
    open_ = library(name).open
    for mode, data in (("wb", b"one\n"), ("ab", b"two\n"), ("a", "één\n")):
        with open_("x.LSZ", mode, **options, **({} if "b" in mode else {"encoding": "utf-8"})) as f:
            f.write(data)
    assert data_of("x.LSZ") == "one\ntwo\néén\n".encode()
    with open_("x.LSZ", "r", encoding="utf-8", **options) as file:
        assert list(file) == ["one\n", "two\n", "één\n"]
    with open_("x.LSZ", "rb", **options) as file:
        assert (file.seek(4), file.read(3)) == (4, b"two")


@pytest.mark.parametrize("name", ["fsspec", "smart_open"])
def test_utf_16_has_the_byte_order_marks_of_a_plain_file(name):
    options = {"compression": "infer"} if name == "fsspec" else {}
    for mode in "wa":
        with library(name).open("x.lsz", mode, encoding="utf-16", **options) as file:
            file.write(mode)
    assert data_of("x.lsz") == "wa".encode("utf-16")


@pytest.mark.parametrize("name", ["fsspec", "smart_open"])
def test_an_append_locks_and_repairs_a_local_file(name, monkeypatch):
    options = {"compression": "infer"} if name == "fsspec" else {}
    monkeypatch.setattr("lsazip.archive.appending.LOCK_WAIT", 0)
    Path("x.lsz").write_bytes(lsazip.compress(b"one ") + lsazip.compress(b"torn")[:-6])
    with pytest.warns(match="cut short"), library(name).open("x.lsz", "ab", **options) as file:
        file.write(b"two")
        with pytest.raises(TimeoutError):
            lsazip.open("x.lsz", "a")
    assert data_of("x.lsz") == b"one two"


def test_a_remote_append_after_a_cut_can_be_salvaged():
    fsspec = library("fsspec")
    memory, compressor = fsspec.filesystem("memory"), lsazip.Compressor()
    memory.pipe("/x.lsz", compressor.compress(b"one ") + compressor.flush(lsazip.FLUSH_BLOCK))
    with fsspec.open("memory:///x.lsz", "ab", compression="infer") as file:
        file.write(b"two")
    assert run("-d", "--salvage", input=memory.cat("/x.lsz")).stdout == b"one two"
    memory.rm("/x.lsz")


def test_smart_open_6_gets_its_upload_closed(monkeypatch):
    """It has no FileLikeProxy, and closes only what the compressor's function returns."""
    smart_open, upload = library("smart_open"), Path("x.lsz").open("wb")  # noqa: SIM115
    monkeypatch.delattr(smart_open.utils, "FileLikeProxy", raising=False)
    with smart_open.compression.compression_wrapper(upload, "wb", ".lsz") as file:
        file.write(b"data")
    assert (upload.closed, data_of("x.lsz")) == (True, b"data")


def test_dask_workers_need_no_call_of_their_own():
    library("fsspec")
    bag = pytest.importorskip("dask.bag")
    lines = bag.from_sequence(["a", "b", "c"], npartitions=2)
    lines.to_textfiles("part-*.lsz", scheduler="synchronous")
    assert data_of("part-0.lsz").split() == [b"a", b"b"]
    read = bag.read_text("part-*.lsz").map(str.strip)
    assert read.compute(scheduler="processes", num_workers=1) == ["a", "b", "c"]


@pytest.fixture
def pandas():
    return library("pandas")


@pytest.fixture
def table(pandas):
    return pandas.DataFrame({"word": ["één", "two,\r\nlines", "3a"], "count": [1, 20, 300]})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pandas_writes_the_bytes_of_a_plain_csv(pandas, table, encoding):
    for name in ("x.csv", Path("x.csv.lsz")):
        table.to_csv(name, index=False, encoding=encoding)
        table.to_csv(name, index=False, encoding=encoding, mode="a", header=False)
    assert data_of("x.csv.lsz") == Path("x.csv").read_bytes()
    assert pandas.read_csv("x.csv.lsz", encoding=encoding, nrows=3).equals(table)


@pytest.mark.parametrize("options", [{}, {"engine": "python"}, {"memory_map": True}])
def test_pandas_reads_in_chunks(pandas, table, options):
    table.to_csv("x.lsz", index=False)
    with pandas.read_csv("x.lsz", chunksize=2, **options) as chunks:
        assert pandas.concat(chunks).equals(table)


@pytest.mark.parametrize("kind", ["json", "pickle"])
def test_pandas_other_formats(pandas, table, kind):
    for name in ("plain", "x.lsz"):
        getattr(table, f"to_{kind}")(name)
    assert data_of("x.lsz") == Path("plain").read_bytes()
    assert getattr(pandas, f"read_{kind}")("x.lsz").equals(table)


def test_pandas_takes_a_table_in_a_tar_as_it_does_for_xz(pandas, table):
    table.to_csv("x.csv.tar.lsz", index=False)
    with tarfile.open("x.csv.tar.lsz") as tar:
        assert tar.extractfile("x.csv").read() == table.to_csv(index=False).encode()
    with pytest.raises(ValueError, match="cannot append"):
        table.to_csv("x.csv.tar.lsz", mode="a")
    assert pandas.read_csv(Path("x.csv.tar.lsz")).equals(table)


def test_pandas_does_not_seek_while_it_writes(pandas, table):
    table.to_stata("x.dta.lsz", version=118)
    assert pandas.read_stata("x.dta.lsz")["count"].tolist() == [1, 20, 300]


def test_pandas_with_a_buffer_and_options(pandas, table):
    table.to_csv(file := io.BytesIO(), index=False, compression={"method": "lsz", "preset": 1})
    expected = lsazip.Compressor(preset=1)  # pandas flushes before it closes
    expected.compress(table.to_csv(index=False).encode())
    assert file.getvalue() == expected.flush(lsazip.FLUSH_BLOCK) + expected.flush()
    file.seek(0)
    assert pandas.read_csv(file, compression="lsz").equals(table)


def test_pandas_through_fsspec(pandas, table):
    pytest.importorskip("fsspec")
    url = f"simplecache::{Path('x.csv.lsz').resolve().as_uri()}"  # it is copied on closing
    table.to_csv(url, index=False, compression="lsz")
    assert data_of("x.csv.lsz") == table.to_csv(index=False).encode()
    assert pandas.read_csv(url, compression="lsz").equals(table)


def test_pandas_keeps_its_own_formats_and_reports_damage(pandas, table):
    table.to_csv("x.gz", index=False)
    assert pandas.read_csv("x.gz").equals(table)
    Path("x.lsz").write_bytes(lsazip.compress(b"a,b\n1,2\n")[:-1])
    with pytest.raises(lsazip.DamagedError):
        pandas.read_csv("x.lsz")


@pytest.mark.parametrize(
    ("name", "changed"),
    [("_supported_compressions", frozenset()), ("infer_compression", lambda *_: None)],
)
def test_a_changed_pandas_is_refused(pandas, monkeypatch, name, changed):
    from lsazip.integrations import for_pandas

    for step in ("_get_filepath_or_buffer", "_maybe_memory_map"):  # to have them put back
        monkeypatch.setattr(pandas.io.common, step, getattr(pandas.io.common, step))
    monkeypatch.setattr(pandas.io.common, name, changed)
    with pytest.raises(RuntimeError, match="does not fit pandas"):
        for_pandas.install()
