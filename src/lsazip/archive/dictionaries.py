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
    Dictionaries = Dictionary | list[Dictionary] | tuple[Dictionary, ...]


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


def load_priors(dictionaries: Dictionaries | None) -> tuple[Prior, ...]:
    """For a reader, which takes several since joined archives may each need their own."""
    each = dictionaries if isinstance(dictionaries, list | tuple) else [dictionaries]
    return tuple(filter(None, map(load_prior, each)))


def hash_of(prior: Prior) -> bytes:
    return bytes.fromhex(prior.name)[:HASH_SIZE]


def require(wanted: bytes, priors: tuple[Prior, ...]) -> Prior:
    """The one of `priors` that has the hash which an archive names."""
    for prior in priors:
        if hash_of(prior) == wanted:
            return prior
    needs = f"the archive needs the dictionary {wanted.hex()}"
    if not priors:
        raise MissingDictionaryError(
            f"{needs}; give it with --dictionary, or dictionary= in Python"
        )
    given = " and ".join(f"{prior.source} is {hash_of(prior).hex()}" for prior in priors)
    raise InputError(f"{needs}, but {given}; --dictionary may be repeated")
