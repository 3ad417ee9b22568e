"""A user's dictionary or prior, which an archive names by its hash."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Protocol

from lsazip.archive.frames import HASH_SIZE
from lsazip.codecs.levels import choose_level
from lsazip.errors import InputError, MissingDictionaryError

if TYPE_CHECKING:
    from lsazip.priors.prior import Prior

    class HasPrior(Protocol):
        prior: Prior

    Dictionary = str | os.PathLike[str] | Prior | HasPrior


def load_prior(dictionary: Dictionary | None) -> Prior | None:
    if dictionary is None:
        return None
    from lsazip.priors.prior import Prior

    if isinstance(dictionary, str | os.PathLike):
        return Prior.load(dictionary)
    prior = getattr(dictionary, "prior", dictionary)
    if not isinstance(prior, Prior):
        kind = type(dictionary).__name__
        raise TypeError(f"expected a dictionary or the path of one, not {kind}")
    # Every reader has the default level's own prior, so an archive need not ask for it.
    return None if any(codec.ships(prior) for codec in choose_level().codecs) else prior


def hash_of(prior: Prior) -> bytes:
    return bytes.fromhex(prior.name)[:HASH_SIZE]


def require(wanted: bytes, prior: Prior | None) -> Prior:
    """`prior`, if it has the hash that an archive names."""
    needs = f"the archive needs the dictionary {wanted.hex()}"
    if prior is None:
        raise MissingDictionaryError(f"{needs}; give it with -D, or dictionary= in Python")
    if hash_of(prior) != wanted:
        raise InputError(f"{needs}, but {prior.source} is {hash_of(prior).hex()}")
    return prior
