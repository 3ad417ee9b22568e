"""Approximate profile maximum likelihood (Pavlichin, Jiao and Weissman, 2017).

The counts are cut into consecutive blocks whose symbols share one probability,
and the rarest block also takes the unseen symbols.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.special import gammaln

from lsazip.errors import InputError, LimitError
from lsazip.estimation.properties import Property, Support
from lsazip.gamma import log_gamma_ratios
from lsazip.profile import Floats, Profile

MAX_BLOCKS = 10**9
_ROWS_AT_ONCE = 32


def pml_estimate(quantity: Property, profile: Profile) -> float:
    """The value of `quantity` for the fitted law."""
    multiplicities, probabilities = pml_law(profile)
    if math.isinf(multiplicities[0]):
        if isinstance(quantity, Support):
            return math.inf
        raise InputError("pml finds no bound on the number of unseen symbols: give --alphabet")
    return quantity.of_law(probabilities, multiplicities)


def pml_law(profile: Profile) -> tuple[Floats, Floats]:
    """How many symbols each block has, and the probability of each, from the rarest block up.

    Without an alphabet the first block may be infinite, with probability 0.
    """
    symbols = np.append(0, profile.sizes.cumsum()).astype(float)
    draws = np.append(0, (profile.sizes * profile.counts).cumsum()).astype(float)
    scores, ends = _best_cuts(profile, symbols, draws)
    if profile.alphabet is None:
        unseen = _likeliest_unseen(symbols[1:], draws[1:])
    else:
        unseen = np.full(profile.counts.size, float(profile.unseen))
    cuts = [0, 1 + int(np.argmax(_first_scores(symbols[1:], draws[1:], unseen) + scores[1:]))]
    while cuts[-1] < profile.counts.size:
        cuts.append(ends[cuts[-1]])
    multiplicities = np.diff(symbols[cuts])
    multiplicities[0] += unseen[cuts[1] - 1]
    return multiplicities, np.diff(draws[cuts]) / profile.tokens / multiplicities


def _best_cuts(profile: Profile, symbols: Floats, draws: Floats) -> tuple[Floats, list[int]]:
    """For each row, the best score of ordinary blocks from there up, and where the first ends.

    The scores leave out N ln n, whose sum is the same for all cuts. Splitting the
    symbols with count v off a block of mean m costs at most ln S for each and gains at
    least (sqrt v - sqrt m)^2, which bounds how wide a best block can be.
    """
    rows = profile.counts.size
    roots = np.sqrt(profile.counts)
    reach = np.searchsorted(roots, roots + 2 * math.sqrt(math.log(profile.distinct)), "right")
    if (reach - np.arange(rows)).sum() > MAX_BLOCKS:
        raise LimitError("pml would weigh over 10^9 blocks of counts: choose another method")
    scores, ends = np.zeros(rows + 1), [rows] * rows
    for stop in range(rows, 0, -_ROWS_AT_ONCE):
        start = max(stop - _ROWS_AT_ONCE, 0)
        window = slice(start + 1, reach[stop - 1] + 1)
        # Pairs that end before they start are never read; the floor keeps them finite.
        sizes = np.maximum(symbols[window] - symbols[start:stop, None], 1)
        totals = np.maximum(draws[window] - draws[start:stop, None], 1)
        blocks = gammaln(sizes + 1) + totals * np.log(totals / sizes)
        for row in reversed(range(start, stop)):
            options = blocks[row - start, row - start :] + scores[row + 1 : window.stop]
            best = int(options.argmax())
            scores[row], ends[row] = options[best], row + 1 + best
    return scores, ends


def _first_scores(symbols: Floats, draws: Floats, unseen: Floats) -> Floats:
    finite = np.isfinite(unseen)
    unseen = np.where(finite, unseen, 0)
    gain = log_gamma_ratios(unseen + 1, symbols) - draws * np.log(symbols + unseen)
    return draws * np.log(draws) + np.where(finite, gain, 0)


def _likeliest_unseen(symbols: Floats, draws: Floats) -> Floats:
    """For each possible first block, the number of unseen symbols that scores best."""
    low, high = np.zeros_like(symbols), np.floor(symbols**2 / np.maximum(draws - symbols, 1)) + 1
    for _ in range(int(high.max()).bit_length()):
        middle = np.floor((low + high) / 2)
        enough = np.log1p(symbols / (middle + 1)) <= draws * np.log1p(1 / (middle + symbols))
        low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
    return np.where(symbols == 1, 0, np.where(symbols == draws, np.inf, high))
