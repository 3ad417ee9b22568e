"""What `mix` and `mix:effort=fast` spend on each stream of a block."""

from ...mixing.effort cimport Effort
from ...mixing.symbol_model cimport FEW_CONTEXTS, MOST_CONTEXTS, SOME_CONTEXTS

from collections import namedtuple

Efforts = namedtuple("Efforts", "tokens spellings layout bytes")

FULL = Efforts(
    tokens=Effort(n_contexts=SOME_CONTEXTS, symbols_per_line=1, most_line_bits=18,
                  most_match_bits=18, most_pair_bits=17, gate_odds=16, class_rounds=6),
    spellings=Effort(n_contexts=MOST_CONTEXTS, symbols_per_line=1, most_line_bits=17,
                     most_match_bits=18),
    layout=Effort(n_contexts=MOST_CONTEXTS, symbols_per_line=8, most_line_bits=16, gate_odds=96),
    bytes=Effort(n_contexts=MOST_CONTEXTS, symbols_per_line=1, most_line_bits=19,
                 most_match_bits=18, gate_odds=256),
)
FAST = Efforts(
    tokens=Effort(n_contexts=FEW_CONTEXTS, symbols_per_line=8, most_line_bits=15,
                  most_match_bits=16, most_pair_bits=14, gate_odds=2, class_rounds=3),
    spellings=Effort(n_contexts=FEW_CONTEXTS, symbols_per_line=1, most_line_bits=15,
                     most_match_bits=16),
    layout=Effort(n_contexts=FEW_CONTEXTS, symbols_per_line=8, most_line_bits=14, gate_odds=6),
    bytes=Effort(n_contexts=FEW_CONTEXTS, symbols_per_line=8, most_line_bits=16,
                 most_match_bits=16, gate_odds=8),
)
