from lsazip._core.mixing.network import LstmNetwork

LEAF: int

class FixedTree:
    def __init__(
        self, links: memoryview, biases: memoryview, vectors: memoryview, network: LstmNetwork
    ) -> None: ...
