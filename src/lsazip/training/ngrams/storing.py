"""Gathers the parts of a language model into its file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from lsazip.ngrams.layout import KIND, NgramFile, least_kind
from lsazip.priors.prior import Prior
from lsazip.priors.writing import write
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.packing import ROOMY, Weighed, pack
from lsazip.training.ngrams.workspace import Workspace

_VOCABULARY = ("spellings", "index", "index seed", "traits", "tokenizer")


def store(
    file: BinaryIO,
    settings: Mapping[str, Any],
    vocabulary: Mapping[str, bytes | memoryview],
    levels: list[Weighed],
    workspace: Workspace,
    crowding: int = ROOMY,
) -> None:
    """`vocabulary` holds the arrays of the words and of the tokenizer."""
    arrays, n_ngrams = pack(
        levels, settings["quantized"], settings["backs_off"], crowding, workspace
    )
    own = {name: memoryview(array) for name, array in vocabulary.items()}
    found = {"order": len(levels) - 1, "words": n_ngrams[0] - 2, "ngrams": n_ngrams}
    write(file, least_kind(settings), {**settings, **found}, {**arrays, **own})


def tokenizer_settings(tokenizer: Tokenizer) -> dict[str, Any]:
    return {"tokens": tokenizer.name, "lowercase": tokenizer.lowercase}


def vocabulary_arrays(model: NgramFile) -> dict[str, memoryview]:
    return {name: array for name, array in model.prior.arrays.items() if name in _VOCABULARY}


def mapped(
    build: Callable[[BinaryIO], object],
    workspace: Workspace,
    name: str = KIND.name,
    resident: bool = True,
) -> Prior:
    """The model that `build` writes, from a file that lasts as long as the model does."""
    with TemporaryFile(dir=workspace.folder) as file:
        build(file)
        file.flush()
        return Prior.from_file(file, KIND, name, map_above=0, resident=resident)
