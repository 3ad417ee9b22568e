"""The prior measures and scores with the model that compresses."""

import json
import pickle
import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from command_kit import call
from english_kit import CODECS, STORY, keep_going, own_prior

import lsazip
from lsazip.cli.main import cli
from lsazip.codecs import table

SENTENCE = "She had walked down to the harbour in good time."


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(STORY)
    return "story.txt"


@pytest.mark.parametrize("name", CODECS)
def test_measuring_gives_the_size_of_the_payload(story, name):
    payload = table.by_name(name).encode(STORY.encode(), keep_going)
    bits = lsazip.measure(story, name)["bits"]
    assert 0 <= 8 * len(payload) - bits < 32  # the number of tokens, and the last byte


def test_it_ranks_above_models_that_start_from_nothing(story):
    assert "1  english" in call(f"compare {story} -p lsa -p english").stdout


def test_a_users_prior_is_a_predictor_and_a_scorer(story):
    own_prior().save("Mine.prior")
    theirs = lsazip.measure(story, "english:prior=Mine.prior")
    assert theirs["bits"] == lsazip.measure(story, "english")["bits"]
    assert lsazip.load("Mine.prior").score(SENTENCE) == lsazip.load("english").score(SENTENCE)


def test_a_records_tokens_add_up_to_its_score():
    model = lsazip.load("english")
    scores = model.token_scores("Marnie Oddleigh didn't come.")
    assert [each.token for each in scores] == [
        "Marnie",
        "Oddleigh",
        "didn",
        "'",
        "t",
        "come",
        ".",
        "</s>",
    ]
    assert [each.unseen for each in scores[:3]] == [True, True, False]
    texts = [SENTENCE, "", " \t", "naïve 文字 \ud800", "in 1984!?!?! a1b2", STORY]
    for text, bits in zip(texts, model.score_many(texts), strict=True):
        assert bits == pytest.approx(sum(s.bits + s.layout_bits for s in model.token_scores(text)))
        scores, total = model.token_scores(text), model.totals([text])[0]
        assert (total["tokens"], total["unseen"]) == (len(scores), sum(s.unseen for s in scores))
    assert pickle.loads(pickle.dumps(model)).score(SENTENCE) == model.score(SENTENCE)


def test_a_filter_keeps_english_and_drops_gibberish(story):
    draw = random.Random(0)
    shuffled = " ".join(draw.sample(SENTENCE.split(), 10))
    noise = " ".join("".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(9))
    Path("mixed.txt").write_text(f"{noise}\n{SENTENCE}\n{shuffled}\n")
    assert call("score english mixed.txt --keep-below 1000 -j 2").stdout == f"{SENTENCE}\n"


@pytest.mark.parametrize(
    ("signs", "gap"),
    [
        ("0123456789abcdef", ""),
        ("0123456789", " "),
        ("!#$%&*()+-=;:,./?", ""),
        ("的一是不了人", ""),
    ],
)
def test_a_filter_drops_what_the_prior_takes_sign_by_sign(story, signs, gap):
    draw = random.Random(0)
    noise = gap.join("".join(draw.choices(signs, k=6)) for _ in range(200))
    Path("mixed.txt").write_text(f"{noise}\n{SENTENCE}\n", "utf-8")
    assert call("score english mixed.txt --keep-below 1000").stdout == f"{SENTENCE}\n"
    assert call("score english mixed.txt --keep-above 1000").stdout == f"{noise}\n"
    assert len(json.loads(call("score english mixed.txt --format json").stdout)) == 2


def test_a_score_does_not_depend_on_how_accents_are_stored():
    model = lsazip.load("english")
    assert model.score("A nai\u0308ve cafe\u0301.") == model.score("A na\xefve caf\xe9.")


@pytest.mark.parametrize("name", ["english", "English:effort=full"])
def test_records_cost_the_same_in_measure_and_in_score(story, name):
    Path("lines.txt").write_text(f"{SENTENCE}\n\nIt was 1984.\n")
    expected = lsazip.load(name).score_many([SENTENCE, "", "It was 1984."]).sum()
    assert lsazip.measure("lines.txt", name, records="lines", frozen=True)["bits"] == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("score english:effort=fast story.txt", "full"),
        ("export english -o x.arpa", "no n-grams"),
        ("score english story.txt --lowercase", "reads text as it is"),
        ("measure story.txt -p english:prior=story.txt", "story.txt"),
    ],
)
def test_what_it_cannot_do_is_refused(story, line, cause):

    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert result.exit_code and cause in result.stderr


def test_the_shipped_prior_is_prepared_once(monkeypatch):
    expected = lsazip.load("english").score(SENTENCE)
    monkeypatch.setattr("lsazip.codecs.english.prior.PriorWeights", None)
    assert lsazip.load("english").score(SENTENCE) == expected
