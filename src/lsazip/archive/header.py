"""An archive's header: the version and the model. See docs/internals/format.md."""

from __future__ import annotations

from lsazip.codecs import table
from lsazip.codecs.codec import Codec
from lsazip.errors import DamagedError, NewerVersionError

MAGIC = b"\x89LSZ"
VERSION = 1
PREFIX_SIZE = len(MAGIC) + 1  # the last byte gives the length of the body


def pack_header(codec: Codec) -> bytes:
    """The header, up to its check."""
    flags = 0
    body = bytes([VERSION, flags]) + codec.name.encode("ascii")
    return MAGIC + bytes([len(body)]) + body


def unpack_header(body: bytes) -> Codec:
    """The codec in a header whose check was sound, so that what is unknown is no accident."""
    if body and body[0] > VERSION:
        raise too_new(f"format version {body[0]}")
    if len(body) < 3 or body[0] == 0:
        raise DamagedError("damaged: the header is incomplete")
    if body[1]:
        raise too_new(f"header flags {body[1]:#04x}")
    name = body[2:].decode("latin-1")
    if codec := table.by_name(name):
        return codec
    raise too_new(f"model {name!a}")


def too_new(feature: str) -> NewerVersionError:
    return NewerVersionError(
        f"written by a newer version of lsazip ({feature}); upgrade to read it"
    )
