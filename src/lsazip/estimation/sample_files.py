"""The sample in a file, whether the file is text or a list of counts."""

from __future__ import annotations

import io
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lsazip.errors import InputError
from lsazip.estimation.sample import BySymbol, Sample, checked_law, text_sample
from lsazip.profile import Profile
from lsazip.text.count_files import FORMAT_OF_SUFFIX, looks_like_counts, read_counts, read_weights
from lsazip.text.count_tables.options import NO_OPTIONS, TableOptions
from lsazip.text.encodings import detect_encoding
from lsazip.text.reading import Source, open_bytes, open_text, plain_suffix, source_name
from lsazip.text.records import RecordOptions, needs_records
from lsazip.text.tokens import count_tokens

_HEAD_CHARACTERS = 1 << 16
_LAW_OPTIONS = TableOptions(header=False, totals=False)  # a law's sum settles both


class ReadOptions(NamedTuple):
    """How to read a file. With no `input`, its suffix decides."""

    input: str | None = None
    columns: str | None = None
    tokens: str | None = None
    lowercase: bool = False
    encoding: str | None = None
    table_options: TableOptions = NO_OPTIONS
    records: str | None = None
    field: str | None = None
    skip_bad: bool = False

    def records_of(self, source: Source) -> RecordOptions | None:
        if not (self.records or self.field is not None or needs_records(source)):
            return None
        return RecordOptions(self.records, self.field, self.encoding, skip_bad=self.skip_bad)

    def format_of(self, source: Source) -> str:
        by_suffix = None if self.records_of(source) else FORMAT_OF_SUFFIX.get(plain_suffix(source))
        return self.input or by_suffix or ("counts" if self.columns else "text")


class SampleFile(NamedTuple):
    """A sample and how it was read: as `facts` for rows, and in a sentence."""

    sample: Sample
    facts: dict[str, Any]
    description: str


def load_sample(
    source: Source, options: ReadOptions, alphabet: int | None = None, with_words: bool = True
) -> SampleFile:
    """Read `source`. Spelling out a text's words takes time, so it can be left out."""
    name, format = source_name(source), options.format_of(source)
    facts: dict[str, Any] = {"file": name, "input": format, "columns": None, "tokenizer": None}
    if format == "text":
        sample, facts["tokenizer"], encoding = _load_text(source, options, with_words)
        how = f"text, tokenizer {facts['tokenizer']}"
    else:
        if not isinstance(source, str | os.PathLike):
            raise ValueError("a corpus is text, so it takes no --input or --columns")
        table = read_counts(
            source, format, options.columns, options.encoding, options.table_options
        )
        if table.sizes is None:
            counts = np.array(table.counts, np.int64)
            sample = Sample(Profile.from_counts(counts), counts, table.words)
        else:
            sample = Sample(Profile.from_pairs(np.array([table.counts, table.sizes], np.int64).T))
        facts["columns"], encoding = table.columns, table.encoding
        how = f"{format}, columns {table.columns}"
        how += f", header on line {table.header_line}" if table.header_line else ""
    if not sample.profile.tokens:
        raise InputError(f"{name}: holds no tokens")
    sample = Sample.of(sample, alphabet)
    tokens, distinct = sample.profile.tokens, sample.profile.distinct
    facts |= {"encoding": encoding, "tokens": tokens, "distinct": distinct, "alphabet": alphabet}
    how += f", {encoding}" if encoding else ""
    description = f"{name} ({how}): {tokens:,} token{'s' * (tokens > 1)}, {distinct:,} distinct."
    return SampleFile(sample, facts, description)


def load_law(path: str, columns: str | None, encoding: str | None) -> BySymbol:
    """The probabilities in a file, by word if it has words."""
    weights, words = read_weights(path, columns, encoding, _LAW_OPTIONS)
    try:
        checked_law(weights)
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from None
    return weights if words is None else dict(zip(words, weights, strict=True))


def _load_text(
    source: Source, options: ReadOptions, with_words: bool
) -> tuple[Sample, str, str | None]:
    with ExitStack() as stack:
        records = options.records_of(source)
        unsure = not (options.input or records) and options.tokens not in ("ids", "bytes")
        if unsure and isinstance(source, str | os.PathLike):
            stream = stack.enter_context(open_bytes(source))
            if _starts_like_counts(stream.peek(), options.encoding):
                raise InputError(
                    f"{source_name(source)}: looks like a list of counts, not prose: "
                    "give --input counts (or nhist or nr), or --input text to tokenize it anyway"
                )
            if source == "-" or not Path(source).is_file():
                source = stream  # a pipe cannot be read twice
        found = count_tokens(
            source,
            options.tokens,
            lowercase=options.lowercase,
            encoding=options.encoding,
            records=records,
        )
    return text_sample(found, with_words), found.vocabulary.name, found.encoding


def _starts_like_counts(head: bytes, encoding: str | None) -> bool:
    try:
        with open_text(io.BytesIO(head), encoding or detect_encoding(head)) as text:
            return looks_like_counts(text.read(_HEAD_CHARACTERS))
    except InputError:
        return False  # the tokenizer meets the same fault, and reports it with the file's name
