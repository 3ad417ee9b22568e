"""The container against docs/internals/format.md, and what it makes of damage and of the future."""

import io
import itertools
import random
import sys
import zlib

import pytest
from archive_kit import (
    END,
    LAST,
    PLAIN,
    STORED,
    as_version_1,
    block,
    full,
    head_of,
    header,
    prose,
    seal,
    small,
    split,
)

import lsazip
from lsazip import DamagedError, LimitError, NewerVersionError
from lsazip.archive.reading import read_data
from lsazip.varint import pack_varint


def test_writes_the_documented_bytes():
    assert lsazip.compress(b"") == seal(PLAIN, END)
    assert lsazip.compress(b"x") == lsazip.compress(b"x", fast=True) == seal(PLAIN, small(b"x"))
    chained = lsazip.compress(b"x", "kt", order=2, alphabet=5000)
    assert chained == seal(header(b"kt order=2 contexts=chain alphabet=5000", 2), small(b"x"))
    text = prose(400)
    payload = split(as_version_1(text, fast=True))[1][13:-4]
    assert lsazip.compress(text, "mix:effort=fast") == seal(PLAIN, small(text, True, 2, payload))


def test_writes_the_documented_bytes_of_large_blocks(full_blocks):
    data = random.Random(1).randbytes(100_000)
    assert lsazip.compress(data) == seal(PLAIN, full(data))
    first, second = data[:70_000], data[70_000:]
    archive, rows = zlib.crc32(first), b"\0"
    for block_data, framing in ((first, 20), (second, 32)):
        lines = 2 * block_data.count(b"\n") + block_data.endswith(b"\n")
        rows += b"".join(map(pack_varint, (len(block_data) + framing, len(block_data), lines)))
    rows += (len(rows) + 4).to_bytes(4, "little")
    table = full(b"", 0x88, codec=1, payload=rows, place=(archive, 100_000))
    expected = seal(PLAIN, full(first, 0), full(second, 0, place=(archive, 70_000)), table)
    assert lsazip.compress(data, block_size=70_000) == expected


@pytest.mark.parametrize("size", [1, 100, 4096, 65_536, 65_537])
def test_framing_is_never_more_than_in_version_1(size):
    for data in (prose(size), random.Random(size).randbytes(size)):
        saved = len(as_version_1(data)) - len(lsazip.compress(data, "mix"))
        assert 31 - saved == (20 if size <= 65_536 else 30)


def test_reads_blocks_of_any_sizes():
    old = seal(header(), block(b"one ", STORED), block(b"", STORED), block(b"two"))
    new = seal(PLAIN, full(b" three", 0), full(b"", 0), small(b" four", last=False), END)
    assert lsazip.decompress(old + new) == b"one two three four"


@pytest.fixture(params=[1, 2], ids=["version 1", "version 2"])
def sample(request, small_blocks):
    """Coded and stored blocks."""
    data = prose(1000) + random.Random(2).randbytes(100)
    archive = as_version_1(data) if request.param == 1 else lsazip.compress(data, "mix")
    heads = [head_of(frame, request.param) for frame in split(archive)[1:4]]
    assert [head.size == head.payload_size for head in heads] == [False, False, True]
    return data, archive


def assert_damaged(archive, data):
    """It is reported, and whatever came out before that is right."""
    released = bytearray()
    with pytest.raises(DamagedError):
        for piece in read_data(io.BytesIO(archive), threads=1):
            released += piece
    assert data.startswith(released)


def test_every_cut_is_damage(sample):
    data, archive = sample
    for end in range(len(archive)):
        assert_damaged(archive[:end], data)


