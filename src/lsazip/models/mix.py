"""The `mix` predictor: the token model of the default compressor, over any ids."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip._core.codecs.mix.efforts import FAST, FULL
from lsazip._core.codecs.mix.predictor import MixEngine
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.mixing.effort import Effort
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.errors import LimitError
from lsazip.models import registry
from lsazip.models.base import NextToken, Predictor
from lsazip.models.ids import Ids
from lsazip.models.settings import Settings

MAX_TOKENS = 10**8


class Mix(Predictor):
    """Its state is its header and the ids so far. A copy rebuilds the tables when first used."""

    two_pass = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._fast = registry.options_of(settings.predictor).get("effort") == "fast"
        self._restart(b"")

    @property
    def tokens(self) -> int:
        return self._tokens

    @property
    def _effort(self) -> Effort:
        return (FAST if self._fast else FULL).tokens

    def _restart(self, header: bytes) -> None:
        self._header = header
        self._past: list[tuple[bytes, bool]] = []  # ids, and whether they were frozen
        self._tokens = 0
        self._engine: MixEngine | None = None

    def _state(self) -> dict[str, Any]:
        return {**super()._state(), "_engine": None}

    def _take_engine(self) -> MixEngine:
        """The caller puts it back, so that an interrupted call leaves the model as it was."""
        engine, self._engine = self._engine, None
        if engine is None:
            engine = MixEngine(self._header, self.alphabet, self._effort, _let_signals_in)
            for packed, frozen in self._past:
                ids = np.frombuffer(packed, np.uint32)
                engine.measure(ids, np.empty(ids.size), frozen)
        return engine

    def _record(self, engine: MixEngine, ids: Ids, frozen: bool = False) -> None:
        self._past.append((ids.tobytes(), frozen))
        self._tokens += 0 if frozen else ids.size
        self._engine = engine

    def _fit(self, ids: Ids) -> float:
        from lsazip._core.encoders.mix_header import fit_header

        _check_count(ids.size)
        self._restart(fit_header(ids, self._effort, _let_signals_in))
        meter = BitCoder(None, _let_signals_in)
        meter.code_string(self._header)
        return meter.bits

    def _prob(self, token: int) -> float:
        engine = self._take_engine()
        bits, self._engine = engine.cost(token), engine
        return float(2.0**-bits)

    def _next_token(self) -> NextToken:
        engine = self._take_engine()
        (ids, bits, other), self._engine = engine.costs(), engine
        return NextToken(np.array(ids, np.uint32), np.exp2(-np.array(bits, float)), 2.0**-other)

    def _surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        _check_count(self._tokens + ids.size)
        bits, engine = np.empty(ids.size), self._take_engine()
        engine.measure(ids, bits, frozen)
        self._record(engine, ids, frozen)
        return bits

    def _repeat(self, token: int, count: int) -> None:
        _check_count(self._tokens + count)
        super()._repeat(token, count)

    def _encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        _check_count(self._tokens + ids.size)
        coder = BitCoder(encoder, drain)
        if not self._tokens:
            coder.code_string(self._header)
        self._code(coder, ids.copy())

    def _decode(self, decoder: Decoder, count: int) -> Ids:
        _check_count(self._tokens + count)
        coder = BitCoder(decoder, _let_signals_in)
        if not self._tokens:
            self._restart(coder.code_string(b""))
        return self._code(coder, np.zeros(count, np.uint32))

    def _code(self, coder: BitCoder, ids: Ids) -> Ids:
        engine = self._take_engine()
        engine.code(coder, ids)
        self._record(engine, ids)
        return ids


def _check_count(count: int) -> None:
    if count > MAX_TOKENS:
        raise LimitError(f"mix is limited to {MAX_TOKENS:,} tokens, not {count:,}")


def _let_signals_in() -> None:
    """Python handles a pending Ctrl-C on entering any function."""
