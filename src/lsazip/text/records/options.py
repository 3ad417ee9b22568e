"""How a user wants files to be read as records."""

from __future__ import annotations

from typing import NamedTuple

from lsazip.text.reading import Source, plain_suffix
from lsazip.text.records.base import MAX_RECORD_CHARS as MAX_RECORD_CHARS
from lsazip.text.records.formats import FORMATS


class RecordOptions(NamedTuple):
    """Without a `kind`, a file's name, its first line or `field` decides."""

    kind: str | None = None
    field: str | None = None
    encoding: str | None = None
    usual_kind: str = "lines"  # for plain text, such as those that a model was trained with
    usual_field: str | None = "text"  # None takes whole records, which need not be well formed
    longest: int = MAX_RECORD_CHARS
    live: bool = False  # whether a pipe that pauses gives what it has, and then an empty batch
    skip_bad: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether a kind without fields was asked for."""
        return self.kind is not None and not FORMATS[self.kind].has_fields

    def check(self) -> None:
        if self.kind not in (None, *FORMATS):
            raise ValueError(f"--records must be one of {', '.join(FORMATS)}, not {self.kind!r}")
        if self.field is not None and self.is_plain:
            kinds = " or ".join(name for name, format in FORMATS.items() if format.has_fields)
            raise ValueError(f"--field goes with --records {kinds}, not {self.kind}")

    def for_training(self, source: Source) -> RecordOptions:
        """A .txt file to learn from may be plain, though the texts to score have fields."""
        if self.is_plain or plain_suffix(source) != ".txt":
            return self
        return self._replace(kind=None, field=None, usual_field=self.field or self.usual_field)
