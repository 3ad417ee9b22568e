"""Loads the texts of a comparison whole, in groups, and goes on past those that cannot be read."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import NamedTuple

from lsazip.errors import InputError, LsazipError
from lsazip.scoring.documents import AlphabetError, first_tokens
from lsazip.scoring.per_byte import offsets_of, placed, rests_of_ids, row_lengths
from lsazip.scoring.per_token import Recording
from lsazip.scoring.scores import Rest
from lsazip.scoring.study import Setting, Study
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch, join_batches, text_name
from lsazip.text.folders import Text
from lsazip.text.original import Original
from lsazip.text.reading import NoTextError
from lsazip.tokenizers.arrays import Ids, Places, character_places

_GROUP_TOKENS, _GROUP_FILES = 1 << 18, 64


class Input(NamedTuple):
    """What one trial gets of a text."""

    tokens: Batch
    rests: tuple[Rest, ...]


class File(NamedTuple):
    name: str
    encodings: list[str | None]  # by tokenizer


class Loaded(NamedTuple):
    number: int  # among the texts that could be read
    name: str
    inputs: list[Input]  # by trial
    size: int  # in tokens, under all the tokenizers
    data: bytes  # only for the baselines


class _Read(NamedTuple):
    """A text under one tokenizer."""

    tokens: Batch
    offsets: Places | None  # and then the end, for figures per byte
    encoding: str | None
    recording: Recording


class Loader:
    """`files` has each text so far, and `unreadable` each failure. `first` is kept if asked for."""

    def __init__(self, study: Study, *, keep_data: bool = False, keep_first: bool = False) -> None:
        """The flags say whether to keep each text's bytes, and recordings of the first."""
        self._study, self._keeps_data, self._keeps_first = study, keep_data, keep_first
        self.files: list[File] = []
        self.unreadable: dict[str, str] = {}
        self.first: Loaded | None = None
        self.recordings: list[Recording] = []  # of the first text, by tokenizer

    def groups(self, in_folder: list[bool]) -> Iterator[tuple[list[Loaded], bool]]:
        """Each group, and whether it is known to be the last. Small texts share one.

        `in_folder` tells of each text whether it was not named.
        """
        most_tokens, most_files = _GROUP_TOKENS, _GROUP_FILES
        for trial in self._study.trials:
            if training := trial.setting.terms.training:  # a worker trains anew for each group
                most_tokens, most_files = max(most_tokens, len(training.ids)), len(in_folder)
        group: list[Loaded] = []
        tokens = 0
        for count, (text, is_found) in enumerate(
            zip(self._study.unread, in_folder, strict=True), 1
        ):
            if loaded := self._try_to_load(text, is_found, is_alone=len(in_folder) == 1):
                group.append(loaded)
                tokens += loaded.size
            is_last = count == len(in_folder)
            if group and (is_last or len(group) == most_files or tokens >= most_tokens):
                yield group, is_last
                group, tokens = [], 0

    def _try_to_load(self, text: Text, is_found: bool, is_alone: bool) -> Loaded | None:
        try:
            return self.load(text)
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

    def load(self, text: Text) -> Loaded:
        study, data, original = self._study, b"", None
        if self._keeps_data or study.options.by_byte:
            text = held = study.hold(text)
            data = held.data if self._keeps_data else b""
            original = Original(held, study.options.encoding) if study.options.by_byte else None
        is_recorded = self._keeps_first and not self.files
        reads = [
            self._read(index, text, original, is_recorded) for index in range(len(study.documents))
        ]
        inputs, shared = [], dict[tuple[int, bool], Input]()
        for setting, contender in study.trials:
            if (key := (id(setting), contender.needs_text)) not in shared:
                shared[key] = _input(reads[setting.tokenizer], original, setting, key[1])
            inputs.append(shared[key])
        size = sum(len(read.tokens.ids) for read in reads)
        loaded = Loaded(len(self.files), text_name(text), inputs, size, data)
        if not self.files:
            self.first = loaded if is_recorded else None
            self.recordings = [read.recording for read in reads]
        self.files.append(File(loaded.name, [read.encoding for read in reads]))
        return loaded

    def _read(self, index: int, text: Text, original: Original | None, is_recorded: bool) -> _Read:
        documents, trials = self._study.documents[index], self._study.trials
        needs_text = not original and any(trial.contender.needs_text for trial in trials)
        # One more token tells where the longest prefix ends.
        document = documents.open(text, is_recorded or needs_text or bool(original), bool(original))
        recording, found = Recording(document.vocabulary), document.batches
        if original and not is_recorded:
            found = (batch._replace(text=None, starts=None) for batch in found)
        batches = list(found)
        offsets = offsets_of(batches, original)[1] if original else None
        kept = first_tokens(batches, documents.limit)
        kept = map(recording.keep, kept) if is_recorded else kept
        tokens = join_batches([batch if needs_text else Batch(batch.ids) for batch in kept])
        if offsets is not None:
            offsets = offsets[: len(tokens.ids) + 1]
            if not offsets[shortest := row_lengths(documents.terms, len(tokens.ids))[0]]:
                raise InputError(
                    f"{text_name(text)}: a prefix of {shortest} ends inside the first character, "
                    "so it has no bits per byte: raise --prefixes"
                )
        return _Read(tokens, offsets, document.reader.encoding, recording)


def _input(read: _Read, original: Original | None, setting: Setting, needs_text: bool) -> Input:
    ids, offsets, (_, terms, primer) = read.tokens.ids, read.offsets, setting
    if original is None or offsets is None:
        return Input(read.tokens if needs_text else Batch(ids), ())
    if needs_text:
        return _as_written(original, ids, offsets, terms)
    vocabulary = read.recording.vocabulary
    return Input(Batch(ids), rests_of_ids(original, ids, offsets, vocabulary, terms, primer))


def _as_written(original: Original, ids: Ids, offsets: Places, terms: Terms) -> Input:
    """A model that reads text gets the original, whatever the tokenizer drops, and pays for it."""
    data, _, bounds = placed(original, ids, offsets)
    text, starts = data.decode("utf-8", "ignore"), character_places(data, bounds[:-1])
    sizes = offsets[row_lengths(terms, len(ids))].tolist()
    rests = tuple(Rest(size, layout_bits=original.line_end_bits(size)) for size in sizes)
    return Input(Batch(ids, None, text, starts), rests)
