from lsazip._core.counting.schemes import Scheme

class LazyChain(Scheme):
    def __init__(self, order: int) -> None: ...
