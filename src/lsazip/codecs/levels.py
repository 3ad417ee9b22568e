"""What users ask for, as the codecs that serve it. A level may move; a codec's name never does."""

from __future__ import annotations

from typing import NamedTuple

from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec

# Each block is offered to these in turn, so the specialists come first.
LEVELS = {
    "fast": ("mix:effort=fast",),
    "default": ("mix",),
    "best": ("mix",),
}
PRESETS = ["fast"] * 4 + ["default"] * 5 + ["best"]  # by xz's number


class Level(NamedTuple):
    codecs: tuple[Codec, ...]

    @property
    def largest_block(self) -> int:
        return min(codec.largest_block for codec in self.codecs)

    def memory(self, size: int) -> int:
        return max(codec.memory(size) for codec in self.codecs)

    def encode(self, block: bytes, checkpoint: Checkpoint) -> tuple[Codec, bytes] | None:
        """The first codec that shrinks the block, and its payload. None if it is better stored."""
        for codec in self.codecs if block else ():
            payload = codec.encode(block, checkpoint)
            if payload is not None and len(payload) < len(block):
                return codec, payload
        return None


def choose_level(
    predictor: str | None = None,
    *,
    fast: bool = False,
    best: bool = False,
    preset: int | None = None,
    order: int | None = None,
    contexts: str | None = None,
    alphabet: int | None = None,
) -> Level:
    """The level for a writer's options, or a ValueError that says why there is none."""
    asked = {"fast"} if fast else set()
    if best:
        asked.add("best")
    if preset is not None:
        if preset not in range(len(PRESETS)):
            raise ValueError(f"preset must be from 0 to {len(PRESETS) - 1}, not {preset!r}")
        asked.add(PRESETS[preset])
    if len(asked) + (predictor is not None) > 1:
        raise ValueError("--fast, --best, -1 to -9 and -p each choose the model: give only one")
    if predictor is not None and not isinstance(predictor, str):
        raise TypeError(f"an archive takes a predictor's name, not a {type(predictor).__name__}")
    names = LEVELS[asked.pop() if asked else "default"] if predictor is None else (predictor,)
    if order or contexts is not None or alphabet is not None:
        names = names[-1:]  # model options are for the one that takes any data
    return Level(tuple(_codec(name, order, contexts, alphabet) for name in names))


def _codec(name: str, order: int | None, contexts: str | None, alphabet: int | None) -> Codec:
    listed = next((entry for entry in table.CODECS if entry.name == name.lower()), None)
    if listed is None or order or contexts is not None or alphabet is not None:
        from lsazip.codecs.model_names import spell
        from lsazip.models.settings import Settings

        name = spell(Settings.parse(name, order, contexts, alphabet))
    codec = table.by_name(name.lower())
    if codec is None:
        raise ValueError(
            f"{name} cannot write archives, which must decode on any machine;"
            " use it with measure or compare"
        )
    return codec
