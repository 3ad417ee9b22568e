"""The priors and limits that archives of `english` depend on."""

from __future__ import annotations

from typing import NamedTuple

PRIOR = "prior"  # the kind of stored file that this codec starts from
# By effort: a file, and the name of the prior in it. Archives depend on these, for ever.
SHIPPED = {
    "full": ("english.bin", "578dfad79b4e1bc211d461ed34d541d2"),
    "best": ("english-best.bin", "8a0e518e9dad56562963c943b642bc90"),
}


class EnglishLimits(NamedTuple):
    """What a block may hold. They bound a decoder's time and memory."""

    steps: int  # of the networks: tokens, and the letters and ends of the strings
    strings: int  # own words and gaps

    @classmethod
    def of(cls, size: int) -> EnglishLimits:
        return cls(size // 2 + 256, size // 32 + 8192)
