import itertools
import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner

from lsazip import Profile, estimate, smooth
from lsazip.cli.main import cli

METHODS = ["good-toulmin", "efron-thisted", "good-toulmin-poisson"]
ignore_filtering = pytest.mark.filterwarnings("ignore:the sample has no singletons")


@ignore_filtering
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ratio", [0.3, 0.9, 0.999, 1, 1.001, 2])
@pytest.mark.parametrize("rare", [[], [1] * 9 + [2] * 4 + [3]])
def test_the_parity_of_large_counts_does_not_matter(rare, ratio, method):
    def new_symbols(counts):
        return estimate(counts, "new-symbols", method, more_draws=ratio * sum(counts)).raw

    for common in ([1001, 503, 301, 205], [41, 45, 61], [101] * 50):
        odd, even = new_symbols(rare + common), new_symbols(rare + [x + 1 for x in common])
        assert odd == pytest.approx(even, abs=0.05)
        assert rare or abs(odd) < 0.1


def test_good_toulmin_is_the_plain_series_on_small_counts():
    assert estimate([7, 3, 2, 1, 1, 1], "new-symbols").value == 3 - 1 + 1 + 1
    assert estimate([2, 2, 1, 1], "new-symbols", more_draws=4.5).value == 2 * 0.75 - 2 * 0.75**2


def test_good_toulmin_predicts_a_second_sample_better_than_the_whole_series():
    random = np.random.default_rng(0)
    law = np.exp(random.normal(0, 2, 300))
    law /= law.sum()
    ours, whole = [], []
    for counts in random.multinomial(50_000, law, 200):
        truth = (1 - (1 - law[counts == 0]) ** 50_000).sum()
        ours.append(estimate(counts, "new-symbols").raw - truth)
        whole.append(-((-1.0) ** counts[counts > 0]).sum() - truth)
    assert math.hypot(*ours) < 0.8 * math.hypot(*whole)
    assert abs(np.mean(ours)) < 2


@pytest.mark.parametrize("method", METHODS)
def test_rarefaction_is_the_mean_over_all_subsamples(method):
    tokens = "aaaaaaabbbcde"
    for draws in range(1, len(tokens) + 1):
        mean = np.mean([len(set(part)) for part in itertools.combinations(tokens, draws)])
        found = estimate([7, 3, 1, 1, 1], "expected-types", method, draws=draws)
        assert found.raw == pytest.approx(mean, rel=1e-12)


@pytest.mark.parametrize("draws", [2, 37, 2000])
def test_rarefaction_of_a_huge_sample(draws):
    pairs = [(1, 10**6), (150, 300), (10**7, 4), (10**12, 1)]
    profile = Profile.from_pairs(pairs)
    ways = math.comb(profile.tokens, draws)
    exact = sum(n * (1 - Fraction(math.comb(profile.tokens - r, draws), ways)) for r, n in pairs)
    found = estimate(profile, "expected-types", draws=draws).value
    assert found == pytest.approx(float(exact), rel=1e-7)


def test_rarefaction_is_linear_between_whole_draws():
    found = estimate([7, 3, 1, 1, 1], "expected-types", draws=1.5).value
    assert found == pytest.approx((1 + 22 / 13) / 2)


def test_a_sample_without_singletons_is_called_filtered(no_collections):
    counts = [40, 20, 9, 7, 6, 5, 5, 5]
    for name in ("entropy", "support", "sample-coverage", "new-symbols", "expected-types"):
        with pytest.warns(UserWarning, match=r"no singletons \(its least count is 5\)"):
            estimate(counts, name)
    with pytest.warns(UserWarning, match="no singletons"):
        smooth(counts, "lsa", alphabet=100)
    with warnings.catch_warnings(action="error"):  # none of these speaks of the unseen
        estimate(counts, method="plug-in")
        estimate(counts, "expected-types", draws=10)
        estimate(counts, alphabet=len(counts))


@pytest.mark.filterwarnings("default")
def test_the_command_says_so_once(no_collections, tmp_path):
    (tmp_path / "birds.csv").write_text("wren,1001\nrobin,503\ntit,301\njay,205\n")
    result = CliRunner().invoke(cli, ["estimate", str(tmp_path / "birds.csv")])
    assert result.stderr.count("no singletons") == 1
