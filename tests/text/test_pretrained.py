import io
import random

import pytest
from text_kit import PROSE, located, split
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

import lsazip
from lsazip.text import pieces

RANDOM = random.Random(3)
WORDS = ["".join(RANDOM.choices("天地人山水火木金", k=RANDOM.randint(1, 4))) for _ in range(40)]
TEXTS = {
    "unbroken": "".join(RANDOM.choices(WORDS, k=1500)),
    "prose": PROSE * 15,
    "runs": "".join(
        part * RANDOM.randint(300, 700) for part in ["=", "a", "12", " ", "\n", "天地"]
    ),
}


def ids(text, location):
    return lsazip.tokenize(io.BytesIO(text.encode()), f"hf:{location}").ids.tolist()


def saved(tokenizer, folder):
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def untrained(kind):
    if kind == "word pieces":
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        return tokenizer, trainers.WordPieceTrainer
    if kind == "unigram":
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        return tokenizer, trainers.UnigramTrainer
    tokenizer = Tokenizer(models.BPE())
    if kind == "bytes":
        digits = pre_tokenizers.Split(Regex(r"\d{1,3}"), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([digits, pre_tokenizers.ByteLevel()])
    else:
        marks = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.normalizer = normalizers.Sequence(marks)
    return tokenizer, trainers.BpeTrainer


@pytest.mark.parametrize("kind", ["bytes", "across words", "unigram", "word pieces"])
def test_pieces_get_the_ids_and_offsets_of_the_whole_text(kind, tmp_path, monkeypatch):
    tokenizer, trainer = untrained(kind)
    lines = [text[at : at + 40] for text in TEXTS.values() for at in range(0, len(text), 40)]
    options = {"vocab_size": 200, "special_tokens": ["[UNK]"], "show_progress": False}
    tokenizer.train_from_iterator(lines, trainer(**options))
    location = saved(tokenizer, tmp_path)
    tokenizer = Tokenizer.from_file(str(location / "tokenizer.json"))
    monkeypatch.setattr(pieces, "PIECE_CHARS", 601)
    for text in TEXTS.values():
        whole = tokenizer.encode(text)
        assert ids(text, location) == whole.ids
        offsets = [offset for _, offset in located(text.encode(), f"hf:{location}")]
        assert offsets == [len(text[:start].encode()) for start, _ in whole.offsets]


def test_settings_for_training_are_off(tmp_path):
    tokenizer = Tokenizer(models.BPE({"a": 0, "aa": 1, "<s>": 2}, [("a", "a")], dropout=0.9))
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", None, [("<s>", 2)])
    tokenizer.enable_truncation(5)
    tokenizer.enable_padding(length=99)
    assert ids("aa" * 50, saved(tokenizer, tmp_path)) == [1] * 50


def test_gpt2_by_name(monkeypatch):
    name = "openai-community/gpt2"
    found = located("Héllo\r\n world".encode(), f"hf:{name}")
    assert found == [("H", 0), ("é", 1), ("llo", 3), ("\n", 6), (" world", 8)]
    text = lsazip.Corpus.named("python-docs").open().read()[:20_000].decode() + TEXTS["unbroken"]
    monkeypatch.setattr(pieces, "PIECE_CHARS", 1000)
    tokens = lsazip.tokenize(io.BytesIO(text.encode()), f"hf:{name}")
    assert (tokens.alphabet, tokens.vocabulary.unknown) == (50_257, None)
    assert tokens.ids.tolist() == Tokenizer.from_pretrained(name).encode(text).ids


def test_offsets_of_word_pieces_survive_normalizing_and_unknown_words(tmp_path):
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "caf": 1, "##e": 2, "!": 3}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    found = located("CAFÉ  xcafx caf!".encode(), f"hf:{saved(tokenizer, tmp_path)}")
    assert found == [("caf", 0), ("##e", 3), ("[UNK]", 7), ("caf", 13), ("!", 16)]


@pytest.mark.parametrize(
    ("model", "alphabet", "unknown"),
    [
        (models.WordLevel({"[UNK]": 3, "red": 1, "blue": 9}, "[UNK]"), 10, 3),
        (models.Unigram([("red", -1.0), ("<unk>", 0.0)], 1, False), 2, 1),
    ],
)
def test_the_alphabet_and_the_unknown_token(model, alphabet, unknown, tmp_path):
    tokens = lsazip.tokenize(io.BytesIO(b"pink"), f"hf:{saved(Tokenizer(model), tmp_path)}")
    assert (tokens.alphabet, tokens.vocabulary.unknown) == (alphabet, unknown)
    assert tokens.ids.tolist() == [unknown]


def test_a_file_that_changed_is_read_again(tmp_path):
    for id in (1, 2):
        assert ids("red", saved(Tokenizer(models.WordLevel({"red": id})), tmp_path)) == [id]


def test_a_tokenizer_that_fails_is_named(tmp_path):
    with pytest.raises(lsazip.InputError, match="cannot load the tokenizer"):
        split("a", f"hf:{tmp_path}/missing.json")
    with pytest.raises(lsazip.InputError, match="cannot read it"):
        ids("pink", saved(Tokenizer(models.WordLevel({"red": 0})), tmp_path))
