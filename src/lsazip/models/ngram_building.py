"""`lsazip.train` and `lsazip.interpolate`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import partial

from lsazip.models.ngram import LanguageModel
from lsazip.ngrams.layout import NgramFile
from lsazip.predictors.rule import Rule
from lsazip.system.privacy import barriers, descriptors, one_job
from lsazip.text.records import RecordOptions
from lsazip.training.ngrams.interpolation import Merger, checked_weights
from lsazip.training.ngrams.opening import streamed
from lsazip.training.ngrams.sources import TextsOrFiles, check_not_names
from lsazip.training.ngrams.storing import mapped
from lsazip.training.ngrams.train import Trainer
from lsazip.training.ngrams.word_lists import WordsOrFile
from lsazip.training.ngrams.workspace import Workspace, no_stages


def train(
    texts: TextsOrFiles,
    order: int = 4,
    predictor: str | Rule = "lsa",
    *,
    tokens: str = "words",
    lowercase: bool = False,
    min_count: int = 1,
    vocabulary: WordsOrFile | None = None,
    prune: int | Sequence[int] = 0,
    quantize: bool = False,
    alphabet: int | None = None,
    records: str | None = None,
    field: str | None = None,
    encoding: str | None = None,
    memlimit: int | None = None,
    temp_dir: str | os.PathLike[str] | None = None,
) -> LanguageModel:
    """Train a language model that predicts from the last `order` tokens.

    Each string of `texts` is one record. A `pathlib.Path` is a file or a folder, which is read as
    `records`, `field` and `encoding` say. `vocabulary` is a list of words, or a `pathlib.Path`.
    The other options are those of `lsazip train`.
    """
    check_not_names(texts, "train")
    listed = vocabulary if isinstance(vocabulary, os.PathLike) else None
    with one_job(listed) as files, Workspace(memlimit, temp_dir) as workspace:
        trainer = Trainer(
            workspace,
            RecordOptions(records, field, encoding),
            tokens,
            lowercase,
            predictor,
            order,
            alphabet=alphabet,
            min_count=min_count,
            vocabulary=vocabulary,
            prune=prune,
            quantize=quantize,
        )
        build = partial(trainer.write, trainer.reader.batches(texts), no_stages)
        prior = mapped(build, workspace)
    prior.barriers = barriers([*files, *descriptors(texts)])
    return LanguageModel(prior)


def interpolate(
    models: Iterable[LanguageModel | str | os.PathLike[str]],
    weights: Sequence[float] | None = None,
    *,
    tune: TextsOrFiles | None = None,
    tokens: str | None = None,
    lowercase: bool = False,
    quantize: bool = False,
    records: str | None = None,
    field: str | None = None,
    encoding: str | None = None,
    memlimit: int | None = None,
    temp_dir: str | os.PathLike[str] | None = None,
) -> LanguageModel:
    """Merge language models, or their files, into one. Its `settings["weights"]` are those used.

    Give `weights`, or texts to `tune` them on, as for `train`. Otherwise they are all the same.
    The other options are those of `lsazip interpolate`.
    """
    if isinstance(models, str | os.PathLike | LanguageModel):
        raise TypeError("interpolate takes a list of models")
    models = list(models)
    weights = checked_weights(weights, tune is not None, len(models))
    check_not_names(tune, "tune")
    with Workspace(memlimit, temp_dir) as workspace:
        mixture = Merger([streamed(x, workspace, tokens, lowercase) for x in models], workspace)
        if tune is not None:
            reader = mixture.reader(RecordOptions(records, field, encoding))
            weights = mixture.tuned_weights(reader.batches(tune))
        prior = mapped(partial(mixture.write, weights, bool(quantize)), workspace)
    for each in models:
        prior.barriers |= each.prior.barriers if isinstance(each, NgramFile) else barriers([each])
    return LanguageModel(prior)
