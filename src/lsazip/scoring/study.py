"""The trials of a run: each model at each order, tokenizer, training text and its size."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from lsazip.loading import named_model
from lsazip.models.model import Model
from lsazip.models.numbering import Numbering
from lsazip.models.predicted import PredictorModel
from lsazip.models.span_bits import HasSpanBits, SpanBitsModel
from lsazip.predictors.frozen.entry import Entry
from lsazip.predictors.registry import entry_of, parse_settings
from lsazip.predictors.rule import Rule
from lsazip.scoring import per_byte
from lsazip.scoring.documents import Document, Documents
from lsazip.scoring.options import StudyOptions
from lsazip.scoring.trial import ModelTrial, RunConfig, Training
from lsazip.text.batches import Batch, text_name
from lsazip.text.folders import Text, find_texts
from lsazip.text.in_memory import HeldRecords, TokenList
from lsazip.text.reading import Held
from lsazip.text.records import RecordOptions, find_record_files, needs_records
from lsazip.text.tokens import default_tokenizer
from lsazip.tokenizers.arrays import NO_IDS, distinct
from lsazip.tokenizers.table import new_tokenizer
from lsazip.tokenizers.tokenizer import Tokenizer

Spec: TypeAlias = str | Rule | Model | HasSpanBits
_STRINGS = {Held, TokenList}


class ModelSpec(NamedTuple):
    """A model of text, or else a predictor of ids, which is made anew for each trial."""

    model: Model | None = None
    is_loaded: bool = False  # then it reads records and learns nothing, as in `score`
    predictor: str | Rule = ""
    entry: Entry = Entry(own_contexts=True, trainable=False, codes=False)

    @classmethod
    def of(cls, spec: Spec) -> ModelSpec:
        if isinstance(spec, Model):
            return cls(spec, is_loaded=True)
        if isinstance(spec, HasSpanBits):
            return cls(SpanBitsModel(spec))
        if isinstance(spec, str) and (model := named_model(spec)):
            return cls(model)
        return cls(predictor=spec, entry=entry_of(spec))

    @property
    def name(self) -> str:
        return self.model.name if self.model else parse_settings(self.predictor).predictor


class Study:
    """Making one checks the options and reads the training texts. `documents` reads the others.

    `trials` are in the order of their rows, with the largest training last.
    """

    def __init__(
        self, texts: list[Text], specs: Sequence[Spec], options: StudyOptions, folders: bool = False
    ) -> None:
        """With `folders`, each stands for its files, and `in_folder` tells which those are."""
        self.options, self._specs = options, _named(specs, options)
        loaded = [spec.model for spec in self._specs.values() if spec.model and spec.is_loaded]
        records = _record_options([*texts, *options.trainings], loaded, options)
        found: Sequence[tuple[Text, bool]] = [(text, False) for text in texts]
        if folders:
            found = find_record_files(cast(Any, texts), records) if records else find_texts(texts)
        texts, self.in_folder = [text for text, _ in found], [inside for _, inside in found]
        all_loaded = len(loaded) == len(self._specs)
        tokenizers = _tokenizers(texts, loaded if all_loaded else [], options)
        has_predictors = not all(spec.model for spec in self._specs.values())
        is_closed = options.alphabet == "train"
        needs_alphabet = has_predictors and not is_closed
        self.documents = Documents(texts, tokenizers, options, records, needs_alphabet)
        # A string in memory has the same per-token rows under every model.
        is_string = options.records is options.field is None and {*map(type, texts)} <= _STRINGS
        common = bool(records), options.lengths, options.frozen or all_loaded, is_closed, is_string
        self._configs = [
            RunConfig(index, each.name, each.lowercase, each.unknown, *common)
            for index, each in enumerate(tokenizers)
        ]
        self.trials = list(self._trials())
        self.reads_text = any(trial.model.reads_text for trial in self.trials)

    @property
    def is_sweep(self) -> bool:
        return len(self.trials) > len(self._specs)

    def _trials(self) -> Iterator[ModelTrial]:
        trained = self._trained_configs()
        for config in trained:
            for name, spec in self._specs.items():
                if spec.entry.trainable:
                    yield from self._at_each_order(name, spec, config)
        last = trained[-1].training if trained else None
        blank = last and Training(None, NO_IDS, NO_IDS, last.size)
        for config in (config._replace(training=blank) for config in self._configs):
            for name, spec in self._specs.items():
                if spec.model and not config.reading:  # it does the same under every tokenizer
                    yield ModelTrial(name, spec.model, config, config.frozen or spec.is_loaded)
                elif not spec.model and not (blank and spec.entry.trainable):
                    yield from self._at_each_order(name, spec, config)

    def _at_each_order(self, name: str, spec: ModelSpec, config: RunConfig) -> Iterator[ModelTrial]:
        """A predictor is spared an option that only the others can take."""
        options, entry, training = self.options, spec.entry, config.training
        schemes = [(order, options.contexts) for order in options.orders or (None,)]
        if entry.own_contexts or (not entry.max_order and 0 in options.orders[:-1]):
            schemes = [(None, None)]
        elif 0 in options.orders[:-1]:  # where the other orders take the contexts
            schemes[0] = (0, None)
        tokenizer = self.documents.tokenizers[config.reading]
        numbering = Numbering(self.documents.sizes[config.reading], config.has_records)
        ids = training.ids if training else NO_IDS
        if config.is_closed:
            if not len(ids):
                raise ValueError(f"--alphabet train needs a text that {name} learns from: --train")
            numbering = numbering.closed(distinct(ids), tokenizer)
        is_arbitrary = tokenizer.is_open or config.is_closed
        is_exchangeable = entry.from_counts or entry.exchangeable
        numbering = numbering._replace(is_scrambled=is_arbitrary and not is_exchangeable)
        frozen, coded = options.frozen and bool(len(ids)), options.coded and entry.codes
        for scheme in schemes:
            model = PredictorModel(spec.predictor, *scheme, tokenizer, numbering, ids)
            yield ModelTrial(name, model, config, frozen, coded)

    def _trained_configs(self) -> list[RunConfig]:
        names: Counter[str] = Counter()
        texts: dict[str, list[Document]] = {}
        for text in self.documents.untrained:
            names[name := text_name(text)] += 1
            texts[name if names[name] == 1 else f"{name} #{names[name]}"] = [
                each._replace(batches=[Batch(each.ids())])
                for each in self.documents.open(text, is_training=True)
            ]
        lengths = {name: len(documents[0].ids()) for name, documents in texts.items()}
        sizes, longest = self.options.sizes, max(lengths.values(), default=0)
        for name, length in lengths.items():
            if sizes and length < sizes[-1]:
                message = f"has only {length:,} tokens, so larger --train-sizes are the whole text"
                warnings.warn(f"{name} {message}", stacklevel=2)
        return [
            config._replace(training=_training(name, documents, config.reading, size))
            for size in sorted({min(size, longest) for size in sizes}) or (None,)
            for config in self._configs
            for name, documents in texts.items()
        ]


def _training(name: str, documents: list[Document], index: int, size: int | None) -> Training:
    """A size is in the first tokenizer's tokens, and the others learn from the same stretch."""
    document, length, offsets = documents[index], size, documents[0].offsets
    if size is not None and offsets is not None and document.offsets is not None and index:
        cut = offsets[min(size, len(offsets) - 1)]
        length = max(int(np.searchsorted(document.offsets, cut)), 1)
    ids = document.ids()[:length]
    return Training(name, ids, distinct(ids), size, per_byte.primer(document, ids))


