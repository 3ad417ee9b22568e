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
# Every codec chooses by samples and may be wrong. The default costs --best a tenth more time.
FALLBACKS = {"best": LEVELS["default"]}
# The codec for a user's file of a kind that no level uses. It joins the level as a rival.
RIVALS = ("llm", "one-pass")
PRESETS = ["fastest"] * 2 + ["fast"] * 2 + ["default"] * 5 + ["best"]  # by xz's number
MOST_FOR_RIVAL = 1 << 20  # a larger block learns by itself all that a dictionary could tell it


class Level(NamedTuple):
    codecs: tuple[Codec, ...]
    rival: Codec | None = None  # is tried as well, and wins if its payload is shorter
    fallback: tuple[Codec, ...] = ()  # of a quicker level, which this one must never lose to

    def with_prior(self, prior: Prior) -> Level:
        """The level with a user's prior or dictionary, or a ValueError if it has no use for it."""
        it_is = f"{prior.source} is a {prior.kind.name}"
        plain = _codecs(RIVALS)
        rival = next((own for each in plain if (own := each.with_prior(prior)) is not each), None)
        if rival and rival.is_slow:
            if self.codecs not in (_codecs(LEVELS["default"]), _codecs(LEVELS["best"])):
                raise ValueError(f"{it_is}, which chooses the model itself")
            return _challenged_by(rival)
        if self.rival:
            raise ValueError(f"{it_is}, which -p {self.rival.name} cannot use")
        codecs, fallback = (
            tuple(codec.with_prior(prior) for codec in each)
            for each in (self.codecs, self.fallback)
        )
        if codecs == self.codecs and rival is None:
            raise ValueError(
                f"{it_is}, which this level cannot use:"
                " -D takes a dictionary or, at the default level and --best, a prior"
            )
        return Level(codecs, rival if codecs == self.codecs else None, fallback)

    def within(self, fits: Callable[[Codec], bool]) -> Level:
        """Without the specialists that a limit on memory has no room for."""
        *specialists, last = self.codecs
        codecs = (*filter(fits, specialists), last)
        return Level(codecs, self.rival, tuple(filter(fits, self.fallback)))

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
        return max(of_rival, *(codec.memory(size) for codec in self.codecs + self.fallback))

    def encode(self, block: bytes, checkpoint: Checkpoint) -> tuple[Codec, bytes] | None:
        """The codec that takes the block, and its payload. None if it is better stored."""
        found = first_taker(self.codecs, block, checkpoint)
        if found is None or len(block) < found[0].unbeaten_from:
            both = filter(None, [found, first_taker(self.fallback, block, checkpoint)])
            found = min(both, key=lambda taken: len(taken[1]), default=None)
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
    level = asked.pop() if asked else "default"
    if predictor is None and not order and contexts is None and alphabet is None:
        return Level(_codecs(LEVELS[level]), None, _codecs(FALLBACKS.get(level, ())))
    # Model options are for the codec that takes any data.
    name = LEVELS[level][-1] if predictor is None else predictor
    codec = _codec(name, order, contexts, alphabet)
    return _challenged_by(codec) if codec.is_slow else Level(codec.as_chosen())


def _codecs(names: tuple[str, ...]) -> tuple[Codec, ...]:
    return tuple(_codec(name, None, None, None) for name in names)


def _codec(name: str, order: int | None, contexts: str | None, alphabet: int | None) -> Codec:
    has_options = bool(order) or contexts is not None or alphabet is not None
    plain = "".join(name.lower().split()).removesuffix(":effort=full")
    if not has_options and (codec := table.listed(plain)):
        return codec
    from lsazip.codecs.model_names import spell
    from lsazip.predictors.registry import entry_of, find, parse_settings

    family = plain.partition(":")[0]
    efforts = [entry.name for entry in table.CODECS if entry.name.partition(":")[0] == family]
    if efforts and find(family) is None:  # a codec that is not also a predictor of ids
        if has_options:
            raise ValueError(f"{family} takes no --order, --contexts or --alphabet")
        if "prior=" in plain:
            raise ValueError("an archive takes a prior of your own by -D PATH, and not by -p")
        raise ValueError(f"an archive takes -p {' or '.join(efforts)}, not {name}")
    portable = entry_of(name).portable
    name = spell(parse_settings(name, order, contexts, alphabet))
    if portable and (codec := table.by_name(name.lower())):
        return codec
    if portable and alphabet is not None:
        raise ValueError(f"an archive has no codec for {name}: leave out --alphabet")
    raise ValueError(
        f"{name} cannot write archives, which must decode on any machine;"
        " use it with measure or compare"
    )
