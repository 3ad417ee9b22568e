"""A flush loses nothing, is read at once, and keeps the model."""

import io
import itertools
import os
import random
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from archive_kit import END, PLAIN, flip, full, head_of, prose, seal, small, split

import lsazip
from lsazip import FLUSH_BLOCK
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.reading import read_data
from lsazip.archive.salvage import Lost, salvage
from lsazip.codecs.one_pass.codec import OnePass

LINES = [b"12:00:%02d worker %d took job %d\n" % (n % 60, n % 3, 1000 + n) for n in range(300)]


def flushed(pieces, **options):
    """The bytes of each flush, and of the end."""
    compressor = lsazip.Compressor(**options)
    parts = [compressor.compress(piece) + compressor.flush(FLUSH_BLOCK) for piece in pieces]
    return [*parts, compressor.flush()]


def continuing(pieces, **options):
    frames = FrameReader(io.BytesIO(b"".join(flushed(pieces, **options))))
    return [frame.continues for frame in frames if frame.size]


def test_writes_the_documented_bytes():
    noise = random.Random(0).randbytes(620)
    first, line, piece = noise[:10], noise[10:20], noise[20:]
    start = [PLAIN, small(first, last=False)]
    assert b"".join(flushed([first])) == seal(*start, END)
    place = int.from_bytes(seal(*start)[-4:], "little"), len(noise)
    assert b"".join(flushed([first, line, piece])) == seal(
        *start,
        (10 << 7 | 10 << 1 | 1).to_bytes(2, "little") + line,
        (600 << 17 | 600 << 2 | 2).to_bytes(4, "little") + piece,
        full(line + piece, 0x18, payload=b"", size=0, place=place),
    )


@pytest.mark.parametrize("options", [{}, {"predictor": "kt"}, {"long": 2**16}, {"block_size": 999}])
def test_each_flush_decodes_as_soon_as_it_has_come(options):
    rng, text = random.Random(1), prose(200_000)
    sizes = [0, 1, 63, 64, 511, 512, 2048, 32_768, 0, *(rng.randrange(200) for _ in range(20))]
    pieces = [rng.choice([text[n : 2 * n], rng.randbytes(n), bytes(n)]) for n in sizes]
    decompressor = lsazip.Decompressor()
    for piece, part in zip([*pieces, b""], flushed(pieces, **options), strict=True):
        assert decompressor.decompress(part) == piece
    assert decompressor.eof


def test_a_flush_costs_at_most_eight_bytes_of_framing():
    rng = random.Random(2)
    pieces = [rng.randbytes(size) for size in (5, 1, 63, 64, 1000, 32_767)]
    framing = [len(part) - len(piece) for part, piece in zip(flushed(pieces), pieces, strict=False)]
    assert framing == [20, 6, 6, 8, 8, 8]


def test_a_flushed_log_is_smaller_than_under_gzip(shared):
    lines = (shared / "records" / "apache.log").read_bytes().splitlines(keepends=True)
    gzip = zlib.compressobj(9, wbits=31)
    theirs = sum(len(gzip.compress(line) + gzip.flush(zlib.Z_SYNC_FLUSH)) for line in lines)
    assert sum(map(len, flushed(lines))) < 0.8 * theirs


@pytest.mark.parametrize("size", [1000, 40_000])
def test_a_flush_keeps_the_model(size):
    first, second, _ = flushed([prose(size)] * 2)
    assert len(second) < len(first) / 10


def test_only_a_flush_is_continued_and_runs_are_bounded(monkeypatch):
    assert continuing([b"a" * 250, b"b" * 10], block_size=100) == [False, False, False, True]
    assert continuing([b"a" * 40] * 5, block_size=100) == [False, True, False, True, False]
    archive = b"".join(flushed([b"a" * 40] * 3))
    monkeypatch.setattr(OnePass, "largest_block", 100)
    assert continuing([b"a" * 40] * 3) == [False, True, False]
    with pytest.raises(lsazip.DamagedError, match="too long"):
        lsazip.decompress(archive)


def test_large_flushes_and_closing_keep_the_gain_of_the_level():
    text = prose(30_000).decode(errors="ignore")
    ours, foreign = io.BytesIO(), io.BytesIO()
    with lsazip.open(ours, "wt", encoding="utf-8", newline="") as file:
        file.write(text)
    with io.TextIOWrapper(lsazip.open(foreign, "wb"), "utf-8", newline="") as file:
        file.write(text)
    assert ours.getvalue() == lsazip.compress(text.encode())
    assert len(foreign.getvalue()) == len(ours.getvalue()) + 6
    title, body, _ = flushed([b"Title\n", text.encode()])
    assert len(body) <= len(ours.getvalue()) + 64
    assert continuing([title, bytes(2**20)], fast=True) == [False, False]


