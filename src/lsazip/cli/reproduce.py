"""lsazip reproduce"""

from __future__ import annotations

import sys
import warnings
from pathlib import Path

import click

from lsazip.cli.number_lists import WholeNumber
from lsazip.cli.options import completions, format_option
from lsazip.cli.progress import progress
from lsazip.cli.workers import worker_options
from lsazip.errors import MissingExtraError


def _complete_item(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from lsazip.paper.reproduce import ITEMS

    return completions(["all", *sorted(ITEMS)])(ctx, param, typed)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, shell_complete=_complete_item)
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="reproduction",
    show_default=True,
    metavar="DIR",
    help="The folder to write to.",
)
@click.option("--kjv", metavar="FILE", help="A copy of Project Gutenberg's King James Bible.")
@click.option(
    "--corpus", type=click.Choice(["kjv"]), help="Take the Bible from the cache, or download it."
)
@click.option(
    "--trials",
    type=WholeNumber(),
    metavar="N",
    help="Trials for each cell, in place of the paper's.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="The random seed.")
@click.option(
    "--figures",
    type=click.Choice(["png", "svg", "pdf"], case_sensitive=False),
    default="png",
    show_default=True,
    help="The format of the figures' files.",
)
@worker_options
@format_option
def command(
    names: tuple[str, ...],
    out: Path,
    kjv: str | None,
    corpus: str | None,
    trials: int | None,
    seed: int,
    figures: str,
    jobs: int,
    scheduler: str | None,
    output_format: str,
) -> None:
    """Compute the LSA paper's tables and figures, and check them against the published values.

    NAME is table1 to table8, figure1 to figure7, amplification, or all. Each is written as
    NAME.csv, a figure also as NAME.png, and reproduction.html shows them all. Tables 7 and 8
    and Figure 7 need the King James Bible.

    \b
    Examples:
      lsazip reproduce table5 figure6
      lsazip reproduce all --corpus kjv --jobs 0 --out results
    """
    from lsazip.extras import require
    from lsazip.paper.reproduce import compute, plan
    from lsazip.report.reproduction import PAGE, chance_note, write_reproduction
    from lsazip.report.table import write_rows
    from lsazip.system.workers import open_executor
    from lsazip.text.corpora import Corpus

    if kjv and corpus:
        raise click.UsageError("give --kjv or --corpus, not both")
    items, run = plan(names, Corpus.named(corpus) if corpus else kjv, trials, seed)
    suffix: str | None = f".{figures}"
    if not all(item.table_keys for item in items):
        try:
            require("matplotlib", "plot")
        except MissingExtraError as error:
            warnings.warn(f"figures are written as CSV only: {error}", stacklevel=1)
            suffix = None
    with open_executor(jobs, scheduler) as run.executor:
        out.mkdir(parents=True, exist_ok=True)
        summary = write_reproduction(compute(items, run, progress), run, out, suffix)
    notes = [f"Open {out / PAGE} to see the results beside the published values."]
    if any(row.get("differ") for row in summary):
        notes.append(chance_note(run))
    write_rows(summary, output_format, sys.stdout, notes)
