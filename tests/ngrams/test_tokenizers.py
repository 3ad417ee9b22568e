"""What `hf:` and `ids` need in a language model, beyond splitting a text."""

import json

import pytest
from ngram_kit import sentences
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import lsazip

PROSE = [line for line in sentences(400, 1) if line]
SMILES = ["w1 " + "☺ " * 12] * 30
RUNES = "ᚠᚢ ᚦ ᚨᚱᚲ ᚷ ᚹᚺ ᚾ ᛁᛃ ᛇ"
LETTERS = list("w0123456789xyz")


def numbered(pieces):
    return {piece: id for id, piece in enumerate(pieces)}


@pytest.fixture(params=["WordPiece", "Unigram", "BPE", "BPE without an unknown token"])
def tokens(request, tmp_path):
    if request.param == "WordPiece":
        pieces = ["[UNK]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
        tokenizer = Tokenizer(models.WordPiece(numbered(pieces), unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        tokenizer.decoder = decoders.WordPiece()
    else:
        pieces = ["<unk>", "▁", *LETTERS]
        if request.param == "Unigram":
            model = models.Unigram([(piece, -1) for piece in pieces], 0)
        else:
            unknown = {"unk_token": "<unk>"} if request.param == "BPE" else {}
            model = models.BPE(numbered(pieces), [], **unknown)
        tokenizer = Tokenizer(model)
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.decoder = decoders.Metaspace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return f"hf:{tmp_path}"


@pytest.mark.parametrize("noise", [RUNES, "x y z zy xx"], ids=["unknown", "unseen"])
def test_a_common_unknown_token_does_not_make_gibberish_cheap(tokens, noise):
    model = lsazip.train(PROSE + SMILES, tokens=tokens)
    assert model.perplexity(noise) > 10 * max(map(model.perplexity, PROSE[:50]))
    assert model.totals([noise])["unseen"][0] >= len(noise.split())


def test_what_the_tokenizer_cannot_encode_is_learnt_by_its_spelling(tokens, tmp_path):
    model = lsazip.train(["w1 ☺ w2"] * 500, tokens=tokens)
    assert model.totals(["w1 ☺", "w1 ☹"])["unseen"].tolist() == [0, 1]
    assert model.sample(seed=0) == "w1 ☺ w2"
    (tmp_path / "a.txt").write_text("w1 ☺ ☹\n", "utf-8")
    row = lsazip.measure(tmp_path / "a.txt", model, records="lines")
    assert row["bits"] == pytest.approx(model.score("w1 ☺ ☹"))


def assert_steps_agree(model, text):
    state, found = model.start(), []
    for token, _ in model.surprisal(text):
        state, bits = model.step(state, token)
        found.append((token, pytest.approx(bits)))
    assert found == model.surprisal(text)


def test_an_unseen_piece_is_one_step(tokens):
    lone_surrogate = json.loads(r'"\ud83d"')
    model = lsazip.train(PROSE + SMILES, tokens=tokens)
    assert_steps_agree(model, f"w1 xyz ☺ {RUNES} [UNK] <unk> {lone_surrogate} w2")


@pytest.mark.parametrize("tokens", ["bytes", "chars", "words", "whitespace", "kjv"])
def test_an_unseen_token_is_one_step(tokens):
    model = lsazip.train(PROSE, tokens=tokens)
    assert_steps_agree(model, "w1 naïve\tLORD’s \\xe9 文 e\u0301 w2")


def test_a_step_still_takes_text():
    model = lsazip.train(["é"], tokens="bytes")
    assert model.step(model.start(), "é")[0] == model.start("é")


@pytest.mark.parametrize("wrong", ["cat", "-1", "1.5", "2x", "٣"])
def test_ids_are_numbers(wrong):
    message = f"'{wrong}' is not an id"
    with pytest.raises(lsazip.InputError, match=f"^record 3: {message}"):
        lsazip.train(["1 2", "", f"3 {wrong}"], tokens="ids")
    with pytest.raises(lsazip.InputError, match=message):
        lsazip.train(["1 2"], tokens="ids").score(f"1 {wrong}")


def test_an_id_is_one_word_however_it_is_written():
    model = lsazip.train(["7 7.0 7.000e+00 100000", '"7",1e+05'], tokens="ids")
    assert sorted(model.words[2:]) == ["100000", "7"]
    assert model.score("[7.0, 1e+05]") == model.score("7 100000")
    with pytest.raises(lsazip.InputError, match="below 2\\^32"):
        lsazip.train([str(2**32)], tokens="ids")
