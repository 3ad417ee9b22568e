"""Blocks that end with a line, the table of them, and shards."""

import io
import random
from itertools import accumulate, pairwise

import pytest
from archive_kit import as_version_1, flip, head_of, is_note, prose, split, watch_decoding
from frozen_kit import contents, named

import lsazip
from lsazip.archive.block_table import unpack_table
from lsazip.archive.salvage import Lost, salvage
from lsazip.archive.transfer import CountedSource

LOG = b"".join(b"GET /page/%d %s\n" % (n, b"x" * (n * n % 37)) for n in range(900))


def sizes_of(archive):
    return [head_of(frame).size for frame in split(archive)[1:] if not is_note(frame)]


def flushed(data, **options):
    target = io.BytesIO()
    with lsazip.open(target, "w", **options) as file:
        for line in data.splitlines(keepends=True):
            file.write(line)
            file.flush()
    return target.getvalue()


def shards(archive, count):
    return [lsazip.open(io.BytesIO(archive), shard=(i, count)).read() for i in range(count)]


@pytest.mark.parametrize("options", [{"preset": 0}, {"fast": True}, {}, {"best": True}], ids=str)
def test_the_table_tells_each_block_and_blocks_end_with_a_line(options):
    archive = lsazip.compress(LOG, block_size=5000, **options)
    _, *blocks, table = split(archive)
    ends = list(accumulate(sizes_of(archive), initial=0))
    lines = [LOG[start:end].count(b"\n") for start, end in pairwise(ends)]
    expected = zip(map(len, blocks), sizes_of(archive), lines, [True] * 99, strict=False)
    assert unpack_table(table[28:-4]) == (b"", list(expected))
    assert all(LOG[end - 1] == ord("\n") for end in ends[1:])


def test_a_line_that_is_too_long_is_cut():
    assert sizes_of(lsazip.compress(b"a\n" + b"b" * 1500, block_size=1000)) == [1000, 502]


def test_blocks_do_not_depend_on_the_pieces_that_data_comes_in():
    rng, expected = random.Random(0), lsazip.compress(LOG, "kt", block_size=3000)
    for _ in range(20):
        compressor = lsazip.Compressor("kt", block_size=3000)
        cuts = [0, *sorted(rng.sample(range(len(LOG)), rng.randrange(30))), len(LOG)]
        pieces = [LOG[start:end] for start, end in pairwise(cuts)]
        kinds = rng.choices([bytes, bytearray, lambda p: memoryview(b"?" + p)[1:]], k=len(pieces))
        parts = [compressor.compress(kind(p)) for kind, p in zip(kinds, pieces, strict=True)]
        assert b"".join(parts) + compressor.flush() == expected


