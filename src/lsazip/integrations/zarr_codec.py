"""The compressor {"name": "lsazip"} for Zarr's format 3."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from zarr.abc.codec import BytesBytesCodec

import lsazip

if TYPE_CHECKING:
    from zarr.core.array_spec import ArraySpec
    from zarr.core.buffer import Buffer


@dataclass(frozen=True)
class ZarrCodec(BytesBytesCodec):  # type: ignore[misc]
    """Each chunk becomes one archive. `preset` chooses the level, from 0 to 9."""

    is_fixed_size = False
    preset: int = 6

    def __post_init__(self) -> None:
        lsazip.Compressor(preset=self.preset)  # to refuse a wrong one before any array is made

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": "lsazip", "configuration": {"preset": self.preset}}

    async def _encode_single(self, chunk: Buffer, spec: ArraySpec) -> Buffer:
        archive = await asyncio.to_thread(lsazip.compress, chunk.to_bytes(), preset=self.preset)
        return spec.prototype.buffer.from_bytes(archive)

    async def _decode_single(self, chunk: Buffer, spec: ArraySpec) -> Buffer:
        data = await asyncio.to_thread(lsazip.decompress, chunk.to_bytes())
        return spec.prototype.buffer.from_bytes(data)

    def compute_encoded_size(self, size: int, spec: ArraySpec) -> int:
        raise NotImplementedError("the size of an archive depends on its data")
