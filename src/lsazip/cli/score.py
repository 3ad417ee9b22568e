"""lsazip score"""

from __future__ import annotations

import math
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from lsazip.cli.earlier_results import check_replaceable
from lsazip.cli.options import format_option_with
from lsazip.cli.progress import progress
from lsazip.cli.record_options import (
    check_redirection,
    named_or_piped,
    same_file_as,
    scorer_options,
)
from lsazip.cli.scoring_options import check_outputs
from lsazip.system.new_file import is_standard_output, open_output


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@scorer_options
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
@format_option_with("jsonl")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
def command(
    model: str,
    files: tuple[str, ...],
    records: str | None,
    field: str | None,
    skip_bad: bool,
    by_line: bool,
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

    MODEL is a file from lsazip train, an ARPA file, or a name such as english, llm or hf:NAME.
    FILE may be .gz, .zst, .bz2, .xz or .lsz.

    \b
    Examples:
      lsazip score news.lsm test.txt --summary
      lsazip score news.lsm crawl.jsonl.gz --field text --format csv
      lsazip score news.lsm test.txt --keep-below 300 > easy.txt
    """
    from lsazip.loading import load
    from lsazip.report.record_scores import RecordRows, RunningTotal, TokenRows
    from lsazip.report.row_writer import token_format
    from lsazip.report.table import write_rows
    from lsazip.scoring.loop import evaluate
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
    per_token_format = token_format(per_token or "-", output_format, "csv", "jsonl")
    files = named_or_piped(files)
    check_outputs([per_token], [*files, model if Path(model).exists() else None])
    check_replaceable(per_token)
    check_redirection(files)
    record_format = RecordOptions(records, field, encoding, live=True, skip_bad=skip_bad)
    record_format.check()
    scorer = load(model, tokens=tokens, lowercase=lowercase)
    record_format = record_format._replace(usual_kind=scorer.records, usual_field=scorer.field)
    is_per_token = same_file_as(per_token)
    batches = read_records(
        files, record_format, lambda path: is_standard_output(path) or is_per_token(path)
    )

    named, out = len(files) > 1 or Path(files[0]).is_dir(), sys.stdout.buffer
    has_rows = not filters and per_token != "-"
    rows = RunningTotal() if summary else RecordRows(out, output_format, named)
    with ExitStack() as stack:
        kept = stack.enter_context(open_writer(out)) if filters else None
        if per_token:
            stream = out if per_token == "-" else stack.enter_context(open_output(per_token))
            token_rows = TokenRows(stream, per_token_format, named)
        quiet = quiet or (not summary and sys.stdout.isatty())  # a bar would tear the rows
        advance = stack.enter_context(progress("Scoring", None, in_bytes=True, quiet=quiet))
        results = evaluate(
            scorer, batches, spans=bool(per_token), per_byte=has_rows, by_line=by_line, **workers
        )
        for scored in stack.enter_context(closing(results)):
            if kept:
                kept.write(scored.batch, scored.between(keep_above, keep_below).tolist())
            if has_rows:
                rows.add(scored)
            if per_token:
                token_rows.add(scored)
            out.flush()
            advance(sum(map(len, scored.batch.texts)))
        if per_token:
            token_rows.finish()
    if isinstance(rows, RunningTotal):
        write_rows([rows.row()], output_format, sys.stdout)
    elif has_rows:
        rows.finish()
