"""A stored n-gram model. Loading one and scoring ASCII with it need no numpy."""

from __future__ import annotations

import os
from array import array
from collections.abc import Sized
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from lsazip._core.lookup.scanner import Scanner
from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip.models.model import Model, Surprisal, TokenScore
from lsazip.ngrams.checks import check_texts
from lsazip.ngrams.layout import END, START, TOTALS, UNKNOWN, NgramFile
from lsazip.priors.prior import Prior, refuse_other_kind

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lsazip.models.spans import Spans
    from lsazip.profile import Floats
    from lsazip.tokenizers.arrays import Ids, Places
    from lsazip.tokenizers.tokenizer import Tokenizer

NgramState = tuple[int, ...]
_SHORT_RECORD = 256  # characters, below which lists are quicker than arrays

_token_score = partial(tuple.__new__, TokenScore)  # as `_make`, without its call into Python


class _LazyTokenizer:
    """Stands for a model's `Tokenizer`, whose imports take longer than loading the model."""

    def __init__(self, file: NgramFile) -> None:
        self._damaged, self._recipe = (
            file.prior.damaged,
            (file.tokens, file.lowercase, file.definition),
        )

    @cached_property
    def real(self) -> Tokenizer:
        from lsazip.tokenizers.table import model_tokenizer

        try:
            return model_tokenizer(*self._recipe)
        except ValueError as error:
            raise self._damaged(f"its tokenizer is unknown ({error})") from None

    def traits(self, char: str) -> tuple[int, bool]:
        try:
            return self.real.traits(char)
        except NotImplementedError:
            raise self._damaged("its tokenizer does not fit its arrays") from None

    def clean(self, text: str) -> str:
        return self.real.scannable(text)


