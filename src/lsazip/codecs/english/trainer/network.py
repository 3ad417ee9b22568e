"""An LSTM whose output is a logit at each node of a code tree, trained in PyTorch."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from lsazip.codecs.english.trainer.tree import SymbolTree
from lsazip.codecs.english.trainer.vocabulary import Indices

LstmStates = tuple[Tensor, Tensor] | None
BATCH_ROWS = 128
BATCH_STEPS = 32  # that a gradient goes back through
BATCHES_PER_RUN = 32  # then the state starts afresh, as at the start of a text
LEAST_RUNS = 8  # in an epoch; a small stream gets smaller batches
RATE = 0.012  # for 64 cells; a wider network takes smaller steps
DECAY = 0.03
WARM_UP = 0.02  # of the training
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # then it is twice as fast


class Widths(NamedTuple):
    inputs: int
    cells: int
    features: int


class TorchNetwork(nn.Module):  # type: ignore[misc]
    """A symbol's row holds the LSTM's input, and a term that is added straight to the features.

    Only the first `n_vectors` nodes look at the features. The rest have just a bias.
    """

    def __init__(self, tree: SymbolTree, rows: Indices, widths: Widths, n_vectors: int) -> None:
        super().__init__()
        self.tree, self.rows, self.paths = tree, rows, tree.paths()
        self.widths, self.n_vectors = widths, min(n_vectors, len(tree.links))
        self.embeddings = nn.Embedding(int(rows.max()) + 1, widths.inputs + widths.features)
        self.lstm = nn.LSTM(widths.inputs, widths.cells)
        self.projection = nn.Linear(widths.cells, widths.features)
        self.vectors = nn.Parameter(torch.zeros(self.n_vectors + 1, widths.features))
        self.biases = nn.Parameter(torch.tensor(tree.biases, dtype=torch.float32))
        nn.init.normal_(self.embeddings.weight, std=0.1)

    def forward(self, inputs: Indices, state: LstmStates) -> tuple[Tensor, LstmStates]:
        """The features after each of the inputs, which are by step and then by row."""
        rows = torch.from_numpy(self.rows[inputs])
        embedded, direct = self.embeddings(rows).split(
            [self.widths.inputs, self.widths.features], -1
        )
        with torch.autocast("cpu", enabled=self.training and HAS_BFLOAT16):
            outputs, (hidden, cells) = self.lstm(embedded, state)
            features = (self.projection(outputs) + direct).flatten(0, 1)
        return features, (hidden.detach(), cells.detach())

    def loss(self, features: Tensor, targets: Indices) -> Tensor:
        """In nats a target."""
        starts, nodes, bits = self.paths
        depths = starts[targets + 1] - starts[targets]
        offsets = np.r_[0, np.cumsum(depths)]
        decisions = np.repeat(starts[targets] - offsets[:-1], depths) + np.arange(offsets[-1])
        nodes = nodes[decisions]
        products = _Products.apply(
            features, self.vectors, offsets, np.minimum(nodes, self.n_vectors)
        )
        logits = products + self.biases.index_select(0, torch.from_numpy(nodes))
        truth = torch.from_numpy(bits[decisions]).float()
        return binary_cross_entropy_with_logits(logits, truth, reduction="sum") / len(targets)


class _Products(torch.autograd.Function):  # type: ignore[misc]
    """Each row of features times the vectors on its path. The last vector stays zero.

    Indexing would copy a vector for every decision, and take several times as long.
    """

    @staticmethod
    def forward(
        context: Any, features: Tensor, vectors: Tensor, offsets: Indices, nodes: Indices
    ) -> Tensor:
        context.save_for_backward(features, vectors)
        context.offsets, context.nodes = offsets, nodes
        with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
            pattern = torch.sparse_csr_tensor(
                *map(torch.from_numpy, (offsets, nodes)),
                torch.zeros(len(nodes)),
                (len(features), len(vectors)),
                check_invariants=False,
            )
        products: Tensor = torch.sparse.sampled_addmm(pattern, features, vectors.T).values()
        return products

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        features, vectors = (saved.detach() for saved in context.saved_tensors)
        offsets, nodes, (errors,) = context.offsets, context.nodes, gradients
        order = np.argsort(nodes.astype(np.uint16), kind="stable")
        owners = np.repeat(np.arange(len(features)), np.diff(offsets))[order]
        by_node = np.r_[0, np.cumsum(np.bincount(nodes, minlength=len(vectors)))]
        for_vectors = _sums(features, owners, by_node, errors.index_select(0, torch.tensor(order)))
        for_vectors[-1] = 0
        return _sums(vectors, nodes, offsets, errors), for_vectors, None, None


def _sums(table: Tensor, rows: Indices, offsets: Indices, weights: Tensor) -> Tensor:
    indices, starts = torch.from_numpy(rows), torch.from_numpy(offsets[:-1])
    return embedding_bag(indices, table, starts, mode="sum", per_sample_weights=weights)


def runs(length: int, random: np.random.Generator) -> Iterator[Indices]:
    """One epoch of positions in a stream: for each run, by batch, step and row."""
    n_rows = int(np.clip(length // (LEAST_RUNS * BATCHES_PER_RUN * BATCH_STEPS), 8, BATCH_ROWS))
    n_batches = int(np.clip(length // (n_rows * BATCH_STEPS), 1, BATCHES_PER_RUN))
    steps = np.arange(n_batches * BATCH_STEPS).reshape(n_batches, BATCH_STEPS, 1)
    n_runs = max(1, length // (n_rows * steps.size))
    starts = random.integers(length) + steps.size * random.permutation(n_runs * n_rows)
    return ((steps + rows) % length for rows in starts.reshape(n_runs, n_rows))


def fit(
    network: TorchNetwork,
    inputs: Indices,
    targets: Indices,
    epochs: float,
    advance: Callable[[float], None],
) -> None:
    """Learn to predict targets[i] from inputs[:i]. `advance` gets each step's share."""
    random = np.random.default_rng(0)
    decayed = [parameter for parameter in network.parameters() if parameter.ndim == 2]
    others = [parameter for parameter in network.parameters() if parameter.ndim == 1]
    groups = [{"params": decayed, "weight_decay": DECAY}, {"params": others, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.995), eps=1e-7, fused=True)
    done, rate = 0.0, RATE * (64 / network.widths.cells) ** 0.25
    while True:
        for run in runs(len(inputs), random):
            state = None
            for positions in run:
                share = positions.size / (epochs * len(inputs))
                done += share
                for group in optimiser.param_groups:
                    group["lr"] = rate * max(0, min(done / WARM_UP, 1 - done))
                features, state = network(inputs[positions - 1], state)
                optimiser.zero_grad()
                torch.autograd.backward(network.loss(features, targets[positions].ravel()))
                optimiser.step()
                advance(share)
                if done >= 1:
                    return
