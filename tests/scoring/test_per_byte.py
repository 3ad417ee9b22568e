"""Bits per byte are the length of a code for the text: nothing is left unpaid."""

import io
import math
import random
import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

import lsazip
from lsazip._core.lookup.speller import Speller
from lsazip.models.model import Model
from lsazip.scoring import per_byte
from lsazip.tokenizers.table import new_tokenizer

PARTS = [
    "the",
    "The",
    "THE",
    "McCoy",
    "été",
    "Été",
    "e\u0301te\u0301",
    "Жук",
    "İ",
    "天地",
    "😀",
    "3:16",
]
PARTS += [
    " ",
    " ",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    ",",
    "’s",
    "\xad",
    "\ufeff",
    "\0",
    "x" * 300,
]


def nasty(seed, size=150):
    return "start " + "".join(random.Random(seed).choices(PARTS, k=size))


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    """Names for --tokens: one that loses case, accents and unknown words, and one that is exact."""
    lossy = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    lossy.normalizer, lossy.pre_tokenizer = (
        normalizers.BertNormalizer(),
        pre_tokenizers.Whitespace(),
    )
    trainer = trainers.WordPieceTrainer(
        vocab_size=20, special_tokens=["[UNK]"], show_progress=False
    )
    lossy.train_from_iterator(["the ete start, mccoy"], trainer)
    exact = Tokenizer(models.BPE())
    exact.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    exact.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=275, initial_alphabet=alphabet, show_progress=False)
    exact.train_from_iterator(
        [nasty(0), " 一 丁 七 万 丈 三" * 99], trainer
    )  # a space and half a sign
    folder = tmp_path_factory.mktemp("tokenizers")
    for name, tokenizer in {"lossy": lossy, "exact": exact}.items():
        tokenizer.save(str(folder / f"{name}.json"))
    return {name: f"hf:{folder / name}.json" for name in ("lossy", "exact")}


def row(text, predictor="lsa", **options):
    return lsazip.measure(text=text, predictor=predictor, per_byte=True, **options).rows[-1]


def patterns(length, known):
    """Every sequence of so many words, of which the new ones are numbered as they come."""
    if not length:
        return [[]]
    return [
        [*head, word]
        for head in patterns(length - 1, known)
        for word in range(max(known - 1, *head, -1) + 2)
    ]


@pytest.mark.parametrize(
    ("predictor", "options"),
    [
        ("lsa", {}),
        ("good-turing", {"order": 1}),
        ("kt", {"order": 1, "train_text": "w0 w1 w0"}),
        ("kneser-ney", {"order": 2, "train_text": "w0 w1 w0 w0"}),
        ("ppm", {"order": 2}),
        ("mix", {"train_text": "w0 w1 w0 w0"}),
    ],
)
def test_without_their_ids_the_patterns_of_new_words_sum_to_one(predictor, options):
    texts = [" ".join(f"w{n}" for n in each) for each in patterns(3, 2 * ("train_text" in options))]
    rows = lsazip.compare(
        text=dict(enumerate(texts)), predictors=predictor, alphabet=50, per_byte=True, **options
    ).rows
    assert sum(2 ** (each["id_bits"] - each["bits"]) for each in rows) == pytest.approx(1, rel=1e-4)


def test_scrambled_ids_tell_ctw_nothing_so_it_too_pays_for_none():
    ctw, kt = (row("abca", name, tokens="chars") for name in ("ctw", "kt"))
    assert ctw["id_bits"] == kt["id_bits"] > 0


def test_a_frozen_model_pays_for_no_id_of_an_unseen_word():
    options = {"train_text": "a b a", "frozen": True, "alphabet": 10}
    found = row("a x x", "laplace", **options)
    assert found["bits"] - found["id_bits"] == pytest.approx(-math.log2(3 / 13 * (8 / 13) ** 2))


@pytest.mark.parametrize("tokens", ["words", "whitespace", "chars", "kjv", "lossy", "exact"])
@pytest.mark.parametrize("records", [None, "files"])
def test_what_is_paid_for_restores_the_text(tokens, records, pretrained, monkeypatch):
    restored, aligned = [], per_byte.aligned

    def restoring(data, ids, bounds, written):
        words, spaces, gaps, cases = found = aligned(data, ids, bounds, written)
        parts = []
        for id, gap, case in zip(ids, gaps, cases, strict=True):
            word, gap = words[id], spaces[gap]
            if case:
                letters = word.decode(errors="surrogateescape")
                letters = letters.upper() if case == 2 else letters[0].upper() + letters[1:]
                word = letters.encode(errors="surrogateescape")
            if word == written[id] or (case and len(word) == len(written[id])):
                gap = {b"": b" ", b" ": b""}.get(gap, gap)
            parts.append(gap[1:] if gap[:1] == b"\0" else gap + word)
        restored.append(b"".join(parts).decode())
        return found

    monkeypatch.setattr(per_byte, "aligned", restoring)
    for seed in range(12):
        text = nasty(seed)
        options = {"tokens": pretrained.get(tokens, tokens), "lowercase": bool(seed % 2)}
        row(text, "kt", records=records, **options)
        plain = re.sub("\r\n?", "\n", text)
        assert restored[-1] == (plain.removesuffix("\n") + "\n" if records else plain)


