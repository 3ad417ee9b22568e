"""The King James Bible: redundancy at order 0, and bits per transition at order 1."""

from __future__ import annotations

from typing import Any

import numpy as np

from lsazip.paper.agreement import exact
from lsazip.paper.items import Item, Reproduction, only, select
from lsazip.predictors.frozen.lsa_options import default_max_depth
from lsazip.predictors.lsa import depth_bits
from lsazip.profile import Profile
from lsazip.rows import Row
from lsazip.scoring.compare import compare
from lsazip.tokenizers.arrays import Ids

ALPHABET = 100_000
RULES = ("laplace", "kt", "braess-sauer", "ristad", "good-turing", "lsa")
# By prefix: distinct tokens, entropy, the redundancy of each rule, and the best depth.
ORDER_ZERO = {
    10_000: "1160 7.56 4.597 3.846 3.805 1.193 1.066 1.052 21",
    30_000: "2119 7.87 3.225 2.512 2.489 0.709 0.606 0.598 21",
    100_000: "3839 8.02 1.911 1.359 1.350 0.381 0.310 0.306 21",
    300_000: "6922 8.18 1.026 0.679 0.677 0.224 0.170 0.168 19",
    915_860: "13550 8.48 0.478 0.303 0.302 0.137 0.097 0.095 15",
}
ORDER_ONE_RULES = ("lsa", "good-turing", "ristad", "kt", "laplace")
# By states and deepest depth: coverage, conditional entropy, and each rule's bits per transition.
ORDER_ONE = {
    (256, 40): "76.6 6.315 7.132 7.143 7.254 9.781 10.445",
    (512, 60): "83.7 6.098 7.100 7.113 7.227 10.172 10.868",
}
TIE_SLACK = {512: 0.002}  # four tokens tie for the last two places, and the paper chose otherwise


def _ids(run: Reproduction) -> Ids:
    assert run.bible is not None
    return run.bible.ids


def _compare(run: Reproduction, predictors: list[str], **options: Any) -> list[Row]:
    return compare(
        _ids(run),
        predictors,
        alphabet=ALPHABET,
        executor=run.executor,
        progress=run.progress,
        **options,
    ).rows


def prefix_study(run: Reproduction) -> list[Row]:
    return _compare(run, list(RULES), prefixes=ORDER_ZERO)


def redundancies(run: Reproduction) -> list[Row]:
    cells = []
    for tokens, line in ORDER_ZERO.items():
        rows = select(run.once(prefix_study), tokens=tokens)
        ours = {
            "distinct": rows[0]["distinct"],
            "entropy": rows[0]["entropy"],
            **{row["predictor"]: row["redundancy"] for row in rows},
            "best depth": only(rows, predictor="lsa")["best_depth"],
        }
        cells += [
            {"tokens": tokens, "quantity": name, **exact(value, published)}
            for (name, value), published in zip(ours.items(), line.split(), strict=True)
        ]
    return cells


def redundancy_curves(run: Reproduction) -> list[Row]:
    points = [
        {key: row.get(key) for key in ("tokens", "predictor", "depth", "redundancy")}
        for row in run.once(prefix_study)
    ]
    depths = range(1, default_max_depth(ALPHABET) + 1)
    for tokens in ORDER_ZERO:
        profile = Profile.from_counts(np.bincount(_ids(run)[:tokens]), ALPHABET)
        excess = depth_bits(profile, depths) / tokens - profile.entropy
        points += [
            {
                "tokens": tokens,
                "predictor": f"lsa:depth={depth}",
                "depth": depth,
                "redundancy": bits,
            }
            for depth, bits in zip(depths, excess.tolist(), strict=True)
        ]
    return points


def transitions(run: Reproduction) -> list[Row]:
    cells = []
    for (states, deepest), line in ORDER_ONE.items():
        predictors = [f"lsa:max-depth={deepest}", *ORDER_ONE_RULES[1:]]
        rows = _compare(run, predictors, contexts=f"top:{states}")
        ours = {
            "coverage (%)": 100 * rows[0]["state_coverage"],
            "H(next | state)": rows[0]["conditional_entropy"],
            **dict(zip(ORDER_ONE_RULES, (row["bits_per_transition"] for row in rows), strict=True)),
        }
        label, slack = f"M = {states}, depths to {deepest}", TIE_SLACK.get(states, 0)
        cells += [
            {"states": label, "quantity": name, **exact(value, published, slack)}
            for (name, value), published in zip(ours.items(), line.split(), strict=True)
        ]
    return cells


ITEMS = [
    Item(
        "table7",
        "The King James Bible",
        "Redundancy in bits per token above the empirical entropy, at d = 100,000. "
        "These values are exact, and must match to the printed digit.",
        redundancies,
        ("tokens", "quantity"),
        needs_bible=True,
    ),
    Item(
        "figure7",
        "Redundancy on the Bible",
        "Table 7 as curves, and the redundancy of each single depth.",
        redundancy_curves,
        needs_bible=True,
    ),
    Item(
        "table8",
        "The Bible at order one",
        "Bits per transition, with the M most frequent tokens as states. These values are exact, "
        "but tokens tie for the 512th place, so the second row may be 0.002 away.",
        transitions,
        ("states", "quantity"),
        needs_bible=True,
    ),
]
