"""What a text costs beyond its tokens: the spelling of new words, and all that a tokenizer drops.

With the tokens' bits, these make the length of a code from which the text could be restored.
They are found by the default compressor's models of spelling, white space and case.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import lsazip
from lsazip.scoring.scores import Rest, different, is_among
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch
from lsazip.text.original import Original
from lsazip.tokenizers.arrays import NO_IDS, Ids, Places, join_ids
from lsazip.tokenizers.byte_values import Bytes
from lsazip.tokenizers.tokenizer import ID_LIMIT, Tokenizer

# The models first learn from the start of any training text: more of it for a longer text.
LEAST_PRIMER_TOKENS, MOST_PRIMER_TOKENS = 1 << 13, 1 << 18
_PRIMER_RATIO = 4
_TOKENS_PER_WORD = 4  # roughly, in a short text


class Placed(NamedTuple):
    """Tokens in their text. Token i starts at the byte `bounds[i]`, and the last bound ends it."""

    data: bytes
    ids: Ids
    bounds: Places

    def head(self, size: int) -> Placed:
        bounds = self.bounds[: size + 1]
        return Placed(self.data[: bounds[-1]], self.ids[:size], bounds)


class Knowledge(NamedTuple):
    """What a predictor could not spell, and what it could."""

    lacking: Ids  # ascending
    names_them: bool  # whether it tells the lacking types apart, once they have occurred
    primer: Placed | None = None  # of the text that it learned from
    words: Sequence[str] = ()  # or else the words that it knows


def offsets_of(batches: list[Batch], original: Original) -> tuple[Ids, Places]:
    """The ids of a whole text, and the byte at which each starts and the text ends."""
    parts = [batch.offsets for batch in batches if batch.offsets is not None]
    offsets = np.concatenate([*parts, np.array([original.size])])
    return join_ids([batch.ids for batch in batches]), offsets


def placed(original: Original, ids: Ids, offsets: Places) -> Placed:
    bounds = original.places(offsets)
    return Placed(original.plain[: bounds[-1]], ids, bounds)


def row_lengths(terms: Terms, length: int) -> list[int]:
    """How many of a text's tokens each of its rows is for."""
    return sorted({min(prefix, length) for prefix in terms.prefixes} or [length])


def rests_of_ids(
    original: Original,
    ids: Ids,
    offsets: Places,
    vocabulary: Tokenizer,
    terms: Terms,
    primer: Placed | None,
) -> tuple[Rest, ...]:
    """For each row of a predictor of ids."""
    lengths = row_lengths(terms, len(ids))
    if terms.tokenizer == Bytes.name:
        return tuple(Rest(int(offsets[length])) for length in lengths)
    known = terms.training.types if terms.training else NO_IDS
    frozen = bool(terms.training and terms.training.frozen)
    if terms.end is not None and terms.end not in known[-1:]:
        known = np.append(known, np.uint32(terms.end))
    whole, rests, n_unseen = placed(original, ids, offsets), [], terms.alphabet - len(known)
    for length in lengths:
        text, size = whole.head(length), int(offsets[length])
        types = different(text.ids) if vocabulary.is_open else NO_IDS
        lacking = np.sort(types[~is_among(types, known)])
        # The unseen ids are equally likely, so "a new word" has the probability of them all.
        if frozen:
            id_bits = int(is_among(text.ids, lacking).sum()) * float(np.log2(max(n_unseen, 1)))
        else:
            id_bits = _naming_bits(n_unseen, len(lacking))
        spelling, layout = unpaid_bits(text, vocabulary, Knowledge(lacking, not frozen, primer))
        rests.append(Rest(size, id_bits, spelling, layout + original.line_end_bits(size)))
    return tuple(rests)


def unpaid_bits(text: Placed, vocabulary: Tokenizer, knowledge: Knowledge) -> tuple[float, float]:
    """The bits for spelling and for layout, for one who has the tokens and needs the text."""
    budget = min(max(_PRIMER_RATIO * len(text.ids), LEAST_PRIMER_TOKENS), MOST_PRIMER_TOKENS)
    parts = [knowledge.primer.head(budget), text] if knowledge.primer else [text]
    numbered, words, n_known = _numbered(parts, vocabulary, knowledge, budget)
    n_free = len(numbered.ids) - len(text.ids) - 1
    own = numbered.ids[n_free:-1]
    is_anonymous = own >= n_known
    if knowledge.names_them:
        is_anonymous &= text.ids == vocabulary.unknown
    spelling, layout = _compressors_bits(numbered, words, n_known, n_free)
    return spelling + _identity_bits(own[is_anonymous]), layout


