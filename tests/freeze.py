"""Adds the files that tests/frozen lacks. It never changes one: they stand for users' files."""

import itertools
import json
import random
import re

import freeze_2
import freeze_composite
import freeze_fastest
import freeze_llm
import freeze_tables
import numpy as np
from archive_kit import LAST, STORED, as_version_1, block, header, seal, split
from frozen_kit import FOLDER, INDEX, INDEX_PATH, model_of, sha256, write
from sample_kit import numbers, repetitive, spelling, varied

from lsazip.predictors.frozen import frame

RULES = "add:beta=0.1 laplace kt braess-sauer ristad good-turing absolute-discount lsa"
SCHEMES = [
    {},
    {"contexts": "chain", "order": 2},
    {"contexts": "all", "order": 2},
    {"contexts": "top:20"},
    {"contexts": "online:4"},
]
CORNERS = [
    ("lsa:depth=0", {}),
    ("lsa:depth=3", {}),  # shallow depths have finer knots
    ("lsa:depth=22", {"order": 1}),
    ("lsa:max-depth=200,min-depth=0", {"alphabet": 2**32}),
    ("lsa:pooling=off", {"order": 2}),
    ("lsa", {"order": 8}),
    ("add:beta=1e-12", {"order": 8}),
    ("add:beta=1000000000000.0", {"alphabet": 2**32}),
]
RIVALS = [
    *itertools.product(["kneser-ney", "witten-bell", "pitman-yor", "ppm"], SCHEMES[:3]),
    ("kneser-ney:discount=single", {"order": 32}),
    ("kneser-ney:discount=0.75", {"order": 1}),
    ("witten-bell:update-exclusion=on", {"order": 2}),
    ("pitman-yor:discount=0.5", {"order": 1}),
    ("pitman-yor:strength=0.0", {"order": 1}),
    ("ppm:escape=c,update-exclusion=off", {"order": 2}),
    ("ctw", {}),
    ("ctw:beta=0.05", {"order": 32}),
    ("lsa", {"order": 32}),
]
MODELS = [*itertools.product(RULES.split(), SCHEMES), *CORNERS, *RIVALS]
EFFORTS = {"mix": {}, "fast": {"fast": True}}


def label(predictor, options):
    words = [predictor, *(str(v) if k == "contexts" else f"{k}-{v}" for k, v in options.items())]
    return re.sub("[:=,]", "-", "-".join(words))


def good_archives():
    """Name, data, and the options of `compress`."""
    short, middling, long = varied(300, 200), varied(2700, 1500), varied(25_000, 20_000)
    yield "empty", b"", {}
    yield "stored", random.Random(0).randbytes(2000), {}
    by_method = {
        "words": middling,
        "words-long": long,
        "words-many": " ".join(f"{spelling(n)} a a, a a a; a a a" for n in range(20_000)).encode(),
        "words-two-blocks": repetitive(middling, (10 << 20) + 50_000),
        "bytes": short,
        "bytes-binary": b"".join((n * n).to_bytes(4, "little") for n in range(4000)),
        "bytes-long": repetitive(middling.decode(errors="ignore").encode("utf-16-le"), 1_200_000),
        "noise": bytes(random.Random(0).choices(range(48, 112), k=4000)),
    }
    for (effort, options), (method, data) in itertools.product(EFFORTS.items(), by_method.items()):
        yield f"{effort}-{method}", data, options
    for predictor, options in MODELS:
        yield label(predictor, options), middling, {"predictor": predictor, **options}
    for predictor, options in [
        ("lsa", {}),
        ("lsa", {"order": 3}),
        ("good-turing", {}),
        ("ppm", {"order": 1}),
    ]:
        yield label(predictor, options) + "-long", long, {"predictor": predictor, **options}
    yield "kt-two-blocks", repetitive(short, 1_200_000), {"predictor": "kt", "order": 8}


