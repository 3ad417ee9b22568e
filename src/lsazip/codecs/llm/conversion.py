"""From a saved model of Llama's architecture to a prior.

Every machine gets the same file. Floats meet only in IEEE operations on pairs of items, never in a
library's sums or transcendental functions, and the rotary frequencies come from `decimal`.
"""

from __future__ import annotations

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip._core.transformer.weights import SIZES
from lsazip.codecs.llm.format import KIND
from lsazip.codecs.llm.saved_model import SavedModel
from lsazip.codecs.llm.vocabulary import vocabulary_arrays
from lsazip.errors import InputError
from lsazip.priors.prior import Prior

PANEL = 64
WINDOW = 2048
LOG2_E = 1.4426950408889634
TWO_PI = Decimal("6.2831853071795864769252867665590")
_SUPPORTED = {"hidden_act": "silu", "attention_bias": False, "mlp_bias": False}
_ROWS_AT_ONCE = 4096  # of a matrix, which bounds the memory

Tensor = NDArray[np.float32]


def convert(model: SavedModel, advance: Callable[[float], object] = lambda _: None) -> Prior:
    """`advance` is told each share of the work that is done."""
    try:
        return _Converter(model).prior(advance)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise model.unfit(f"its settings or its tokenizer make no sense ({error!r})") from error