def test_a_table_costs_at_most_32_bytes_a_block_and_nothing_for_flushed_lines():
    noise = random.Random(0).randbytes(11 << 20)
    assert len(split(lsazip.compress(noise, "mix:effort=fast"))[-1]) <= 2 * 32
    assert not any(map(is_note, split(flushed(LOG))))
    rows = unpack_table(split(flushed(LOG, block_size=10_000))[-1][28:-4])[1]
    assert (len(rows), sum(row.lines for row in rows)) == (-(-len(LOG) // 10_000), 900)


def test_a_seek_reads_only_tables_and_its_block():
    data = random.Random(0).randbytes(2_000_000)
    source = CountedSource(
        io.BytesIO(2 * lsazip.compress(data, "mix:effort=fast", block_size=70_000))
    )
    with lsazip.open(source) as file:
        assert file.seek(-5, io.SEEK_END) == 2 * len(data) - 5
        assert (file.read(), file.seek(1_000_000), file.read(5)) == (
            data[-5:],
            1_000_000,
            data[1_000_000:1_000_005],
        )
    assert source.size < 400_000


def test_damage_to_a_table_is_reported_and_loses_nothing():
    data = LOG[:600]
    archive = lsazip.compress(data, "kt", block_size=250)
    for at in range(len(archive) - len(split(archive)[-1]), len(archive)):
        for damaged in (flip(archive, at, 1 << at % 8), archive[:at]):
            with pytest.raises(lsazip.DamagedError):
                lsazip.decompress(damaged)
            with lsazip.open(io.BytesIO(damaged)) as file:
                assert (file.seek(300), file.read(9)) == (300, data[300:309])
            *blocks, loss = salvage(io.BytesIO(damaged))
            assert b"".join(blocks) == data and isinstance(loss, Lost) and not loss.size


KINDS = {
    "table": lambda data: lsazip.compress(data, "kt", block_size=700),
    "index": lambda data: lsazip.compress(data, "kt", block_size=700, index=True),
    "one block": lambda data: lsazip.compress(data, "kt"),
    "version 1": lambda data: as_version_1(data, predictor="kt", block_size=2500),
    "long": lambda data: lsazip.compress(data, "kt", block_size=2500, long=2**16),
    "flushed": lambda data: flushed(data, predictor="kt", block_size=1500),
    "joined": lambda data: b"".join(
        lsazip.compress(data[at : at + 2000], "kt", block_size=700) + bytes(at == 0)
        for at in range(0, len(data) + 1, 2000)
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_shards_give_each_line_once(kind):
    rng = random.Random(0)
    odd = b"".join(b"y" * rng.choice([0, 0, 5, 90, 1900]) + b"\n" for _ in range(25))
    for data in (LOG[:9000], prose(7000), odd, b"\n" * 50, b"no end", b""):
        archive = KINDS[kind](data)
        for count in (1, 2, 3, 7, 23):
            parts = shards(archive, count)
            assert b"".join(parts) == data
            assert all(part.endswith(b"\n") for part in [*filter(None, parts)][:-1])


@pytest.mark.parametrize("name", named("good-2-notes"))
def test_the_frozen_tables_lead_to_the_right_data(name):
    archive = contents(name)
    data, parts = lsazip.decompress(archive), shards(archive, 3)
    assert b"".join(parts) == data
    assert all(part.endswith(b"\0\n" if "wide" in name else b"\n") for part in parts[:-1])
    with lsazip.open(io.BytesIO(archive)) as file:
        assert file.seek(0, io.SEEK_END) == len(data)
        for at in range(len(data) - 9, 0, -2500):
            assert (file.seek(at), file.read(9)) == (at, data[at : at + 9])


def test_shards_are_even_and_decode_no_block_twice(monkeypatch):
    offsets = []
    archive = lsazip.compress(LOG, "kt", block_size=1000)
    watch_decoding(monkeypatch, lambda frame: offsets.append(frame.offset))
    assert all(abs(len(part) - len(LOG) / 4) < 1000 for part in shards(archive, 4))
    assert offsets == list(accumulate(sizes_of(archive)[:-1], initial=0))


@pytest.mark.parametrize("shard", [(2, 2), (-1, 2), (0, 0)])
def test_a_shard_out_of_range(shard):
    with pytest.raises(ValueError, match="from 0 to n - 1"):
        lsazip.open(io.BytesIO(), shard=shard)


# In UTF-16 these hold the byte 10, and pairs of them hold both bytes of a line feed.
WIDE = "".join(f"{n} " + "\u4e0a\u0a0a\u4e00\u0a05\U0001f60a" * (n % 9) + "\n" for n in range(70))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_shards_of_wide_text_hold_whole_lines(kind, encoding):
    for text in (WIDE, "\ufeff" + WIDE):
        archive = KINDS[kind](text.encode(encoding))
        for count in (2, 7):
            parts = [part.decode(encoding) for part in shards(archive, count)]
            assert "".join(parts) == text
            assert all(part.endswith("\n") and len(part) < 2 * len(text) / count for part in parts)


@pytest.mark.parametrize(
    ("written", "read"),
    [(name, name) for name in ("utf-16", "utf-32", "utf-16-be", "utf-8-sig", "gb18030")]
    + [("utf-16-be", "utf-16")],
)
def test_shards_in_text_mode_follow_their_encoding(written, read):
    for text in ("\u4e0a" + WIDE, "a\n"):
        data = ("\ufeff" * (written != read) + text).encode(written)
        archive = lsazip.compress(data, "kt", block_size=333)
        files = (
            lsazip.open(io.BytesIO(archive), "rt", encoding=read, shard=(i, 9)) for i in range(9)
        )
        assert [line for file in files for line in file] == text.splitlines(keepends=True)


def test_no_block_of_wide_text_ends_within_a_character():
    archive = lsazip.compress(WIDE.encode("utf-16"), "kt", block_size=400)
    assert set(sizes_of(archive)[:-1]) == {400}


def test_the_modes_and_the_level_of_zstd():
    compressor, target = lsazip.Compressor(compresslevel=2), io.BytesIO()
    packet = compressor.compress(b"one", compressor.FLUSH_BLOCK)
    assert lsazip.Decompressor().decompress(packet) == b"one"
    packet += compressor.compress(b"two", mode=compressor.FLUSH_FRAME)
    assert lsazip.decompress(packet) == b"onetwo"
    with lsazip.open(target, "w", compresslevel=2) as file:
        for _ in range(2):
            file.write(LOG)
            file.flush(file.FLUSH_FRAME)
    assert target.getvalue() == 2 * lsazip.compress(LOG, preset=2)
    with pytest.raises(ValueError, match="only one"):
        lsazip.compress(b"", preset=1, compresslevel=9)
