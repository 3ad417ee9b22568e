"""lsazip test"""

from __future__ import annotations

from contextlib import closing
from functools import partial
from io import BufferedReader
from typing import Any

import click

from lsazip.archive.reading import read_data
from lsazip.cli.ahead import Prepared, memory_to_decode, prepare_ahead
from lsazip.cli.archive_options import input_options, work_options
from lsazip.cli.batch import (
    for_each_file,
    label,
    open_input,
    progress_through,
    refuse_terminal,
)
from lsazip.cli.folders import files_of
from lsazip.cli.messages import advice_on_damage, say
from lsazip.cli.request import Request
from lsazip.cli.xz_flags import LikeXz, long_option


@click.command(cls=LikeXz)
@input_options
@work_options
@long_option(ignored=True)
def command(**options: Any) -> None:
    """Decode each FILE and check it, without writing anything.

    Silence and exit status 0 mean that all are sound.

    \b
    Example:
      lsazip test backups/*.lsz
    """
    test_files(Request(**options))


def test_files(request: Request) -> None:
    def test(name: str, prepared: Prepared[int]) -> None:
        with open_input(name) as file:
            if (size := prepared.outcome_for(file)) is None:
                size = _decoded_size(request, name, file)
        if request.verbose:
            say(f"{label(name)}: sound, {size:,} bytes")

    work = partial(_decoded_size, request.alone())
    with (
        files_of(request, archives=True) as names,
        closing(prepare_ahead(names, request, memory_to_decode, work)) as ahead,
    ):
        for_each_file(names, lambda name: test(name, next(ahead)))


def _decoded_size(request: Request, name: str, file: BufferedReader) -> int:
    with (
        advice_on_damage(),
        progress_through(file, name, request.hides_progress) as advance,
        closing(read_data(file, progress=advance, **request.shared)) as pieces,
    ):
        refuse_terminal(file)
        return sum(map(len, pieces))
