"""The frozen files for release 0.2.0's formats: container 2, its codecs, and stored files."""

import random
import struct
import textwrap
from functools import partial

import table_kit
from archive_kit import END, PLAIN, flip, full, seal, small, split
from english_kit import STORY
from frozen_kit import FOLDER, INDEX, dictionary_of, read, sha256
from sample_kit import numbers, repetitive, varied

import lsazip
from lsazip.priors.prior import Kind, Prior

TABLE_WORDS, PLAIN_WORDS, PRIOR = "good-2-table.lsd", "good-2-words.lsd", "good-2-tiny.prior"
LEVELS = {"fast": {"fast": True}, "default": {}, "best": {"best": True}}


def english(n_words):
    """The story's words in another order, with oddities, typed in several ways."""
    words = STORY.split() + varied(300, 200).decode(errors="ignore").split()[:150]
    chosen = [words[n] for n in numbers(n_words, len(words))]
    paragraphs = [" ".join(chosen[start : start + 70]) for start in range(0, n_words, 70)]
    wrapped = "\r\n\r\n".join(textwrap.fill(each, 66, initial_indent="  ") for each in paragraphs)
    curly = STORY.replace("'", "’").replace("--", "—").replace('"', "”") + "… ``Yes'' ..."
    return "\n".join([STORY, wrapped, curly]).encode()


def rows(count):
    return table_kit.as_csv(table_kit.orders(count)).splitlines(keepends=True)