def test_every_cut_flip_loss_and_swap_is_caught_before_data_is_released():
    parts = flushed(LINES[:5])
    archive, data = b"".join(parts), b"".join(LINES[:5])
    wrong = [archive[:end] for end in range(len(archive))]
    wrong += [flip(archive, at, 1 << bit) for at in range(len(archive)) for bit in range(8)]
    wrong += [b"".join(order) for n in (5, 6) for order in itertools.permutations(parts, n)]
    for damaged in set(wrong) - {archive}:
        released = b""
        with pytest.raises(lsazip.DamagedError):
            for piece in read_data(io.BytesIO(damaged), 1):
                released += piece
        assert data.startswith(released)


def test_a_fault_in_a_run_is_found_at_its_end():
    frames = [frame[:-4] for frame in split(b"".join(flushed([b"first", b"\xfe\x01"])))]
    assert head_of(frames[2]) == (2, 2, 2)
    frames[2] = frames[2][:2] + b"no"
    with pytest.raises(lsazip.DamagedError, match="data does not match"):
        lsazip.decompress(seal(*frames))


def test_salvage_loses_the_rest_of_a_run_and_no_more():
    parts, data = flushed(LINES, block_size=100 * len(LINES[0])), b"".join(LINES)
    parts[130] = flip(parts[130], 1)
    items = list(salvage(io.BytesIO(b"".join(parts))))
    start, end = 130 * len(LINES[0]), 200 * len(LINES[0])
    assert [item[:2] for item in items if isinstance(item, Lost)] == [(start, end - start)]
    assert b"".join(i for i in items if isinstance(i, bytes)) == data[:start] + data[end:]


@pytest.mark.parametrize("mode", ["wt", "at"])
def test_what_was_flushed_survives_a_kill(tmp_path, mode):
    path = tmp_path / "log.lsz"
    script = f"""import logging, lsazip, os, sys
logging.basicConfig(stream=lsazip.open(sys.argv[1], "{mode}", newline=""), format="%(message)s")
for n in range(100): logging.error(n)
os._exit(0)"""
    subprocess.run([sys.executable, "-c", script, path], check=True, timeout=60)
    lines = b"%d\n" * 100 % tuple(range(100))
    assert lsazip.Decompressor().decompress(path.read_bytes()) == lines
    with pytest.warns(UserWarning, match="cut short"), lsazip.open(path, "a") as log:
        log.write(b"restarted")
    assert lsazip.decompress(path.read_bytes()) == lines + b"restarted"


def test_an_append_moves_no_flushed_line_that_follows_damage(tmp_path):
    path, parts = tmp_path / "log.lsz", flushed(LINES[:20])[:-1]
    for at in range(len(parts[10])):
        damaged = b"".join([*parts[:10], flip(parts[10], at), *parts[11:]])
        path.write_bytes(damaged)
        with pytest.warns(UserWarning, match="Nothing was moved"):
            lsazip.open(path, "a").close()
        assert path.read_bytes().startswith(damaged)


def test_a_failed_append_keeps_what_was_flushed(tmp_path):
    def fail_at_the_third(size):
        if size == 5:
            raise MemoryError

    path = tmp_path / "log.lsz"
    with pytest.raises(MemoryError), lsazip.open(path, "a", progress=fail_at_the_third) as log:
        for word in (b"one", b"two", b"three"):
            log.write(word)
            log.flush()
    assert lsazip.decompress(path.read_bytes()) == b"onetwo"


@pytest.mark.skipif(sys.platform == "win32", reason="needs select on a pipe")
@pytest.mark.parametrize("buffering", [0, -1])
def test_a_reader_of_a_pipe_waits_for_no_more_than_it_needs(buffering):
    pieces = [LINES[0], prose(70_000), LINES[1], bytes(2**20), LINES[2]]
    parts, (out, into) = flushed(pieces, fast=True), os.pipe()
    with (
        open(out, "rb", buffering) as source,  # noqa: PTH123
        ThreadPoolExecutor(1) as pool,
        open(into, "wb", 0) as sink,  # noqa: PTH123
    ):
        file = lsazip.open(source, threads=4)
        sink.write(parts[0][:3])
        for piece, part, following in zip(pieces, parts, parts[1:], strict=False):
            reading = pool.submit(file.read, len(piece))
            sink.write(part[3:] + following[:3])
            assert reading.result(timeout=30) == piece


def test_a_wrong_mode_loses_nothing():
    compressor = lsazip.Compressor()
    compressor.compress(b"kept")
    with pytest.raises(ValueError, match="FLUSH_BLOCK"):
        compressor.flush(0)
    assert lsazip.decompress(compressor.flush(compressor.FLUSH_FRAME)) == b"kept"


def test_at_the_fastest_level_only_short_flushes_go_on_with_the_model():
    compressor, text = lsazip.Compressor(fastest=True), prose(9000)
    pieces = [text[:99], text[99:199], text[199:5000], text[5000:]]
    archive = b"".join(compressor.compress(piece, lsazip.FLUSH_BLOCK) for piece in pieces)
    frames = [
        frame for frame in FrameReader(io.BytesIO(archive + compressor.flush())) if frame.size
    ]
    assert [frame.continues for frame in frames] == [False, True, False, False]
