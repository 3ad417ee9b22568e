"""compress, decompress, Compressor and Decompressor."""

import array
import lzma
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from archive_kit import prose, split

import lsazip
from lsazip.codecs.levels import Level, choose_level

MODELS = [
    {},
    {"fast": True},
    {"predictor": "lsa"},
    {"predictor": "lsa:depth=22", "order": 2},
    {"predictor": "add:beta=0.1", "contexts": "all"},
    {"predictor": "kt", "contexts": "top:20"},
    {"predictor": "ristad", "contexts": "online"},
    {"predictor": "good-turing", "alphabet": 100_000},
]


@pytest.mark.parametrize("model", MODELS[:3], ids=str)
def test_every_short_length(model):
    text, noise = prose(300), random.Random(0).randbytes(300)
    for size in range(301):
        for data in (text[:size], noise[:size], b"a" * size):
            assert lsazip.decompress(lsazip.compress(data, **model)) == data


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_every_kind_of_model_shrinks_text(model):
    data = prose(30_000)
    archive = lsazip.compress(data, **model)
    assert len(archive) < len(data) / 2
    assert lsazip.decompress(archive) == data


@pytest.mark.parametrize(("extra", "frames"), [(-1, 1), (0, 1), (1, 3)])
def test_around_the_real_block_size(extra, frames):
    size = choose_level().largest_block + extra
    line = b"pneumonoultramicroscopicsilicovolcanoconiosis antidisestablishmentarianism\n"
    data = (line * (size // len(line) + 1))[:size]
    archive = lsazip.compress(data)
    assert len(split(archive)) == 1 + frames
    assert lsazip.decompress(archive) == data


@pytest.mark.parametrize("size", [499, 500, 501, 1000, 4321])
def test_the_archive_depends_on_neither_threads_nor_pieces(small_blocks, size):
    data = prose(size)
    expected = lsazip.compress(data, threads=1)
    for threads, step in [(1, 1), (2, 7), (3, 500), (8, 501), (None, 9999)]:
        compressor = lsazip.Compressor(threads=threads)
        pieces = [compressor.compress(data[at : at + step]) for at in range(0, size, step)]
        assert b"".join(pieces) + compressor.flush() == expected
        assert lsazip.decompress(expected, threads=threads) == data


@pytest.mark.parametrize("peer", [False, True], ids=["lsazip", "lzma"])
@pytest.mark.parametrize("step", [1, 13, 10_000])
@pytest.mark.parametrize("max_length", [-1, 1, 77, 500])
def test_the_decompressor_keeps_the_contract_of_lzma(small_blocks, peer, step, max_length):
    data = prose(1500)
    stream = (lzma if peer else lsazip).compress(data) + b"what follows"
    decompressor = lzma.LZMADecompressor() if peer else lsazip.Decompressor()
    result, at = b"", 0
    while not decompressor.eof:
        assert decompressor.unused_data == b""
        piece = stream[at : at + step] if decompressor.needs_input else b""
        assert piece or not decompressor.needs_input
        at += len(piece)
        output = decompressor.decompress(piece, max_length)
        assert max_length < 0 or len(output) <= max_length
        result += output
    assert result == data
    assert decompressor.unused_data + stream[at:] == b"what follows"
    assert not decompressor.needs_input
    with pytest.raises(EOFError):
        decompressor.decompress(b"")


def test_progress_counts_finished_blocks(small_blocks):
    sizes = []
    lsazip.compress(prose(1200), threads=2, progress=sizes.append)
    assert sorted(sizes) == [200, 500, 500]


def test_max_length_zero_holds_the_data_back():
    decompressor = lsazip.Decompressor()
    assert decompressor.decompress(lsazip.compress(b"held"), max_length=0) == b""
    assert not decompressor.needs_input and not decompressor.eof
    assert decompressor.decompress(b"") == b"held"
    assert decompressor.eof


def test_a_decompressor_stays_failed(small_blocks):
    head, first, second, third, _ = split(lsazip.compress(prose(1500)))
    decompressor = lsazip.Decompressor()
    for piece in (head + first + third, second, third, b""):
        with pytest.raises(lsazip.DamagedError):
            decompressor.decompress(piece)
    assert not decompressor.eof


def test_a_compressor_that_lost_a_block_never_ends_its_archive(small_blocks, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    compressor = lsazip.Compressor(threads=1)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Level, "encode", exhausted)
        compressor.compress(prose(600))
    with pytest.raises(ValueError, match="earlier failure"):
        compressor.flush()


def test_a_flushed_compressor_takes_no_more():
    compressor = lsazip.Compressor()
    compressor.flush()
    with pytest.raises(ValueError, match="flushed"):
        compressor.compress(b"late")


def test_joined_archives_decode_in_full():
    parts = [prose(900), b"", prose(700, seed=1)]
    joined = b"".join(lsazip.compress(p, **m) for p, m in zip(parts, MODELS, strict=False))
    assert lsazip.decompress(joined) == b"".join(parts)


def test_any_buffer_is_data():
    numbers = array.array("I", range(200))
    archive = lsazip.compress(numbers)
    assert lsazip.decompress(memoryview(bytearray(archive))) == numbers.tobytes()


@pytest.mark.parametrize("wrong", ["text", None, 5])
def test_other_things_are_not(wrong):
    compressor = lsazip.Compressor()
    for call in (lsazip.decompress, compressor.compress, lsazip.Decompressor().decompress):
        with pytest.raises(TypeError):
            call(wrong)
    assert lsazip.decompress(compressor.flush()) == b""


@pytest.mark.parametrize(
    "options",
    [
        {"predictor": "empirical-bayes"},
        {"predictor": "oracle"},
        {"predictor": "lsa", "fast": True},
        {"threads": -1},
        {"memlimit": -1},
    ],
)
def test_wrong_options(options):
    with pytest.raises(ValueError):
        lsazip.Compressor(**options)


def test_threads_may_share_a_compressor(small_blocks):
    compressor = lsazip.Compressor(threads=2)
    line = prose(70)
    with ThreadPoolExecutor(4) as pool:
        pieces = list(pool.map(compressor.compress, [line] * 200))
    size = sum(map(len, pieces)) + len(compressor.flush())
    assert size == len(lsazip.compress(line * 200))
