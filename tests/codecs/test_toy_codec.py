"""A new codec is one class and one line of the table."""

import json
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli
from lsazip.codecs import levels, table
from lsazip.codecs.codec import Codec

TEXT = b"a rose is a rose is a rose\n" * 200


class Roses(Codec):
    largest_block = 2000

    def memory(self, size):
        return 2**20

    def encode(self, block, checkpoint):
        return zlib.compress(block) if b"rose" in block else None

    def decode(self, payload, size, checkpoint):
        return zlib.decompress(payload)


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    line = table.CodecEntry(
        max(entry.id for entry in table.CODECS) + 1, "roses", f"{__name__}:Roses"
    )
    monkeypatch.setattr(table, "CODECS", [*table.CODECS, line])
    monkeypatch.chdir(tmp_path)


def run(command):
    result = CliRunner().invoke(cli, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes


def test_it_works_through_every_command():
    Path("poem").write_bytes(TEXT)
    run("compress -p roses --rm poem")
    run("test poem.lsz")
    (row,) = json.loads(run("info poem.lsz --format json"))
    assert (row["model"], row["blocks"], row["original_bytes"]) == ("roses", 3, len(TEXT))
    assert row["memory_bytes"] >= 2**20
    assert run("decompress -c poem.lsz") == TEXT


def test_it_works_in_python():
    with lsazip.open("poem.lsz", "wb", predictor="roses") as file:
        file.write(TEXT)
    assert zlib.compress(TEXT[: TEXT.rindex(b"\n", 0, 2000) + 1]) in Path("poem.lsz").read_bytes()
    assert lsazip.decompress(Path("poem.lsz").read_bytes()) == TEXT


def test_a_level_offers_each_block_to_its_codecs_in_turn(monkeypatch):
    monkeypatch.setitem(levels.LEVELS, "default", ("roses", "mix"))
    level = levels.choose_level()
    chosen = [level.encode(block, lambda: None)[0].name for block in (b"rose" * 99, b"lily" * 99)]
    assert chosen == ["roses", "mix"]


def test_a_release_without_it_calls_the_archive_newer(monkeypatch):
    archive = lsazip.compress(TEXT, "roses")
    monkeypatch.setattr(table, "CODECS", table.CODECS[:-1])
    with pytest.raises(lsazip.NewerVersionError):
        lsazip.decompress(archive)
