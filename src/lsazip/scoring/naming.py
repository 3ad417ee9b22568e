"""What it costs to pick a text's new tokens evenly from the ids that are still unseen.

A rule pays this as a matter of course. A predictor that tells unseen ids apart would not, where
tokens are numbered as they first appear: it learns that a new one takes the next number.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lsazip.scoring.scores import is_among
from lsazip.scoring.terms import Terms
from lsazip.text.vocabulary import NO_IDS, Ids


def known_types(terms: Terms) -> Ids:
    """The ids that mean something before the text begins, ascending."""
    known = terms.training.types if terms.training else NO_IDS
    if terms.end is not None and terms.end not in known[-1:]:
        return np.append(known, np.uint32(terms.end))
    return known


def picking_bits(n_unseen: int, n_new: int) -> NDArray[np.float64]:
    """For each of so many picks in turn."""
    return np.log2(n_unseen - np.arange(n_new))


def naming_bits(terms: Terms, types: Ids, counts: NDArray[np.int64]) -> float:
    """Of a text with these counts. A frozen model picks an unseen token at every occurrence."""
    known = known_types(terms)
    is_new, n_unseen = ~is_among(types, known), terms.alphabet - len(known)
    if terms.is_frozen:
        return int(counts[is_new].sum()) * float(np.log2(max(n_unseen, 1)))
    return float(picking_bits(n_unseen, int(is_new.sum())).sum())


def naming_bits_by_token(terms: Terms, ids: Ids) -> NDArray[np.float64]:
    known, bits = known_types(terms), np.zeros(len(ids))
    places, n_unseen = np.flatnonzero(~is_among(ids, known)), terms.alphabet - len(known)
    if terms.is_frozen:
        bits[places] = np.log2(max(n_unseen, 1))
    else:
        firsts = np.sort(places[np.unique(ids[places], return_index=True)[1]])
        bits[firsts] = picking_bits(n_unseen, len(firsts))
    return bits
