"""Feeds altered and forged input to every parser and decoder, and odd data to the encoders.

A case depends only on the seed and its number. It fails on any error that is not an LsazipError,
on wrong data, and on too much time or memory. scripts/fuzz.py runs this under sanitizers.
"""

import argparse
import faulthandler
import io
import itertools
import random
import re
import struct
import sys
import tempfile
import time
import warnings
import zlib
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import fuzz_codecs
import fuzz_fastest
import fuzz_llm
import fuzz_stored
import fuzz_texts
import numpy as np
import table_kit
from archive_kit import (
    LAST,
    as_version_1,
    block,
    flip,
    full,
    head_of,
    header,
    is_note,
    prose,
    seal,
    split,
)
from frozen_kit import INDEX, contents, model_of, named
from fuzz_kit import mutated, no_refusal, odd_numbers, odd_text, within

import lsazip
from lsazip.archive.blocks import block_memory, codec_of
from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.reading import read_data
from lsazip.archive.salvage import Lost, salvage
from lsazip.archive.skipping import Query, searched_data
from lsazip.archive.summary import summarize
from lsazip.codecs import table
from lsazip.codecs.levels import choose_level
from lsazip.predictors.frozen import frame
from lsazip.text import count_files
from lsazip.varint import pack_varint

MOST_SECONDS = 300  # for one case: a full block takes a minute or two under sanitizers
RULES = (
    "laplace kt braess-sauer ristad good-turing good-turing absolute-discount add:beta=1e-12"
    " add:beta=1e12 lsa lsa lsa:pooling=off lsa:min-depth=0,max-depth=200 lsa:depth=0 lsa:depth=1"
    " lsa:depth=2 lsa:depth=8 lsa:depth=200"
    " kneser-ney kneser-ney:discount=0.99 witten-bell pitman-yor ppm ppm"
    " ppm:escape=c,update-exclusion=off"
)
CONTEXTS = ["chain", "all", "top:1", "top:50", "top:1000000", "online:1", "online:9"]
TABLES = [
    b'word,count\nthe,120\nof,61\n"a, b",7\nna\xc3\xafve,1\nTotal,189\n',
    b"Title\r\n\r\ncount;word\r\n1.200;der\r\n33;die\r\n1;das\r\n",
    b"    120 the\n     61 of\n      1 a b\n",
    b"120 the 1\n61 of 2\n1 a 3\n",
    b"120 1\n40 2\n24 3\n1 17\n",
    b"label\tp\nx\t0,25\ny\t7.5e-1\nz\t0%\n",
    "\ufeffw|n\né|3\nb|2\n".encode("utf-16-le"),
]
TABLE_PIECES = [
    *b'" , ; | - . % # e 0 nan inf 1e999 1e-999'.split(),
    *b"count word nr r total \xff \xc2\xb2 \xd9\xa3".split(),
    *(b"\n", b"\r", b"\t", b" ", b"\0", b"9" * 25, b"9" * 5000, b"x" * 140_000, b"\x1f\x8b\x08"),
]


def any_model(rng):
    """Keyword arguments of `compress`, but for the alphabet."""
    if rng.random() < 0.35:
        return {"predictor": rng.choice(["mix", "mix:effort=fast"])}
    if rng.random() < 0.05:
        return {"predictor": "ctw", "order": rng.choice([0, 2, 32])}
    contexts = rng.choice([None, None, "chain", *CONTEXTS])
    order = rng.choice([1, 2, 3, 8, 32]) if contexts in ("chain", "all") else None
    return {"predictor": rng.choice(RULES.split()), "order": order, "contexts": contexts}


@cache
def samples():
    """The codec, data and payload of each small coded block in tests/frozen, and of tables."""
    found = []
    for name in (name for name in named("good", ".lsz") if not name.startswith("good-2-")):
        _, first, *_ = FrameReader(io.BytesIO(contents(name)))
        if (codec := codec_of(first)) and first.size < 50_000:
            data = lsazip.decompress(contents(name))[: first.size]
            share = 8 if codec.name.startswith("mix") else 1
            found += [(codec, data, first.payload)] * share
    rows, series = table_kit.orders(60), table_kit.hourly(300)
    for data in (table_kit.as_json(rows), table_kit.as_csv(series), table_kit.log(99)):
        codec = table.by_name("fields")
        found += [(codec, data, codec.encode(data, lambda: None))] * 4
    return found


