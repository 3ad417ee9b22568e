"""The one call that installs the adapters."""

from __future__ import annotations

import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec

# Each has an `install` in the module for_NAME. pandas is last, since its adapter may refuse.
LIBRARIES = ("tarfile", "shutil", "fsspec", "smart_open", "datasets", "pandas")
REPLACED = ("kenlm",)  # only when they are named


def register(*libraries: str) -> None:
    """Make .lsz work in tarfile, shutil, fsspec (and so Dask), smart_open, datasets and pandas.

    It imports each of them that is installed, or only the `libraries` named. A second call does
    no harm. `register("kenlm")` makes `import kenlm` give `lsazip.kenlm`.
    """
    for library in libraries:
        if library not in (known := LIBRARIES + REPLACED):
            raise ValueError(f"no adapter for {library!r}: choose from {', '.join(known)}")
    for library in libraries or filter(find_spec, LIBRARIES):
        try:
            _install(library)
        except (ImportError, AttributeError) as error:
            if libraries or library != "datasets":  # which a program may have and never use
                raise
            warnings.warn(f"datasets is left without .lsz: {error}", stacklevel=2)


@cache
def _install(library: str) -> None:
    import_module(f"lsazip.integrations.for_{library}").install()
