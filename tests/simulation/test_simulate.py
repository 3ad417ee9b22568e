"""Simulations against exact expectations, found by listing every possible sample."""

import itertools
import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import lsazip
from lsazip.simulation import scaling_law
from lsazip.simulation.sampling import Sampler
from lsazip.simulation.targets import Target

LAW = np.array([0.6, 0.25, 0.1, 0.04, 0.01])
TOKENS = 4


class AddHalf(lsazip.Rule):
    def weights(self, counts, profile):
        return counts + 0.5


def expected(quantity):
    sequences = itertools.product(range(LAW.size), repeat=TOKENS)
    return sum(LAW[list(sequence)].prod() * quantity(sequence) for sequence in sequences)


def divergence(prediction):
    return stats.entropy(LAW, prediction, base=2)


def by_predictor(rows):
    return {row["predictor"]: row for row in rows}


def test_loss_matches_the_exact_mean():
    def kt(sequence):
        return divergence(np.bincount(sequence, minlength=LAW.size) + 0.5)

    def oracle(sequence):
        counts = np.bincount(sequence, minlength=LAW.size)
        return divergence([LAW[counts == count].mean() for count in counts])

    rows = by_predictor(lsazip.Simulation(LAW, TOKENS, trials=4000).loss(["kt", AddHalf()]))
    for name, quantity in [("kt", kt), ("oracle", oracle)]:
        assert abs(rows[name]["loss"] - expected(quantity)) < 4 * rows[name]["error"] < 0.02
    assert rows["AddHalf"]["loss"] == pytest.approx(rows["kt"]["loss"], abs=1e-12)


@pytest.mark.parametrize("name", ["laplace", "good-turing", "lsa:depth=3"])
def test_regret_matches_the_exact_mean(name):
    model = lsazip.predictor(name, LAW.size)
    bits = expected(lambda sequence: lsazip.codelength(list(sequence), model))
    (row,) = lsazip.Simulation(LAW, TOKENS, trials=3000).regret(name)
    assert abs(row["regret"] - (bits / TOKENS - stats.entropy(LAW, base=2))) < 4 * row["error"]
    assert row["error"] < 0.01


def test_a_users_rule_has_the_regret_of_its_built_in_twin():
    rows = lsazip.Simulation("zipf:1", 300, 50, trials=3).regret(["kt", AddHalf(), AddHalf()])
    assert [row["predictor"] for row in rows] == ["kt", "AddHalf", "AddHalf (2)"]
    assert rows[1]["regret"] == pytest.approx(rows[0]["regret"], abs=1e-6)


def test_the_mixture_is_near_the_best_depth_and_depth_one_is_laplace():
    simulation = lsazip.Simulation("zipf:1.5", 316, 1000, trials=10)
    mixture, laplace, *depths = simulation.regret(["lsa:max-depth=30", "laplace"], range(1, 31))
    assert mixture["regret"] <= min(row["regret"] for row in depths) + math.log2(30) / 316
    assert depths[0]["regret"] == pytest.approx(laplace["regret"], abs=1e-7)


def test_the_posterior_finds_the_depth_that_drew_the_target():
    rows = lsazip.Simulation("lsa:4", 20_000, 5000, trials=10).posterior(range(1, 9))
    assert max(rows, key=lambda row: row["probability"])["depth"] == 4
    assert rows[-1]["cumulative"] == pytest.approx(1)


@pytest.mark.parametrize("seed", range(20))
def test_samples_account_for_every_token_and_all_probability(seed):
    random = np.random.default_rng(seed)
    alphabet, tokens = (int(10 ** random.uniform(0, power)) for power in (4, 7))
    law = Target.parse(f"dirichlet:{10 ** random.uniform(-4, 2)}").probabilities(alphabet, random)
    for sample in Sampler(law, tokens).draw(3, random):
        assert sample.profile.tokens == tokens
        assert sample.masses.sum() == pytest.approx(1)
        assert sample.masses.size == sample.profile.counts.size + 1


def test_sampled_symbols_match_the_scaling_laws_count():
    (row,) = lsazip.Simulation("zipf:2", 1000, 100_000, trials=2000).scaling()
    assert abs(row["distinct"] - row["expected_distinct"]) < 4 * row["distinct_error"]
    assert row["approximate_distinct"] == pytest.approx(row["expected_distinct"], rel=0.002)
    assert lsazip.predicted_regret(2, 100_000, 1000) == pytest.approx(row["predicted"], rel=0.01)


