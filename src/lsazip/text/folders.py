"""Finds the texts that paths, folders, streams and arrays stand for."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.text.reading import Source

Text: TypeAlias = Source | NDArray[np.integer]


def listed(texts: Text | Iterable[Text]) -> Iterable[Text]:
    is_single = isinstance(texts, str | np.ndarray | io.IOBase) or not isinstance(texts, Iterable)
    return cast("Iterable[Text]", [texts] if is_single else texts)


def find_texts(texts: Text | Iterable[Text]) -> list[tuple[Text, bool]]:
    """Each text, and whether it was found in a folder."""
    found: list[tuple[Text, bool]] = []
    for text in (given := list(listed(texts))):
        if not isinstance(text, str | os.PathLike) or text == "-":
            found.append((text, False))
        elif Path(text).is_dir():
            found += ((path, True) for path in files_in(Path(text)))
        else:
            Path(text).stat()  # a missing file fails now, not after the others are done
            found.append((text, False))
    if not found:
        raise no_files(given)
    return found


def no_files(folders: Iterable[object]) -> InputError:
    return InputError(
        f"{', '.join(map(str, folders))}: there are no files to read".removeprefix(": ")
    )


def files_in(folder: Path) -> Iterator[Path]:
    """The files in and below `folder`, by name, without hidden ones or links to folders.

    What cannot be examined is among them, so that it fails in its turn and is not missed.
    """
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        try:
            mode = path.stat().st_mode
            if stat.S_ISREG(mode):
                yield path
            elif stat.S_ISDIR(mode) and not path.is_symlink():
                yield from files_in(path)
        except OSError:
            yield path
