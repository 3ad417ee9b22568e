"""A token's bits depend on nothing after it, and `score` learns nothing."""

import numpy as np
import pytest
from english_kit import STORY

import lsazip
from lsazip.codecs.english import measuring
from lsazip.predictors.frozen.predictors import PREDICTORS

TEXT = (
    STORY[:400]
    + """\n\nThe White House said: "Don't - or do -5 times ('tis "so") the dogs' bowl."\n"""
    + "Zork.  " * 3
    + STORY[:300]
)
FRENCH = "Elle était descendue jusqu'au port bien avant l'aube, pour regarder partir les pêcheurs."
ONE_PASS = [name for name, entry in PREDICTORS.items() if not entry.two_pass and name != "add"]


def assert_causal(predictor, cuts, **options):
    def costs(text):
        return lsazip.measure(text=text, predictor=predictor, per_token=True, **options)

    result = costs(TEXT)
    whole = result.per_token
    assert whole.bits.sum() + whole.layout_bits.sum() == pytest.approx(result["bits"], rel=1e-3)
    ends = int("records" in result.rows[0])
    for count in cuts(len(whole) - ends):
        bits = costs(TEXT[: whole.offsets[count]]).per_token.bits[:count]
        assert bits == pytest.approx(whole.bits[:count], abs=1e-9), TEXT[: whole.offsets[count]]


@pytest.mark.parametrize("name", ONE_PASS)
def test_cutting_a_text_changes_no_row_of_a_predictor(name):
    assert_causal(name, lambda size: [1, 17, size - 1], order=min(PREDICTORS[name].max_order, 2))


@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"records": "files"}])
def test_nor_of_the_english_prior(options, monkeypatch):
    monkeypatch.setattr(measuring, "_FIRST_TOKENS", 130)
    assert_causal("english", lambda size: range(1, size), **options)


def test_nor_of_the_larger_prior(monkeypatch):
    monkeypatch.setattr(measuring, "_FIRST_TOKENS", 130)
    assert_causal("english:effort=best", lambda size: range(1, size, 9))


@pytest.mark.parametrize("name", ["english", "english:effort=best"])
def test_tables_that_grow_forget_nothing(name, monkeypatch):
    words = np.random.default_rng(0).choice(STORY.split(), 1500)
    text = " ".join([*words, *words])
    roomy = lsazip.measure(text=text, predictor=name)["bits"]
    monkeypatch.setattr(measuring, "_FIRST_TOKENS", 512)
    grown = lsazip.measure(text=text, predictor=name)["bits"]
    assert grown != roomy and grown == pytest.approx(roomy, rel=0.02)


def test_nor_of_a_stored_model():
    assert_causal(lsazip.train(STORY.splitlines()), lambda size: range(1, size, 5))


def test_case_and_line_breaks_are_layout():
    house, paint, wrapped = (
        lsazip.measure(text=text, predictor="english", per_token=True).per_token
        for text in ("We saw the White House", "We saw the White paint", "We saw the\nwhite paint")
    )
    assert house.bits[3] == paint.bits[3] and house.layout_bits[3] < paint.layout_bits[3]
    assert np.array_equal(wrapped.bits[:3], paint.bits[:3]) and wrapped.layout_bits[3] > 3


@pytest.mark.parametrize("name", ["english", "english:effort=best"])
def test_a_repeat_costs_a_loaded_prior_what_it_cost_the_first_time(name):
    model, twice = lsazip.load(name), f"{FRENCH} {FRENCH}"
    assert model.score(twice) == pytest.approx(2 * model.score(FRENCH), rel=0.1)
    frozen, adapting = (lsazip.measure(text=twice, predictor=name, frozen=x) for x in (True, False))
    assert frozen["bits"] == pytest.approx(model.score(twice) - model.surprisal(twice)[-1][1])
    assert adapting["bits"] < 0.7 * frozen["bits"]


def test_a_zero_width_space_is_no_part_of_the_word_before_it():
    class OneBitEach:
        name = "one"

        def span_bits(self, text):
            return range(1, len(text) + 1), [1.0] * len(text)

    costs = lsazip.measure(text="ab\u200bc", predictor=OneBitEach(), per_token=True).per_token
    assert (costs.bits.tolist(), costs.layout_bits.tolist()) == ([2, 1], [0, 1])
