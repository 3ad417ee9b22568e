import math

import numpy as np
import pytest
import reference_models as reference
from reference_models import CLASSICAL, RIVALS, SCHEMES, text_like

import lsazip
from lsazip.predictors import from_profile

ALL_RULES = [*CLASSICAL, *RIVALS, "lsa", "lsa:depth=3", "lsa:pooling=off"]


def test_kt_by_hand():
    bits = lsazip.surprisal([0, 0, 1], lsazip.predictor("kt", 2))
    assert 2.0**-bits == pytest.approx([1 / 2, 3 / 4, 1 / 6])


@pytest.mark.parametrize("rule", CLASSICAL)
@pytest.mark.parametrize(("order", "scheme"), SCHEMES)
@pytest.mark.parametrize("alphabet", [5, 60])
def test_surprisal_follows_the_definitions(rule, order, scheme, alphabet):
    ids = text_like(400, alphabet, seed=alphabet).tolist()
    model = lsazip.predictor(rule, alphabet, order, scheme).fit(ids)
    expected = reference.surprisal(ids, rule, alphabet, order, scheme)
    assert lsazip.surprisal(ids, model) == pytest.approx(expected, abs=1e-9)
    assert lsazip.codelength(ids, model) == pytest.approx(expected.sum() + model.header_bits)


@pytest.mark.parametrize("rule", CLASSICAL)
def test_flat_data_fills_many_count_classes(rule):
    ids = np.random.default_rng(1).integers(0, 300, 4000)
    expected = reference.surprisal(ids, rule, 310)
    assert lsazip.surprisal(ids, lsazip.predictor(rule, 310)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("rule", ALL_RULES)
@pytest.mark.parametrize(("order", "scheme"), SCHEMES)
def test_every_step_is_a_distribution_and_the_steps_add_up(rule, order, scheme):
    ids = text_like(150, 12)
    model = lsazip.predictor(rule, 12, order, scheme).fit(ids)
    total, bits = lsazip.codelength(ids, model), model.header_bits
    for token in ids:
        distribution = model.distribution()
        assert distribution.min() > 0
        assert distribution.sum() == pytest.approx(1, abs=1e-9)
        assert model.prob(token) == pytest.approx(distribution[token], rel=1e-12)
        bits -= math.log2(distribution[token])
        model.update(token)
    assert bits == pytest.approx(total, abs=1e-6)


def test_a_long_pooled_chain_stays_a_distribution():
    model = lsazip.predictor("lsa", 200, order=3)
    for part in np.split(text_like(30_000, 200), 300):
        assert model.extend(part).distribution().sum() == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("rule", [*ALL_RULES, "lsa:depth=0", "lsa:depth=138", "lsa:min-depth=0"])
@pytest.mark.parametrize(
    ("counts", "alphabet"),
    [
        ([], 10),
        ([7], 1000),
        ([1] * 500, 1000),
        ([2, 3, 3, 9], 50),
        ([4, 1, 2], 3),
        ([], 1),
        ([5], 1),
        ([10**9], 2),
        ([10**9, 10**9 - 1, 1, 1, 0, 12], 100_000),
    ],
)
def test_awkward_counts(rule, counts, alphabet):
    distribution = lsazip.predictor(rule, alphabet, counts=counts).distribution()
    assert distribution.min() > 0
    assert distribution.sum() == pytest.approx(1, abs=1e-9)
    profile = lsazip.Profile.from_counts(counts, alphabet)
    by_class = from_profile.probabilities(rule, profile)
    classes = np.searchsorted(np.append(0, profile.counts), counts).astype(int)
    assert by_class[classes] == pytest.approx(distribution[: len(counts)], rel=1e-9)
    if rule in CLASSICAL:
        padded = np.pad(np.array(counts, int), (0, alphabet - len(counts)))
        assert distribution == pytest.approx(reference.predict(rule, padded), rel=1e-12)


@pytest.mark.parametrize("rule", ["kt", "add:beta=0.1", "lsa", "lsa:depth=7"])
@pytest.mark.parametrize("alphabet", [40, 2**32])
def test_one_shot_codelength(rule, alphabet):
    ids = text_like(2000, alphabet)
    profile = lsazip.Profile.from_counts(np.unique(ids, return_counts=True)[1], alphabet)
    steps = lsazip.surprisal(ids, lsazip.predictor(rule, alphabet), exact=True)
    assert from_profile.profile_bits(rule, profile) == pytest.approx(steps.sum(), abs=1e-6)
    assert from_profile.profile_bits("ristad", profile) is None


def test_the_list_of_states_costs_about_its_binomial():
    ids = text_like(20_000, 100_000)
    model = lsazip.predictor("kt", 100_000, contexts="top:256").fit(ids)
    assert model.header_bits == pytest.approx(math.log2(math.comb(100_000, 256)), abs=16)
