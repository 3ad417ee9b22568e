"""Parts of the data, at the cost of only the blocks that hold them."""

import io
import random
from contextlib import suppress

import pytest
from archive_kit import as_version_1, flip, only_full_blocks, prose, split, watch_decoding

import lsazip
from lsazip.archive.reading import read_data
from lsazip.archive.transfer import CountedSource

BLOCK = 5000
DATA = prose(8 * BLOCK)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.fixture
def decoded(monkeypatch):
    """The offsets of the blocks that have been decoded."""
    offsets = []
    watch_decoding(monkeypatch, lambda frame: offsets.append(frame.offset))
    monkeypatch.setattr("lsazip.archive.pipeline.WORTH_A_THREAD", 100)
    return offsets


@pytest.fixture(scope="module", params=[as_version_1, lsazip.compress])
def archive(request):
    with only_full_blocks():
        return request.param(DATA, fast=True, block_size=BLOCK)


def test_a_seek_decodes_one_block(archive, decoded):
    with lsazip.open(io.BytesIO(archive), threads=4) as file:
        assert file.seek(0, io.SEEK_END) == len(DATA)
        assert file.read() == b""
        for target in (5 * BLOCK + 17, 5 * BLOCK + 1, 2 * BLOCK, 7 * BLOCK + 4000):
            file.seek(target)
            assert file.read(100) == DATA[target : target + 100]
    assert decoded == [5 * BLOCK, 2 * BLOCK, 7 * BLOCK]


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
@pytest.mark.parametrize(
    ("start", "length", "blocks"),
    [(0, 1, [0]), (9999, 2, [1, 2]), (10_000, 5000, [2]), (36_000, None, [7]), (10**9, 5, [])],
)
def test_a_range_decodes_only_its_blocks(archive, decoded, kind, start, length, blocks):
    part = b"".join(read_data(kind(archive), 4, start=start, length=length))
    assert part == DATA[start:][:length]
    assert sorted(decoded) == [BLOCK * block for block in blocks]


def test_any_part_of_joined_flushed_and_padded_archives(archive):
    rng, target = random.Random(0), io.BytesIO()
    with lsazip.open(target, "w", fast=True, block_size=BLOCK) as file:
        for line in DATA[:12_000].splitlines(keepends=True):
            file.write(line)
            file.flush()
    joined = archive + bytes(77) + lsazip.compress(b"") + target.getvalue() + archive
    data = DATA + DATA[:12_000] + DATA
    file = lsazip.open(io.BytesIO(joined))
    for _ in range(25):
        start, length = rng.randrange(35_000, 57_000), round(9000 ** rng.random())
        file.seek(start)
        assert file.read(length) == data[start : start + length]
        kind = rng.choice([io.BytesIO, Pipe])
        assert (
            b"".join(read_data(kind(joined), start=start, length=length)) == data[start:][:length]
        )


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
def test_a_damaged_payload_is_no_obstacle_to_later_data(kind):
    archive = lsazip.compress(DATA, fast=True, block_size=BLOCK)
    damaged = kind(flip(archive, len(archive) // 3))
    assert b"".join(read_data(damaged, start=7 * BLOCK)) == DATA[7 * BLOCK :]


def test_large_payloads_are_not_even_read(full_blocks):
    data = random.Random(0).randbytes(4_000_000)
    archive = lsazip.compress(data, block_size=500_000)
    source = CountedSource(io.BytesIO(archive))
    assert b"".join(read_data(source, start=3_999_000)) == data[3_999_000:]
    assert source.size < len(archive) / 2
    frames = split(archive)
    for wrong in (b"".join(frames[:3] + frames[4:]), flip(archive, 500_032), archive[:1_250_000]):
        with pytest.raises(lsazip.DamagedError):
            lsazip.open(io.BytesIO(wrong[:-1])).seek(3_000_000)  # and so without the table


def test_no_flipped_bit_moves_the_data():
    data = random.Random(0).randbytes(60)
    for write in (as_version_1, lsazip.compress):
        archive = write(data, block_size=20) * 2
        for at in range(len(archive)):
            with suppress(lsazip.DamagedError):
                assert b"".join(read_data(io.BytesIO(flip(archive, at, 1)), start=100)) == data[40:]
