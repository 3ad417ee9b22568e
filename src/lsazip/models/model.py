"""What every model offers, and what it gives back. Importing it loads no numpy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from lsazip.ngrams.checks import check_texts, not_a_record, refuse_table
from lsazip.ngrams.layout import END, SEPARATOR, TOTALS, UNKNOWN
from lsazip.shown import Shown

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lsazip._core.lookup.speller import Speller
    from lsazip.models.meter import MeterOptions, TextMeter
    from lsazip.models.spans import Spans
    from lsazip.ngrams.layout import NgramFile
    from lsazip.profile import Floats
    from lsazip.tokenizers.tokenizer import Tokenizer

_CHUNK = 4096  # records between chances for Ctrl-C


class _TokenScore(NamedTuple):
    token: str
    bits: float
    ngram: int | None  # the length of the longest n-gram that matched, this token included
    unseen: bool


class TokenScore(_TokenScore):
    """It unpacks as four values, and has `layout_bits` as an attribute only."""

    __slots__ = ()
    layout_bits = 0.0


class _WithLayout(TokenScore):
    """Each has a `layout_bits` of its own."""


class Surprisal(list[tuple[str, float]], Shown):
    """Tokens with their bits, which a notebook shows as shaded text."""


class Model(ABC):
    """Gives each token of a text its probability. The caller holds the state, as in KenLM.

    Every record starts afresh, and ends with the token "</s>", which is paid for and counted.
    A new kind of model needs a `name` and the abstract members, and overrides `spans` for speed.
    """

    name: str
    order: int | None = None
    contexts: str | None = None
    alphabet: int | None = None
    records, field = "lines", "text"  # how its training files were read
    # A model that spells what it lacks finds names dear. A record's cost caps each token at this.
    most_token_bits: float | None = None
    prose_cost: float | None = None  # above which `filter` drops a record, unless told otherwise
    reads_text = True  # or else it takes the ids of whichever tokenizer a run has

    @property
    @abstractmethod
    def tokenizer(self) -> Tokenizer: ...

    @property
    @abstractmethod
    def words(self) -> Sequence[str]:
        """The tokens that it knows, from "</s>" on. "<unk>" stands for all others, if it is one."""

    @abstractmethod
    def start(self, text: str = "") -> Any:
        """The state of a record that begins with `text`."""

    @abstractmethod
    def step(self, state: Any, word: str) -> tuple[Any, float]:
        """The state after a token, and the token's bits. `state` does not change."""

    @abstractmethod
    def distribution(self, state: Any) -> Floats:
        """The probability that each of `words` comes next."""

    @property
    def spells(self) -> bool:
        """Whether its bits restore the text, with every spelling and all the white space."""
        return False

    def spans(self, texts: list[str], *, ended: bool = True, adapt: bool = False) -> Spans:
        """Score many texts, each from the start. If they are `ended`, each pays for "</s>".

        With `adapt`, a model that can learn from a text as it reads it does so.
        """
        import numpy as np

        from lsazip.models.spans import Spans
        from lsazip.tokenizers.tokenizer import END as END_ID

        tokenizer, known = self.tokenizer.copy(), set(self.words)
        ids, starts = tokenizer.locate(texts)
        bits, unseen, state = np.empty(len(ids)), np.empty(len(ids), bool), self.start()
        for place, id in enumerate(ids.tolist()):
            word = END if id == END_ID else tokenizer.word(id)
            state, bits[place] = self.step(state, word)
            state, unseen[place] = self.start() if id == END_ID else state, word not in known
        spans = Spans(tokenizer, ids, starts, bits, unseen=unseen)
        return spans if ended else spans.without_ends()

    def unpaid(self, texts: list[str], spans: Spans) -> Floats:
        """What lies between the bits of `spans` and a code for their texts: see `unpaid.PARTS`."""
        import numpy as np

        from lsazip.models.unpaid import PARTS, unpaid

        if self.spells:
            return np.zeros((len(PARTS), len(spans.ids)))
        return unpaid(texts, spans, self._speller, self._shared_bits)

    def quick_text_bits(self, texts: list[str]) -> tuple[NDArray[np.void], Floats] | None:
        """The `totals`, and each record's bits with all that is `unpaid`, if it can find those
        without `spans`. They are NaN for any record that it leaves out."""
        return None

    def fresh_starts(self, text: str) -> Iterable[int]:
        """Places in a long text at which it starts afresh, whatever follows them."""
        return ()

    def meter(self, options: MeterOptions) -> TextMeter:
        """What adds up the cost of one text for `measure`."""
        from lsazip.models.meter import TextMeter

        return TextMeter(options, self.spells)

    def ngram_file(self) -> NgramFile:
        """Its table of n-grams, for what needs more than probabilities."""
        raise ValueError(f"{self.name} has no n-grams")

    def check(self) -> None:  # noqa: B027
        """Fail now if it is loaded only on first use, and cannot be."""

    def release(self) -> None:  # noqa: B027
        """Free whatever it can make again."""

    _shared_bits = 0.0  # what an unseen token pays for being one of many that "<unk>" stands for

    @cached_property
    def _speller(self) -> Speller:
        from lsazip._core.lookup.speller import Speller

        return Speller(*self._joined_words())

    def _joined_words(self) -> tuple[bytes | memoryview, int]:
        """Its `words` in UTF-8, with a `SEPARATOR` between them, and their number."""
        words = [word.encode("utf-8", "surrogatepass") for word in self.words]
        return SEPARATOR.join(words), len(words)

    def _totals(self, texts: list[str]) -> NDArray[np.void]:
        check_texts(texts)
        return self.spans(texts).totals()

    def totals(self, texts: Iterable[str]) -> NDArray[np.void]:
        """The `bits`, `tokens` and `unseen` tokens of each record, as a structured array."""
        import numpy as np

        if isinstance(texts, str | bytes):
            raise TypeError("this takes many records: use score or perplexity for one")
        refuse_table(texts)
        listed = texts.tolist() if hasattr(texts, "tolist") else list(texts)
        totals = bytearray()  # numpy would copy them field by field
        try:
            for start in range(0, len(listed), _CHUNK):
                totals += self._totals(listed[start : start + _CHUNK]).tobytes()
        except TypeError:
            for place, text in enumerate(listed):
                if not isinstance(text, str):
                    raise not_a_record(text, place) from None
            raise
        return np.frombuffer(totals, TOTALS)

    def for_threshold(self, max_cost: float) -> Model:
        """A model whose `capped_totals` may be quicker, for they need only be on the right side
        of `max_cost` bits a token."""
        return self

    def capped_totals(self, texts: list[str]) -> tuple[NDArray[np.void], Floats]:
        """The `totals`, and each record's bits under `most_token_bits`."""
        totals = self.totals(texts)
        return totals, totals["bits"]

    def score(self, text: str) -> float:
        """The bits of one record."""
        return float(self._totals([text])["bits"][0])

    def score_many(self, texts: Iterable[str]) -> Floats:
        """The bits of each record of a list, an array or a pandas Series."""
        return self.totals(texts)["bits"].copy()

    def perplexity(self, text: str) -> float:
        bits, tokens, _ = self._totals([text])[0].item()
        return perplexity(bits, tokens)

    def token_scores(self, text: str) -> list[TokenScore]:
        """Each token of one record, with its bits, its n-gram's length, and if it was unseen."""
        tokens, spans = self._spelled(text)
        size = len(tokens)
        ngrams = [None] * size if spans.ngrams is None else spans.ngrams.tolist()
        unseen = [False] * size if spans.unseen is None else spans.unseen.tolist()
        kind = TokenScore if spans.layout_bits is None else _WithLayout
        scores = list(map(kind, tokens, spans.bits.tolist(), ngrams, unseen))
        if spans.layout_bits is not None:
            for score, bits in zip(scores, spans.layout_bits.tolist(), strict=True):
                score.layout_bits = bits
        return scores

    def surprisal(self, text: str) -> Surprisal:
        """Each token of one record with its own bits, which no later token changes."""
        tokens, spans = self._spelled(text)
        return Surprisal(zip(tokens, spans.bits.tolist(), strict=True))

    def _spelled(self, text: str) -> tuple[list[str], Spans]:
        check_texts([text])
        spans = self.spans([text])
        return [*spans.tokenizer.spell(spans.ids[:-1]), END], spans

    def top(self, text: str = "", k: int = 10) -> list[tuple[str, float]]:
        """The `k` likeliest tokens to follow `text`, with their bits."""
        import numpy as np

        if k < 0:
            raise ValueError(f"k must not be negative, not {k}")
        chances, words = self.distribution(self.start(text)), self.words
        ids = np.argpartition(-chances, min(k, len(chances) - 1))[:k]
        ids = ids[np.lexsort((ids, -chances[ids]))]
        with np.errstate(divide="ignore"):
            bits = -np.log2(chances[ids])
        return [(words[id], cost) for id, cost in zip(ids, bits.tolist(), strict=True)]

    def sample(self, text: str = "", max_tokens: int = 100, seed: int | None = None) -> str:
        """Draw the rest of a record that begins with `text`, from the words that it knows."""
        import numpy as np

        random, state, words = np.random.default_rng(seed), self.start(text), self.words
        drawn: list[str] = []
        while len(drawn) < max_tokens:
            chances = self.distribution(state)
            chances[1] *= words[1] != UNKNOWN
            sums = chances.cumsum()
            id = int(sums.searchsorted(random.random() * sums[-1], "right"))
            if id in (0, len(sums)):
                break
            drawn.append(words[id])
            state, _ = self.step(state, words[id])
        return self.tokenizer.join(drawn)


def perplexity(bits: float, tokens: int) -> float:
    return 2 ** (bits / tokens) if bits < 1024 * tokens else float("inf")
