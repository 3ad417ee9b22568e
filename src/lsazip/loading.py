"""`lsazip.load`: a model from its file or its name."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal, overload

from lsazip.models.model import Model
from lsazip.models.ngram import LanguageModel
from lsazip.models.table import MODELS, STORED
from lsazip.ngrams.layout import KIND, check_tokenizer
from lsazip.predictors.frozen.entry import load as load_home
from lsazip.predictors.frozen.entry import name_of
from lsazip.predictors.frozen.predictors import PREDICTORS
from lsazip.predictors.registry import find
from lsazip.priors import loading
from lsazip.priors.prior import Prior
from lsazip.priors.reading import HEAD_BYTES, is_prior
from lsazip.system.privacy import barriers

if TYPE_CHECKING:
    from lsazip.text.reading import Source


@overload
def load(path: Literal["english", "llm"]) -> Model: ...  # type: ignore[overload-overlap]
@overload
def load(
    path: str | os.PathLike[str], *, tokens: str | None = None, lowercase: bool = False
) -> LanguageModel: ...
def load(
    path: str | os.PathLike[str], *, tokens: str | None = None, lowercase: bool = False
) -> Model:
    """Open a model that `lsazip.train` or `lsazip prior` made, an ARPA file, or a model by name.

    The names are those of `-p` that need no training, such as "english" and "hf:NAME". A loaded
    model learns nothing from the texts that it scores.

    An ARPA file may be compressed. If it names no tokenizer, its texts are split at spaces, as in
    KenLM, unless `tokens` or `lowercase` say otherwise.
    """
    model = open_model(name := os.fspath(path), tokens, lowercase)
    model.check()
    if tokens or lowercase:  # a tokenizer takes time to load
        check_tokenizer(name, (model.tokenizer.name, model.tokenizer.lowercase), tokens, lowercase)
    return model


def open_model(name: str, tokens: str | None = None, lowercase: bool = False) -> Model:
    """`tokens` and `lowercase` matter only to a file that names no tokenizer."""
    if name_of(name) in MODELS and not os.path.isfile(name):  # noqa: PTH113
        return MODELS[name_of(name)].make(name)
    if name_of(name) in PREDICTORS and not os.path.lexists(name):
        raise ValueError(
            f"{name} knows no text yet: make a model of it with lsazip train -p {name}"
        )
    with open(name, "rb") as file:  # noqa: PTH123
        if is_prior(file.peek(HEAD_BYTES)):
            prior = Prior.from_file(file, None, name, loading.LARGEST_COPY)
        else:
            prior = _converted(name if file.seekable() else file, name, tokens, lowercase)
    prior.barriers = barriers([name])
    if prior.kind.name in STORED:
        model: Model = load_home(STORED[prior.kind.name])(prior, name)
        return model
    return LanguageModel(prior.of_kind(KIND))


def named_model(spec: str) -> Model | None:
    """The model of text that `-p` names, unless a user's own rule has that name."""
    entry = MODELS.get(name_of(spec))
    return entry.make(spec) if entry and not find(spec) else None


def _converted(source: Source, name: str, tokens: str | None, lowercase: bool) -> Prior:
    from lsazip.training.ngrams.opening import converted
    from lsazip.training.ngrams.workspace import Workspace

    with Workspace() as workspace:
        return converted(source, name, tokens, lowercase, workspace)
