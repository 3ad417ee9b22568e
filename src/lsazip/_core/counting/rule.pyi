from lsazip._core.counting.tables import Tables

class Rule:
    observant: bool
    communal: bool
    counts_all: bool
    excludes: bool
    def __init__(self, tables: Tables) -> None: ...
