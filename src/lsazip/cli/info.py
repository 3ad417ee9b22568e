"""lsazip info"""

from __future__ import annotations

import sys

import click

from lsazip.archive.summary import summarize
from lsazip.cli.archive_options import files_argument
from lsazip.cli.batch import for_each_file, open_input
from lsazip.cli.options import format_option
from lsazip.report.table import write_rows


@click.command()
@files_argument
@format_option
def command(files: tuple[str, ...], output_format: str) -> None:
    """Show the sizes, the model and the memory needed for each FILE.

    It checks every byte of the archive, but decodes nothing; lsazip test does.

    \b
    Example:
      lsazip info *.lsz --format json
    """
    rows = []

    def add_row(name: str) -> None:
        with open_input(name, archive=True) as file:
            rows.append({"file": name, **summarize(file)})

    try:
        for_each_file(files, add_row)
    finally:
        if rows:
            write_rows(rows, output_format, sys.stdout)
