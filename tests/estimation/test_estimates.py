import decimal
import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lsazip import InputError, LsazipError, Profile, estimate
from lsazip.estimation import amplification, properties
from lsazip.estimation.estimates import OPTION_OF
from lsazip.estimation.methods import METHODS
from lsazip.estimation.pml import pml_law
from lsazip.estimation.remez import best_polynomial

COUNTS = [30, 9, 4, 3, 2, 2, 1, 1, 1, 0]
LAW = [0.4, 0.2, 0.1, 0.1, 0.05, 0.05, 0.04, 0.03, 0.02, 0.01]
EVERY_METHOD = [(name, method) for name, methods in METHODS.items() for method in methods]


def test_every_container_gives_the_same_estimate():
    words = dict(zip("abcdefghij", COUNTS, strict=True))
    containers = [np.array(COUNTS, np.uint8), np.array(COUNTS, float), Counter(words)]
    containers += [words.values(), pd.Series(words, dtype="Int64"), Profile.from_counts(COUNTS)]
    assert {estimate(counts).value for counts in containers} == {estimate(COUNTS).value}


def test_plug_ins_agree_with_scipy_and_the_definitions():
    p = np.array(COUNTS) / sum(COUNTS)

    def value(name, **options):
        return estimate(COUNTS, name, "plug-in", **options).value

    assert value("entropy") == pytest.approx(stats.entropy(p, base=2))
    assert value("kl", law=LAW, unit="nats") == pytest.approx(stats.entropy(p, LAW))
    assert value("l1", law=LAW) == pytest.approx(np.abs(p - LAW).sum())
    assert value("uniformity", alphabet=10) == pytest.approx(np.abs(p - 0.1).sum())
    assert value("power-sum", power=0.5) == pytest.approx(np.sqrt(p).sum())
    assert value("expected-types", draws=70) == pytest.approx((1 - np.exp(-70 * p)).sum())


def test_defaults():
    assert estimate(COUNTS).method == "chao-wang-jost"
    assert estimate(COUNTS, alphabet=20).method == "nsb"
    assert estimate(COUNTS, "power-sum", power=0.75).method == "amplification"
    assert estimate(COUNTS, "sample-coverage").value == 1 - 3 / 53
    assert estimate(COUNTS, "new-symbols").value == 3 - 2 + 1 - 1 + 1  # not the count 30
    assert estimate([3, 2], "power-sum").value == pytest.approx((6 + 2) / 20)


@pytest.mark.filterwarnings("ignore:with more draws")
@pytest.mark.parametrize("tuning", [{"t": 1}, {"s0": 0}])
@pytest.mark.parametrize("name", [name for name in METHODS if "amplification" in METHODS[name]])
def test_amplification_without_a_factor_is_the_plug_in(name, tuning):
    options = {"alphabet": 10, "law": LAW if OPTION_OF.get(name) == "law" else None}
    amplified = estimate(COUNTS, name, "amplification", **options, **tuning)
    assert amplified.raw == pytest.approx(estimate(COUNTS, name, "plug-in", **options).raw)


@pytest.mark.parametrize("s0", [None, 40])
def test_l1_by_look_up_is_the_sum_of_coefficients(s0):
    random = np.random.default_rng(0)
    law = random.dirichlet(np.full(300, 0.5))
    counts = random.multinomial(900, law)
    t, last = amplification.tuning(properties.Uniformity, 900, None, s0)
    terms = [
        amplification.coefficient(properties.Uniformity(q), 900, v, max(t / 1.5 ** (v - 1), 1.5))
        if v <= last
        else abs(v / 900 - q) - q
        for v, q in zip(counts.tolist(), law.tolist(), strict=True)
        if v
    ]
    assert estimate(counts, "l1", law=law, s0=s0).raw == pytest.approx(1 + sum(terms), rel=1e-9)


def test_the_callers_decimal_context_does_not_matter():
    with decimal.localcontext(prec=3, traps=[decimal.Inexact, decimal.FloatOperation]):
        found = estimate([5, 3, 3, 1, 1, 1, 1], method="amplification").raw
    amplification.coefficient.cache_clear()
    assert found == estimate([5, 3, 3, 1, 1, 1, 1], method="amplification").raw


def test_the_printed_estimator_splits_by_seed_and_warns():
    def run(**options):
        return amplification.as_printed(properties.Entropy(), [400] * 8, **options)

    assert run(seed=1, t=2) == run(seed=1, t=2) == pytest.approx(math.log(8), abs=0.1)
    with pytest.warns(UserWarning, match="unstable"):
        run(seed=1, t=3)
    with pytest.raises(ValueError, match="seed"):
        run()


def test_the_highest_degree_polynomial_equioscillates():
    degree = int(1.6 * math.log(2**53))
    powers = np.array(best_polynomial(degree))
    grid = np.array([decimal.Decimal(x) for x in np.sin(np.linspace(1e-9, np.pi / 2, 2500)) ** 2])
    with decimal.localcontext(prec=80):
        errors = np.polyval(powers[::-1], grid) + [x * x.ln() for x in grid]
    errors = errors.astype(float) / float(powers[0])
    assert np.abs(errors).max() < 1 + 1e-8
    assert np.count_nonzero(np.diff(np.sign(errors[np.abs(errors) > 0.99]))) == degree + 1