def read_forged(codec, data, payload, size):
    archive = seal(header(codec.name.encode()), block(data, LAST, payload, size))
    with within(block_memory(codec, size)):
        assert lsazip.decompress(archive) == data


@cache
def containers():
    """Small archives with every form of frame, and their data."""
    data = prose(700) + random.Random(0).randbytes(300) + prose(700)
    compressor, flushed = lsazip.Compressor(fast=True, block_size=900), b""
    for piece in data.splitlines(keepends=True):
        flushed += compressor.compress(piece) + compressor.flush(lsazip.FLUSH_BLOCK)
    archives = [contents(f"good-{name}.lsz") for name in ("short-blocks", "stored", "empty")]
    archives += [contents("good-fast-bytes.lsz"), flushed + compressor.flush()]
    for options in (
        {},
        {"block_size": 400},
        {"block_size": 600, "index": True},
        {"predictor": "kt", "block_size": 999},
    ):
        archives.append(lsazip.compress(data, **options))
    archives.append(lsazip.compress(data * 4, fast=True, long=2**16, block_size=2500))
    return [(archive, lsazip.decompress(archive)) for archive in archives]


def resealed(rng, frame):
    """An altered frame, whose head keeps a sound check if it had one."""
    frame, checked = mutated(rng, frame), 24 if frame[0] & 0x40 else 12
    if frame and frame[0] & 7 == 4:
        check = struct.pack("<I", zlib.crc32(frame[:checked]))
        return frame[:checked] + check + frame[checked + 4 :]
    return frame


def fuzz_container(rng):
    """Altered frames, with or without sound checks, read in every way that there is."""
    original, _ = rng.choice(containers())
    frames = [frame[:-4] for frame in split(original)]
    at = rng.randrange(len(frames))
    words = [
        b" order=33",
        b" order=2 contexts=all",
        b":depth=1",
        b" alphabet=0",
        b"lsa",
        b"=",
        b" ",
    ]
    model = mutated(rng, b"mix", words)[:250]
    archive = rng.choice(
        [
            mutated(rng, original),
            seal(*frames[:at], resealed(rng, frames[at]), *frames[at + 1 :]),
            seal(*rng.choices(frames, k=3)),
            seal(header(model, original[5], rng.choice([0, 0, 1, 2])), *frames[1:]),
        ]
    )
    decompressor, step, pieces = lsazip.Decompressor(), rng.randint(1, 900), []
    with suppress(lsazip.LsazipError, EOFError):
        for start in range(0, len(archive), step):
            pieces.append(decompressor.decompress(archive[start : start + step]))
    with suppress(lsazip.LsazipError):
        list(salvage(io.BytesIO(archive), 1))
    with suppress(lsazip.LsazipError):
        part = b"".join(read_data(io.BytesIO(archive), start=step))
    with suppress(lsazip.LsazipError):
        lsazip.open(io.BytesIO(archive), shard=(1, 3)).read()
    with suppress(lsazip.LsazipError):
        list(searched_data(io.BytesIO(archive), BlockDecoder(1), Query([b"the"])))
    data = lsazip.decompress(archive)
    assert data.startswith(b"".join(pieces)) and part == data[step:]
    assert summarize(io.BytesIO(archive))["original_bytes"] == len(data)


def fuzz_note(rng):
    """A table or a filter with an altered payload, and with sound lengths and checks."""
    original = contents(rng.choice(named("good-2-notes", ".lsz")))
    frames = [frame[:-4] for frame in split(original)]
    at = rng.choice([at for at, frame in enumerate(frames) if at and is_note(frame)])
    note, start = frames[at], head_of(frames[at]).length
    numbers = [pack_varint(2**bits - 1) for bits in (1, 7, 24, 32, 62)]
    payload = mutated(rng, note[start : start + 40], numbers) + note[start + 40 :]
    if at == len(frames) - 1:  # the table ends with its own length
        payload = payload[:-4] + struct.pack("<I", len(payload[:-4]) + 4)
    frames[at] = full(b"", note[0], note[4], payload, place=struct.unpack_from("<IQ", note, 12))
    archive = seal(*frames)
    with within(2**26):
        with suppress(lsazip.LsazipError):
            lsazip.open(io.BytesIO(archive), shard=(rng.randrange(3), 3), threads=1).read()
        with suppress(lsazip.LsazipError):
            list(read_data(io.BytesIO(archive), start=rng.randrange(20_000)))
        list(searched_data(io.BytesIO(archive), BlockDecoder(1), Query([b"Kelvin_2"], before=1)))


