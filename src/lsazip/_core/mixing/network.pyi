KERNELS: tuple[str, ...]

_Layer = tuple[memoryview, memoryview, memoryview]

def use_kernel(name: str) -> None: ...

class Network:
    def __init__(
        self, rows: memoryview, embeddings: memoryview, gates: _Layer, projection: _Layer
    ) -> None: ...