class _Converter:
    """Zeros pad every size to a multiple of 64, and change no result."""

    def __init__(self, model: SavedModel) -> None:
        self.model, config = model, model.config
        for key, usual in _SUPPORTED.items():
            if config.get(key, usual) != usual:
                raise model.unfit(f"its {key} is {config[key]!r}, and only {usual!r} is supported")
        self.width, self.mlp_width = config["hidden_size"], config["intermediate_size"]
        self.n_heads, self.n_layers = config["num_attention_heads"], config["num_hidden_layers"]
        self.n_kv_heads = config.get("num_key_value_heads") or self.n_heads
        self.head_width = config.get("head_dim") or self.width // self.n_heads
        self.n_tokens, most_tokens = config["vocab_size"], SIZES["n_tokens"][1]
        if not 0 < self.n_tokens <= most_tokens:
            raise model.unfit(f"its vocab_size is {self.n_tokens:,}, not 1 to {most_tokens:,}")
        if self.head_width % 2 or self.n_heads % self.n_kv_heads:
            raise model.unfit("its heads have an odd width, or do not share their keys evenly")

    def prior(self, advance: Callable[[float], object]) -> Prior:
        config = self.model.config
        arrays: dict[str, Any] = vocabulary_arrays(self.model, self.n_tokens, PANEL)
        settings = self._settings(len(arrays["token_starts"]) - 1)
        arrays["epsilon"] = np.array([config.get("rms_norm_eps", 1e-6) * self.width], np.float32)
        arrays["frequencies"] = _padded(np.array(self._frequencies()), PANEL // 2)
        for layer in range(self.n_layers):
            arrays |= {f"{layer:03}.{key}": value for key, value in self._layer(layer).items()}
            advance(0.75 / self.n_layers)
        arrays |= self._ends(settings["n_tokens"])
        advance(0.25)
        return Prior(KIND, settings, arrays)

    def _settings(self, n_tokens: int) -> dict[str, int]:
        config = self.model.config
        window = min(config.get("max_position_embeddings", WINDOW), WINDOW) // PANEL * PANEL
        settings = {
            "n_tokens": n_tokens,
            "n_layers": self.n_layers,
            "width": _whole_panels(self.width),
            "n_heads": self.n_heads,
            "n_kv_heads": self.n_kv_heads,
            "head_width": _whole_panels(self.head_width),
            "mlp_width": _whole_panels(self.mlp_width),
            "window": max(window, 2 * PANEL),
        }
        for name, (unit, limit) in SIZES.items():
            if not unit <= settings[name] <= limit:
                raise self.model.unfit(f"its {name} is {settings[name]:,}, not 1 to {limit:,}")
        first, last = self._special("bos_token_id"), self._special("eos_token_id")
        marks = [*first, *last] or [0]
        return settings | {"first_token": marks[0], "last_token": (last or marks)[0]}

    def _special(self, key: str) -> list[int]:
        """A configuration names no token, one, or a list of them."""
        named = self.model.config.get(key)
        tokens = named if isinstance(named, list) else [named]
        return [token for token in tokens if type(token) is int and 0 <= token < self.n_tokens]

    def _frequencies(self) -> list[float]:
        """Of the rotary positions, in turns for each token."""
        config = self.model.config
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        kind = rope.get("rope_type", rope.get("type", "default"))
        with decimal.localcontext(decimal.Context(prec=30)):
            log = Decimal(rope.get("rope_theta", config.get("rope_theta", 10000))).ln()
            exponents = range(0, self.head_width, 2)
            turns = [float((-log * i / self.head_width).exp() / TWO_PI) for i in exponents]
        if kind in ("default", "dynamic"):  # the latter acts only past the trained length
            return turns
        if kind == "linear":
            return [turn / rope["factor"] for turn in turns]
        if kind == "llama3":
            low, high = rope["low_freq_factor"], rope["high_freq_factor"]
            length = rope["original_max_position_embeddings"]
            kept = [min(max((length * turn - low) / (high - low), 0), 1) for turn in turns]
            return [t * (k + (1 - k) / rope["factor"]) for t, k in zip(turns, kept, strict=True)]
        raise self.model.unfit(f"its rotary positions are scaled by {kind!r}, which is unsupported")

    def _layer(self, index: int) -> dict[str, Any]:
        def weight(name: str, *shape: int) -> Tensor:
            return self.model.tensor(f"model.layers.{index}.{name}.weight", *shape)

        def heads(name: str, count: int) -> Tensor:
            """Each half of a head is padded, since a rotary position pairs the two halves."""
            rows = weight(f"self_attn.{name}_proj", count * head, width)
            halves = rows.reshape(2 * count, head // 2, width)
            return _padded(halves, PANEL // 2, axis=1).reshape(-1, width)

        width, head = self.width, self.head_width
        # Scores come out in bits, and without the 64 that rotating queries and keys adds.
        queries = heads("q", self.n_heads) * np.float32(LOG2_E / math.sqrt(head) / PANEL)
        values = _hadamard(heads("v", self.n_kv_heads).T).T
        output = weight("self_attn.o_proj", width, self.n_heads * head)
        output = _padded(output.reshape(width, -1, head // 2), PANEL // 2, 2).reshape(width, -1)
        gate, up = (weight(f"mlp.{name}_proj", self.mlp_width, width) for name in ("gate", "up"))
        return {
            "attention_gains": self._gains(weight("input_layernorm", width)),
            **_panels("query_key_value", np.vstack([queries, heads("k", self.n_kv_heads), values])),
            **_panels("output", output),
            "mlp_gains": self._gains(weight("post_attention_layernorm", width)),
            **_panels("gate_and_up", np.vstack([_padded(gate), _padded(up)])),
            **_panels("down", weight("mlp.down_proj", width, self.mlp_width)),
        }

    def _ends(self, n_tokens: int) -> dict[str, Any]:
        """The embeddings and the last matrix. Tokens that we added are like the mean token."""
        model, shape = self.model, (self.n_tokens, self.width)
        rows = model.tensor("model.embed_tokens.weight", *shape)
        integers, scales = _quantised(rows)
        added, added_scales = _quantised(_mean(rows)[None].repeat(n_tokens - len(rows), 0))
        if not model.config.get("tie_word_embeddings"):
            rows = model.tensor("lm_head.weight", *shape)
        rows -= _mean(rows)  # no probability changes, and the rows get smaller
        rows *= np.float32(LOG2_E)
        return {
            "embeddings": np.vstack([integers, added]),
            "embeddings.scales": np.concatenate([scales, added_scales]),
            "final_gains": self._gains(model.tensor("model.norm.weight", self.width)),
            **_panels("unembedding", _padded(rows, n_tokens)),
        }

    def _gains(self, gains: Tensor) -> Tensor:
        """The core divides by the root of the sum of squares, not of their mean."""
        return _padded(gains * np.float32(math.sqrt(self.width)))


def _whole_panels(size: int) -> int:
    return -(-size // PANEL) * PANEL


def _padded(array: NDArray[Any], unit: int = PANEL, axis: int = 0) -> NDArray[Any]:
    widths = [(0, -size % unit * (place == axis)) for place, size in enumerate(array.shape)]
    return np.pad(array, widths) if array.shape[axis] % unit else array


def _hadamard(rows: Tensor) -> Tensor:
    """Of each 64 columns, as in the core."""
    groups = rows.reshape(-1, PANEL)
    for _ in range(6):
        evens, odds = groups[:, ::2], groups[:, 1::2]
        groups = np.hstack([evens + odds, evens - odds])
    return groups.reshape(rows.shape)


def _mean(rows: Tensor) -> Tensor:
    total = np.zeros(rows.shape[1])
    for row in rows:  # numpy's own order of summing may change
        total += row
    return (total / len(rows)).astype(np.float32)


def _quantised(rows: Tensor) -> tuple[NDArray[np.int8], Tensor]:
    """Rows that take inputs under the Hadamard transform, as integers and a scale for each."""
    integers = np.empty((len(rows), _whole_panels(rows.shape[1])), np.int8)
    scales = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rotated = _hadamard(_padded(rows[part], axis=1))
        steps = np.maximum(np.abs(rotated).max(axis=1), np.float32(1e-12)) / np.float32(127)
        integers[part], scales[part] = np.rint(rotated / steps[:, None]), steps / np.float32(PANEL)
    return integers, scales


def _panels(name: str, rows: Tensor) -> dict[str, Any]:
    """A matrix in the layout of cython_ext/transformer/products.h."""
    integers, scales = _quantised(_padded(rows))
    panels = integers.reshape(len(integers) // PANEL, PANEL, -1, 4).swapaxes(1, 2)
    return {name: np.ascontiguousarray(panels).view(np.uint8) ^ 128, f"{name}.scales": scales}
