"""Fuzz targets for the readers of users' texts: records, lists of words, and files of ids."""

import io
import tempfile
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import numpy as np
from fuzz_kit import mutated, no_refusal, odd_text, within
from fuzz_stored import MEMORY, forged, language_models
from ngram_kit import sentences

import lsazip
from lsazip._core.lookup.speller import Speller
from lsazip.text.records import RecordOptions, open_writer, read_records
from lsazip.text.records.base import RecordNotes


def warc_record(kind, text):
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Length: {len(text.encode())}\r\n"
    return f"{header}\r\n{text}\r\n\r\n"


PAGES = ["Café\n\nau lait\n", "", "It starts with\r\n\r\nWARC/1.0\r\nand so on", "The end"]
WET = warc_record("warcinfo", "a: b") + "".join(warc_record("conversion", x) for x in PAGES)
RECORD_FILES = [
    *[("a.wet", WET)] * 2,
    ("a.jsonl", '{"text": "café", "n": 1}\n\n{"n": [2, {"a": null}], "text": "\\ud83d b\\n"}\r\n'),
    ("a.jsonl", '{"id": 7, "text": "one"}\n{"id": 8, "text": "two"}\n{"id": 9, "text": ""}'),
    ("a.jsonl", '{"text": "a", "n": ' + "9" * 4300 + ', "deep": ' + "[" * 400 + "]" * 400 + "}"),
    ("a.csv", 'id,text\r\n1,"a, ""b""\nc"\r\n2,café\r\n\r\n3,\r\n4,the end\r\n'),
    ("a.csv", "sep=;\nMy reviews;;\n\ntext;stars;when\nGood, I think.;4,5;2026\nBad;1;2027\n"),
    ("a.tsv", 'text\tid\n"bare\t1\nquote"\t2\n"a\tb"\t3\ncafé\t4\n'),
    ("a.txt", ">one\nACGT\nAC\n\n\n>two café\r\nGG\n;note\n\nthe end"),
]
RECORD_PIECES = [
    *rb'" , ; | # : { } [ ] \ \u \ud800 "text": NaN 1e999 ``` sep=, text > WARC/1.0'.split(),
    *(b"\n", b"\r", b"\r\n", b"\t", b" ", b"\0", b"\xff", b"\xef\xbb\xbf", b"\xe2\x80\xa8"),
    *(b"9" * 18, b"9" * 5000, b"[" * 5000, b"\nWARC/1.0\r\n", b"\nContent-Length: 9\r\n"),
]
WORD_LISTS = [
    b"w1\nw2\nw3\n<unk>\n",
    b"w1 W AH N\r\nw1(2) W N\r\nw2 T UW\r\n",
    b"w1 w2 caf\xc3\xa9",
]
WORD_PIECES = [*rb"<s> </s> <UNK> \x20 \x3c (2) ' .".split(), *RECORD_PIECES]
ID_FILES = [
    b"5 1 9\n7 7 2\n",
    b"[[5, 1], [9, 7]]",
    b",0\n0,5\n1,9\n2,7\n",
    b'Title\r\nword;token id\r\n"a;b";5\r\nc;9\r\n',
    b"5.000e+00\n9.000e+00\n",
]
CHARACTERS = " \t\r\n.,'-w1Aé\u00df\u0130\u0301\xa0\xad\u2028\u6587\ufb01\ufeff\ud800\U0001f600\0"


def fuzz_record_file(rng):
    """What is read can be written in any format, and in its own it keeps its size."""
    name, text = rng.choice(RECORD_FILES)
    data = mutated(rng, text.encode(rng.choice(["utf-8"] * 8 + ["utf-16"])), RECORD_PIECES)
    kind = rng.choice(["lines", "paragraphs", "files", "fasta"]) if name == "a.txt" else None
    options = RecordOptions(kind, encoding="utf-8" * (b"\0" not in data) or None)
    options = options._replace(skip_bad=rng.random() < 0.5)
    output_name = rng.choice([name, name, f"{name}.gz", "b.jsonl", "b.csv", "b.tsv"])
    is_noted, output = rng.random() < 0.4, io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, within(MEMORY):
        (path := Path(folder, name)).write_bytes(data)
        with open_writer(output, output_name) as writer:
            for batch in read_records([path], options):
                assert len(batch.texts) == len(batch.numbers)
                "".join(batch.texts).encode()  # so no half of a surrogate pair is left
                keep = [rng.random() < 0.8 for _ in batch.texts]
                notes = RecordNotes("why", {"bits": [0.5] * sum(keep)}, {"bits": float})
                writer.write(batch, keep, notes if is_noted else None)
        assert is_noted or output_name != name or output.tell() <= len(data)


def fuzz_word_list(rng):
    tokens = rng.choice(["words", "whitespace", "chars"])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "words")).write_bytes(
            mutated(rng, rng.choice(WORD_LISTS), WORD_PIECES)
        )
        model = lsazip.train(sentences(9, 0), order=1, tokens=tokens, vocabulary=path)
    with no_refusal():
        assert np.isfinite(model.score_many(list(model.words[2:9]))).all()


def fuzz_id_file(rng):
    data = mutated(rng, rng.choice(ID_FILES), RECORD_PIECES)
    ids = lsazip.tokenize(io.BytesIO(data), tokens="ids").ids
    assert 2 * len(ids) <= len(data) + 1


def odd_string(rng):
    pieces = [*CHARACTERS, *sentences(2, rng.random()), odd_text(rng)[:400].decode("latin-1")]
    pieces = rng.sample(pieces, rng.randint(1, 9))
    return "".join(rng.choice(pieces) * round(99 ** rng.random() ** 9) for _ in range(12))


@cache
def scanning_models():
    return [*language_models(), lsazip.train(sentences(60, 0), lowercase=True)]


def fuzz_scored_text(rng):
    """The scanners of tokens, layout and signals take any string, and the speller any words."""
    words = odd_text(rng).replace(b" ", b"\xff")
    with within(MEMORY):
        speller = Speller(words, rng.choice([0, 1, words.count(b"\xff") + 1, 2**32 - 1]))
    for word in (b"", mutated(rng, words)[:300], *words.split(b"\xff")[:9]):
        assert 0 < speller.bits(word) < 8.01 * (len(word) + 1) + 6
    model, texts = rng.choice(scanning_models()), [odd_string(rng) for _ in range(5)]
    if is_forged := rng.random() < 0.3:
        model = lsazip.LanguageModel(forged(rng, model.prior))
    with nullcontext() if is_forged else no_refusal(), within(MEMORY):
        model.quick_text_bits(texts)
        assert len(lsazip.filter(texts, model, annotate="why", keep_all=True, max_cost=9)) == 5


TARGETS = [*[fuzz_record_file] * 3, fuzz_word_list, fuzz_id_file, fuzz_scored_text]
