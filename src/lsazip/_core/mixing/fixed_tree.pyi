from lsazip._core.mixing.network import Network

LEAF: int

class FixedTree:
    def __init__(
        self, links: memoryview, biases: memoryview, vectors: memoryview, network: Network
    ) -> None: ...