def _numbered(
    parts: list[Placed], vocabulary: Tokenizer, knowledge: Knowledge, budget: int
) -> tuple[Placed, list[bytes], int]:
    """The parts as one, with an empty token after each; its words; and how many need no spelling.

    Those come first. The text behind a tokenizer's unknown token is a word like any other.
    """
    ids = np.concatenate([np.append(part.ids, np.uint32(0)) for part in parts])
    origins = np.cumsum([0, *(len(part.data) for part in parts)])
    moved = [origin + part.bounds for origin, part in zip(origins, parts, strict=False)]
    data = b"".join(part.data for part in parts)
    bounds = np.maximum.accumulate(np.concatenate([*moved, origins[-1:]])).clip(0, len(data))
    empty = int(ids.max(initial=vocabulary.unknown or 0)) + 1
    ids[np.cumsum([len(part.ids) + 1 for part in parts]) - 1] = empty
    others, is_new = [b""], [False]
    if vocabulary.unknown is not None:
        places, numbers = np.flatnonzero(ids == vocabulary.unknown), dict[tuple[bool, bytes], int]()
        in_text = places >= len(ids) - len(parts[-1].ids) - 1
        spans = zip(
            in_text.tolist(), bounds[places].tolist(), bounds[places + 1].tolist(), strict=True
        )
        keys = ((is_paid, data[start:end].strip()) for is_paid, start, end in spans)
        ids[places] = [empty + 1 + numbers.setdefault(key, len(numbers)) for key in keys]
        others += [b" " + word for _, word in numbers]
        is_new += [is_paid for is_paid, _ in numbers]
    types = different(ids)
    lacking = np.append(
        knowledge.lacking[knowledge.lacking < empty], empty + np.flatnonzero(is_new)
    )
    new = is_among(types, lacking.astype(np.uint32))
    types = np.concatenate([types[~new], types[new]])
    spelled = [vocabulary.written(x) if x < empty else others[x - empty] for x in types.tolist()]
    n_known = len(types) - int(new.sum())
    # Most of the words that it knows are rare, so any stretch of them is like those it does not.
    rare = knowledge.words[-(budget // _TOKENS_PER_WORD) :] if new.any() else ()
    spelled[n_known:n_known] = [word.encode("utf-8", "surrogatepass") for word in rare]
    table = np.empty(empty + len(others), np.uint32)
    table[types] = np.arange(len(types)) + len(rare) * np.sort(new)
    return Placed(data, table[ids], bounds), spelled, n_known + len(rare)


def _compressors_bits(
    text: Placed, written: list[bytes], n_known: int, n_free: int
) -> tuple[float, float]:
    """The first `n_known` words and `n_free` tokens only teach."""
    from lsazip._core.codecs.mix.byte_model import code_bytes
    from lsazip._core.codecs.mix.efforts import FULL
    from lsazip._core.codecs.words.layout import code_layout
    from lsazip._core.codecs.words.spellings import code_spellings
    from lsazip._core.encoders.aligner import LONGEST, parsed_text
    from lsazip._core.encoders.huffman_plan import HuffmanPlan
    from lsazip._core.mixing.bit_coder import BitCoder

    words, spaces, gaps, cases = aligned(text, written)
    cut = ([string[:LONGEST] for string in strings] for strings in (words, spaces))
    parsed = parsed_text(text.ids, gaps, cases, *cut)

    def spell(strings: list[bytes], free_words: int, free_spaces: int) -> BitCoder:
        coder = BitCoder(None, lambda: None, HuffmanPlan)
        code_spellings(coder, parsed, FULL.spellings, free_words, free_spaces)
        tails = [string[LONGEST:] for string in strings if len(string) >= LONGEST]
        for tail in tails:
            coder.code_number(len(tail))
        if joined := b"".join(tails):
            code_bytes(coder, joined, FULL.bytes)
        return coder

    spelling = spell(words[n_known:], n_known, len(spaces)).bits
    if spaces[gaps[-1]] == b" " and (gaps[n_free:] == gaps[-1]).all() and not cases[n_free:].any():
        return spelling, 0.0  # nothing was dropped
    n_spaces = int(gaps[:n_free].max()) + 1 if n_free else 0
    coder = spell(spaces[n_spaces:], len(words), n_spaces)
    coder.code_number(len(spaces) - n_spaces)
    code_layout(coder, parsed, FULL.layout, n_free)
    return spelling, coder.bits


def aligned(
    text: Placed, written: list[bytes]
) -> tuple[list[bytes], list[bytes], Ids, NDArray[np.uint8]]:
    """The words without their usual spaces, the different gaps, and each token's gap and case."""
    from lsazip._core.encoders.aligner import align

    words = [word[1:] if word[:1] == b" " and word[1:2].strip() else word for word in written]
    clings = np.array([len(a) == len(b) for a, b in zip(words, written, strict=True)], np.uint8)
    gaps, cases = np.empty(len(text.ids), np.uint32), np.empty(len(text.ids), np.uint8)
    return words, align(*text, words, clings, gaps, cases), gaps, cases


def _identity_bits(ids: Ids) -> float:
    """To say of each unknown token whether it is a new word, or which of the earlier ones."""
    if not len(ids):
        return 0.0
    bits = lsazip.codelength(ids, lsazip.predictor("absolute-discount", ID_LIMIT))
    return max(bits - _naming_bits(ID_LIMIT, len(different(ids))), 0.0)


def _naming_bits(n_unseen: int, n_new: int) -> float:
    return float(np.log2(n_unseen - np.arange(n_new)).sum())
