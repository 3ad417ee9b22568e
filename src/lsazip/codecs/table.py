"""The codecs by their ids and names on the wire. Lines are added here, and never changed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import NamedTuple

from lsazip.codecs.codec import Codec


class Entry(NamedTuple):
    id: int
    name: str
    home: str  # "module:class", imported on first use. The class is called with the name


CODECS = [
    Entry(1, "mix", "lsazip.codecs.mix:Mix"),
    Entry(2, "mix:effort=fast", "lsazip.codecs.mix:FastMix"),
    Entry(3, "english", "lsazip.codecs.english.codec:English"),
    Entry(4, "fields", "lsazip.codecs.fields:Fields"),
    Entry(5, "one-pass", "lsazip.codecs.one_pass:OnePass"),
    Entry(6, "deep", "lsazip.codecs.deep:Deep"),
    Entry(7, "fields:effort=best", "lsazip.codecs.fields:BestFields"),
    Entry(8, "english:effort=best", "lsazip.codecs.english.codec:BestEnglish"),
    Entry(9, "fields:effort=fast", "lsazip.codecs.fields:FastFields"),
]


def by_id(wire_id: int) -> Codec | None:
    """None if only a later release knows it."""
    return next((_load(entry) for entry in CODECS if entry.id == wire_id), None)


def listed(name: str) -> Codec:
    """A codec that is known to be in the table, as when one codec relies on another."""
    (entry,) = (entry for entry in CODECS if entry.name == name)
    return _load(entry)


def by_name(name: str) -> Codec | None:
    """A codec of the table, or one whose name spells out a model. None as for `by_id`."""
    for entry in CODECS:
        if entry.name == name:
            return _load(entry)
    from lsazip.codecs.model_names import spelled_codec

    return spelled_codec(name)


def id_of(codec: Codec) -> int | None:
    """None for a codec that only its name can stand for."""
    return next((entry.id for entry in CODECS if entry.name == codec.name), None)


@cache
def _load(entry: Entry) -> Codec:
    module, _, kind = entry.home.partition(":")
    codec: Codec = getattr(import_module(module), kind)(entry.name)
    return codec
