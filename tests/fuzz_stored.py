"""Fuzz targets for stored files and what is read with them. Their checksums are made sound."""

import io
import json
import random
import tempfile
from array import array
from contextlib import suppress
from functools import cache
from pathlib import Path

from english_kit import STORY
from fuzz_codecs import odd_table
from fuzz_kit import mutated, no_refusal, odd_text, within
from ngram_kit import sentences

import lsazip
from lsazip._core.lookup.kenlm_view import KenlmView, State
from lsazip.codecs.english.prior import shipped
from lsazip.ngrams.arpa_writing import write_arpa
from lsazip.priors.prior import Prior

MEMORY = 40 << 20  # for any of these small files
ODD_SETTINGS = [None, 0, -1, 2**31, 2**70, 1e308, float("nan"), True, "", "hf:x", "bytes", [], {}]
ARPA_PIECES = [
    *rb"\data\ \end\ \1-grams: \9-grams: <s> </s> <unk> nan -inf 1e999 - = \x".split(),
    *(b"\n", b"\t", b" ", b"\r", b"\0", b"\xff", b"9" * 30, b"ngram 1=4000000000\n", b"w" * 70_000),
]


@cache
def dictionaries():
    rows = odd_table(random.Random(5)).splitlines() + STORY.encode().splitlines()
    lines = [line.encode() for line in sentences(300, 0)]
    trained = (lsazip.Dictionary.train(samples, max_size=50_000) for samples in (rows, lines))
    return [*zip(trained, (rows, lines), strict=True), (lsazip.Dictionary.english(), rows)]


@cache
def language_models():
    lines = sentences(60, 0)
    options = [{}, {"quantize": True}, {"order": 0}, {"prune": 1, "order": 2}, {"tokens": "chars"}]
    models = [lsazip.train(lines, **each) for each in [*options, {"tokens": "whitespace"}]]
    return [*models, models[1].prune(ngrams=200), lsazip.interpolate(models[:3])]


@cache
def arpa_files():
    files = [io.BytesIO() for _ in language_models()]
    for model, file in zip(language_models(), files, strict=True):
        write_arpa(model, file)
    return [file.getvalue() for file in files]


def forged(rng, prior):
    """With an array or a setting altered, as a reader finds it."""
    arrays, settings = dict(prior.arrays), dict(prior.settings)
    if rng.random() < 0.2:
        settings[rng.choice(sorted(settings))] = rng.choice(ODD_SETTINGS)
    for name in rng.choices(sorted(arrays), k=rng.choice([0, 1, 1, 1, 3])):
        old = arrays[name] = memoryview(arrays[name])
        data = mutated(rng, old.tobytes())
        if rng.random() < 0.8:
            data = (data + old.tobytes()[len(data) :])[: old.nbytes]
        arrays[name] = array(old.format, data[: len(data) - len(data) % old.itemsize])
    return Prior.from_bytes(Prior(prior.kind, settings, arrays).to_bytes())


def altered_json(rng, text):
    """Most often with one value replaced, at any depth."""
    if rng.random() < 0.2:
        return mutated(rng, text)
    inner = whole = json.loads(text)
    while isinstance(inner, dict | list) and inner:
        outer, key = (
            inner,
            rng.choice(list(inner if isinstance(inner, dict) else range(len(inner)))),
        )
        inner = outer[key] if rng.random() < 0.8 else None
    outer[key] = rng.choice([*ODD_SETTINGS, 1, 3, 64])
    return json.dumps(whole).encode()


def fuzz_record(rng):
    dictionary, samples = rng.choice(dictionaries())
    record = rng.choice([rng.choice(samples), mutated(rng, rng.choice(samples)), odd_text(rng)])
    with no_refusal():
        blob = dictionary.compress(record)
        assert len(blob) <= len(record) + 4 and dictionary.decompress(blob) == record
    with within(MEMORY):  # the body is decoded before its check can be verified
        assert dictionary.decompress(mutated(rng, blob), max_size=200_000) == record


def fuzz_dictionary(rng):
    """Whatever a dictionary or a prior holds, it is refused or it round-trips."""
    original, samples = rng.choice(dictionaries())
    prior = shipped("best") if rng.random() < 0.05 else original.prior
    with within(2 * MEMORY):
        dictionary = lsazip.Dictionary(forged(rng, prior))
        records = [*rng.choices(samples, k=5), odd_text(rng)[:20_000], STORY.encode()]
        with no_refusal():
            assert dictionary.decompress_many(dictionary.compress_many(records)) == records
        dictionary.decompress(mutated(rng, original.compress(records[0])), max_size=200_000)


def use(rng, model):
    lines = [*sentences(5, rng.random()), odd_text(rng)[:300].decode(errors="replace")]
    model.score_many(lines)
    model.quick_text_bits(lines)
    model.surprisal(lines[0])
    model.step(model.start(lines[1]), "w1")
    model.top(lines[2], 3)
    model.sample(lines[3], 5, seed=0)
    write_arpa(model, io.BytesIO())
    view, state = KenlmView(model.trie, model.index, -99, None), State()
    view.score(lines[0]), view.score(f"{lines[1]} <s> {lines[5]}")
    view.BaseScore(state, "w1", state), view.BaseScore(state, "w3", state)
    if rng.random() < 0.1:
        model.prune(size=10_000)
        lsazip.interpolate([model, model], tune=lines)


def fuzz_language_model(rng):
    with within(MEMORY):
        use(rng, lsazip.LanguageModel(forged(rng, rng.choice(language_models()).prior)))


def fuzz_stored_tokenizer(rng):
    """A model holds the file of its tokenizer, which another package parses."""
    name = rng.choice(["sentencepiece", "wordpiece"])
    prior = Prior.load(Path(__file__).parent / "ngrams" / "frozen" / f"{name}.lsm")
    old = bytes(prior.arrays["tokenizer"])
    new = altered_json(rng, old) if name == "wordpiece" else mutated(rng, old)
    if name == "sentencepiece" and rng.random() < 0.7:  # its fields keep their lengths
        new = bytes(rng.randrange(256) if rng.random() < 2 / len(old) else byte for byte in old)
    arrays = prior.arrays | {"tokenizer": new or b"0"}
    use(rng, lsazip.LanguageModel(Prior(prior.kind, prior.settings, arrays)))


def fuzz_arpa(rng):
    with tempfile.TemporaryDirectory() as folder, within(MEMORY):
        path = Path(folder, "model.arpa")
        path.write_bytes(mutated(rng, rng.choice(arpa_files()), ARPA_PIECES))
        use(rng, lsazip.load(path))


def fuzz_stored_header(rng):
    data = rng.choice(language_models()).prior.to_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    entry = header[rng.choice(sorted(header))]
    entry[rng.choice(sorted(entry))] = rng.choice([*ODD_SETTINGS, [0, 2**62], [-8, 0], "F64"])
    rewritten = json.dumps(header, separators=(",", ":")).encode()
    text = rng.choice([rewritten, mutated(rng, data[8:end])])
    with suppress(lsazip.LsazipError):
        Prior.from_bytes(mutated(rng, data)).describe()
    Prior.from_bytes(len(text).to_bytes(8, "little") + text + data[end:]).describe()


TARGETS = [fuzz_record, fuzz_dictionary, *[fuzz_language_model] * 2, fuzz_arpa, fuzz_stored_header]
TARGETS += [fuzz_stored_tokenizer]