def good_streams():
    """Name, ids, and the facts that make the model."""
    ids = np.array(numbers(1500, 1500), np.uint32)
    rivals = [(name, {"order": 2}) for name in ("kneser-ney", "ppm", "ctw")]
    mixes = [("mix", {}), ("mix:effort=fast", {})]
    for predictor, options in MODELS + mixes:
        model = {"spec": predictor, "alphabet": 100_000, **options}
        yield label(predictor, options), ids * 61, {"model": model}
    for predictor, options in [
        ("lsa", {}),
        ("lsa", {"order": 2}),
        ("good-turing", {}),
        mixes[0],
        *rivals,
    ]:
        model, name = {"spec": predictor, "alphabet": 1500, **options}, label(predictor, options)
        yield f"{name}-trained", ids, {"model": model, "trained": 5000}
        yield f"{name}-all-seen", ids % 20, {"model": {**model, "alphabet": 20}}
    yield "empty", ids[:0], {"model": {"spec": "lsa", "alphabet": 10}}


def built_archives():
    """Those that `compress` does not write: name, bytes, and the data of a good one."""
    data = varied(200, 100) + random.Random(1).randbytes(1000)
    whole = as_version_1(data, block_size=800)
    head, first, second, *rest = split(whole)
    yield "good-short-blocks", whole, data
    yield "good-padded", whole + b"\0", data
    yield "good-joined", whole + as_version_1(data, predictor="kt"), data + data
    payload, start = first[13:-4], data[:800]
    for name, archive in {
        "damaged-empty": b"",
        "damaged-magic": b"\x88" + whole[1:],
        "damaged-cut": whole[:-1],
        "damaged-version": whole[:5] + b"\x03" + whole[6:],
        "damaged-payload": whole[:60] + bytes([whole[60] ^ 1]) + whole[61:],
        "damaged-dropped": b"".join([head, first, *rest]),
        "damaged-swapped": b"".join([head, second, first, *rest]),
        "damaged-no-last-block": head + first,
        "damaged-garbage": whole + b"\0\1",
        "damaged-sealed-version-0": seal(header(version=0), block(b"")),
        "damaged-sealed-data-check": seal(header(), block(b"right", payload=b"wrong")),
        "damaged-sealed-lengths": seal(header(), block(b"right", size=4)),
        "damaged-sealed-payload": seal(header(), block(start, LAST, payload[:-20])),
        "damaged-sealed-method": seal(header(), block(start, LAST, b"\xff" * 20)),
        "newer-version": seal(header(version=255), block(b"")),
        "newer-header-flag": seal(header(flags=0x80), block(b"")),
        "newer-block-flag": seal(header(), block(b"", LAST | STORED | 0x80)),
        "newer-block-size": seal(header(), block(b"", LAST, b"x", 2**32 - 1)),
        "newer-model": seal(header(b"never-a-predictor"), block(b"")),
        "newer-option": seal(header(b"mix:never=1"), block(b"")),
    }.items():
        yield name, archive, None


def bad_streams():
    facts = {"model": {"spec": "kt", "alphabet": 100}}
    whole = write(numbers(200, 100), facts)

    def sealed(body):
        return body + frame.seal(body, model_of(facts).settings, model_of(facts).tokens)

    yield "damaged-cut", whole[:-1], facts
    yield "damaged-other-model", whole, {"model": {"spec": "laplace", "alphabet": 100}}
    yield "damaged-sealed-payload", sealed(whole[:20] + b"\0" + whole[21:-3]), facts
    yield "newer-version", sealed(b"\xff" + whole[1:-3]), facts


def files():
    """Name, bytes, and what the index says about them."""
    for name, data, options in good_archives():
        facts = {"sha256": sha256(data), "options": options}
        yield f"good-{name}.lsz", write(data, facts), facts
    for name, archive, data in built_archives():
        yield f"{name}.lsz", archive, {} if data is None else {"sha256": sha256(data)}
    for name, ids, facts in good_streams():
        yield f"good-{name}.stream", write(ids, facts), {"sha256": sha256(ids), **facts}
    for name, stream, facts in bad_streams():
        yield f"{name}.stream", stream, facts


if __name__ == "__main__":
    later = [freeze_2, freeze_fastest, freeze_composite, freeze_llm, freeze_tables]
    for name, blob, facts in itertools.chain(files(), *(module.files() for module in later)):
        if name not in INDEX:
            (FOLDER / name).write_bytes(blob)
            INDEX[name] = facts
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in INDEX.items())
    INDEX_PATH.write_text(f"{{\n{lines}\n}}\n")
