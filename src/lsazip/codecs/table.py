"""The codecs by their ids and names on the wire. Lines are added here, and never changed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import NamedTuple

from lsazip.codecs.codec import Codec


class CodecEntry(NamedTuple):
    id: int
    name: str
    home: str  # "module:class", imported on first use. The class is called with the name


CODECS = [
    CodecEntry(1, "mix", "lsazip.codecs.mix.codec:MixCodec"),
    CodecEntry(2, "mix:effort=fast", "lsazip.codecs.mix.codec:FastMixCodec"),
    CodecEntry(3, "english", "lsazip.codecs.english.codec:English"),
    CodecEntry(4, "fields", "lsazip.codecs.fields.codec:Fields"),
    CodecEntry(5, "one-pass", "lsazip.codecs.one_pass.codec:OnePass"),
    CodecEntry(6, "deep", "lsazip.codecs.deep.codec:DeepCodec"),
    CodecEntry(7, "fields:effort=best", "lsazip.codecs.fields.codec:BestFields"),
    CodecEntry(8, "english:effort=best", "lsazip.codecs.english.codec:BestEnglish"),
    CodecEntry(9, "fields:effort=fast", "lsazip.codecs.fields.codec:FastFields"),
    CodecEntry(10, "fastest", "lsazip.codecs.fastest.codec:Fastest"),
    CodecEntry(12, "llm", "lsazip.codecs.llm.codec:LlmCodec"),
    CodecEntry(13, "composite", "lsazip.codecs.composite.codec:Composite"),
    CodecEntry(14, "composite:effort=fast", "lsazip.codecs.composite.codec:FastComposite"),
    CodecEntry(15, "composite:effort=best", "lsazip.codecs.composite.codec:BestComposite"),
]


def by_id(wire_id: int) -> Codec | None:
    """None if only a later release knows it."""
    return next((_load(entry) for entry in CODECS if entry.id == wire_id), None)


def listed(name: str) -> Codec | None:
    return next((_load(entry) for entry in CODECS if entry.name == name), None)


def by_name(name: str) -> Codec | None:
    """A codec of the table, or one whose name spells out a model. None as for `by_id`."""
    if codec := listed(name):
        return codec
    from lsazip.codecs.model_names import spelled_codec

    return spelled_codec(name)


def id_of(codec: Codec) -> int | None:
    """None for a codec that only its name can stand for."""
    return next((entry.id for entry in CODECS if entry.name == codec.name), None)


@cache
def _load(entry: CodecEntry) -> Codec:
    module, _, kind = entry.home.partition(":")
    codec: Codec = getattr(import_module(module), kind)(entry.name)
    return codec
