"""`Dictionary.english()`, and a user's prior in its place."""

import pickle
import random
import zlib

import pytest
from archive_kit import flip
from english_kit import STORY, own_prior

import lsazip

ENGLISH = lsazip.Dictionary.english()
MESSAGES = [sentence.encode() for sentence in " ".join(STORY.split()).split(". ")]


def test_messages_shrink_to_under_half_of_what_deflate_needs():
    blobs = ENGLISH.compress_many(MESSAGES)
    assert list(map(ENGLISH.decompress, blobs)) == MESSAGES
    assert sum(map(len, blobs)) < 0.5 * sum(len(zlib.compress(m, 9, -15)) for m in MESSAGES)


def test_any_bytes_round_trip_and_grow_by_the_frame_at_most():
    draw = random.Random(0)
    records = [b"", *(bytes([byte]) for byte in range(256)), STORY.encode() * 30]
    records += [draw.randbytes(size) for size in (2, 50, 3000, 20_000)]
    records += [bytes(draw.choices(b"01", k=size)) for size in (8300, 16_000, 40_000)]
    blobs = ENGLISH.compress_many(records)
    assert ENGLISH.decompress_many(blobs) == records
    assert all(len(blob) <= len(record) + 4 for blob, record in zip(blobs, records, strict=True))
    assert len(blobs[-1]) < 6000


def test_damage_and_a_wrong_dictionary_are_caught(tmp_path):
    blob = ENGLISH.compress(MESSAGES[1])
    own_prior().save(tmp_path / "mine")
    for at in range(len(blob)):
        with pytest.raises(lsazip.DamagedError):
            ENGLISH.decompress(flip(blob, at))
    with pytest.raises(lsazip.DamagedError):
        lsazip.Dictionary.load(tmp_path / "mine").decompress(blob)
    with pytest.raises(lsazip.LimitError):
        ENGLISH.decompress(blob, max_size=10)


def test_it_pickles():
    assert pickle.loads(pickle.dumps(ENGLISH)).compress(b"Hello") == ENGLISH.compress(b"Hello")


def test_an_archive_need_not_ask_for_it():
    data = STORY.encode()
    assert lsazip.decompress(lsazip.compress(data, dictionary=ENGLISH)) == data
