import hashlib
import io
import pickle
import random
import unicodedata

import pytest
import regex
from text_kit import PROSE, located, split

import lsazip
from lsazip.text import pieces
from lsazip.tokenizers.cleaning import composed

MIXED = "aZé9 \n\r\t'’-=\u0338e\u0301İ中かか\u3099한\u1112\u1161\u11abकि😀"
HAN = r"\p{Han}\p{Hiragana}\p{Katakana}"
LETTER, RUN = rf"[[\p{{L}}\p{{M}}]--[{HAN}]]", rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN}]]"
PATTERNS = {
    "words": rf"(?V1){RUN}+(?:(?<={LETTER})['’](?={LETTER}){RUN}+)*|\S",
    "whitespace": r"\S+",
    "chars": r"(?s).",
}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't re-run 3.14!", "Don't re - run 3 . 14 !"),
        ("'tis dogs' 90's rock'n'roll", "' tis dogs ' 90 ' s rock'n'roll"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("مَرْحَبًا بالعالم، می\u200cخواهم", "مَرْحَبًا بالعالم ، می\u200cخواهم"),
        ("红楼梦ab是コーヒー", "红 楼 梦 ab 是 コ ー ヒ ー"),
        ("น้ำขึ้น ๑๒ ລາວ ខ្មែរ", "น ้ ำ ข ึ ้ น ๑๒ ລ າ ວ ខ ្ ម ែ រ"),
        ("snake_case\u00a0x", "snake _ case x"),
    ],
)
def test_words(text, tokens):
    assert split(text) == tokens.split(" ")


@pytest.mark.parametrize("tokens", PATTERNS)
@pytest.mark.parametrize("lowercase", [False, True])
def test_any_size_of_piece_agrees_with_one_regular_expression(tokens, lowercase, monkeypatch):
    rng = random.Random(1)
    for size in (2, 3, 7, 1000):
        monkeypatch.setattr(pieces, "PIECE_CHARS", size)
        for _ in range(40):
            text = "".join(rng.choices(MIXED, k=60))
            clean = regex.sub(
                "\r\n?", "\n", text.lower().replace("i\u0307", "i") if lowercase else text
            )
            expected = regex.findall(PATTERNS[tokens], unicodedata.normalize("NFC", clean))
            assert split(text, tokens, lowercase=lowercase, encoding="utf-8") == expected


@pytest.mark.parametrize("tokens", ["words", "chars"])
@pytest.mark.parametrize(
    ("encoding", "form", "newline"),
    [
        ("utf-8", "NFC", "\r\n"),
        ("utf-8", "NFD", "\n"),
        ("utf-8-sig", "NFD", "\r\n"),
        ("utf-16", "NFD", "\r\n"),
        ("cp1252", "NFC", "\r"),
    ],
)
def test_every_way_to_save_a_text_gives_its_tokens_and_true_offsets(
    tokens, encoding, form, newline, monkeypatch
):
    monkeypatch.setattr(pieces, "PIECE_CHARS", 50)
    data = unicodedata.normalize(form, PROSE).replace("\n", newline).encode(encoding)
    found = located(data, tokens)
    assert [token for token, _ in found] == split(PROSE, tokens)
    for token, offset in found:
        saved = unicodedata.normalize(form, token).replace("\n", newline)
        assert data.startswith(saved.encode(encoding)[len("".encode(encoding)) :], offset)
    name = lsazip.tokenize(io.BytesIO(data)).encoding
    assert name == encoding.removesuffix("-sig")


def test_offsets_survive_lowercase_that_changes_length():
    text = "İİ I\u0307z com\u00admit Ab"
    assert located(text.encode(), lowercase=True) == [
        ("ii", 0),
        ("iz", 5),
        ("commit", 10),
        ("ab", 19),
    ]


