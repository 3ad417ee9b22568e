from typing_extensions import Buffer

N_MARKS: int
FIRST_WORD: int
N_FORMS: int
PADDING: int

class PriorVocabulary:
    def __init__(self, text: Buffer, starts: Buffer, alphabetical: Buffer) -> None: ...
    @property
    def n_symbols(self) -> int: ...
