from lsazip._core.codecs.fields.plan import Contents, Plan
from lsazip._core.mixing.bit_coder import BitCoder

class Sheet:
    plan: Plan
    contents: Contents
    n_values: int
    n_records: int
    n_quotients: int
    n_columns: int
    def __init__(self, block: bytes, coder: BitCoder, is_deep: bool) -> None: ...

def pool_columns(sheet: Sheet) -> None: ...
