from typing_extensions import Buffer

FIELDS: int
LINE_BYTES: int

class DictionaryTables:
    def __init__(
        self,
        frequencies: Buffer,
        schema: Buffer,
        weights: Buffer,
        table: Buffer,
        text: Buffer,
        index: Buffer,
    ) -> None: ...
    def grow(self, table_size: int, index_size: int, more_text: int) -> None: ...
    def stored_weights(self) -> memoryview: ...
    def stored_contents(self) -> tuple[memoryview, memoryview, memoryview]: ...

def first_weights() -> memoryview: ...
