"""Blocks in, the bytes of one archive out."""

from __future__ import annotations

from lsazip.archive.block_table import TableWriter
from lsazip.archive.frames import CHECK, PREFIX_SIZE, STORED, Frame, Header, Note, seal
from lsazip.archive.version2 import (
    CONTINUES,
    FULL,
    HAS_COPIES,
    IS_FULL,
    IS_LAST,
    IS_NOTE,
    IS_PLACED,
    LINE,
    PIECE,
    PLACE,
    SMALL,
    archive_id,
    pack_header,
)


class FramePacker:
    """Takes the blocks in order, and gives each its shortest form."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._waiting, self.check = pack_header(header)
        self._table = TableWriter(self._waiting[PREFIX_SIZE + 1 : -CHECK.size])
        self._archive = self._offset = 0
        self._run_check: int | None = None  # the data check that short frames have left out

    def pack(self, block: Frame) -> bytes:
        """The frame of `block`, and any that belong around it."""
        packed = []
        closing = None
        if self._run_check is not None and not block.continues:
            closing = Frame(self._header, data_check=self._run_check, continues=True)
        if block.size and not block.continues:
            packed += [self._frame(closing)] if closing else []
            self._table.start_row()
            closing = None
        has_table = block.last and self._table.is_due
        frames = [closing] if closing else []
        frames += [block] if block.size or not (closing or has_table) else []
        frames += [self._note(Note.WORDS, block.words)] if block.words else []
        ending = frames[-1] if block.last and not has_table else None
        packed += [self._frame(frame._replace(last=frame is ending)) for frame in frames]
        if has_table:
            packed.append(self._frame(self._note(Note.TABLE, self._table.payload(), last=True)))
        return b"".join(packed)

    def _note(self, note: Note, payload: bytes, last: bool = False) -> Frame:
        return Frame(self._header, payload=payload, last=last, note=note)

    def _frame(self, block: Frame) -> bytes:
        head = self._short_head(block)
        self._run_check = block.data_check if head and block.continues else None
        head = head or self._full_head(block)
        frame, self.check = seal(head, block.payload, check=self.check, before=self._waiting)
        self._table.count(len(frame) - len(self._waiting), block.size, block.lines, block.ends_line)
        if self._waiting:
            self._archive, self._waiting = archive_id(head[0], block.data_check, self.check), b""
        self._offset += block.size
        return frame

    def _short_head(self, block: Frame) -> bytes | None:
        size, payload_size = block.size, len(block.payload)
        if block.note:
            return None
        if block.continues:
            if block.last or not 0 < size < 2**15:
                return None
            if size < 2**9 and payload_size < 2**6:
                return LINE.pack(size << 7 | payload_size << 1 | 1)
            return PIECE.pack(size << 17 | payload_size << 2 | 2)
        if block.last and not size:
            return LINE.pack(1)
        if self._waiting and size <= 2**16 and block.codec < 16 and not block.has_copies:
            tag = block.codec << 4 | IS_LAST * block.last
            stated = 0 if block.codec == STORED else payload_size
            return SMALL.pack(tag, size - 1, stated, block.data_check & 0xFF)
        return None

    def _full_head(self, block: Frame) -> bytes:
        tag = IS_FULL | IS_LAST * block.last | IS_PLACED * (not self._waiting)
        tag |= CONTINUES * block.continues | HAS_COPIES * block.has_copies
        tag |= IS_NOTE * bool(block.note)
        sizes = block.size << 8 | tag, len(block.payload) << 8 | (block.note or block.codec)
        place = b"" if self._waiting else PLACE.pack(self._archive, self._offset)
        return seal(FULL.pack(*sizes, block.data_check), place)[0]