def noise(seed, count, choices):
    return random.Random(seed).choices(choices, k=count)


LETTERS = "bdfgjklnpquvwxzi"
RANDOM_TEXTS = {  # and their entropy in bits
    "spelling": (" ".join("".join(noise(n, 10, LETTERS)) for n in range(300)), 12_000),
    "one long word": ("the " + "".join(noise(0, 3000, LETTERS)), 12_000),
    "case": (" ".join(noise(0, 2000, ["the", "The", "THE", "tHe"])), 4000),
    "white space": ("the".join(noise(0, 2000, [" ", "\t", "  ", "\n"])), 4000),
    "one long gap": ("the" + "".join(noise(0, 4000, " \t")) + "the", 4000),
    "line ends": ("the".join(noise(0, 2000, ["\n", "\r\n"])), 2000),
    "hints": (" ".join(noise(0, 2000, ["the", "t\xadhe"])), 2000),
    "accents": (" ".join(noise(0, 2000, ["été", "e\u0301te\u0301"])), 2000),
    "repeated unknown words": (" ".join(noise(0, 1000, LETTERS)), 4000),
}


class Free(Model):
    """A model of a tokenizer's tokens, which is always sure of them."""

    name, tokenizer, words, distribution = "free", None, ("</s>",), None

    def __init__(self, tokens):
        self.tokenizer = new_tokenizer(tokens)
        self.words += tuple(self.tokenizer.spell(np.arange(self.tokenizer.alphabet)))

    def start(self, text=""):
        return None

    def step(self, state, word):
        return None, 0.0


@pytest.mark.parametrize("kind", RANDOM_TEXTS)
def test_no_row_beats_the_entropy_of_a_random_text(kind, pretrained):
    text, entropy = RANDOM_TEXTS[kind]
    known = "the été the the " * 50
    stored = lsazip.train([known], order=1, lowercase=True)
    tokens = ["words", "kjv", pretrained["lossy"]]
    options = {"text": text, "lowercase": True, "order": 1, "tokens": tokens}
    rows = lsazip.compare(predictors="good-turing", **options).rows
    rows += lsazip.compare(predictors="lsa", train_text=known, frozen=True, **options).rows
    assert len(rows) == 6
    if kind != "line ends":  # which are no part of a record
        rows += lsazip.compare(text=text, predictors=stored, per_byte=True).rows
    assert min(each["text_bits"] for each in rows) > 0.99 * entropy
    assert min(each["text_bits"] for each in rows) < 1.3 * entropy


def test_a_model_with_a_lossy_tokenizer_pays_for_what_it_drops(pretrained):
    for kind in ("spelling", "case", "white space"):
        text, entropy = RANDOM_TEXTS[kind]
        assert row(text, Free(pretrained["lossy"]))["text_bits"] > 0.99 * entropy
    assert row(re.sub("[\r\ufeff]", "", nasty(1)), Free(pretrained["exact"]))["text_bits"] == 0


def test_a_model_that_reads_text_gets_the_original():
    class Seeing:
        name = "seeing"

        def span_bits(self, text):
            self.text = text
            return np.arange(len(text)) + 1, np.ones(len(text))

    for tokens, options in [("kjv", {"lowercase": True}), ("bytes", {})]:
        found = row("1:1 Éa  B\n", model := Seeing(), tokens=tokens, **options)
        assert (model.text, found["text_bits"], found["bytes"]) == ("1:1 Éa  B\n", 10, 11)


