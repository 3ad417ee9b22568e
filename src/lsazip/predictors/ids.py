"""Token ids as users give them, checked against an alphabet."""

from __future__ import annotations

import operator

import numpy as np
from numpy.typing import ArrayLike

from lsazip.errors import InputError
from lsazip.tokenizers.arrays import Ids as Ids


def checked_id(token: int, alphabet: int) -> int:
    token = operator.index(token)
    if not 0 <= token < alphabet:
        raise InputError(_outside(f"id {token}", alphabet))
    return token


def checked_ids(ids: ArrayLike, alphabet: int) -> Ids:
    """A contiguous uint32 array. Bytes are ids from 0 to 255."""
    array = np.frombuffer(ids, np.uint8) if isinstance(ids, bytes) else np.asarray(ids)
    if array.ndim != 1:
        raise TypeError(f"ids must be a flat sequence of integers, not {array.ndim}-dimensional")
    if array.size == 0:
        return np.empty(0, np.uint32)
    if array.dtype.kind == "O":  # Python's integers, one of them perhaps past 64 bits
        array = np.array([checked_id(token, alphabet) for token in array])
    if array.dtype.kind not in "iu":
        raise TypeError(f"ids must be integers, not {array.dtype}")
    if int(array.max()) >= alphabet or (array.dtype.kind == "i" and array.min() < 0):
        place = int(np.flatnonzero((array < 0) | (array.astype(np.uint64) >= alphabet))[0])
        raise InputError(_outside(f"id {array[place]} at position {place}", alphabet))
    return np.require(array, np.uint32, ["C", "A"])


def _outside(what: str, alphabet: int) -> str:
    return f"{what} is outside the alphabet of {alphabet:,} symbols (0 to {alphabet - 1})"


def unseen_id(rank: int, seen: Ids) -> int:
    """The id of this rank among those that are not in `seen`."""
    missing_below = np.sort(seen).astype(np.int64) - np.arange(seen.size)
    return rank + int(np.searchsorted(missing_below, rank, side="right"))
