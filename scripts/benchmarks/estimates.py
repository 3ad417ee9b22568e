"""Speed and accuracy of the estimates from counts.

The samples are synthetic: the main text only sets B.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from nltk.probability import FreqDist, SimpleGoodTuringProbDist

import lsazip
from benchmarks.inputs import Run, main_text, read
from benchmarks.reporting import report
from benchmarks.timing import (
    cpu_seconds,
    unit_seconds,
)
from lsazip.estimation import amplification, remez
from lsazip.estimation.estimates import OPTION_OF
from lsazip.estimation.methods import METHODS
from lsazip.estimation.smoothing import GOOD_TURING, NEED_ALPHABET
from lsazip.paper import estimator_errors as study
from lsazip.paper import items

SIZE = 10**6  # both the sample and the alphabet
MAX_B = 0.1
MIN_TIMES_NLTK = 10
MIN_ENTROPY_WINS = 17
ENTROPY_SIZES = (1_000, 10_000, 100_000)


def samples() -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    zipf = 1 / np.arange(1, SIZE + 1)
    found = {
        "uniform": random.multinomial(SIZE, np.full(SIZE, 1 / SIZE)),
        "zipf": random.permutation(random.multinomial(SIZE, zipf / zipf.sum())),
    }
    found["zipf, one count 1e9"] = np.append(found["zipf"][1:], 10**9)
    return found


def methods() -> Iterator[tuple[str, Callable[[np.ndarray], object]]]:
    law = np.random.default_rng(1).dirichlet(np.ones(SIZE))
    for name, choices in METHODS.items():
        options = {"law": law} if OPTION_OF.get(name) == "law" else {}
        for method in choices:
            job = partial(lsazip.estimate, property=name, method=method, alphabet=SIZE, **options)
            yield f"{name} {method}", job
    for method in GOOD_TURING + NEED_ALPHABET:
        yield f"smooth {method}", partial(lsazip.smooth, method=method, alphabet=SIZE)


def without_caches(job: Callable[[np.ndarray], object], counts: np.ndarray) -> None:
    """Time a first call: a repeat would find its coefficients ready."""
    for cached in (amplification.coefficient, amplification._amplified_term, remez.best_polynomial):
        cached.cache_clear()
    job(counts)


def nltk_from_array(counts: np.ndarray) -> object:
    seen = np.flatnonzero(counts)
    table = FreqDist(dict(zip(seen.tolist(), counts[seen].tolist(), strict=True)))
    return SimpleGoodTuringProbDist(table, SIZE)


def speed(run: Run) -> None:
    warnings.simplefilter("ignore", UserWarning)
    unit, data = unit_seconds(read(main_text(run.files))), samples()
    print(f"Time in B from an array of counts, n = k = {SIZE:,}")
    print(f"{'':38}", *(f"{name:>20}" for name in data))
    worst = 0.0
    for name, job in methods():
        times = [cpu_seconds(partial(without_caches, job, x), 3) / unit for x in data.values()]
        worst = max(worst, *times)
        print(f"{name:38}", *(f"{time:20.3f}" for time in times))
    ratios = [
        cpu_seconds(partial(nltk_from_array, x), 3) / cpu_seconds(partial(lsazip.smooth, x))
        for x in data.values()
    ]
    print(f"{'Simple Good-Turing, times NLTK speed':38}", *(f"{x:20.1f}" for x in ratios))
    report("the slowest", worst, "B", most=MAX_B)
    report("Simple Good-Turing against NLTK's, at worst", min(ratios), "x", least=MIN_TIMES_NLTK)


def accuracy(_: Run) -> None:
    warnings.simplefilter("ignore", UserWarning)
    rows = study.amplification_study(items.Run())
    print("Settings in which amplification beats or ties:", "; ".join(study.PLUG_INS))
    for row in study.amplification_summary(rows):
        counts = (f"{row[name]:4}" for name in study.PLUG_INS)
        print(f"{row['property']:16}", *counts, f" of {row['settings']}")
    for name, goal in study.TASKS.items():
        for rival in goal.baselines:
            wins = sum(x[rival] < x["amplification"] for x in study.errors_by_setting(rows, name))
            print(f"{name}: {rival} has less error than amplification in {wins}")
    settings = study.errors_by_setting([x for x in rows if x["n"] in ENTROPY_SIZES], "entropy")
    for default in ("chao-wang-jost", "nsb"):
        ratios = np.array([errors[default] / errors["amplification"] for errors in settings])
        wins = int((ratios <= study.TIE).sum())
        what = f"{default} beats or ties amplification, of {ratios.size}"
        report(what, wins, "", least=MIN_ENTROPY_WINS)
