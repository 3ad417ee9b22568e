"""Finds the texts for a prior. They stay bytes, since those are what the compressor will see."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from lsazip.codecs.utf_16 import to_utf_8, utf_16_encoding
from lsazip.errors import InputError, LimitError
from lsazip.system.identity import identity
from lsazip.text.reading import open_bytes
from lsazip.text.records import RecordOptions, find_record_files, needs_records, read_samples

LEAST_BYTES, MOST_BYTES = 50_000, 500_000_000


def read_texts(paths: Iterable[str], output: Path, records: RecordOptions) -> list[bytes]:
    """The files, and all that are in the folders and not hidden. Binary ones are left out.

    If `records` are asked for, each is a paragraph of its file's text.
    """
    texts, total = [], 0
    is_asked = records.kind is not None or records.field is not None
    records.check()
    for source, _ in find_record_files(paths, records if is_asked else RecordOptions("files")):
        file = cast("str | Path", source)
        if is_asked or needs_records(file):
            text = _joined(read_samples([file], records), MOST_BYTES - total)
        else:
            with open_bytes(file) as opened:
                head = opened.peek()[:4096]
                if (utf_16 := utf_16_encoding(head)) is None and b"\0" in head:
                    warnings.warn(f"{file} is left out: it is binary or packed", stacklevel=2)
                    continue
                text = opened.read((MOST_BYTES + 1 - total) * (2 if utf_16 else 1))
            if utf_16:  # as the compressor converts it
                text = to_utf_8(text[: len(text) & ~1], utf_16)
        if output.exists() and identity(output) == identity(0 if file == "-" else file):
            raise InputError(f"{output} is one of the texts, so the prior needs another name")
        texts.append(text)
        if (total := total + len(texts[-1])) > MOST_BYTES:
            raise LimitError(f"a prior learns from at most {MOST_BYTES:,} bytes: name fewer")
    if total < LEAST_BYTES:
        raise InputError(f"a prior needs at least {LEAST_BYTES:,} bytes of text, not {total:,}")
    return texts


def _joined(samples: Iterable[bytes], most: int) -> bytes:
    """Stops once it has more than `most` bytes."""
    text = bytearray()
    for sample in samples:
        text += sample + b"\n\n"
        if len(text) > most:
            break
    return bytes(text)
