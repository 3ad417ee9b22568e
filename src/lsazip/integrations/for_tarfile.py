"""tarfile.open("x.tar.lsz"), and the modes "r:lsz", "w:lsz" and "x:lsz"."""

from __future__ import annotations

from contextlib import ExitStack
from tarfile import ReadError, TarFile
from typing import Any

import lsazip
from lsazip.archive.files import WRITING_OPTIONS


def install() -> None:
    table: Any = TarFile  # whose comments invite further methods in OPEN_METH
    table.lszopen = classmethod(open_tar)
    table.OPEN_METH["lsz"] = "lszopen"


def open_tar(cls: Any, /, name: Any, mode: Any = "r", fileobj: Any = None, **options: Any) -> Any:
    """As `TarFile.xzopen`. It also takes the options of `lsazip.open`."""
    if mode not in ("r", "w", "x"):
        raise ValueError("mode must be 'r', 'w' or 'x'")
    ours = {key: options.pop(key) for key in WRITING_OPTIONS & options.keys()}
    with ExitStack() as on_failure:
        file = on_failure.enter_context(lsazip.open(fileobj or name, mode, **ours))
        try:
            tar = cls.taropen(name, mode, file, **options)
        except lsazip.DamagedError as error:  # so that tarfile goes on to its other formats
            raise ReadError(str(error)) from error
        on_failure.pop_all()
    tar._extfileobj = False  # closing it closes `file`
    return tar
