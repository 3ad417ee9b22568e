from typing import NamedTuple

from lsazip._core.mixing.effort import Effort

class Efforts(NamedTuple):
    tokens: Effort
    spellings: Effort
    layout: Effort
    bytes: Effort

FULL: Efforts
FAST: Efforts
