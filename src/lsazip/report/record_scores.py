"""What `lsazip score` prints, a batch at a time: a row for each record or token, or their sum."""

from __future__ import annotations

from collections import Counter
from typing import IO

import numpy as np

from lsazip._core.tokenize.characters import utf8_sizes
from lsazip.models.model import perplexity
from lsazip.report.row_writer import CellStyle, Labels, RowWriter
from lsazip.rows import Row
from lsazip.scoring.loop import Scored
from lsazip.text.records import RecordBatch
from lsazip.text.signals import SIGNALS, signals
from lsazip.tokenizers.arrays import Places

_RECORD_COLUMNS = {
    "record": CellStyle(0, 8),
    "tokens": CellStyle(0, 6),
    "unseen": CellStyle(0, 6),
    "bits": CellStyle(2, 10),
    "perplexity": CellStyle(2, 12),
    "bits_per_byte": CellStyle(4, 13),
    "cost": CellStyle(2, 6),
    **{name: CellStyle(2, len(name)) for name in SIGNALS},
}
_TOKEN_COLUMNS = {
    name: CellStyle(places=name.endswith("bits"))
    for name in ("record", "position", "token", "bits", "ngram", "unseen", "layout_bits")
}


def _sizes(texts: list[str]) -> Places:
    """Of each record: its bytes in UTF-8, and one for its end."""
    return np.frombuffer(utf8_sizes(texts), np.int64) + 1


class RecordRows(RowWriter):
    """`named` adds the file, which a table has last."""

    styles = _RECORD_COLUMNS

    def __init__(self, stream: IO[bytes], format: str, named: bool) -> None:
        file = {"file": CellStyle()} if named else {}
        columns = self.styles | file if format == "table" else file | self.styles
        super().__init__(stream, format, columns)

    def add(self, scored: Scored[RecordBatch]) -> None:
        batch, totals = scored.batch, scored.totals
        assert scored.text_bits is not None
        values: Row = {name: totals[name] for name in ("tokens", "unseen", "bits")}
        values |= {"record": batch.numbers[: len(totals)], "perplexity": scored.perplexities}
        values["bits_per_byte"] = scored.text_bits / _sizes(batch.texts[: len(totals)])
        values |= {"cost": scored.costs, **signals(batch.texts[: len(totals)])}
        self.write(len(totals), values | {"file": Labels(self.cells([batch.file.name]))})


class TokenRows(RecordRows):
    styles = _TOKEN_COLUMNS

    def add(self, scored: Scored[RecordBatch]) -> None:
        batch, counts, spans = scored.batch, scored.totals["tokens"], scored.spans
        assert spans is not None
        (words, numbers), size = spans.spellings(), len(spans.ids)
        ngrams = Labels(self.cells([None])) if spans.ngrams is None else spans.ngrams
        values: Row = {
            "file": Labels(self.cells([batch.file.name])),
            "record": np.repeat(batch.numbers[: len(counts)], counts),
            "position": np.arange(1, size + 1) - np.repeat(counts.cumsum() - counts, counts),
            "token": Labels(self.cells(words), numbers),
            "bits": spans.bits,
            "ngram": ngrams,
            "unseen": Labels(
                self.cells([False, True]), 0 if spans.unseen is None else spans.unseen
            ),
            "layout_bits": 0 if spans.layout_bits is None else spans.layout_bits,
        }
        self.write(size, values)


class RunningTotal:
    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()

    def add(self, scored: Scored[RecordBatch]) -> None:
        totals, sizes = scored.totals, _sizes(scored.batch.texts)
        assert scored.text_bits is not None
        columns = {name: totals[name] for name in ("tokens", "unseen", "bits")}
        columns |= {"bytes": sizes, "text_bits": scored.text_bits}
        self._sums.update({name: column.sum().item() for name, column in columns.items()})
        self._sums.update(records=len(totals))

    def row(self) -> Row:
        sums = self._sums
        return {name: sums[name] for name in ("records", "tokens", "unseen", "bits")} | {
            "perplexity": perplexity(sums["bits"], sums["tokens"]) if sums["tokens"] else None,
            "bits_per_byte": sums["text_bits"] / sums["bytes"] if sums["bytes"] else None,
        }
