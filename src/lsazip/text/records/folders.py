"""Which files of a folder hold its records. They are all of one kind."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from lsazip.errors import InputError, LsazipError
from lsazip.text.encodings import detect_encoding
from lsazip.text.folders import find_texts, no_files
from lsazip.text.reading import Source, open_bytes, plain_suffix
from lsazip.text.records.formats import FORMATS, format_by_name, format_by_start
from lsazip.text.records.options import RecordOptions

_DOCUMENTATION = re.compile(
    r"(?i)(readme|licen[cs]e|copying|notice)\b(?!.*\.(jsonl|ndjson|[ct]sv|parquet)\b)"
    r"|dataset_infos?\b"
)
_PLAIN = "plain text"
_HEAD_BYTES = 4096


def find_record_files(
    sources: Iterable[Source],
    options: RecordOptions,
    is_output: Callable[[Any], bool] | None = None,
) -> list[tuple[Source, bool]]:
    """Each file, and whether it was found in a folder. There, outputs are left out."""
    found: list[tuple[Any, bool]] = []
    for source in (given := list(sources)):
        files = find_texts([source])
        if files[0][1]:
            paths = [cast(Path, path) for path, _ in files if not (is_output and is_output(path))]
            chosen = paths if options.is_plain else _of_one_kind(source, paths, options)
            files = [(path, True) for path in chosen]
        found += files
    if not found:
        raise no_files(given)
    return found


def _of_one_kind(folder: Source, paths: list[Path], options: RecordOptions) -> list[Path]:
    """Files that are no text stay, to be skipped with a warning."""
    data = {path for path in paths if not _DOCUMENTATION.match(path.name)}
    if len(data) == len(paths) and len(set(map(plain_suffix, paths))) == 1:
        return paths
    kinds = {path: _kind_of(path) for path in paths}
    examples = {kind: path for path in reversed(paths) if path in data and (kind := kinds[path])}
    if options.kind in examples:
        return [path for path in paths if path in data and kinds[path] == options.kind]
    if options.field is not None and len(examples) > 1:
        examples.pop(_PLAIN, None)
    if len(examples) > 1:
        listed = " and ".join(f"{kind} ({path.name})" for kind, path in sorted(examples.items()))
        choices = " or ".join(kind for kind in FORMATS if kind in examples)
        raise InputError(f"{folder}: mixes {listed}: name the files, or give --records {choices}")
    if _PLAIN in examples and options.kind is options.field is None:
        return [path for path in paths if path in data or kinds[path] == _PLAIN]
    return [path for path in paths if path in data and kinds[path] in (None, *examples)] or paths


def _kind_of(path: Path) -> str | None:
    """None for a file that is empty or binary, or that will fail when its turn comes."""
    if format := format_by_name(path):
        return format.name
    with suppress(LsazipError, OSError), open_bytes(path) as stream:
        if (head := stream.read(_HEAD_BYTES)) and (encoding := detect_encoding(head)):
            format = format_by_start(head.decode(encoding, "ignore").removeprefix("\ufeff"))
            return format.name if format else _PLAIN
    return None
