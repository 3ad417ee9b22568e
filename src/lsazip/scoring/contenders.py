"""The predictors of a run: what each is called, and which of the options it takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from numpy.typing import ArrayLike

import lsazip
from lsazip.predictors import registry
from lsazip.predictors.rule import Rule
from lsazip.scoring.options import Options


@runtime_checkable
class TextModel(Protocol):
    """A model that reads the text itself, in units of its own, and neither trains nor codes.

    One that does not pay for all of the text says so with `spells = False`. One whose units are
    those of a Hugging Face tokenizer gives its definition as `tokenizer_json`. One that starts
    afresh at some places, whatever follows, lists them in `fresh_starts(text)` to save memory.
    """

    name: str

    def span_bits(self, text: str) -> tuple[ArrayLike, ArrayLike]:
        """The index in `text` at which each unit ends, ascending, and the bits of each."""


Spec: TypeAlias = str | Rule | TextModel


class Contender(NamedTuple):
    """The defaults are those of a `TextModel`."""

    name: str
    spec: Spec
    order: int | None = None
    contexts: str | None = None
    needs_text: bool = True
    own_contexts: bool = True
    trains: bool = False
    codes: bool = False
    exchangeable: bool = False


def choose_contenders(specs: Iterable[Spec], options: Options, alphabet: int) -> list[Contender]:
    """Each predictor once at each order. It is spared an option that only the others can take."""
    chosen: dict[str, list[Contender]] = {}
    for spec in specs:
        same = _at_each_order(spec, options, alphabet)
        if (name := same[0].name) in chosen and not isinstance(spec, str):  # two of one class
            name = f"{name} #{len(chosen) + 1}"
        chosen.setdefault(name, [each._replace(name=name) for each in same])
    contenders = [each for same in chosen.values() for each in same]
    for option, is_given, is_taken, cause in [
        (
            "--order or --contexts",
            any(options.orders) or options.contexts,
            not all(each.own_contexts for each in contenders),
            "it has contexts of its own",
        ),
        (
            "--train",
            options.trainings,
            any(each.trains for each in contenders),
            "it cannot learn from another text",
        ),
        (
            "--coded",
            options.coded,
            any(each.codes for each in contenders),
            "it measures a text, but does not code its ids",
        ),
    ]:
        if is_given and not is_taken:
            raise ValueError(f"{contenders[0].name} takes no {option}: {cause}")
    return contenders


def _at_each_order(spec: Spec, options: Options, alphabet: int) -> list[Contender]:
    if isinstance(spec, TextModel):
        order = spec.order if isinstance(spec, lsazip.LanguageModel) else None
        return [Contender(spec.name, spec, order)]
    entry = registry.entry_of(spec)
    if entry.needs_text:
        return [Contender(registry.canonical(str(spec), entry), spec)]
    schemes = [(order, options.contexts) for order in options.orders or (None,)]
    if entry.own_contexts or (not entry.max_order and 0 in options.orders[:-1]):
        schemes = [(None, None)]
    elif 0 in options.orders[:-1]:  # where the other orders take the contexts
        schemes[0] = (0, None)
    return [
        Contender(
            model.name,
            spec,
            model.order,
            model.contexts,
            needs_text=False,
            own_contexts=entry.own_contexts,
            trains=entry.trainable,
            codes=entry.codes,
            exchangeable=entry.from_counts or entry.exchangeable,
        )
        for model in (lsazip.predictor(spec, alphabet, *scheme) for scheme in schemes)
    ]
