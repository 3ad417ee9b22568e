"""The one source of records. A format is a file here and a line in `formats.FORMATS`."""

from lsazip.text.records.folders import find_record_files
from lsazip.text.records.formats import needs_records
from lsazip.text.records.options import MAX_RECORD_CHARS, RecordOptions
from lsazip.text.records.source import (
    RecordBatch,
    RecordFile,
    read_records,
    read_samples,
    text_batches,
)
from lsazip.text.records.writing import open_writer

__all__ = [
    "MAX_RECORD_CHARS",
    "RecordBatch",
    "RecordFile",
    "RecordOptions",
    "find_record_files",
    "needs_records",
    "open_writer",
    "read_records",
    "read_samples",
    "text_batches",
]
