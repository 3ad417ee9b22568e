"""Prints, as JSON, a hash of all that this build writes, for scripts/check_portability.py.

It decodes and writes again each good file of tests/frozen, codes a longer text with every rule in
every scheme, and compresses the files that are named on the command line.
"""

import importlib.util
import json
import sys
from pathlib import Path

import numpy as np
from frozen_kit import INDEX, contents, model_of, named, read, sha256, write

import lsazip
from lsazip._core.runtime.range_coder import Decoder, Encoder

RULES = "add:beta=0.1 laplace kt braess-sauer ristad good-turing absolute-discount lsa lsa:depth=3"
SCHEMES = [(0, None), (3, "chain"), (2, "all"), (1, "top:100"), (1, "online:8")]
HAS_CONSTRICTION = importlib.util.find_spec("constriction") is not None


def round_trip(data, facts):
    blob = write(data, facts)
    assert sha256(read(blob, facts)) == sha256(data), facts
    return sha256(blob)


def bare_stream(ids, facts):
    """What `encode` frames, but from the core's own range coder, so that it runs anywhere."""
    encoder, model = Encoder(), model_of(facts).fit(ids)
    model._handle.copy_learner().encode(ids, encoder, lambda: None)
    stream = encoder.finish()
    blank = model_of(facts)._handle.copy_learner()
    assert np.array_equal(blank.decode(Decoder(stream), ids.size), ids), facts
    assert not HAS_CONSTRICTION or write(ids, facts)[:-3].endswith(stream), facts
    return sha256(stream)


def fingerprints(paths):
    for name in named("good", "" if HAS_CONSTRICTION else ".lsz"):
        facts = INDEX[name]
        data = read(contents(name), facts)
        assert sha256(data) == facts["sha256"], name
        if facts.keys() & {"options", "model"}:
            assert write(data, facts) == contents(name), name
            yield name, sha256(contents(name))

    text, numbers = lsazip.decompress(contents("good-mix-words-long.lsz")), {}
    ids = np.array([numbers.setdefault(word, 7 * len(numbers)) for word in text.split()], np.uint32)
    models = [(rule, *scheme) for rule in RULES.split() for scheme in SCHEMES]
    for predictor, order, contexts in [*models, ("mix", 0, None), ("mix:effort=fast", 0, None)]:
        name, scheme = f"{predictor} {contexts}", {"order": order, "contexts": contexts}
        yield f"archive {name}", round_trip(text, {"options": {"predictor": predictor, **scheme}})
        model = {"spec": predictor, "alphabet": 10**6, **scheme}
        yield f"stream {name}", bare_stream(ids, {"model": model})

    for path in paths:
        for options in ({}, {"fast": True}, {"predictor": "lsa", "order": 2}):
            yield f"{path} {options}", round_trip(Path(path).read_bytes(), {"options": options})


if __name__ == "__main__":
    json.dump({"package": lsazip.__file__, "hashes": dict(fingerprints(sys.argv[1:]))}, sys.stdout)
