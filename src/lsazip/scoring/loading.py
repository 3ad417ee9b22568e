"""Loads the texts of a comparison whole, in groups, and goes on past those that cannot be read."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsazip.errors import LsazipError
from lsazip.scoring.documents import AlphabetError, Documents
from lsazip.scoring.per_token import Recording
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch, join_batches, text_name
from lsazip.text.folders import Text
from lsazip.text.reading import NoTextError, open_bytes

_GROUP_TOKENS, _GROUP_FILES = 1 << 18, 64


class Loaded(NamedTuple):
    number: int  # among the texts that could be read
    name: str
    tokens: Batch
    data: bytes  # only for the baselines


class Loader:
    """`files` has the name and encoding of each text so far, and `unreadable` each failure."""

    def __init__(
        self, documents: Documents, terms: Terms, *, text: bool, data: bool, record: bool
    ) -> None:
        """The flags say whether to keep each `text`, its bytes, and a recording of the first."""
        self._documents, self._terms = documents, terms
        self._keeps_text, self._keeps_data, self._records = text, data, record
        self.files: list[tuple[str, str | None]] = []
        self.unreadable: dict[str, str] = {}
        self.recorded: tuple[Recording, Batch] | None = None

    def groups(self, in_folder: list[bool]) -> Iterator[list[Loaded]]:
        """Small texts share a group. `in_folder` tells of each text whether it was not named."""
        most_tokens, most_files = _GROUP_TOKENS, _GROUP_FILES
        if training := self._terms.training:  # a worker trains anew for each group
            most_tokens, most_files = max(most_tokens, len(training.ids)), len(in_folder)
        group: list[Loaded] = []
        tokens = 0
        for text, is_found in zip(self._documents, in_folder, strict=True):
            if loaded := self._try_to_load(text, is_found, is_alone=len(in_folder) == 1):
                group.append(loaded)
                tokens += len(loaded.tokens.ids)
            if len(group) == most_files or tokens >= most_tokens:
                yield group
                group, tokens = [], 0
        if group:
            yield group

    def _try_to_load(self, text: Text, is_found: bool, is_alone: bool) -> Loaded | None:
        try:
            return self._load(text)
        except NoTextError as error:
            if not is_found:
                raise
            cause = str(error)
        except (LsazipError, OSError) as error:
            if is_alone or isinstance(error, AlphabetError):
                raise
            name = text_name(text)
            cause = f"{name}: {error.strerror}" if isinstance(error, OSError) else str(error)
            self.unreadable[name] = cause
        warnings.warn(f"skipped {cause}", stacklevel=2)
        return None

    def _load(self, text: Text) -> Loaded:
        data = b""
        if self._keeps_data:
            if isinstance(text, np.ndarray):
                raise ValueError("baselines compress files, and an array of ids is not one")
            with open_bytes(text) as stream:  # once, as standard input allows no more
                data, name = stream.read(), text_name(text)
            text = io.BytesIO(data)
            text.name = name
        records = self._records and not self.files
        reader, batches = self._documents.open(text, locate=records or self._keeps_text)
        recording = Recording(reader.vocabulary, self._terms)
        tokens = join_batches(list(map(recording.keep, batches) if records else batches))
        if records:
            self.recorded = recording, tokens
        self.files.append((reader.name, reader.encoding))
        return Loaded(len(self.files) - 1, reader.name, tokens, data)
