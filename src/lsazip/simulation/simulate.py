"""Monte Carlo experiments: how predictors do on samples from a known distribution."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lsazip.errors import InputError, LimitError
from lsazip.models.factory import predictor
from lsazip.models.from_profile import profile_bits
from lsazip.models.lsa import MAX_DEPTH, default_max_depth
from lsazip.models.settings import in_range
from lsazip.profile import Floats, Profile
from lsazip.simulation import scaling
from lsazip.simulation.metrics import Spec, loss_scores, posterior_scores, regret_scores
from lsazip.simulation.targets import MAX_ALPHABET, Target, check_seed, check_size
from lsazip.simulation.trials import Cell, Score, run_trials
from lsazip.system.workers import Progress, no_progress

Row = dict[str, Any]

DEFAULT_ALPHABET = 10_000
DEFAULT_TRIALS = 100
DEFAULT_PREDICTORS = ("laplace", "kt", "braess-sauer", "ristad", "good-turing", "lsa")
MAX_TOKENS = 10**10
MAX_ORDERED_TOKENS = 10**8  # for a predictor that has to read the sample token by token
MAX_TRIALS = 10**6
MAX_SCORES = 10**8  # settings x trials x predictors, each held until the end


class Simulation:
    """Samples of each size in `sizes`, from each of `targets` on each of `alphabets`.

    `targets` is a name such as "zipf:1.5", a list of names, an array of
    probabilities or counts, or a dict of such arrays by name. The methods return
    rows, in which `error` is a standard error. They all see the same samples, which
    depend on the seed and the setting but not on the executor or the other settings.
    """

    def __init__(
        self,
        targets: str | Target | Iterable[str | Target] | Mapping[str, ArrayLike] | ArrayLike,
        sizes: int | Iterable[int],
        alphabets: int | Iterable[int] | None = None,
        *,
        trials: int = DEFAULT_TRIALS,
        seed: int = 0,
        executor: Executor | None = None,
        progress: Progress = no_progress,
    ) -> None:
        lengths = [check_size("a sample's size", n, MAX_TOKENS) for n in _listed(sizes, "size")]
        self.settings = [
            (target, alphabet, tokens)
            for target in _targets(targets)
            for alphabet in _alphabets(target, alphabets)
            for tokens in lengths
        ]
        self.trials = check_size("--trials", trials, MAX_TRIALS)
        self.seed = check_seed(seed)
        self.executor, self.progress = executor, progress

    def loss(
        self, predictors: Spec | Iterable[Spec] | None = None, depths: int | Iterable[int] = ()
    ) -> list[Row]:
        """D(target || next prediction) in bits, for the oracle, `predictors` and LSA `depths`."""
        specs, depths = _contenders(predictors, depths)
        specs += [f"lsa:depth={depth}" for depth in depths]
        names = ["oracle", *self._names(specs)]
        return [
            {
                **setting,
                "predictor": name,
                **_mean("loss", losses, "error"),
                **_mean("above_oracle", losses - scores[0]),
            }
            for setting, scores in self._run(lambda _: partial(loss_scores, specs), len(names))
            for name, losses in zip(names, scores, strict=True)
        ]

    def regret(
        self, predictors: Spec | Iterable[Spec] | None = None, depths: int | Iterable[int] = ()
    ) -> list[Row]:
        """Bits per token above the target's entropy, for `predictors` and LSA `depths`."""
        specs, depths = _contenders(predictors, depths)
        names = self._names(specs) + [f"lsa:depth={depth}" for depth in depths]
        self._check_ordered_size(specs)
        results = self._run(lambda _: partial(regret_scores, specs, depths), len(names))
        return [row for result in results for row in _regret_rows(*result, names)]

    def posterior(self, depths: int | Iterable[int] = ()) -> list[Row]:
        """The mean posterior probability of each of `depths`; by default, those of `lsa`."""
        chosen = sorted(_depths(depths))

        def depths_at(alphabet: int) -> list[int]:
            return chosen or list(range(1, default_max_depth(alphabet) + 1))

        widest = max(len(depths_at(alphabet)) for _, alphabet, _ in self.settings)
        results = self._run(lambda d: partial(posterior_scores, depths_at(d)), widest)
        return [
            {
                **setting,
                "depth": depth,
                **_mean("probability", shares, "error"),
                **_mean("cumulative", so_far),
            }
            for setting, scores in results
            for depth, shares, so_far in zip(
                depths_at(setting["alphabet"]), scores, scores.cumsum(axis=0), strict=True
            )
        ]

    def scaling(self, ratios: float | Iterable[float] = scaling.CRITICAL_RATIO) -> list[Row]:
        """The regret of depth c ln d for each c in `ratios`, beside the scaling law's figure."""
        ratios = _listed(ratios, "ratio")
        for target, alphabet, _ in self.settings:
            if target.family != "zipf" or target.parameter <= 1:
                raise ValueError(f"the scaling law is for zipf:ALPHA above 1, not {target.name}")
            for ratio in ratios:
                if not scaling.LEAST_RATIO <= ratio <= MAX_DEPTH / math.log(max(alphabet, 2)):
                    raise ValueError(
                        f"a ratio c must be at least {scaling.LEAST_RATIO}, "
                        f"with c ln d at most {MAX_DEPTH}, unlike {ratio:g}"
                    )

        def depths_at(alphabet: int) -> list[int]:
            return [scaling.ratio_depth(ratio, alphabet) for ratio in ratios]

        results = self._run(lambda d: partial(regret_scores, [], depths_at(d)), len(ratios))
        return [
            row
            for (target, _, _), result in zip(self.settings, results, strict=True)
            for row in _scaling_rows(*result, target.parameter, ratios)
        ]

    def _run(self, score_at: Callable[[int], Score], width: int) -> Iterator[tuple[Row, Floats]]:
        """Each setting's description, and its scores with the trials along the last axis."""
        if len(self.settings) * self.trials * width > MAX_SCORES:
            raise LimitError(f"settings x trials x predictors is limited to {MAX_SCORES:,}")
        cells = [Cell(target, d, n, score_at(d)) for target, d, n in self.settings]
        results = run_trials(cells, self.trials, self.seed, self.executor, self.progress)
        for (target, alphabet, tokens), scores in zip(self.settings, results, strict=True):
            setting = {"target": target.name, "alphabet": alphabet, "tokens": tokens}
            yield {**setting, "trials": self.trials}, scores.T

    def _names(self, specs: Sequence[Spec]) -> list[str]:
        """Canonical names, with a number on any that is taken. It refuses a wrong predictor."""
        models = [predictor(spec, self.settings[0][1]) for spec in specs]
        if two_pass := [model.name for model in models if model.two_pass]:
            raise ValueError(f"a simulation needs count-based predictors, unlike {two_pass[0]}")
        names = [model.name for model in models]
        return [
            f"{name} ({names[: index + 1].count(name)})" if name in names[:index] else name
            for index, name in enumerate(names)
        ]

    def _check_ordered_size(self, specs: Sequence[Spec]) -> None:
        longest = max(tokens for _, _, tokens in self.settings)
        for spec, name in zip(specs, self._names(specs), strict=True):
            if profile_bits(spec, Profile.from_counts([1], 2)) is None:
                check_size(f"a sample for the regret of {name}", longest, MAX_ORDERED_TOKENS)