def archives():
    """Name, data, and the options of `compress`."""
    text, draw = varied(2700, 1500), random.Random(0)
    yield "empty", b"", {}
    yield "stored", draw.randbytes(300), {}
    yield "small", text[:900], {"predictor": "mix"}
    yield "placed", text + draw.randbytes(5000), {"fast": True, "block_size": 4000}
    yield "named-model", text, {"predictor": "lsa", "order": 2}
    yield "long", repetitive(text, 400_000), {"long": 1 << 20, "block_size": 100_000}
    yield "one-pass", text, {"predictor": "one-pass"}
    deep = {"predictor": "deep"}
    yield "deep-bytes", text[:6000], deep
    yield "deep-words", varied(25_000, 3000), deep
    yield "deep-binary", b"".join(struct.pack("<IHB", n * n, n // 9, 1) for n in range(900)), deep
    yield "deep-noise", bytes(draw.choices(range(48, 112), k=4000)), deep
    yield "deep-full-block", repetitive(text, 10 << 20), deep
    for name, predictor in {"english": "english", "english-best": "english:effort=best"}.items():
        yield f"{name}-short", STORY.encode()[:200], {"predictor": predictor}
        yield name, english(4000), {"predictor": predictor}
        yield f"{name}-own-words", varied(6000, 3000), {"predictor": predictor}
        yield f"{name}-full-block", repetitive(english(4000), 10 << 20), {"predictor": predictor}
    orders = table_kit.orders(500)
    tables = {
        "csv": table_kit.as_csv(orders),
        "json": table_kit.as_json(orders),
        "dump": table_kit.as_dump(orders),
        "copy": table_kit.as_copy(orders),
        "notes": table_kit.as_csv(table_kit.notes(1500), delimiter=";", lineterminator="\r\n"),
        "hourly": table_kit.as_csv(table_kit.hourly(2000)),
        "rates": table_kit.as_csv(table_kit.rates(400)),
        "floats": table_kit.as_csv(table_kit.floats(400)),
        "log": table_kit.log(800),
        "ragged": table_kit.damaged(table_kit.as_csv(table_kit.orders(1500)), draw, 60),
    }
    for level, options in LEVELS.items():
        for name, data in tables.items():
            yield f"fields-{level}-{name}", data, options
    yield "fields-large", repetitive(table_kit.log(3000), 3 << 20), {}


def flushed(pieces, **options):
    compressor = lsazip.Compressor(**options)
    blocks = (compressor.compress(each) + compressor.flush(lsazip.FLUSH_BLOCK) for each in pieces)
    return b"".join(blocks) + compressor.flush()


def tiny_prior():
    from lsazip.codecs.english.trainer.train import USUAL, train

    return train([varied(12_000, 300)], USUAL, 3, lambda _: None).to_bytes()


def stored_files():
    """Name, a function that makes the bytes, and the kind."""

    def dictionary(samples):
        return lsazip.Dictionary.train(samples, max_size=50_000).prior.to_bytes()

    def model(**options):
        return lsazip.train(english(600).decode().splitlines(), **options).prior.to_bytes()

    yield TABLE_WORDS, partial(dictionary, rows(400)), "dictionary"
    yield PLAIN_WORDS, partial(dictionary, english(4000).splitlines()), "dictionary"
    yield PRIOR, tiny_prior, "dictionary"
    for name, options in {
        "words": {},
        "quantized": {"quantize": True, "prune": 1, "min_count": 2, "lowercase": True},
        "bytes": {"tokens": "bytes", "order": 2, "predictor": "kneser-ney"},
        "unigrams": {"tokens": "whitespace", "order": 0},
    }.items():
        yield f"good-2-{name}.lsm", partial(model, **options), "language model"


def with_dictionaries():
    """Name, bytes and facts, for what needs a stored file."""
    text = varied(300, 200)
    odd = [b"", b"\r\n", random.Random(0).randbytes(40), english(4000), b"01" * 9000, text[:300]]
    for name, source, records in [
        ("table", TABLE_WORDS, rows(440)[400:]),
        ("words", PLAIN_WORDS, STORY.encode().splitlines()),
        ("prior", PRIOR, varied(12_000, 300).splitlines(keepends=True)[9:30]),
        ("english", "english", STORY.encode().splitlines()),
    ]:
        facts = {"dictionary": source}
        dictionary = dictionary_of(facts)
        blobs = dictionary.compress_many(records + odd)
        lines = "".join(f"{blob.hex()}\n" for blob in blobs).encode()
        yield f"good-2-{name}.records", lines, {**facts, "kind": "records"}
        damaged = f"{flip(blobs[3], 1).hex()}\n".encode()
        yield f"damaged-2-{name}.records", damaged, {**facts, "kind": "records"}
        if source != "english":
            options = {"predictor": "english" if source == PRIOR else "one-pass"}
            archive = lsazip.compress(b"".join(records), dictionary=dictionary, **options)
            yield f"good-2-with-{name}.lsz", archive, {**facts, "again": options}
    facts = {"dictionary": TABLE_WORDS}
    archive = flushed(rows(440)[400:], dictionary=dictionary_of(facts))
    yield "good-2-with-table-flushed.lsz", archive, facts


def built_archives():
    """Those that one call of `compress` does not write."""
    text, noise = table_kit.log(700), random.Random(0).randbytes(700)
    lines = flushed([*text.splitlines(keepends=True)[:60], noise[:40], text[:3000], noise, text])
    blocks = lsazip.compress(text, block_size=9000, predictor="mix")
    yield "good-2-flushed", lines
    yield "good-2-flushed-long", flushed([text, b"x\n", text], long=1 << 20)
    yield "good-2-after-version-1", (FOLDER / "good-stored.lsz").read_bytes() + blocks + bytes(9)
    head, first, second, *rest = split(blocks)
    yield "damaged-2-cut", blocks[:-1]
    yield "damaged-2-payload", flip(blocks, 99)
    yield "damaged-2-dropped", b"".join([head, first, *rest])
    yield "damaged-2-swapped", b"".join([head, second, first, *rest])
    yield "damaged-2-flushed-no-end", b"".join(split(lines)[:9])
    yield "damaged-2-flushed-dropped", b"".join(split(lines)[:9] + split(lines)[10:])
    yield "damaged-2-sealed-data-check", seal(PLAIN, full(b"right", payload=b"wrong"))
    yield "damaged-2-sealed-nothing-to-continue", seal(PLAIN, full(b"data", 0x18))
    for codec in range(3, 10):
        yield f"damaged-2-sealed-codec-{codec}", seal(PLAIN, small(text, True, codec, noise))
    yield "newer-2-header-flag", seal(b"\x89LSZ\2\2\x80", END)
    yield "newer-2-block-flag", seal(PLAIN, full(b"data", 0x88))
    yield "newer-2-codec", seal(PLAIN, full(b"data", codec=255, payload=b"x"))


def bad_stored_files():
    for name, kind in [(TABLE_WORDS, "dictionary"), ("good-2-unigrams.lsm", "language model")]:
        whole, suffix, facts = (FOLDER / name).read_bytes(), name[-4:], {"kind": kind}
        prior = Prior.from_bytes(whole)
        yield f"damaged-2-cut{suffix}", whole[:2000], facts
        yield f"damaged-2-flipped{suffix}", flip(whole, len(whole) - 70), facts
        yield f"damaged-2-sealed{suffix}", Prior(prior.kind, prior.settings, {}).to_bytes(), facts
        newer = Prior(Kind(prior.kind.name, 9999), {}, {})
        yield f"newer-2-version{suffix}", newer.to_bytes(), facts


def unchecked_files():
    for name, make, kind in stored_files():
        if name not in INDEX:
            yield name, make(), {"kind": kind}
    for name, data, options in archives():
        archive = lsazip.compress(data, **options)
        assert lsazip.decompress(archive) == data
        yield f"good-2-{name}.lsz", archive, {} if len(data) > 1 << 20 else {"again": options}
    for name, archive in built_archives():
        yield f"{name}.lsz", archive, {}
    yield from with_dictionaries()
    yield from bad_stored_files()


def files():
    """Name, bytes, and what the index says about them. Each is saved before the next is made."""
    for name, blob, facts in unchecked_files():
        is_good = name.startswith("good")
        yield name, blob, {"sha256": sha256(read(blob, facts)), **facts} if is_good else facts
