"""Says what is wrong with the records that a model is given, to learn from or to score."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping

from lsazip.errors import InputError
from lsazip.ngrams.layout import END, START


def refuse_table(texts: object) -> None:
    """Iterating over a DataFrame or a mapping gives strings too, but not its texts."""
    if isinstance(texts, Mapping) or hasattr(type(texts), "columns"):
        raise TypeError(
            f"a {type(texts).__name__} would give only its names as records: "
            'pass the texts, as in table["text"]'
        )


def check_texts(texts: list[str]) -> None:
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"a record is a str, not {type(text).__name__}")


def not_a_record(item: object, place: int) -> TypeError:
    is_missing = str(item) in ("nan", "None", "<NA>")
    advice = ': drop missing values, or fill them as with .fillna("")' if is_missing else ""
    found = f"not {type(item).__name__}: item {place:,} is {item!r:.40}"
    return TypeError(f"a record is a str, {found}{advice}")


def first_refused(texts: list[str], read: Callable[[str], object]) -> tuple[int, InputError] | None:
    """Which record `read` refuses, and why."""
    for place, text in enumerate(texts):
        try:
            read(text)
        except InputError as fault:
            return place, fault
    return None


def refusal(file: str, record: int, fault: InputError) -> InputError:
    return InputError(f"{file}: record {record}: {fault}".removeprefix(": "))


def warn_of_markers(texts: list[str]) -> None:
    """Corpora for SRILM often have them. The first record stands for the rest."""
    if texts and texts[0].startswith(f"{START} ") and texts[0].rstrip().endswith(f" {END}"):
        warnings.warn(
            f"every record gets {START} and {END} by itself, so those in the text count as words: "
            "remove them",
            stacklevel=1,
        )
