"""lsz:// and the other entry points, in the real libraries and without `register`."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from archive_kit import watch_decoding

import lsazip

fsspec = pytest.importorskip("fsspec")
CSV = b"id,word\n" + b"".join(b"%d,word%d\n" % (n, n % 7) for n in range(3000))
JSON = b"".join(b'{"id": %d}\n' % n for n in range(3000))
NO_NETWORK = """import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")  # offline, datasets opens no URL at all
    for name, data in {"a.csv.lsz": CSV, "b.csv.lsz": CSV, "c.jsonl.lsz": JSON}.items():
        Path(name).write_bytes(lsazip.compress(data, fast=True, block_size=10_000))


def printed(library, script):
    """In a process of its own, where nothing is registered."""
    if not find_spec(library):
        pytest.skip(f"needs {library}")
    done = subprocess.run(
        [sys.executable, "-c", NO_NETWORK + script], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("folder", ["", "memory://by-path/"])
def test_the_file_system(folder):
    system, url = fsspec.filesystem("lsz", preset=2), f"lsz://{folder}new.txt.lsz"
    for mode in "wa":
        with fsspec.open(url, mode + "b", preset=2) as file:
            file.write(b"line\n")
    with fsspec.open(f"{folder}new.txt.lsz") as file:
        assert lsazip.decompress(file.read()) == b"line\nline\n"
    assert (system.size(url), system.cat_file(url, 3, 7)) == (10, b"e\nli")
    (name,) = system.glob(f"lsz://{folder}*.txt.lsz")
    assert system.cat(name) == b"line\nline\n"
    assert {each["name"]: each["size"] for each in system.ls(folder or ".")}[name] == 10
    system.rm(name)
    assert not system.exists(url)


def test_a_chain():
    for url in ("lsz://a.csv::file://a.csv.lsz", "lsz://::file://a.csv.lsz"):
        with fsspec.open(url) as file:
            assert file.read() == CSV


def test_nothing_is_compressed_twice_after_register():
    pandas = pytest.importorskip("pandas")
    lsazip.register("fsspec", "pandas")
    pandas.read_csv("lsz://a.csv.lsz").to_csv("lsz://new.lsz", index=False, lineterminator="\n")
    assert lsazip.decompress(Path("new.lsz").read_bytes()) == CSV
    with fsspec.open("lsz://new.lsz", compression="infer") as file:
        assert file.read() == CSV


def test_duckdb():
    script = """import duckdb, fsspec
duckdb.register_filesystem(fsspec.filesystem("lsz"))
print(*duckdb.sql("SELECT count(*), sum(id) FROM read_csv('lsz://*.csv.lsz')").fetchall()[0])
print(*duckdb.sql("SELECT max(id) FROM read_json('lsz://c.jsonl.lsz')").fetchall()[0])"""
    assert printed("duckdb", script) == ["6000", str(2999 * 3000), "2999"]


def test_pyarrow():
    """Its threads can abort Python's exit after reading any fsspec file, even a plain one."""
    script = """import fsspec, pyarrow.dataset
table = pyarrow.dataset.dataset("a.csv.lsz", format="csv", filesystem=fsspec.filesystem("lsz"))
print(table.to_table()["word"][2999], flush=True)
os._exit(0)"""
    assert printed("pyarrow", script) == ["word3"]


def test_polars():
    script = """import lsazip, polars
print(polars.read_csv(lsazip.open("a.csv.lsz"))["id"].sum())
print(polars.read_ndjson(lsazip.open("c.jsonl.lsz"))["id"].max())"""
    assert printed("polars", script) == [str(2999 * 1500), "2999"]


def test_datasets_reads_by_path_and_what_it_wrote():
    script = """import datasets, lsazip
def load(name):
    for streaming in (False, True):
        rows = datasets.load_dataset("json", data_files=name, split="train", streaming=streaming)
        print(sum(row["id"] for row in rows))
load("lsz://c.jsonl.lsz")
lsazip.register()
datasets.Dataset.from_dict({"id": [1, 2]}).to_json("new.jsonl.lsz")
load("new.jsonl.lsz")"""
    assert printed("datasets", script) == [str(2999 * 1500)] * 2 + ["3", "3"]
    assert lsazip.decompress(Path("new.jsonl.lsz").read_bytes()) == b'{"id":1}\n{"id":2}\n'


@pytest.mark.parametrize(
    ("options", "chunk"),
    [
        ({"compressors": {"name": "lsazip", "configuration": {"preset": 2}}}, "z/c/1/0"),
        ({"compressors": {"id": "lsazip", "preset": 2}, "zarr_format": 2}, "z/1.0"),
    ],
)
def test_zarr(options, chunk):
    script = f"""import numpy, zarr
values = numpy.arange(5000).reshape(50, 100)
zarr.create_array("z", data=values, chunks=(25, 100), **{options})
print((zarr.open("z")[:] == values).all())"""
    assert printed("zarr", script) == ["True"]
    assert len(lsazip.decompress(Path(chunk).read_bytes())) == 25 * 100 * 8


def test_the_workers_of_a_bag_decode_the_blocks(monkeypatch):
    pytest.importorskip("dask.bag")
    decoded = []
    watch_decoding(monkeypatch, decoded.append)
    bag, expected = lsazip.read_text("*.csv.lsz"), CSV.decode().splitlines(keepends=True) * 2
    assert (bag.npartitions, decoded) == (8, [])
    assert bag.compute(scheduler="processes", num_workers=1) == expected
    assert not decoded
    assert lsazip.read_text([Path("a.csv.lsz")], blocksize=20_000).npartitions == 2
    with pytest.raises(FileNotFoundError):
        lsazip.read_text("*.none")
