"""What a text costs beyond its tokens: the spelling of new words, and all that a tokenizer drops.

With the tokens' bits, these make the length of a code from which the text could be restored.
They are found by the default compressor's models of spelling, white space and case.
"""

from __future__ import annotations

import numpy as np

from lsazip.errors import InputError
from lsazip.models.unpaid import aligned
from lsazip.predictors.codelengths import codelength
from lsazip.predictors.factory import predictor
from lsazip.scoring.documents import Document
from lsazip.scoring.trial import ModelTrial, Placed, SideInfoBits
from lsazip.text.batches import Batch
from lsazip.tokenizers.arrays import (
    NO_IDS,
    Ids,
    character_places,
    distinct,
    in_order_of_appearance,
    is_among,
)
from lsazip.tokenizers.tokenizer import END, ID_LIMIT, Tokenizer

# The models first learn from the start of any training text: more of it for a longer text.
LEAST_PRIMER_TOKENS, MOST_PRIMER_TOKENS = 1 << 13, 1 << 18
_PRIMER_RATIO = 4


def placed(document: Document, ids: Ids) -> Placed:
    """The first tokens of a document, which are `ids`, in its original text."""
    assert document.original is not None and document.offsets is not None
    bounds = document.original.places(document.offsets[: len(ids) + 1])
    return Placed(document.original.plain[: bounds[-1]], ids, bounds)


def primer(document: Document, ids: Ids) -> Placed | None:
    """The start of a training text, from which spelling and layout are first learned."""
    is_needed = document.original is not None and document.reader.tokenizer.reads != "bytes"
    return placed(document, ids[:MOST_PRIMER_TOKENS]) if is_needed else None


def as_written(document: Document) -> Batch:
    """The tokens in the original text, whatever their tokenizer drops."""
    data, ids, bounds = placed(document, document.ids())
    return Batch(ids, None, data.decode("utf-8", "ignore"), character_places(data, bounds[:-1]))


def side_info(document: Document, trial: ModelTrial) -> list[SideInfoBits]:
    """For each row. A model that reads text says for itself what it leaves unpaid."""
    ids, offsets, original = document.ids(), document.offsets, document.original
    assert original is not None and offsets is not None
    found = []
    for length in sorted({min(prefix, len(ids)) for prefix in trial.config.prefixes} or [len(ids)]):
        if not (size := int(offsets[length])):
            raise InputError(
                f"{document.reader.name}: a prefix of {length} ends inside the first character, "
                "so it has no bits per byte: raise --prefixes"
            )
        idle = spelling = layout = 0.0
        if trial.model.reads_text:
            layout = 0.0 if trial.config.has_records else original.line_end_bits(size)
        elif (tokenizer := document.reader.tokenizer).reads != "bytes":
            idle, spelling, layout = _unpaid(placed(document, ids[:length]), tokenizer, trial)
            layout += original.line_end_bits(size)
        elif trial.config.is_closed and (training := trial.config.training):
            spelling = 8.0 * np.count_nonzero(~is_among(ids[:length], training.types))
        found.append(SideInfoBits(size, idle, spelling, layout))
    return found


def _unpaid(text: Placed, tokenizer: Tokenizer, trial: ModelTrial) -> tuple[float, float, float]:
    """The bits for ids, spelling and layout under a predictor of ids."""
    training, alphabet = trial.config.training, trial.model.alphabet
    assert alphabet is not None
    known = training.types if training else NO_IDS
    if trial.config.has_records and END not in known[-1:]:
        known = np.append(known, np.uint32(END))
    is_closed = trial.config.is_closed
    types = distinct(text.ids) if tokenizer.is_open or is_closed else NO_IDS
    lacking, n_unseen = types[~is_among(types, known)], max(alphabet - len(known), 1)
    # The unseen ids are equally likely, so "a new word" has the probability of them all.
    is_anonymous = trial.frozen or is_closed  # an unseen word is then new every time
    if is_anonymous:
        id_bits = int(is_among(text.ids, lacking).sum()) * float(np.log2(n_unseen))
    else:
        id_bits = _naming_bits(n_unseen, len(lacking))
    budget = min(max(_PRIMER_RATIO * len(text.ids), LEAST_PRIMER_TOKENS), MOST_PRIMER_TOKENS)
    parts = [training.primer.head(budget), text] if training and training.primer else [text]
    numbered, words, n_known = _numbered(parts, tokenizer, lacking, trial.config.has_records)
    n_free = len(numbered.ids) - len(text.ids) - 1
    own = numbered.ids[n_free:-1]
    unnamed = own[(own >= n_known) & (is_anonymous | (text.ids == tokenizer.unknown))]
    spelling, layout = _compressors_bits(numbered, words, n_known, n_free)
    return id_bits, spelling + _identity_bits(unnamed), layout


def _numbered(
    parts: list[Placed], tokenizer: Tokenizer, lacking: Ids, has_records: bool
) -> tuple[Placed, list[bytes], int]:
    """The parts as one, with an empty token after each; its words; and how many need no spelling.

    Those come first. The text behind a tokenizer's unknown token is a word like any other.
    """
    ids = np.concatenate([np.append(part.ids, np.uint32(0)) for part in parts])
    origins = np.cumsum([0, *(len(part.data) for part in parts)])
    moved = [origin + part.bounds for origin, part in zip(origins, parts, strict=False)]
    data = b"".join(part.data for part in parts)
    bounds = np.maximum.accumulate(np.concatenate([*moved, origins[-1:]])).clip(0, len(data))
    is_end = (ids == END) & has_records
    empty = int(ids.max(initial=tokenizer.unknown or 0, where=~is_end)) + 1
    ids[is_end] = empty + 1
    ids[np.cumsum([len(part.ids) + 1 for part in parts]) - 1] = empty
    others, is_new = [b"", b"\n"], [False, False]
    if tokenizer.unknown is not None:
        places, numbers = np.flatnonzero(ids == tokenizer.unknown), dict[tuple[bool, bytes], int]()
        in_text = places >= len(ids) - len(parts[-1].ids) - 1
        spans = zip(
            in_text.tolist(), bounds[places].tolist(), bounds[places + 1].tolist(), strict=True
        )
        keys = ((is_paid, data[start:end].strip()) for is_paid, start, end in spans)
        ids[places] = [empty + 2 + numbers.setdefault(key, len(numbers)) for key in keys]
        others += [b" " + word for _, word in numbers]
        is_new += [is_paid for is_paid, _ in numbers]
    types = in_order_of_appearance(ids)
    new = is_among(types, np.append(lacking, empty + np.flatnonzero(is_new)).astype(np.uint32))
    types = np.concatenate([types[~new], types[new]])
    spelled = [tokenizer.written(x) if x < empty else others[x - empty] for x in types.tolist()]
    table = np.empty(empty + len(others), np.uint32)
    table[types] = np.arange(len(types))
    return Placed(data, table[ids], bounds), spelled, len(types) - int(new.sum())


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

    words, spaces, gaps, cases = aligned(*text, written)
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


def _identity_bits(ids: Ids) -> float:
    """To say of each unknown token whether it is a new word, or which of the earlier ones."""
    if not len(ids):
        return 0.0
    bits = codelength(ids, predictor("absolute-discount", ID_LIMIT))
    return max(bits - _naming_bits(ID_LIMIT, len(distinct(ids))), 0.0)


def _naming_bits(n_unseen: int, n_new: int) -> float:
    return float(np.log2(n_unseen - np.arange(n_new)).sum())
