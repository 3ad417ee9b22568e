"""Sample text, the command as a process, and a second reading of docs/internals/format.md."""

import random
import struct
import subprocess
import sys
import threading
import zlib
from collections import namedtuple
from unittest import mock

import lsazip
from lsazip.archive import decoding

LSAZIP = [sys.executable, "-m", "lsazip"]
LAST, STORED = 1, 2  # flags of version 1
PLAIN, END = b"\x89LSZ\1\2", b"\1\0"  # the shortest header and the shortest end of version 2


def run(*args, input=b"", **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*LSAZIP, *map(str, args)], input=input, timeout=60, **options)


def watch_decoding(monkeypatch, note):
    """Call `note` with each block that is decoded, but not by a thread that another test left."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    decode = decoding.decode_block

    def noting(frame, *arguments):
        if frame.size and threading.current_thread() not in others:
            note(frame)
        return decode(frame, *arguments)

    monkeypatch.setattr(decoding, "decode_block", noting)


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
    """A block of version 1."""
    payload = data if payload is None else payload
    size = len(data) if size is None else size
    return struct.pack("<BIII", flags, size, len(payload), zlib.crc32(data)) + payload


def small(data, last=True, codec=0, payload=b""):
    head = struct.pack("<BHH", codec << 4 | last << 3, len(data) - 1, len(payload))
    return head + bytes([zlib.crc32(data) & 255]) + (payload if codec else data)


def full(data, flags=0x08, codec=0, payload=None, size=None, place=None):
    payload = data if payload is None else payload
    size = len(data) if size is None else size
    head = bytes([4 | flags | 0x40 * bool(place)]) + size.to_bytes(3, "little")
    head += bytes([codec]) + len(payload).to_bytes(3, "little")
    head += struct.pack("<I", zlib.crc32(data)) + (struct.pack("<IQ", *place) if place else b"")
    return head + struct.pack("<I", zlib.crc32(head)) + payload


def seal(*frames):
    """An archive of `frames`, each followed by a sound check."""
    checks = (zlib.crc32(b"".join(frames[: end + 1])) for end in range(len(frames)))
    return b"".join(f + struct.pack("<I", c) for f, c in zip(frames, checks, strict=True))


Head = namedtuple("Head", "length size payload_size")


def head_of(frame, version=2):
    def number(start, end):
        return int.from_bytes(frame[start:end], "little")

    if version == 1:
        return Head(13, number(1, 5), number(5, 9))
    if frame[0] % 2 == 1:
        return Head(2, number(0, 2) // 128, number(0, 2) // 2 % 64)
    if frame[0] % 4 == 2:
        return Head(4, number(0, 4) // 2**17, number(0, 4) // 4 % 2**15)
    if frame[0] % 8 == 0:
        return Head(6, number(1, 3) + 1, number(3, 5) if frame[0] >= 16 else number(1, 3) + 1)
    return Head(28 if frame[0] & 0x40 else 16, number(1, 4), number(5, 8))


def split(archive):
    """The frames of one archive, each with its check."""
    frames, start, end = [], 0, 5 + archive[4] + 4
    while end < len(archive):
        frames.append(archive[start:end])
        head = head_of(archive[end : end + 13], archive[5])
        start, end = end, end + head.length + head.payload_size + 4
    return [*frames, archive[start:]]


def only_full_blocks():
    """A context in which blocks do not end with a line, so their offsets are known beforehand."""
    return mock.patch("lsazip.archive.cutting.NEARBY", 2**62)


def is_note(frame):
    return frame[0] & 0x87 == 0x84


def as_version_1(data, **options):
    """What release 0.1.0 wrote: the same payloads, in the older frames."""
    options.setdefault("predictor", "mix:effort=fast" if options.pop("fast", False) else "mix")
    with only_full_blocks():
        first, *frames = (f for f in split(lsazip.compress(data, **options)) if not is_note(f))
    blocks = []
    for number, frame in enumerate(frames, 1):
        head = head_of(frame)
        piece, data = data[: head.size], data[head.size :]
        flags = LAST * (number == len(frames)) | STORED * (head.size == head.payload_size)
        blocks.append(block(piece, flags, frame[head.length : -4]))
    return seal(header(first[7:-4] or options["predictor"].encode()), *blocks)


def flip(archive, at, mask=0x10):
    return archive[:at] + bytes([archive[at] ^ mask]) + archive[at:][1:]
