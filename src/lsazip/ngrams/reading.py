"""How a language model reads a text of many records, for `measure` and `compare`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip.tokenizers.arrays import Ids, Places, starts_of
from lsazip.tokenizers.tokenizer import END, Ended, Tokenizer

_RECORDS = {
    "lines": r".*\n|.+",
    "paragraphs": r"(?m)(?:^[^\S\n]*\S.*\n?)+",
    "files": r"(?s).+",
    "fasta": r"(?s).+?(?:\n(?=>)|\Z)",
}
_GAPS = {"paragraphs": "\n\n", "files": None, "fasta": "\n>"}  # the others are lines


class Reading(NamedTuple):
    """A text in a model's own tokens. Each lies in the text from its start to its end."""

    vocabulary: Tokenizer
    ids: Ids  # in `vocabulary`
    starts: Places
    ends: Places
    bits: NDArray[np.float64]
    lacking: Ids  # the different ids that the model knows only as the unknown word


def find_records(text: str, kind: str) -> list[tuple[int, int]]:
    return [record.span() for record in re.finditer(_RECORDS.get(kind, _RECORDS["lines"]), text)]


def between_records(text: str, kind: str) -> list[int]:
    gap = _GAPS.get(kind, "\n")
    return [match.start() + 1 for match in re.finditer(gap, text)] if gap else []


def read(
    text: str,
    spans: list[tuple[int, int]],
    tokenizer: Tokenizer,
    word_id: Callable[[str], int],
    score: Callable[[Ids], tuple[Any, ...]],
) -> Reading:
    vocabulary = tokenizer.copy()
    texts = [text[start:end].removesuffix("\n") for start, end in spans]
    ids, starts = vocabulary.locate(texts or [""])
    if not texts:
        ids, starts = ids[:0], starts[:0]
    is_end = ids == END
    firsts, lasts = np.array(spans, np.int64).reshape(-1, 2).T
    joined_firsts = starts_of(np.fromiter(map(len, texts), np.int64) + 1)[:-1]
    starts = starts + (firsts - joined_firsts)[is_end.cumsum() - is_end]
    ends = np.maximum(np.append(starts[1:], starts[-1:]), starts + 1)
    ends[is_end] = lasts

    types = np.unique(ids[~is_end])
    known = np.array([*map(word_id, vocabulary.spell(types)), BOUNDARY], np.uint32)
    ids[is_end] = end = int(types.max(initial=0)) + 1
    table = np.empty(end + 1, np.uint32)
    table[np.append(types, end).astype(np.int64)] = known
    bits = np.frombuffer(score(np.insert(table[ids], 0, BOUNDARY))[0])[1:]
    lacking = types[known[:-1] == UNKNOWN_WORD]
    return Reading(Ended(vocabulary, end), ids, starts, ends, bits, lacking)
