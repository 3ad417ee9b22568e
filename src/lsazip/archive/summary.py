"""What an archive holds, from its frames alone."""

from __future__ import annotations

from lsazip.archive.blocks import codec_of
from lsazip.archive.decoding import frame_memory
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.frames import Header, Note
from lsazip.archive.transfer import ByteSource


def summarize(source: ByteSource) -> dict[str, object]:
    """Sizes, counts and models. Every frame is checked, but nothing is decoded."""
    original = archives = blocks = stored = memory = index = 0
    models: dict[str, None] = {}
    headers: dict[Header, None] = {}
    frames = FrameReader(source)
    for frame in frames:
        codec, header = codec_of(frame), frame.header
        if frame.is_header:
            archives += 1
            headers[header] = None
        elif not frame.note:
            original, blocks = original + frame.size, blocks + 1
            stored += len(frame.payload) == frame.size > 0
        index += frame.length * (frame.note == Note.WORDS)
        if name := codec.name if codec else header.model:
            models[name] = None
        memory = max(memory, header.window + frame_memory(frame, codec))
    dictionaries = {header.dictionary.hex() for header in headers if header.dictionary}
    return {
        "compressed_bytes": frames.position,
        "original_bytes": original,
        "ratio": frames.position / original if original else None,
        "archives": archives,
        "blocks": blocks,
        "stored_blocks": stored,
        "memory_bytes": memory,
        "model": "; ".join(models) or "stored",
        "version": max(header.version for header in headers),
        "window_bytes": max(header.window for header in headers),
        "dictionary": "; ".join(sorted(dictionaries)) or None,
        "index_bytes": index,
    }