def fuzz_salvage(rng):
    """After accidents, salvage gives only true data, and at its true offset while it knows that."""
    archive, data = rng.choice(containers())
    damaged = rng.choice([mutated(rng, archive), flip(archive, rng.randrange(len(archive)))])
    offset, losses = 0, 0
    for item in salvage(io.BytesIO(damaged), 1):
        if isinstance(item, Lost):
            losses += 1
            offset = None if None in (offset, item.size) else offset + item.size
        elif offset is None:
            assert item in data
        else:
            # An end that is repeated is just what a second copy would leave if it lost its start.
            assert item == (data * 7)[offset : offset + len(item)]
            offset += len(item)
    assert losses or offset == len(data)
    lsazip.decompress(damaged)


def fuzz_append(rng):
    """Whatever a file ends with, an append loses none of its bytes, and salvage finds the new."""
    archive, data = rng.choice(containers())
    cut = rng.randrange(len(archive))
    torn_ends = [archive[:cut], archive[:cut] + bytes(99)]
    before = rng.choice([*torn_ends * 2, *[mutated(rng, archive)] * 3, data])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log")).write_bytes(before)
        with lsazip.open(path, "a", fast=True) as file:
            file.write(b"new")
        after, torn = path.read_bytes(), b"".join(map(Path.read_bytes, path.parent.glob("*.torn")))
    assert before.endswith(torn) and after.startswith(before[: len(before) - len(torn)])
    if before == archive[:cut]:
        with no_refusal():
            assert data.startswith(lsazip.decompress(after).removesuffix(b"new"))
    assert b"new" in salvage(io.BytesIO(after), 1)


def fuzz_altered_block(rng):
    codec, data, payload = rng.choice(samples())
    size = rng.choice([len(data)] * 4 + [len(data) - 1, 2 * len(data)])
    read_forged(codec, data, mutated(rng, payload), size)


def fuzz_foreign_block(rng):
    """A payload under another model and size, or one that is all noise."""
    _, data, payload = rng.choice(samples())
    alphabet = rng.choice([None, None, 1, 2, 700, 10**6, 2**32])
    options = any_model(rng)
    alphabet = None if options["predictor"] == "ctw" else alphabet
    codec = choose_level(**options, alphabet=alphabet).codecs[-1]
    if codec.name.startswith(("mix", "ctw")):
        payload = payload[: rng.randrange(20)] + rng.randbytes(rng.randrange(3000))
    else:
        # Sound counts and spellings behind a token stream of noise.
        payload = rng.choice(
            [p for s, _, p in samples() if s.name.split()[0] == "kt" and p[0] > 127]
        )
        rest = payload[2 + (payload[0] & 127) + (payload[1] << 7) :]
        tokens = bytes([0 if alphabet else rng.randint(1, 32)])
        tokens += mutated(rng, rng.choice([rng.randbytes(6000), bytes(6000), b"\xff" * 6000]))
        payload = pack_varint(len(tokens)) + tokens + rest
    size = codec.largest_block if rng.random() < 0.003 else rng.randint(15_000, 60_000)
    read_forged(codec, data, payload, size)


def fuzz_odd_archive(rng):
    """Odd data must come back, and then its payload is altered too."""
    data = odd_text(rng)
    options = any_model(rng)
    codec = choose_level(**options).codecs[-1]
    with within(block_memory(codec, len(data))):
        archive = as_version_1(data, **options)
    with no_refusal():
        assert lsazip.decompress(archive) == data
    read_forged(codec, data, mutated(rng, split(archive)[1][13:-4]), len(data))


