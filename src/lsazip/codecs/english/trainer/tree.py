"""The code tree of a prior, in which symbols that occur in the same places share a path."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import svds

from lsazip._core.mixing.fixed_tree import LEAF
from lsazip.codecs.english.trainer.vocabulary import Indices

Embedded = NDArray[np.float64]
N_AXES = 48
N_NEIGHBOURS = 3000  # the commonest symbols, by which all are told apart
# How much each neighbour matters, by its distance. Those before a symbol are what predicts it.
NEIGHBOURS = {-2: 0.5, -1: 1.0, 1: 0.7}
TOPIC_WEIGHT = 0.55
LEAST_SHARE = 0.41  # of a node's weight, on either side: a balanced tree is quick to walk
SPLIT_ROUNDS = 3


class SymbolTree(NamedTuple):
    """Nodes are numbered from the heaviest down, so a parent comes before its children."""

    links: NDArray[np.uint32]  # two for each node: a node, or LEAF + a symbol
    biases: Embedded  # the log-odds of the second link

    def paths(self) -> tuple[Indices, Indices, Indices]:
        """Where each symbol's decisions start, and the node and the bit of every decision."""
        above: dict[int, list[int]] = {0: []}
        for side, link in enumerate(self.links.ravel().tolist()):
            above[link] = [*above[side // 2], side]
        paths = [above[LEAF + symbol] for symbol in range(len(self.links) + 1)]
        sides = np.concatenate(paths)
        return np.cumsum([0, *map(len, paths)]), sides // 2, sides % 2

    def leaves(self) -> Indices:
        """The symbols from left to right."""
        order, pending = [], [0]
        while pending:
            link = pending.pop()
            if link >= LEAF:
                order.append(link - LEAF)
            else:
                pending += self.links[link, ::-1].tolist()
        return np.array(order)


def embed(documents: Sequence[Indices], counts: Indices) -> Embedded:
    """A point for each symbol, from its neighbours and the documents that it is in."""
    stream, n_symbols = np.concatenate(documents).astype(np.int32), len(counts)
    ranks = np.minimum(np.argsort(np.argsort(-counts)), N_NEIGHBOURS).astype(np.int32)
    places = np.repeat(np.arange(len(documents), dtype=np.int32), list(map(len, documents)))
    tables = [
        weight * _profiles(stream, np.roll(ranks[stream], -distance), n_symbols)
        for distance, weight in NEIGHBOURS.items()
    ]
    table = sparse.hstack([*tables, TOPIC_WEIGHT * _profiles(stream, places, n_symbols)]).tocsr()
    weighted = sparse.diags_array(counts**0.25) @ table
    _, _, axes = svds(weighted, min(N_AXES, min(table.shape) - 1), tol=0.01, random_state=0)
    points: Embedded = table @ axes.T
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    return points


def _profiles(symbols: NDArray[np.int32], contexts: NDArray[np.int32], n: int) -> sparse.csr_array:
    """For each symbol, a unit row of the contexts that it is seen in. Common ones count less."""
    ones, shape = np.ones(len(symbols), np.float32), (n, contexts.max() + 1)
    table = sparse.coo_array((ones, (symbols, contexts)), shape).tocsr()
    table = table.sqrt() @ sparse.diags_array((table.sum(axis=0) + 1) ** -0.2)
    lengths = np.sqrt(table.power(2).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ table


def grow_tree(points: Embedded, counts: Indices) -> SymbolTree:
    weights = counts.astype(np.float64) + 0.5
    links, biases = np.zeros((len(counts) - 1, 2), np.uint32), np.zeros(len(counts) - 1)
    pending = [(0.0, -1, np.arange(len(counts)))]
    for node in range(len(links)):
        _, place, members = heapq.heappop(pending)
        if node:
            links.flat[place] = node
        halves = [members[half] for half in _split(points[members], weights[members])]
        biases[node] = np.log(weights[halves[1]].sum() / weights[halves[0]].sum())
        for side, half in enumerate(halves):
            links[node, side] = LEAF + half[0]
            if len(half) > 1:
                heapq.heappush(pending, (-weights[half].sum(), 2 * node + side, half))
    return SymbolTree(links, biases)


def _split(points: Embedded, weights: Embedded) -> list[Indices]:
    """Two groups of nearly equal weight, as far apart as can be found."""
    if len(points) == 2:
        return [np.array([0]), np.array([1])]
    shares = weights / weights.sum()
    if shares.max() > LEAST_SHARE:
        return np.split(np.argsort(-shares, kind="stable"), [1])
    centred = points - shares @ points
    weighted = centred * shares[:, None]
    axis = centred[np.argmax((weighted * centred).sum(axis=1))]
    for _ in range(2 * SPLIT_ROUNDS):
        axis = centred @ axis @ weighted
        axis /= np.linalg.norm(axis) + 1e-30
    for _ in range(SPLIT_ROUNDS):
        heights = centred @ axis
        order = np.argsort(heights, kind="stable")
        left = np.cumsum(shares[order])[:-1]
        spread = np.cumsum((shares * heights)[order])[:-1] ** 2 / (left * (1 - left))
        imbalance = np.abs(left - 0.5)
        allowed = imbalance <= max(0.5 - LEAST_SHARE, imbalance.min())
        cut = int(np.argmax(np.where(allowed, spread, -1))) + 1
        axis = weighted[order[cut:]].sum(axis=0)
    return np.split(order, [cut])


def share_rows(tree: SymbolTree, counts: Indices, n_rows: int) -> Indices:
    """Each symbol's row of embeddings. Rare symbols share one with their neighbours in the tree."""
    if len(counts) <= n_rows:
        return np.arange(len(counts))
    n_own = n_rows * 4 // 5
    rows = np.argsort(np.argsort(-counts, kind="stable"))
    leaves = tree.leaves()
    rare = leaves[rows[leaves] >= n_own]
    rows[rare] = n_own + np.arange(len(rare)) * (n_rows - n_own) // len(rare)
    return rows
