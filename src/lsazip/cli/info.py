"""lsazip info"""

from __future__ import annotations

import sys
from typing import Any

import click

from lsazip.archive.summary import summarize
from lsazip.cli.archive_options import input_options
from lsazip.cli.batch import advice_on_damage, for_each_file, open_input, refuse_terminal
from lsazip.cli.folders import files_of
from lsazip.cli.options import format_option
from lsazip.cli.request import Request
from lsazip.priors.loading import LARGEST_COPY
from lsazip.priors.prior import Prior
from lsazip.priors.reading import HEAD_BYTES, is_prior
from lsazip.report.table import write_rows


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
    rows = []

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
        if rows:
            write_rows(rows, output_format, sys.stdout)
