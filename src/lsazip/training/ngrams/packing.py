"""Packs weighed n-grams into the levels of a stored model, and quantizes them if asked."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.trie import N_CODES
from lsazip._core.ngrams.packer import LevelPacker
from lsazip.ngrams.layout import level_name
from lsazip.priors.content import Arrays
from lsazip.training.ngrams.workspace import Spool, Workspace, context_blocks

# N-grams for each spare slot. Crowded ones take a fifth less room, and a little longer to find.
ROOMY, CROWDED = 2, 8
_CELL_SHIFT = 16  # what is left of a float's bits is nearly its logarithm, in steps of 0.6%


class Weighed(NamedTuple):
    """The n-grams of one length, in order, with their contexts: the n-grams of one word less."""

    sizes: Spool  # how many n-grams each context has
    escapes: Spool  # of each context
    ngrams: Spool  # the last word of each, or rows that start with it
    weights: Spool


class _Values:
    """Weights or escapes, as a level stores them. With a `codebook` to fill, they are quantized."""

    def __init__(self, values: Spool, codebook: NDArray[np.float32] | None, are_logs: bool) -> None:
        self._values, self._are_logs, self._codes = values, are_logs, None
        if codebook is not None:
            self._codes = _quantize(map(self._linear, values.pieces()), codebook)
            if are_logs:
                codebook[self._codes[_cells(np.ones(1, np.float32))]] = 1  # as most back-offs are
                np.log10(codebook, out=codebook)

    def _linear(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.float32(10) ** values if self._are_logs else values

    def read(self, start: int, count: int) -> NDArray[np.uint8]:
        values = self._values.read(start, count)
        return (
            values.view(np.uint8)
            if self._codes is None
            else self._codes[_cells(self._linear(values))]
        )


def pack(
    levels: list[Weighed], quantize: bool, backs_off: bool, crowding: int, workspace: Workspace
) -> tuple[Arrays, list[int]]:
    """The arrays of the levels, and the number of n-grams in each. Closes what it has read."""
    n_words = len(levels[0].ngrams)
    arrays: dict[str, memoryview | Spool] = {}
    packers: list[
        LevelPacker
    ] = []  # from the longest n-grams down, since the shorter point to them
    codebooks = np.zeros((len(levels) - 1 if quantize else 0, 2, N_CODES), np.float32)
    next_escapes, next_widths = workspace.spool("f"), workspace.spool("I")
    for k, level in reversed(list(enumerate(levels))):
        quantized = quantize and k > 0
        packer = LevelPacker(
            n_words, k == 0, packers[0].size if packers else None, quantized, crowding
        )
        weights = _Values(level.weights, codebooks[k - 1, 0] if quantized else None, backs_off)
        escapes = _Values(next_escapes, codebooks[k - 1, 1] if quantized else None, backs_off)
        slots, widths = workspace.spool("B"), workspace.spool("I")
        for block in context_blocks(level.sizes):
            sizes, span, found_widths = block.sizes, block.ngrams, np.empty_like(block.sizes)
            words = block.read(level.ngrams)
            values = (
                words if words.ndim == 1 else words[:, 0],
                weights.read(*span),
                escapes.read(*span),
            )
            slots.append(packer.pack(sizes, *values, next_widths.read(*span), found_widths))
            widths.append(found_widths)
        slots.append(packer.end())
        for spool in level.sizes, level.ngrams, level.weights, next_escapes, next_widths:
            spool.close()
        arrays[level_name(k + 1)], next_escapes, next_widths = slots, level.escapes, widths
        packers.insert(0, packer)
    arrays["codebooks"] = codebooks.ravel().data
    arrays["level sizes"] = np.array([packer.size for packer in packers], "Q").data
    return arrays, [packer.n_ngrams for packer in packers]


def _quantize(
    pieces: Iterable[NDArray[np.float32]], codebook: NDArray[np.float32]
) -> NDArray[np.uint8]:
    """Returns the code of each cell. A code stands for the geometric mean of its values."""
    n_cells = 1 << 32 - _CELL_SHIFT
    counts, logs = np.zeros(n_cells), np.zeros(n_cells)
    for piece in pieces:
        piece = piece[piece > 0]
        counts += np.bincount(_cells(piece), minlength=n_cells)
        logs += np.bincount(_cells(piece), np.log(piece), n_cells)
    # The squared error is least where the density of codes is the cube root of that of use, and
    # a probability is used about as often as it says.
    density = np.cbrt(counts * np.exp(logs / counts.clip(1)))
    middles = (density.cumsum() - density / 2) / (density.sum() + 1e-3)
    codes: NDArray[np.uint8] = (N_CODES * middles).astype(np.uint8)
    means = np.bincount(codes, logs, N_CODES) / np.bincount(codes, counts, N_CODES).clip(1)
    codebook[:] = np.exp(means)
    return codes


def _cells(values: NDArray[np.float32]) -> NDArray[np.integer]:
    return values.view(np.uint32) >> _CELL_SHIFT
