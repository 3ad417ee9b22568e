"""Monte Carlo experiments: how predictors do on samples from a known distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial

from numpy.typing import ArrayLike

from lsazip.errors import LimitError
from lsazip.predictors.factory import predictor
from lsazip.predictors.from_profile import profile_bits
from lsazip.predictors.frozen.lsa_options import MAX_DEPTH, default_max_depth
from lsazip.predictors.registry import entry_of
from lsazip.profile import Floats, Profile
from lsazip.rows import Row
from lsazip.simulation import scaling_law
from lsazip.simulation.arguments import (
    listed,
    listed_alphabets,
    listed_depths,
    listed_targets,
    predictors_and_depths,
)
from lsazip.simulation.limits import (
    MAX_ORDERED_SAMPLE,
    MAX_OUTCOMES,
    MAX_SAMPLE,
    MAX_TRIALS,
    check_seed,
    check_size,
)
from lsazip.simulation.means import mean_and_error, regret_rows, scaling_rows
from lsazip.simulation.outcomes import RuleSpec, loss_outcomes, posterior_outcomes, regret_outcomes
from lsazip.simulation.targets import Target
from lsazip.simulation.trials import SimulationSetting, TrialFunction, run_trials
from lsazip.system.workers import Progress, no_progress

DEFAULT_TRIALS = 100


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
        lengths = [check_size("a sample's size", n, MAX_SAMPLE) for n in listed(sizes, "size")]
        self.settings = [
            (target, alphabet, tokens)
            for target in listed_targets(targets)
            for alphabet in listed_alphabets(target, alphabets)
            for tokens in lengths
        ]
        self.trials = check_size("--trials", trials, MAX_TRIALS)
        self.seed = check_seed(seed)
        self.executor, self.progress = executor, progress

    def loss(
        self,
        predictors: RuleSpec | Iterable[RuleSpec] | None = None,
        depths: int | Iterable[int] = (),
    ) -> list[Row]:
        """D(target || next prediction) in bits, for the oracle, `predictors` and LSA `depths`."""
        specs, depths = predictors_and_depths(predictors, depths)
        specs += [f"lsa:depth={depth}" for depth in depths]
        names = ["oracle", *self._names(specs)]
        return [
            {
                **setting,
                "predictor": name,
                **mean_and_error("loss", losses, "error"),
                **mean_and_error("above_oracle", losses - outcomes[0]),
            }
            for setting, outcomes in self._run(lambda _: partial(loss_outcomes, specs), len(names))
            for name, losses in zip(names, outcomes, strict=True)
        ]

    def regret(
        self,
        predictors: RuleSpec | Iterable[RuleSpec] | None = None,
        depths: int | Iterable[int] = (),
    ) -> list[Row]:
        """Bits per token above the target's entropy, for `predictors` and LSA `depths`."""
        specs, depths = predictors_and_depths(predictors, depths)
        names = self._names(specs) + [f"lsa:depth={depth}" for depth in depths]
        self._check_ordered_size(specs)
        results = self._run(lambda _: partial(regret_outcomes, specs, depths), len(names))
        return [row for result in results for row in regret_rows(*result, names)]

    def posterior(self, depths: int | Iterable[int] = ()) -> list[Row]:
        """The mean posterior probability of each of `depths`; by default, those of `lsa`."""
        chosen = sorted(listed_depths(depths))

        def depths_at(alphabet: int) -> list[int]:
            return chosen or list(range(1, default_max_depth(alphabet) + 1))

        widest = max(len(depths_at(alphabet)) for _, alphabet, _ in self.settings)
        results = self._run(lambda d: partial(posterior_outcomes, depths_at(d)), widest)
        return [
            {
                **setting,
                "depth": depth,
                **mean_and_error("probability", shares, "error"),
                **mean_and_error("cumulative", so_far),
            }
            for setting, outcomes in results
            for depth, shares, so_far in zip(
                depths_at(setting["alphabet"]), outcomes, outcomes.cumsum(axis=0), strict=True
            )
        ]

    def scaling(self, ratios: float | Iterable[float] = scaling_law.CRITICAL_RATIO) -> list[Row]:
        """The regret of depth c ln d for each c in `ratios`, beside the scaling law's figure."""
        ratios = listed(ratios, "ratio")
        for target, alphabet, _ in self.settings:
            if target.family != "zipf" or target.parameter <= 1:
                raise ValueError(f"the scaling law is for zipf:ALPHA above 1, not {target.name}")
            for ratio in ratios:
                if not scaling_law.LEAST_RATIO <= ratio <= MAX_DEPTH / math.log(max(alphabet, 2)):
                    raise ValueError(
                        f"a ratio c must be at least {scaling_law.LEAST_RATIO}, "
                        f"with c ln d at most {MAX_DEPTH}, unlike {ratio:g}"
                    )

        def depths_at(alphabet: int) -> list[int]:
            return [scaling_law.ratio_depth(ratio, alphabet) for ratio in ratios]

        results = self._run(lambda d: partial(regret_outcomes, [], depths_at(d)), len(ratios))
        return [
            row
            for (target, _, _), result in zip(self.settings, results, strict=True)
            for row in scaling_rows(*result, target.parameter, ratios)
        ]

    def _run(
        self, trial_at: Callable[[int], TrialFunction], width: int
    ) -> Iterator[tuple[Row, Floats]]:
        """Each setting's description, and its outcomes with the trials along the last axis."""
        if len(self.settings) * self.trials * width > MAX_OUTCOMES:
            raise LimitError(f"settings x trials x predictors is limited to {MAX_OUTCOMES:,}")
        planned = [SimulationSetting(target, d, n, trial_at(d)) for target, d, n in self.settings]
        results = run_trials(planned, self.trials, self.seed, self.executor, self.progress)
        for (target, alphabet, tokens), outcomes in zip(self.settings, results, strict=True):
            setting = {"target": target.name, "alphabet": alphabet, "tokens": tokens}
            yield {**setting, "trials": self.trials}, outcomes.T

    def _names(self, specs: Sequence[RuleSpec]) -> list[str]:
        """Canonical names, with a number on any that is taken. It refuses a wrong predictor."""
        if unfit := [spec for spec in specs if not entry_of(spec).from_counts]:
            raise ValueError(f"a simulation needs count-based predictors, unlike {unfit[0]}")
        names = [predictor(spec, self.settings[0][1]).name for spec in specs]
        return [
            f"{name} ({names[: index + 1].count(name)})" if name in names[:index] else name
            for index, name in enumerate(names)
        ]

    def _check_ordered_size(self, specs: Sequence[RuleSpec]) -> None:
        longest = max(tokens for _, _, tokens in self.settings)
        for spec, name in zip(specs, self._names(specs), strict=True):
            if profile_bits(spec, Profile.from_counts([1], 2)) is None:
                check_size(f"a sample for the regret of {name}", longest, MAX_ORDERED_SAMPLE)
