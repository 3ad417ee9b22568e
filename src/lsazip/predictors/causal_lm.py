"""The predictor `hf:NAME`: a causal language model of `transformers`, which reads the text."""

from __future__ import annotations

import inspect
import math
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.predictors.settings import in_range
from lsazip.system.watching import WATCHER

_DEFAULT_WINDOW = 2048  # its logits take 8 KB for each word of the vocabulary
_ROWS = 128  # of logits that are normalised at once
_PROBE = "Two  Spaces,\ta Tab ; É 文 ☃\r\n"


class CausalLm:
    def __init__(
        self, model: str, window: int | None = None, stride: int | None = None, device: str = "cpu"
    ) -> None:
        """The network sees at most `window` tokens, and moves on by `stride` at a time."""
        self.name, self._torch = f"hf:{model}", require("torch", "transformers")
        self._tokenizer, self._network = _load(model, device)
        limit = getattr(self._network.config.get_text_config(), "max_position_embeddings", None)
        limit = limit if limit and limit > 0 else 2**31
        self._window = in_range(
            f"window of {self.name}", window or min(limit, _DEFAULT_WINDOW), 1, limit
        )
        self._stride = in_range(
            f"stride of {self.name}", stride or (self._window + 1) // 2, 1, self._window
        )
        marks = (self._tokenizer.bos_token_id, self._tokenizer.eos_token_id)
        self._start = [mark for mark in marks if mark is not None][:1]
        self._trims = "logits_to_keep" in inspect.signature(self._network.forward).parameters
        echo = self._tokenizer.decode(
            self._encode(_PROBE)["input_ids"], clean_up_tokenization_spaces=False
        )
        self.spells = echo == _PROBE  # or else its bits leave out what the tokenizer drops

    @property
    def tokenizer_json(self) -> str:
        """From which figures per byte learn what the tokenizer drops."""
        return str(self._tokenizer.backend_tokenizer.to_str())

    def span_bits(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The index in `text` at which each of the model's tokens ends, and its bits."""
        encoding = self._encode(text)
        ends = np.array([end for _, end in encoding["offset_mapping"]], np.int64)
        ids = self._torch.tensor(self._start + encoding["input_ids"], device=self._network.device)
        if (ids >= self._network.get_input_embeddings().num_embeddings).any():
            raise InputError(f"the tokenizer of {self.name} gives ids that its network lacks")
        # With no mark of a start, nothing predicts the first token.
        nats, done = np.full(len(ids), math.log(len(self._tokenizer))), 1
        with _progress(self.name, max(len(ids) - 1, 0)) as advance, self._torch.inference_mode():
            while done < len(ids):
                stop = min(max(done + self._stride, 1 + self._window), len(ids))
                nats[done:stop] = self._losses(
                    ids[max(stop - 1 - self._window, 0) : stop], stop - done
                )
                advance(stop - done)
                done = stop
        return np.maximum.accumulate(ends), nats[len(self._start) :] / math.log(2)

    def _encode(self, text: str) -> Any:
        return self._tokenizer(
            text,
            add_special_tokens=False,
            split_special_tokens=True,  # "<|endoftext|>" in a text is thirteen characters
            return_offsets_mapping=True,
            verbose=False,
        )

    def _losses(self, ids: Any, count: int) -> list[float]:
        """Of the last `count` ids, each in the light of all before it."""
        options = {"logits_to_keep": count} if self._trims else {}
        logits = self._network(ids[None, :-1], use_cache=False, **options).logits[0, -count:]
        loss = self._torch.nn.functional.cross_entropy
        parts = zip(logits.split(_ROWS), ids[-count:].split(_ROWS), strict=True)
        return [x for rows, truth in parts for x in loss(rows, truth, reduction="none").tolist()]


@lru_cache(maxsize=1)
def _load(location: str, device: str) -> tuple[Any, Any]:
    torch, library = require("torch", "transformers"), require("transformers", "transformers")
    path = Path(location).expanduser()
    source = str(path) if path.exists() else location
    try:
        with _quiet(library.logging):
            network, report = library.AutoModelForCausalLM.from_pretrained(
                source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
            tokenizer = library.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            with torch.inference_mode():
                pairs = torch.tensor([[1, 2], [1, 3]], device=device)
                first, second = network.to(device)(pairs).logits[:, 0]
    except Exception as error:  # the hub's client, the loaders and torch share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot load hf:{location} as a causal language model: {cause}"
        ) from error
    for is_sound, fault in [
        (torch.allclose(first, second, atol=1e-3), "is not causal: it sees the tokens it predicts"),
        (not report["missing_keys"], "lacks some of a language model's weights"),
        (tokenizer.is_fast, "has a tokenizer that gives no offsets"),
        (len(tokenizer) > len(tokenizer.all_special_ids), "has no tokenizer"),
    ]:
        if not is_sound:
            raise InputError(f"hf:{location} {fault}")
    return tokenizer, network


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """What the library would warn of is checked here, and a command has a bar of its own."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not _draws_own_bars():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _draws_own_bars() -> bool:
    return WATCHER.get() is None and multiprocessing.parent_process() is None


@contextmanager
def _progress(description: str, total: int) -> Iterator[Callable[[int], object]]:
    """The command's bar, or else the library's, which also suits a notebook."""
    if watcher := WATCHER.get():
        with watcher(description, total) as advance:
            yield advance
        return
    options = {"unit": "token", "delay": 2, "leave": False, "disable": not _draws_own_bars()}
    bars = require("transformers", "transformers").logging
    with bars.tqdm(desc=description, total=total, **options) as bar:
        yield bar.update