class LanguageModel(NgramFile, Model):
    """An n-gram model from `lsazip.train` or `lsazip.load`: strings go in, and bits come out.

    It never changes, so threads may share it. `settings` says how it was made.
    """

    order: int

    def __init__(self, prior: Prior) -> None:
        super().__init__(prior)
        self.records = prior.setting("records", str)
        self.field = str(self.settings.get("field") or self.field)
        self._tokenizer, self._scanner = _LazyTokenizer(self), None
        if traits := bytes(prior.arrays.get("traits", b"")):
            try:
                self._scanner = Scanner(self.trie, self.index, self._tokenizer, traits)
            except ValueError as error:
                raise prior.damaged(str(error)) from None
            self.score = self._scanner.score  # type: ignore[method-assign]
        self.order, self._shared_bits = self.trie.longest - 1, self.trie.unknown_bits
        prior.guard(self)

    def __repr__(self) -> str:
        return f"<lsazip.LanguageModel of order {self.order}, {self.trie.n_words - 2:,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return LanguageModel, (self.prior,)

    def __contains__(self, word: object) -> bool:
        self.prior.check_unchanged()
        return isinstance(word, str) and (word == END or self.index.id(word) != UNKNOWN_WORD)

    def ngram_file(self) -> LanguageModel:
        return self

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """As ARPA if the name ends in .arpa, .arpa.gz or .lm. A dictionary or a prior that is
        there stays, unless `overwrite` is given."""
        from lsazip.ngrams.arpa_format import is_arpa_name
        from lsazip.ngrams.arpa_writing import save_arpa

        if not overwrite:
            refuse_other_kind(path, self.prior.kind)
        if is_arpa_name(path):
            save_arpa(self, path)
        else:
            self.prior.save(path, overwrite=True)

    def prune(
        self,
        size: int | None = None,
        *,
        ngrams: int | None = None,
        threshold: float | None = None,
        quantize: bool = False,
        memlimit: int | None = None,
        temp_dir: str | os.PathLike[str] | None = None,
    ) -> LanguageModel:
        """A model without the n-grams that matter least. Give its `size` in bytes, its number of
        `ngrams`, or the `threshold` of relative entropy. The options are those of `lsazip prune`.
        """
        from lsazip.training.ngrams.opening import streamed
        from lsazip.training.ngrams.prune_targets import PruneTarget
        from lsazip.training.ngrams.pruning import write_pruned
        from lsazip.training.ngrams.storing import mapped
        from lsazip.training.ngrams.workspace import Workspace

        target = PruneTarget(size, ngrams, threshold)
        with Workspace(memlimit, temp_dir) as workspace:
            whole = streamed(self, workspace)
            build = partial(write_pruned, whole, target, bool(quantize), workspace)
            pruned = mapped(build, workspace)
        pruned.barriers = self.prior.barriers
        return LanguageModel(pruned)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer.real

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, after "</s>" and "<unk>"."""
        return self.spellings()

    def _joined_words(self) -> tuple[memoryview, int]:
        return self.prior.array("spellings", "B"), self.trie.n_words

    def spans(self, texts: list[str], *, ended: bool = True, adapt: bool = False) -> Spans:
        tokenizer = self.tokenizer.copy()
        spans = self._spans(tokenizer, *tokenizer.locate(texts))
        return spans if ended else spans.without_ends()

    def _totals(self, texts: list[str]) -> NDArray[np.void]:
        import numpy as np

        self.prior.check_unchanged()
        if self._scanner:
            return np.frombuffer(self._scanner.score_many(texts), TOTALS)
        check_texts(texts)
        if len(texts) == 1 and len(texts[0]) < _SHORT_RECORD:
            ids = array("I", [BOUNDARY, *self._ids(texts[0]), BOUNDARY])
            [bits] = np.add.reduceat(self._score_ids(ids)[0], [1])
            return np.array([(bits, len(ids) - 1, ids.count(UNKNOWN_WORD))], TOTALS)
        tokenizer = self.tokenizer.copy()  # it is quicker if it need not say where tokens start
        return self._spans(tokenizer, tokenizer.ended_ids(texts), np.empty(0, np.int64)).totals()

    def quick_text_bits(self, texts: list[str]) -> tuple[NDArray[np.void], Floats] | None:
        import numpy as np

        from lsazip.models.unpaid import spacing

        if self._scanner is None:
            return None
        found, unpaid = self._scanner.price_many(texts, self._speller, spacing(), self.lowercase)
        totals = np.frombuffer(found, TOTALS)
        return totals, totals["bits"] + np.frombuffer(unpaid)

    def _spans(self, tokenizer: Tokenizer, ids: Ids, starts: Places) -> Spans:
        import numpy as np

        from lsazip.models.spans import Spans
        from lsazip.tokenizers.arrays import renumbered

        types, numbers = renumbered(ids)
        known = np.array([*map(self.index.id, tokenizer.spell(types[:-1])), BOUNDARY], np.uint32)
        bits, ngrams = self._score_ids(own := np.insert(known[numbers], 0, BOUNDARY))
        unseen, lengths = own[1:] == UNKNOWN_WORD, np.frombuffer(ngrams, np.uint8)[1:]
        return Spans(tokenizer, ids, starts, np.frombuffer(bits)[1:], None, unseen, lengths)

    def token_scores(self, text: str) -> list[TokenScore]:
        tokens = self._split(text)
        ids = array("I", [BOUNDARY, *map(self.index.id, tokens), BOUNDARY])
        columns = [START, *tokens, END], *self._score_ids(ids), map(UNKNOWN_WORD.__eq__, ids)
        return list(map(_token_score, zip(*columns, strict=True)))[1:]

    def surprisal(self, text: str) -> Surprisal:
        return Surprisal([score[:2] for score in self.token_scores(text)])

    def start(self, text: str = "") -> NgramState:
        """The state of a record that begins with `text`. States are hashable, and two that are
        equal predict alike.
        """
        state: NgramState = (BOUNDARY,)[: self.order]
        for id in self._ids(text)[-self.trie.longest :]:
            state, _ = self.trie.step(state, id)
        return state

    def step(self, state: NgramState, word: str) -> tuple[NgramState, float]:
        """The state after `word`, and the word's bits. The word "</s>" ends the record.

        A token may be spelled as `top` and `surprisal` spell it. Anything else is taken as text.
        """
        id = BOUNDARY if word == END else self.index.id(word)
        if (
            id != UNKNOWN_WORD
            or word == UNKNOWN
            or (not self._scanner and self.tokenizer.is_word(word))
        ):
            return self.trie.step(state, id)
        total = 0.0
        for id in self._ids(word):  # the tokenizer may fold it, or split it
            state, bits = self.trie.step(state, id)
            total += bits
        return state, total

    def distribution(self, state: NgramState) -> NDArray[np.float64]:
        import numpy as np

        chances = np.empty(self.trie.n_words)
        self.trie.distribution(state, chances)
        return chances

    def _ids(self, text: str) -> list[int]:
        return list(map(self.index.id, self._split(text)))

    def _split(self, text: str) -> list[str]:
        if self._scanner:
            return self._scanner.split(text)
        check_texts([text])
        return self.tokenizer.words(text)

    def _score_ids(self, ids: Sized) -> tuple[array[float], bytearray]:
        bits, lengths = array("d", [0]) * len(ids), bytearray(len(ids))
        self.trie.score(ids, bits, lengths)
        return bits, lengths
