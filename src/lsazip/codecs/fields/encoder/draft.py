"""One attempt at a block with the field codec, from its text to its payload."""

from __future__ import annotations

from lsazip._core.codecs.fields.records import write_records
from lsazip._core.encoders.fields.arranging import order_columns, sort_words
from lsazip._core.encoders.fields.lists import make_lists
from lsazip._core.encoders.fields.logs import split_log
from lsazip._core.encoders.fields.numbers import find_numbers
from lsazip._core.encoders.fields.planner import choose_recipes, follow_choices
from lsazip._core.encoders.fields.sheet import Sheet, pool_columns
from lsazip._core.encoders.fields.tables import (
    split_compound_table,
    split_dump,
    split_json,
    split_table,
)
from lsazip._core.encoders.huffman_plan import HuffmanPlan
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.fields.encoder.settings import SearchSettings
from lsazip.codecs.fields.format import FieldsFormat
from lsazip.varint import pack_varint

Splitter = str | int  # as `survey` gives it

MOST_TEMPLATE_SHARE = 0.03  # of JSON, before each key gets a record of its own


class Draft:
    """A block split into typed cells. It can be searched once, then written or measured once.

    Any step raises DamagedError if the block passes a limit of the format.
    """

    def __init__(
        self,
        format: FieldsFormat,
        block: bytes,
        splitter: Splitter,
        search: SearchSettings,
        checkpoint: Checkpoint,
    ) -> None:
        self._format, self._search, self._checkpoint = format, search, checkpoint
        self._sheet = sheet = self._split(block, splitter)
        self._is_log = splitter == "log"
        self.n_columns, self.n_records = sheet.n_columns, sheet.n_records
        pool_columns(sheet)
        self.n_numbers = find_numbers(sheet, search.quotients)  # distinct ones
        self.n_quotients = sheet.n_quotients
        make_lists(sheet)
        if search.order:
            order_columns(sheet, search.order)
        self.n_prose, self.n_spelled = sort_words(sheet, search.least_prose, search.most_apart)
        self.n_text = self.n_prose + self.n_spelled
        self.n_values, self.size = sheet.n_values, len(block)

    def choose(self, whole_size: int = 0) -> list[bytes]:
        """Search for each column's recipe. A sample is searched as hard as its whole block."""
        n_searched = 1 if self._is_log else self.n_columns  # a log's are mostly too short
        search = self._search.fitted_to(whole_size or self.size, n_searched)
        return choose_recipes(self._sheet, search._asdict())

    def measure(self, choices: list[bytes]) -> list[float]:
        """The bits that each column takes. Recipes do not affect spelling, so it is skimped."""
        return self._code(None, choices, 0)[1]

    def write(self, choices: list[bytes] | None = None) -> bytes | None:
        """The payload, from the prose on. None if the word model refuses the prose."""
        choices = choices or self.choose()
        encoder = Encoder()
        prose, _ = self._code(encoder, choices, self._search.spelling_effort)
        self.release()  # before the word model takes its memory
        if not prose:
            return pack_varint(0) + encoder.finish()
        packed = self._format.word_model.encode(prose, self._checkpoint)
        if packed is None:
            return None
        return pack_varint(len(prose)) + pack_varint(len(packed)) + packed + encoder.finish()

    def release(self) -> None:
        """Free all but the counts."""
        del self._sheet

    def _code(
        self, encoder: Encoder | None, choices: list[bytes], spelling_effort: int
    ) -> tuple[bytes, list[float]]:
        search = self._search._replace(spelling_effort=spelling_effort)
        follow_choices(self._sheet, choices, search._asdict())
        coder = BitCoder(encoder, self._checkpoint, HuffmanPlan)
        return write_records(coder, self._sheet.plan, self._sheet.contents)

    def _split(self, block: bytes, splitter: Splitter) -> Sheet:
        coder = BitCoder(None, self._checkpoint)
        sheet = Sheet(block, coder, self._format.is_deep)
        if splitter == "dump" or (splitter == ord("\t") and b") FROM stdin;" in block):
            split_dump(sheet)
        elif isinstance(splitter, int):
            split = split_compound_table if self._search.compound else split_table
            split(sheet, splitter, self._search.n_apart)
        elif splitter == "log":
            split_log(sheet, self._search.joiners)
        elif not split_json(sheet, int(MOST_TEMPLATE_SHARE * len(block)) + 2000):
            sheet = Sheet(block, coder, self._format.is_deep)
            split_json(sheet, 0)
        return sheet
