"""The trials of a run: each predictor at each order, tokenizer, training text and its size."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from lsazip.scoring.contenders import Contender, Spec, choose_contenders
from lsazip.scoring.documents import Documents
from lsazip.scoring.options import Options
from lsazip.scoring.scores import different
from lsazip.scoring.terms import Terms, Training
from lsazip.text.batches import Batch, text_name
from lsazip.text.folders import Text
from lsazip.text.in_memory import HeldRecords, TokenList
from lsazip.text.reading import Held, open_bytes
from lsazip.text.tokens import default_tokenizer
from lsazip.tokenizers.arrays import NO_IDS, Ids, Places, join_ids

if TYPE_CHECKING:
    from lsazip.scoring.per_byte import Placed
    from lsazip.text.records import RecordOptions


class Setting(NamedTuple):
    """What the trials of one tokenizer and one amount of training share."""

    tokenizer: int  # an index into `Study.documents`
    terms: Terms
    primer: Placed | None = None  # the start of the training text, for figures per byte


class Trial(NamedTuple):
    setting: Setting
    contender: Contender


class _Read(NamedTuple):
    """A training text under one tokenizer. The last two are for figures per byte."""

    ids: Ids
    offsets: Places | None = None
    primer: Placed | None = None


class Study:
    """Making one checks the options and reads the training texts. `unread` gives the others.

    `trials` are in the order of their rows, with the largest training last.
    """

    def __init__(self, texts: Sequence[Text], specs: Sequence[Spec], options: Options) -> None:
        self.options, self.unread = options, iter(texts)
        self._records = _record_format([*texts, *options.trainings], options)
        untrained, recipes = iter(options.trainings), set(map(default_tokenizer, texts))
        self.documents = [
            Documents(tokenizer, options, self._records, untrained, self.unread)
            for tokenizer in options.tokenizers or [recipes.pop() if len(recipes) == 1 else "words"]
        ]
        self._contenders = [
            choose_contenders(specs, options, each.terms.alphabet) for each in self.documents
        ]
        self.trials = list(self._trials(untrained))

    @property
    def is_sweep(self) -> bool:
        return len(self.trials) > len({trial.contender.name for trial in self.trials})

    def hold(self, text: Text, is_training: bool = False) -> Held:
        """The text in memory, so that it is read once, as standard input demands."""
        if isinstance(text, np.ndarray):
            raise ValueError("baselines and bits per byte need a text, not an array of ids")
        if records := self._records:
            from lsazip.text.batches import hold_records

            if isinstance(text, HeldRecords):
                return text
            if not isinstance(text, TokenList):
                return hold_records(text, records.for_training(text) if is_training else records)
        if isinstance(text, Held):
            return text
        with open_bytes(text) as stream:
            return Held(text_name(text), stream.read())

    def _trials(self, untrained: Iterator[Text]) -> Iterator[Trial]:
        settings = self._trained_settings(untrained)
        for setting in settings:
            yield from (Trial(setting, x) for x in self._contenders[setting.tokenizer] if x.trains)
        blank = None
        if settings:
            size = cast(Training, settings[-1].terms.training).size
            blank = Training(None, NO_IDS, NO_IDS, self.options.frozen, size)
        for index, documents in enumerate(self.documents):
            setting = Setting(index, documents.terms._replace(training=blank))
            for contender in self._contenders[index]:
                # What reads the text itself does the same under every tokenizer.
                if not (blank and contender.trains) and not (index and contender.needs_text):
                    yield Trial(setting, contender)

    def _trained_settings(self, untrained: Iterator[Text]) -> list[Setting]:
        names: Counter[str] = Counter()
        texts = {}
        for text in untrained:
            names[name := text_name(text)] += 1
            texts[name if names[name] == 1 else f"{name} #{names[name]}"] = self._read(text)
        if not texts:
            return []
        lengths = {name: len(reads[0].ids) for name, reads in texts.items()}
        sizes = self.options.sizes
        for name, length in lengths.items():
            if sizes and length < sizes[-1]:
                message = f"has only {length:,} tokens, so larger --train-sizes are the whole text"
                warnings.warn(f"{name} {message}", stacklevel=2)
        return [
            self._setting(index, name, reads, size)
            for size in sorted({min(size, max(lengths.values())) for size in sizes}) or (None,)
            for index in range(len(self.documents))
            for name, reads in texts.items()
        ]

    def _read(self, text: Text) -> list[_Read]:
        if not self.options.by_byte:
            batches = self.documents[0].open_training(text, locate=False).batches
            return [_Read(join_ids([batch.ids for batch in batches]))]
        from lsazip.scoring.per_byte import MOST_PRIMER_TOKENS, offsets_of, placed
        from lsazip.text.original import Original

        source = self.hold(text, is_training=True)
        original, reads = Original(source, self.options.encoding), []
        for documents in self.documents:
            found = documents.open_training(source, locate=True).batches
            ids, offsets = offsets_of([Batch(each.ids, each.offsets) for each in found], original)
            head = ids[:MOST_PRIMER_TOKENS], offsets[: MOST_PRIMER_TOKENS + 1]
            is_lossless = documents.vocabulary.reads == "bytes"
            reads.append(_Read(ids, offsets, None if is_lossless else placed(original, *head)))
        return reads

    def _setting(self, index: int, name: str, reads: list[_Read], size: int | None) -> Setting:
        """A size is in the first tokenizer's tokens, and the others learn from the same text."""
        (ids, offsets, primer), first, length = reads[index], reads[0], size
        if size is not None and index:
            assert offsets is not None and first.offsets is not None
            cut = first.offsets[min(size, len(first.ids))]
            length = max(int(np.searchsorted(offsets, cut)), 1)
        ids = ids[:length]
        training = Training(name, ids, np.sort(different(ids)), self.options.frozen, size)
        terms = self.documents[index].terms._replace(training=training)
        return Setting(index, terms, primer.head(len(ids)) if primer else None)


def _record_format(texts: Sequence[Text], options: Options) -> RecordOptions | None:
    """Texts are records only if that is asked for, or if one is a Series."""
    is_asked = options.records is not None or options.field is not None
    if not is_asked and not any(isinstance(text, HeldRecords) for text in texts):
        return None
    from lsazip.text.records import RecordOptions

    if options.coded:
        raise ValueError("--coded cannot go with records: the coder takes one unbroken text")
    format = RecordOptions(options.records, options.field, options.encoding)
    format.check()
    return format
