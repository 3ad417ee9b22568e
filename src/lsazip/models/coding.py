"""Token ids to bytes and back, through constriction's range coder."""

from __future__ import annotations

import constriction
import numpy as np
from numpy.typing import ArrayLike

from lsazip._core.runtime.range_coder import Decoder, Encoder, words_to_bytes
from lsazip.errors import DamagedError, LimitError
from lsazip.models.codelengths import checked_model, prepared
from lsazip.models.frozen.frame import Frame, check_of, pack_frame, unpack_frame
from lsazip.models.ids import Ids
from lsazip.models.predictor import Predictor

_TOTAL = 1 << 24


def encode(ids: ArrayLike, model: Predictor) -> bytes:
    """`ids` as bytes. The model does not change, and `decode` needs an equal one."""
    checked, state = prepared(ids, model)
    recorder, coder = Encoder(recording=True), constriction.stream.queue.RangeEncoder()

    def drain() -> None:
        code_steps(coder, np.frombuffer(recorder.take_steps(), np.uint32).reshape(-1, 2))

    learned = state.tokens
    state._handle.tell(lambda learner: learner.encode(checked, recorder, drain), checked.size)
    drain()
    stream = words_to_bytes(coder.get_compressed())
    return pack_frame(Frame(checked.size, _check(checked), stream), state.settings, learned)


def decode(blob: bytes, model: Predictor, max_tokens: int = 10**9) -> Ids:
    """The ids that `encode` was given, as uint32."""
    state = checked_model(model)._fork()
    count, check, stream = unpack_frame(bytes(memoryview(blob)), state.settings, state.tokens)
    if count > max_tokens:
        raise LimitError(f"the stream holds {count:,} tokens: raise max_tokens to decode it")
    decoder = Decoder(stream)
    ids = state._handle.tell(lambda learner: learner.decode(decoder, count), count)
    decoder.finish()
    if _check(ids) != check:
        raise DamagedError("the stream is damaged, or was encoded by a model that knew other text")
    return ids


def _check(ids: Ids) -> bytes:
    return check_of(ids.astype("<u4", copy=False).data)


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
