from typing_extensions import Buffer

from .team import ThreadTeam
from .weights import TransformerWeights

class ForwardPass:
    def __init__(
        self,
        weights: TransformerWeights,
        n_lanes: int,
        length: int,
        most_steps: int,
        team: ThreadTeam,
    ) -> None: ...
    @property
    def position(self) -> int: ...
    def logits(self, tokens: Buffer) -> bytes: ...
