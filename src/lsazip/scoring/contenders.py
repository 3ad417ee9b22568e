"""The predictors of a run: what each is called, and which of the options it takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from numpy.typing import ArrayLike

import lsazip
from lsazip.models import registry
from lsazip.models.rule import Rule
from lsazip.scoring.options import Options


@runtime_checkable
class TextModel(Protocol):
    """A model that reads the text itself, in units of its own, and neither trains nor codes.

    One that does not pay for the spelling of new words says so with `spells = False`.
    """

    name: str

    def span_bits(self, text: str) -> tuple[ArrayLike, ArrayLike]:
        """The index in `text` at which each unit ends, ascending, and the bits of each."""


Spec: TypeAlias = str | Rule | TextModel


class Contender(NamedTuple):
    """The defaults are those of a `TextModel`."""

    name: str
    spec: Spec
    order: int = 0
    contexts: str | None = None
    needs_text: bool = True
    own_contexts: bool = True
    trains: bool = False
    codes: bool = False


def choose_contenders(specs: Iterable[Spec], options: Options, alphabet: int) -> list[Contender]:
    """Each predictor once. It is spared an option that it cannot take, if another takes it."""
    chosen: dict[str, Contender] = {}
    for spec in specs:
        contender = _contender(spec, options, alphabet)
        if contender.name in chosen and not isinstance(spec, str):  # two objects of one class
            contender = contender._replace(name=f"{contender.name} #{len(chosen) + 1}")
        chosen.setdefault(contender.name, contender)
    contenders = list(chosen.values())
    for option, is_given, is_taken in [
        (
            "--order or --contexts",
            options.order or options.contexts,
            not all(each.own_contexts for each in contenders),
        ),
        ("--train", options.train is not None, any(each.trains for each in contenders)),
        ("--coded", options.coded, any(each.codes for each in contenders)),
    ]:
        if is_given and not is_taken:
            raise ValueError(f"{contenders[0].name} takes no {option}")
    return contenders


def _contender(spec: Spec, options: Options, alphabet: int) -> Contender:
    if isinstance(spec, TextModel):
        return Contender(spec.name, spec)
    entry = registry.entry_of(spec)
    if entry.needs_text:
        return Contender(registry.canonical(str(spec), entry), spec)
    scheme = (None, None) if entry.own_contexts else (options.order, options.contexts)
    model = lsazip.predictor(spec, alphabet, *scheme)
    return Contender(
        model.name,
        spec,
        model.order,
        model.contexts,
        needs_text=False,
        own_contexts=entry.own_contexts,
        trains=entry.trainable,
        codes=entry.codes,
    )
