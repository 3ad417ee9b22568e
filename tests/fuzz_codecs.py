"""Fuzz targets for the codecs that have ids, for flushed runs, and for copies."""

import io
import json
from contextlib import suppress
from functools import cache

import composite_kit
import fuzz_composite
from archive_kit import seal, split
from english_kit import STORY, keep_going
from fuzz_kit import mutated, no_refusal, odd_numbers, odd_text, within

import lsazip
from lsazip.archive.salvage import salvage
from lsazip.codecs import table

PUNCTUATION = [*(bytes([byte]) for byte in b'",;|\t\n\r\\-.:{}[]()0 '), b"9" * 30, b"\r\n", b"''"]


def odd_prose(rng):
    words = STORY.encode().split(b" ")
    chosen = odd_numbers(rng, round(3000 ** rng.random()), len(words))
    return b" ".join(words[n] for n in chosen)


def odd_table(rng):
    """Rows of numbers, times and words, as a table, JSON, SQL or a log."""
    n_rows, words = round(600 ** rng.random()), STORY.split()
    forms = [
        str,
        lambda n: f"{n / 100 - 3:.2f}",
        lambda n: f"{n:06d}",
        lambda n: f"{n / 1000:.18e}",
        lambda n: repr(n % 999 / (n % 97 + 1)),
        lambda n: f"{n * 2654435761 % 2**32:08x}",
        lambda n: f"2026-{n % 12 + 1:02d}-{n % 28 + 1:02d} {n % 24:02d}:{n % 60:02d}:07",
        lambda n: words[n % len(words)].strip('",'),
        lambda n: " ".join(words[n % 99 : n % 99 + 12]).replace(",", ""),
        lambda n: "",
    ]
    columns = [
        list(map(rng.choice(forms), odd_numbers(rng, n_rows, rng.choice([3, 500, 10**18]))))
        for _ in range(round(30 ** rng.random()))
    ]
    line = rng.choice(
        [
            *(separator.join for separator in ",\t;|"),
            lambda row: json.dumps(dict(zip(words, row, strict=False))),
            lambda row: f"INSERT INTO t VALUES{tuple(row)!r};",
            lambda row: " ".join(f"{key}={cell}" for key, cell in zip(words, row, strict=False)),
        ]
    )
    return "\n".join(map(line, zip(*columns, strict=True))).encode()


@cache
def composite_samples():
    return list(composite_kit.samples().values())


def odd_composite(rng):
    """A stretch of data that is cut up or respelled, or several."""
    pieces = rng.choices(composite_samples(), k=rng.choice([1, 1, 1, 3]))
    return b"".join(piece[rng.choice([0, rng.randrange(999)]) :][:30_000] for piece in pieces)


def odd_block(rng, name):
    usual = odd_prose if "english" in name else odd_table if "fields" in name else odd_text
    usual = odd_composite if "composite" in name else usual
    block = rng.choice([usual] * 4 + [odd_text, odd_table])(rng)
    for _ in range(rng.choice([0, 0, 1, 9])):
        block = mutated(rng, block, PUNCTUATION)
    return block or b"a"


def fuzz_codec(rng):
    """Odd data must come back. Then its payload is altered, or read as a block of another size."""
    entries = [entry for entry in table.CODECS[2:] if entry.name != "llm"]  # see fuzz_llm.py
    codec = table.by_id(rng.choice(entries).id).as_chosen()[0]
    block = odd_block(rng, codec.name)
    with no_refusal(), within(codec.memory(len(block))):
        payload = codec.encode(block, keep_going)
        assert payload is None or codec.decode(payload, len(block), keep_going) == block
    forged = mutated(rng, payload or rng.randbytes(200))
    if rng.random() < 0.2:
        forged = forged[: rng.randrange(30)] + rng.choice([rng.randbytes(3000), b"\xff" * 3000])
    size = rng.choice([len(block)] * 4 + [1, 2 * len(block), rng.randint(1, 60_000)])
    size = codec.largest_block if rng.random() < 0.003 else size
    with within(codec.memory(size)):
        assert len(codec.decode(forged, size, keep_going)) == size


def fuzz_stream(rng):
    """Flushes and long repeats must come back. Then a frame is altered under a sound check."""
    options = rng.choice([{}, {"long": 2**16}, {"long": 2**20, "block_size": 3000}])
    compressor, data, archive = lsazip.Compressor(fast=True, **options), b"", b""
    pieces = [odd_text(rng)[:5000] for _ in range(3)]
    with no_refusal():
        for piece in rng.choices(pieces, k=rng.randint(1, 9)):
            data, archive = data + piece, archive + compressor.compress(piece)
            if rng.random() < 0.5:
                archive += compressor.flush(lsazip.FLUSH_BLOCK)
        archive += compressor.flush()
        assert lsazip.decompress(archive) == data
    frames = [frame[:-4] for frame in split(archive)]
    at, change = rng.randrange(1, len(frames)), rng.randbytes(rng.randint(1, 3))
    frame = bytearray(frames[at])
    place = rng.randrange(len(frame))
    frame[place : place + len(change)] = change[: len(frame) - place]
    forged = seal(*frames[:at], bytes(frame), *frames[at + 1 :])
    with within(300 << 20):
        with suppress(lsazip.LsazipError):
            list(salvage(io.BytesIO(forged), 1))
        lsazip.decompress(forged)


TARGETS = [*[fuzz_codec] * 4, fuzz_stream, *fuzz_composite.TARGETS]
