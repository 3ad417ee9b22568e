"""`long`: repeats that lie further back than a block."""

import io
import random
import sys

import pytest
from archive_kit import PLAIN, flip, full, header, prose, run, seal, split

import lsazip
from lsazip._core.codecs.repeats.window import Window
from lsazip._core.encoders.repeat_finder import RepeatFinder
from lsazip.archive.reading import read_data
from lsazip.archive.salvage import Lost, salvage
from lsazip.archive.summary import summarize
from lsazip.varint import pack_varint, unpack_varint

BLOCK = 50_000
NOISE = random.Random(0).randbytes(4 * BLOCK)
WINDOW_64K = header(pack_varint(2**16), 2, flags=2)


def edited(data, rng, every):
    pieces = (data[at : at + every - rng.randrange(9)] for at in range(0, len(data), every))
    return b"".join(piece + rng.randbytes(rng.randrange(9)) for piece in pieces)


def expand_slowly(before, copies, literals):
    """The list of copies as docs/internals/format.md has it."""
    data, at, distance = bytearray(before), 0, 0
    while at < len(copies):
        count, at = unpack_varint(copies, at)
        change, at = unpack_varint(copies, at)
        length, at = unpack_varint(copies, at)
        data, literals = data + literals[:count], literals[count:]
        distance += -(change + 1) // 2 if change % 2 else change // 2
        for _ in range(length):
            data.append(data[-distance])
    return bytes(data[len(before) :] + literals)


@pytest.mark.parametrize("seed", range(12))
def test_any_stream_comes_back_through_a_small_window(seed):
    rng, copied = random.Random(seed), 0
    reach, largest = rng.randint(3000, 30_000), rng.randint(5000, 20_000)
    data = rng.randbytes(2500) * 12
    while len(data) < 100_000:
        size = rng.randint(1, 9000)
        earlier = data[-rng.randint(1, 2 * reach) :][:size]
        period = rng.randbytes(rng.randint(1, 99))
        data += rng.choice(
            [rng.randbytes(size), earlier, edited(earlier, rng, 500), (period * size)[:size]]
        )
    finder, window = RepeatFinder(reach, largest), Window(reach)
    while block := data[window.end :][: rng.choice([largest, rng.randint(1, largest)])]:
        copies, literals = finder.split(block)
        assert window.expand(copies, literals, len(block)) == block
        assert expand_slowly(data[: window.end], copies, literals) == block
        window.append(block)
        copied += len(block) - len(literals)
    assert copied > 1000


@pytest.mark.parametrize("first", [NOISE, prose(4 * BLOCK)], ids=["noise", "prose"])
def test_an_edited_copy_costs_little(first):
    data = first + edited(first, random.Random(1), 5000)
    options = {"long": True, "block_size": BLOCK, "fast": True}
    archive = lsazip.compress(data, threads=1, **options)
    assert len(archive) < 1.02 * len(lsazip.compress(first, **options))
    assert lsazip.compress(data, threads=3, **options) == archive
    assert lsazip.decompress(archive + archive, threads=3) == data + data


def test_without_repeats_only_the_header_grows(shared):
    log = (shared / "records" / "openstack.log").read_bytes()
    plain, long = (
        lsazip.compress(log, fast=True, block_size=200_000, long=n) for n in (False, True)
    )
    assert len(long) == len(plain) + 2 * 6  # and its copy in the table


def test_the_window_bounds_the_copies_and_counts_as_memory():
    near, far = (lsazip.compress(NOISE * 2, long=n, block_size=BLOCK) for n in (2**16, 2**28))
    assert len(near) > 2 * len(NOISE) and len(far) < 1.01 * len(NOISE)
    facts = summarize(io.BytesIO(far))
    assert facts["window_bytes"] == 2**28 < facts["memory_bytes"]
    assert lsazip.decompress(far, memlimit=facts["memory_bytes"]) == NOISE * 2
    with pytest.raises(lsazip.LimitError, match="window"):
        lsazip.decompress(far, memlimit=facts["memory_bytes"] - 1)
    with pytest.raises(lsazip.LimitError, match="window"):
        lsazip.Compressor(long=True, memlimit=2**28)


@pytest.mark.parametrize("long", [0, 27, 2**32 + 1])
def test_a_window_out_of_range(long):
    with pytest.raises(ValueError, match="64K to 4G"):
        lsazip.Compressor(long=long)


def test_seeking_gives_the_right_data():
    data = NOISE + edited(NOISE, random.Random(2), 7000)
    archive = lsazip.compress(NOISE[:5000]) + lsazip.compress(data, long=True, block_size=BLOCK) * 2
    data = NOISE[:5000] + data * 2
    file = lsazip.open(io.BytesIO(archive))
    for start in (350_000, 250_000, 790_000, 10, 660_000):
        file.seek(start)
        assert file.read(999) == data[start : start + 999]
        assert b"".join(read_data(io.BytesIO(archive), start=start)) == data[start:]


def test_salvage_also_loses_the_blocks_that_copy_from_a_lost_one(full_blocks):
    archive = lsazip.compress(NOISE * 2, long=True, block_size=BLOCK)
    second = len(b"".join(split(archive)[:2]))
    kept = NOISE[:BLOCK] + bytes(BLOCK) + NOISE[2 * BLOCK :]
    for at in (second + 1, second + 100):
        items = list(salvage(io.BytesIO(flip(archive, at)), fill_gaps=True))
        assert [i[:2] for i in items if isinstance(i, Lost)] == [(BLOCK, BLOCK), (5 * BLOCK, BLOCK)]
        assert b"".join(i for i in items if isinstance(i, bytes)) == kept * 2


def forged(numbers, literals=b"ab", start=WINDOW_64K):
    copies = b"".join(map(pack_varint, numbers))
    payload = bytes([len(copies), len(copies), len(literals)]) + copies + literals
    return seal(start, full(b"ab" * 50, 0x28, payload=payload))


def test_forged_copies_are_damage():
    assert lsazip.decompress(forged([2, 4, 98])) == b"ab" * 50
    lists = [[2, 6, 98], [2, 0, 98], [2, 3, 98], [2, 4, 99], [2, 4, 97], [3, 4, 97], [2, 4], []]
    lists += [[2, 4, 2**41], [2**62, 4, 1], [2, 2**41, 98], [2, 4, 0, 0, 0, 98]]
    for archive in [*map(forged, lists), forged([2, 4, 98], start=PLAIN)]:
        with pytest.raises(lsazip.DamagedError):
            lsazip.decompress(archive)
    with pytest.raises(lsazip.NewerVersionError, match="window"):
        lsazip.decompress(forged([2, 4, 98], start=header(pack_varint(2**40), 2, flags=2)))


@pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce the limit")
def test_a_long_window_takes_no_more_address_space_than_its_data():
    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

    data = prose(310_000) * 2
    archive = run("--long", "--fast", "-T1", input=data, preexec_fn=limit).stdout
    assert run("-dT1", input=archive, preexec_fn=limit).stdout == data
