"""`deep` round-trips each kind of block, beats `mix`, and survives damage."""

import base64
import csv
import hashlib
import random
import struct

import pytest
from archive_kit import prose

import lsazip
from lsazip._core.encoders.strides import likely_stride
from lsazip.codecs import table
from lsazip.codecs.deep import encoder as deep
from lsazip.errors import DamagedError

DEEP, MIX = table.by_name("deep"), table.by_name("mix")


def keep_going():
    pass


def readings(count):
    draw = random.Random(1).random
    return b"".join(struct.pack("<IHdB", n, n // 50, int(9 * draw()), 1) for n in range(count))


BLOCKS = {
    "words": (prose(30_000), "cb3730461eeaee24"),
    "text": (prose(6000), "c4f0284a2d5a8335"),
    "records": (readings(600), "8e7b53baf4069e99"),
}


@pytest.fixture(autouse=True)
def words_for_short_blocks(monkeypatch):
    monkeypatch.setattr(deep, "LEAST_FOR_WORDS", 20_000)
    monkeypatch.setattr(deep, "LEAST_GAIN", 0)


def round_trip(block):
    payload = DEEP.encode(block, keep_going)
    assert DEEP.decode(payload, len(block), keep_going) == block
    return payload


@pytest.mark.parametrize("kind", BLOCKS)
def test_payloads_are_the_same_on_every_machine(kind, each_kernel):
    block, digest = BLOCKS[kind]
    assert {hashlib.sha256(round_trip(block)).hexdigest()[:16] for _ in each_kernel} == {digest}


def test_the_size_of_binary_records_is_found_and_used():
    block = readings(2000)
    assert likely_stride(block) == 15
    assert len(round_trip(block)) < 0.8 * len(MIX.encode(block, keep_going))


def test_odd_blocks_round_trip():
    draw = random.Random(2)
    kinds = [b"\0", b"\1\2", b'([{<">}])\n', b"ab ", "яЯ文 ".encode(), bytes(range(256))]
    for size in (1, 2, 3, 17, 900):
        for kind in kinds:
            round_trip(bytes(draw.choices(kind, k=size)))
    round_trip(base64.b64encode(draw.randbytes(9000)))


@pytest.mark.parametrize("piece", [b"\0", b"to and fro, "])
def test_repeats_are_nearly_free(piece):
    assert len(round_trip(piece * (300_000 // len(piece)))) < 120


@pytest.mark.parametrize("kind", BLOCKS)
def test_damage_is_reported_or_gives_the_declared_size(kind):
    block, draw, reported = BLOCKS[kind][0], random.Random(4), 0
    payload = DEEP.encode(block, keep_going)
    for _ in range(12):
        damaged = bytearray(payload)
        damaged[int(len(payload) * draw.random() ** 3)] ^= 1 << draw.randrange(8)
        try:
            assert len(DEEP.decode(bytes(damaged), len(block), keep_going)) == len(block)
        except DamagedError:
            reported += 1
    assert reported > 6


def test_small_files_beat_mix_and_zpaq(shared, monkeypatch):
    monkeypatch.undo()
    with (shared / "corpora" / "INDEX.tsv").open() as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if int(row["bytes"]) < 200_000]
    assert len(rows) > 4
    for row in rows:
        data = (shared / "corpora" / row["file"]).read_bytes()
        size = len(lsazip.compress(data, "deep"))
        assert size < min(0.98 * len(lsazip.compress(data, "mix")), int(row["zpaq_m5"])), row[
            "file"
        ]
