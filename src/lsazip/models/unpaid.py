"""What a trained model's bits leave out of a text: spellings, white space and case.

The codes here are fixed, so that a record's figure depends on no other record.
docs/internals/per-byte.md has the method.
"""

from __future__ import annotations

from functools import cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.layout_code import price_layout, refund
from lsazip._core.lookup.speller import Speller
from lsazip.models.spans import Spans
from lsazip.profile import Floats
from lsazip.tokenizers.arrays import Ids, Places, as_lines, lengths, renumbered, utf8
from lsazip.tokenizers.tokenizer import END

# A text costs the model's bits, less the first of these, plus the other two.
PARTS = ("id_bits", "spelling_bits", "layout_bits")


@cache
def spacing() -> NDArray[np.float32]:
    """The bits of a space and of none, by the bytes on each side, as text is usually typed."""
    chances = np.full((256, 256), 0.5, np.float32)
    letters = [byte for byte in range(0xE2) if byte > 0x7F or chr(byte).isalnum()]
    chances[np.ix_(letters, letters)] = 0.995
    chances[np.ix_(list(b".,;:!?)"), [*letters, *b"([`"])] = 0.97
    chances[np.ix_(letters, list(b"([`"))] = 0.97
    chances[list(b"-/_"), :] = chances[:, list(b"-/_'")] = 0.1
    chances[list(b"([{$`"), :] = chances[:, list(b".,;:!?)]}%")] = 0.02
    chances[ord("'"), letters], chances[0x80:0xC0, 0xE3:] = 0.1, 0.05  # the latter is Chinese
    return np.ravel(-np.log2([chances, 1 - chances]))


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
        parts[0, unseen] = _id_bits(spans.bits[unseen], records[unseen], records, shared_bits)
        parts[1, unseen] = np.take([speller.bits(words[x]) for x in lacking.tolist()], which)

    # A gap that is not white space stands for text that a token lost. One bit tells which it is.
    spelled = np.array([1 + speller.bits(gap) if gap.strip(b" \t\n") else 0.0 for gap in gaps])
    clings = (lengths(words) == lengths(written)).view(np.uint8)
    has_space = (np.frombuffer(data, np.uint8)[bounds[:-1]] == ord(" ")).view(np.uint8)
    types_of = spacing(), spans.tokenizer.lowercase, words, clings, gaps, spelled
    price_layout(*types_of, numbers, gap_of, cases, has_space, parts[2])
    return parts


def _id_bits(bits: Floats, owners: Places, records: Places, shared_bits: float) -> Floats:
    """Each unseen token's share of its record's refund. `records` has the owner of every token."""
    having, which, n_unseen = np.unique(owners, return_inverse=True, return_counts=True)
    columns = np.bincount(records)[having], n_unseen, np.bincount(which, bits)
    refunds = np.fromiter(map(refund, *columns, repeat(shared_bits)), float)
    return np.asarray((refunds / n_unseen)[which])
