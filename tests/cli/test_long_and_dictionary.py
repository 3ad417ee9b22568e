"""--long[=SIZE] and -D DICT."""

import json
import random
from pathlib import Path

import pytest
from command_kit import TEXT, call, contents, refused

import lsazip

pytestmark = pytest.mark.usefixtures("book")


@pytest.mark.parametrize(
    ("line", "window"),
    [
        ("1G", 0),
        ("--long 1G", 2**28),  # a file's name
        ("1G --long", 2**28),
        ("--long -9 1G", 2**28),
        ("--long=1M 1G", 2**20),
        ("--long=27 1G", 2**27),
    ],
)
def test_a_size_only_follows_an_equals_sign(book, line, window):
    book.rename("1G")
    call(f"compress --rm {line}")
    (row,) = json.loads(call("info 1G.lsz --format json").stdout)
    assert row["window_bytes"] == window
    call("decompress --rm --long 1G.lsz")
    assert contents() == {"1G": TEXT}


def test_long_finds_a_repeat_in_another_block():
    data = 2 * random.Random(0).randbytes(70_000)
    archive = call("--long --block-size 70000", input=data).stdout_bytes
    assert len(archive) < 0.51 * len(data)
    assert call("--long=31 -d", input=archive).stdout_bytes == data


@pytest.mark.parametrize("size", ["1k", "8G", "far", "0"])
def test_a_wrong_window(size):
    refused(f"--long={size} book", "--long", 2)


@pytest.fixture
def dictionary(book):
    lsazip.Dictionary.train(TEXT.splitlines()).save("info")  # named like a command
    book.write_bytes(TEXT[:400])


def test_a_dictionary_serves_every_way_of_reading(dictionary):
    plain = call("-c book").stdout_bytes
    call("-D info --rm book")
    assert Path("book.lsz").stat().st_size < len(plain)
    for line in ("-dc", "-dc --salvage", "-d --range 0:"):
        assert call(f"{line} -D info book.lsz").stdout_bytes == TEXT[:400]
    call("test --dictionary info book.lsz")
    call("decompress -D info book.lsz")
    assert Path("book").read_bytes() == TEXT[:400]


@pytest.mark.parametrize("command", ["-dc", "-t", "-dc --salvage"])
def test_a_missing_or_wrong_dictionary_is_no_damage(dictionary, command):
    lsazip.Dictionary.train(TEXT.upper().splitlines()).save("other")
    call("-D info book")
    refused(f"{command} book.lsz", "give it with --dictionary")
    refused(f"{command} -D other book.lsz", "but other is")
    refused(f"{command} -D missing book.lsz", "missing: No such file")
    refused(f"{command} -D book book.lsz", "lsazip: book")


def test_the_dictionary_is_neither_removed_nor_overwritten(dictionary):
    before = Path("info").read_bytes()
    refused("-fD info book -o info", "is an input")
    assert "is the dictionary" in call("-r --rm -D info .", 1).stderr
    assert (set(contents()), contents()["info"]) == ({"info", "book.lsz"}, before)
