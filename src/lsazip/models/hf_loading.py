"""Loads a network of `transformers`, and finds out what it needs: its marks and its limit."""

from __future__ import annotations

import copy
import inspect
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.system.watching import WATCHER
from lsazip.tokenizers.pretrained import Pretrained

_PROBE = "Two  Spaces,\ta Tab ; É 文 ☃\r\n"
_SAME_START, _SAME_TOKENS = [[1, 2, 3, 0, 2, 1, 1], [1, 2, 3, 0, 3, 2, 3]], 4
_END_OF_TEXT = ("<|endoftext|>", "<|end_of_text|>")  # a chat model's own `eos` ends only a turn
_LIMITS = ("max_position_embeddings", "max_seq_len", "max_target_positions", "seq_length")


class _NetworkTokenizer(Pretrained):
    """It takes a text exactly as it is, so "<|endoftext|>" there is thirteen characters."""

    def __init__(self, location: str, definition: bytes) -> None:
        super().__init__(location, definition)
        self.backend = copy.deepcopy(self.backend)
        self.backend.encode_special_tokens = True

    def clean(self, text: str) -> str:
        return super().clean(text) if self.lowercase else text


class Loaded:
    def __init__(self, location: str, tokenizer: Any, network: Any) -> None:
        self._name, self._network = f"hf:{location}", network
        self.tokenizer = _NetworkTokenizer(location, tokenizer.backend_tokenizer.to_str().encode())
        self.ids: dict[str, int] = tokenizer.get_vocab()
        probe = self.tokenizer.ids(_PROBE).tolist()
        self.is_lossless: bool = self.tokenizer.backend.decode(probe) == _PROBE
        ends = [*map(self.ids.get, _END_OF_TEXT), tokenizer.eos_token_id, tokenizer.sep_token_id]
        end = next((id for id in ends if id is not None), None)
        marked = tokenizer(_PROBE, return_special_tokens_mask=True)
        self.start = marked["input_ids"][0] if marked["special_tokens_mask"][0] else end
        self.end: int = probe[-1] if end is None else end  # or else a line end
        self.limit = _context_limit(network)

    @cached_property
    def ends_word(self) -> NDArray[np.bool_]:
        """By id, whether a token starts with white space or ends the text."""
        found = np.zeros(max(self.ids.values()) + 1, bool)
        for id in self.ids.values():
            found[id] = id == self.end or self.tokenizer.written(id)[:1].isspace()
        return found

    def logits(self, inputs: NDArray[np.int64], count: int) -> Any:
        """Those of the last `count` places of each row."""
        torch, network = require("torch", "transformers"), self._network
        trims = "logits_to_keep" in inspect.signature(network.forward).parameters
        options = {"logits_to_keep": count} if trims else {}
        try:
            with torch.inference_mode():
                ids = torch.tensor(inputs, device=network.device)
                return network(ids, use_cache=False, **options).logits[:, -count:]
        except (IndexError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"{self._name} fails on {inputs.shape[1]:,} tokens ({cause}): try a smaller window="
            ) from error

    def check(self, ids: NDArray[np.uint32]) -> None:
        if ids.max(initial=0) >= self._network.get_input_embeddings().num_embeddings:
            raise InputError(f"the tokenizer of {self._name} gives ids that its network lacks")


def _context_limit(network: Any) -> int:
    config = network.config.get_text_config()
    limits = (getattr(config, name, None) for name in _LIMITS)
    limit: int = next((limit for limit in limits if limit and limit > 0), 2**31)
    for name, module in network.named_modules():
        # RoBERTa and its kin number their positions from after the id of padding.
        if name.endswith("position_embeddings") and getattr(module, "padding_idx", None):
            limit -= module.padding_idx + 1
    return limit


@lru_cache(maxsize=1)
def load_network(location: str, device: str) -> Loaded:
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
                texts = torch.tensor(_SAME_START, device=device)
                first, second = network.to(device)(texts).logits[:, :_SAME_TOKENS]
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
    return Loaded(location, tokenizer, network)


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
def progress(description: str, total: int) -> Iterator[Callable[[int], object]]:
    """The command's bar, or else the library's, which also suits a notebook."""
    if watcher := WATCHER.get():
        with watcher(description, total) as advance:
            yield advance
        return
    options = {"unit": "token", "delay": 2, "leave": False, "disable": not _draws_own_bars()}
    bars = require("transformers", "transformers").logging
    with bars.tqdm(desc=description, total=total, **options) as bar:
        yield bar.update