def read_forged_stream(rng, stream, model):
    body = mutated(rng, stream[:-3])
    ids = lsazip.decode(
        body + frame.seal(body, model.settings, model.tokens), model, max_tokens=50_000
    )
    assert ids.size == 0 or int(ids.max()) < model.alphabet
    assert struct.pack("<I", zlib.crc32(ids.astype("<u4"))) in body


def fuzz_altered_stream(rng):
    name = rng.choice(named("good", ".stream") + named("good-mix", ".stream") * 5)
    read_forged_stream(rng, contents(name), model_of(INDEX[name]))


def fuzz_odd_stream(rng):
    options, alphabet = any_model(rng), rng.choice([1, 2, 9, 17, 300, 10**5, 2**32])
    spec = options.pop("predictor")
    alphabet = min(alphabet, 2**21) if spec == "ctw" else alphabet
    model = lsazip.predictor(spec, alphabet, **options)
    if rng.random() < 0.3:
        model.extend(odd_numbers(rng, rng.randint(1, 2000), alphabet))
    if not model.order and not model.two_pass and spec != "ctw" and rng.random() < 0.3:
        model.update(rng.randrange(alphabet), round(2 ** (47 * rng.random())))
    ids = odd_numbers(rng, round(10_000 ** rng.random()), alphabet)
    with no_refusal():
        stream = lsazip.encode(np.array(ids, np.uint32), model)
        assert lsazip.decode(stream, model).tolist() == ids
    read_forged_stream(rng, stream, model)


def fuzz_count_file(rng):
    table = rng.choice(TABLES)
    for _ in range(rng.randint(1, 3)):
        table = mutated(rng, table, TABLE_PIECES) or table
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        path.write_bytes(table)
        count_files.looks_like_counts(table[:4096].decode("latin-1"))
        with suppress(lsazip.LsazipError):
            assert all(0 <= weight < np.inf for weight in count_files.read_weights(path).weights)
        kind = rng.choice(["counts", "counts", "nhist", "nr"])
        columns = rng.choice([None] * 4 + ["word,count", "count,word", "r,nr"])
        counts = count_files.read_counts(path, kind, columns).counts
        assert all(isinstance(count, int) and count >= 0 for count in counts)


TARGETS = [
    *[fuzz_container, fuzz_count_file] * 3,
    *[fuzz_altered_block, fuzz_foreign_block, fuzz_altered_stream, fuzz_salvage] * 2,
    fuzz_note,
    fuzz_append,
    fuzz_odd_archive,
    fuzz_odd_stream,
    *fuzz_codecs.TARGETS,
    *fuzz_fastest.TARGETS,
    *fuzz_stored.TARGETS,
    *fuzz_llm.TARGETS,
    *fuzz_texts.TARGETS,
]


def run_case(seed, number):
    """The target's name, and whether its input was refused."""
    target = TARGETS[number % len(TARGETS)]
    try:
        with warnings.catch_warnings(action="ignore"), fuzz_llm.without_downloads():
            target(random.Random(f"{seed} {number}"))
    except lsazip.LsazipError:
        return target.__name__, True
    return target.__name__, False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--case", type=int, help="run only this one")
    parser.add_argument("--only", default="", help="a pattern for the names of the targets to run")
    arguments = parser.parse_args()
    samples()
    ignored = []  # such as a failed bounds check in a function that cannot raise
    sys.unraisablehook = ignored.append
    outcomes, end = Counter(), time.process_time() + arguments.seconds
    for number in itertools.count() if arguments.case is None else [arguments.case]:
        if not re.search(arguments.only, TARGETS[number % len(TARGETS)].__name__):
            continue
        print(f"\rseed {arguments.seed}, case {number} ", end="", flush=True)  # survives a crash
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
        outcomes[run_case(arguments.seed, number)] += 1
        assert not ignored, ignored[0]
        if time.process_time() > end:
            break
    print(f"\nno faults in {outcomes.total():,} cases")
    for name in sorted({name for name, _ in outcomes}):
        print(f"  {name}: {outcomes[name, False]:,} read, {outcomes[name, True]:,} refused")


if __name__ == "__main__":
    main()