def test_the_naming_factor_is_continuous_at_the_critical_ratio():
    assert scaling_law.naming_factor(scaling_law.CRITICAL_RATIO - 1e-6) == pytest.approx(1)
    assert scaling_law.naming_factor(scaling_law.LEAST_RATIO) > scaling_law.naming_factor(1) > 1


def test_draws_from_the_prior_have_the_spread_of_their_depth():
    shallow, deep = lsazip.draw_prior(5, 1, draws=4000), lsazip.draw_prior(50_000, 200)
    assert stats.kstest(shallow[:, 0], stats.beta(1, 4).cdf).pvalue > 0.001
    assert np.log(deep).var() == pytest.approx(200 * math.pi**2 / 6, rel=0.03)
    assert deep.sum() == pytest.approx(1)


def test_a_result_depends_on_its_seed_and_setting_alone():
    def regret(targets, predictors, **options):
        rows = lsazip.Simulation(targets, 500, 200, trials=120, **options).regret(predictors)
        return rows[-1]["regret"]

    alone = regret("zipf:1", "kt")
    others = [f"zipf:{alpha}" for alpha in range(2, 70)]  # so many that the tasks split otherwise
    with ThreadPoolExecutor(3) as executor:
        assert regret([*others, "zipf:alpha=1.0"], "kt", executor=executor) == alone
    assert regret("zipf:1", ["good-turing", "kt"]) == alone
    assert regret("zipf:1", "kt", seed=1) != alone


@pytest.mark.parametrize(
    "same", [[1, 4, 10, 25, 60], Counter(a=60, b=25, c=10, d=4, e=1), {"mine": LAW}]
)
def test_counts_and_probabilities_in_any_order_are_one_target(same):
    ours, theirs = (lsazip.Simulation(law, 50, trials=5).loss("kt") for law in (LAW, same))
    assert theirs[1]["loss"] == pytest.approx(ours[1]["loss"])


@pytest.mark.parametrize("target", ["uniform", "step", "zipf:100", "geometric:0", "dirichlet:1e-9"])
def test_degenerate_settings_give_finite_results(target):
    simulation = lsazip.Simulation(target, [1, 1000], [1, 2, 3000], trials=2)
    predictors = ["lsa", "ristad", "good-turing", "empirical-bayes"]
    assert all(0 <= row["loss"] < 12 for row in simulation.loss(predictors))
    assert all(math.isfinite(row["regret"]) for row in simulation.regret(predictors[:3]))


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([0.5, 0.6], "adds up to 1.1"),
        ([1.5, -0.5], "entry 2 is -0.5"),
        ([0.5, math.nan], "entry 2 is nan"),
        ([0, 0], "adds up to 0"),
        ([1e308, 1e308], "adds up to inf"),
    ],
)
def test_what_is_not_a_distribution_is_refused(numbers, message):
    with pytest.raises(lsazip.InputError, match=message):
        lsazip.Simulation(numbers, 10)


@pytest.mark.parametrize(
    "run",
    [
        lambda: lsazip.Simulation("uniform", 10**10 + 1),
        lambda: lsazip.Simulation("uniform", 10, 10**7 + 1),
        lambda: lsazip.Simulation("uniform", 10, trials=10**6 + 1),
        lambda: lsazip.Simulation("uniform", 10**9).regret("good-turing"),
        lambda: lsazip.Simulation("uniform", 10, trials=10**6).regret(depths=range(200)),
        lambda: lsazip.draw_prior(10**7, 1, draws=11),
    ],
)
def test_sizes_past_the_limits_are_refused(run):
    with pytest.raises(lsazip.LimitError, match="limited to"):
        run()


def test_one_depth_needs_no_list_and_a_model_is_not_a_name():
    simulation = lsazip.Simulation("zipf:2", 100, trials=2)
    assert simulation.regret(depths=5) == simulation.regret(depths=[5])
    with pytest.raises(TypeError, match="a name or"):
        simulation.loss(lsazip.predictor("kt", 10_000))
