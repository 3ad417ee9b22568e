"""`fields`: tables, JSON lines, SQL rows and logs, with each value predicted from other values.

docs/internals/fields.md describes the payload.
"""

from __future__ import annotations

from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder
from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec, Offer, Specialist
from lsazip.errors import DamagedError
from lsazip.varint import unpack_varint

SMALLEST_BLOCK = 2000  # that is worth a plan. Decoders do not depend on it
SWAP_LINE_ENDS = bytes.maketrans(b"\r\n", b"\n\r")
SWAPPED = b"\x80\0"  # starts a payload whose block had them swapped. No packed varint starts so


class Fields(Specialist):
    effort = "default"
    prose_codec = "mix"
    is_deep = False  # whether it may spell with the model of `deep`
    largest_tables = 80 << 20

    @property
    def word_model(self) -> Codec:
        return table.listed(self.prose_codec)

    @property
    def sampler(self) -> Fields:
        """The codec whose trials on a sample stand for this one's."""
        return Fields("fields") if self.is_deep else self

    def as_chosen(self) -> tuple[Codec, ...]:
        return self, self.word_model

    def memory(self, size: int) -> int:
        tables = (3 << 20) + min(self.largest_tables * size // 160_000, self.largest_tables)
        return max(tables + 13 * size, self.word_model.memory(size) + 2 * size)

    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        if len(block) < SMALLEST_BLOCK:
            return None
        from lsazip._core.encoders.fields.survey import survey

        is_swapped = block[:SMALLEST_BLOCK].count(b"\r") > 1 and block.count(b"\n", 0, 1 << 16) < 2
        if is_swapped:  # lines that end as on the old Macintosh, and in Excel's CSV for it
            block = block.translate(SWAP_LINE_ENDS)
        if (kind := survey(block)) is None:
            return None
        from lsazip.codecs.encoders.fields import offer

        made = offer(self, block, kind, checkpoint)
        return made and made._replace(payload=SWAPPED * is_swapped + made.payload)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        from lsazip._core.codecs.fields.records import read_records

        prose, is_swapped = b"", payload.startswith(SWAPPED)
        prose_size, start = unpack_varint(payload, len(SWAPPED) * is_swapped)
        if prose_size > size:
            raise DamagedError("a block is damaged: its prose is longer than itself")
        if prose_size:
            length, start = unpack_varint(payload, start)
            prose = self.word_model.decode(payload[start : start + length], prose_size, checkpoint)
            start += length
        decoder = Decoder(payload[start:])
        block = read_records(BitCoder(decoder, checkpoint), size, prose, self.is_deep)
        decoder.finish()
        return block.translate(SWAP_LINE_ENDS) if is_swapped else block


class FastFields(Fields):
    effort = "fast"
    prose_codec = "mix:effort=fast"


class BestFields(Fields):
    effort = "best"
    prose_codec = "deep"
    is_deep = True
    largest_tables = 320 << 20
