"""File identity, also where the system gives no inodes, as Windows does on some drives."""

import os
from pathlib import Path

import pytest
from command_kit import TEXT, call, refused

from lsazip.system.identity import identity
from lsazip.system.new_file import is_standard_output


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book").write_bytes(TEXT)


@pytest.fixture
def no_inodes(monkeypatch):
    def without_inode(real):
        def stat(*arguments, **options):
            kind, (fields, more) = real(*arguments, **options).__reduce__()
            return kind((fields[0], 0, 0, *fields[3:]), more)

        return stat

    for name in ("stat", "fstat"):
        monkeypatch.setattr(os, name, without_inode(getattr(os, name)))


def test_a_file_is_the_same_by_any_route():
    os.link("book", "link")
    Path("copy").write_bytes(TEXT)
    with Path("book").open("rb") as file:
        assert identity("book") == identity(Path("link")) == identity(file.fileno())
    assert identity("book") != identity("copy")


def test_without_inodes_different_files_stay_different(no_inodes):
    assert not is_standard_output(os.devnull)
    for name in ("book.lsz", "costs.csv"):
        Path(name).write_text("position,offset,token,new,bits\n")
    call("measure book --per-token costs.csv")
    call("compress -f --rm book")
    assert call("decompress -c book.lsz").stdout_bytes == TEXT
    assert not Path("book").exists()


def test_without_inodes_an_input_is_still_protected(no_inodes):
    Path("folder").mkdir()
    Path("book.csv").write_bytes(TEXT)
    refused("compress -f book -o folder/../book", "is an input")
    refused("measure book.csv --per-token folder/../book.csv", "is an input", 2)
