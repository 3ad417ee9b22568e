import math

import mpmath
import numpy as np
import pytest
from reference_models import text_like

import lsazip
from lsazip._core.lsa.kernel import log_kernel
from lsazip.predictors import from_profile
from lsazip.predictors.frozen.lsa_options import default_max_depth
from lsazip.predictors.lsa import Mixture, depth_bits
from lsazip.predictors.packing import pack_profile

ALPHABET = 100_000


def test_published_kernel(vectors):
    for case in vectors["kernel"]:
        found = log_kernel(case["depth"], case["r"], case["u"])
        assert found == pytest.approx(case["ln_J"], abs=1e-9, rel=0)


@pytest.mark.parametrize(("depth", "count", "u"), [(1, 4, 0.5), (2, 0, -1), (4, 3, 2), (7, 1, -6)])
def test_kernel_against_the_meijer_function(depth, count, u):
    expected = mpmath.meijerg([[0] * depth, []], [[count], []], mpmath.exp(u))
    assert log_kernel(depth, count, u) == pytest.approx(float(mpmath.log(expected)), rel=1e-10)


def test_published_evidence_and_predictions(vectors):
    for case in vectors["evidence"]:
        profile = lsazip.Profile.from_pairs(case["profile"], case["d"])
        found = -math.log(2) * depth_bits(profile, map(int, case["ln_q"]))
        assert found == pytest.approx(list(case["ln_q"].values()), abs=1e-6, rel=0)
        for depth, expected in case["next_symbol"].items():
            probabilities = from_profile.probabilities(f"lsa:depth={depth}", profile)
            by_count = dict(zip([0, *profile.counts.tolist()], probabilities, strict=True))
            for count, probability in expected.items():
                assert by_count[int(count)] == pytest.approx(probability, rel=1e-7, abs=0)


def test_published_bible_codelengths(vectors, bible):
    for case in vectors["kjv"]:
        for name, bits in case["bits"].items():
            meter = lsazip.Meter(lsazip.predictor(name, ALPHABET))
            meter.feed(bible[: case["n"]])
            assert meter.bits == pytest.approx(bits, abs=0.01, rel=0)
            assert meter.details() == ({"best_depth": case["best_depth"]} if name == "lsa" else {})
    discounted = lsazip.codelength(bible, lsazip.predictor("absolute-discount", ALPHABET))
    assert discounted == pytest.approx(7_851_577.6845, abs=0.01, rel=0)


@pytest.mark.parametrize(
    ("name", "contexts", "published"),
    [
        ("lsa:max-depth=40", "top:256", 7.132),
        ("lsa:max-depth=60", "top:512", 7.100),
        ("lsa", "top:2048", 7.226),
        ("lsa", "all", 7.534),
        ("lsa", "online", 7.204),
    ],
)
def test_published_order_one_figures(bible, name, contexts, published):
    model = lsazip.predictor(name, ALPHABET, contexts=contexts).fit(bible)
    meter = lsazip.Meter(model)
    meter.feed(bible)
    assert meter.details()["bits_per_transition"] == pytest.approx(published, abs=0.002)
    refreshed = lsazip.surprisal(bible, model).sum() + model.header_bits
    assert refreshed == pytest.approx(meter.bits, rel=1e-4)


@pytest.mark.parametrize(("order", "most"), [(1, 6.59), (2, 6.21), (3, 6.10)])
def test_chain_on_the_bible(bible, order, most):
    plain, pooled = (
        lsazip.codelength(bible, lsazip.predictor(name, ALPHABET, order)) / bible.size
        for name in ("lsa:pooling=off", "lsa")
    )
    assert pooled < plain <= most


def test_exact_steps_add_up_on_the_bible(bible):
    model = lsazip.predictor("lsa", ALPHABET)
    steps = lsazip.surprisal(bible[:10_000], model, exact=True)
    assert steps.sum() == pytest.approx(lsazip.codelength(bible[:10_000], model), abs=1e-5, rel=0)


@pytest.mark.parametrize("alphabet", [2, 300, 2**32])
def test_depth_one_is_laplace_and_depth_zero_is_uniform(alphabet):
    ids = text_like(1000, alphabet)
    laplace = lsazip.surprisal(ids, lsazip.predictor("laplace", alphabet))
    shallow = lsazip.surprisal(ids, lsazip.predictor("lsa:depth=1", alphabet), exact=True)
    assert shallow == pytest.approx(laplace, abs=1e-9)
    uniform = lsazip.codelength(ids, lsazip.predictor("lsa:depth=0", alphabet))
    assert uniform == pytest.approx(1000 * math.log2(alphabet))


def test_the_mixture_weighs_depths_by_their_evidence():
    counts = np.bincount(text_like(3000, 5000))
    bits = depth_bits(lsazip.Profile.from_counts(counts, 5000), range(1, 41))
    evidence = np.exp2(bits.min() - bits)
    posterior = lsazip.predictor("lsa", 5000, counts=counts).depth_posterior()
    assert (default_max_depth(5000), default_max_depth(ALPHABET)) == (40, 54)
    assert list(posterior) == list(range(1, 41))
    assert list(posterior.values()) == pytest.approx(evidence / evidence.sum(), abs=1e-9)


def test_random_profiles_give_distributions():
    random = np.random.default_rng(3)
    for _ in range(300):
        alphabet = int(random.choice([3, 256, 10**5, 2**32]))
        scale = random.choice([3, 100, 1e9]) ** random.random(random.choice([1, 2, 12]))
        counts = np.unique(scale.astype(int))[:alphabet]
        sizes = np.ceil(min(alphabet // counts.size, 1000) ** random.random(counts.size))
        profile = lsazip.Profile(counts, sizes.astype(int), alphabet)
        depth = random.choice([1, 2, 3, 5, 8, 22, 54, 200])
        mixture = Mixture(alphabet, depth, depth)
        found = mixture.evaluate(pack_profile(profile), [0, *counts.tolist()])
        total = np.dot(found.probabilities, [profile.unseen, *sizes])
        assert total == pytest.approx(1, abs=1e-9)
