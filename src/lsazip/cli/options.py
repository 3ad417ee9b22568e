"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import click

from lsazip.cli.number_lists import NumberList, WholeNumber
from lsazip.models.table import MODELS
from lsazip.predictors.frozen.predictors import PREDICTORS

Command = TypeVar("Command", bound=Callable[..., Any])

PREDICTOR = "NAME[:key=value,...]"
EXAMPLES = "such as lsa, lsa:depth=22, kt, good-turing or mix"
FOR_PEOPLE = ("table", "markdown", "latex")  # the formats that round, and have notes


class _Alphabet(WholeNumber):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return "train" if str(value).lower() == "train" else super().convert(value, param, ctx)


def stack(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds `options`, in the order of --help."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def list_option(*names: str, whole: bool = True, **settings: Any) -> Callable[[Command], Command]:
    """A list of numbers, which may also be given by repeating the option."""
    return click.option(
        *names,
        type=NumberList(whole),
        multiple=True,
        callback=lambda _context, _option, lists: list(chain(*lists)),
        **settings,
    )


def single_option(
    *names: str, default: str | None = None, **settings: Any
) -> Callable[[Command], Command]:
    """An option that refuses a second value, where click would drop the first in silence."""

    def only(_: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if any(value != values[0] for value in values):
            raise click.UsageError(
                f"{option.opts[-1]} is given more than once, but takes one value"
            )
        return values[0] if values else None

    if default is not None:
        settings |= {"default": [default], "show_default": True}
    return click.option(*names, multiple=True, callback=only, **settings)


def completions(words: Iterable[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda _context, _parameter, typed: [word for word in words if word.startswith(typed)]


def model_options(
    default: str | None = None, *, repeated: bool = False, sweeps: bool = False
) -> Callable[[Command], Command]:
    """Add `predictor` (or the tuple `predictors`), `order`, `contexts` and `alphabet`.

    What the user left out is None. `parse_settings` checks the values. With `sweeps`, `order` is
    a list.
    """
    option: Any = partial(click.option, multiple=True) if repeated else single_option
    predictor = option(
        "-p",
        "--predictor",
        "predictors" if repeated else "predictor",
        metavar=PREDICTOR,
        shell_complete=completions([*PREDICTORS, *MODELS]),
        default=default,
        help=f"A predictor, {EXAMPLES}." + (" Repeat it for several." if repeated else ""),
    )
    order = single_option("--order", type=int, metavar="K", help="Predict from the last K tokens.")
    if sweeps:
        order = list_option(
            "--order", metavar="K,K,...", help="Predict from the last K tokens, for each K."
        )
    return stack(
        predictor,
        order,
        single_option(
            "--contexts",
            metavar="SCHEME",
            shell_complete=completions(["chain", "all", "top:", "online"]),
            help="Which counts a context uses: chain, all, top:M or online[:N].",
        ),
        single_option(
            "--alphabet",
            type=_Alphabet() if sweeps else WholeNumber(),
            metavar="D",
            help="The number of possible tokens"
            + (", or train for the words of --train and the unknown word." if sweeps else "."),
        ),
    )


def format_option_with(*more: str) -> Callable[[Command], Command]:
    formats = ["table", "csv", "json", *more, "markdown", "latex"]
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats, case_sensitive=False),
        default="table",
        show_default=True,
        help="How to print the results.",
    )


format_option = format_option_with()