def _regret_rows(setting: Row, scores: Floats, names: Sequence[str]) -> list[Row]:
    distinct, naming, luck, regrets = scores[0], scores[1], scores[2], scores[3:]
    best = regrets[regrets.mean(axis=1).argmin()]
    return [
        {
            **setting,
            "predictor": name,
            **_mean("regret", regret, "error"),
            **_mean("above_best", regret - best),
            "plain_error": _standard_error(regret + luck),
            **_mean("distinct", distinct),
            "naming_bits": float(naming.mean()),
        }
        for name, regret in zip(names, regrets, strict=True)
    ]


def _scaling_rows(setting: Row, scores: Floats, alpha: float, ratios: list[float]) -> Iterator[Row]:
    alphabet, tokens = setting["alphabet"], setting["tokens"]
    expected = scaling.expected_distinct(alpha, alphabet, tokens)
    depths = [scaling.ratio_depth(ratio, alphabet) for ratio in ratios]
    measured = _regret_rows(setting, scores, [f"lsa:depth={depth}" for depth in depths])
    for row, ratio, depth, regret in zip(measured, ratios, depths, scores[3:], strict=True):
        yield {
            **row,
            "alpha": alpha,
            "ratio": float(ratio),
            "depth": depth,
            "predicted": scaling.law_bits(alpha, ratio, expected, row["naming_bits"]) / tokens,
            "expected_distinct": expected,
            "approximate_distinct": scaling.approximate_distinct(alpha, tokens),
            **_mean("offset", (regret * tokens - scores[1]) / expected),
        }


