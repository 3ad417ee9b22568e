"""Writes a stored model as an ARPA file."""

from __future__ import annotations

import re
import warnings
from gzip import GzipFile
from typing import IO

from lsazip._core.lookup.arpa_lines import ArpaLines
from lsazip.ngrams.layout import END, START, UNKNOWN
from lsazip.ngrams.model import LanguageModel

# What would end a word or pass for a marker, and what would pass for one of our escapes.
_UNWRITABLE = re.compile(r"[\0 \t-\r]|\A<(?=(?:/?s|unk|UNK)>\Z)|\\(?=x(?:0[09a-d]|20|3c|5c))")


def write_arpa(model: LanguageModel, file: IO[bytes] | GzipFile) -> None:
    words = [_UNWRITABLE.sub(lambda match: f"\\x{ord(match[0]):02x}", word) for word in model.words]
    words[:2] = END, UNKNOWN
    if changed := [new for new, old in zip(words, model.words, strict=True) if new != old]:
        warnings.warn(
            f"ARPA cannot hold {len(changed)} of the tokens, so they are written with escapes, "
            f"such as {changed[0]}",
            stacklevel=2,
        )
    spellings = [word.encode("utf-8", "surrogatepass") for word in (*words, START)]
    counts = model.prior.setting("ngrams", list)
    if len(counts) != model.order + 1 or not all(isinstance(count, int) for count in counts):
        raise model.prior.damaged("its numbers of n-grams make no sense")
    counts = [counts[0] + 1, *(counts[1:] or [0])]  # KenLM wants a section of 2-grams
    file.write(b"\\data\\\n")
    file.writelines(b"ngram %d=%d\n" % each for each in enumerate(counts, 1))
    for length in range(1, len(counts) + 1):
        file.write(b"\n\\%d-grams:\n" % length)
        if length <= model.order + 1:
            file.writelines(ArpaLines(model.trie, spellings, length))
    file.write(b"\n\\end\\\n")
