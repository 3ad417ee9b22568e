"""Filters of words, beside a second reading of docs/internals/format.md."""

import io
import random
import re

from frozen_kit import contents

import lsazip
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.frames import Note
from lsazip.archive.word_filters import WordFilter, pack_filter


def hash_of(word):
    value = 0xCBF29CE484222325
    for byte in word.lower():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15 % 2**64
    return value ^ value >> 32


def as_documented(data, bits):
    words = [w for w in re.findall(rb"\w+", data) if len(w) >= (5 if re.search(rb"\d", w) else 3)]
    hashes = list(dict.fromkeys(map(hash_of, words)))
    count, code = len(hashes), 0
    for rank, value in enumerate(sorted(hashes, key=lambda h: (h >> 32) * count >> 32)):
        code |= 1 << rank + ((value >> 32) * count >> 32)
        code |= value % 2**bits << 2 * count + rank * bits
    return words, count, code.to_bytes(-(-count * (bits + 2) // 8), "little")


def test_the_frozen_filters_are_as_documented_and_hold_every_word():
    archive = contents("good-2-notes-index.lsz")
    data, frames = lsazip.decompress(archive), list(FrameReader(io.BytesIO(archive)))
    places = [place for place, frame in enumerate(frames) if frame.note == Note.WORDS]
    assert len(places) > 1
    for place in places:
        block, found = frames[place - 1], WordFilter.unpack(frames[place].payload)
        text = data[block.offset : block.end]
        words, count, code = as_documented(text, found.bits)
        assert (found.lines, found.n_words, found.code) == (text.count(b"\n"), count, code)
        assert found.may_have_all(b" ".join(words), any_case=False)


def test_a_word_that_is_absent_is_rarely_found():
    rng = random.Random(0)
    words = [b"%012x" % rng.getrandbits(48) for _ in range(45_000)]
    found = WordFilter.unpack(pack_filter(b" ".join(words[:5000]) + b"\n", 1))
    hits = [found.may_have_all(word, any_case=False) for word in words]
    assert all(hits[:5000])
    assert sum(hits[5000:]) < 3 * 40_000 / 2**found.bits
