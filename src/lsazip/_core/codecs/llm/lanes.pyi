from typing_extensions import Buffer

from ...mixing.bit_coder import BitCoder
from ...transformer.team import ThreadTeam
from ...transformer.weights import TransformerWeights
from .scorer import CandidateScorer
from .token_bytes import TokenBytes

class LaneCoder:
    def __init__(
        self,
        coder: BitCoder,
        weights: TransformerWeights,
        spellings: TokenBytes,
        scorer: CandidateScorer | None,
        tokens: Buffer,
        n_lanes: int,
        most_bytes: int,
        team: ThreadTeam,
    ) -> None: ...
    @property
    def n_done(self) -> int: ...
    def advance(self, most_tokens: int) -> None: ...
    def n_bytes_written(self) -> int: ...
    def token_bits(self) -> bytes: ...

def code_flag(coder: BitCoder, flag: bool) -> bool: ...
def shortest_stream(coder: BitCoder) -> bytes: ...
