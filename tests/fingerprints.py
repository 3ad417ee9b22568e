"""Prints, as JSON, a hash of all that this build writes, for scripts/check_portability.py.

It decodes and writes again each good file of tests/frozen, codes a longer text with every rule in
every scheme, and compresses the files that are named on the command line.
"""

import json
import sys
from pathlib import Path
from unittest import mock

import llm_kit
import numpy as np
from frozen_kit import INDEX, contents, dictionary_of, named, read, read_records, sha256, write

import lsazip
from lsazip._core.runtime import simd
from lsazip.codecs.fastest import encoder
from lsazip.codecs.llm.pinned import cache_path

RULES = "add:beta=0.1 laplace kt braess-sauer ristad good-turing absolute-discount lsa lsa:depth=3"
RIVALS = [(name, 3, None) for name in ("kneser-ney", "witten-bell", "pitman-yor", "ppm", "ctw")]
SCHEMES = [(0, None), (3, "chain"), (2, "all"), (1, "top:100"), (1, "online:8")]


def round_trip(data, facts):
    blob = write(data, facts)
    assert sha256(read(blob, facts)) == sha256(data), facts
    return sha256(blob)


def with_each_kernel(name, data, facts):
    """The encoders' choices are not frozen, but they too must be the same everywhere.

    Deflate's are not, since they depend on the build of zlib, so `fastest` does without it here.
    """
    archives = set()
    uses_kernels = any(word in name for word in ("english", "deep", "best", "fastest"))
    for kernel in simd.KERNELS if uses_kernels else simd.KERNELS[-1:]:
        simd.use_kernel(kernel)
        with mock.patch.object(encoder, "encode", encoder.encode_block):
            archives.add(lsazip.compress(data, dictionary=dictionary_of(facts), **facts["again"]))
    (archive,) = archives
    assert read(archive, facts) == data, name
    yield name, sha256(archive)


def fingerprints(paths):
    for name in named("good"):
        facts = INDEX[name]
        if facts.get("dictionary") == "llm" and not cache_path().exists():
            continue  # this downloads nothing
        data = read(contents(name), facts)
        assert sha256(data) == facts["sha256"], name
        if facts.keys() & {"options", "model"}:
            assert write(data, facts) == contents(name), name
            yield name, sha256(contents(name))
        elif "again" in facts:
            yield from with_each_kernel(name, data, facts)
        elif facts.get("kind") == "records":
            blobs = dictionary_of(facts).compress_many(read_records(contents(name), facts))
            yield name, sha256(b"".join(blobs))

    yield from llm_kit.fingerprints()

    text, numbers = lsazip.decompress(contents("good-mix-words-long.lsz")), {}
    ids = np.array([numbers.setdefault(word, 7 * len(numbers)) for word in text.split()], np.uint32)
    models = [(rule, *scheme) for rule in RULES.split() for scheme in SCHEMES] + RIVALS
    for predictor, order, contexts in [*models, ("mix", 0, None), ("mix:effort=fast", 0, None)]:
        name, scheme = f"{predictor} {contexts}", {"order": order, "contexts": contexts}
        yield f"archive {name}", round_trip(text, {"options": {"predictor": predictor, **scheme}})
        model = {"spec": predictor, "alphabet": 10**6, **scheme}
        yield f"stream {name}", round_trip(ids, {"model": model})

    for path in paths:
        data = Path(path).read_bytes()
        for options in (
            {},
            {"fastest": True},
            {"fast": True},
            {"best": True},
            {"predictor": "lsa", "order": 2},
        ):
            yield from with_each_kernel(f"{path} {options}", data, {"again": options})


if __name__ == "__main__":
    hashes = dict(fingerprints(sys.argv[1:]))
    print(json.dumps({"package": lsazip.__file__, "kernels": simd.KERNELS, "hashes": hashes}))
