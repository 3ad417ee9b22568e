import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import lsazip
from lsazip.paper.losses import LOSSES
from lsazip.predictors.empirical_bayes import EmpiricalBayes
from lsazip.predictors.rate_law import RateGrid, fit_free, fit_smooth


def grid_for(rates, seed=0):
    counts = np.random.default_rng(seed).poisson(rates)
    profile = lsazip.Profile.from_counts(counts, rates.size)
    return RateGrid(np.append(0, profile.counts), profile)


def test_the_smooth_fit_recovers_a_gamma_prior():
    grid = grid_for(np.random.default_rng(1).gamma(3, 2, 200_000))
    conjugate = (grid.counts + 3) / (1 + 1 / 2)
    assert grid.mean_rates(fit_smooth(grid).law)[:25] == pytest.approx(conjugate[:25], rel=0.02)


def test_the_free_fit_recovers_two_rates():
    rates = np.array([1.0, 9.0])
    grid = grid_for(np.repeat(rates, 100_000))
    chances = stats.poisson.pmf(grid.counts[:15, None], rates)
    found = grid.mean_rates(fit_free(grid, fit_smooth(grid).law))
    assert found[:15] == pytest.approx(chances @ rates / chances.sum(axis=1), rel=0.08)


@pytest.mark.parametrize("target", LOSSES)
def test_it_is_no_worse_than_good_turing_or_the_lsa(target):
    simulation = lsazip.Simulation(target, 20_000, trials=10)
    _, ours, *rivals = simulation.loss(["empirical-bayes", "good-turing", "lsa:max-depth=80"])
    assert ours["loss"] <= min(rival["loss"] for rival in rivals) + 0.001


@pytest.mark.parametrize("tokens", [1000, 10**5, 10**8])
def test_it_finds_a_flat_law_inside_an_alphabet_that_is_too_large(tokens):
    simulation = lsazip.Simulation(np.ones(100), tokens, 10**6, trials=10)
    _, ours, rival = simulation.loss(["empirical-bayes", "good-turing"])
    assert ours["loss"] < rival["loss"] / 4


@pytest.mark.usefixtures("no_warnings")
@pytest.mark.parametrize("seed", range(60))
def test_any_profile_gets_positive_weights_that_follow_large_counts(seed):
    random = np.random.default_rng(seed)
    alphabet = int(2 ** random.uniform(0, 32))
    distinct = min(alphabet, int(2 ** random.uniform(0, 11)))
    logs = random.uniform(-1, 20) + random.choice([0, 0.1, 1, 4]) * random.normal(size=distinct)
    profile = lsazip.Profile.from_counts(np.ceil(np.exp(logs)).clip(1, 1e11), alphabet)
    counts = np.union1d(np.append([0, 1, 2], profile.counts), 2 * profile.counts)
    weights = EmpiricalBayes().weights(counts, profile)
    assert np.isfinite(weights).all() and (weights > 0).all()
    assert (weights * profile.size(counts)).sum() > 0
    rates = weights * profile.tokens / (weights * profile.size(counts)).sum()
    large = (counts > 10_000) & (profile.size(counts) > 0)
    assert rates[large] == pytest.approx(counts[large], rel=0.05)


def test_it_measures_and_codes_a_stream():
    ids = np.random.default_rng(0).integers(0, 200, 1500)
    model = lsazip.predictor("empirical-bayes", 10_000)
    assert lsazip.codelength(ids, model) < lsazip.codelength(ids, lsazip.predictor("lsa", 10_000))
    assert list(lsazip.decode(lsazip.encode(ids[:100], model), model)) == list(ids[:100])


def test_it_stays_out_of_archives():
    with pytest.raises(ValueError, match="empirical-bayes"):
        lsazip.compress(b"some text", predictor="empirical-bayes")


def test_blas_threads_change_nothing():
    script = (
        "import lsazip; print(lsazip.Simulation('zipf:1', [1000, 10**8], 10**5, trials=2)"
        ".loss('empirical-bayes'))"
    )
    one, four = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "OPENBLAS_NUM_THREADS": threads}
        )
        for threads in "14"
    )
    assert one == four
