"""KenLM's Python module, for lsazip's models and for ARPA files.

`lsazip.register("kenlm")` makes `import kenlm` give this module.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from lsazip._core.lookup.kenlm_view import FullScoreReturn, KenlmView, State
from lsazip.errors import LsazipError
from lsazip.loading import load

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

LoadMethod = IntEnum(
    "LoadMethod", "LAZY POPULATE_OR_LAZY POPULATE_OR_READ READ PARALLEL_READ", start=0
)
ARPALoadComplain = IntEnum("ARPALoadComplain", "ALL EXPENSIVE NONE", start=0)


@dataclass
class Config:
    """KenLM's options for loading. They change nothing here."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class Model(KenlmView):
    """A model that gives log10 probabilities, and splits text at spaces whatever its tokenizer."""

    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path = os.path.abspath(os.fsencode(path))  # noqa: PTH100
        try:
            model = load(os.fsdecode(self.path)).ngram_file()
        except (LsazipError, ValueError) as error:  # KenLM's users catch OSError
            raise OSError(f"Cannot read model: {error}") from error
        check = model.prior.check_unchanged if model.prior.can_change else None
        super().__init__(model.trie, model.index, model.start_log10, check)

    def perplexity(self, sentence: str | bytes) -> float:
        """Of one whole sentence, without <s> and </s>."""
        data = sentence.encode("utf-8", "surrogatepass") if isinstance(sentence, str) else sentence
        return float(10.0 ** (-self.score(sentence) / (len(data.split()) + 1)))

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"  # noqa: PTH119

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)


LanguageModel = Model
