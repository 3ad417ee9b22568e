import gzip
import math
from pathlib import Path

import pytest
from ngram_kit import Arpa, exported, sentences, use_little_memory, with_gaps

import lsazip
from lsazip.training.ngrams import arpa_reading

pytestmark = pytest.mark.filterwarnings("ignore:.*has no <unk>")

FROZEN = Path(__file__).parents[1] / "ngrams" / "frozen"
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
FETCHING = '# lsazip settings: {"tokens": "hf:a/b", "unseen_bits": 0.0}'
SRILM_SCORES = {
    "": -1.1,
    "a": -1.3,
    "a b": -99.95,
    "b a": -1.15,
    "a b a b a": -0.75,
    "a c a": -102.0,
    "b b": -200.10001,
}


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
        text = exported(lsazip.train([r"<s> <UNK> \x20 \xe9 a<s>"], 0, tokens="whitespace"))
    expected = {r"\x3cs>", r"\x3cUNK>", r"\x5cx20", r"\xe9", "a<s>", "<s>", "</s>", "<unk>"}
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
        SRILM.replace("\n", "\r"),
        SRILM.replace("\t", "  "),
        f"Start mark: \\data\\\nngram 1=N\n\\1-grams:\nprob word\n\\end\\\n{SRILM}",
        f"\ufeff# note{SRILM.rstrip()}",
    ],
    ids=["plain", "crlf", "cr", "spaces", "preamble", "comment"],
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
        ("0\tb a\n", "0\ta b\n", "'a b' is listed twice"),
        ("-99\t<s>", "-99\tc", "no 1-gram for <s>"),
        ("\\data\\", "data", "neither a language model"),
        ("\n\\data\\", "mmap lm http", "KenLM's binary format"),
        ("\n\\data\\", "mmap lm http://kheafield.com/code format version 5\n\0\0\0", "KenLM's"),
        ("\n\\data\\", "iARPA\n\n\\data\\", "compile-lm --text=yes"),
        ("\n\\data\\", "blmt 3 4 4 2\n\0", "compile-lm --text=yes"),
        ("\n\\data\\", "# lsazip settings: {\n\\data\\", "comment at its top is damaged"),
        ("\n\\data\\", f"{FETCHING}\n\\data\\", "comment at its top is damaged"),
    ],
)
def test_faults_are_named(old, new, message, tmp_path):
    with pytest.raises(lsazip.DamagedError, match=f"m.arpa.*{message}"):
        loaded(SRILM.replace(old, new), tmp_path)


def test_a_file_that_powershell_saved_is_named_as_utf_16(tmp_path):
    (tmp_path / "m.arpa").write_text(SRILM, "utf-16")
    with pytest.raises(lsazip.DamagedError, match="is in UTF-16"):
        lsazip.load(tmp_path / "m.arpa")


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


@pytest.mark.filterwarnings("ignore:ARPA cannot hold")
@pytest.mark.parametrize("tokens", ["words", "whitespace", "chars", "bytes", "hf"])
def test_a_model_comes_back_with_no_options(tokens, tmp_path):
    texts = ["Don't stop, it's <s> café \\x20 \\x5c", "a\xa0b\t</s> <unk> \0 \ud800 中文"] * 2
    if tokens == "bytes":
        texts = [text.replace("\ud800", "") for text in texts]
    if tokens == "hf":
        from tokenizers import ByteLevelBPETokenizer

        (pieces := ByteLevelBPETokenizer()).train_from_iterator(texts[:1], show_progress=False)
        pieces.save(str(tmp_path / "pieces.json"))
        tokens = f"hf:{tmp_path / 'pieces.json'}"
    options = {"lowercase": tokens == "words", "records": "paragraphs", "min_count": 2}
    model = lsazip.train([*texts, "qz jx"], 3, tokens=tokens, **options)
    model.save(tmp_path / "m.lm")
    (tmp_path / "pieces.json").unlink(missing_ok=True)
    back, tests = lsazip.load(tmp_path / "m.lm"), [*texts, "STOP it, qz unheard"]
    assert b"\n\\data\\\n" in (tmp_path / "m.lm").read_bytes()
    assert back.score_many(tests) == pytest.approx(model.score_many(tests), abs=1e-4)
    assert dict(back.top("it", 999)) == pytest.approx(dict(model.top("it", 999)), abs=1e-5)
    assert back.records == model.records


