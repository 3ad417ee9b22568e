import gzip
import math
from io import BytesIO
from pathlib import Path

import pytest
from ngram_kit import Arpa, sentences

import lsazip
from lsazip.ngrams.arpa_writing import write_arpa
from lsazip.training.ngrams import arpa_reading

TRAIN, TEST = sentences(400, 1), sentences(60, 2, n_words=70)
# From KenLM 0.3.0: `lmplz -o 4 --prune 0 0 1 --discount_fallback` on sentences(60, 1).
KENLM = Path(__file__).with_name("kenlm.arpa")
KENLM_SCORES = {
    "w22 w5 w2 w17 w5 w2 w5 w8 w7": -11.07519,
    "w1 w18 w2 w12 w11 w5 w6 w5 w5 w4 w8 w2": -13.45158,
    "w2 w5 w1 w56 w3 w12 w7 w6 w8 w2 w10 w3 w31": -14.23117,
    "": -0.90264,
    "w1 w3 never w2 w1": -8.02186,
    "w2\xa0w1 <unk>": -5.9641,
    "w1, w1": -5.16167,
}
# As SRILM writes: no <unk>, few backoffs, and "b a </s>" without "a </s>".
SRILM = """
\\data\\
ngram 1=4
ngram 2=4
ngram 3=2

\\1-grams:
-0.7\t</s>
-99\t<s>\t-0.4
-0.4\ta\t-0.3
-0.5\tb\t-99

\\2-grams:
-0.2\t<s> a\t-0.1
-0.6\t</s> a
-0.3\ta b\t0.05
0\tb a

\\3-grams:
-0.1\t<s> a b
-2.5e-1\tb a </s>

\\end\\
"""
SRILM_SCORES = {
    "": -1.1,
    "a": -1.3,
    "a b": -99.95,
    "b a": -1.15,
    "a b a b a": -0.75,
    "a c a": -102.0,
    "b b": -200.10001,
}


def exported(model):
    file = BytesIO()
    write_arpa(model, file)
    return file.getvalue().decode()


def loaded(text, tmp_path, **options):
    (tmp_path / "m.arpa").write_bytes(text.encode())
    return lsazip.load(tmp_path / "m.arpa", **options)


def assert_kenlm_scores(model, scores):
    found = {line: -model.score(line) * math.log10(2) for line in scores}
    assert found == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(
    "options", [{}, {"order": 0}, {"prune": 1}, {"min_count": 4}, {"quantize": True}], ids=str
)
def test_the_export_is_exact_and_comes_back(options, tmp_path):
    model = lsazip.train(TRAIN, **options)
    text, expected = exported(model), pytest.approx(model.score_many(TEST), abs=1e-4)
    arpa, back = Arpa(text), loaded(text, tmp_path)
    assert [arpa.score(line) for line in TEST] == expected
    assert back.score_many(TEST) == expected
    assert Arpa(exported(back)).chances == pytest.approx(arpa.chances, abs=1e-6)
    assert all(f"ngram {length}={size}\n" in text for length, size in arpa.sizes.items())


def test_tokens_that_arpa_cannot_hold_are_escaped():
    with pytest.warns(UserWarning, match="cannot hold 3"):
        text = exported(lsazip.train([r"<s> <unk> \x20 \xe9 a<s>"], 0, tokens="whitespace"))
    expected = {r"\x3cs>", r"\x3cunk>", r"\x5cx20", r"\xe9", "a<s>", "<s>", "</s>", "<unk>"}
    assert {word for (word,) in Arpa(text).chances} == expected


def test_kenlm_files_give_kenlm_scores(tmp_path, monkeypatch):
    monkeypatch.setattr(arpa_reading, "PIECE_BYTES", 100)
    (tmp_path / "m.arpa.gz").write_bytes(gzip.compress(KENLM.read_bytes()))
    model = lsazip.load(tmp_path / "m.arpa.gz")
    assert_kenlm_scores(model, KENLM_SCORES)
    assert sum(2**-bits for _, bits in model.top("w1 w3", 99)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        SRILM,
        SRILM.replace("\n", "\r\n"),
        SRILM.replace("\t", "  "),
        f"\ufeff# note{SRILM.rstrip()}",
    ],
    ids=["plain", "crlf", "spaces", "comment"],
)
def test_srilm_files_give_kenlm_scores(text, tmp_path):
    assert_kenlm_scores(loaded(text, tmp_path), SRILM_SCORES)


def test_a_tokenizer_can_be_given_for_arpa_alone(tmp_path):
    plain, folding = (
        loaded(SRILM, tmp_path),
        loaded(SRILM, tmp_path, tokens="words", lowercase=True),
    )
    assert folding.score("A,b") == plain.score("a , b") != plain.score("A,b")
    plain.save(tmp_path / "m.lsm")
    with pytest.raises(ValueError, match="its own tokenizer"):
        lsazip.load(tmp_path / "m.lsm", tokens="words")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\\n", "", "cut short"),
        ("ngram 2=4", "ngram 2=5", "has 4 2-grams, where its header promises 5"),
        ("\\2-grams", "\\3-grams", "line 13: .2-grams: should come here"),
        ("-0.4\ta", "x\ta", "line 10: it is not a number"),
        ("-0.5\tb", "-0.5\ta", "line 11: its word is listed twice"),
        ("0\tb a\n", "0\tb c\n", "line 17: 'c' is not a 1-gram"),
        ("0\tb a\n", "0\tb\n", "line 17: it has fewer than 2 words"),
        ("0\tb a\n", "0\tb a 1 1\n", "line 17: it has more than 2 words"),
        ("0\tb a\n", "nan\tb a\n", "line 17: a number is missing"),
        ("0\tb a\n", "0.1\tb a\n", "line 17: its probability is above 1"),
        ("0\tb a\n", "0\tb b\n", "'b a </s>' is listed twice, or its context is missing"),
        ("0\tb a\n", "0\ta b\n", "'a b' is listed twice"),
        ("-99\t<s>", "-99\tc", "no 1-gram for <s>"),
        ("\\data\\", "data", "neither a language model"),
        ("\n\\data\\", "mmap lm http", "KenLM's binary format"),
    ],
)
def test_faults_are_named(old, new, message, tmp_path):
    with pytest.raises(lsazip.DamagedError, match=f"m.arpa.*{message}"):
        loaded(SRILM.replace(old, new), tmp_path)


def test_a_piece_of_the_file_may_end_anywhere(tmp_path, monkeypatch):
    """Even right after a heading."""
    path = tmp_path / "model.arpa"
    path.write_text(
        "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-1\t<s>\t-0.5\n-0.5\t</s>\n-0.5\ta\n"
        "\\2-grams:\n-0.25\t<s> a\n\\end\\\n"
    )
    for size in range(15, 90):
        monkeypatch.setattr("lsazip.training.ngrams.arpa_reading.PIECE_BYTES", size)
        assert lsazip.load(path).score("a") == pytest.approx(0.75 / math.log10(2))
