"""Finds what the samples are made of: their bytes, their fields, and which predict which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lsazip._core.codecs.one_pass.tables import FIELDS
from lsazip.codecs.one_pass.codec import pack_schema

SEPARATORS = b",\t;| "
MOST_ROWS = 1500
LONGEST_ROW = 4096
TOP_FREQUENCY = 20_000

ColumnIds = NDArray[np.intp]  # a number for each different value


def byte_frequencies(samples: Sequence[bytes]) -> NDArray[np.uint16]:
    counts = np.bincount(np.frombuffer(b"\n".join(samples), np.uint8), minlength=256)
    return np.array(counts * TOP_FREQUENCY // counts.max(), np.uint16)


def likely_schemas(samples: Sequence[bytes]) -> list[bytes]:
    """That of prose and, if some byte could separate fields, that of a table."""
    rows = [row[:LONGEST_ROW] for row in samples[:: -(-len(samples) // MOST_ROWS)]]
    endings = Counter(row.endswith(b"\n") + row.endswith(b"\r\n") for row in samples)
    ending = endings.most_common(1)[0][0]
    unquoted = [re.sub(rb'"[^"]*"', b"", row) for row in rows]
    separator = max(SEPARATORS, key=lambda byte: _regularity(unquoted, byte))
    schemas = [pack_schema(b"", [], ending)]
    if _regularity(unquoted, separator):
        mark = bytes([separator])
        schemas.append(pack_schema(mark, _parents(_columns(rows, mark)), ending))
    return schemas


def _regularity(rows: list[bytes], separator: int) -> int:
    """How many rows have its commonest count, of those that have it at all."""
    counts = Counter(row.count(separator) for row in rows if separator in row)
    return max(counts.values(), default=0)


def _columns(rows: list[bytes], separator: bytes) -> list[ColumnIds]:
    field = re.compile(rb'((?:"[^"]*"|[^"\n%s])*+)(?:%s|\n|"|$)' % ((re.escape(separator),) * 2))
    cells = [field.findall(row) for row in rows]
    width = min(sorted(map(len, cells))[len(cells) // 2], FIELDS)
    return [
        _numbered(np.array([hash(row[place]) if place < len(row) else 0 for row in cells]))
        for place in range(width)
    ]


def _parents(columns: list[ColumnIds]) -> list[tuple[int, int]]:
    """For each column, the earlier one that predicts it best, and the best to add to that."""
    parents = [(0, 0)] * min(len(columns), 2)
    for place, column in list(enumerate(columns))[2:]:
        first = int(np.argmin([_cost(column, other) for other in columns[:place]]))
        pairs = (_numbered(columns[first] * MOST_ROWS + other) for other in columns[:place])
        costs = np.array([_cost(column, pair) for pair in pairs])
        costs[first] = np.inf
        parents.append((first, int(costs.argmin())))
    return parents


def _cost(column: ColumnIds, context: ColumnIds) -> float:
    """The bits for each value, predicted from all the other rows."""
    alone = (_recurrences(column) + 0.01) / len(column)
    together = _recurrences(_numbered(context * MOST_ROWS + column))
    return -float(np.log2((together + alone) / (_recurrences(context) + 1) + 0.05 * alone).sum())


def _recurrences(column: ColumnIds) -> NDArray[np.intp]:
    return np.bincount(column)[column] - 1


def _numbered(values: NDArray[np.intp]) -> ColumnIds:
    """By first appearance, so that no hash decides anything."""
    _, first, numbers = np.unique(values, return_index=True, return_inverse=True)
    return first[numbers]
