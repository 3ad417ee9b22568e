"""The names of columns, and the signs of a header that names a column by a number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from lsazip.text.table_doubts import Doubt, is_sorted, looks_foreign
from lsazip.text.table_numbers import is_number, shown

_NAMES = {
    "word": "word token symbol term lemma label name item key ngram word_type",
    "count": "count counts freq frequency frequencies n occurrences abundance",
    "probability": "probability prob p q weight",
    "r": "r",
    "nr": "nr n_r",
    "id": "id token_id wordnum",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
# What else heads a column of labels, with or without "_id" or "_name".
_OTHER_HEADINGS = """
    words tokens species taxon taxa genus otu asv gene feature sample category row_labels
    id site plot year country region product sku strain organism
    wort begriff mot terme espèce palabra palavra especie espécie parola specie woord soort
    słowo gatunek slovo sana laji kelime слово вид 词 词语 単語 단어
"""
_HEADINGS = {*_NAMES["word"].split(), *_OTHER_HEADINGS.split()}
_DATE = re.compile(r"(1[89]|20)\d\d((0[1-9]|1[0-2])([0-3]\d)?)?")  # 2024, 202401 or 20240131
_SQL_COUNT = re.compile(r"\s*count( of \w|\s?\()", re.IGNORECASE)  # or a pivot table's
_DATE_DWARFS = 3  # in a text, the commonest word is seldom three times the next
_DWARFS = 10
_ID_DWARFS = 100
_FEWEST_IN_ORDER = 5
_NEXT_ROWS = 30


def role_of(name: str) -> str | None:
    """What a column of this name holds, if the name is a familiar one."""
    return "count" if _SQL_COUNT.match(name) else _ROLE_OF.get(folded(name))


def heads_labels(name: str) -> bool:
    return re.sub("_(id|name)$", "", folded(name)) in _HEADINGS


def is_comment(cell: str) -> bool:
    """Unlike a hashtag, it has a space after its mark."""
    return bool(re.match(r"#+ +\w", cell))


def is_date(number: str) -> bool:
    return bool(_DATE.fullmatch(number))


def doubt_header(
    cells: Sequence[str], labels: Sequence[str], values: Sequence[float], lines: Sequence[int]
) -> Doubt | None:
    """Whether the first row, which has these `cells`, looks like the names of the columns."""
    cells = [cell.strip() for cell in cells]
    label, following = labels[0], labels[1 : _NEXT_ROWS + 1]
    named = heads_labels(label)
    rows = range(max(len(list(takewhile(is_comment, labels[:-1]))), 1))
    # Not the word # itself, nor one hashtag among many.
    marked = bool(re.match(r"#.*\w", cells[0])) and not any(
        x.startswith("#") for x in following[len(rows) - 1 :]
    )
    spaced = len(lines) > 3 and lines[1] > lines[0] + 1 and lines[3] == lines[1] + 2
    numbered = _are_positions(cells) and not any(map(is_number, following))
    signs = {
        "begins with #": marked,
        "has a column's name": named,
        "numbers the columns": numbered,
        "stands apart, above an empty row": spaced
        and (looks_foreign(label, following) or is_date(f"{values[0]:.12g}")),
        "has a number unlike the counts below": _stands_apart(cells, labels, values),
    }
    sign = next((sign for sign, is_there in signs.items() if is_there), None)
    plain = (marked and named) or (numbered and not cells[0])
    return None if sign is None else Doubt(rows, f"{shown(', '.join(cells))} {sign}", plain)


def folded(name: str) -> str:
    return re.sub(r"[\s_()]+", "_", name.casefold()).strip('_#".')


def _are_positions(cells: list[str]) -> bool:
    """As pandas names columns: 0,1, or after a blank for its index."""
    named = cells if cells[0] else cells[1:]
    positions = (list(map(str, range(first, first + len(named)))) for first in (0, 1))
    return len(cells) > 1 and named in positions


def _stands_apart(cells: list[str], labels: Sequence[str], values: Sequence[float]) -> bool:
    """Whether the first number reads as a date or as a sample's id."""
    first, rest = values[0], values[1:]
    if first < 1000 or not rest:
        return False
    largest, several = max(rest), len(rest) > 2
    half = sum(rest) / 2 if len(rest) > 3 else None  # a total among the rest is half of them
    following = labels[1 : _NEXT_ROWS + 1]
    odd_label = looks_foreign(labels[0], following) if labels[0] else any(following)
    if is_date(f"{first:.12g}") and (
        first > _DATE_DWARFS * largest
        or (several and _DWARFS * first < min(rest))
        or odd_label
        or largest == half
        or any(f"{first + step:.12g}" in cells for step in (-1, 1))
        or _alone_out_of_order(values)
        or _alone_out_of_order(labels)
    ):
        return True
    like_an_id = several and first < 10**9 and first % 100 != 0
    return (
        rest[-1] == half
        or (odd_label and first > _DWARFS * largest)
        or (like_an_id and first > _ID_DWARFS * largest)
    )


def _alone_out_of_order(column: Sequence[float] | Sequence[str]) -> bool:
    return len(column) > _FEWEST_IN_ORDER and is_sorted(column[1:]) and not is_sorted(column)
