"""What a predictor declares about itself. Commands go by this, and never by its name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from lsazip.predictors.frozen.options import Keywords, OptionSyntax, OptionValues

MAX_ORDER = 32  # of the core's schemes
SCHEMES = ("chain", "all", "top", "online")

Home = str | Callable[..., Any]  # a class or a function, or "module:name" to import it on demand


class Entry(NamedTuple):
    """The defaults suit a rule, which then works with every scheme and in every command."""

    # A `lsazip.Rule`, made with the options; or a compiled one, made with its tables and them.
    rule: Home | None = None
    # With a rule, it is made with the settings and that rule if it is written in Python. Else it
    # is made with the settings and the options.
    learner: Home | None = None  # by default it counts
    options: OptionSyntax = Keywords({})
    fixed: Mapping[str, Any] = {}  # passed on like options
    # Functions of a spec and a profile, where a formula is quicker or more exact than the tables.
    profile_bits: Home | None = None
    profile_weights: Home | None = None

    max_order: int = MAX_ORDER
    schemes: tuple[str, ...] = SCHEMES  # the first goes with a bare --order
    own_contexts: bool = False  # beside other predictors, it is spared --order and --contexts
    two_pass: bool = False  # under every scheme
    portable: bool = False  # its arithmetic gives the same bits everywhere, as archives need
    trainable: bool = True  # it can learn from one text before it scores another
    exchangeable: bool = False  # it finds all unseen ids equally likely, as any rule does
    interpolates: bool = True  # its chain adds up its contexts, as a stored language model does
    codes: bool = True  # it can encode and decode, and does not only measure

    @property
    def from_counts(self) -> bool:
        """Whether counts alone give its prediction, as smoothing and simulations need."""
        return self.rule is not None

    def values(self, spec: str) -> OptionValues:
        """The options in "NAME[:OPTIONS]" that differ from their defaults."""
        return self.options.parse(name_of(spec), spec.partition(":")[2])

    def arguments(self, spec: str) -> OptionValues:
        """The same as keyword arguments, with the fixed ones."""
        values = {**self.fixed, **self.values(spec)}
        return {key.replace("-", "_"): value for key, value in values.items()}


def name_of(spec: str) -> str:
    return spec.partition(":")[0].strip().lower()


def load(home: Home) -> Any:
    if not isinstance(home, str):
        return home
    module, _, name = home.partition(":")
    return getattr(import_module(module), name)
