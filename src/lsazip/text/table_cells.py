"""From the lines of a table, as people and spreadsheets save it, to cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from lsazip.text.reading import plain_line_ends
from lsazip.text.table_numbers import is_number

if TYPE_CHECKING:
    from _csv import Reader

Line: TypeAlias = tuple[int, list[str]]  # a line number and its cells

DELIMITERS = ("\t", ";", "|", ",")  # on a tie the first wins, as commas also stand in numbers
BLANKS = " "
COUNT_THEN_LINE = "uniq"  # as `uniq -c` writes: all that follows the count is the word
WHOLE_LINE = "none"

_COMMA_IN_A_NUMBER = re.compile(r"(?<!\S)(0,\d+|\d{1,3}(,\d\d\d?)*,\d{3})(?!\S)")
_COUNT_THEN_LINE = re.compile(r"[ \t]*([^ \t]*)[ \t]?(.*)", re.DOTALL)
_PADDED_COUNT = re.compile(r" +\d+( |$)")
_CODE_FENCE = re.compile(r"^```[a-z]*(?=\r?$)", re.MULTILINE)
_RULE = re.compile(r"^(?=.{0,9}[-─]{3})[-+|: \t\u2500-\u257f]+(?=\r?$)", re.MULTILINE)
# The last line from a database's shell or from pandas, and the end mark of DOS.
_SIGN_OFF = re.compile(
    r"^(\(\d+ rows?( affected)?\)|\d+ rows? (in set \(.*\)|selected\.)"
    r"|(Name: .*, )?dtype: \w+|\x1a)\s*\Z",
    re.MULTILINE,
)
_END_CHARS = 200


def unframed(text: str) -> str:
    """`text` with empty lines in place of what Markdown or a shell draws around a table."""
    if "```" in text:
        text = _CODE_FENCE.sub("", text)
    if "---" in text or "───" in text:
        text, rules = _RULE.subn("", text)
        if rules and text.lstrip().startswith("│"):
            text = text.replace("│", "|")
    last = _SIGN_OFF.search(text, max(len(text) - _END_CHARS, 0))
    return text[: last.start()] if last else text


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators inside words."""
    return plain_line_ends(text).split("\n")


def spread_sample(lines: Sequence[str], size: int = 200) -> list[str]:
    """Lines from all over the file, because a sorted file's first are not typical."""
    filled = [line for line in lines if line.strip(' \t;,|"')]
    return [line[:2000] for line in filled[:: len(filled) // size + 1]]


def find_separator(sample: Sequence[str]) -> str:
    """The separator that sets a number apart on the most lines."""
    if sum(bool(_PADDED_COUNT.match(line)) for line in sample) > 0.9 * len(sample):
        return BLANKS

    def score(separator: str) -> int:
        lines = sample
        if separator == ",":  # in "the 1,234" the comma separates nothing
            lines = [x for x in sample if " " not in x.strip() or not _COMMA_IN_A_NUMBER.search(x)]
        rows = (split_line(line, separator) for line in lines if separator in (BLANKS, *line))
        return sum(any(map(is_number, cells)) for cells in rows)

    scores = {separator: score(separator) for separator in (*DELIMITERS, BLANKS)}
    # In "the, 5" and "the;1 234" blanks do as well as the delimiter, but are not the separator.
    best = max(DELIMITERS, key=scores.__getitem__)
    return best if 2 * scores[best] > scores[BLANKS] else BLANKS


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, read on its own."""
    if separator == BLANKS:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    if separator == COUNT_THEN_LINE:
        parts = _COUNT_THEN_LINE.fullmatch(line)
        assert parts is not None
        return list(parts.groups())
    if separator == WHOLE_LINE:
        return [line.strip(' \t";')]
    try:
        return next(_reader([line], separator))
    except csv.Error:
        return line.split(separator)


def split_rows(lines: Sequence[str], separator: str) -> Iterator[Line]:
    """The rows that hold anything."""
    if separator not in DELIMITERS:
        rows = ((number, split_line(line, separator)) for number, line in enumerate(lines, 1))
    elif _uses_quoting(lines, separator):
        reader = _reader(lines, separator)
        rows = ((reader.line_num, cells) for cells in reader)
    else:
        rows = ((number, line.split(separator)) for number, line in enumerate(lines, 1))
    return (row for row in rows if "".join(row[1]).strip())


def trimmed(row: list[str]) -> list[str]:
    """Without the blank cells at its end."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _reader(lines: Sequence[str], delimiter: str) -> Reader:
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=True)


def _uses_quoting(lines: Sequence[str], delimiter: str) -> bool:
    """Whether quotes enclose cells, as in CSV, or are words, as a script prints them.

    Read as CSV, a quote that is a word swallows the rows up to the next one.
    """
    if not any('"' in line for line in lines):
        return False
    try:
        rows = _reader(lines, delimiter)
        return not any("\n" in cell and delimiter in cell for cells in rows for cell in cells)
    except csv.Error:
        return False
