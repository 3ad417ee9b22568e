"""numcodecs.get_codec({"id": "lsazip"}), which is a compressor for Zarr's format 2."""

from __future__ import annotations

from typing import Any

from numcodecs.abc import Codec
from numcodecs.compat import ensure_contiguous_ndarray, ndarray_copy

import lsazip


class LsazipCodec(Codec):  # type: ignore[misc]
    """Each chunk becomes one archive. `preset` chooses the level, from 0 to 9."""

    codec_id = "lsazip"

    def __init__(self, preset: int = 6) -> None:
        lsazip.Compressor(preset=preset)  # to refuse a wrong one before any array is made
        self.preset = preset

    def encode(self, buf: Any) -> bytes:
        return lsazip.compress(ensure_contiguous_ndarray(buf), preset=self.preset)

    def decode(self, buf: Any, out: Any = None) -> Any:
        return ndarray_copy(lsazip.decompress(ensure_contiguous_ndarray(buf)), out)
