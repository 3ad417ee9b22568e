"""lsazip compare"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from lsazip.cli import scoring_options as shared
from lsazip.cli.earlier_results import check_replaceable
from lsazip.cli.options import FOR_PEOPLE, format_option, model_options
from lsazip.cli.progress import progress
from lsazip.cli.workers import worker_options
from lsazip.errors import LsazipError
from lsazip.predictors.registry import DEFAULT_COMPARISON


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--corpus", "corpora", multiple=True, metavar="NAME", help="A corpus: see lsazip corpus list."
)
@model_options(repeated=True, sweeps=True)
@click.option(
    "--model", "models", multiple=True, metavar="MODEL", help="Add a model, as score takes."
)
@shared.scoring_options
@click.option("--baselines", is_flag=True, help="Add gzip, bzip2, xz and lsazip, in bits per byte.")
@shared.picture_options
@format_option
@worker_options
def command(
    files: tuple[str, ...],
    corpora: tuple[str, ...],
    models: tuple[str, ...],
    plot: str | None,
    report: str | None,
    output_format: str,
    jobs: int,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Rank predictors on one text, or on many.

    A FILE may be a folder, or .gz, .zst, .bz2, .xz or .lsz, and - is standard input.
    Without -p, the LSA is compared with six classical rules.

    \b
    Examples:
      lsazip compare --corpus python-docs --coded
      lsazip compare book.txt --prefixes 1000,10000,100000 --plot book.png
      lsazip compare book.txt -p lsa -p ppm --order 0-4 --tokens words --tokens chars --plot p.png
      lsazip compare test.txt --train train.txt --train-sizes 1e3,1e4,1e5 --frozen --format latex
      lsazip compare texts/ -p lsa -p good-turing --order 1 --baselines --report all.html
    """
    from lsazip.loading import load
    from lsazip.report.comparison import left_out, summarize
    from lsazip.report.summary import write_summary
    from lsazip.report.table import write_rows
    from lsazip.scoring.compare import compare
    from lsazip.system.workers import open_executor
    from lsazip.text.corpora import Corpus
    from lsazip.text.folders import files_in

    def inputs() -> Iterator[str | Path | None]:
        for file in files:
            yield from files_in(Path(file)) if Path(file).is_dir() else [file]
        yield from (*options["train"], *models)

    if not files and not corpora:
        raise click.UsageError("give a FILE, a folder, or --corpus NAME")
    shared.check_pictures(plot, report)
    shared.check_outputs([plot, report], inputs())
    check_replaceable(report=report)
    if models:
        options["predictors"] = [*(options["predictors"] or DEFAULT_COMPARISON), *map(load, models)]

    with open_executor(jobs, scheduler) as executor:
        result = compare(
            [*files, *map(Corpus.named, corpora)],
            per_token=bool(report),
            curve=bool(plot or report),
            executor=executor,
            progress=progress,
            **options,
        )
    if plot or report:
        shared.save_pictures(result, [*files, *options["train"]], plot, report)
    if output_format in FOR_PEOPLE:
        write_summary(summarize(result), output_format, sys.stdout)
    else:
        # A script may read the keys of a predictor's row from any row.
        baselines = [dict.fromkeys(result.rows[0]) | row for row in result.baselines]
        write_rows([*result.rows, *result.totals, *baselines], output_format, sys.stdout)
    if result.unreadable:
        raise LsazipError(left_out(len(result.unreadable)))
