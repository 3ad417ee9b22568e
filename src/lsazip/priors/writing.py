"""Writes a stored file with the safetensors library, with every array on a cache line."""

from __future__ import annotations

import io
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy

from lsazip.priors.reading import KEY, LENGTH_BYTES, PADDING, checksum
from lsazip.system.new_file import named_errors, new_file

ALIGNMENT = 64


def to_bytes(description: Mapping[str, Any], arrays: Mapping[str, memoryview]) -> bytes:
    tensors, metadata = _contents(description, arrays)
    aligned = io.BytesIO()
    _copy_aligned(io.BytesIO(safetensors.numpy.save(tensors, metadata)), aligned)
    return aligned.getvalue()


def save(
    description: Mapping[str, Any], arrays: Mapping[str, memoryview], path: Path, overwrite: bool
) -> None:
    """Goes through a draft on the disk, since a model may be larger than the memory."""
    tensors, metadata = _contents(description, arrays)
    with (
        new_file(path, None, overwrite=overwrite, durable=False) as file,
        named_errors(path),
        TemporaryDirectory(prefix=".lsazip-", dir=path.parent) as folder,
    ):
        draft = Path(folder, "draft")
        try:
            safetensors.numpy.save_file(tensors, draft, metadata)
        except safetensors.SafetensorError as error:  # such as a full disk
            raise OSError(None, str(error)) from None
        with draft.open("rb") as source, open(file.fileno(), "wb", closefd=False) as buffered:
            _copy_aligned(source, buffered)


def _contents(
    description: Mapping[str, Any], arrays: Mapping[str, memoryview]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The library orders arrays by type and then name, so each one's padding lands behind it."""
    padded = dict(arrays)
    for name, array in arrays.items():
        if missing := -array.nbytes % ALIGNMENT:
            padded[name + PADDING] = memoryview(bytes(missing)).cast(array.format)  # type: ignore[call-overload]
    sealed = {**description, "checksum": checksum(description, padded)}
    tensors = {name: np.asarray(array) for name, array in padded.items()}
    return tensors, {KEY: json.dumps(sealed, sort_keys=True)}


def _copy_aligned(source: BinaryIO, target: BinaryIO) -> None:
    """The layout allows spaces after the header."""
    header = source.read(int.from_bytes(source.read(LENGTH_BYTES), "little"))
    header += b" " * (-(LENGTH_BYTES + len(header)) % ALIGNMENT)
    target.write(len(header).to_bytes(LENGTH_BYTES, "little") + header)
    shutil.copyfileobj(source, target, 1 << 20)
