"""A run: a block, and the flushed pieces after it, which go on with one model."""

from __future__ import annotations

import zlib
from typing import cast

from lsazip.archive.blocks import check_data, with_lines
from lsazip.archive.frames import ONE_PASS, STORED, Frame, Header
from lsazip.codecs.codec import Codec, Continuing, RunModel
from lsazip.errors import DamagedError

LEARNT_OF_FIRST = 2**20  # the last bytes of the first block, from which the model starts


class Run:
    """Most blocks are never continued, so the model is made only when the first piece comes."""

    def __init__(self, first: bytes) -> None:
        self.size = len(first)  # of its data
        self._first = first
        self._learnt = min(len(first), LEARNT_OF_FIRST)
        self._model: RunModel | None = None
        self._check = 0  # of its pieces

    def has_room(self, codec: Codec, size: int) -> bool:
        return self._learnt + size <= codec.largest_block

    def encode(self, codec: Codec, piece: bytes, header: Header, last: bool) -> Frame:
        payload = self._take(codec, len(piece)).encode(piece, _go_on)
        wire_id, payload = (ONE_PASS, payload) if len(payload) < len(piece) else (STORED, piece)
        self._check = zlib.crc32(piece, self._check)
        frame = Frame(header, len(piece), wire_id, payload, self._check, last=last, continues=True)
        return with_lines(frame, piece)

    def decode(self, codec: Codec, frame: Frame) -> bytes:
        if not self.has_room(codec, frame.size):
            raise DamagedError("damaged: a run of flushed blocks is too long")
        piece = frame.payload
        if frame.codec != STORED:
            piece = self._take(codec, frame.size).decode(frame.payload, frame.size, _go_on)
        elif piece:
            self._take(codec, frame.size).learn(piece, _go_on)
        self._check = check_data(frame, piece, self._check)
        return piece

    def _take(self, codec: Codec, size: int) -> RunModel:
        """The model, for a piece of `size` bytes."""
        if self._model is None:
            self._model = cast(Continuing, codec).start()
            self._model.learn(self._first[-LEARNT_OF_FIRST:], _go_on)
            self._first = b""
        self.size += size
        self._learnt += size
        return self._model


def _go_on() -> None:
    """A run is coded on the caller's thread, which only a signal can stop."""
