import bz2
import gzip
import hashlib
import io
import lzma
import pickle
import random
import unicodedata

import numpy as np
import pytest
import regex

import lsazip
from lsazip.text import pieces, reading
from lsazip.text.batches import TokenReader
from lsazip.text.tokens import count_tokens, new_vocabulary

PROSE = "Café naïve — “déjà vu”, don’t re-run 3.14!\nL'été à Zürich coûte 5 €.\n" * 3
MIXED = "aZé9 \n\r\t'’-=\u0338e\u0301İ中かか\u3099한\u1112\u1161\u11abकि😀"
HAN = r"\p{Han}\p{Hiragana}\p{Katakana}"
LETTER, RUN = rf"[[\p{{L}}\p{{M}}]--[{HAN}]]", rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN}]]"
PATTERNS = {
    "words": rf"(?V1){RUN}+(?:(?<={LETTER})['’](?={LETTER}){RUN}+)*|\S",
    "whitespace": r"\S+",
    "chars": r"(?s).",
}


def split(text, tokens="words", saved_as="utf-8", **options):
    return lsazip.tokenize(io.BytesIO(text.encode(saved_as)), tokens, **options).texts()


def located(data, tokens="words", **options):
    reader = TokenReader(io.BytesIO(data), new_vocabulary(tokens), locate=True, **options)
    return [
        (reader.vocabulary.text(id), offset)
        for batch in reader
        for id, offset in zip(batch.ids.tolist(), batch.offsets.tolist(), strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't re-run 3.14!", "Don't re - run 3 . 14 !"),
        ("'tis dogs' 90's rock'n'roll", "' tis dogs ' 90 ' s rock'n'roll"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("مَرْحَبًا بالعالم، می\u200cخواهم", "مَرْحَبًا بالعالم ، می\u200cخواهم"),
        ("红楼梦ab是コーヒー", "红 楼 梦 ab 是 コ ー ヒ ー"),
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
            clean = regex.sub("\r\n?", "\n", text.lower() if lowercase else text)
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
    assert located("İİ Ab".encode(), lowercase=True) == [("i̇i̇", 0), ("ab", 5)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_sample_that_ends_inside_a_character_is_no_other_encoding(encoding, shift, monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_BYTES", 64)
    text = "a" * shift + "😀" * 50
    assert reading.read_text(io.BytesIO(text.encode(encoding))) == (text, encoding)


def test_other_encodings_must_be_named():
    text = "В начале июля, в чрезвычайно жаркое время, под вечер, один молодой человек вышел. " * 9
    with pytest.raises(lsazip.InputError, match="--encoding"):
        split(text, saved_as="cp1251")
    assert split(text, saved_as="cp1251", encoding="Windows-1251") == split(text)
    with pytest.raises(ValueError, match="not a known text encoding"):
        split(text, encoding="zip")


def test_a_wrong_byte_after_the_sample_is_an_error():
    with pytest.raises(lsazip.InputError, match=r"not all utf-8.*--encoding"):
        lsazip.tokenize(io.BytesIO(b"word " * 300_000 + b"caf\xe9"))


@pytest.mark.parametrize("data", [bytes(range(256)) * 9, bytes(100), gzip.compress(b"abc" * 99)])
def test_binary_files_suggest_bytes(data):
    with pytest.raises(lsazip.InputError, match="--tokens bytes"):
        lsazip.tokenize(io.BytesIO(data))
    assert lsazip.tokenize(io.BytesIO(data), "bytes").ids.tolist() == list(data)


@pytest.mark.parametrize(
    ("suffix", "module"), [(".gz", gzip), (".BZ2", bz2), (".xz", lzma), (".lsz", lsazip)]
)
def test_compressed_files(suffix, module, tmp_path):
    path, blob = tmp_path / f"text{suffix}", module.compress(PROSE.encode())
    path.write_bytes(blob)
    assert lsazip.tokenize(path).texts() == split(PROSE)
    for damaged in (blob[:-9], blob[:30] + bytes(9) + blob[39:], b"plain text, not compressed"):
        path.write_bytes(damaged)
        with pytest.raises(lsazip.DamagedError, match="text"):
            lsazip.tokenize(path)


def test_a_callers_stream_stays_open():
    stream = io.BytesIO(b"a b")
    lsazip.tokenize(stream)
    assert not stream.closed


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


@pytest.mark.parametrize(
    "text",
    [
        "7 0 4294967295 7",
        "7,0,4294967295,7\r\n",
        "[7, 0, 4294967295, 7]",
        '7.0\n"0"\n4294967295\n7E+00',
    ],
)
def test_decimal_ids(text):
    assert lsazip.tokenize(io.BytesIO(text.encode()), "ids").ids.tolist() == [7, 0, 2**32 - 1, 7]


@pytest.mark.parametrize("text", ["1 -2", "1.5", "1.000", "1,024", "id", "4294967296", "9" * 5000])
def test_what_is_not_an_id_is_named(text):
    with pytest.raises(lsazip.InputError, match="is not an id"):
        split(text, "ids")


def test_ids_as_numpy_saves_them(tmp_path):
    np.savetxt(tmp_path / "ids.txt", [3, 50256, 3])
    np.save(tmp_path / "ids.npy", np.array([[3, 50256, 3]], ">i8"))
    for name in ("ids.txt", "ids.npy"):
        assert lsazip.tokenize(tmp_path / name, "ids").ids.tolist() == [3, 50256, 3]
    for bad in ([-1], [0.5], [[1, 2], [3, 4]], [2**32], np.array([{}])):
        np.save(tmp_path / "ids.npy", bad)
        with pytest.raises(lsazip.InputError, match=r"ids\.npy"):
            lsazip.tokenize(tmp_path / "ids.npy", "ids")


def test_vocabularies_extend_copy_and_pickle():
    first = lsazip.tokenize(io.BytesIO(" ".join(f"w{n}😀" for n in range(999)).encode()))
    for vocabulary in (first.vocabulary.copy(), pickle.loads(pickle.dumps(first.vocabulary))):
        second = lsazip.tokenize(io.BytesIO("new w998 😀".encode()), vocabulary=vocabulary)
        assert second.ids.tolist() == [1000, 999, 1]
    assert len(first.vocabulary) == 1000


def test_counts_of_sparse_ids():
    ids = np.random.default_rng(0).zipf(1.2, 20_000) * 65_536 % 2**32
    counted = count_tokens(io.BytesIO(" ".join(map(str, ids)).encode()), "ids")
    np.testing.assert_array_equal([counted.ids, counted.counts], np.unique(ids, return_counts=True))


def test_a_tokenizer_from_a_file_is_not_truncated_nor_changed_by_pieces(tmp_path, monkeypatch):
    from tokenizers import Tokenizer, Truncation, models, normalizers

    letters = sorted(set(PROSE + "▁"))
    tokenizer = Tokenizer(models.BPE({letter: id for id, letter in enumerate(letters)}, []))
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    expected = [letters.index(letter) for letter in "▁" + PROSE.replace(" ", "▁")]
    tokenizer.truncation = Truncation(5)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    monkeypatch.setattr(pieces, "PIECE_CHARS", 45)
    assert lsazip.tokenize(io.BytesIO(PROSE.encode()), f"hf:{tmp_path}").ids.tolist() == expected
    with pytest.raises(lsazip.InputError, match="cannot load the tokenizer"):
        split("a", f"hf:{tmp_path}/missing.json")


def test_gpt2_by_name(monkeypatch):
    from tokenizers import Tokenizer

    name = "openai-community/gpt2"
    assert located("Héllo\r\n world".encode(), f"hf:{name}") == [
        ("H", 0),
        ("é", 1),
        ("llo", 3),
        ("\n", 6),
        (" world", 8),
    ]
    text = lsazip.Corpus.named("python-docs").open().read()[:40_000].decode() + "中文😀"
    monkeypatch.setattr(pieces, "PIECE_CHARS", 1000)
    tokens = lsazip.tokenize(io.BytesIO(text.encode()), f"hf:{name}")
    assert tokens.alphabet == 50_257
    assert tokens.ids.tolist() == Tokenizer.from_pretrained(name).compile().encode(text).ids


def test_offsets_of_word_pieces_survive_normalizing_and_unknown_words(tmp_path):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "caf": 1, "##e": 2, "!": 3}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(tmp_path / "pieces.json"))
    found = located("CAFÉ  xyz caf!".encode(), f"hf:{tmp_path}/pieces.json")
    assert found == [("caf", 0), ("##e", 3), ("[UNK]", 7), ("caf", 11), ("!", 14)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Le cœur a ses raisons, déjà".encode()[:-1], "unexpected end"),
        ("Un été à Paris".encode() + b"\xe9 fin", "after 'Un été à Paris'"),
        (b"He wrote the word. " * 99 + "преступление".encode("cp1251"), "--encoding"),
    ],
)
def test_damaged_utf8_and_other_scripts_do_not_pass_for_windows_1252(data, cause):
    with pytest.raises(lsazip.InputError, match=cause):
        lsazip.tokenize(io.BytesIO(data))


@pytest.mark.parametrize("text", ["Hääyöaie on pitkä sana", "Það þýðir já", "“CAFÉ” and café"])
def test_western_text_still_does(text):
    assert reading.read_text(io.BytesIO(text.encode("cp1252"))) == (text, "cp1252")


@pytest.mark.parametrize(
    ("text", "tokens"), [("abc\ufeffdefgh", "words"), ("ΟΣ ΟΣΟ " * 9, "chars")]
)
def test_a_cut_changes_no_word(text, tokens, monkeypatch):
    whole = split(text, tokens, lowercase=True, encoding="utf-8")
    monkeypatch.setattr(pieces, "PIECE_CHARS", 5)
    assert split(text, tokens, lowercase=True, encoding="utf-8") == whole
