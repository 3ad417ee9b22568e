from lsazip._core.tables import Tables

class Rule:
    def __init__(self, tables: Tables) -> None: ...