def test_every_ngram_that_can_have_a_backoff_has_one():
    for model in lsazip.train(TRAIN, 2, prune=2), lsazip.train(TRAIN, 0):
        arpa = Arpa(exported(model))
        assert arpa.backoffs.keys() == {ngram for ngram in arpa.chances if len(ngram) < 3}


def test_a_literal_unk_is_the_unknown_word():
    lines = [line.replace("w2 ", "<unk> ") for line in TRAIN]
    model = lsazip.train(lines, predictor="kneser-ney", tokens="whitespace")
    assert model.words.count("<unk>") == 1
    assert model.score("w1 <unk> w5") == model.score("w1 unheard w5")
    assert model.score("w1 <unk> w5") == pytest.approx(Arpa(exported(model)).score("w1 <unk> w5"))
    assert model.totals(["w1 <unk> w5"])["unseen"] == 1


def test_whitespace_splits_as_kenlm_does_and_as_before_in_older_models():
    text = "a\xa0b \ufeffc e\u0301\u200bf\x1cg\th\x0b<unk>"
    model = lsazip.train([text], tokens="whitespace")
    assert [word.encode() for word, _ in model.surprisal(text)[:-1]] == text.encode().split()
    old = lsazip.load(FROZEN / "whitespace.lsm", tokens="whitespace")
    assert [word for word, _ in old.surprisal(text)[:-1]] == [*"abcéfgh", "<unk>"]
    assert old.score(text) == pytest.approx(10.6505952, abs=1e-6)


@pytest.mark.parametrize("keep_contexts", [False, True])
@pytest.mark.parametrize("is_small", [False, True])
def test_missing_contexts_and_suffixes_change_no_score(
    keep_contexts, is_small, tmp_path, monkeypatch
):
    text = with_gaps(exported(lsazip.train(TRAIN)), 1, keep_contexts)
    if is_small:
        use_little_memory(monkeypatch)
    model, arpa = loaded(text, tmp_path), Arpa(text)
    assert sum(model.settings["ngrams"]) > len(arpa.chances) + 50
    lines = TEST + TRAIN[:60]
    assert model.score_many(lines) == pytest.approx(list(map(arpa.score, lines)), abs=1e-4)


def test_a_model_without_unk_is_pointed_out(tmp_path):
    with pytest.warns(UserWarning, match="m.arpa has no <unk>"):
        loaded(SRILM, tmp_path)


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
def test_words_may_be_in_another_encoding_or_damaged(tmp_path):
    word = "достопримечательность"
    text = SRILM.replace("\tb", f"\t{word}").replace(" b", f" {word}")
    damaged = text.encode().replace(b"\ta", b"\t\xffa").replace(b" a", b" \xffa")
    for data in text.encode("cp1251"), damaged:
        (tmp_path / "m.arpa").write_bytes(data)
        assert_kenlm_scores(lsazip.load(tmp_path / "m.arpa"), {f"{word} {word}": -200.1})


@pytest.mark.parametrize(
    ("model", "text", "bits"),
    [
        ("end-twice.arpa", "gate.txt", [1.96, 3.55]),
        ("preamble.arpa", "gate.txt", [1.96, 3.55]),
        ("model-compiled.arpa", "iarpa-test.txt", [3.54, 4.32]),
    ],
)
def test_files_of_other_toolkits(shared, model, text, bits):
    folder = shared / "faults/scoring"
    lines = (folder / text).read_text().splitlines()
    assert lsazip.load(folder / model).score_many(lines) == pytest.approx(bits, abs=0.005)
