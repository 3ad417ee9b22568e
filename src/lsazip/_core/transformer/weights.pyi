from lsazip.priors.prior import Prior

SIZES: dict[str, tuple[int, int]]

class TransformerWeights:
    def __init__(self, prior: Prior) -> None: ...
    @property
    def shape(self) -> dict[str, int]: ...
    @property
    def first_token(self) -> int: ...
