"""A count-based model's header and tokens, through the range coder."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence

from lsazip._core.coding.forest import Forest
from lsazip._core.coding.token_coder import TokenCoder
from lsazip._core.counting.engine import Engine
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.predictors.frozen.engines import Weigh, chunks, new_engine
from lsazip.predictors.frozen.top_list import code_list
from lsazip.predictors.settings import Settings


class TokenStream:
    """Encodes to, or decodes from, one stream.

    It starts from `trained`, which it uses up, or else from nothing: then top:M
    codes its list first, and an encoder must be given that.
    """

    def __init__(
        self,
        stream: Encoder | Decoder,
        settings: Settings,
        *,
        listed: Sequence[int] = (),
        most_listed: float = math.inf,
        weigh: Weigh | None = None,
        trained: tuple[Engine, Forest | None] | None = None,
        numbered: bool = False,
    ) -> None:
        self._coder = TokenCoder(stream, numbered)
        if trained is None and settings.scheme[0] == "top":
            listed = code_list(self._coder.code_bit, settings, listed, most_listed)
        self._coder.attach(*trained or (new_engine(settings, weigh, listed), None))

    def encode(self, ids: memoryview, checkpoint: Callable[[], None]) -> None:
        for part in chunks(len(ids)):
            self._coder.code(array("I", ids[part].tobytes()))
            checkpoint()
        self._coder.flush()

    def decode(self, count: int, checkpoint: Callable[[], None]) -> array[int]:
        ids = array("I")  # grown as tokens arrive, so that a false count takes no memory
        for part in chunks(count):
            decoded = array("I", [0]) * (part.stop - part.start)
            self._coder.code(decoded)
            ids.extend(decoded)
            checkpoint()
        self._coder.flush()
        return ids