def test_a_tokenizer_that_drops_nothing_pays_nothing_more(pretrained):
    text = nasty(2).replace("\r", "").replace("\ufeff", "") + " 上"
    for tokens in ("bytes", pretrained["exact"]):
        found = row(text, tokens=tokens)
        assert found["bits_per_byte"] == found["bits"] / len(text.encode())
    binary = lsazip.measure(io.BytesIO(bytes(range(256))), tokens="bytes", per_byte=True)
    assert binary["bits_per_byte"] == binary["bits_per_token"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_how_a_text_is_saved_changes_only_its_size(encoding, line_end):
    text = "Le café, l'été.\nÉté  à Zürich\n\n" * 20
    data = text.replace("\n", line_end).encode(encoding)
    options = {"lowercase": True, "prefixes": [6, 999]}
    with pytest.warns(UserWarning, match="has only"):
        plain = lsazip.measure(text=text, per_byte=True, **options).rows
        saved = lsazip.measure(text=data, per_byte=True, encoding=encoding, **options).rows
    head = "Le café, l'été.\nÉté  ".replace("\n", line_end).encode(encoding)
    assert [each["bytes"] for each in saved] == [len(head), len(data)]
    for ours, theirs in zip(plain, saved, strict=True):
        assert theirs["text_bits"] == pytest.approx(ours["text_bits"], abs=10 * (line_end != "\n"))


def test_a_prefix_costs_what_the_shorter_text_does():
    first, _ = lsazip.measure(text="One two,\n one three", per_byte=True, prefixes=[3, 5]).rows
    assert first["text_bits"] == row("One two,\n ")["text_bits"]


# The compressor splits digits and runs of signs in its own way, and paper1 is full of markup.
@pytest.mark.parametrize(("name", "slack"), [("alice29.txt", 0.01), ("paper1", 0.05)])
def test_the_compressors_own_model_comes_to_the_size_of_its_archive(shared, name, slack):
    data = (shared / "corpora" / name).read_bytes()
    found = row(data, "mix", lowercase=True)
    assert found["text_bits"] / 8 == pytest.approx(len(lsazip.compress(data, "mix")), rel=slack)


def test_training_teaches_spelling_and_layout_too(shared):
    text = (shared / "corpora/alice29.txt").read_text()
    train, test = text[:100_000], text[100_000:103_000]
    cold, warm = row(test, lowercase=True), row(test, lowercase=True, train_text=train)
    assert warm["layout_bits"] < 0.7 * cold["layout_bits"]
    stored = row(test, lsazip.train(train.splitlines(), order=0, lowercase=True))
    assert "includes_spelling" not in stored
    assert stored["spelling_bits"] == pytest.approx(warm["spelling_bits"], rel=0.25)
    assert stored["bits_per_byte"] == pytest.approx(warm["bits_per_byte"], rel=0.15)


def test_a_prefix_that_ends_inside_the_first_character_is_refused(tmp_path):
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    pieces.train_from_iterator(["a"], trainers.BpeTrainer(initial_alphabet=alphabet))
    pieces.save(str(tmp_path / "t.json"))
    options = {"text": "文 a", "tokens": f"hf:{tmp_path}/t.json", "per_byte": True}
    with pytest.raises(lsazip.InputError, match="first character"):
        lsazip.measure(predictor="kt", prefixes=[2, 3], **options)
    assert lsazip.measure(predictor="kt", prefixes=[3], **options)["bytes"] == 3


@pytest.mark.parametrize("tokens", ["bytes", "words"])
@pytest.mark.parametrize("frozen", [False, True])
def test_the_unknown_word_of_a_closed_vocabulary_is_spelled(tokens, frozen):
    text, entropy = RANDOM_TEXTS["spelling"]
    options = {"tokens": tokens, "frozen": frozen, "alphabet": "train", "train_text": "the the"}
    assert row(text, **options)["text_bits"] > entropy


def kneser_ney_bits(words, string):
    """Interpolated, from the definition, with -1 before and after each word."""
    counts = Counter(
        padded[max(end - 4, 0) : end]
        for padded in ((-1, *word, -1) for word in words)
        for end in range(2, len(padded) + 1)
    )
    counts[(-1,)] += 1
    for length in (4, 3, 2):
        counts.update([ngram[1:] for ngram in counts if len(ngram) == length])
    padded, bits = (-1, *string, -1), 0
    for end in range(2, len(padded) + 1):
        chance = 1 / 257
        for start in range(end - 1, max(end - 4, 0) - 1, -1):
            ngram = padded[start:end]
            if others := [count for each, count in counts.items() if each[:-1] == ngram[:-1]]:
                chance = (max(counts[ngram] - 0.8, 0) + 0.8 * len(others) * chance) / sum(others)
        bits -= math.log2(chance)
    return min(bits + math.log2(64 / 63), 6 + (len(string) + 1) * math.log2(257))


def test_the_speller_is_a_kneser_ney_model_of_the_words_in_any_order():
    words = b"the then them there other mother moth a at that cat caf\xc3\xa9".split()
    spellers = [Speller(b"\xff".join(each), len(words)) for each in (words, words[::-1])]
    for string in [*words, b"", b"brother", b"theatre", b"\xff\0", b"the" * 200, bytes(range(99))]:
        expected = kneser_ney_bits(words, string)
        for speller in spellers * 2:  # the second time from its cache
            assert expected <= speller.bits(string) + 1e-4 <= expected * 1.002


def test_spellings_have_chances_that_sum_to_no_more_than_1():
    speller = Speller(b"a\xffb\xffab\xffba", 4)
    strings = (bytes(each) for size in range(3) for each in product(range(256), repeat=size))
    assert 0.5 < sum(2 ** -speller.bits(string) for string in strings) < 1
