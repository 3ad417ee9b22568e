"""The count-based predictors on the ids of the main text, in B.

NLTK's estimators are the peer. They do not learn online, so to follow a stream they are built
again at every token.
"""

import math
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from nltk import probability as nltk

import lsazip
from benchmarks.inputs import BIBLE, Run, long_text, main_text, read
from benchmarks.reporting import report
from benchmarks.timing import (
    Cost,
    cpu_seconds,
    statement_cost,
    unit_seconds,
)
from lsazip.predictors.registry import DEFAULT_COMPARISON

ALPHABET = 100_000
STEPS = 10_000
JOBS = ("codelength", "encode", "decode")
PEERS = {"laplace": nltk.LaplaceProbDist, "kt": nltk.ELEProbDist}


def seconds(ids: np.ndarray, model: lsazip.Predictor, runs: int = 3) -> list[float]:
    blob = lsazip.encode(ids, model)
    return [
        cpu_seconds(lambda: lsazip.codelength(ids, model), runs),
        cpu_seconds(lambda: lsazip.encode(ids, model), runs),
        cpu_seconds(lambda: lsazip.decode(blob, model), runs),
    ]


def report_jobs(
    what: str, times: Sequence[float], bases: Sequence[float], unit: str, most: Sequence[float]
) -> None:
    for job, time, base, target in zip(JOBS, times, bases, most, strict=False):
        report(f"{what}: {job}", time / base, unit, most=target)


@cache
def ids_and_unit(text: Path) -> tuple[np.ndarray, float]:
    ids = lsazip.tokenize(text, "kjv" if text.name == BIBLE else "words").ids % ALPHABET
    unit = unit_seconds(read(text))
    print(f"{text.name}: {ids.size:,} tokens, B = {unit:.3f} s")
    return ids, unit


def step_through(ids: list[int], name: str) -> float:
    model, bits = lsazip.predictor(name, ALPHABET), 0.0
    for token in ids:
        bits -= math.log2(model.prob(token))
        model.update(token)
    return bits


def step_through_nltk(ids: list[int], name: str) -> float:
    counts, bits = nltk.FreqDist(), 0.0
    for token in ids:
        bits -= math.log2(PEERS[name](counts, bins=ALPHABET).prob(token))
        counts[token] += 1
    return bits


def first_call(ids: np.ndarray, statement: str, options: dict) -> Cost:
    """In a fresh process, where no kernel row is known yet."""
    setup = f"ids, model = numpy.load('ids.npy'), lsazip.predictor('lsa', {ALPHABET}, **{options})"
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "ids.npy"), ids)
        return statement_cost(setup, statement, Path(folder))


def models(run: Run) -> None:
    ids, unit = ids_and_unit(main_text(run.files))
    for name in DEFAULT_COMPARISON:
        if name != "lsa":
            times = seconds(ids, lsazip.predictor(name, ALPHABET))
            report_jobs(name, times, [unit] * 3, "B", (0.1, 0.5, 0.5))
    for what, scheme, most in [
        ("lsa", {}, (0.5, 1, 1)),
        ("lsa top:256", {"contexts": "top:256"}, (3, 3, 3)),
        ("lsa chain at order 2", {"order": 2}, (3, 10, 10)),
    ]:
        times = seconds(ids, lsazip.predictor("lsa", ALPHABET, **scheme))
        report_jobs(what, times, [unit] * 3, "B", most)
        cold = [first_call(ids, f"lsazip.{job}(ids, model)", scheme).seconds for job in JOBS[:2]]
        report_jobs(f"{what}, first call", cold, [unit] * 2, "B", most)
    both = first_call(ids, "lsazip.decode(lsazip.encode(ids, model), model)", {"order": 2})
    report("lsa chain at order 2: peak memory", both.megabytes, "MB", most=300)


def steps(run: Run) -> None:
    ids, unit = ids_and_unit(main_text(run.files))
    first = ids[:STEPS].tolist()
    exact = cpu_seconds(lambda: step_through(first, "lsa"), 3)
    report("lsa, 10,000 exact steps", exact / unit, "B", most=30)
    for name in PEERS:
        assert math.isclose(step_through(first, name), step_through_nltk(first, name))
        model = lsazip.predictor(name, ALPHABET)
        peer = cpu_seconds(lambda name=name: step_through_nltk(first, name))
        stepped = cpu_seconds(lambda name=name: step_through(first, name))
        whole = cpu_seconds(lambda model=model: lsazip.codelength(ids[:STEPS], model))
        report(f"{name}, speed against NLTK: step by step", peer / stepped, "x")
        report(f"{name}, speed against NLTK: a whole array", peer / whole, "x")


def scale(run: Run) -> None:
    ids, _ = ids_and_unit(main_text(run.files))
    spread = np.random.default_rng(0).choice(2**32, ids.max() + 1, replace=False)[ids]
    for name in ("kt", "lsa"):
        usual = seconds(ids, lsazip.predictor(name, ALPHABET))
        wide = seconds(spread, lsazip.predictor(name, 2**32))
        report_jobs(f"{name} at d = 2^32, per token", wide, usual, "x", (2, 2, 2))
        long = np.divide(seconds(np.tile(ids, 10), lsazip.predictor(name, ALPHABET)), 10)
        report_jobs(f"{name} on ten times the tokens, per token", long, usual, "x", (2, 2, 2))
    # A repeated text would add no contexts, so a chain reads the other files.
    with tempfile.NamedTemporaryFile() as file:
        file.write(long_text(run.files, sum(len(read(path)) for path in run.files)))
        file.flush()
        every = lsazip.tokenize(file.name).ids
    usual = seconds(ids, lsazip.predictor("lsa", ALPHABET, order=2))
    long = seconds(every, lsazip.predictor("lsa", 10**7, order=2), runs=1)
    times = every.size / ids.size
    what = f"the chain on {times:.1f} times the tokens, per token"
    report_jobs(what, np.divide(long, times), usual, "x", (3, 3, 3))
