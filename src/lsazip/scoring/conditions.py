"""What `measure` and `compare` share: how texts are read, and what models start from."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from lsazip.models.registry import entry_of
from lsazip.models.settings import MAX_ALPHABET, in_range
from lsazip.scoring.prefixes import Row, Scorer, checked_batches, checked_prefixes
from lsazip.text.batches import Batch, TokenReader, join_ids
from lsazip.text.folders import Text
from lsazip.text.tokens import new_vocabulary
from lsazip.text.vocabulary import Ids

if TYPE_CHECKING:
    from lsazip import Rule


class Conditions:
    """Checks the options, and only then reads the training text."""

    def __init__(
        self,
        predictors: Iterable[str | Rule],
        *,
        order: int | None,
        contexts: str | None,
        alphabet: int | None,
        tokens: str,
        lowercase: bool,
        encoding: str | None,
        prefixes: Iterable[int] | None,
        coded: bool,
        train: Text | None,
        frozen: bool,
    ) -> None:
        if frozen and train is None:
            raise ValueError("--frozen needs a text to learn from: give --train")
        if frozen and coded:
            raise ValueError("--coded cannot go with --frozen: the coder always adapts")
        self.prefixes = checked_prefixes(prefixes)
        self.limit = self.prefixes[-1] if self.prefixes else None
        self._vocabulary = new_vocabulary(tokens)
        self._lowercase, self._encoding = lowercase, encoding
        alphabet = self._vocabulary.alphabet if alphabet is None else alphabet
        if alphabet is None:
            raise ValueError("--tokens ids needs --alphabet, the number of possible ids")
        self.alphabet = in_range("--alphabet", alphabet, 1, MAX_ALPHABET)

        blanks = _blank_scorers(list(predictors), self.alphabet, order, contexts)
        models = [blank.untrained() for blank in blanks]
        self._shared: Row = {"tokenizer": self._vocabulary.name, "lowercase": lowercase}
        self._training: Row = {}
        train_ids = None
        if train is not None:
            reader = TokenReader(train, self._vocabulary, lowercase=lowercase, encoding=encoding)
            batches = checked_batches((batch.ids for batch in reader), reader.name, self.alphabet)
            train_ids = join_ids(list(batches))
            self._training = {
                "train": reader.name,
                "train_tokens": len(train_ids),
                "frozen": frozen,
            }

        self.scorers: dict[str, Scorer] = {}
        self._model_columns: dict[str, Row] = {}
        for blank, model in zip(blanks, models, strict=True):
            name = model.name
            if name in self.scorers:
                if isinstance(blank.predictor, str):
                    continue
                name = f"{name} #{len(self.scorers) + 1}"  # two instances of a user's rule
            self.scorers[name] = replace(
                blank, prefixes=self.prefixes, coded=coded, train=train_ids, frozen=frozen
            )
            self._model_columns[name] = {"order": model.order, "contexts": model.contexts}

    def reader(self, text: Text, locate: bool = False) -> TokenReader:
        """Each text is numbered on its own, after the training text."""
        return TokenReader(
            text,
            self._vocabulary.copy(),
            lowercase=self._lowercase,
            encoding=self._encoding,
            locate=locate,
        )

    def ids(self, batches: Iterable[Batch], name: str) -> Iterator[Ids]:
        return checked_batches((batch.ids for batch in batches), name, self.alphabet, self.limit)

    def label(self, rows: list[Row], file: str, encoding: str | None, predictor: str) -> list[Row]:
        """`rows` with the columns that say what was measured."""
        head = {"file": file, "predictor": predictor, **self._model_columns[predictor]}
        tail = {"unit": "bits", **self._shared, "encoding": encoding, **self._training}
        return [{**head, "alphabet": self.alphabet, **row, **tail} for row in rows]

    def warn_if_short(self, name: str, length: int) -> None:
        if self.limit is not None and length < self.limit:
            message = f"{name} has only {length:,} tokens, so longer prefixes are the whole text"
            warnings.warn(message, stacklevel=3)


def _blank_scorers(
    specs: list[str | Rule], alphabet: int, order: int | None, contexts: str | None
) -> list[Scorer]:
    """One with contexts of its own keeps them beside others. Alone, it refuses the options."""
    has_own = [entry_of(spec).own_contexts for spec in specs]
    return [
        Scorer(spec, alphabet)
        if own and not all(has_own)
        else Scorer(spec, alphabet, order, contexts)
        for spec, own in zip(specs, has_own, strict=True)
    ]
