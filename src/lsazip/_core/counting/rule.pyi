from lsazip._core.counting.tables import Tables

class CountRule:
    observes_tokens: bool
    shares_statistics: bool
    counts_all: bool
    excludes: bool
    def __init__(self, tables: Tables) -> None: ...
