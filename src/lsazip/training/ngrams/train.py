"""`lsazip.train`: from records to a language model."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby
from typing import Any, BinaryIO

from lsazip._core.lookup.trie import LONGEST
from lsazip.errors import InputError
from lsazip.models.ngram import LanguageModel
from lsazip.ngrams.checks import not_a_record, refuse_table
from lsazip.predictors.factory import python_rule
from lsazip.predictors.registry import entry_of, names_with, parse_settings
from lsazip.predictors.rule import Rule
from lsazip.predictors.settings import in_range
from lsazip.text.reading import Source
from lsazip.text.records import MAX_RECORD_CHARS, RecordOptions, read_records, text_batches
from lsazip.tokenizers.table import model_tokenizer
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.counting import count_ngrams
from lsazip.training.ngrams.storing import mapped, store
from lsazip.training.ngrams.stream import Records, Stream
from lsazip.training.ngrams.weighing import engine_of, weigh_levels
from lsazip.training.ngrams.workspace import START_BYTES, Workspace

# Called with a description and the amount of work, if known; yields what to call with each amount.
Stages = Callable[[str, int | None], AbstractContextManager[Callable[[int], object]]]

DEFAULT_ORDER = 4
_MOST_COUNT = 2**32
_CHAR_BYTES = 24  # the memory for each character of a record, while it is split


def no_stages(description: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _amount: None)


def train(
    texts: Iterable[str | os.PathLike[str]] | os.PathLike[str],
    order: int = DEFAULT_ORDER,
    predictor: str | Rule = "lsa",
    *,
    tokens: str = "words",
    lowercase: bool = False,
    min_count: int = 1,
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
    `records`, `field` and `encoding` say. The other options are those of `lsazip train`.
    """
    if isinstance(texts, str | bytes) or _are_file_names(texts):
        raise TypeError("train takes a list of records as strings, or files as pathlib.Path")
    refuse_table(texts)
    with Workspace(memlimit, temp_dir) as workspace:
        trainer = Trainer(
            workspace,
            RecordOptions(records, field, encoding),
            model_tokenizer(tokens, lowercase),
            predictor,
            order,
            alphabet=alphabet,
            min_count=min_count,
            prune=prune,
            quantize=quantize,
        )
        return trainer.model(trainer.batches([texts] if isinstance(texts, os.PathLike) else texts))


def _are_file_names(texts: object) -> bool:
    """Which would silently be taken for the text."""
    names = texts if isinstance(texts, list | tuple) else ()
    return bool(names) and all(isinstance(name, str) and _names_a_file(name) for name in names)


def _names_a_file(name: str) -> bool:
    if "." in name[1:] and os.path.isfile(name):  # noqa: PTH113
        return True
    return len(name.strip("./")) > 1 and os.path.isdir(name)  # noqa: PTH112


class Trainer:
    """Checks the options when it is made, before any text is read."""

    def __init__(
        self,
        workspace: Workspace,
        format: RecordOptions,
        tokenizer: Tokenizer,
        predictor: str | Rule,
        order: int,
        *,
        alphabet: int | None,
        min_count: int,
        prune: int | Sequence[int],
        quantize: bool,
    ) -> None:
        format.check()
        longest = min((workspace.memlimit - START_BYTES) // _CHAR_BYTES, MAX_RECORD_CHARS)
        usual_kind = "fasta" if tokenizer.name == "fasta" else format.usual_kind
        self._workspace = workspace
        self._format = format._replace(longest=longest, usual_kind=usual_kind)
        self._tokenizer, self._quantize = tokenizer, bool(quantize)
        if not (entry := entry_of(predictor)).from_counts or not entry.interpolates:
            known = ", ".join(names_with("from_counts", "interpolates"))
            raise ValueError(
                f"train needs a count-based predictor that interpolates: choose from {known}; "
                "others can learn from a text with measure --train"
            )
        if not entry.trainable:
            raise ValueError(f"{predictor} cannot learn from one text to score another")
        order = in_range("--order", order, 0, LONGEST - 1)
        self._settings = parse_settings(predictor, order, alphabet=alphabet)
        self._rule = python_rule(predictor)
        self._min_count = in_range("--min-count", min_count, 1, _MOST_COUNT)
        self._thresholds = _thresholds(prune, order + 1)
        self._kinds: Counter[str | None] = Counter()

    def file_batches(
        self, sources: Iterable[Source], is_output: Callable[[Any], bool] | None = None
    ) -> Iterator[Records]:
        for batch in read_records(sources, self._format, is_output):
            self._kinds[batch.file.kind] += len(batch.texts)
            yield Records(batch.file.name, batch.numbers, batch.texts)

    def batches(self, items: Iterable[Any]) -> Iterator[Records]:
        """Of strings, each of which is a record, and of paths."""
        place = 0
        for kind, group in groupby(items, type):
            if issubclass(kind, os.PathLike):
                paths = list(group)
                yield from self.file_batches(paths)
                place += len(paths)
            elif issubclass(kind, str):
                for texts in text_batches(group):
                    yield Records("", range(place + 1, place + 1 + len(texts)), texts)
                    place += len(texts)
            else:
                raise not_a_record(next(group), place)

    def model(self, batches: Iterable[Records], stages: Stages = no_stages) -> LanguageModel:
        return mapped(lambda file: self.write(batches, file, stages), self._workspace)

    def write(self, batches: Iterable[Records], file: BinaryIO, stages: Stages) -> None:
        workspace = self._workspace
        with stages("Reading", None) as advance:
            stream = Stream(batches, self._tokenizer, self._min_count, workspace, advance)
        n_words = stream.words.size
        alphabet = self._settings.alphabet or n_words
        if alphabet < n_words:
            raise InputError(
                f"--alphabet {alphabet:,} is too small for {n_words - 2:,} words, the end token "
                "and the unknown word: raise it, or leave it out"
            )
        model = self._settings._replace(alphabet=alphabet)
        with stages("Counting", 2 * len(stream)) as advance:
            rule = engine_of(model, self._rule).rule
            counts = count_ngrams(stream, self._thresholds, rule, workspace, advance)
        with stages("Weighing", sum(len(level.ngrams) for level in counts)) as advance:
            levels = weigh_levels(stream, counts, model, self._rule, workspace, advance)
        # The unknown word's probability is shared among all the words that it stands for.
        n_unknown = max(stream.n_folded, 1) + alphabet - n_words
        settings = {
            "predictor": model.predictor,
            "alphabet": alphabet,
            "records": max(
                self._kinds, key=self._kinds.__getitem__, default=self._format.usual_kind
            ),
            "field": self._format.field,
            "min_count": self._min_count,
            "prune": self._thresholds,
            "quantized": self._quantize,
            "trained_records": stream.n_records,
            "trained_tokens": len(stream),
            "unseen_bits": round(math.log2(n_unknown), 9),
            "backs_off": False,
        }
        with stages("Writing", None):
            store(file, settings, self._tokenizer, stream.words, levels, workspace)


def _thresholds(prune: int | Sequence[int], longest: int) -> list[int]:
    """One for each length. As in KenLM, a list starts at 1-grams, and its last number repeats."""
    listed = prune if isinstance(prune, Iterable) else [prune]
    given = [in_range("--prune", count, 0, _MOST_COUNT) for count in listed]
    if len(given) == 1:
        given = [0, *given][:longest]
    if not given or given[0] or given != sorted(given) or len(given) > longest:
        raise ValueError(
            f"--prune takes one count, or up to {longest} that start with 0 and never fall, such "
            "as 0,0,1 (--min-count drops rare words)"
        )
    return given + given[-1:] * (longest - len(given))
