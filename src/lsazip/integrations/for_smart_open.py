"""smart_open.open("x.lsz"), with the options of `lsazip.open` as `compression_kwargs`."""

from typing import Any

import smart_open

from lsazip.integrations.file import WrappedFile


def install() -> None:
    opener: Any = WrappedFile
    smart_open.register_compressor(".lsz", opener)
