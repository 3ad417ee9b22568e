"""A model as `transformers` saves it: config.json, tokenizer.json and safetensors files."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError

_TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


class SavedModel:
    """Reads one tensor at a time. The safetensors library has no bfloat16 without PyTorch."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name, self.config = name, self.read_config(folder, name)
        self.tokenizer = _read_json(folder / "tokenizer.json", name)
        self._places: dict[str, tuple[Path, int, Any]] = {}
        paths = sorted(folder.glob("model*.safetensors"))
        self.n_bytes = sum(path.stat().st_size for path in paths)
        for path in paths:
            with path.open("rb") as file:
                size = min(int.from_bytes(file.read(8), "little"), path.stat().st_size)
                header = _parse_json(file.read(size), path.name, name)
            self._places |= {key: (path, 8 + size, entry) for key, entry in header.items()}
        if not self._places:
            raise self.unfit("it has no model.safetensors")

    @staticmethod
    def read_config(folder: Path, name: str) -> dict[str, Any]:
        config = _read_json(folder / "config.json", name)
        if (kind := config.get("model_type")) != "llama":
            raise _unfit(name, f"its architecture is {kind!r}, and only 'llama' is supported")
        return config

    @staticmethod
    def shards(index: Path) -> list[str]:
        """The files that a model.safetensors.index.json names."""
        return sorted(set(_read_json(index, index.name)["weight_map"].values()))

    def tensor(self, name: str, *shape: int) -> NDArray[np.float32]:
        if name not in self._places:
            raise self.unfit(f"it lacks the tensor {name}")
        path, start, entry = self._places[name]
        if entry["shape"] != list(shape):
            raise self.unfit(f"{name} has the shape {entry['shape']}, not {list(shape)}")
        if entry["dtype"] not in _TYPES:
            raise self.unfit(f"{name} holds {entry['dtype']}, not floats of 16 or 32 bits")
        count, offset = math.prod(shape), start + entry["data_offsets"][0]
        items = np.fromfile(path, _TYPES[entry["dtype"]], count, offset=offset)
        if len(items) < count:
            raise self.unfit(f"{path.name} is cut short")
        if entry["dtype"] == "BF16":
            items = (items.astype(np.uint32) << 16).view(np.float32)
        if not np.isfinite(items).all():
            raise self.unfit(f"{name} holds numbers that are not finite")
        return items.astype(np.float32, copy=False).reshape(shape)

    def unfit(self, reason: str) -> InputError:
        return _unfit(self.name, reason)


def _unfit(name: str, reason: str) -> InputError:
    return InputError(f"cannot convert {name}: {reason}")


def _read_json(path: Path, name: str) -> dict[str, Any]:
    if not path.is_file():
        raise _unfit(name, f"it has no {path.name}")
    return _parse_json(path.read_bytes(), path.name, name)


def _parse_json(text: bytes, file: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise _unfit(name, f"{file} is damaged") from None
