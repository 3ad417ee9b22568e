"""What an archive holds, from its frames alone."""

from __future__ import annotations

from collections import Counter

from lsazip.archive.blocks import block_memory, codec_of
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.transfer import Counted, Source


def summarize(source: Source) -> dict[str, object]:
    """Sizes, counts and models. Every frame is checked, but nothing is decoded."""
    totals: Counter[str] = Counter()
    models: dict[str, None] = {}
    versions: set[int] = set()
    memory = 0
    counted = Counted(source)
    for frame in FrameReader(counted):
        codec = codec_of(frame)
        if not frame.is_header:
            totals.update(
                original=frame.size, archives=int(frame.last), blocks=1, stored=int(not codec)
            )
        if name := codec.name if codec else frame.header.model:
            models[name] = None
        versions.add(frame.header.version)
        memory = max(memory, block_memory(codec, frame.size))
    original, compressed = totals["original"], counted.size
    return {
        "compressed_bytes": compressed,
        "original_bytes": original,
        "ratio": compressed / original if original else None,
        "archives": totals["archives"],
        "blocks": totals["blocks"],
        "stored_blocks": totals["stored"],
        "memory_bytes": memory,
        "model": "; ".join(models) or "stored",
        "version": max(versions),
    }
