"""The options that say where work runs. `system.workers.open_executor` acts on them."""

from __future__ import annotations

import click

from lsazip.cli.options import Command, stack


def worker_options(command: Command) -> Command:
    """Add `jobs` and `scheduler`."""
    return stack(
        click.option(
            "-j",
            "--jobs",
            type=int,
            default=1,
            show_default=True,
            metavar="N",
            help="Processes to run on; 0 is one for each core. Results do not depend on it.",
        ),
        click.option(
            "--scheduler",
            metavar="ADDRESS",
            help="Run on the Dask cluster at this address, such as tcp://host:8786.",
        ),
    )(command)
