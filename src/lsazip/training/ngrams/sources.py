"""The records that a model is trained or tuned on, from strings and from files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from lsazip.ngrams.checks import not_a_record, refuse_table
from lsazip.system.privacy import note_inputs
from lsazip.text.reading import Source
from lsazip.text.records import MAX_RECORD_CHARS, RecordOptions, read_records, text_batches
from lsazip.training.ngrams.workspace import START_BYTES, Workspace

TextsOrFiles = Iterable[str | os.PathLike[str]] | os.PathLike[str]

_CHAR_BYTES = 24  # the memory for each character of a record, while it is split


class NumberedTexts(NamedTuple):
    file: str  # empty for strings
    numbers: Sequence[int]  # in the file, from 1
    texts: list[str]


class TrainingReader:
    def __init__(self, options: RecordOptions, workspace: Workspace) -> None:
        options.check()
        longest = min((workspace.memlimit - START_BYTES) // _CHAR_BYTES, MAX_RECORD_CHARS)
        self._options = options._replace(longest=longest)
        self._kinds: Counter[str | None] = Counter()

    def settings(self) -> dict[str, Any]:
        """How most of the records were read, for the model to remember."""
        kind = max(self._kinds, key=self._kinds.__getitem__, default=self._options.usual_kind)
        return {"records": kind, "field": self._options.field}

    def file_batches(
        self, sources: Iterable[Source], is_output: Callable[[Any], bool] | None = None
    ) -> Iterator[NumberedTexts]:
        for batch in read_records(sources, self._options, is_output):
            self._kinds[batch.file.kind] += len(batch.texts)
            yield NumberedTexts(batch.file.name, batch.numbers, batch.texts)

    def batches(self, texts: TextsOrFiles) -> Iterator[NumberedTexts]:
        """Of strings, each of which is a record, and of paths."""
        place = 0
        for kind, group in groupby([texts] if isinstance(texts, os.PathLike) else texts, type):
            items: Iterator[Any] = group
            if issubclass(kind, os.PathLike):
                note_inputs(paths := list(items))
                yield from self.file_batches(paths)
                place += len(paths)
            elif issubclass(kind, str):
                for batch in text_batches(items):
                    yield NumberedTexts("", range(place + 1, place + 1 + len(batch)), batch)
                    place += len(batch)
            else:
                raise not_a_record(next(items), place)


def check_not_names(texts: object, taker: str) -> None:
    """Names of files or of columns would silently be taken for the text."""
    names = texts if isinstance(texts, list | tuple) else ()
    if isinstance(texts, str | bytes) or (names and all(map(_names_a_file, names))):
        raise TypeError(f"{taker} takes a list of records as strings, or files as pathlib.Path")
    refuse_table(texts)


def _names_a_file(name: object) -> bool:
    if not isinstance(name, str):
        return False
    if "." in name[1:] and os.path.isfile(name):  # noqa: PTH113
        return True
    return len(name.strip("./")) > 1 and os.path.isdir(name)  # noqa: PTH112
