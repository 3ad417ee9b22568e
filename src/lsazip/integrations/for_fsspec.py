"""fsspec.open("x.lsz", compression="infer"), and through it Dask's readers and writers."""

from collections.abc import Callable

from fsspec.compression import register_compression

from lsazip.integrations.file import WrappedFile


class _Name(str):
    """Dask sends its workers only the name of a compression. This one registers on arrival."""

    def __reduce__(self) -> tuple[Callable[[], str], tuple[()]]:
        return _arrive, ()


NAME = _Name("lsz")


def install() -> None:
    register_compression(NAME, WrappedFile, "lsz", force=True)


def _arrive() -> str:
    install()
    return NAME
