"""What a trained model's bits leave out of a text: spellings, white space and case.

The codes here are fixed, so that a record's figure depends on no other record.
docs/internals/per-byte.md has the method.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable
from functools import cache, cached_property
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.layout_code import price_layout
from lsazip.models.spans import Spans
from lsazip.ngrams.layout import TOTALS
from lsazip.predictors.codelengths import Meter
from lsazip.predictors.counting import CountingLearner
from lsazip.predictors.predictor import Predictor
from lsazip.predictors.settings import Settings
from lsazip.predictors.sharing import Handle
from lsazip.profile import Floats
from lsazip.tokenizers.arrays import Ids, Places, as_lines, lengths, renumbered, utf8
from lsazip.tokenizers.tokenizer import END, Tokenizer

if TYPE_CHECKING:
    from lsazip._core.lookup.scanner import Scanner

# A text costs the model's bits, less the first of these, plus the other two.
PARTS = ("id_bits", "spelling_bits", "layout_bits")

_ORDER, _WORD_END = 3, 256
# It is not looked up by name: the search for plugins is slow, and one of them could take its place.
_SPELLER = Settings("kneser-ney", _ORDER, "chain", _WORD_END + 1)
_SAMPLED_WORDS = 1 << 14  # from which the speller learns
_KEPT_WORDS, _KEPT_BYTES = 1 << 15, 32  # how many keep their bits, and how long each may be
_STRANGE = 1 / 64  # the chance of a string whose bytes follow no model
_UNSEEN_TOKEN = np.dtype([("record", "u4"), ("word", "u4"), ("bits", "f8")])  # as in the scanner


@cache
def _spacing() -> Floats:
    """The bits of a space and of none, by the bytes on each side, as text is usually typed."""
    chances = np.full((256, 256), 0.5)
    letters = [byte for byte in range(0xE2) if byte > 0x7F or chr(byte).isalnum()]
    chances[np.ix_(letters, letters)] = 0.995
    chances[np.ix_(list(b".,;:!?)"), [*letters, *b"([`"])] = 0.97
    chances[np.ix_(letters, list(b"([`"))] = 0.97
    chances[list(b"-/_"), :] = chances[:, list(b"-/_'")] = 0.1
    chances[list(b"([{$`"), :] = chances[:, list(b".,;:!?)]}%")] = 0.02
    chances[ord("'"), letters], chances[0x80:0xC0, 0xE3:] = 0.1, 0.05  # the latter is Chinese
    return np.ravel(-np.log2(np.stack([chances, 1 - chances], axis=2)))


class Speller:
    """A model of bytes that has learned from a model's words. Most are rare, as unseen ones are."""

    def __init__(self, words: Callable[[], list[bytes]]) -> None:
        self._words = words
        self._known: dict[bytes, float] = {}  # a name is unseen many times

    @cached_property
    def _model(self) -> Meter:
        words = self._words()[2:]
        hashes = np.fromiter(map(zlib.crc32, words), np.uint32)  # so that no numbering matters
        limit = np.sort(hashes)[:_SAMPLED_WORDS].max(initial=0)
        symbols, _ = _symbols([words[id] for id in np.flatnonzero(hashes <= limit).tolist()])
        model = Predictor(_SPELLER, False, Handle(CountingLearner(_SPELLER)))
        return Meter(model.extend(symbols), frozen=True)

    def bits(self, strings: list[bytes]) -> Floats:
        bits = np.fromiter(map(self._known.get, strings, repeat(np.nan)), float, len(strings))
        if new := np.flatnonzero(np.isnan(bits)).tolist():
            bits[new] = self._spell(strings := [strings[place] for place in new])
            if len(self._known) < _KEPT_WORDS:
                pairs = zip(strings, bits[new].tolist(), strict=True)
                self._known.update(pair for pair in pairs if len(pair[0]) <= _KEPT_BYTES)
        return bits

    def _spell(self, strings: list[bytes]) -> Floats:
        (symbols, firsts), sizes = _symbols(strings), lengths(strings) + 1
        bounds = np.column_stack([firsts, firsts + sizes]).ravel()
        modelled = np.add.reduceat(self._model.surprisal(symbols), bounds)[::2]
        plain = sizes * np.log2(_WORD_END + 1)
        logs: Floats = np.logaddexp2(np.log2(1 - _STRANGE) - modelled, np.log2(_STRANGE) - plain)
        return -logs


def _symbols(strings: list[bytes]) -> tuple[Ids, Places]:
    """The strings in a row, far enough apart that none is another's context, and their starts."""
    bounds = np.append(0, lengths(strings).cumsum())
    data = np.frombuffer(b"".join(strings), np.uint8).astype(np.uint32)
    symbols = np.insert(data, bounds.repeat(_ORDER), _WORD_END)
    return symbols, (bounds + _ORDER * np.arange(1, len(bounds) + 1))[:-1]


