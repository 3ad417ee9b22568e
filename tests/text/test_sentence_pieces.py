import io
import json
from pathlib import Path

import pytest
import sentencepiece
from archive_kit import prose
from command_kit import call

import lsazip
from lsazip.text import pieces

LINES = prose(20_000).decode().splitlines()
ODD = "The  café 天地 was\tshut."


@pytest.fixture(params=[{}, {"model_type": "bpe", "byte_fallback": True}], ids=["unigram", "bpe"])
def peer(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = io.BytesIO()
    options = {"vocab_size": 400, "hard_vocab_limit": False, "minloglevel": 2, **request.param}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_writer=model, num_threads=1, **options
    )
    Path("sp.model").write_bytes(model.getvalue())
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def test_a_long_text_gets_the_ids_of_the_whole(peer, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARS", 700)
    text = "\n".join([*LINES, ODD])
    assert lsazip.tokenize(text=text, tokens="sp:sp.model").ids.tolist() == peer.encode(text)
    assert lsazip.measure(text=text, tokens="sp:sp.model", per_byte=True)["bits_per_byte"] < 8


def test_a_model_carries_it_and_scores_as_ccnet_does(peer):
    """CCNet joins the pieces with spaces, for a model of words."""

    def joined(text):
        return " ".join(peer.encode(text, out_type=str))

    lsazip.train(LINES, order=2, tokens="sp:sp.model").save("m.lsm")
    twin = lsazip.train(map(joined, LINES), order=2, tokens="whitespace")
    twin.save("m.arpa")
    texts = [ODD, LINES[3], ""]
    expected = pytest.approx(twin.score_many(map(joined, texts)), rel=1e-4)
    assert lsazip.load("m.arpa", tokens="sp:sp.model").score_many(texts) == expected
    Path("sp.model").unlink()
    rows = json.loads(call("score m.lsm --format json", input="\n".join([*texts, ""])).stdout)
    assert [row["bits"] for row in rows] == expected
    assert lsazip.load("m.lsm").sample(seed=1).isprintable()


def test_another_file_is_named(tmp_path):
    (path := tmp_path / "a.txt").write_text("no model")
    with pytest.raises(lsazip.InputError, match="is not a SentencePiece model"):
        lsazip.tokenize(text="a", tokens=f"sp:{path}")
