"""smart_open.open("x.lsz"), with the options of `lsazip.open` as `compression_kwargs`."""

from typing import Any

import smart_open

from lsazip.integrations.file import WrappedFile


def install() -> None:
    smart_open.register_compressor(".lsz", _open)


def _open(stream: Any, mode: str, **options: Any) -> Any:
    file = WrappedFile(stream, mode, **options)
    # Closing the stream commits an upload. Before 7.1, smart_open left that to its compressors.
    if "close" not in vars(getattr(smart_open.utils, "FileLikeProxy", object)):
        file.also_close = stream
    return file
