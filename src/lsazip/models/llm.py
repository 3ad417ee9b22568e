"""The model `llm`, and any other transformer that `lsazip prior --from` has converted."""

from __future__ import annotations

import math
import multiprocessing
import sys
import threading
from array import array
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.transformer.forward import ForwardPass
from lsazip._core.transformer.team import ThreadTeam
from lsazip.archive.pipeline import MAX_DEFAULT_THREADS
from lsazip.codecs.llm.choices import form_of, lanes_for
from lsazip.codecs.llm.codec import LlmCodec
from lsazip.codecs.llm.format import (
    KIND,
    PayloadHead,
    TextForm,
    Transformer,
    code_tokens,
    new_scorer,
)
from lsazip.codecs.llm.splitting import split
from lsazip.models.model import Model
from lsazip.models.spans import Spans
from lsazip.priors.prior import Prior
from lsazip.profile import Floats
from lsazip.system.allowance import allowing
from lsazip.system.watching import WATCHER
from lsazip.tokenizers.arrays import Ids, Places, character_places, code_points, starts_of, utf8
from lsazip.tokenizers.pretrained import BYTE_OF
from lsazip.tokenizers.tokenizer import END, Tokenizer

_RESERVED = "</s>", "<unk>"
_CHAR_OF = {byte: char for char, byte in BYTE_OF.items()}


def _keep_going() -> None:
    """Python handles a pending Ctrl-C on entering any function."""


class TransformerTokenizer(Tokenizer):
    """Splits a text as the codec does. A word is spelt as byte-level tokenizers spell it."""

    name = "llm"

    def __init__(self, model: Transformer) -> None:
        self._model, self.alphabet = model, model.weights.shape["n_tokens"]
        self._bytes = bytes(model.prior.array("token_bytes", "B"))
        self._starts = np.array(model.prior.array("token_starts", "I"), np.int64)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": None}  # what a worker sends back need only spell

    def clean(self, text: str) -> str:
        data = utf8(text)
        return TextForm(form_of(data).crlf).text_of(data).decode(errors="surrogatepass")

    def raw_places(self, text: str, clean: str, places: Places) -> Places:
        """Only line ends differ."""
        raw_ends, ends = (np.flatnonzero(code_points(each) == ord("\n")) for each in (text, clean))
        lines = np.searchsorted(ends, places)
        moved: Places = places + np.append(0, raw_ends - ends)[lines]
        return moved.clip(max=np.append(raw_ends, len(text))[lines])

    def split(self, text: str) -> tuple[Ids, Places]:
        ids = np.array(split(self._model, data := utf8(text), _keep_going), np.uint32)
        sizes = self._starts[ids + 1] - self._starts[ids]
        return ids, character_places(data, starts_of(sizes)[:-1])

    def written(self, id: int) -> bytes:
        return self._bytes[self._starts[id] : self._starts[id + 1]]

    def text(self, id: int) -> str:
        return self.written(id).decode(errors="backslashreplace")

    def word(self, id: int) -> str:
        return self.written(id).decode("latin-1").translate(_CHAR_OF)

    def join(self, words: Sequence[str]) -> str:
        return bytes(map(BYTE_OF.__getitem__, "".join(words))).decode(errors="replace")


