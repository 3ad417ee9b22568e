"""What users ask for, as the codecs that serve it. A level may move; a codec's name never does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec, first_taker

if TYPE_CHECKING:
    from lsazip.priors.prior import Prior

# Each block is offered to these in turn, so the specialists come first.
LEVELS = {
    "fastest": ("fastest",),
    "fast": ("composite:effort=fast", "fields:effort=fast", "mix:effort=fast"),
    "default": ("composite", "fields", "english", "mix"),
    "best": ("composite:effort=best", "fields:effort=best", "english:effort=best", "deep"),
}
PRESETS = ["fastest"] * 2 + ["fast"] * 2 + ["default"] * 5 + ["best"]  # by xz's number
MOST_FOR_RIVAL = 1 << 20  # a larger block learns by itself all that a dictionary could tell it


class Level(NamedTuple):
    codecs: tuple[Codec, ...]
    rival: Codec | None = None  # is tried as well, and wins if its payload is shorter

    def with_prior(self, prior: Prior) -> Level:
        """The level with a user's prior or dictionary, or a ValueError if it has no use for it."""
        llm = _codec("llm", None, None, None)
        if (own := llm.with_prior(prior)) is not llm:
            if self not in (choose_level(), choose_level(best=True), _challenged_by(llm)):
                raise ValueError(f"{prior.source} is a transformer, which chooses the model itself")
            return _challenged_by(own)
        if self.is_slow:
            raise ValueError(f"{prior.source} is a {prior.kind.name}, which -p llm cannot use")
        codecs = tuple(codec.with_prior(prior) for codec in self.codecs)
        if codecs != self.codecs:
            return Level(codecs)
        plain = _codec("one-pass", None, None, None)
        if (rival := plain.with_prior(prior)) is plain:
            raise ValueError(
                f"{prior.source} is a {prior.kind.name}, which this level cannot use:"
                " -D takes a dictionary or, at the default level and --best, a prior"
            )
        return Level(codecs, rival)

    def within(self, fits: Callable[[Codec], bool]) -> Level:
        """Without the specialists that a limit on memory has no room for."""
        *specialists, last = self.codecs
        return self._replace(codecs=(*filter(fits, specialists), last))

    @property
    def is_slow(self) -> bool:
        return self.rival is not None and self.rival.is_slow

    @property
    def largest_block(self) -> int:
        most = min(codec.largest_block for codec in self.codecs)
        return min(most, MOST_FOR_RIVAL) if self.is_slow else most

    def ships(self, prior: Prior) -> bool:
        """Whether every reader can get `prior` by itself, so that an archive need not name it."""
        return self.rival is not None and self.rival.ships(prior)

    def memory(self, size: int) -> int:
        of_rival = self.rival.memory(min(size, MOST_FOR_RIVAL)) if self.rival else 0
        return max(of_rival, *(codec.memory(size) for codec in self.codecs))

    def encode(self, block: bytes, checkpoint: Checkpoint) -> tuple[Codec, bytes] | None:
        """The codec that takes the block, and its payload. None if it is better stored."""
        found = first_taker(self.codecs, block, len(block), checkpoint)
        if self.rival and 0 < len(block) <= MOST_FOR_RIVAL:
            to_beat = len(found[1] if found else block)
            if (payload := self.rival.encode_below(block, to_beat, checkpoint)) is not None:
                return self.rival, payload
        return found


def _challenged_by(slow: Codec) -> Level:
    """A slow codec gets only the blocks that it codes better than --best."""
    return choose_level(best=True)._replace(rival=slow)


def choose_level(
    predictor: str | None = None,
    *,
    fastest: bool = False,
    fast: bool = False,
    best: bool = False,
    preset: int | None = None,
    order: int | None = None,
    contexts: str | None = None,
    alphabet: int | None = None,
) -> Level:
    """The level for a writer's options, or a ValueError that says why there is none."""
    asked = {name for name, on in [("fastest", fastest), ("fast", fast), ("best", best)] if on}
    if preset is not None:
        if preset not in range(len(PRESETS)):
            raise ValueError(f"preset must be from 0 to {len(PRESETS) - 1}, not {preset!r}")
        asked.add(PRESETS[preset])
    if len(asked) + (predictor is not None) > 1:
        raise ValueError(
            "--fastest, --fast, --best, -0 to -9 and -p each choose the model: give only one"
        )
    if predictor is not None and not isinstance(predictor, str):
        kind = type(predictor).__name__
        raise TypeError(f"an archive takes a predictor's name, not {kind}; a level is preset=")
    names = LEVELS[asked.pop() if asked else "default"] if predictor is None else (predictor,)
    if order or contexts is not None or alphabet is not None:
        names = names[-1:]  # model options are for the one that takes any data
    codecs = tuple(_codec(name, order, contexts, alphabet) for name in names)
    if codecs[0].is_slow:
        return _challenged_by(codecs[0])
    return Level(codecs if predictor is None else codecs[0].as_chosen())


def _codec(name: str, order: int | None, contexts: str | None, alphabet: int | None) -> Codec:
    listed = next((entry for entry in table.CODECS if entry.name == name.lower()), None)
    portable, has_options = True, bool(order) or contexts is not None or alphabet is not None
    if (family := name.partition(":")[0].strip().lower()) in ("english", "llm"):  # they read text
        if has_options:
            raise ValueError(f"-p {family} takes no --order, --contexts or --alphabet")
        if "prior=" in name.lower():
            raise ValueError("an archive takes a prior of your own by -D PATH, and not by -p")
        name = "".join(name.lower().split()).removesuffix(":effort=full")
        if not any(entry.name == name for entry in table.CODECS):
            raise ValueError(f"an archive takes -p english, english:effort=best or llm, not {name}")
    elif listed is None or has_options:
        from lsazip.codecs.model_names import spell
        from lsazip.predictors.registry import entry_of, parse_settings

        portable = entry_of(name).portable
        name = spell(parse_settings(name, order, contexts, alphabet))
    codec = table.by_name(name.lower()) if portable else None
    if codec is None and portable and alphabet is not None:
        raise ValueError(f"an archive has no codec for {name}: leave out --alphabet")
    if codec is None:
        raise ValueError(
            f"{name} cannot write archives, which must decode on any machine;"
            " use it with measure or compare"
        )
    return codec
