"""How hard the field encoder looks for a plan. Decoders depend on none of this."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple


class SearchSettings(NamedTuple):
    joiners: bytes = b".-/+~$%@"  # marks that stay inside a log's tokens
    n_apart: int = 1 << 30  # fields of a table's row. The rest share a column
    compound: bool = False  # whether a table's fields are split at their own separators
    order: str = ""  # of a record's values, as for `order_columns`, if not the text's
    quotients: bool = False  # whether long decimals are written as such
    least_prose: int = 20_000  # bytes
    most_apart: float = 0.1  # other text for each byte of prose, before all is spelled instead
    least_cells: int = 2000  # of the sample, in a block that is not small
    bytes_per_cell: int = 20  # of the block, for each further cell
    most_cells: int = 80_000
    n_neighbours: int = 32  # columns that one may be predicted from
    n_near: int = 16  # of those, the ones that keys and contexts may use
    cutback: int = 10  # how much `fitted_to` cuts the search down
    n_finalists: int = 5  # sources that are tried in combination
    n_sources: int = 2  # in a key or a context
    n_keys: int = 2
    key_price: float = 0.07  # bits that a key must save in each row
    n_sought: int = 2  # contexts that are searched for
    n_contexts: int = 4
    few_values: int = 50  # contexts tell guesses apart if each value has so many uses
    n_terms: int = 8
    n_fits: int = 1  # rounds of regression
    plain_bias: float = 1.1  # bits in each row that terms must save
    depth: int = 3  # for errors whose low bits look like noise
    window_bits: int = 4
    gate_odds: int = 64
    spelling_effort: int = 2  # from 0 to 3, which is only for deep blocks

    def fitted_to(self, size: int, n_columns: int) -> SearchSettings:
        """Less of it, where a small block or many columns would make it slow for its size."""
        width = size // (n_columns * self.cutback)
        return self._replace(
            least_cells=min(self.least_cells, size // (3 * self.cutback)),
            n_neighbours=min(self.n_neighbours, 4 + width // 4),
            n_near=min(self.n_near, 2 + width // 40),
        )


DEFAULT = SearchSettings()
FAST = SearchSettings(
    most_apart=math.inf,
    least_cells=1500,
    bytes_per_cell=120,
    most_cells=30_000,
    n_finalists=3,
    n_sought=1,
    n_contexts=2,
    depth=2,
    gate_odds=12,
    spelling_effort=1,
)
WIDE = SearchSettings(
    cutback=3,
    bytes_per_cell=8,
    most_cells=200_000,
    n_neighbours=40,
    n_near=24,
    n_finalists=8,
    n_sources=3,
    n_keys=3,
    n_sought=3,
    n_contexts=5,
    n_fits=2,
    depth=4,
    gate_odds=1024,
    spelling_effort=3,
)
SEARCHES = {"fast": FAST, "default": DEFAULT, "best": WIDE}

# `--best` also tries these. An order changes what a column can see, and a variation its recipe.
JOINERS = [WIDE.joiners, b".-", b".-/+~$%@_", b".-/+~$%@_:="]
SPLITTING = ["joiners", "n_apart", "compound", "order", "quotients"]  # these decide the columns
Variation = Callable[[SearchSettings], SearchSettings]
ORDERS = ["categories first", "coarsest first", "finest first"]
VARIATIONS: list[Variation] = [
    lambda search: DEFAULT._replace(**{name: getattr(search, name) for name in SPLITTING}),
    lambda search: search._replace(plain_bias=3, few_values=10**4, n_fits=1, bytes_per_cell=16),
    lambda search: search._replace(plain_bias=-2, key_price=0.2, few_values=4, n_fits=3),
    lambda search: search._replace(bytes_per_cell=3, n_keys=4, n_sought=5, key_price=0.01),
    lambda search: search._replace(bytes_per_cell=28, n_sources=1, n_keys=1, n_terms=4),
]
