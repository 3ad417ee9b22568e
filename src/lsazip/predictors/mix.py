"""The `mix` predictor: the token model of the default compressor, over any ids."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lsazip._core.codecs.mix.efforts import FAST, FULL
from lsazip._core.codecs.mix.predictor import MixEngine
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.mixing.effort import Effort
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.errors import LimitError
from lsazip.predictors.ids import Ids
from lsazip.predictors.learner import Learner, NextToken
from lsazip.predictors.settings import Settings

MAX_TOKENS = 10**8


class Mix(Learner):
    """It pickles as its header and its past, from which the tables are rebuilt when needed."""

    def __init__(self, settings: Settings, effort: str = "full") -> None:
        super().__init__(settings)
        self._fast = effort == "fast"
        self._clear(b"")

    @property
    def tokens(self) -> int:
        return self._tokens

    @property
    def _effort(self) -> Effort:
        return (FAST if self._fast else FULL).tokens

    def _clear(self, header: bytes) -> None:
        self._header = header
        # Ids and whether they were frozen, or None for a restart.
        self._past: list[tuple[bytes, bool] | None] = []
        self._tokens = 0
        self._engine: MixEngine | None = None
        self._marked: tuple[MixEngine, int, int] | None = None  # with len(_past) and _tokens

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_engine": None}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        twin._past, twin._engine = self._past[:], copy.deepcopy(self._engine)
        return twin

    @property
    def size(self) -> int | None:
        if not self._tokens:  # a decoder would replace the engine
            return None
        self._engine = self._take_engine()
        return self._engine.size

    def mark(self) -> None:
        self._engine = self._take_engine()
        self._marked = self._engine, len(self._past), self._tokens
        self._engine.mark()

    def rewind(self) -> None:
        if self._marked is not None:
            self._engine, length, self._tokens = self._marked
            del self._past[length:]
            self._engine.rewind()
            self._marked = None

    def restart(self) -> None:
        if self._past:
            engine = self._take_engine()
            engine.restart()
            self._past.append(None)
            self._engine = engine

    def _take_engine(self) -> MixEngine:
        """The caller puts it back, so that an interrupted call leaves the model as it was."""
        engine, self._engine = self._engine, None
        if engine is None:
            engine = MixEngine(self._header, self.alphabet, self._effort, _let_signals_in)
            for step in self._past:
                if step is None:
                    engine.restart()
                else:
                    ids = np.frombuffer(step[0], np.uint32)
                    engine.measure(ids, np.empty(ids.size), step[1])
        return engine

    def _record(self, engine: MixEngine, ids: Ids, frozen: bool = False) -> None:
        if ids.size:
            self._past.append((ids.tobytes(), frozen))
        self._tokens += 0 if frozen else ids.size
        self._engine = engine

    def fit(self, ids: Ids) -> None:
        from lsazip._core.encoders.mix_header import fit_header

        _check_count(ids.size)
        self._clear(fit_header(ids, self._effort, _let_signals_in))
        meter = BitCoder(None, _let_signals_in)
        meter.code_string(self._header)
        self.header_bits = meter.bits

    def prob(self, token: int) -> float:
        self._engine = self._take_engine()
        return float(2.0 ** -self._engine.cost(token))

    def next_token(self) -> NextToken:
        self._engine = self._take_engine()
        ids, bits, other = self._engine.costs()
        return NextToken(np.array(ids, np.uint32), np.exp2(-np.array(bits, float)), 2.0**-other)

    def surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        _check_count(self._tokens + ids.size)
        bits, engine = np.empty(ids.size), self._take_engine()
        engine.measure(ids, bits, frozen)
        self._record(engine, ids, frozen)
        return bits

    def repeat(self, token: int, count: int) -> None:
        _check_count(self._tokens + count)
        super().repeat(token, count)

    def encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        _check_count(self._tokens + ids.size)
        coder = BitCoder(encoder, drain)
        if not self._tokens:
            coder.code_string(self._header)
        self._code(coder, ids.copy())

    def decode(self, decoder: Decoder, count: int) -> Ids:
        _check_count(self._tokens + count)
        coder = BitCoder(decoder, _let_signals_in)
        if not self._tokens:
            self._clear(coder.code_string(b""))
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
