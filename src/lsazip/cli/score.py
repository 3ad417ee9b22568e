"""lsazip score"""

from __future__ import annotations

import gc
import math
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from lsazip.cli.options import format_option_with
from lsazip.cli.progress import progress
from lsazip.cli.record_options import named_or_piped, record_options, same_file_as, skip_bad_option
from lsazip.cli.scoring_options import check_inputs, check_outputs
from lsazip.system.new_file import is_standard_output, open_output

_TOKEN_FORMATS = {".csv": "csv", ".jsonl": "jsonl"}


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@record_options
@skip_bad_option
@click.option("--summary", is_flag=True, help="Give one row for all the records together.")
@click.option(
    "--keep-below",
    type=click.FloatRange(0),
    metavar="PERPLEXITY",
    help="Print the records with a lower perplexity, unchanged, in place of rows.",
)
@click.option(
    "--keep-above", type=click.FloatRange(0), metavar="PERPLEXITY", help="Or with a higher one."
)
@click.option(
    "--per-token",
    metavar="PATH",
    help="Write every token's bits as .csv or .jsonl; - prints them in place of the rows.",
)
@click.option("--encoding", metavar="NAME", help="The text's encoding, if it is not detected.")
@click.option("--tokens", metavar="NAME", help="For an ARPA file: split so, and not at spaces.")
@click.option("--lowercase", is_flag=True, help="For an ARPA file: fold the text to lower case.")
@click.option(
    "-j", "--jobs", default=1, metavar="N", help="Threads to run on; 0 is one for each core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@format_option_with("jsonl")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
def command(
    model: str,
    files: tuple[str, ...],
    records: str | None,
    field: str | None,
    skip_bad: bool,
    summary: bool,
    keep_below: float | None,
    keep_above: float | None,
    per_token: str | None,
    encoding: str | None,
    tokens: str | None,
    lowercase: bool,
    output_format: str,
    quiet: bool,
    **workers: Any,
) -> None:
    """Score each record of files, folders or standard input with a language model.

    MODEL is a file from lsazip train, an ARPA file, or english, which needs no training.
    FILE may be .gz, .bz2, .xz or .lsz.

    \b
    Examples:
      lsazip score news.lsm test.txt --summary
      lsazip score news.lsm crawl.jsonl.gz --field text --format csv
      lsazip score english crawl.jsonl.gz --keep-below 2000 > clean.jsonl
    """
    from lsazip.report.record_scores import RecordFilter, RowWriter, RunningTotal, TokenWriter
    from lsazip.report.table import write_rows
    from lsazip.scoring.language_models import load
    from lsazip.scoring.record_scores import score_records
    from lsazip.text.records import RecordOptions, open_writer, read_records

    filters = keep_below is not None or keep_above is not None
    if summary + filters + (per_token == "-") > 1:
        raise click.UsageError(
            "each of --summary, --keep-below or --keep-above, and --per-token - fills the output"
        )
    if output_format in ("markdown", "latex") and not summary:
        raise click.UsageError(f"--format {output_format} goes with --summary")
    least, most = keep_above or 0, math.inf if keep_below is None else keep_below
    if not least < most:
        raise click.UsageError(f"no perplexity lies above {least:g} and below {most:g}")
    token_format = _token_format(per_token, output_format)
    files = named_or_piped(files)
    check_inputs(files)
    check_outputs([per_token], [*files, model if Path(model).exists() else None])
    _check_redirection(files)
    record_format = RecordOptions(records, field, encoding, live=True, skip_bad=skip_bad)
    record_format.check()
    scorer = load(model, tokens=tokens, lowercase=lowercase)
    record_format = record_format._replace(usual_kind=scorer.records, usual_field=scorer.field)
    is_per_token = same_file_as(per_token)
    batches = read_records(
        files, record_format, lambda path: is_standard_output(path) or is_per_token(path)
    )

    named, out = len(files) > 1 or Path(files[0]).is_dir(), sys.stdout.buffer
    rows, total = RowWriter(out, output_format, named), RunningTotal()
    writers: list[RowWriter | RunningTotal | RecordFilter | TokenWriter] = []
    with ExitStack() as stack:
        if filters:
            kept = stack.enter_context(open_writer(out))
            writers.append(RecordFilter(kept, keep_above, keep_below))
        elif per_token != "-":
            writers.append(total if summary else rows)
        if per_token:
            # The collector would search each batch's many small tuples again and again.
            stack.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(1_000_000)
            stream = out if per_token == "-" else stack.enter_context(open_output(per_token))
            writers.append(TokenWriter(stream, token_format, named))
        advance = None
        if not quiet and (summary or not sys.stdout.isatty()):  # a bar would tear the rows
            advance = stack.enter_context(progress("Scoring", None, in_bytes=True))
        results = score_records(scorer, batches, per_token=bool(per_token), **workers)
        for scored in stack.enter_context(closing(results)):
            for writer in writers:
                writer.write(scored)
            out.flush()
            if advance:
                advance(scored.scores.sizes.sum())
    if summary and output_format == "jsonl":
        out.write(total.json_line())
    elif summary:
        write_rows([total.row()], output_format, sys.stdout)
    elif rows in writers:
        rows.finish()


def _check_redirection(files: tuple[str, ...]) -> None:
    """After `score m a >> a`, the rows would be read and scored until the disk was full."""
    for name in files:
        path = "/dev/stdin" if name == "-" else name
        if Path(path).is_file() and is_standard_output(path):
            shown = "standard input" if name == "-" else name
            raise ValueError(f"{shown} is an input, so it cannot also be the output")


def _token_format(path: str | None, output_format: str) -> str:
    if path is None or path == "-":
        return "jsonl" if output_format in ("json", "jsonl") else "csv"
    if (suffix := Path(path).suffix.lower()) not in _TOKEN_FORMATS:
        raise click.UsageError(f"--per-token needs a name that ends in .csv or .jsonl, not {path}")
    return _TOKEN_FORMATS[suffix]
