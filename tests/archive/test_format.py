"""The container against docs/internals/format.md, and what it makes of damage and of the future."""

import io
import itertools
import random
import sys

import pytest
from archive_kit import LAST, STORED, block, header, prose, seal, split

import lsazip
from lsazip import DamagedError, LimitError, NewerVersionError
from lsazip.archive.reading import read_data


def test_writes_the_documented_bytes():
    assert lsazip.compress(b"") == seal(header(), block(b""))
    assert lsazip.compress(b"x") == seal(header(), block(b"x"))
    assert lsazip.compress(b"x", fast=True) == seal(header(b"mix:effort=fast"), block(b"x"))
    chained = lsazip.compress(b"x", "kt", order=2, alphabet=5000)
    assert chained == seal(header(b"kt order=2 contexts=chain alphabet=5000"), block(b"x"))


def test_reads_blocks_of_any_sizes():
    archive = seal(header(), block(b"one ", STORED), block(b"", STORED), block(b"two"))
    assert lsazip.decompress(archive) == b"one two"


def test_random_bytes_are_stored():
    data = random.Random(1).randbytes(100_000)
    assert lsazip.compress(data) == seal(header(), block(data))


@pytest.fixture
def sample(small_blocks):
    """Coded and stored blocks."""
    data = prose(1000) + random.Random(2).randbytes(100)
    archive = lsazip.compress(data)
    assert [frame[0] for frame in split(archive)[1:]] == [0, 0, LAST | STORED]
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
    ours, theirs = split(archive), split(lsazip.compress(prose(1100, seed=9)))
    assert_damaged(b"".join([*ours[:2], *theirs[2:]]), data)


@pytest.mark.parametrize("garbage", [b"\0\1", b"\n", b"\x89", b"\x89LSZ", b"junk" * 10])
def test_trailing_garbage_is_damage(sample, garbage):
    data, archive = sample
    assert_damaged(archive + garbage, data)


@pytest.mark.parametrize("threads", [1, 4])
def test_all_before_the_damage_is_released(sample, threads):
    data, archive = sample
    released = bytearray()
    with pytest.raises(DamagedError, match="cut short"):
        for piece in read_data(io.BytesIO(archive[:-1]), threads):
            released += piece
    assert released == data[:1000]


def test_wrong_data_under_sound_frames_is_damage():
    text = prose(400)
    payload = split(lsazip.compress(text))[1][13:-4]
    assert lsazip.decompress(seal(header(), block(text, LAST, payload))) == text
    assert_damaged(seal(header(), block(text.upper(), LAST, payload)), b"")
    assert_damaged(seal(header(), block(b"abc", payload=b"abd")), b"")


@pytest.mark.parametrize(
    "frames",
    [
        [header(version=0), block(b"")],
        [header(b""), block(b"")],
        [b"\x89LSZ\0", block(b"")],
        [header(), block(b"abc", size=4)],
        [header(), block(b"abc", LAST)],
        [header(), block(b"", LAST)],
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
    [header(version=2), b"whatever follows"],
    [b"\x89LSZ\x01\x02"],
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
