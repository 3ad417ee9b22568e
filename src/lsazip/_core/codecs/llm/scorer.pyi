from typing import SupportsBytes

from typing_extensions import Buffer

SCORER_SHAPE: tuple[int, int]

class CandidateScorer:
    def __init__(self, parameters: Buffer, rate: float) -> None: ...
    def start_recording(self) -> SupportsBytes: ...
