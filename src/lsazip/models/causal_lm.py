"""The model `hf:NAME`: a causal language model of `transformers`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.models.hf_loading import Loaded, load_network, progress
from lsazip.models.model import Model
from lsazip.models.spans import Spans
from lsazip.predictors.settings import in_range
from lsazip.profile import Floats
from lsazip.tokenizers.arrays import Ids
from lsazip.tokenizers.tokenizer import END, Tokenizer

_DEFAULT_WINDOW = 2048  # its logits take 8 KB for each word of the vocabulary
_BATCH_TOKENS = 512  # of short records that go through the network together
_ROWS = 128  # of logits that are normalised at once


class _Window(NamedTuple):
    """The network reads its start token and then the tokens from `first` on."""

    first: int
    scored: int  # the first token that no earlier window has scored
    stop: int


class CausalLm(Model):
    """The network sees at most `window` tokens, and moves on by `stride` at a time.

    It is loaded when it is first needed, and only the last one that was used stays in memory.
    """

    def __init__(
        self,
        model: str,
        window: int | None = None,
        stride: int | None = None,
        device: str = "cpu",
        start: str | None = None,
        word_boundary: str = "off",
    ) -> None:
        self.name, self._source = f"hf:{model}", (model, device)
        self._asked, self._start_token = (window, stride), start
        self._corrects_words = word_boundary == "on"

    @property
    def _loaded(self) -> Loaded:
        return load_network(*self._source)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._loaded.tokenizer

    @property
    def spells(self) -> bool:
        return self._loaded.is_lossless

    @cached_property
    def _ids(self) -> dict[str, int]:
        """By word."""
        ids = sorted(self._loaded.ids.items(), key=lambda pair: pair[1])
        others = {word: id for word, id in ids if word != "</s>" and id != self._loaded.end}
        return {"</s>": self._loaded.end, **others}

    @cached_property
    def words(self) -> list[str]:
        return list(self._ids)

    def check(self) -> None:
        self._chances(())

    def start(self, text: str = "") -> tuple[int, ...]:
        return tuple(self.tokenizer.ids(text).tolist())

    def step(self, state: tuple[int, ...], word: str) -> tuple[tuple[int, ...], float]:
        """What is not one of `words` is taken as text."""
        ids = (self._ids[word],) if word in self._ids else self.start(word)
        bits = 0.0
        for id in ids:
            state, bits = (*state, id), bits - math.log2(self._chances(state)[id])
        return state, bits

    def distribution(self, state: tuple[int, ...]) -> Floats:
        return self._chances(state)[list(self._ids.values())]

    def spans(self, texts: list[str], *, ended: bool = True, adapt: bool = False) -> Spans:
        """A record ends with the model's end of text."""
        ids, starts = self.tokenizer.locate(texts)
        is_end = ids == END
        targets = np.where(is_end, np.uint32(self._loaded.end), ids)
        self._loaded.check(targets)
        records = pairwise([0, *(np.flatnonzero(is_end) + 1).tolist()])
        bits = self._bits(targets, [each for span in records for each in self._windows(*span)])
        if self._corrects_words:
            bits[1, np.append(True, is_end[:-1])] = 0  # no word of this record comes before
            bits[1, ~self._loaded.ends_word[targets]] = 0
            bits[0] += np.roll(bits[1], -1) - bits[1]
        spans = Spans(self.tokenizer, ids, starts, bits[0].clip(0))
        return spans if ended else spans.without_ends()

    def _windows(self, first: int, stop: int) -> Iterator[_Window]:
        """They lie where they would in a longer text, so that its length changes no token."""
        limit, (window, stride) = self._loaded.limit, self._asked
        window = in_range(f"window of {self.name}", window or min(limit, _DEFAULT_WINDOW), 1, limit)
        stride = in_range(f"stride of {self.name}", stride or (window + 1) // 2, 1, window)
        scored = first
        while scored < stop:
            yield _Window(first, scored, min(first + window, stop))
            first, scored = first + stride, first + window

    def _bits(self, targets: Ids, windows: list[_Window]) -> Floats:
        """Of each token and, if words are corrected, of the event that a word ends before it."""
        bits, windows = np.zeros((2, len(targets))), sorted(windows, key=lambda w: w.first - w.stop)
        torch = require("torch", "transformers")
        with progress(self.name, len(targets)) as advance:
            done = 0
            while done < len(windows):
                length = windows[done].stop - windows[done].first
                group = windows[done : (done := done + max(_BATCH_TOKENS // length, 1))]
                skipped = min(each.scored - each.first for each in group)
                logits = self._logits([targets[w.first : w.stop - 1] for w in group], skipped)
                for (first, scored, stop), rows in zip(group, logits, strict=True):
                    for at in range(scored, stop, _ROWS):
                        part = slice(at, min(at + _ROWS, stop))
                        own = rows[at - first - skipped : part.stop - first - skipped]
                        truth = torch.tensor(targets[part], dtype=torch.long, device=own.device)
                        logs = own.log_softmax(1)
                        bits[0, part] = logs.gather(1, truth[:, None])[:, 0].tolist()
                        if self._corrects_words:
                            ending = np.flatnonzero(self._loaded.ends_word[: logs.shape[1]])
                            bits[1, part] = logs[:, ending].logsumexp(1).tolist()
                    advance(stop - scored)
        return bits / -math.log(2)

    def _chances(self, state: tuple[int, ...]) -> Floats:
        *_, window = self._windows(0, len(state) + 1)
        context = np.array(state[window.first :], np.uint32)
        return np.array(self._logits([context], len(context))[0, 0].double().softmax(0).tolist())

    def _logits(self, contexts: list[Ids], skipped: int) -> Any:
        """After the start token and each token of each context, less the first `skipped` rows."""
        loaded, token = self._loaded, self._start_token
        start = loaded.start if token is None else loaded.ids.get(token)
        if start is None:
            cause = "no start token: give one as start=" if token is None else f"no token {token!r}"
            raise InputError(f"{self.name} has {cause}")
        inputs = np.full((len(contexts), 1 + max(map(len, contexts))), start)
        for row, context in zip(inputs, contexts, strict=True):
            row[1 : 1 + len(context)] = context
        return loaded.logits(inputs, inputs.shape[1] - skipped)
