"""lsazip test"""

from __future__ import annotations

from contextlib import closing

import click

from lsazip.archive.reading import read_data
from lsazip.cli.archive_options import files_argument, work_options
from lsazip.cli.batch import for_each_file, label, open_input, progress_through
from lsazip.cli.messages import say


@click.command()
@files_argument
@work_options
def command(
    files: tuple[str, ...], threads: int, memlimit: int | None, verbose: bool, quiet: bool
) -> None:
    """Decode each FILE and check it, without writing anything.

    Silence and exit status 0 mean that all are sound.

    \b
    Example:
      lsazip test backups/*.lsz
    """

    def test(name: str) -> None:
        with (
            open_input(name, archive=True) as file,
            progress_through(file, name, quiet) as advance,
            closing(read_data(file, threads, memlimit, advance)) as pieces,
        ):
            size = sum(map(len, pieces))
        if verbose:
            say(f"{label(name)}: sound, {size:,} bytes")

    for_each_file(files, test)
