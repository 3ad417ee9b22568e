"""What each column of a table holds: as `--columns` says, or as far as the table shows."""

from __future__ import annotations

import re

from lsazip.errors import InputError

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
_SQL_COUNT = re.compile(r"\s*count( of \w|\s?\()", re.IGNORECASE)  # or a pivot table's
_NO_VALUES = frozenset({"id", "token_id", "rank", "index", "row", "position", "year"})
_NO_COUNTS = _NO_VALUES | {"%", "percent", "percentage", "share", "probability"}
_MOST_LISTED = 20


def role_of(name: str) -> str | None:
    """What a column of this name holds, if the name is a familiar one."""
    return "count" if _SQL_COUNT.match(name) else _ROLE_OF.get(_folded(name))


def heads_labels(name: str) -> bool:
    return re.sub("_(id|name)$", "", _folded(name)) in _HEADINGS


def parse_columns(columns: str, value: str) -> list[str]:
    """The roles that `--columns` names. `value` is what the numbers are: count or probability."""
    roles = [x.strip() if x.strip() == "-" else role_of(x) or "?" for x in columns.split(",")]
    numbers = sorted(role for role in roles if role not in ("word", "id", "-"))
    pairs = numbers == ["nr", "r"] and value == "count" and "word" not in roles
    if not (numbers == [value] or pairs):
        raise ValueError(
            f"--columns names the columns in order, as in {_pairs(value)}, with - for one to "
            f"skip; not {columns!r}"
        )
    return roles


def infer_roles(numeric: list[bool], names: list[str], value: str, is_ranked: bool) -> list[str]:
    """Roles that the header's `names` state, or that only one reading allows.

    If `is_ranked`, the first column numbers the rows.
    """
    width, named = len(numeric), list(map(role_of, names))
    # pandas and R number the rows in a column with no name, beside the words.
    has_index = is_ranked and not names[0].strip() and 0 < sum(numeric[1:]) < width - 1
    numbers = [place for place in range(has_index, width) if numeric[place]]
    texts = [place for place in range(has_index, width) if not numeric[place]]

    def called(role: str) -> list[int]:
        return [place for place, name in enumerate(named) if name == role]

    def spelled(words: list[int], place: int) -> list[str]:
        roles = dict.fromkeys(words, "word") | {place: value}
        return [roles.get(column, "-") for column in range(width)]

    if value == "count" and len(called("r")) == len(called("nr")) == 1:
        return [name if name in ("r", "nr") else "-" for name in map(str, named)]
    words = called("word") or [x for x in texts if heads_labels(names[x])] or texts or called("id")
    stated = [place for place in called(value) if numeric[place]] or called(value)
    values = stated or [place for place in numbers if place not in words]
    if not (numbers and values):
        raise no_numbers(value)
    if not stated and "text" in map(_folded, names):
        raise InputError(
            f"has a column 'text', and none is named as a {value}: give --field text if it is a "
            "table of texts, or else name the columns with --columns"
        )
    place, name = values[0], _folded(names[values[0]])
    ways = [spelled(words[:1] or [0], x) for x in numbers if x not in (words[:1] or [0])][:2]
    is_rank = is_ranked and not place and (not named[0] or (name == "n" and len(numbers) > 1))
    if len(values) > 1 or (len(numbers) > 1 and not words):
        doubt = f"which of {max(len(numbers), len(values))} number columns is the {value}"
    elif len(words) > 1:
        doubt, ways = "which column is the word", [spelled(words[:n], place) for n in (1, 2)]
    elif width > 1 and (is_rank or name in (_NO_COUNTS if value == "count" else _NO_VALUES)):
        doubt = f"that the numbers under {names[place].strip()!r} are a {value} for each row"
    else:
        return spelled(words, place)
    examples = _pairs(value) if width == 2 else " or ".join(map(listed, ways))
    advice = f"; a plain list needs one {value} on each line" * (len(numbers) > 2)
    raise InputError(f"cannot tell {doubt}: name them with --columns, as in {examples}{advice}")


def no_numbers(value: str) -> InputError:
    advice = ": if this is text, give --input text" if value == "count" else ""
    return InputError(f"no column holds a {value}{advice}")


def listed(roles: list[str]) -> str:
    return ",".join(roles[:_MOST_LISTED]) + ",..." * (len(roles) > _MOST_LISTED)


def _pairs(value: str) -> str:
    pairs = " or r,nr or nr,r (nr symbols were each seen r times)" * (value == "count")
    return f"word,{value} or {value},word{pairs}"


def _folded(name: str) -> str:
    return re.sub(r"[\s_()]+", "_", name.casefold()).strip('_#".')
