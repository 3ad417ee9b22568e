"""Values that were published, printed by other programs, or computed at high precision."""

import json
import math

import numpy as np
import pytest

from lsazip import Profile, estimate
from lsazip.estimation import amplification, good_turing, held_out, properties, smoothing
from lsazip.estimation.pml import pml_law
from lsazip.estimation.remez import best_polynomial

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def vectors(shared):
    return json.loads((shared / "vectors" / "estimators.json").read_text())


def raw(property, method):
    def run(given):
        return estimate(given["data"], property, method, alphabet=given.get("k"), unit="nats").raw

    return run


def pml_unknown_k(given):
    support = raw("support", "pml")(given)
    if math.isinf(support):
        return {"support": "infinite"}
    return {"support": support, "entropy": raw("entropy", "pml")(given)}


def pml_distribution(given):
    multiplicities, probabilities = pml_law(Profile.from_counts(given["data"], given.get("k")))
    return np.repeat(probabilities, multiplicities.astype(int))[::-1]


def normaliser(given):
    """The reference values give support per symbol, and coverage per draw."""
    return {"support": given.get("k"), "coverage": given.get("m")}.get(given["property"], 1)


def amplified(given):
    name = {"coverage": "expected-types", "power_sum": "power-sum"}.get(given["property"])
    options = {"alphabet": "k", "draws": "m", "power": "a", "law": "q"}
    options = {option: given.get(key) for option, key in options.items()}
    result = estimate(
        given["data"], name or given["property"], "amplification", unit="nats", **options
    )
    return result.raw / normaliser(given)


def amplified_coefficient(given):
    target = {
        "entropy": properties.Entropy,
        "kl": properties.Entropy,
        "support": properties.Support,
        "coverage": lambda: properties.ExpectedTypes(given["m"]),
        "power_sum": lambda: properties.PowerSum(given["a"]),
        "uniformity": lambda: properties.Uniformity(1 / given["k"]),
        "l1": lambda: properties.Uniformity(given["q_x"]),
    }[given["property"]]()
    values = np.array([amplification.coefficient(target, given["n"], *x) for x in given["v_and_t"]])
    if given["property"] == "kl":
        return -values - np.array(given["v_and_t"])[:, 0] / given["n"] * math.log(given["q_x"])
    return values / normaliser(given)


def good_toulmin(given):
    names = {"efron_thisted": "efron-thisted", "poisson": "good-toulmin-poisson"}
    more_draws = given["tau"] * given["data"].tokens
    method = names.get(given.get("smoothing"))
    return estimate(given["data"], "new-symbols", method, more_draws=more_draws).raw


def simple_good_turing(given):
    result = smoothing.smooth(given["data"], z=given["z"])
    expected_counts = [
        result.prob_of_count(r) * given["data"].tokens for r in given.get("at_r", [])
    ]
    found = {"P0": result.unseen_mass, "p": result.probabilities, "N_times_p": expected_counts}
    return found | result.details


def curve(method):
    def run(given):
        result = smoothing.smooth(given["data"], method)
        adjusted = good_turing.adjusted_counts(given["data"], method)
        return {"r_star_raw": adjusted, "p": result.probabilities, **result.details}

    return run


def additive(method):
    def run(given):
        result = smoothing.smooth(given["data"], method, alphabet=given["k"])
        return [result.prob(symbol) for symbol in range(given["k"])]

    return run


ESTIMATORS = {
    "entropy_plugin": raw("entropy", "plug-in"),
    "entropy_miller_madow": raw("entropy", "miller-madow"),
    "entropy_chao_shen": raw("entropy", "chao-shen"),
    "entropy_chao_wang_jost": raw("entropy", "chao-wang-jost"),
    "entropy_grassberger": raw("entropy", "grassberger"),
    "entropy_nsb": raw("entropy", "nsb"),
    "entropy_wu_yang": raw("entropy", "wu-yang"),
    "entropy_jvhw": raw("entropy", "jvhw"),
    "entropy_pml": raw("entropy", "pml"),
    "pml_unknown_k": pml_unknown_k,
    "pml_distribution": pml_distribution,
    "support_wu_yang": raw("support", "wu-yang"),
    "chao1_bias_corrected": raw("support", "chao1"),
    "chao1_classic": raw("support", "chao1-classic"),
    "amplified": amplified,
    "amplified_coefficient": amplified_coefficient,
    "amplified_coefficient_as_printed": lambda given: amplification.printed_coefficient(
        properties.Entropy(), given["n"], given["v"], given["t"], given["s0"]
    ),
    "amplified_as_printed": lambda given: amplification.as_printed(
        properties.Entropy(),
        given["counts"],
        given["second_counts"],
        mean_tokens=given["n"],
        t=given["t"],
        s0=given["s0"],
    ),
    "good_toulmin": good_toulmin,
    "simple_good_turing": simple_good_turing,
    "averaging_transform": lambda given: smoothing.averaged_sizes(given["data"]),
    "good_turing_linear": curve("piecewise-linear"),
    "good_turing_parabolic": curve("local-parabola"),
    "ele": additive("ele"),
    "add_tiny": additive("add-tiny"),
    "rms_log_error": lambda given: held_out.rms_log_error(given["estimated"], given["true"]),
}


def test_every_case_has_an_estimator(vectors):
    assert {case["estimator"] for case in vectors["cases"]} == set(ESTIMATORS)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_reference_values(vectors, name):
    for case in (case for case in vectors["cases"] if case["estimator"] == name):
        given = dict(case["input"], data=case["input"].get("counts"))
        if "dataset" in given:
            given["data"] = Profile.from_pairs(vectors["datasets"][given["dataset"]]["fingerprint"])
        found, expected = ESTIMATORS[name](given), case["expected"]
        if "first_smoothed_r" in case:
            assert found["first_smoothed_count"] == case["first_smoothed_r"]
        if not isinstance(expected, dict):
            found, expected = {"value": found}, {"value": expected}
        for key, value in expected.items():
            if isinstance(value, str):
                assert found[key] == value
            else:
                tolerances = case.get("rtol", 0), case.get("atol", 0)
                np.testing.assert_allclose(found[key], value, *tolerances, err_msg=str(case))


def test_remez_agrees_with_a_high_precision_run(vectors):
    for degree, expected in vectors["best_polynomial"]["coefficients"].items():
        found = np.array(best_polynomial(int(degree)), dtype=float)
        np.testing.assert_allclose(found, np.array(expected, dtype=float), rtol=1e-10, atol=1e-15)
