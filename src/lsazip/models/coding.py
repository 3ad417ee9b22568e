"""Token ids to bytes and back: a small frame around constriction's range-coded stream.

    version (1 byte) | token count (LEB128) | check of the ids (4) | stream | seal (3)

The seal covers the model's settings and all before it, so damage or the wrong model shows
before any work is done. The check of the ids catches a model with other counts.
"""

from __future__ import annotations

import zlib

import constriction
import numpy as np
from numpy.typing import ArrayLike

from lsazip._core.runtime.range_coder import Decoder, Encoder, words_to_bytes
from lsazip.errors import DamagedError, LimitError, NewerVersionError
from lsazip.models.codelengths import checked_model, prepared
from lsazip.models.ids import Ids
from lsazip.models.predictor import Predictor
from lsazip.varint import pack_varint, unpack_varint

VERSION = 1
_TOTAL = 1 << 24
_SEAL_BYTES = 3


def encode(ids: ArrayLike, model: Predictor) -> bytes:
    """`ids` as bytes. The model does not change, and `decode` needs an equal one."""
    checked, state = prepared(ids, model)
    recorder, coder = Encoder(recording=True), constriction.stream.queue.RangeEncoder()

    def drain() -> None:
        code_steps(coder, np.frombuffer(recorder.take_steps(), np.uint32).reshape(-1, 2))

    state._handle.tell(lambda learner: learner.encode(checked, recorder, drain), checked.size)
    drain()
    stream = words_to_bytes(coder.get_compressed())
    body = bytes([VERSION]) + pack_varint(checked.size) + _check(checked) + stream
    return body + _seal(body, model)


def decode(blob: bytes, model: Predictor, max_tokens: int = 10**9) -> Ids:
    """The ids that `encode` was given, as uint32."""
    blob = bytes(memoryview(blob))
    body = blob[:-_SEAL_BYTES]
    if not body or blob[-_SEAL_BYTES:] != _seal(body, checked_model(model)):
        raise DamagedError("the stream is damaged or cut short, or another model encoded it")
    if body[0] != VERSION:
        raise NewerVersionError(f"the stream has version {body[0]}: it needs a newer lsazip")
    count, start = unpack_varint(body, 1)
    if count > max_tokens:
        raise LimitError(f"the stream holds {count:,} tokens: raise max_tokens to decode it")
    decoder = Decoder(body[start + 4 :])
    ids = model._fork()._handle.tell(lambda learner: learner.decode(decoder, count), count)
    decoder.finish()
    if _check(ids) != body[start : start + 4]:
        raise DamagedError("the stream is damaged, or was encoded by a model in another state")
    return ids


def _check(ids: Ids) -> bytes:
    return zlib.crc32(ids.astype("<u4", copy=False).data).to_bytes(4, "little")


def _seal(body: bytes, model: Predictor) -> bytes:
    state = f"{model.name} {model.order} {model.contexts} {model.alphabet} {model.tokens}"
    return zlib.crc32(body, zlib.crc32(state.encode())).to_bytes(4, "little")[:_SEAL_BYTES]


def code_steps(coder: constriction.stream.queue.RangeEncoder, steps: Ids) -> None:
    """Have constriction code (start, size) steps exactly.

    It adds one unit to each of three symbols and scales the rest to fit, so
    weights of size - 1 that sum to 2^24 - 3 come out unrounded.
    """
    if not steps.size:
        return
    rows = np.empty((len(steps), 3))
    rows[:, :2] = steps
    rows[:, 2] = _TOTAL - rows[:, 0] - rows[:, 1]
    symbols = np.ones(len(steps), np.int32)
    # A step at either end becomes the end symbol, and the remainder is split in two.
    first, last = np.flatnonzero(steps[:, 0] == 0), np.flatnonzero(rows[:, 2] == 0)
    rows[first] = rows[first][:, [1, 2, 0]] + (0, -1, 1)
    rows[last] = rows[last][:, [2, 0, 1]] + (1, -1, 0)
    symbols[first], symbols[last] = 0, 2
    rows -= 1
    coder.encode(symbols, constriction.stream.model.Categorical(perfect=False), rows)
