"""The frozen files for the notes of container 2: tables of blocks and filters of words."""

import zlib

import table_kit
from archive_kit import PLAIN, flip, full, seal, split
from freeze_2 import flushed
from frozen_kit import sha256

import lsazip


def files():
    text = table_kit.log(200) + "naïve ſ Kelvin_2\n".encode()
    for name, index in {"table": False, "index": True}.items():
        options = {"predictor": "mix:effort=fast", "block_size": 6000, "index": index}
        archive = lsazip.compress(text, **options)
        yield f"good-2-notes-{name}.lsz", archive, {"sha256": sha256(text), "again": options}
    pieces = [text[:5000], b"a line\n", text[5000:9000]]
    facts = {"sha256": sha256(b"".join(pieces))}
    yield "good-2-notes-flushed.lsz", flushed(pieces, **options), facts
    frames = split(archive)
    yield "damaged-2-notes-table.lsz", flip(archive, len(archive) - 12), {}
    yield "damaged-2-notes-filter.lsz", flip(archive, len(b"".join(frames[:3])) - 12), {}
    yield "damaged-2-notes-no-table.lsz", b"".join(frames[:-1]), {}
    wide = ("\u4e0a\u0a0a" + text[:3000].decode()).encode("utf-16-be")
    wide, options = b"\xfe\xff" + wide, {"predictor": "mix:effort=fast", "block_size": 1500}
    facts = {"sha256": sha256(wide), "again": options}
    yield "good-2-notes-wide.lsz", lsazip.compress(wide, **options), facts
    *blocks, table = (frame[:-4] for frame in frames)
    unfit = table[:-6] + bytes([table[-6] ^ 1]) + table[-5:]  # the size in its last row
    yield "good-2-notes-unfit-table.lsz", seal(*blocks, unfit), {"sha256": sha256(text)}
    note = full(b"", 0x88, codec=255, payload=b"x", place=(zlib.crc32(b"data"), 4))
    yield "newer-2-notes-kind.lsz", seal(PLAIN, full(b"data", 0), note), {}
