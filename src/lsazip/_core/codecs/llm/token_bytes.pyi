from typing_extensions import Buffer

from lsazip.priors.prior import Prior

class TokenBytes:
    def __init__(self, prior: Prior) -> None: ...
    def spell(self, tokens: Buffer) -> bytes: ...
