"""lsazip measure"""

from __future__ import annotations

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lsazip.cli import scoring_options as shared
from lsazip.cli.earlier_results import check_replaceable
from lsazip.cli.options import FOR_PEOPLE, format_option, model_options, single_option
from lsazip.cli.progress import progress
from lsazip.cli.text_options import corpus_option
from lsazip.system.new_file import open_output

if TYPE_CHECKING:
    from lsazip.scoring.measure import Measurement


@click.command()
@click.argument("file", required=False)
@corpus_option
@model_options("lsa", sweeps=True)
@single_option(
    "--model", metavar="MODEL", help="A trained model, in place of -p. It reads FILE as score does."
)
@shared.scoring_options
@single_option(
    "--per-token",
    metavar="PATH",
    help="Write every token's bits as .csv, .jsonl or .npy; - prints them in place of the table.",
)
@click.option("--exact", is_flag=True, help="Recompute the LSA at every token: exact, but slow.")
@click.option(
    "--costliest", type=click.IntRange(0), metavar="N", help="List the N costliest tokens."
)
@click.option("--states", is_flag=True, help="List each context's count and best depth.")
@shared.picture_options
@format_option
def command(
    file: str | None,
    corpus: str | None,
    model: str | None,
    per_token: str | None,
    costliest: int | None,
    plot: str | None,
    report: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Measure the bits per token that one predictor needs for a text.

    FILE may be .gz, .zst, .bz2, .xz or .lsz, and - is standard input.

    \b
    Examples:
      lsazip measure book.txt
      lsazip measure book.txt --order 2 --per-token bits.csv --report book.html
      lsazip measure test.txt --train train.txt --frozen
      lsazip measure --corpus kjv --contexts top:256 --states
    """
    from lsazip.loading import open_model
    from lsazip.report.per_token import write_per_token
    from lsazip.report.row_writer import token_format
    from lsazip.scoring.measure import measure
    from lsazip.text.corpora import Corpus

    if (file is None) == (corpus is None):
        raise click.UsageError("give one FILE, or --corpus NAME")
    if output_format == "csv" and costliest and options["states"]:
        raise click.UsageError("CSV holds one table: give --costliest or --states, not both")
    if per_token == "-" and (costliest or options["states"]):
        raise click.UsageError("--per-token - fills the output: name a file to get lists as well")
    swept = (options[name] or () for name in ("order", "tokens", "train", "train_sizes"))
    if (per_token or costliest) and any(len(set(values)) > 1 for values in swept):
        raise click.UsageError("--per-token and --costliest are for one model, not a sweep")
    per_token_format = token_format(per_token or "-", output_format, "csv", "jsonl", "npy")
    inputs = [file, *options["train"]]
    shared.check_pictures(plot, report)
    shared.check_outputs([per_token, plot, report], [*inputs, model])
    check_replaceable(per_token, report)
    if model is not None:
        if click.get_current_context().get_parameter_source("predictor") != ParameterSource.DEFAULT:
            raise click.UsageError("give -p or --model, not both: compare takes several")
        tokens = options["tokens"][0] if len(set(options["tokens"])) == 1 else None
        options["predictor"] = open_model(model, tokens, options["lowercase"])

    with progress(f"Measuring {file or corpus}", None):
        result = measure(
            Corpus.named(corpus or "") if file is None else file,
            per_token=bool(per_token or costliest or report),
            curve=bool(plot or report),
            **options,
        )
    listed = shared.COSTLIEST if costliest is None else costliest
    if per_token and result.per_token:
        output = nullcontext(sys.stdout.buffer) if per_token == "-" else open_output(per_token)
        with output as stream:
            write_per_token(result.per_token, per_token_format, stream)
    if plot or report:
        shared.save_pictures(result, inputs, plot, report, listed)
    if per_token != "-":
        _print(result, output_format, (costliest or 0) if output_format == "csv" else listed)


def _print(result: Measurement, output_format: str, costliest: int) -> None:
    from lsazip.report import summary
    from lsazip.report.comparison import summarize
    from lsazip.report.table import write_rows

    if output_format in FOR_PEOPLE:
        summary.write_summary(summarize(result, costliest), output_format, sys.stdout)
        return
    lists: dict[str, Any] = {"states": result.states} if result.states else {}
    if result.per_token and costliest:
        lists["costliest"] = result.per_token.costliest(costliest)
        lists["costliest_types"] = result.per_token.costliest_types(costliest)
    if output_format == "json":
        write_rows([*result.rows[:-1], result.rows[-1] | lists], "json", sys.stdout)
    else:
        listing = lists.get("costliest") or summary.spell_states(result.states)
        write_rows(listing or result.rows, "csv", sys.stdout)
