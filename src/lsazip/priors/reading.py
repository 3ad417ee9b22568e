"""Finds the arrays in a stored file, and trusts nothing that the file says.

The layout is that of safetensors: the header's length in 8 bytes, a JSON header, the arrays.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from lsazip.errors import DamagedError, NewerVersionError
from lsazip.priors.content import FORMAT, checksum

KEY = "lsazip"  # our one entry in the header's metadata
SIGNATURE = b'{"__metadata__":{"lsazip":'
LENGTH_BYTES = 8
HEAD_BYTES = LENGTH_BYTES + len(SIGNATURE)
PADDING = " padding"  # ends the name of the zeros that follow an array
ITEM_CODES: dict[str, Any] = {
    "U8": "B", "I8": "b", "U16": "H", "I16": "h", "U32": "I", "I32": "i", "U64": "Q", "I64": "q",
    "F32": "f", "F64": "d",
}  # fmt: skip


def is_prior(head: bytes) -> bool:
    """Whether a file that starts with these HEAD_BYTES is a stored file of ours."""
    return head.startswith(SIGNATURE, LENGTH_BYTES)


def parse(
    data: memoryview, source: str, after_piece: Callable[[], None] | None = None
) -> tuple[dict[str, Any], dict[str, memoryview]]:
    """The description and the arrays in `data`, after checking every byte."""
    if not is_prior(bytes(data[:HEAD_BYTES])):
        raise DamagedError(f"{source} is not a model or a dictionary of lsazip's")
    start = LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES], "little")
    if start > len(data):
        raise DamagedError(f"{source} is cut short")
    try:
        header = json.loads(bytes(data[LENGTH_BYTES:start]))
        description = json.loads(header.pop("__metadata__")[KEY])
        arrays = _arrays(header, data, start, source)
        if description.pop("checksum") != checksum(description, arrays, after_piece):
            raise DamagedError(f"{source} is damaged: its checksum is wrong")
        if description["format"] > FORMAT:
            raise newer_file(source)
        kinds = {"kind": str, "version": int, "name": str, "settings": dict}
        if not all(isinstance(description[key], kind) for key, kind in kinds.items()):
            raise TypeError
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise DamagedError(f"{source} is damaged: its header makes no sense") from None
    return description, {name: arrays[name] for name in arrays if not name.endswith(PADDING)}


def newer_file(source: str) -> NewerVersionError:
    return NewerVersionError(f"{source} was written by a later release: upgrade lsazip to read it")


def _arrays(
    header: dict[str, Any], data: memoryview, start: int, source: str
) -> dict[str, memoryview]:
    """The arrays must follow each other and fill the file, so no byte escapes the checksum."""
    arrays = {}
    position = start
    for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        begin, end = (start + offset for offset in entry["data_offsets"])
        if end > len(data):
            raise DamagedError(f"{source} is cut short")
        array = arrays[name] = data[begin:end].cast(ITEM_CODES[entry["dtype"]])
        if not position == begin <= end or begin % array.itemsize or entry["shape"] != [len(array)]:
            raise ValueError
        position = end
    if position < len(data):
        raise DamagedError(f"{source} is damaged: other data follow its end")
    return arrays
