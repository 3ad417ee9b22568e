"""Blocks that are coded, checked and decoded each on its own."""

from __future__ import annotations

from lsazip._core.runtime.checksum import crc32
from lsazip._core.runtime.line_ends import count_line_ends
from lsazip.archive.frames import NAMED, ONE_PASS, STORED, Frame, Header, too_new
from lsazip.codecs import table
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint, Codec
from lsazip.codecs.levels import Level
from lsazip.errors import DamagedError


def named_model(level: Level) -> str:
    """The name that a header must give, for a codec that has no id."""
    return next((codec.name for codec in level.codecs if table.id_of(codec) is None), "")


def encode_block(data: bytes, header: Header, level: Level, checkpoint: Checkpoint) -> Frame:
    codec, payload = level.encode(data, checkpoint) or (None, data)
    wire_id = (table.id_of(codec) or NAMED) if codec else STORED
    return Frame(header, len(data), wire_id, payload, crc32(data))


def with_lines(block: Frame, data: bytes) -> Frame:
    """`block`, with what the table of blocks says about the lines of its `data`."""
    return block._replace(lines=count_line_ends(data), ends_line=data.endswith(b"\n"))


def codec_of(frame: Frame) -> Codec | None:
    """None for a block that needs none. NewerVersionError for what only a later release reads."""
    model, codec = frame.header.model, None
    if model and (codec := table.by_name(model)) is None:
        raise too_new(f"model {model!a}")
    if frame.continues and frame.codec not in (STORED, ONE_PASS):
        raise too_new(f"a run of codec {frame.codec}")
    wire_id = ONE_PASS if frame.continues else frame.codec
    if wire_id != STORED and not (model and wire_id == NAMED):
        codec = table.by_id(wire_id)
        if codec is None:
            raise too_new(f"codec {wire_id}")
    if frame.size > (codec.largest_block if codec else BLOCK_SIZE):
        raise too_new(f"a block of {frame.size:,} bytes")
    return None if wire_id == STORED else codec


def decode_block(frame: Frame, codec: Codec | None, checkpoint: Checkpoint) -> bytes:
    data = codec.decode(frame.payload, frame.size, checkpoint) if codec else frame.payload
    check_data(frame, data)
    return data


def check_data(frame: Frame, data: bytes, check: int = 0) -> int:
    """The CRC-32 of `data`, going on from `check`, which must agree with the frame."""
    check = crc32(data, check)
    if len(data) != frame.size or check & frame.checked_bits != frame.data_check:
        raise DamagedError("damaged: a block's data does not match its checksum")
    return check


def block_memory(coder: Codec | Level | None, size: int) -> int:
    """The most bytes that work on one block takes, with its data and its payload."""
    return 2 * size + (coder.memory(size) if coder else 0)
