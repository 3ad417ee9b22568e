"""Sample text, the command as a process, and a second reading of docs/internals/format.md."""

import random
import struct
import subprocess
import sys
import zlib

LSAZIP = [sys.executable, "-m", "lsazip"]
LAST, STORED = 1, 2


def run(*args, input=b"", **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*LSAZIP, *map(str, args)], input=input, timeout=60, **options)


def prose(size, seed=0):
    """`size` bytes of made-up words with Zipf's frequencies."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(1, 8))) for _ in range(500)]
    words[3:6] = ["and,", "It.\n", "naïve"]
    chosen = rng.choices(words, [1 / rank for rank in range(1, 501)], k=size // 2 + 1)
    return " ".join(chosen).encode()[:size]


def header(model=b"mix", version=1, flags=0):
    return b"\x89LSZ" + bytes([len(model) + 2, version, flags]) + model


def block(data, flags=LAST | STORED, payload=None, size=None):
    payload = data if payload is None else payload
    size = len(data) if size is None else size
    return struct.pack("<BIII", flags, size, len(payload), zlib.crc32(data)) + payload


def seal(*frames):
    """An archive of `frames`, each followed by a sound check."""
    checks = (zlib.crc32(b"".join(frames[: end + 1])) for end in range(len(frames)))
    return b"".join(f + struct.pack("<I", c) for f, c in zip(frames, checks, strict=True))


def split(archive):
    """The frames of one archive, each with its check."""
    frames, start, end = [], 0, 5 + archive[4] + 4
    while end < len(archive):
        frames.append(archive[start:end])
        start, end = end, end + 13 + struct.unpack_from("<I", archive, end + 5)[0] + 4
    return [*frames, archive[start:]]
