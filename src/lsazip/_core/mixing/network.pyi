_Layer = tuple[memoryview, memoryview, memoryview]

class LstmNetwork:
    def __init__(
        self, rows: memoryview, embeddings: memoryview, gates: _Layer, projection: _Layer
    ) -> None: ...
