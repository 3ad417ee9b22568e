"""A stored n-gram model. Loading one and scoring ASCII with it need no numpy."""

from __future__ import annotations

import os
from array import array
from collections.abc import Sized
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from lsazip._core.lookup.scanner import Scanner
from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip.ngrams.checks import check_texts
from lsazip.ngrams.layout import END, START, UNKNOWN, open_index, open_trie, read_words
from lsazip.ngrams.scores import TOTALS, Scorer, TokenScore
from lsazip.priors.prior import Prior, refuse_other_kind

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lsazip.ngrams.reading import Reading
    from lsazip.tokenizers.tokenizer import Tokenizer

State = tuple[int, ...]

_token_score = partial(tuple.__new__, TokenScore)  # as `_make`, without its call into Python


class _LazyTokenizer:
    """Stands for a model's `Tokenizer`, whose imports take longer than loading the model."""

    def __init__(self, prior: Prior) -> None:
        definition = bytes(prior.arrays.get("tokenizer", b""))
        self._damaged = prior.damaged
        self._recipe = prior.setting("tokens", str), prior.setting("lowercase", bool), definition
        if (":" in self._recipe[0]) != bool(definition):
            raise ValueError("its tokenizer is missing")  # a file must never make us fetch one

    @cached_property
    def real(self) -> Tokenizer:
        from lsazip.tokenizers.table import model_tokenizer

        try:
            return model_tokenizer(*self._recipe)
        except ValueError as error:
            raise self._damaged(f"its tokenizer is unknown ({error})") from None

    def traits(self, char: str) -> tuple[int, bool]:
        return self.real.traits(char)

    def clean(self, text: str) -> str:
        return self.real.scannable(text)


