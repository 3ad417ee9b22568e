"""The options that say where work runs. `system.workers` acts on them."""

from __future__ import annotations

import click

from lsazip.cli.options import stack

worker_options = stack(
    click.option(
        "-j",
        "--jobs",
        default=1,
        show_default=True,
        metavar="N",
        help="Cores to run on; 0 is all of them. Results do not depend on it.",
    ),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on the Dask cluster at this address, such as tcp://host:8786.",
    ),
)
