"""What a trained model's bits leave out of a text: spellings, white space and case.

The codes here are fixed, so that a record's figure depends on no other record.
docs/internals/per-byte.md has the method.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.models.spans import Spans
from lsazip.predictors.codelengths import surprisal
from lsazip.predictors.factory import predictor
from lsazip.predictors.predictor import State
from lsazip.profile import Floats
from lsazip.tokenizers.arrays import Ids, Places, as_lines, lengths, renumbered, starts_of, utf8
from lsazip.tokenizers.tokenizer import END

# A text costs the model's bits, less the first of these, plus the other two.
PARTS = ("id_bits", "spelling_bits", "layout_bits")

_ORDER, _WORD_END = 3, 256
_RARE_WORDS = 1 << 14  # from which the speller learns
_STRANGE = 1 / 64  # the chance of a string whose bytes follow no model
_USUAL, _SWAPPED, _OTHER = range(3)  # a gap is swapped if it has or lacks one space, against custom
_OTHER_GAP = 1 / 64  # the chance of the last
_AT_AN_EDGE = 0.9  # the chance of no space at the start or the end of a record
_EXPECTED = 0.9  # that a record has swapped gaps, and that it has capitals just if they are folded
_BLANK_BITS = 2  # for each byte of other white space, and for its end
_CAPITAL_FIRST, _CAPITAL_WITHIN, _ALL_CAPITALS = 0.75, 0.08, 0.02  # in a sentence


def _chances_of_a_space() -> Floats:
    """By the last byte of one token and the first of the next, as text is usually typed."""
    chances = np.full((256, 256), 0.5)
    letters = [byte for byte in range(0xE2) if byte > 0x7F or chr(byte).isalnum()]
    chances[np.ix_(letters, letters)] = 0.995
    chances[np.ix_(list(b".,;:!?)"), [*letters, *b"([`"])] = 0.97
    chances[np.ix_(letters, list(b"([`"))] = 0.97
    chances[list(b"-/_"), :] = chances[:, list(b"-/_'")] = 0.1
    chances[list(b"([{$`"), :] = chances[:, list(b".,;:!?)]}%")] = 0.02
    chances[ord("'"), letters], chances[0x80:0xC0, 0xE3:] = 0.1, 0.05  # the latter is Chinese
    return chances


_SPACE = _chances_of_a_space()
_LIKE = {utf8(mark): utf8(like) for mark, like in zip("“‘«”»’—", "((())'-", strict=True)}


class Speller:
    """A model of bytes that has learned from a model's rarest words, which are like unseen ones."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words

    @cached_property
    def _model(self) -> State:
        symbols, _ = _symbols(list(map(utf8, self._words[2:][-_RARE_WORDS:])))
        return predictor("kneser-ney", _WORD_END + 1, _ORDER).extend(symbols).start()

    def bits(self, strings: list[bytes]) -> Floats:
        if not strings:
            return np.empty(0)
        (symbols, firsts), sizes = _symbols(strings), lengths(strings) + 1
        sums = np.append(0, surprisal(symbols, self._model, frozen=True).cumsum())
        modelled, plain = sums[firsts + sizes] - sums[firsts], sizes * np.log2(_WORD_END + 1)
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
    bounds = np.append(spans.tokenizer.byte_places(text, spans.starts), len(data))
    found = aligned(data, numbers, bounds, written)
    if spans.unseen is not None and (unseen := np.flatnonzero(spans.unseen)).size:
        lacking, which = np.unique(numbers[unseen], return_inverse=True)
        parts[0, unseen] = _idle_bits(
            spans.bits[unseen], unseen, is_end.cumsum() - is_end, shared_bits
        )
        parts[1, unseen] = speller.bits([found.words[number] for number in lacking.tolist()])[which]

    has_space = np.frombuffer(data, np.uint8)[bounds[:-1]] == ord(" ")
    parts[2] = _layout_bits(
        found, written, numbers, is_end, has_space, spans.tokenizer.lowercase, speller
    )
    return parts


