"""The arrays of a stored prior, as the parts that code with them."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from lsazip._core.codecs.english.prior_weights import PriorWeights
from lsazip._core.codecs.english.vocabulary import PriorVocabulary
from lsazip._core.mixing.fixed_tree import FixedTree
from lsazip._core.mixing.network import LstmNetwork
from lsazip._core.mixing.neural_model import NeuralPrior
from lsazip.codecs.english.format import PRIOR, SHIPPED
from lsazip.codecs.shipped import load_shipped
from lsazip.priors.prior import Kind, Prior

KIND = Kind(PRIOR, 1)


@cache
def shipped(effort: str) -> Prior:
    file, name = SHIPPED[effort]
    return load_shipped(Path(__file__).parent / file, KIND, name)


@cache
def shipped_weights(effort: str) -> PriorWeights:
    return weights_of(shipped(effort))


def weights_of(prior: Prior) -> PriorWeights:
    """DamagedError if the prior could lead the models out of bounds."""
    prior.of_kind(KIND)
    try:
        vocabulary = PriorVocabulary(
            prior.array("text", "B"), prior.array("starts", "I"), prior.array("alphabetical", "H")
        )
        return PriorWeights(
            vocabulary,
            _neural_prior(prior, "words"),
            _neural_prior(prior, "spellings"),
            prior.array("tendencies", "B"),
            prior.array("layout", "h"),
        )
    except ValueError as error:
        raise prior.damaged(str(error)) from None


def _neural_prior(prior: Prior, stream: str) -> NeuralPrior:
    def array(name: str, code: str) -> memoryview:
        return prior.array(f"{stream}.{name}", code)

    def layer(name: str) -> tuple[memoryview, memoryview, memoryview]:
        return array(name, "b"), array(f"{name}.biases", "i"), array(f"{name}.scales", "i")

    network = LstmNetwork(
        array("rows", "H"), array("embeddings", "b"), layer("gates"), layer("projection")
    )
    tree = FixedTree(array("links", "I"), array("biases", "h"), array("vectors", "b"), network)
    return NeuralPrior(network, tree, array("terms", "h"))