class Alignment(NamedTuple):
    words: list[bytes]  # by id, without their usual spaces
    gaps: list[bytes]  # the different ones
    gap_of: Ids  # by token
    cases: NDArray[np.uint8]  # by token: as spelled, capitalised or in capitals


def aligned(data: bytes, ids: Ids, bounds: Places, written: list[bytes]) -> Alignment:
    """Token i is sought in `data` from `bounds[i]` to the next bound, as `written[ids[i]]`."""
    from lsazip._core.encoders.aligner import align

    words = [word[1:] if word[:1] == b" " and word[1:2].strip() else word for word in written]
    clings = (lengths(words) == lengths(written)).view(np.uint8)
    gaps, cases = np.empty(len(ids), np.uint32), np.empty(len(ids), np.uint8)
    return Alignment(words, align(data, ids, bounds, words, clings, gaps, cases), gaps, cases)


def unpaid(texts: list[str], spans: Spans, speller: Speller, shared_bits: float) -> Floats:
    """The `PARTS` of each token. An unseen one has paid `shared_bits` for its share of "<unk>"."""
    parts = np.zeros((len(PARTS), len(spans.ids)))
    if not len(spans.ids):
        return parts
    text, (types, numbers) = as_lines(texts), renumbered(spans.ids)
    written = [*spans.tokenizer.all_written(types[types != END]), b"\n"]
    data, is_end = utf8(text), spans.ids == END
    if spans.tokenizer.reads == "text":  # or a CR's token would be found in the next record
        data = data.replace(b"\r", b"\n")
    bounds = np.append(spans.tokenizer.byte_places(text, spans.starts), len(data))
    words, gaps, gap_of, cases = aligned(data, numbers, bounds, written)
    if spans.unseen is not None and (unseen := np.flatnonzero(spans.unseen)).size:
        lacking, which = np.unique(numbers[unseen], return_inverse=True)
        records = is_end.cumsum() - is_end
        parts[0, unseen] = _idle_bits(
            spans.bits[unseen], records[unseen], np.bincount(records), shared_bits
        )
        parts[1, unseen] = speller.bits([words[number] for number in lacking.tolist()])[which]

    # A gap that is not white space stands for text that a token lost. One bit tells which it is.
    spelled = np.zeros(len(gaps))
    others = [place for place, gap in enumerate(gaps) if gap.strip(b" \t\n")]
    spelled[others] = 1 + speller.bits([gaps[place] for place in others])
    clings = (lengths(words) == lengths(written)).view(np.uint8)
    has_space = (np.frombuffer(data, np.uint8)[bounds[:-1]] == ord(" ")).view(np.uint8)
    types_of = _spacing(), spans.tokenizer.lowercase, words, clings, gaps, spelled
    price_layout(*types_of, numbers, gap_of, cases, has_space, parts[2])
    return parts


def scanned_text_bits(
    texts: list[str], scanner: Scanner, tokenizer: Tokenizer, speller: Speller, shared_bits: float
) -> tuple[NDArray[np.void], Floats]:
    """The same code by record, in the pass that scores: see `Model.quick_text_bits`."""
    clings = tokenizer.join(["a", "b"]) == "ab"
    found, layout, tokens, words = scanner.price_many(
        texts, _spacing(), tokenizer.lowercase, clings
    )
    totals, unseen = np.frombuffer(found, TOTALS), np.frombuffer(tokens, _UNSEEN_TOKEN)
    idle = _idle_bits(unseen["bits"], unseen["record"], totals["tokens"], shared_bits)
    spelling = np.bincount(unseen["record"], speller.bits(words)[unseen["word"]] - idle, len(texts))
    return totals, totals["bits"] + np.frombuffer(layout) + spelling


def _idle_bits(bits: Floats, records: Places, n_tokens: Places, shared_bits: float) -> Floats:
    """What a model spends on picking unseen words, which are spelled instead.

    Most models price one as a single rare word. A KT code of which tokens are unseen is then a
    cheaper way to announce them. One bit in each such record tells which way is taken.
    """
    n_unseen, spent = np.bincount(records)[records], np.bincount(records, bits)[records]
    n_tokens = n_tokens[records]
    counts = np.array([n_tokens + 1, n_unseen + 0.5, n_tokens - n_unseen + 0.5])
    different, which = np.unique(counts.ravel(), return_inverse=True)
    whole, unseen, seen = np.array([*map(math.lgamma, different.tolist())])[which].reshape(3, -1)
    flags = (whole - unseen - seen + math.log(math.pi)) / math.log(2)
    return np.asarray((np.maximum(shared_bits * n_unseen, spent - flags) - 1) / n_unseen)