def _layout_bits(
    found: Alignment,
    written: list[bytes],
    numbers: Ids,
    is_end: NDArray[np.bool_],
    has_space: NDArray[np.bool_],
    folds_case: bool,
    speller: Speller,
) -> Floats:
    """`has_space` tells the tokens that start at a space, which is then their own."""
    words, gaps, gap_of, cases = found
    records = is_end.cumsum() - is_end
    is_first = np.append(True, is_end[:-1])
    clings = (lengths(words) == lengths(written))[numbers]
    kinds = np.array([{b" ": _USUAL, b"": _SWAPPED}.get(gap, _OTHER) for gap in gaps])[gap_of]
    kinds[is_first & ~clings & ~has_space & (kinds != _OTHER)] ^= 1  # no space starts a record
    head, before = _neighbours(words, numbers, kinds == _USUAL)
    is_edge = is_first | is_end
    usual = np.where(is_edge, _AT_AN_EDGE, np.where(clings, 0.99, _SPACE[before, head]))
    is_typeset = _in_any(records, (kinds == _SWAPPED) & ~is_edge)
    has_cases = _in_any(records, cases != 0)
    chances = np.where(is_typeset | is_edge, np.where(kinds == _USUAL, usual, 1 - usual), 1)
    other = _gap_bits(gaps, speller)[gap_of] - np.log2(_OTHER_GAP)
    bits: Floats = np.where(kinds == _OTHER, other, -np.log2(chances * (1 - _OTHER_GAP)))
    if cases.any():
        has_case = np.array([word[:4].decode(errors="ignore")[:1].islower() for word in words])
        opens = is_first | np.isin(before, list(b".!?(`"))
        capital = np.where(opens, _CAPITAL_FIRST, _CAPITAL_WITHIN)
        chances = np.choose(cases, [1 - capital - _ALL_CAPITALS, capital, _ALL_CAPITALS])
        bits -= np.log2(chances) * (has_case[numbers] & has_cases)
    for flag in (is_typeset, has_cases == folds_case):
        bits[is_first] -= np.log2(np.where(flag[is_first], _EXPECTED, 1 - _EXPECTED))
    return bits * _in_any(records, (kinds != _USUAL) | (cases != 0))


def _neighbours(
    words: list[bytes], numbers: Ids, is_spaced: NDArray[np.bool_]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The byte that starts each token, and the byte that ends the one before.

    A quotation mark stands as the bracket that it is like.
    """
    plain = list(map(_LIKE.get, words, words))
    letters, edges = np.frombuffer(b"".join(plain), np.uint8), starts_of(lengths(plain))
    head, tail = letters[edges[:-1]][numbers], letters[edges[1:] - 1][numbers]
    tail[(tail == ord('"')) & is_spaced] = ord("(")
    tail[tail == ord('"')] = ord(")")
    return head, np.roll(tail, 1)


def _in_any(records: Places, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each token's record has a marked one."""
    found = np.zeros(records[-1] + 1, bool)
    found[records[marked]] = True
    return found[records]


def _gap_bits(gaps: list[bytes], speller: Speller) -> Floats:
    """One bit says whether a gap is white space. Any other stands for text that a token lost."""
    bits = _BLANK_BITS * (lengths(gaps) + 1.0)
    others = [place for place, gap in enumerate(gaps) if gap.strip(b" \t\n")]
    bits[others] = speller.bits([gaps[place] for place in others])
    return bits + 1


def _idle_bits(bits: Floats, places: Places, records: Places, shared_bits: float) -> Floats:
    """What a model spends on picking the unseen words at `places`, which are spelled instead.

    Most models price one as a single rare word. A KT code of which tokens are unseen is then a
    cheaper way to announce them. One bit in each such record tells which way is taken.
    """
    n_tokens, own = np.bincount(records), records[places]
    n_unseen = np.bincount(own, minlength=len(n_tokens))
    steps = np.arange(n_tokens.max())
    halves, wholes = (np.append(0, np.log2(steps + first).cumsum()) for first in (0.5, 1))
    flags = wholes[n_tokens] - halves[n_unseen] - halves[n_tokens - n_unseen]
    spent = np.bincount(own, bits, len(n_tokens))
    saved: Floats = np.maximum(shared_bits * n_unseen, spent - flags) - 1
    return np.asarray(saved[own] / n_unseen[own])
