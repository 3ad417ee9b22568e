"""The codec `fields`, at its three efforts."""

from __future__ import annotations

from lsazip.codecs.codec import Checkpoint, Codec, Offer, Specialist
from lsazip.codecs.fields.format import SWAP_LINE_ENDS, SWAPPED, FieldsFormat
from lsazip.codecs.mix.codec import FastMixCodec, MixCodec

SMALLEST_BLOCK = 2000  # that is worth a plan. Decoders do not depend on it


class Fields(Specialist):
    effort = "default"
    format = FieldsFormat(MixCodec("mix"))
    largest_tables = 80 << 20

    def as_chosen(self) -> tuple[Codec, ...]:
        return self, self.format.word_model

    def memory(self, size: int) -> int:
        tables = (3 << 20) + min(self.largest_tables * size // 160_000, self.largest_tables)
        return max(tables + 13 * size, self.format.word_model.memory(size) + 2 * size)

    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        if len(block) < SMALLEST_BLOCK:
            return None
        from lsazip.codecs.fields.encoder.hints import guess_splitter

        is_swapped = block[:SMALLEST_BLOCK].count(b"\r") > 1 and block.count(b"\n", 0, 1 << 16) < 2
        if is_swapped:  # lines that end as on the old Macintosh, and in Excel's CSV for it
            block = block.translate(SWAP_LINE_ENDS)
        if (guess := guess_splitter(block, self.effort)) is None:
            return None
        from lsazip.codecs.fields.encoder.choice import offer

        made = offer(self.format, self.effort, block, guess, checkpoint)
        return made and made._replace(payload=SWAPPED * is_swapped + made.payload)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        return self.format.decode(payload, size, checkpoint)


class FastFields(Fields):
    effort = "fast"
    format = FieldsFormat(FastMixCodec("mix:effort=fast"))


class BestFields(Fields):
    effort = "best"
    largest_tables = 320 << 20

    def __init__(self, name: str) -> None:
        from lsazip.codecs.deep.codec import DeepCodec

        super().__init__(name)
        self.format = FieldsFormat(DeepCodec("deep"), is_deep=True)
