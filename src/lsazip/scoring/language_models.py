"""`lsazip.load`: a stored language model, or one in an ARPA file."""

from __future__ import annotations

import os
import re
from functools import partial
from typing import TYPE_CHECKING

from lsazip.errors import DamagedError, LimitError
from lsazip.ngrams.layout import KIND
from lsazip.ngrams.model import LanguageModel
from lsazip.priors.prior import Prior
from lsazip.priors.reading import HEAD_BYTES, is_prior

if TYPE_CHECKING:
    from lsazip.text.reading import Source

_ARPA_START = rb"(?m)^(\xef\xbb\xbf)?\\data\\\s"
_KENLM_BINARY = b"mmap lm "


def load(
    path: str | os.PathLike[str], *, tokens: str | None = None, lowercase: bool = False
) -> LanguageModel:
    """Open a model that `lsazip.train` made, or an ARPA file, which may be compressed.

    An ARPA file names no tokenizer. Its texts are split at spaces, as in KenLM, unless `tokens`
    or `lowercase` say otherwise.
    """
    name = os.fspath(path)
    with open(name, "rb") as file:  # noqa: PTH123
        if is_prior(file.peek(HEAD_BYTES)):
            model = LanguageModel(Prior.from_file(file, KIND, name))
        else:
            model = _read(name if file.seekable() else file, name, tokens, lowercase)
    if tokens and tokens.lower() != model.settings["tokens"].lower():
        raise ValueError(f"{name} has its own tokenizer, {model.settings['tokens']}")
    if lowercase and not model.settings["lowercase"]:
        raise ValueError(f"{name} was trained without --lowercase")
    return model


def _read(source: Source, name: str, tokens: str | None, lowercase: bool) -> LanguageModel:
    from lsazip.ngrams.tokenizer import ArpaWords, Tokenizer
    from lsazip.text.reading import open_bytes, open_text
    from lsazip.training.ngrams.arpa_reading import convert_arpa
    from lsazip.training.ngrams.storing import mapped
    from lsazip.training.ngrams.workspace import Workspace

    with open_bytes(source) as stream:
        head = stream.peek()
        if is_prior(head):
            return LanguageModel(Prior.from_bytes(stream.read(), KIND, name))
        if head.startswith(_KENLM_BINARY):
            raise DamagedError(f"{name} is in KenLM's binary format: give its ARPA file instead")
        if not re.search(_ARPA_START, head):
            raise DamagedError(f"{name} is neither a language model of lsazip's nor an ARPA file")
        tokenizer = Tokenizer(tokens or ArpaWords.name, lowercase)
        with open_text(stream) as text, Workspace() as workspace:
            try:
                return mapped(partial(convert_arpa, text, tokenizer, workspace), workspace, name)
            except (DamagedError, LimitError) as error:
                fault = type(error)(f"{name}: {error}")
    raise fault  # out here, or it would pass for a failure to decompress
