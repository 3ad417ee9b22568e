"""Time short texts under a small model and a large one, which should cost about the same.

The large model learns the main text, and the small one a hundredth of it. Each then scores the same
held-out texts of 20 tokens. The first text is not timed, since it may build what the others share.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import lsazip
from benchmarks.inputs import Run, main_text
from benchmarks.reporting import report

TEXTS, LENGTH = 100, 20
MOST_GROWTH = 5  # for a model a hundred times the size, whose tables no longer fit in the cache
MODELS = {
    "kt": {"spec": "kt"},
    "lsa": {"spec": "lsa"},
    "lsa, top:256": {"spec": "lsa", "contexts": "top:256"},
    "good-turing, all at order 2": {"spec": "good-turing", "order": 2, "contexts": "all"},
    "lsa, order 3": {"spec": "lsa", "order": 3},
    "mix": {"spec": "mix"},
}
RIVALS = ("kneser-ney", "pitman-yor", "witten-bell", "ppm")
JOBS = {
    "codelength": lsazip.codelength,
    "frozen": partial(lsazip.codelength, frozen=True),
    "surprisal": lsazip.surprisal,
    "encode": lsazip.encode,
}


def milliseconds(job: Callable[..., object], texts: list[np.ndarray], start: lsazip.State) -> float:
    job(texts[0], start)
    began = time.process_time()
    for ids in texts[1:]:
        job(ids, start)
    return 1000 * (time.process_time() - began) / (len(texts) - 1)


def split(path: Path) -> tuple[np.ndarray, list[np.ndarray]]:
    training, held_out = np.split(lsazip.tokenize(path).ids, [-TEXTS * LENGTH])
    return training, np.array_split(held_out, TEXTS)


def short_texts(run: Run) -> None:
    training, texts = split(main_text(run.files))
    for name, settings in MODELS.items():
        small, large = (
            lsazip.predictor(**settings, alphabet=10**6).extend(ids).start()
            for ids in (training[: training.size // 100], training)
        )
        for what, job in JOBS.items():
            cost = milliseconds(job, texts, large)
            report(f"{name}: {what}", cost, "ms")
            growth = cost / milliseconds(job, texts, small)
            report("  against the small model", growth, "x", most=MOST_GROWTH)


def rivals(run: Run) -> None:
    training, texts = split(main_text(run.files))
    costs = {}
    for spec in ("lsa", *RIVALS):
        start = lsazip.predictor(spec, 10**6, order=3).extend(training).start()
        costs[spec] = median(milliseconds(lsazip.encode, texts, start) for _ in range(5))
    for spec in RIVALS:
        report(f"{spec}, order 3: encode, against lsa", costs[spec] / costs["lsa"], "x", most=2)