def test_pml_finds_the_best_of_all_cuts():
    def score(blocks, unseen):
        total = 0
        for extra, block in zip(
            itertools.chain([unseen], itertools.repeat(0)), blocks, strict=False
        ):
            size, draws = len(block) + extra, sum(block)
            total += math.lgamma(size + 1) - math.lgamma(extra + 1) + draws * math.log(draws / size)
        return total

    random = np.random.default_rng(0)
    for _ in range(20):
        counts = sorted(random.choice(random.integers(1, 150, 8), 30).tolist())
        places = [i for i in range(1, 30) if counts[i] != counts[i - 1]]
        cuts = (x for size in range(8) for x in itertools.combinations(places, size))
        best = max((np.split(counts, cut) for cut in cuts), key=lambda blocks: score(blocks, 3))
        sizes, _ = pml_law(Profile.from_counts(counts, 33))
        assert sizes.tolist() == [len(best[0]) + 3, *map(len, best[1:])]


def test_pml_refuses_work_past_its_limit():
    with pytest.raises(LsazipError, match="another method"):
        estimate(np.arange(10**9, 10**9 + 60_000), method="pml")


def test_nsb_resolves_the_narrow_peak_of_a_large_sample():
    random = np.random.default_rng(0)
    law = random.dirichlet(np.full(500_000, 0.3))
    found = estimate(random.multinomial(500_000, law), alphabet=law.size, unit="nats")
    assert found.value == pytest.approx(stats.entropy(law), abs=0.01)


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(("name", "method"), EVERY_METHOD)
def test_extreme_samples_give_a_value_in_range_or_our_error(name, method):
    samples = [
        [1],
        [2],
        [1, 1],
        [1] * 50,
        [7] * 5,
        [10**9],
        [10**9, 1, 1, 2],
        [2**52, 2**52 - 1, 1],
    ]
    values = []
    for counts, spare in itertools.product(samples, (None, 0, 1, 2**52)):
        alphabet = None if spare is None else len(counts) + spare
        choices = {
            "law": [np.full(len(counts), 1 / len(counts))],
            "power": [None, 1e-3, 1000],
            "draws": [None, 1e-3, 2**53],
            "more_draws": [None, 0, 2**53],
        }
        option = OPTION_OF.get(name, "law")
        for choice in choices[option] if name in OPTION_OF else [None]:
            try:
                values.append(estimate(counts, name, method, alphabet=alphabet, **{option: choice}))
            except LsazipError:
                continue
    assert len(values) > 15
    assert all(found.value >= 0 and not math.isnan(found.raw) for found in values)
    assert all(math.isfinite(found.value) for found in values) or method == "pml"


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ([3, -1], {}, "negative"),
        ([1.5, 2], {}, "whole"),
        ([math.nan], {}, "whole"),
        (["to", "be"], {}, "whole"),
        ([0, 0], {}, "empty"),
        (pd.Series([1, 2], ["a", "a"]), {}, "twice"),
        ([1, 2, 3], {"alphabet": 2}, "--alphabet"),
        ([1, 2, 3], {"method": "nsb"}, "--alphabet"),
        ([1] * 6 + [3, 3, 10], {"method": "pml"}, "--alphabet"),
        ([1, 2], {"property": "kl", "law": [0.5, 0.6]}, "sum to 1"),
        ([1, 2], {"property": "kl", "law": [math.nan, 1]}, "from 0 to 1"),
        ({"a": 1, "b": 2}, {"property": "l1", "law": {"a": 1.0}}, "lacks 'b'"),
        (Profile.from_counts([1, 2]), {"property": "l1", "law": [0.5, 0.5]}, "own count"),
    ],
)
def test_bad_data(counts, options, message):
    with pytest.raises(InputError, match=message):
        estimate(counts, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "amplification", "t": 0.5},
        {"method": "amplification", "s0": -1},
        {"method": "chao1"},
        {"t": 2},
        {"draws": 5},
        {"property": "kl"},
        {"property": "expected-types", "draws": 0},
        {"property": "new-symbols", "more_draws": -1},
        {"property": "power-sum", "power": math.nan},
    ],
)
def test_bad_arguments(options):
    with pytest.raises(ValueError) as caught:
        estimate(COUNTS, **options)
    assert not isinstance(caught.value, LsazipError)


@pytest.mark.filterwarnings("ignore:the sample has no singletons")
def test_kl_is_infinite_where_the_law_forbids_a_seen_symbol():
    assert estimate([1, 2], "kl", law=[0, 1]).value == math.inf
    assert estimate([0, 2], "kl", law=[0, 1]).value == 0


def test_warnings_and_clipping():
    with pytest.warns(UserWarning, match="no upper bound"):
        estimate([1] * 9)
    with pytest.warns(UserWarning, match="beyond ln n"):
        estimate(COUNTS, "new-symbols", more_draws=1000)
    with pytest.warns(UserWarning, match="too generous"):
        found = estimate(COUNTS, method="wu-yang", alphabet=2**20)
    assert found.raw > found.value == pytest.approx(20)
