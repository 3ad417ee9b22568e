"""What an archive holds, from its frames alone."""

from __future__ import annotations

from collections import Counter

from lsazip.archive.blocks import block_memory
from lsazip.archive.reading import read_blocks
from lsazip.archive.transfer import Counted, Source


def summarize(source: Source) -> dict[str, object]:
    """Sizes, counts and models. Every frame is checked, but nothing is decoded."""
    totals: Counter[str] = Counter()
    models: dict[str, None] = {}
    memory = 0
    counted = Counted(source)
    for block in read_blocks(counted):
        totals.update(
            original=block.size, archives=int(block.last), blocks=1, stored=int(block.stored)
        )
        models[block.codec.name] = None
        memory = max(memory, block_memory(block.codec, block.size, block.stored))
    original, compressed = totals["original"], counted.size
    return {
        "compressed_bytes": compressed,
        "original_bytes": original,
        "ratio": compressed / original if original else None,
        "archives": totals["archives"],
        "blocks": totals["blocks"],
        "stored_blocks": totals["stored"],
        "memory_bytes": memory,
        "model": "; ".join(models),
    }