class TransformerModel(Model):
    """The transformer alone or, when it adapts, the codec: with the text's own counts mixed in.

    It reads a text from start to end, unless `lanes` is "archive": then it cuts a long one as
    the encoder does, and the bits are those of the archive's payload.
    """

    spells = True

    def __init__(self, prior: Prior | None, name: str, lanes: str = "one") -> None:
        """Without a `prior` it is the pinned model, which is loaded when it is first needed."""
        self.name, self._prior, self._lanes = name, prior, lanes
        self._codec = LlmCodec("llm").with_prior(prior) if prior else LlmCodec("llm")
        self._lock = threading.Lock()
        self._latest: tuple[tuple[int, ...], ForwardPass, Floats] | None = None
        if prior:
            prior.guard(self)

    def __repr__(self) -> str:
        return f"<lsazip transformer {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return TransformerModel, (self._prior, self.name, self._lanes)

    @cached_property
    def tokenizer(self) -> TransformerTokenizer:
        return TransformerTokenizer(self._codec.model)

    @cached_property
    def _last_token(self) -> int:
        model = self._codec.model
        if (token := model.prior.setting("last_token", int)) not in range(len(self._spellings)):
            raise model.prior.damaged("its last token is not in its vocabulary")
        return token

    @cached_property
    def _spellings(self) -> list[str]:
        return list(map(self.tokenizer.word, range(self._codec.model.weights.shape["n_tokens"])))

    @cached_property
    def _ids(self) -> dict[str, int]:
        """By word. Of tokens with the same bytes, the one that the tokenizer gives comes last."""
        ids = {word: id for id, word in enumerate(self._spellings) if id != self._last_token}
        singles = self._codec.model.prior.array("byte_tokens", "I", 256)
        ids |= {_CHAR_OF[byte]: id for byte, id in enumerate(singles) if id < len(self._spellings)}
        return {"</s>": self._last_token} | {k: v for k, v in ids.items() if k not in _RESERVED}

    @cached_property
    def words(self) -> list[str]:
        """Here "<unk>" stands for the tokens that no text has, which pad the matrices."""
        return [*_RESERVED, *list(self._ids)[1:]]

    def start(self, text: str = "") -> tuple[int, ...]:
        return self._codec.model.weights.first_token, *self._tokens(self.tokenizer.clean(text))

    def step(self, state: tuple[int, ...], word: str) -> tuple[tuple[int, ...], float]:
        """What is not one of `words` is taken as text."""
        bits = 0.0
        for id in [self._ids[word]] if word in self._ids else self._tokens(word):
            state, bits = (*state, id), bits - math.log2(self._chances(state)[id])
        return state, bits

    def distribution(self, state: tuple[int, ...]) -> Floats:
        known = self._chances(state)[list(self._ids.values())]
        return np.insert(known, 1, max(1 - known.sum(), 0))

    def spans(self, texts: list[str], *, ended: bool = True, adapt: bool = False) -> Spans:
        """A record ends with the model's end of text. A whole text pays for its length instead,
        as layout of its first token, when it is measured as the codec would write it."""
        ids, starts = self.tokenizer.locate(texts)
        is_end = ids == END
        targets = np.where(is_end, np.uint32(self._last_token), ids)
        bits, layout_bits = np.zeros((2, len(ids)))
        threads = 1 if multiprocessing.parent_process() else MAX_DEFAULT_THREADS
        records, watcher = pairwise([0, *(np.flatnonzero(is_end) + 1).tolist()]), WATCHER.get()
        with watcher(self.name, len(ids)) if watcher else nullcontext() as advance:
            for text, (first, stop) in zip(texts, records, strict=True):
                if not (tokens := array("I", targets[first : stop - (not ended)].tobytes())):
                    continue
                coder = BitCoder(None, _keep_going)
                n_lanes = lanes_for(len(utf8(text)), len(tokens)) if self._lanes == "archive" else 1
                if adapt and not ended:
                    PayloadHead(form_of(utf8(text)), len(tokens), n_lanes).code(coder)
                    layout_bits[first] = coder.bits
                with allowing(threads, len(tokens), advance):
                    parts = self._codec.model, new_scorer() if adapt else None, tokens, n_lanes
                    lanes = code_tokens(coder, *parts, sys.maxsize, lambda _: None)
                bits[first : first + len(tokens)] = np.frombuffer(lanes.token_bits())
        kept = ~is_end | ended
        return Spans(self.tokenizer, ids[kept], starts[kept], bits[kept], layout_bits[kept])

    def fresh_starts(self, text: str) -> Iterable[int]:
        return range(LlmCodec.largest_block, len(text), LlmCodec.largest_block)

    def release(self) -> None:
        self._latest = None

    def _tokens(self, text: str) -> array[int]:
        return split(self._codec.model, utf8(text), _keep_going)

    def _chances(self, state: tuple[int, ...]) -> Floats:
        """The keys and values of the latest state are kept, so that going on from it is quick."""
        weights = self._codec.model.weights
        with self._lock:
            latest, self._latest = self._latest, None  # an interrupt would leave it half changed
            if latest is None or state[: len(latest[0])] != latest[0]:
                fresh = ForwardPass(weights, 1, weights.shape["window"], 64, ThreadTeam(1))
                latest = (), fresh, np.empty(0)
            _, forward, chances = latest
            while forward.position < len(state):
                rows = forward.logits(array("I", state[forward.position :]))
                logits = np.frombuffer(rows, np.float32)[-weights.shape["n_tokens"] :].astype(float)
                chances = np.exp2(logits - np.logaddexp2.reduce(logits))
            self._latest = state, forward, chances
            return chances


def llm(prior: str | None = None, lanes: str = "one") -> TransformerModel:
    """The pinned transformer, or the file `prior`."""
    return TransformerModel(Prior.load(prior, KIND) if prior else None, prior or "llm", lanes)
