"""Writes a stored file, with every array on a cache line.

The safetensors library would need all the arrays in memory, and aligns them to only 8 bytes.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from struct import calcsize
from typing import Any, BinaryIO

from lsazip.priors.content import FORMAT, Arrays, Kind, checksum, description_of, name_of, pieces
from lsazip.priors.loading import ALIGNMENT
from lsazip.priors.reading import ITEM_CODES, KEY, LENGTH_BYTES, PADDING

_TYPES = {code: name for name, code in ITEM_CODES.items()}


def write(file: BinaryIO, kind: Kind, settings: Mapping[str, Any], arrays: Arrays) -> None:
    padded = dict(arrays)  # the layout allows no holes
    for name, array in arrays.items():
        if missing := -len(array) * calcsize(array.format) % ALIGNMENT:
            padded[name + PADDING] = memoryview(bytes(missing))
    description = description_of(kind, settings)
    description |= {"format": FORMAT, "name": name_of(kind, settings, arrays)}
    description["checksum"] = checksum(description, padded)
    header: dict[str, Any] = {"__metadata__": {KEY: json.dumps(description, sort_keys=True)}}
    end = 0
    for name, array in sorted(padded.items()):
        offsets = end, (end := end + len(array) * calcsize(array.format))
        header[name] = dict(dtype=_TYPES[array.format], shape=[len(array)], data_offsets=offsets)  # noqa: C408
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(LENGTH_BYTES + len(text)) % ALIGNMENT)
    file.write(len(text).to_bytes(LENGTH_BYTES, "little") + text)
    file.writelines(pieces(padded))