class LanguageModel(Scorer):
    """An n-gram model from `lsazip.train` or `lsazip.load`: strings go in, and bits come out.

    It never changes, so threads may share it. `settings` says how it was made.
    """

    spells = False

    def __init__(self, prior: Prior) -> None:
        self.prior, self.settings = prior, prior.settings
        self.name = os.path.basename(prior.source)  # noqa: PTH119
        self.records = prior.setting("records", str)
        self.field = str(self.settings.get("field") or self.field)
        try:
            self.trie = open_trie(prior)
            self._index = open_index(prior, self.trie.n_words)
            self._tokenizer = _LazyTokenizer(prior)
            self._scanner = None
            if traits := bytes(prior.arrays.get("traits", b"")):
                self._scanner = Scanner(self.trie, self._index, self._tokenizer, traits)
                self.score = self._scanner.score  # type: ignore[method-assign]
        except (ValueError, OverflowError) as error:
            raise prior.damaged(str(error)) from None
        self.order = self.trie.longest - 1
        prior.guard(self)

    def __repr__(self) -> str:
        return f"<lsazip.LanguageModel of order {self.order}, {self.trie.n_words - 2:,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return LanguageModel, (self.prior,)

    def __contains__(self, word: object) -> bool:
        self.prior.check_unchanged()
        return isinstance(word, str) and (word == END or self._index.id(word) != UNKNOWN_WORD)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """As ARPA if the name ends in .arpa or .arpa.gz. A dictionary or a prior that is there
        stays, unless `overwrite` is given."""
        from lsazip.ngrams.arpa_writing import is_arpa_name, save_arpa

        if not overwrite:
            refuse_other_kind(path, self.prior.kind)
        if is_arpa_name(path):
            save_arpa(self, path)
        else:
            self.prior.save(path, overwrite=True)

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, after "</s>" and "<unk>"."""
        self.prior.check_unchanged()
        return read_words(self.prior, self.trie.n_words)

    def _totals(self, texts: list[str]) -> NDArray[np.void]:
        import numpy as np

        if self._scanner:
            return np.frombuffer(self._scanner.score_many(texts), TOTALS)
        check_texts(texts)
        totals, tokenizer = np.zeros(len(texts), TOTALS), self._tokenizer.real
        if texts:
            vocabulary = tokenizer.copy()
            numbers, ends, _ = vocabulary.split_records(texts)
            types, type_of = np.unique(numbers, return_inverse=True)
            ids = np.fromiter(map(self._index.id, vocabulary.spell(types)), np.uint32)
            ids = np.insert(ids[type_of], np.append(0, ends), BOUNDARY)
            totals["tokens"] = np.diff(ends, prepend=0) + 1
            starts = totals["tokens"].cumsum() - totals["tokens"] + 1
            totals["bits"] = np.add.reduceat(self._score_ids(ids)[0], starts)
            totals["unseen"] = np.add.reduceat(ids == UNKNOWN_WORD, starts, dtype=np.int64)
        return totals

    def token_scores(self, text: str) -> list[TokenScore]:
        tokens = self._split(text)
        ids = array("I", [BOUNDARY, *map(self._index.id, tokens), BOUNDARY])
        columns = [START, *tokens, END], *self._score_ids(ids), map(UNKNOWN_WORD.__eq__, ids)
        return list(map(_token_score, zip(*columns, strict=True)))[1:]

    def span_bits(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """For a text of many records, where each token ends and its bits."""
        found = self.read(text)
        return found.ends, found.bits

    def fresh_starts(self, text: str) -> list[int]:
        """Some places between records, for `measure` to cut a long text at."""
        from lsazip.ngrams.reading import between_records

        return between_records(text, self.records)

    def read(self, text: str, spans: list[tuple[int, int]] | None = None) -> Reading:
        """The tokens of the records at `spans`, or of records like those of its training."""
        from lsazip.ngrams.reading import find_records, read

        spans = find_records(text, self.records) if spans is None else spans
        return read(text, spans, self._tokenizer.real, self._index.id, self._score_ids)

    def start(self, text: str = "") -> State:
        """The state of a record that begins with `text`. States are hashable, and two that are
        equal predict alike.
        """
        state: State = (BOUNDARY,)[: self.order]
        for id in self._ids(text)[-self.trie.longest :]:
            state, _ = self.trie.step(state, id)
        return state

    def step(self, state: State, word: str) -> tuple[State, float]:
        """The state after `word`, and the word's bits. The word "</s>" ends the record.

        A token may be spelled as `top` and `surprisal` spell it. Anything else is taken as text.
        """
        id = BOUNDARY if word == END else self._index.id(word)
        if id != UNKNOWN_WORD or word == UNKNOWN or self._is_spelled_word(word):
            return self.trie.step(state, id)
        total = 0.0
        for id in self._ids(word):  # the tokenizer may fold it, or split it
            state, bits = self.trie.step(state, id)
            total += bits
        return state, total

    def top(self, text: str = "", k: int = 10) -> list[tuple[str, float]]:
        """The `k` likeliest tokens to follow `text`, with their bits.

        "<unk>" stands for all the unseen words together.
        """
        import numpy as np

        if k < 0:
            raise ValueError(f"k must not be negative, not {k}")
        chances = self._distribution(self.start(text))
        ids = np.argpartition(-chances, min(k, len(chances) - 1))[:k]
        ids = ids[np.lexsort((ids, -chances[ids]))]
        with np.errstate(divide="ignore"):
            bits = -np.log2(chances[ids])
        return [(self.words[id], cost) for id, cost in zip(ids, bits.tolist(), strict=True)]

    def sample(self, text: str = "", max_tokens: int = 100, seed: int | None = None) -> str:
        """Draw the rest of a record that begins with `text`, from the words that have been seen."""
        import numpy as np

        random, state = np.random.default_rng(seed), self.start(text)
        words: list[str] = []
        while len(words) < max_tokens:
            chances = self._distribution(state)
            chances[UNKNOWN_WORD] = 0
            sums = chances.cumsum()
            id = int(sums.searchsorted(random.random() * sums[-1], "right"))
            if id == BOUNDARY or id == len(sums):
                break
            words.append(self.words[id])
            state, _ = self.trie.step(state, id)
        return self._tokenizer.real.join(words)

    def _distribution(self, state: State) -> NDArray[np.float64]:
        import numpy as np

        chances = np.empty(self.trie.n_words)
        self.trie.distribution(state, chances)
        return chances

    def _ids(self, text: str) -> list[int]:
        return list(map(self._index.id, self._split(text)))

    def _split(self, text: str) -> list[str]:
        if self._scanner:
            return self._scanner.split(text)
        check_texts([text])
        return self._tokenizer.real.words(text)

    def _is_spelled_word(self, word: str) -> bool:
        return not self._scanner and self._tokenizer.real.is_word(word)

    def _score_ids(self, ids: Sized) -> tuple[array[float], bytearray]:
        bits, lengths = array("d", [0]) * len(ids), bytearray(len(ids))
        self.trie.score(ids, bits, lengths)
        return bits, lengths
