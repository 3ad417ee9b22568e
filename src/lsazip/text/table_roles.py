"""What each column of a table holds: as `--columns` says, or as far as the table shows."""

from __future__ import annotations

from lsazip.errors import InputError
from lsazip.text.table_header import folded, heads_labels, role_of
from lsazip.text.table_numbers import shown
from lsazip.text.table_top import Top, counts_up

_NO_VALUES = frozenset({"id", "token_id", "rank", "index", "row", "position", "year"})
_NO_COUNTS = frozenset({"%", "percent", "percentage", "share", "probability"})
_FEWEST_RANKS = 5  # under a name that says nothing
_MOST_LISTED = 20


def parse_columns(columns: str, value: str) -> list[str]:
    """The roles that `--columns` names. `value` is what the numbers are: count or probability."""
    names = [name.strip() for name in columns.split(",")]
    roles = [name if name == "-" else role_of(name) or "?" for name in names]
    numbers = sorted(role for role in roles if role not in ("word", "id", "-"))
    pairs = numbers == ["nr", "r"] and value == "count" and "word" not in roles
    if not (numbers == [value] or pairs):
        examples = f"word,{value} or {value},word" + (" or r,nr or nr,r" * (value == "count"))
        raise ValueError(
            f"--columns names the columns in order, as in {examples}, with - for one to skip; "
            f"not {columns!r}"
        )
    return roles


def infer_roles(numeric: list[bool], names: list[str], value: str, top: Top) -> list[str]:
    """Roles that the header's `names` state, or that only one reading allows."""
    width, named = len(numeric), list(map(role_of, names))
    numbers = [place for place in range(top.has_index, width) if numeric[place]]
    texts = [place for place in range(top.has_index, width) if not numeric[place]]

    def called(role: str) -> list[int]:
        return [place for place, name in enumerate(named) if name == role]

    if value == "count" and len(called("r")) == len(called("nr")) == 1:
        return [name if name in ("r", "nr") else "-" for name in map(str, named)]
    headed = [place for place in texts if heads_labels(names[place])]
    words = called("word") or headed or texts or called("id")
    stated = [place for place in called(value) if numeric[place]] or called(value)
    values = stated or [place for place in numbers if place not in words]
    if not (numbers and values):
        raise no_numbers(value)
    if len(values) > 1 or (len(numbers) > 1 and not words):
        raise InputError(
            f"cannot tell which of {max(len(numbers), len(values))} number columns is the {value}: "
            f"name them with --columns, as in {_ways_to_count(width, words, numbers, value)}"
        )
    [place] = values
    if len(words) > 1:
        one, two = (_roles(width, words[:size], place, value) for size in (1, 2))
        raise InputError(
            "cannot tell which column is the word: name them with --columns, as in "
            f"{listed(one)}, or {listed(two)} to join two"
        )
    roles = _roles(width, words, place, value)
    if (
        width > 1
        and any(names)
        and _holds_other_numbers(top, place, names[place], value, len(numbers) > 1)
    ):
        raise InputError(
            f"line {top.header_line}: the numbers under {shown(names[place])} do not look like a "
            f"{value} for each row: name the columns with --columns, as in "
            + _ways_to_count(width, words, numbers, value)
        )
    return roles


def _holds_other_numbers(top: Top, place: int, name: str, value: str, has_rivals: bool) -> bool:
    """Such as ranks or ids, by their name or by counting up."""
    key = folded(name)
    if key in _NO_VALUES or (key in _NO_COUNTS and value == "count"):
        return True
    if not counts_up(top.data, place):
        return False
    if role_of(name):
        return key == "n" and has_rivals
    return place == 0 and (not key or len(top.data) >= _FEWEST_RANKS)


def no_numbers(value: str) -> InputError:
    advice = ": if this is text, give --input text" if value == "count" else ""
    return InputError(f"no column holds a {value}{advice}")


def _roles(width: int, words: list[int], place: int, value: str) -> list[str]:
    roles = dict.fromkeys(words, "word") | {place: value}
    return [roles.get(column, "-") for column in range(width)]


def _ways_to_count(width: int, words: list[int], numbers: list[int], value: str) -> str:
    """Values of --columns that fit the table."""
    if width == 1:
        return value
    if width == 2 and not words:
        pairs = " or r,nr or nr,r (nr symbols were each seen r times)" * (value == "count")
        return f"word,{value} or {value},word{pairs}"
    words = words[:1] or [0]
    places = [place for place in numbers if place not in words][:2]
    ways = " or ".join(listed(_roles(width, words, place, value)) for place in places)
    return ways + f"; a plain list needs one {value} on each line" * (len(numbers) > 2)


def listed(roles: list[str]) -> str:
    return ",".join(roles[:_MOST_LISTED]) + ",..." * (len(roles) > _MOST_LISTED)
