"""Token ids to bytes and back, through constriction's range coder or its twin in the core."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from lsazip._core.runtime.range_coder import Decoder, Encoder, words_to_bytes
from lsazip.errors import DamagedError, LimitError
from lsazip.predictors.codelengths import checked_model, prepared
from lsazip.predictors.frozen.frame import TokenFrame, check_of, pack_frame, unpack_frame
from lsazip.predictors.ids import Ids
from lsazip.predictors.predictor import Predictor

if TYPE_CHECKING:
    from constriction.stream.queue import RangeEncoder

_TOTAL = 1 << 24
_HAS_CONSTRICTION = find_spec("constriction") is not None  # it has wheels for only some platforms


def encode(ids: ArrayLike, model: Predictor) -> bytes:
    """`ids` as bytes. The model does not change, and `decode` needs an equal one."""
    checked, state = prepared(ids, model)
    learned = state.tokens
    stream = (_constriction_stream if _HAS_CONSTRICTION else _core_stream)(checked, state)
    return pack_frame(TokenFrame(checked.size, _check(checked), stream), state.settings, learned)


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


def _core_stream(ids: Ids, state: Predictor) -> bytes:
    encoder = Encoder()
    state._handle.tell(lambda learner: learner.encode(ids, encoder, lambda: None), ids.size)
    return encoder.finish()


def _constriction_stream(ids: Ids, state: Predictor) -> bytes:
    import constriction

    recorder, coder = Encoder(recording=True), constriction.stream.queue.RangeEncoder()

    def drain() -> None:
        code_steps(coder, np.frombuffer(recorder.take_steps(), np.uint32).reshape(-1, 2))

    state._handle.tell(lambda learner: learner.encode(ids, recorder, drain), ids.size)
    drain()
    return words_to_bytes(coder.get_compressed())


def code_steps(coder: RangeEncoder, steps: Ids) -> None:
    """Have constriction code (start, size) steps exactly.

    It adds one unit to each of three symbols and scales the rest to fit, so
    weights of size - 1 that sum to 2^24 - 3 come out unrounded.
    """
    import constriction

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