def test_an_endless_token_is_refused(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_TOKEN_CHARS", 1 << 18)
    with pytest.raises(lsazip.LimitError, match="--tokens chars"):
        split("ACGT" * 300_000)
    assert len(lsazip.tokenize(io.BytesIO("中".encode() * 900_000))) == 900_000


def test_the_bible_has_the_published_tokens(shared):
    tokens = lsazip.tokenize(shared / "corpora/kjv.txt", "kjv").texts()
    assert (len(tokens), len(set(tokens))) == (915_860, 13_550)
    assert hashlib.sha256(" ".join(tokens).encode()).hexdigest().startswith("27c79dc3ad00db78e55a")


def test_the_kjv_recipe():
    text = "x\n*** START OF IT ***\n1:12 God’s sons’ well-being, 42*\n*** END OF IT ***\ny"
    found = located(text.encode(), "kjv")
    assert [token for token, _ in found] == ["God", "’s", "sons", "well", "being", ",", "4", "2"]
    assert all(text.encode().startswith(token.encode(), offset) for token, offset in found)


def test_vocabularies_extend_copy_and_pickle():
    first = lsazip.tokenize(io.BytesIO(" ".join(f"w{n}😀" for n in range(999)).encode()))
    for vocabulary in (first.vocabulary.copy(), pickle.loads(pickle.dumps(first.vocabulary))):
        second = lsazip.tokenize(io.BytesIO("new w998 😀".encode()), vocabulary=vocabulary)
        assert second.ids.tolist() == [1000, 999, 1]
    assert len(first.vocabulary) == 1000


@pytest.mark.parametrize(
    ("text", "tokens"), [("abc\ufeffdefgh", "words"), ("ΟΣ ΟΣΟ " * 9, "chars")]
)
def test_a_cut_changes_no_word(text, tokens, monkeypatch):
    whole = split(text, tokens, lowercase=True, encoding="utf-8")
    monkeypatch.setattr(pieces, "PIECE_CHARS", 5)
    assert split(text, tokens, lowercase=True, encoding="utf-8") == whole


@pytest.mark.parametrize("tokens", ["words", "whitespace"])
@pytest.mark.parametrize("hint", "\u00ad\u2060\u200e\u200f\u202b\u2067\ufe0f\ufeff\U000e0100")
def test_an_invisible_hint_neither_splits_a_word_nor_changes_it(hint, tokens, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARS", 4)
    text = f"the com{hint}mittee {hint}met{hint} and the committee\u200bleft"
    assert split(text, tokens) == ["the", "committee", "met", "and", "the", "committee", "left"]


def test_chars_keeps_a_soft_hyphen():
    assert split("a\u00adb", "chars") == ["a", "\u00ad", "b"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_turkish_dotted_capitals_fold_to_i(form):
    text = unicodedata.normalize(form, "İstanbul istanbul İSTANBUL")
    assert split(text, lowercase=True) == ["istanbul"] * 3


def test_long_runs_of_marks_are_composed_as_python_does():
    rng = random.Random(2)
    for _ in range(20):
        marks = rng.sample("\u0301\u0323\u0308\u0327\u0344\u0f73\u093e\u05b0\u0345", 4)
        text = "".join(base + "".join(rng.choices(marks, k=450)) for base in "aḉ ")
        assert composed(text) == unicodedata.normalize("NFC", text)


def test_a_run_of_marks_reaches_python_in_order(monkeypatch):
    # Python's insertion sort then has nothing to move, where it would take minutes.
    def normalize(form, text, original=unicodedata.normalize):
        classes = [unicodedata.combining(char) for char in text]
        assert classes == sorted(classes)
        return original(form, text)

    monkeypatch.setattr(unicodedata, "normalize", normalize)
    assert split("x" + "\u0301\u0316" * 20_000) == ["x" + "\u0316" * 20_000 + "\u0301" * 20_000]


def test_a_copy_of_a_vocabulary_is_blind_to_what_its_original_learns_later():
    def ids(text, vocabulary):
        return lsazip.tokenize(io.BytesIO(text.encode()), vocabulary=vocabulary).ids.tolist()

    original = lsazip.tokenize(io.BytesIO(b"a b")).vocabulary
    first = original.copy()
    assert ids("c d", original) == [2, 3]
    assert ids("d b", first) == [2, 1]
    second = first.copy()
    assert ids("e", first) == [3]
    assert ids("c d a", second) == [3, 2, 0]
    assert [second.text(id) for id in range(len(second))] == ["a", "b", "d", "c"]
