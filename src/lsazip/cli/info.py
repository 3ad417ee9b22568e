"""lsazip info"""

from __future__ import annotations

import sys
from typing import Any

import click

from lsazip.archive.summary import summarize
from lsazip.cli.archive_options import input_options
from lsazip.cli.batch import for_each_file, open_input, refuse_terminal
from lsazip.cli.folders import files_of
from lsazip.cli.messages import advice_on_damage
from lsazip.cli.options import FOR_PEOPLE, format_option
from lsazip.cli.request import Request
from lsazip.priors.loading import LARGEST_COPY
from lsazip.priors.prior import Prior
from lsazip.priors.reading import HEAD_BYTES, is_prior
from lsazip.report.table import write_rows

ADDED_UP = (
    "compressed_bytes",
    "original_bytes",
    "archives",
    "blocks",
    "stored_blocks",
    "index_bytes",
)


@click.command()
@input_options
@format_option
def command(output_format: str, **options: Any) -> None:
    """Show the sizes, the model and the memory needed for each FILE.

    It checks every byte of the archive, but decodes nothing; lsazip test does.
    FILE may also be a language model or a dictionary.

    \b
    Example:
      lsazip info *.lsz --format json
    """
    list_files(Request(**options), output_format)


def list_files(request: Request, output_format: str) -> None:
    rows: list[dict[str, Any]] = []

    def add_row(name: str) -> None:
        with open_input(name) as file:
            refuse_terminal(file)
            if is_prior(file.peek(HEAD_BYTES)):
                prior = Prior.from_file(file, None, name, LARGEST_COPY)
                rows.append({"file": name, **prior.describe()})
                return
            with advice_on_damage():
                rows.append({"file": name, **summarize(file)})

    try:
        with files_of(request, archives=True) as names:
            for_each_file(names, add_row)
    finally:
        archives = [row for row in rows if "blocks" in row]
        if len(archives) > 1 and output_format in FOR_PEOPLE:
            rows.append(_totals(archives))
        if rows:
            write_rows(rows, output_format, sys.stdout)


def _totals(rows: list[dict[str, Any]]) -> dict[str, Any]:
    total = {name: sum(row[name] for row in rows) for name in ADDED_UP}
    original = total["original_bytes"]
    ratio = total["compressed_bytes"] / original if original else None
    return {"file": "(total)", **total, "ratio": ratio}
