"""How hard the field encoder looks for a plan. Decoders depend on none of this."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Search(NamedTuple):
    joiners: bytes = b".-/+~$%@"  # marks that stay inside a log's tokens
    n_apart: int = 1 << 30  # fields of a table's row. The rest share a column
    list_price: float = 1  # bits that a list must save for each value in it
    categories_first: bool = True  # are coded before measurements
    least_prose: int = 20_000  # bytes
    bytes_per_cell: int = 20  # of the block, for each cell of the sample
    most_cells: int = 80_000
    n_neighbours: int = 16  # columns that one may be predicted from
    n_finalists: int = 5  # clues that are tried in combination
    n_sources: int = 2  # in a key or a context
    n_keys: int = 2
    key_price: float = 0.04  # bits that a key must save in each row
    n_sought: int = 2  # contexts that are searched for
    n_contexts: int = 4
    few_values: int = 16  # contexts tell guesses apart if each value has so many uses
    n_terms: int = 8
    n_fits: int = 1  # rounds of regression
    plain_bias: float = 0.7  # bits in each row that terms must save
    depth: int = 3  # for errors whose low bits look like noise
    window_bits: int = 5
    gate_odds: int = 64
    spelling_effort: int = 2  # from 0 to 3, which is only for deep blocks


DEFAULT = Search()
FAST = Search(
    bytes_per_cell=120,
    most_cells=30_000,
    n_finalists=3,
    n_sought=1,
    n_contexts=2,
    depth=2,
    gate_odds=12,
    spelling_effort=1,
)
WIDE = Search(
    bytes_per_cell=8,
    most_cells=200_000,
    n_neighbours=24,
    n_finalists=8,
    n_sources=3,
    n_keys=3,
    n_sought=4,
    n_contexts=8,
    n_fits=2,
    depth=4,
    gate_odds=1024,
    spelling_effort=3,
)
SEARCHES = {"fast": FAST, "default": DEFAULT, "best": WIDE}

# What `--best` tries besides. A layout changes the columns, and a rival only their recipes.
JOINERS = [WIDE.joiners, b".-", b".-/+~$%@_", b".-/+~$%@_:="]
Variation = Callable[[Search], Search]
LAYOUTS: list[Variation] = [
    lambda search: search._replace(categories_first=False),
    lambda search: search._replace(list_price=-3),
    lambda search: search._replace(list_price=30),
]
RIVALS: list[Variation] = [
    lambda search: DEFAULT._replace(
        joiners=search.joiners,
        list_price=search.list_price,
        categories_first=search.categories_first,
    ),
    lambda search: search._replace(plain_bias=3, few_values=10**4, n_fits=1, bytes_per_cell=16),
    lambda search: search._replace(plain_bias=-2, key_price=0.2, few_values=4, n_fits=3),
    lambda search: search._replace(bytes_per_cell=3, n_keys=4, n_sought=5, key_price=0.01),
    lambda search: search._replace(bytes_per_cell=28, n_sources=1, n_keys=1, n_terms=4),
]
