"""Writes a stored model as an ARPA file."""

from __future__ import annotations

import os
import re
import warnings
from gzip import GzipFile
from typing import IO, TYPE_CHECKING

from lsazip._core.lookup.arpa_lines import ArpaLines
from lsazip.ngrams.layout import END, START, UNKNOWN
from lsazip.system.new_file import open_output

if TYPE_CHECKING:
    from lsazip.models.ngram import LanguageModel

# What would end a word or pass for a marker, and what would pass for one of our escapes.
_UNWRITABLE = re.compile(r"[\0 \t-\r]|\A<(?=(?:/?s|unk|UNK)>\Z)|\\(?=x(?:0[09a-d]|20|3c|5c))")


def is_arpa_name(path: str | os.PathLike[str]) -> bool:
    """ValueError for a name that promises a compression which a model would not have."""
    name = os.fspath(path).lower()
    if name.endswith((".arpa", ".arpa.gz")):
        return True
    if name.endswith((".gz", ".bz2", ".xz", ".zst", ".lsz")):
        raise ValueError(f"a model is compressed only as .arpa.gz, not as {os.fspath(path)}")
    return False


def save_arpa(model: LanguageModel, path: str | os.PathLike[str]) -> None:
    with open_output(path) as file:
        if os.fspath(path).lower().endswith(".gz"):
            with GzipFile("", "wb", 3, file, 0) as zipped:
                write_arpa(model, zipped)
        else:
            write_arpa(model, file)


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