def _named(specs: Sequence[Spec], options: StudyOptions) -> dict[str, ModelSpec]:
    """Each model once, if some model takes each option."""
    chosen: dict[str, ModelSpec] = {}
    for given in specs:
        spec = ModelSpec.of(given)
        if (name := spec.name) in chosen and not isinstance(given, str):  # two of one class
            name = f"{name} #{len(chosen) + 1}"
        chosen.setdefault(name, spec)
    entries, first = [spec.entry for spec in chosen.values()], next(iter(chosen))
    if (any(options.orders) or options.contexts) and all(x.own_contexts for x in entries):
        raise ValueError(f"{first} takes no --order or --contexts: it has contexts of its own")
    if options.trainings and not any(entry.trainable for entry in entries):
        raise ValueError(f"{first} takes no --train: it cannot learn from another text")
    if options.coded and not any(entry.codes for entry in entries):
        raise ValueError(f"{first} takes no --coded: it measures a text, but does not code its ids")
    if options.frozen and not options.trainings and not all(x.model for x in chosen.values()):
        raise ValueError("--frozen needs a text to learn from: give --train")
    for spec in chosen.values():  # before any training text is read
        if not spec.entry.own_contexts and len(options.orders) < 2:
            parse_settings(spec.predictor, max(options.orders, default=None), options.contexts)
    return chosen


def _record_options(
    texts: Sequence[Text], loaded: list[Model], options: StudyOptions
) -> RecordOptions | None:
    """Texts are records if that is asked for, for a loaded model, or if one has nothing else."""
    is_asked = options.records is not None or options.field is not None or options.skip_bad
    if not (is_asked or loaded or any(map(_has_only_records, texts))):
        return None
    records = RecordOptions(options.records, options.field, options.encoding)
    records.check()
    if loaded:
        records = records._replace(usual_kind=loaded[0].records, usual_field=loaded[0].field)
    return records._replace(skip_bad=options.skip_bad)


def _has_only_records(text: Text) -> bool:
    return isinstance(text, HeldRecords) or (
        not isinstance(text, np.ndarray) and needs_records(text)
    )


def _tokenizers(texts: list[Text], loaded: list[Model], options: StudyOptions) -> list[Tokenizer]:
    """By default the texts' own recipe, or else the tokenizer that the `loaded` models share."""
    recipes = set(map(default_tokenizer, texts))
    names = options.tokenizers or [recipes.pop() if len(recipes) == 1 else "words"]
    own = {(model.tokenizer.name, model.tokenizer.lowercase) for model in loaded}
    if len(own) == 1 and names == [min(own)[0] if options.tokenizers else "words"]:
        tokenizer = loaded[0].tokenizer.copy()
        return [tokenizer.with_lowercase(options.lowercase or tokenizer.lowercase)]
    tokenizers = list(map(new_tokenizer, names))
    return [
        each.with_lowercase(options.lowercase and (len(names) == 1 or each.reads != "bytes"))
        for each in tokenizers
    ]
