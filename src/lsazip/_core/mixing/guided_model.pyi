from lsazip._core.mixing.fixed_tree import FixedTree
from lsazip._core.mixing.network import Network

N_TERMS: int
JURY_SHAPE: tuple[int, int]

class Guide:
    def __init__(self, network: Network, tree: FixedTree, terms: memoryview) -> None: ...
