"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from lsazip.cli.number_lists import WholeNumber
from lsazip.models.frozen.predictors import PREDICTORS

Command = TypeVar("Command", bound=Callable[..., Any])

PREDICTOR = "NAME[:key=value,...]"
EXAMPLES = "such as lsa, lsa:depth=22, kt, good-turing or mix"


def stack(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that adds `options`, in the order of --help."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def completions(words: Iterable[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda _context, _parameter, typed: [word for word in words if word.startswith(typed)]


def model_options(
    default: str | None = None, *, repeated: bool = False
) -> Callable[[Command], Command]:
    """Add `predictor` (or the tuple `predictors`), `order`, `contexts` and `alphabet`.

    What the user left out is None. `Settings.parse` checks the values.
    """
    predictor = click.option(
        "-p",
        "--predictor",
        "predictors" if repeated else "predictor",
        metavar=PREDICTOR,
        multiple=repeated,
        shell_complete=completions(PREDICTORS),
        default=default,
        show_default=default is not None,
        help=f"A predictor, {EXAMPLES}." + (" Repeat it for several." if repeated else ""),
    )
    return stack(
        predictor,
        click.option("--order", type=int, metavar="K", help="Predict from the last K tokens."),
        click.option(
            "--contexts",
            metavar="SCHEME",
            shell_complete=completions(["chain", "all", "top:", "online"]),
            help="Which counts a context uses: chain, all, top:M or online[:N].",
        ),
        click.option(
            "--alphabet", type=WholeNumber(), metavar="D", help="The number of possible tokens."
        ),
    )


format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the results.",
)
