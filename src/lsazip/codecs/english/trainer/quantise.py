"""Turns a trained network into the integers that cython_ext/mixing/lstm.h describes."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lsazip.codecs.english.trainer.network import TorchNetwork, runs
from lsazip.codecs.english.trainer.vocabulary import Indices
from lsazip.profile import Floats

# numpy's arrays are buffers, but its types say so only from Python 3.12.
NamedArrays = dict[str, Any]
INPUT_ZERO, INPUT_ONE = 64, 63
BLOCK_OUTPUTS, GROUP_INPUTS = 32, 4
SCALE_BITS = 10
GATE_BITS, FEATURE_BITS, DIRECT_BITS, VECTOR_BITS, BIAS_BITS = 13, 11, 4, 6, 11  # of fraction
CLIPPED_SHARE = 1e-4  # of the inputs, so that the rest get finer steps


def quantise(network: TorchNetwork, inputs: Indices) -> NamedArrays:
    """The features are made white on `inputs`, so that a node learns as fast in each direction."""
    weights = {name: value.double().numpy() for name, value in network.state_dict().items()}
    mean, colouring = _spread(network, inputs)
    whitening = np.linalg.inv(colouring)
    embedded, direct = np.split(weights["embeddings.weight"], [network.widths.inputs], axis=1)
    largest = np.quantile(np.abs(embedded), 1 - CLIPPED_SHARE, axis=0)
    vectors, biases = weights["vectors"][:-1], weights["biases"]
    biases[: len(vectors)] += vectors @ mean

    gates = np.hstack([weights["lstm.weight_hh_l0"], weights["lstm.weight_ih_l0"] * largest])
    gate_biases = weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]
    halves = np.repeat([0.5, 0.5, 1, 0.5], len(gates) // 4)  # sigmoids are taken from tanh
    rows = [np.clip(embedded / largest, -1, 1) * INPUT_ONE, direct @ whitening * 2**DIRECT_BITS]
    return {
        "rows": network.rows.astype(np.uint16),
        "embeddings": rounded(np.hstack(rows), np.int8),
        **_layer("gates", gates * halves[:, None], gate_biases * halves, GATE_BITS),
        **_layer(
            "projection",
            whitening @ weights["projection.weight"],
            whitening @ (weights["projection.bias"] - mean),
            FEATURE_BITS,
        ),
        "links": network.tree.links,
        "biases": rounded(biases * 2**BIAS_BITS, np.int16),
        "vectors": rounded(vectors @ colouring * 2**VECTOR_BITS, np.int8),
    }


def rounded(values: Floats, kind: type[np.integer]) -> NDArray[Any]:
    return np.clip(np.rint(values), -np.iinfo(kind).max, np.iinfo(kind).max).astype(kind, order="C")


def _spread(network: TorchNetwork, inputs: Indices) -> tuple[Floats, Floats]:
    """The mean of the features, and the symmetric square root of their covariance."""
    positions = np.concatenate(next(runs(len(inputs), np.random.default_rng(0))))
    with torch.no_grad():
        features = network.eval()(inputs[positions], None)[0].double().numpy()
    variances, axes = np.linalg.eigh(np.cov(features.T))
    return features.mean(axis=0), axes * np.sqrt(variances + 1e-3 * variances.mean()) @ axes.T


def _layer(name: str, weights: Floats, biases: Floats, output_bits: int) -> NamedArrays:
    unit = 2.0 ** (output_bits + SCALE_BITS) / INPUT_ONE
    scales = np.ceil(np.abs(weights).max(axis=1) / 127 * unit + 1e-9)
    integers = rounded(weights * unit / scales[:, None], np.int8)
    offsets = biases * INPUT_ONE * unit / scales - INPUT_ZERO * integers.sum(axis=1)
    blocks = integers.reshape(-1, BLOCK_OUTPUTS, weights.shape[1] // GROUP_INPUTS, GROUP_INPUTS)
    return {
        name: np.ascontiguousarray(blocks.swapaxes(1, 2)),
        f"{name}.biases": rounded(offsets, np.int32),
        f"{name}.scales": rounded(scales, np.int32),
    }
