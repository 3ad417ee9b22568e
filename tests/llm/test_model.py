"""The transformer behind the interface of all models."""

import csv
import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from command_kit import call
from english_kit import STORY, keep_going
from llm_kit import likely_text, real_model, tiny_codec, tiny_prior

import lsazip
from lsazip.codecs.llm import choices, encoder

ODD = "the é\r\n文 in\r\n\r\nan\nend\x04\r\r\n"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_prior().save("tiny.prior")
    return lsazip.load("tiny.prior")


def measured(options):
    return json.loads(call(f"measure text {options} --format json").stdout)[0]["bits"]


def payload_bits(data):
    return 8 * len(encoder.write_block(data, tiny_codec().model, len(data), math.inf, keep_going))


@pytest.mark.parametrize("text", [STORY[:900], "é 文\nthe\x04 " * 9], ids=["prose", "odd"])
def test_a_measured_length_is_a_payload(model, text):
    Path("text").write_bytes(text.encode())
    bits = measured("-p llm:prior=tiny.prior")
    assert bits == pytest.approx(payload_bits(text.encode()), abs=9)


def test_mixed_line_ends_are_paid_for_as_the_codec_pays(model):
    spans = model.spans([ODD * 9], ended=False, adapt=True)
    bits = spans.bits.sum() + spans.layout_bits.sum()
    assert bits == pytest.approx(payload_bits(ODD.encode() * 9), abs=9)


def test_a_long_text_is_measured_in_one_lane_unless_asked(model, monkeypatch):
    monkeypatch.setattr(choices, "BYTES_PER_LANE", 100)
    Path("text").write_bytes(text := likely_text(700))
    in_lanes = measured("-p llm:prior=tiny.prior,lanes=archive")
    assert in_lanes == pytest.approx(payload_bits(text), abs=9)
    assert measured("-p llm:prior=tiny.prior") < in_lanes - 50


def test_no_token_depends_on_a_later_one(model):
    for adapt in (False, True):
        whole, start = (model.spans([STORY[:n]], ended=False, adapt=adapt) for n in (900, 400))
        assert whole.bits[: len(start.bits) - 3].tolist() == start.bits[:-3].tolist()


def test_steps_and_distributions_agree_with_scores(model):
    text = likely_text(700)[:200].decode()  # so the window moves
    state, earlier = model.start(), model.start(text[:5])
    for word, bits in model.surprisal(text):
        chances = model.distribution(state)
        state, stepped = model.step(state, word)
        assert stepped == pytest.approx(bits, abs=0.001)
        assert stepped == pytest.approx(-math.log2(chances[model.words.index(word)]))
        assert chances.sum() == pytest.approx(1)
    assert word == "</s>"
    assert model.step(earlier, text[5])[1] == pytest.approx(model.surprisal(text)[5][1], abs=0.001)
    assert model.sample(text, 20, seed=1) == model.sample(text, 20, seed=1) != ""
    assert len(model.top(text, 3)) == 3


def test_tokens_start_where_their_characters_do(model):
    spans = model.spans([ODD, "", "é a"])
    words, numbers = spans.spellings()
    found = [(words[n], start) for n, start in zip(numbers, spans.starts.tolist(), strict=True)]
    assert found[:8] == [
        ("t", 0),
        ("he", 1),
        ("Ġ", 3),
        ("Ã©", 4),
        ("Ċ", 5),
        *zip("æĸĩ", [7] * 3, strict=True),
    ]
    assert found[-5:] == [("</s>", 25), ("</s>", 26), ("Ã©", 27), ("Ġa", 28), ("</s>", 30)]
    assert np.all(np.diff(spans.starts) >= 0)
    assert pickle.loads(pickle.dumps(spans)).spellings()[0] == words


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_scores_records(model, jobs):
    lines = [likely_text(700)[:60].decode(), STORY[:60].replace("\n", " ")]
    Path("text").write_text("\n".join(lines), "utf-8")
    table = call(f"score tiny.prior text -j {jobs} --format csv").stdout
    bits = [float(row["bits"]) for row in csv.DictReader(table.splitlines())]
    assert bits == pytest.approx(model.score_many(lines), abs=0.01)
    assert bits[0] < bits[1] / 2


def test_the_real_model_is_surprised_by_the_odd_word(tmp_path, monkeypatch):
    real_model()
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("She spread the warm bread with butter and socks.")
    call("measure text -p llm --per-token words.csv")
    with Path("words.csv").open(encoding="utf-8") as file:
        bits = {row["token"]: float(row["bits"]) for row in csv.DictReader(file)}
    assert bits["socks"] > 10 + bits["butter"]
    assert lsazip.load("llm").top("They live in the United", 1)[0][0] == "ĠStates"
