"""lsazip estimate"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lsazip.cli.count_options import choose_source, count_options, run_methods, write_results
from lsazip.cli.options import FOR_PEOPLE, completions, format_option

if TYPE_CHECKING:
    from lsazip.estimation.estimates import Estimate

_MEANINGS = {
    "entropy": "of one draw from the source",
    "support": "that the source has, seen or not",
    "sample-coverage": "that the next draw is a symbol already seen",
    "expected-types": "in a sample of {draws:,.10g}",
    "new-symbols": "in {more_draws:,.10g} more draws",
    "power-sum": "sum of p^{power:g}",
    "uniformity": "L1, to the uniform law",
    "l1": "L1, to the given law",
    "kl": "divergence from the given law",
}
_SUMMARY = ("entropy", "sample-coverage", "support", "new-symbols")


def _complete_method(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from lsazip.estimation.methods import METHODS

    properties = ctx.params.get("properties") or METHODS
    names = {method for name in properties for method in METHODS[name]}
    return completions(["all", *sorted(names)])(ctx, param, typed)


@click.command()
@count_options
@click.option(
    "--property",
    "properties",
    type=click.Choice(list(_MEANINGS), case_sensitive=False),
    metavar="NAME",
    multiple=True,
    help=f"What to estimate: {', '.join(_MEANINGS)}. Repeat it for several.",
)
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    shell_complete=_complete_method,
    help="Such as plug-in, amplification, nsb or chao1. Repeat it, or give all, to compare them.",
)
@click.option("--draws", type=float, metavar="M", help="For expected-types. [default: 2n]")
@click.option("--more-draws", type=float, metavar="M", help="For new-symbols. [default: n]")
@click.option("--power", type=float, metavar="A", help="For power-sum. [default: 2]")
@click.option("--law", metavar="FILE", help="For l1 and kl: a table of words and probabilities.")
@click.option("--law-columns", metavar="NAMES", help="Its columns, as in word,probability.")
@click.option("--t", type=float, help="Amplification's factor, in place of its default.")
@click.option("--s0", type=float, help="The largest count that amplification corrects.")
@click.option(
    "--unit",
    type=click.Choice(["bits", "nats"], case_sensitive=False),
    default="bits",
    show_default=True,
    help="For entropy and kl.",
)
@format_option
def command(
    file: str | None,
    corpus: str | None,
    alphabet: int | None,
    properties: tuple[str, ...],
    methods: tuple[str, ...],
    draws: float | None,
    more_draws: float | None,
    power: float | None,
    law: str | None,
    law_columns: str | None,
    t: float | None,
    s0: float | None,
    unit: str,
    output_format: str,
    **how: Any,
) -> None:
    """Estimate the entropy, support and other properties of the source of a sample.

    FILE is text or a list of counts, and - is standard input. With no options this prints a
    short profile, by the best method for each property. All assume independent draws.

    \b
    Examples:
      lsazip estimate book.txt
      lsazip estimate counts.csv --property entropy --method all --alphabet 50000
      lsazip estimate book.txt --property new-symbols --more-draws 1e6
      sort words | uniq -c | lsazip estimate - --input counts
    """
    from lsazip.estimation.estimates import OPTION_OF, estimate
    from lsazip.estimation.methods import METHODS
    from lsazip.estimation.sample_files import ReadOptions, load_law, load_sample

    reading = ReadOptions(**how)
    source = choose_source(file, corpus, reading)
    options: dict[str, Any] = {"draws": draws, "more_draws": more_draws, "power": power, "law": law}
    given = [name for name, value in options.items() if value is not None]
    named = [method for method in methods if method != "all"]
    properties = _choose_properties(properties, methods, given)
    if law_columns is not None and law is None:
        raise click.UsageError("--law-columns needs --law")
    tuned = t is not None or s0 is not None
    if tuned and not {"amplification", "all"} & set(methods):
        raise click.UsageError("--t and --s0 need --method amplification")
    loaded = load_sample(source, reading, alphabet, with_words=law is not None)
    if law is not None:
        options["law"] = load_law(law, law_columns, reading.encoding)

    def run(name: str, method: str | None = None) -> Estimate:
        own = {option: options[option] for option in given if OPTION_OF.get(name) == option}
        tuning: dict[str, Any] = {"t": t, "s0": s0} if method == "amplification" else {}
        return estimate(loaded.sample, name, method, unit=unit, **own, **tuning)

    results = []
    for name in properties:
        tried = METHODS[name] if "all" in methods else named
        results += (
            run_methods(partial(run, name), tried, named, f" for {name}") if tried else [run(name)]
        )
    rows = [_row(result, output_format in FOR_PEOPLE) for result in results]
    write_results(rows, output_format, loaded, _notes(results))


def _choose_properties(
    properties: tuple[str, ...], methods: tuple[str, ...], given: list[str]
) -> tuple[str, ...]:
    """The properties that were named, or else those that the options and methods imply."""
    from lsazip.estimation.estimates import OPTION_OF
    from lsazip.estimation.methods import METHODS, check_names

    named = [method for method in methods if method != "all"]
    fitting = [name for name in METHODS if set(named) <= set(METHODS[name])]
    implied = [name for name, option in OPTION_OF.items() if option in given]
    if not properties and implied:
        properties = tuple([name for name in implied if name in fitting] or implied)
    elif not properties:
        properties = (*fitting, "entropy")[:1] if methods else _SUMMARY
    for option in set(given) - {OPTION_OF.get(name) for name in properties}:
        raise click.UsageError(f"--{option.replace('_', '-')} does not apply to {properties[0]}")
    for name in properties:
        for method in named:
            check_names(name, method)
    return tuple(dict.fromkeys(properties))


def _row(result: Estimate, for_people: bool) -> dict[str, Any]:
    row = {name: getattr(result, name) for name in ("property", "method", "value", "unit")}
    if for_people:
        if result.unit == "symbols" and 100 <= result.value < 1e15:
            row["value"] = round(result.value)
        return row | {"meaning": _MEANINGS[result.property].format(**result.parameters)}
    return row | {"raw": result.raw, **result.parameters}


def _notes(results: list[Estimate]) -> list[str]:
    notes = [
        f"{result.method} gave {result.raw:,.6g}, which is outside the range of {result.property}."
        for result in results
        if abs(result.raw - result.value) > 1e-9
    ]
    if any(result.method.startswith("chao1") for result in results):
        notes.append("Chao1 estimates a lower bound: a source may have any number of rare symbols.")
    return notes
