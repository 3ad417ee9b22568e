"""lsazip decompress"""

from __future__ import annotations

from typing import Any

import click

from lsazip.cli.archive_options import files_argument, output_options, work_options
from lsazip.cli.convert import Request, convert_files


@click.command()
@files_argument
@output_options
@click.option("-d", "--decompress", is_flag=True, hidden=True, expose_value=False)
@work_options
def command(**options: Any) -> None:
    """Decompress each FILE.lsz to FILE, and keep FILE.lsz.

    With no FILE, or with -, decompress standard input to standard output. An archive names its
    own model.

    \b
    Examples:
      lsazip decompress book.txt.lsz
      lsazip decompress -c book.txt.lsz | grep whale
    """
    convert_files(Request(**options), None)
