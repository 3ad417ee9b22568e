"""Gathers the parts of a language model into its file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from lsazip.models.ngram import LanguageModel
from lsazip.ngrams.layout import KIND
from lsazip.priors.prior import Prior
from lsazip.priors.writing import write
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.packing import Weighed, pack
from lsazip.training.ngrams.words import Words
from lsazip.training.ngrams.workspace import Workspace


def store(
    file: BinaryIO,
    settings: Mapping[str, Any],
    tokenizer: Tokenizer,
    words: Words,
    levels: list[Weighed],
    workspace: Workspace,
) -> None:
    arrays, n_ngrams = pack(levels, settings["quantized"], workspace)
    own = {name: memoryview(array) for name, array in tokenizer.arrays().items()}
    found = {"order": len(levels) - 1, "words": words.size - 2, "ngrams": n_ngrams}
    found |= {"tokens": tokenizer.name, "lowercase": tokenizer.lowercase}
    write(file, KIND, {**settings, **found}, {**arrays, **words.arrays, **own})


def mapped(
    build: Callable[[BinaryIO], object], workspace: Workspace, name: str = KIND.name
) -> LanguageModel:
    """The model that `build` writes, from a file that lasts as long as the model does."""
    with TemporaryFile(dir=workspace.folder) as file:
        build(file)
        file.flush()
        return LanguageModel(Prior.from_file(file, KIND, name, map_above=0))
