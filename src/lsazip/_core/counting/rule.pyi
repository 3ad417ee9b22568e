from lsazip._core.counting.tables import Tables

class Rule:
    def __init__(self, tables: Tables) -> None: ...
