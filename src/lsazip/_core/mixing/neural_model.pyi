from lsazip._core.mixing.fixed_tree import FixedTree
from lsazip._core.mixing.network import LstmNetwork

N_TERMS: int
MLP_SHAPE: tuple[int, int]

class NeuralPrior:
    def __init__(self, network: LstmNetwork, tree: FixedTree, terms: memoryview) -> None: ...
