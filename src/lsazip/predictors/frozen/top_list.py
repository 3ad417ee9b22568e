"""The tokens that top:M lists: choosing them, and their code, which is that model's header."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from lsazip.errors import DamagedError
from lsazip.predictors.frozen.engines import chunks, new_engine
from lsazip.predictors.settings import Settings

# Codes one bit, given the probability of a 1, and returns it. A decoder ignores the bit given.
CodeBit = Callable[[float, bool], bool]


def most_frequent(ids: memoryview, settings: Settings) -> list[int]:
    """The M most frequent ids, in ascending order. A tie goes to the one seen first."""
    counter = new_engine(Settings("laplace", alphabet=settings.alphabet))
    for part in chunks(len(ids)):
        counter.count(ids[part])
    entries = memoryview(counter.tables.vocabulary())
    tokens, counts = entries.cast("I")[::4].tolist(), entries.cast("Q")[1::2].tolist()
    ranked = sorted(range(len(tokens)), key=counts.__getitem__, reverse=True)
    return sorted(tokens[place] for place in ranked[: settings.scheme[1]])


def code_list(
    code_bit: CodeBit, settings: Settings, listed: Sequence[int] = (), limit: float = math.inf
) -> list[int]:
    """Code how many tokens there are and the gaps between them: about log2 C(d, M) bits.

    A few bits can stand for a million listed, so more than `limit` count as damage.
    """
    assert settings.alphabet is not None
    most = min(settings.scheme[1], settings.alphabet)
    size = sum(
        code_bit(0.5, bool(len(listed) >> bit & 1)) << bit for bit in range(most.bit_length())
    )
    if size > min(most, limit):
        raise DamagedError("the list of states is damaged")
    coded, start = [], 0
    for place in range(size):
        spare = settings.alphabet - start - (size - place)
        gap = listed[place] - start if listed else 0
        start += _code_gap(code_bit, gap, spare, spare / (settings.alphabet - start))
        coded.append(start)
        start += 1
    return coded


def _code_gap(code_bit: CodeBit, gap: int, most: int, miss: float) -> int:
    """A geometric number with ratio `miss`: its low bits are independent, and the rest unary."""
    coded, unit = 0, 1
    while miss > 0.5:
        coded += unit * code_bit(miss / (1 + miss), bool(gap & unit))
        miss, unit = miss * miss, 2 * unit
    while coded + unit <= most and code_bit(miss, coded < gap):
        coded += unit
    if coded > most:
        raise DamagedError("the list of states is damaged")
    return coded


def list_bits(settings: Settings, listed: Sequence[int]) -> float:
    costs = []

    def count_bit(p_one: float, bit: bool) -> bool:
        costs.append(-math.log2(p_one if bit else 1 - p_one))
        return bit

    code_list(count_bit, settings, listed)
    return math.fsum(costs)
