"""The model `english`, and any other prior that `lsazip prior` has trained."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lsazip._core.codecs.english.prior_weights import PriorWeights
from lsazip._core.codecs.english.spans import spans
from lsazip._core.codecs.english.text import EnglishText
from lsazip._core.codecs.english.vocabulary import FIRST_WORD, N_MARKS
from lsazip._core.tokenize.word_table import WordTable
from lsazip.codecs.english.measuring import causal_costs, measuring, pieces, read_whole
from lsazip.codecs.english.prior import KIND, shipped, shipped_weights, weights_of
from lsazip.models.model import Model
from lsazip.models.spans import Spans
from lsazip.ngrams.checks import check_texts
from lsazip.ngrams.layout import TOTALS
from lsazip.priors.prior import Prior
from lsazip.profile import Floats
from lsazip.tokenizers.arrays import Ids, Places, as_lines, lengths, utf8
from lsazip.tokenizers.scanned import Scanned
from lsazip.tokenizers.tokenizer import END, RecordTokens

_SPAN = np.dtype("i8,i8,f8,f8,i8")  # as the core's TokenSpan
_SPAN.names = "start", "end", "bits", "layout_bits", "unseen"
_MARKS = {"“": 1, "”": 2, "‘": 3, "’": 5, "—": 6, "…": 7}  # and their symbols
_MOST_TOKEN_BITS = 16.0  # about what a word costs if it is drawn blindly from the vocabulary
_PROSE_COST = 10.5  # midway between prose that is full of names, and prose with its words shuffled
_CLOSING_QUOTE = 4  # which is typed as the apostrophe is
_LOST_BITS, _LOST_BYTE_BITS = 6, 2

Costs = Callable[[EnglishText], "memoryview[float]"]
_RecordTotals = tuple[float, int, int, float]  # bits, tokens, unseen tokens and capped bits


class PriorTokenizer(Scanned):
    """The tokens that the prior's reader finds, as they are typed."""

    name, normalizes = "english", True

    def __init__(self, weights: PriorWeights) -> None:
        super().__init__()
        self._vocabulary = weights.vocabulary

    def __reduce__(self) -> tuple[Any, ...]:
        return Scanned, (self._table,)  # what a worker sends back need only spell

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._table = WordTable()
        return twin

    def split(self, text: str) -> tuple[Ids, Places]:
        ids, _, starts = self.split_records([text], locate=True)
        assert starts is not None
        return ids, starts

    def split_records(self, texts: Iterable[str], locate: bool = False) -> RecordTokens:
        ids, rows = self.read(list(texts), None, ended=True)
        is_end = ids == END
        ends = np.flatnonzero(is_end)
        return RecordTokens(ids[~is_end], ends - np.arange(len(ends)), rows["start"][~is_end])

    def read(self, texts: list[str], costs: Costs | None, ended: bool) -> tuple[Ids, Any]:
        """The ids of the tokens, and their spans in the joined `texts`."""
        cleans = list(map(self.clean, texts)) if ended else texts
        found, origins, counts, origin = bytearray(), [], [], 0
        for text in cleans:
            for start, piece_spans, *_ in self.pieces(text, costs, ended):
                found += piece_spans
                origins.append(origin + start)
                counts.append(len(piece_spans) // _SPAN.itemsize)
            origin += len(text) + 1
        rows = np.frombuffer(found, _SPAN)
        for column in ("start", "end") if any(origins) else ():
            rows[column] += np.repeat(np.array(origins, np.int64), counts)
        ids, is_end = np.empty(len(rows), np.uint32), rows["start"] == rows["end"]
        self._table.number(as_lines(cleans), rows["start"], rows["end"], ids)
        if ended:
            ids[is_end] = END
            if cleans != texts:
                self._trace_back(rows["start"], np.flatnonzero(is_end), texts, cleans)
            rows["start"][is_end] = [end - 1 for end in accumulate(len(x) + 1 for x in texts)]
        return ids, rows

    def pieces(
        self, text: str, costs: Costs | None, ended: bool
    ) -> Iterable[tuple[int, bytes, float, int, float]]:
        """Where each block of a text starts, and its `spans`. A record is stripped."""
        start = len(text) - len(text.lstrip()) if ended else 0
        parts = list(pieces(text.strip() if ended else text)) or [""] * ended
        for number, piece in enumerate(parts, 1):
            parsed = self.parse(piece, ended and number == len(parts))
            yield start, *spans(parsed, piece, costs and costs(parsed), _MOST_TOKEN_BITS)
            start += len(piece)

    def parse(self, piece: str, ended: bool) -> EnglishText:
        parsed = read_whole(utf8(piece), self._vocabulary, causal=True)
        if ended:
            parsed.end_paragraph()
        return parsed

    def _trace_back(
        self, starts: Places, ends: Places, texts: list[str], cleans: list[str]
    ) -> None:
        origin = clean_origin = 0
        for text, clean, span in zip(texts, cleans, pairwise([-1, *ends.tolist()]), strict=True):
            own = starts[span[0] + 1 : span[1]]
            own[:] = origin + self.raw_places(text, clean, own - clean_origin)
            origin, clean_origin = origin + len(text) + 1, clean_origin + len(clean) + 1


class PriorModel(Model):
    """A token's bits include its spelling, if the prior lacks it. Case and white space are layout.

    A record is a paragraph of its own: white space around it is free, and its end is paid for.
    """

    spells = True
    most_token_bits = _MOST_TOKEN_BITS

    def __init__(
        self,
        prior: Prior,
        name: str,
        weights: PriorWeights | None = None,
        max_cost: float | None = None,
    ) -> None:
        self.prior, self.name, self._weights = prior, name, weights or weights_of(prior)
        self.prose_cost = _PROSE_COST if name == "english" else None
        self._max_cost = max_cost
        prior.guard(self)

    def __repr__(self) -> str:
        return f"<lsazip prior {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return PriorModel, (self.prior, self.name, None, self._max_cost)

    @cached_property
    def tokenizer(self) -> PriorTokenizer:
        return PriorTokenizer(self._weights)

    @cached_property
    def words(self) -> list[str]:
        """In lower case, since case is layout."""
        text, starts = bytes(self.prior.array("text", "B")), self.prior.array("starts", "I")
        spellings = (text[start:end] for start, end in pairwise(starts[FIRST_WORD:]))
        return ["</s>", "<unk>", *_MARKS, *(word.decode(errors="replace") for word in spellings)]

    def start(self, text: str = "") -> str:
        """A state is the text so far, which each step reads again."""
        return self.tokenizer.clean(text).strip()

    def step(self, state: str, word: str) -> tuple[str, float]:
        """It gives the word's own bits, without layout."""
        if word == "</s>":
            return "", float(self.spans([state]).bits[-1])
        gap = "" if word[:1] in "”’" or state[-1:] in "“‘" else " "
        found = self.spans([text := state + gap + word], ended=False)
        return text, float(found.bits[found.starts >= len(state)].sum())

    def distribution(self, state: str) -> Floats:
        parsed = self.tokenizer.parse(state, ended=True)
        block = measuring(parsed, self._weights, frozen=True)
        block.measure_tokens(parsed.n_tokens - 1)
        chances = np.array(block.next_chances())
        chances[_MARKS["’"]] += chances[_CLOSING_QUOTE]
        unknown, marks = chances[N_MARKS:FIRST_WORD].sum(), chances[list(_MARKS.values())]
        return np.concatenate([[chances[0], unknown], marks, chances[FIRST_WORD:]])

    def spans(self, texts: list[str], *, ended: bool = True, adapt: bool = False) -> Spans:
        tokenizer = self.tokenizer.copy()
        ids, rows = tokenizer.read(texts, self._costs(adapt), ended)
        columns = rows["start"], rows["bits"], rows["layout_bits"], rows["unseen"] > 0
        return Spans(tokenizer, ids, *columns)

    def unpaid(self, texts: list[str], spans: Spans) -> Floats:
        """A record pays for the bytes that cleaning and stripping took from it, as for a gap."""
        parts, is_end = super().unpaid(texts, spans), spans.ids == END
        if is_end.any():
            kept = lengths([utf8(self.start(text)) for text in texts])
            lost = np.abs(lengths(list(map(utf8, texts))) - kept)
            parts[-1, is_end] = (lost > 0) * (_LOST_BITS + _LOST_BYTE_BITS * lost)
        return parts

    def fresh_starts(self, text: str) -> Iterable[int]:
        return accumulate(map(len, pieces(text)))

    def for_threshold(self, max_cost: float) -> Model:
        return PriorModel(self.prior, self.name, self._weights, max_cost)

    def capped_totals(self, texts: list[str]) -> tuple[NDArray[np.void], Floats]:
        check_texts(texts)
        rows = [self._record_totals(self.tokenizer.clean(text)) for text in texts]
        return np.array([row[:3] for row in rows], TOTALS), np.array([row[3] for row in rows])

    def _record_totals(self, text: str) -> _RecordTotals:
        """Prose is so far below a threshold that an upper bound from its start will show it."""
        if (most := self._max_cost) is not None:

            def bounds(parsed: EnglishText) -> memoryview[float]:
                block = measuring(parsed, self._weights, frozen=True)
                return block.measure_bounds(most, _MOST_TOKEN_BITS)

            _, n_tokens, _, capped = totals = self._summed(text, bounds)
            if capped / n_tokens <= most:
                return totals
        return self._summed(text, self._costs(adapt=False))

    def _summed(self, text: str, costs: Costs) -> _RecordTotals:
        bits, size, unseen, capped = 0.0, 0, 0, 0.0
        for _, found, more, lacking, more_capped in self.tokenizer.pieces(text, costs, True):
            bits, size, unseen = bits + more, size + len(found), unseen + lacking
            capped += more_capped
        return bits, size // _SPAN.itemsize, unseen, capped

    def _totals(self, texts: list[str]) -> NDArray[np.void]:
        return self.capped_totals(texts)[0]

    def _costs(self, adapt: bool) -> Costs:
        return lambda parsed: causal_costs(parsed, self._weights, adapt)


def english(effort: str = "full", prior: str | None = None) -> PriorModel:
    """A shipped prior, or the file `prior`."""
    if prior:
        return PriorModel(Prior.load(prior, KIND), prior)
    return PriorModel(shipped(effort), "english", shipped_weights(effort))
