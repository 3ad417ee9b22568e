"""From documents to a prior: vocabulary, trees, networks, and what the codec starts from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from lsazip._core.codecs.english.speller import END, N_SPELLER_INPUTS
from lsazip._core.codecs.english.vocabulary import FIRST_WORD
from lsazip.codecs.english.prior import KIND
from lsazip.codecs.english.trainer.network import TorchNetwork, Widths, fit
from lsazip.codecs.english.trainer.quantise import quantise
from lsazip.codecs.english.trainer.tree import embed, grow_tree, share_rows
from lsazip.codecs.english.trainer.vocabulary import (
    Indices,
    Streams,
    choose_words,
    vocabulary_arrays,
)
from lsazip.codecs.english.trainer.warm_up import warm_up
from lsazip.priors.prior import Prior


class Architecture(NamedTuple):
    words: Widths
    spellings: Widths
    most_rows: int
    most_vectors: int
    most_epochs: int


# It keeps a prior under 3 MB, and a network's weights in a core's first cache.
USUAL = Architecture(Widths(32, 64, 32), Widths(32, 64, 32), 12_288, 18_432, 10)
BEST = Architecture(Widths(96, 256, 96), Widths(32, 160, 64), 20_480, 36_864, 8)  # under 10 MB
MOST_SYMBOLS = 40_000
LEAST_COUNT = 25  # of a symbol, for there to be a row and two vectors more
FEWEST_DOCUMENTS, LONGEST_DOCUMENT = 100, 2_000_000  # longer ones are cut up
ONE_SET_ASIDE_IN = 25
SHARES = {"words": 0.9, "spellings": 0.08, "warm up": 0.02}  # of the time


def train(
    texts: Sequence[bytes],
    architecture: Architecture,
    epochs: float | None,
    advance: Callable[[float], None],
) -> Prior:
    """`advance` gets shares of the work as they are done. With no `epochs`, more text gets more."""
    documents, set_aside = _divided(texts)
    streams = Streams(documents, choose_words(documents, MOST_SYMBOLS - FIRST_WORD))
    epochs = epochs or float(
        np.clip(round(len(streams.symbols) ** 0.5 / 450), 3, architecture.most_epochs)
    )
    arrays = vocabulary_arrays(streams.words)
    arrays["tendencies"] = streams.capital_priors()
    for name, make, inputs, targets in (
        ("words", _word_network, streams.symbols, streams.symbols),
        ("spellings", _spelling_network, streams.spelling_inputs, streams.spelling_targets),
    ):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            network = make(streams, architecture)
        fit(network, inputs, targets, epochs, _part(advance, SHARES[name]))
        arrays |= {f"{name}.{key}": array for key, array in quantise(network, inputs).items()}
    arrays |= warm_up(arrays, architecture is BEST, set_aside, _part(advance, SHARES["warm up"]))
    settings = {
        "words": len(streams.words),
        "trained_bytes": sum(map(len, texts)),
        "epochs": epochs,
    }
    return Prior(KIND, settings, arrays)


def _part(advance: Callable[[float], None], size: float) -> Callable[[float], None]:
    return lambda share: advance(size * share)


def _divided(texts: Sequence[bytes]) -> tuple[list[bytes], list[bytes]]:
    """Documents for the networks, and others for warming up."""
    size = min(LONGEST_DOCUMENT, sum(map(len, texts)) // FEWEST_DOCUMENTS * 2)
    documents = [
        text[start : start + size] for text in texts for start in range(0, len(text), size)
    ]
    shuffled = [documents[i] for i in np.random.default_rng(0).permutation(len(documents))]
    n_set_aside = len(documents) // ONE_SET_ASIDE_IN
    return shuffled[n_set_aside:], shuffled[:n_set_aside]


def _word_network(streams: Streams, architecture: Architecture) -> TorchNetwork:
    counts = streams.counts
    tree = grow_tree(embed(streams.documents, counts), counts)
    n_common = FIRST_WORD + int((counts >= LEAST_COUNT).sum())
    rows = share_rows(tree, counts, min(n_common, architecture.most_rows))
    return TorchNetwork(
        tree, rows, architecture.words, min(2 * n_common, architecture.most_vectors)
    )


def _spelling_network(streams: Streams, architecture: Architecture) -> TorchNetwork:
    targets: Indices = streams.spelling_targets
    counts = np.bincount(targets, minlength=END + 1)
    tree = grow_tree(embed([targets], counts), counts)
    return TorchNetwork(tree, np.arange(N_SPELLER_INPUTS), architecture.spellings, END)
