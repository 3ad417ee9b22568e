"""lsazip compress"""

from __future__ import annotations

from typing import Any

import click

from lsazip.cli.archive_options import (
    block_options,
    input_options,
    output_options,
    part_options,
    work_options,
)
from lsazip.cli.convert import convert_files
from lsazip.cli.options import model_options
from lsazip.cli.request import Request
from lsazip.cli.xz_flags import LikeXz, ignored_options, level_options, long_option, mode_options


@click.command(cls=LikeXz)
@input_options
@output_options
@mode_options
@work_options
@level_options
@long_option(ignored=False)
@model_options()
@block_options
@part_options
@ignored_options
def command(mode: str | None, level: str | None, **options: Any) -> None:
    """Compress each FILE to FILE.lsz, and keep FILE.

    With no FILE, or with -, compress standard input to standard output.

    \b
    Examples:
      lsazip compress book.txt
      lsazip compress --fast --rm -r logs
      lsazip compress book.txt -p lsa --order 1 -o book.lsz
      pg_dump shop | lsazip -9 > shop.sql.lsz
    """
    request = Request(**{name: options.pop(name) for name in options.keys() & Request._fields})
    request.check(decompressing=mode == "decompress")
    if mode == "list":
        from lsazip.cli.info import list_files

        list_files(request, "table")
    elif mode == "test":
        from lsazip.cli.test import test_files

        test_files(request)
    elif mode == "decompress":
        from lsazip.cli.decompression import Decompression

        convert_files(Decompression(request))
    else:
        from lsazip.cli.compression import Compression

        if level:
            options |= {"preset": int(level)} if level.isdecimal() else {level: True}
        convert_files(Compression(request, options))