def test_every_flipped_bit_is_damage(sample):
    data, archive = sample
    for bit in range(8 * len(archive)):
        flipped = bytearray(archive)
        flipped[bit // 8] ^= 1 << bit % 8
        assert_damaged(flipped, data)


def test_dropped_repeated_and_swapped_blocks_are_damage(sample):
    data, archive = sample
    head, *blocks = split(archive)
    for count in range(5):
        for chosen in itertools.product(blocks, repeat=count):
            if list(chosen) != blocks:
                assert_damaged(head + b"".join(chosen), data)


def test_a_block_from_another_archive_is_damage(sample):
    data, archive = sample
    write = as_version_1 if archive[5] == 1 else lsazip.compress
    other = write(data[:500] + prose(600, seed=9), predictor="mix")
    ours, theirs = split(archive), split(other)
    assert_damaged(b"".join([*ours[:3], *theirs[3:]]), data)


@pytest.mark.parametrize("garbage", [b"\0\1", b"\n", b"\x89", b"\x89LSZ", b"junk" * 10])
def test_trailing_garbage_is_damage(sample, garbage):
    data, archive = sample
    assert_damaged(archive + garbage, data)


@pytest.mark.parametrize("threads", [1, 4])
def test_all_before_the_damage_is_released(sample, threads):
    data, archive = sample
    released = bytearray()
    with pytest.raises(DamagedError, match="cut short"):
        for piece in read_data(io.BytesIO(b"".join(split(archive)[:4])[:-1]), threads):
            released += piece
    assert released == data[:1000]


def test_wrong_data_under_sound_frames_is_damage():
    text = prose(400)
    payload = split(as_version_1(text))[1][13:-4]
    assert lsazip.decompress(seal(header(), block(text, LAST, payload))) == text
    assert_damaged(seal(header(), block(text.upper(), LAST, payload)), b"")
    assert_damaged(seal(header(), block(b"abc", payload=b"abd")), b"")
    assert lsazip.decompress(seal(PLAIN, small(text, True, 1, payload))) == text
    assert_damaged(seal(PLAIN, small(text.upper(), True, 1, payload)), b"")
    assert_damaged(seal(PLAIN, full(text.upper(), 8, 1, payload)), b"")


@pytest.mark.parametrize(
    "frames",
    [
        [header(version=0), block(b"")],
        [header(b""), block(b"")],
        [b"\x89LSZ\0", block(b"")],
        [header(), block(b"abc", size=4)],
        [header(), block(b"abc", LAST)],
        [header(), block(b"", LAST)],
        [header(b"short", 2, flags=1), END],
        [header(b"\x80", 2, flags=2), END],
        [PLAIN, full(b"abc", size=4)],
        [PLAIN, full(b"abc", codec=1)],
        [PLAIN, full(b"abc", place=(0, 1))],
        [PLAIN, b"\x03\0x"],
    ],
)
def test_sound_frames_that_no_version_writes_are_damage(frames):
    assert_damaged(seal(*frames), b"")


FUTURE_MODELS = [
    b"oracle",
    b"mix:effort=heroic",
    b"lsa:depth=999999",
    b"lsa order=99 contexts=chain",
    b"lsa order=1 contexts=top:99999999999",
    b"lsa window=5",
    b"lsa order",
    b"empirical-bayes",
    b"\x1b[2J\xff",
]
FUTURE = [
    [header(version=3), b"whatever follows"],
    [b"\x89LSZ\x01\x03"],
    [header(b"", 2, flags=0x80), END],
    [header(b"oracle", 2), END],
    [PLAIN, full(b"", 0x88)],
    [PLAIN, full(b"abc", codec=254, payload=b"a")],
    [PLAIN, full(b"abc", 0x18, codec=1, payload=b"a")],
    [PLAIN, full(b"", codec=1, payload=b"tiny", size=2**24 - 1)],
    [header(flags=0x80), block(b"")],
    [header(), block(b"", LAST | STORED | 0x04)],
    [header(), block(b"", LAST, b"tiny", size=2**32 - 1)],
    *([header(model), block(b"")] for model in FUTURE_MODELS),
]


@pytest.mark.parametrize("frames", FUTURE)
def test_the_unknown_is_newer_only_under_a_sound_check(frames):
    with pytest.raises(NewerVersionError, match="newer version") as caught:
        lsazip.decompress(seal(*frames))
    assert str(caught.value).isprintable()
    assert_damaged(b"".join(frame + bytes(4) for frame in frames), b"")


def test_a_header_cannot_load_a_plugin(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("class Rule: pass")
    record = tmp_path / "planted-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: planted\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[lsazip.rules]\nplanted = planted:Rule\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(NewerVersionError):
        lsazip.decompress(seal(header(b"planted"), block(b"")))
    assert "planted" not in sys.modules


def test_a_huge_length_is_refused_before_anything_is_buffered():
    with pytest.raises(DamagedError):
        lsazip.Decompressor().decompress(seal(header()) + b"\0" + b"\xff" * 12)


def test_memlimit():
    data = prose(20_000)
    archive = lsazip.compress(data)
    with pytest.raises(LimitError, match="memlimit"):
        lsazip.decompress(archive, memlimit=10_000)
    with pytest.raises(LimitError):
        lsazip.Decompressor(memlimit=10_000).decompress(archive)
    with pytest.raises(LimitError):
        lsazip.compress(data, memlimit=10_000)
    assert lsazip.decompress(archive, memlimit=2**28) == data
