"""lsazip compress"""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from lsazip.archive.writing import Compressor
from lsazip.cli.archive_options import files_argument, output_options, work_options
from lsazip.cli.convert import Request, convert_files
from lsazip.cli.options import model_options


@click.command()
@files_argument
@output_options
@click.option("-d", "--decompress", is_flag=True, help="Decompress instead, as tar -I asks.")
@work_options
@click.option("--fast", is_flag=True, help="A lighter setting of mix, the default predictor.")
@model_options()
def command(decompress: bool, **options: Any) -> None:
    """Compress each FILE to FILE.lsz, and keep FILE.

    With no FILE, or with -, compress standard input to standard output.

    \b
    Examples:
      lsazip compress book.txt
      lsazip compress --fast --rm logs/*.log
      lsazip compress book.txt -p lsa --order 1 -o book.lsz
      pg_dump shop | lsazip compress > shop.sql.lsz
    """
    request = Request(**{name: options.pop(name) for name in Request._fields})
    if decompress:
        return convert_files(request, None)
    new_compressor = partial(
        Compressor, threads=request.threads, memlimit=request.memlimit, **options
    )
    new_compressor()  # a wrong model is wrong usage, whatever the files
    convert_files(request, new_compressor)
