"""Sets what the codec learns as it goes to where other texts leave it, on average."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from lsazip._core.mixing.flag_model import N_FLAG_PARAMETERS
from lsazip._core.mixing.logits import STORED_SHIFT
from lsazip._core.mixing.neural_model import MLP_SHAPE, N_TERMS
from lsazip.codecs.english.measuring import measuring, read_whole
from lsazip.codecs.english.prior import KIND, weights_of
from lsazip.codecs.english.trainer.quantise import NamedArrays, rounded
from lsazip.codecs.english.trainer.styles import restyled
from lsazip.priors.prior import Prior

SHORTEST_PIECE, LONGEST_PIECE = 600, 100_000  # in bytes
PASSES = 4
MLP_ONE = 1 << 18 >> STORED_SHIFT
FIRST_OUTPUT_WEIGHT = 0.25
MOST_BYTES = 24_000_000


def warm_up(
    arrays: NamedArrays, deep: bool, documents: Sequence[bytes], advance: Callable[[float], None]
) -> NamedArrays:
    """The networks must not have seen `documents`, or they would come to be trusted too much."""
    random, sizes = Random(0), list(map(len, documents))
    terms = _new_mlp() if deep else np.zeros(N_TERMS, np.int16)
    learnt: NamedArrays = {
        "words.terms": terms,
        "spellings.terms": terms,
        "layout": np.zeros(N_FLAG_PARAMETERS, np.int16),
    }
    sums, total_weight = {name: np.zeros(len(values)) for name, values in learnt.items()}, 0.0
    done = 0.0
    while done < 1:
        (document,) = random.choices(documents, np.sqrt(sizes).tolist())
        piece = restyled(_piece(document, random), random) or document
        weights = weights_of(Prior(KIND, {}, arrays | learnt))
        block = measuring(read_whole(piece, weights.vocabulary), weights)
        block.measure()
        share = len(piece) / min(PASSES * sum(sizes), MOST_BYTES)
        done += share
        total_weight += done**2
        for name, values in zip(sums, block.learnt(), strict=True):
            learnt[name] = rounded(np.frombuffer(values, np.int32) / 2**STORED_SHIFT, np.int16)
            sums[name] += done**2 * learnt[name]
        advance(share)
    return {name: rounded(values / total_weight, np.int16) for name, values in sums.items()}


def _new_mlp() -> NDArray[np.int16]:
    """Hidden units must differ from the start, or they would all learn the same."""
    rows = np.random.default_rng(0).normal(0.005, 0.02, MLP_SHAPE)
    rows[-2:] = FIRST_OUTPUT_WEIGHT * np.array([[1, -1, 0, 0], [0, 0, 0.25, -0.25]]).repeat(
        len(rows[0]) // 4, 1
    )
    return rounded(rows.ravel() * MLP_ONE, np.int16)


def _piece(document: bytes, random: Random) -> bytes:
    """It starts at a line, if there is one near."""
    size = int(SHORTEST_PIECE * (LONGEST_PIECE / SHORTEST_PIECE) ** random.random())
    start = random.randint(0, max(0, len(document) - size))
    start = document.rfind(b"\n", max(0, start - SHORTEST_PIECE), start) + 1 or start
    return document[start : start + size]
