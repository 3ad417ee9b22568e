"""Writes a stored model as an ARPA file."""

from __future__ import annotations

import os
import warnings
from gzip import GzipFile
from typing import IO

from lsazip._core.lookup.arpa_lines import ArpaLines
from lsazip.ngrams.arpa_format import comment_lines, escaped
from lsazip.ngrams.layout import END, START, UNKNOWN, NgramFile
from lsazip.system.new_file import open_output


def save_arpa(model: NgramFile, path: str | os.PathLike[str]) -> None:
    with open_output(path, model.prior.barriers) as file:
        if os.fspath(path).lower().endswith(".gz"):
            with GzipFile("", "wb", 3, file, 0) as zipped:
                write_arpa(model, zipped)
        else:
            write_arpa(model, file)


def write_arpa(model: NgramFile, file: IO[bytes] | GzipFile) -> None:
    own = model.spellings()
    words = list(map(escaped, own))
    words[:2] = END, UNKNOWN
    if changed := [new for new, old in zip(words, own, strict=True) if new != old]:
        warnings.warn(
            f"ARPA cannot hold {len(changed)} of the tokens, so they are written with escapes, "
            f"such as {changed[0]}",
            stacklevel=2,
        )
    spellings = [word.encode("utf-8", "surrogatepass") for word in (*words, START)]
    counts = model.prior.setting("ngrams", list)
    if len(counts) != model.trie.longest or not all(isinstance(count, int) for count in counts):
        raise model.prior.damaged("its numbers of n-grams make no sense")
    counts = [counts[0] + 1, *(counts[1:] or [0])]  # KenLM wants a section of 2-grams
    file.writelines(line.encode() for line in comment_lines(model.prior))
    file.write(b"\\data\\\n")
    file.writelines(b"ngram %d=%d\n" % each for each in enumerate(counts, 1))
    for length in range(1, len(counts) + 1):
        file.write(b"\n\\%d-grams:\n" % length)
        if length <= model.trie.longest:
            for lines in ArpaLines(model.trie, spellings, length, model.start_log10):
                file.write(lines)
                model.prior.release_memory()
    model.prior.check_unchanged()
    file.write(b"\n\\end\\\n")
