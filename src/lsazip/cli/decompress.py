"""lsazip decompress"""

from __future__ import annotations

from typing import Any

import click

from lsazip.cli.archive_options import input_options, output_options, part_options, work_options
from lsazip.cli.convert import convert_files
from lsazip.cli.decompression import Decompression
from lsazip.cli.request import Request
from lsazip.cli.xz_flags import LikeXz, ignored_options, long_option


@click.command(cls=LikeXz)
@input_options
@output_options
@click.option("-d", "--decompress", is_flag=True, hidden=True, expose_value=False)
@part_options
@work_options
@long_option(ignored=True)
@ignored_options
def command(**options: Any) -> None:
    """Decompress each FILE.lsz to FILE, and keep FILE.lsz.

    With no FILE, or with -, decompress standard input to standard output. An archive names its
    own model.

    \b
    Examples:
      lsazip decompress book.txt.lsz
      lsazip decompress -c book.txt.lsz | grep whale    # or: lszcat book.txt.lsz
      lsazip decompress --range 25M:100 big.log.lsz
      lsazip decompress --salvage --fill-gaps hurt.tar.lsz
    """
    request = Request(**options)
    request.check(decompressing=True)
    convert_files(Decompression(request))
