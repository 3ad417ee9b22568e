"""`lsazip.load`: a stored language model, or one in an ARPA file."""

from __future__ import annotations

import io
import os
import re
from functools import partial
from typing import TYPE_CHECKING, Literal, overload

from lsazip.codecs.english.format import PRIOR
from lsazip.errors import DamagedError, LimitError, LsazipError
from lsazip.ngrams.layout import KIND
from lsazip.ngrams.model import LanguageModel
from lsazip.ngrams.scores import Scorer
from lsazip.predictors.frozen.entry import name_of
from lsazip.priors import loading
from lsazip.priors.prior import Prior
from lsazip.priors.reading import HEAD_BYTES, is_prior

if TYPE_CHECKING:
    from lsazip.text.reading import Source

_ARPA_START = rb"(?m)^(\xef\xbb\xbf)?\\data\\\s"
_KENLM_BINARY = b"mmap lm "


@overload
def load(path: Literal["english"]) -> Scorer: ...  # type: ignore[overload-overlap]
@overload
def load(
    path: str | os.PathLike[str], *, tokens: str | None = None, lowercase: bool = False
) -> LanguageModel: ...
def load(
    path: str | os.PathLike[str], *, tokens: str | None = None, lowercase: bool = False
) -> Scorer:
    """Open a model that `lsazip.train` made, or an ARPA file, which may be compressed.

    "english" is the shipped prior. It scores records, as a file from `lsazip prior` does.

    An ARPA file names no tokenizer. Its texts are split at spaces, as in KenLM, unless `tokens`
    or `lowercase` say otherwise.
    """
    name = os.fspath(path)
    if name_of(name) == "english" and not os.path.isfile(name):  # noqa: PTH113
        from lsazip.predictors.frozen.predictors import PREDICTORS
        from lsazip.scoring.english_records import english

        _refuse_tokenizer(name, tokens, lowercase)
        return english(**PREDICTORS["english"].arguments(name))
    with open(name, "rb") as file:  # noqa: PTH123
        if is_prior(file.peek(HEAD_BYTES)):
            prior = Prior.from_file(file, None, name, loading.LARGEST_COPY)
            if prior.kind.name == PRIOR:
                from lsazip.scoring.english_records import PriorScorer

                _refuse_tokenizer(name, tokens, lowercase)
                prior.guard(scorer := PriorScorer(prior, name))
                return scorer
            model = LanguageModel(prior.of_kind(KIND))
        else:
            model = _read(name if file.seekable() else file, name, tokens, lowercase)
    if tokens and tokens.lower() != model.settings["tokens"].lower():
        raise ValueError(f"{name} has its own tokenizer, {model.settings['tokens']}")
    if lowercase and not model.settings["lowercase"]:
        raise ValueError(f"{name} was trained without --lowercase")
    return model


def _refuse_tokenizer(name: str, tokens: str | None, lowercase: bool) -> None:
    if tokens or lowercase:
        raise ValueError(f"{name} reads text as it is, so it takes no --tokens or --lowercase")


def _read(source: Source, name: str, tokens: str | None, lowercase: bool) -> LanguageModel:
    from lsazip.text.decoding import check_unpacked, detected_encoding
    from lsazip.text.reading import open_bytes
    from lsazip.tokenizers.table import model_tokenizer
    from lsazip.training.ngrams.arpa_reading import convert_arpa
    from lsazip.training.ngrams.storing import mapped
    from lsazip.training.ngrams.workspace import Workspace

    fault: LsazipError
    with open_bytes(source) as stream:
        head = stream.peek()
        if is_prior(head):
            return LanguageModel(Prior.from_bytes(stream.read(), KIND, name))
        check_unpacked(head, name)
        if head.startswith(_KENLM_BINARY):
            fault = DamagedError(f"{name} is in KenLM's binary format: give its ARPA file instead")
        elif not re.search(_ARPA_START, head):
            fault = DamagedError(f"{name} is neither a language model of lsazip's nor an ARPA file")
        else:
            tokenizer = model_tokenizer(tokens or "arpa", lowercase)
            encoding = detected_encoding(head, name)
            text = io.TextIOWrapper(stream, encoding.replace("utf-8", "utf-8-sig"), newline="")
            with Workspace() as workspace:
                try:
                    convert = partial(convert_arpa, text, tokenizer, workspace)
                    return mapped(convert, workspace, name)
                except (DamagedError, LimitError) as error:
                    fault = type(error)(f"{name}: {error}")
    raise fault  # out here, or it would pass for a failure to decompress
