"""fsspec.open("x.lsz", compression="infer"), and through it Dask's readers and writers."""

from collections.abc import Callable
from typing import Any

from fsspec.compression import register_compression

from lsazip.integrations.file import ProtocolFile, WrappedFile


class _Name(str):
    """Dask sends its workers only the name of a compression. This one registers on arrival."""

    def __reduce__(self) -> tuple[Callable[[], str], tuple[()]]:
        return _arrive, ()


NAME = _Name("lsz")


def install() -> None:
    register_compression(NAME, _open, "lsz", force=True)


def _open(file: Any, mode: str = "r", **options: Any) -> WrappedFile:
    return file if isinstance(file, ProtocolFile) else WrappedFile(file, mode, **options)


def _arrive() -> str:
    install()
    return NAME
