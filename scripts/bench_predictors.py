"""Time the count-based predictors on the King James Bible's ids, in B, beside their targets.

NLTK's estimators are the peer. They do not learn online, so to follow a stream
they are built again at every token, which is timed on its first 10,000.
"""

import gzip
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from nltk import probability as nltk
from timing import CORPORA, GCIDE, cpu_seconds, unit_seconds

import lsazip
from lsazip.models.registry import DEFAULT_COMPARISON

ALPHABET = 100_000
STEPS = 10_000
JOBS = ("codelength", "encode", "decode")
PEERS = {"laplace": nltk.LaplaceProbDist, "kt": nltk.ELEProbDist}


def seconds(ids: np.ndarray, model: lsazip.Predictor, runs: int = 5) -> list[float]:
    blob = lsazip.encode(ids, model)
    return [
        cpu_seconds(lambda: lsazip.codelength(ids, model), runs),
        cpu_seconds(lambda: lsazip.encode(ids, model), runs),
        cpu_seconds(lambda: lsazip.decode(blob, model), runs),
    ]


def show(label: str, values: list[float], targets: tuple[float, ...] = ()) -> None:
    cells = [f"{value:6.2f}" for value in values]
    for place, target in enumerate(targets):
        cells[place] += f" {'<=' if values[place] <= target else 'MISSES'} {target:g}"
    print(f"{label:44}" + "".join(f"{cell:20}" for cell in cells).rstrip(), flush=True)


def ratios(times: list[float], base: list[float], scale: float = 1) -> list[float]:
    return [time / reference / scale for time, reference in zip(times, base, strict=True)]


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


def first_call(ids: np.ndarray, job: str, **options: object) -> tuple[float, float]:
    """CPU seconds and peak MB in a fresh process, where no kernel row is known yet."""
    program = (
        "import sys, time, numpy; from lsazip import codelength, decode, encode, predictor; "
        f"ids, model = numpy.load(sys.argv[1]), predictor('lsa', {ALPHABET}, **{options}); "
        f"start = time.thread_time(); {job}; print(time.thread_time() - start, "
        "open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "ids.npy"), ids)
        spent, kilobytes = subprocess.check_output([sys.executable, "-c", program, path]).split()
    return float(spent), int(kilobytes) / 1024


def main() -> None:
    unit = unit_seconds((CORPORA / "kjv.txt").read_bytes())
    ids = lsazip.tokenize(CORPORA / "kjv.txt", tokens="kjv").ids
    print(f"B = {unit:.3f} s\n{'':44}" + "".join(f"{job:20}" for job in JOBS))
    spread = np.random.default_rng(0).choice(2**32, ids.max() + 1, replace=False)[ids]
    for name in DEFAULT_COMPARISON:
        times = seconds(ids, lsazip.predictor(name, ALPHABET))
        show(
            f"{name}, B",
            ratios(times, [unit] * 3),
            (0.5, 1, 1) if name == "lsa" else (0.1, 0.5, 0.5),
        )
        if name in ("kt", "lsa"):
            wide = seconds(spread, lsazip.predictor(name, 2**32))
            show("  d = 2^32, cost per token", ratios(wide, times), (2, 2, 2))
            long = seconds(np.tile(ids, 10), lsazip.predictor(name, ALPHABET), runs=3)
            show("  ten times the tokens, cost per token", ratios(long, times, 10), (2, 2, 2))

    top = seconds(ids, lsazip.predictor("lsa", ALPHABET, contexts="top:256"))
    show("lsa top:256, B", ratios(top, [unit] * 3), (3, 3, 3))
    chain = seconds(ids, lsazip.predictor("lsa", ALPHABET, order=2))
    show("lsa chain at order 2, B", ratios(chain, [unit] * 3), (3, 10, 10))
    show("  peak MB", [first_call(ids, "decode(encode(ids, model), model)", order=2)[1]], (300,))
    if GCIDE.exists():
        with tempfile.NamedTemporaryFile() as file:
            file.write(gzip.decompress(GCIDE.read_bytes()))
            file.flush()
            long_ids = lsazip.tokenize(file.name, encoding="latin-1").ids[: 10 * ids.size]
        long = seconds(long_ids, lsazip.predictor("lsa", 10**6, order=2), runs=1)
        show(
            "  dict-gcide, cost per token", ratios(long, chain, long_ids.size / ids.size), (3, 3, 3)
        )

    for options, targets in [
        ({}, (0.5, 1)),
        ({"contexts": "top:256"}, (3, 3)),
        ({"order": 2}, (3, 10)),
    ]:
        cold = [first_call(ids, f"{job}(ids, model)", **options)[0] / unit for job in JOBS[:2]]
        show(f"lsa {options}, first call, B", cold, targets)

    first = ids[:STEPS].tolist()
    show(
        "lsa, 10,000 exact steps, B",
        [cpu_seconds(lambda: step_through(first, "lsa")) / unit],
        (30,),
    )
    print(f"\n{'times faster than NLTK':44}{'step by step':20}whole array")
    for name in PEERS:
        assert math.isclose(step_through(first, name), step_through_nltk(first, name))
        model = lsazip.predictor(name, ALPHABET)
        peer = cpu_seconds(lambda name=name: step_through_nltk(first, name))
        steps = cpu_seconds(lambda name=name: step_through(first, name))
        whole = cpu_seconds(lambda model=model: lsazip.codelength(ids[:STEPS], model))
        show(name, [peer / steps, peer / whole])


if __name__ == "__main__":
    main()
