"""Signs in a sample that some way of splitting a block is worth a trial."""

from __future__ import annotations

from typing import NamedTuple

from lsazip._core.encoders.fields.survey import survey
from lsazip.codecs.sampling import spread

SAMPLE_SIZE, PIECE = 32_000, 500
LEAST_FOR_TRIAL, LEAST_IF_FAST = 24_000, 100_000  # bytes. On fewer, the trial is most of the work
LEAST_DIGIT_SHARE = 0.07
LONGEST_MEAN_LINE = 2000
SEPARATORS = b":;,="  # within a field
LEAST_WIDE = 40  # fields
LEAST_LABELS, MOST_LABELS = 2, 16
_NOT_SHAPE = bytes(set(range(256)) - set(b":;,=/|"))


class SplitterGuess(NamedTuple):
    splitter: str | int  # as `survey` gives it
    is_likely: bool  # if not, it must first win a trial


def guess_splitter(block: bytes, effort: str) -> SplitterGuess | None:
    if splitter := survey(block):
        return SplitterGuess(splitter, True)
    if len(block) >= (LEAST_IF_FAST if effort == "fast" else LEAST_FOR_TRIAL) and may_be_log(block):
        return SplitterGuess("log", False)
    return None


def may_be_log(block: bytes) -> bool:
    """Lines with some numbers: logs of many kinds, reports, the headers of mail."""
    sample = spread(block, SAMPLE_SIZE, PIECE)
    n_digits = len(sample) - len(sample.translate(None, b"0123456789"))
    has_lines = LONGEST_MEAN_LINE * sample.count(b"\n") > len(sample)
    return has_lines and n_digits > LEAST_DIGIT_SHARE * len(sample)


def has_compounds(table: bytes, delimiter: int) -> bool:
    """Whether its fields hold many separators of their own, as those of VCF and GFF do."""
    n_fields = table.count(delimiter)
    n_separators = len(table) - len(table.translate(None, SEPARATORS))
    return 2 * (n_separators - n_fields * (delimiter in SEPARATORS)) > n_fields


def count_labels(table: bytes, delimiter: int) -> int:
    """The fields of a row that come before the many alike. In a short row, that is all."""
    fields = max(table.split(b"\n", 8)[:8], key=len).split(bytes([delimiter]), 8 * LEAST_WIDE)[:-1]
    if len(fields) < LEAST_WIDE:
        return LEAST_WIDE
    shapes = [field.translate(None, _NOT_SHAPE) for field in fields]
    usual = set(shapes[MOST_LABELS:])
    return max([LEAST_LABELS, *(n + 1 for n in range(MOST_LABELS) if shapes[n] not in usual)])