def _mean(key: str, values: Floats, error_key: str | None = None) -> Row:
    return {key: float(values.mean()), error_key or f"{key}_error": _standard_error(values)}


def _standard_error(values: Floats) -> float | None:
    return float(values.std(ddof=1)) / math.sqrt(values.size) if values.size > 1 else None


def _listed(values: Any, what: str) -> list[Any]:
    """One value or several, as a list without repeats."""
    listed = list(dict.fromkeys(values)) if isinstance(values, Iterable) else [values]
    if not listed:
        raise ValueError(f"a simulation needs at least one {what}")
    return listed


def _targets(targets: Any) -> list[Target]:
    if isinstance(targets, Mapping) and not any(map(np.isscalar, targets.values())):
        parsed = [Target.from_numbers(values, str(name)) for name, values in targets.items()]
    elif isinstance(targets, Mapping):  # a Counter, or probabilities by symbol
        parsed = [Target.from_numbers(list(targets.values()))]
    else:
        items: list[Any] = [targets] if isinstance(targets, str | Target) else list(targets)
        if items and isinstance(items[0], numbers.Number):
            return [Target.from_numbers(items)]
        parsed = [_target(item) for item in items]
    by_name = {target.name if target.family else id(target): target for target in parsed}
    return _listed(by_name.values(), "target")


def _target(item: object) -> Target:
    if isinstance(item, str | Target):
        return Target.parse(item) if isinstance(item, str) else item
    raise TypeError("give several distributions of your own as a dict, by name")


def _alphabets(target: Target, alphabets: int | Iterable[int] | None) -> list[int]:
    least = 1 if target.given is None else target.given.size
    if alphabets is None:
        return [DEFAULT_ALPHABET if target.given is None else least]
    sizes = [check_size("--alphabet", d, MAX_ALPHABET) for d in _listed(alphabets, "alphabet")]
    if min(sizes) < least:
        raise InputError(f"{target.name} has {least:,} symbols: raise --alphabet, or leave it out")
    return sizes


def _depths(depths: int | Iterable[int]) -> list[int]:
    depths = depths if isinstance(depths, Iterable) else [depths]
    return list(dict.fromkeys(in_range("a depth", depth, 0, MAX_DEPTH) for depth in depths))


def _contenders(
    predictors: Spec | Iterable[Spec] | None, depths: int | Iterable[int]
) -> tuple[list[Spec], list[int]]:
    depths = _depths(depths)
    if predictors is None:
        return [] if depths else list(DEFAULT_PREDICTORS), depths
    if isinstance(predictors, str) or not isinstance(predictors, Iterable):
        predictors = [predictors]
    specs = list(predictors)
    if not specs and not depths:
        raise ValueError("a simulation needs at least one predictor or depth")
    return specs, depths
