"""What `deep` spends on each stream of a block."""

from ...mixing.deep_model cimport DeepModel
from ...mixing.effort cimport Effort

from lsazip._core.codecs.mix.efforts import Efforts

DEEP = Efforts(
    tokens=Effort(model=DeepModel, n_contexts=18, symbols_per_line=1, most_line_bits=22,
                  most_match_bits=20, class_rounds=12),
    spellings=Effort(model=DeepModel, n_contexts=14, symbols_per_line=1, most_line_bits=21,
                     most_match_bits=20),
    layout=Effort(model=DeepModel, n_contexts=6, symbols_per_line=1, most_line_bits=19,
                  gate_odds=1000),
    bytes=Effort(model=DeepModel, n_contexts=20, symbols_per_line=1, most_line_bits=22,
                 most_match_bits=21, class_rounds=6),
)
