"""The amplification experiment: the error of each estimator against the sample's size."""

from __future__ import annotations

import math
import warnings
from collections import defaultdict
from functools import partial
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln, softmax

from lsazip.estimation import properties
from lsazip.estimation.estimates import estimate
from lsazip.estimation.sample import Sample
from lsazip.paper.items import Item, Reproduction
from lsazip.profile import Floats
from lsazip.rows import Row
from lsazip.system.workers import run_tasks

TRIALS = 100
ALPHABET = 10_000
SIZES = (1_000, 3_162, 10_000, 31_623, 100_000)
LAWS = ("uniform", "dirichlet", "zipf", "binomial", "poisson", "geometric")
FULL_SUPPORT = LAWS[:2]  # in the others, many probabilities are far too small to be found
DRAWS = 50_000
TIE = 1.1  # errors within a tenth of each other count as equal
# The plug-in's name, and its number of draws as a power of ln n.
PLUG_INS = {"plug-in": 0.0, "plug-in at n sqrt(ln n)": 0.5, "plug-in at n ln n": 1.0}

_REFERENCE = softmax(-0.5 * np.log(np.arange(1, ALPHABET + 1)))


class EstimationTask(NamedTuple):
    """A property to estimate, and the methods that amplification is compared with."""

    property: str
    options: dict[str, Any]
    baselines: tuple[str, ...] = ()


TASKS = {
    "entropy": EstimationTask(
        "entropy", {}, ("chao-wang-jost", "nsb", "miller-madow", "jvhw", "wu-yang", "pml")
    ),
    "support": EstimationTask("support", {}, ("chao1", "wu-yang")),
    "expected-types": EstimationTask("expected-types", {"draws": DRAWS}, ("good-toulmin",)),
    "power-sum 0.75": EstimationTask("power-sum", {"power": 0.75}),
    "power-sum 2": EstimationTask("power-sum", {"power": 2}, ("unbiased",)),
    "uniformity": EstimationTask("uniformity", {}),
    "l1": EstimationTask("l1", {"law": _REFERENCE}),
    "kl": EstimationTask("kl", {"law": _REFERENCE}, ("chao-wang-jost",)),
}


def amplification_study(run: Reproduction) -> list[Row]:
    """One row for each property, law, sample size and method, with its root mean squared error.

    Estimates are taken raw: clipping support to the true alphabet would give the answer away.
    """
    settings = list(product(LAWS, SIZES))
    errors_at = partial(_setting_errors, run.trials or TRIALS, run.seed)
    with run.progress("amplification", len(settings)) as advance:
        rows = list(chain(*run_tasks(errors_at, settings, run.executor, advance)))
    return sorted(rows, key=lambda row: list(TASKS).index(row["property"]))


def amplification_summary(rows: list[Row]) -> list[Row]:
    """For each property, in how many settings amplification beats or ties each plug-in."""
    summary = []
    for name in TASKS:
        settings = errors_by_setting(rows, name)
        matched = {
            plug_in: sum(errors["amplification"] <= TIE * errors[plug_in] for errors in settings)
            for plug_in in PLUG_INS
        }
        summary.append({"property": name, "settings": len(settings), **matched})
    return summary


def errors_by_setting(rows: list[Row], name: str) -> list[dict[str, float]]:
    """Each method's error, for every law and size at which the property can be estimated."""
    settings: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
    for row in rows:
        if row["property"] == name and (name != "support" or row["law"] in FULL_SUPPORT):
            settings[row["law"], row["n"]][row["method"]] = row["rmse"]
    return list(settings.values())


def _setting_errors(trials: int, seed: int, setting: tuple[str, int]) -> list[Row]:
    """The rows of one law at one sample size."""
    law_name, size = setting
    law = _law(law_name, seed)
    truths = _truths(law)
    found: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # poor settings are part of the experiment
        for trial in range(trials):
            random = np.random.default_rng([seed, LAWS.index(law_name), size, trial])
            samples = _growing_samples(law, size, random)
            for name, task in TASKS.items():
                runs = [
                    (method, method, samples[0]) for method in ("amplification", *task.baselines)
                ]
                runs += [(label, "plug-in", x) for label, x in zip(PLUG_INS, samples, strict=True)]
                for label, method, sample in runs:
                    result = estimate(sample, task.property, method, **task.options)
                    found[name, label, result.unit].append(result.raw - truths[name])
    return [
        {"property": name, "law": law_name, "n": size, "method": label}
        | _statistics(np.array(errors))
        | {"truth": truths[name], "unit": unit, "trials": trials}
        for (name, label, unit), errors in found.items()
    ]


def _growing_samples(law: Floats, size: int, random: np.random.Generator) -> list[Sample]:
    """One sample for each of `PLUG_INS`, each an extension of the one before."""
    sizes = [round(size * math.log(size) ** power) for power in PLUG_INS.values()]
    counts = random.multinomial(np.diff([0, *sizes]), law).cumsum(axis=0)
    return [Sample.of(row, ALPHABET) for row in counts]


def _statistics(errors: Floats) -> dict[str, float]:
    rmse = math.sqrt(np.mean(errors**2))
    spread = float(np.std(errors**2)) / math.sqrt(errors.size)
    standard_error = spread / (2 * rmse) if rmse else 0.0
    return {"rmse": rmse, "standard_error": standard_error, "bias": float(errors.mean())}


def _law(name: str, seed: int) -> Floats:
    i = np.arange(ALPHABET)
    log_weights = {
        "uniform": np.zeros(ALPHABET),
        "dirichlet": np.log(np.random.default_rng(seed).gamma(2, size=ALPHABET)),
        "zipf": -1.5 * np.log(i + 1),
        "binomial": i * math.log(0.3 / 0.7) - gammaln(i + 1) - gammaln(ALPHABET - i),
        "poisson": i * math.log(3000) - gammaln(i + 1),
        "geometric": i * math.log(0.99),
    }
    law: Floats = softmax(log_weights[name])
    return law


def _truths(law: Floats) -> dict[str, float]:
    positive = law[law > 0]

    def value(quantity: properties.Property) -> float:
        return quantity.of_law(positive, np.ones_like(positive))

    entropy = value(properties.Entropy()) / math.log(2)
    return {
        "entropy": entropy,
        "support": float(ALPHABET),
        "expected-types": value(properties.ExpectedTypes(DRAWS)),
        "power-sum 0.75": value(properties.PowerSum(0.75)),
        "power-sum 2": value(properties.PowerSum(2)),
        "uniformity": value(properties.Uniformity(1 / ALPHABET)),
        "l1": float(np.abs(law - _REFERENCE).sum()),
        "kl": -float((law * np.log2(_REFERENCE)).sum()) - entropy,
    }


ITEMS = [
    Item(
        "amplification",
        "Data amplification",
        "The error of estimates from counts, on six laws. This experiment is from another paper, "
        "which prints no values to compare with.",
        amplification_study,
    ),
]
