"""From records to the file of a language model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from lsazip._core.lookup.trie import LONGEST
from lsazip.errors import InputError
from lsazip.ngrams.layout import stored_tokens
from lsazip.predictors.factory import python_rule
from lsazip.predictors.registry import entry_of, names_with, parse_settings
from lsazip.predictors.rule import Rule
from lsazip.predictors.settings import in_range
from lsazip.text.records import RecordOptions
from lsazip.tokenizers.table import model_tokenizer
from lsazip.training.ngrams.counting import count_ngrams
from lsazip.training.ngrams.sources import NumberedTexts, TrainingReader
from lsazip.training.ngrams.storing import store, tokenizer_settings
from lsazip.training.ngrams.stream import IdStream
from lsazip.training.ngrams.weighing import engine_of, weigh_levels
from lsazip.training.ngrams.word_lists import WordsOrFile, listed_words
from lsazip.training.ngrams.workspace import Stages, Workspace

_MOST_COUNT = 2**32


class Trainer:
    """Checks the options when it is made, before any text is read."""

    def __init__(
        self,
        workspace: Workspace,
        options: RecordOptions,
        tokens: str,
        lowercase: bool,
        predictor: str | Rule,
        order: int,
        *,
        alphabet: int | None,
        min_count: int,
        vocabulary: WordsOrFile | None,
        prune: int | Sequence[int],
        quantize: bool,
    ) -> None:
        self._workspace, self._quantize = workspace, bool(quantize)
        self._tokenizer = model_tokenizer(stored_tokens(tokens), lowercase)
        options = options._replace(usual_kind=self._tokenizer.records or options.usual_kind)
        self.reader = TrainingReader(options, workspace)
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
        if vocabulary is not None and self._min_count > 1:
            raise ValueError("--vocabulary fixes the words, so it takes no --min-count")
        self._listed = (
            None
            if vocabulary is None
            else listed_words(vocabulary, self._tokenizer, options.encoding)
        )

    def write(self, batches: Iterable[NumberedTexts], stages: Stages, file: BinaryIO) -> None:
        workspace, tokenizer = self._workspace, self._tokenizer
        with stages("Reading", None) as advance:
            stream = IdStream(batches, tokenizer, workspace, advance, self._min_count, self._listed)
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
            **self.reader.settings(),
            **tokenizer_settings(tokenizer),
            "min_count": self._min_count,
            "prune": self._thresholds,
            "quantized": self._quantize,
            "trained_records": stream.n_records,
            "trained_tokens": len(stream),
            "unseen_bits": round(math.log2(n_unknown), 9),
            "backs_off": False,
        }
        with stages("Writing", None):
            store(file, settings, stream.words.arrays | tokenizer.arrays(), levels, workspace)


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
