"""Options that settle what a table leaves in doubt."""

from __future__ import annotations

from functools import wraps
from typing import Any, cast

import click

from lsazip.cli.options import Command, stack
from lsazip.text.count_tables.options import TableOptions

_options = stack(
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether a first row such as species,2024 names the columns or is data.",
    ),
    click.option(
        "--totals/--no-totals",
        default=None,
        help="Whether a row named Total, or a last row that sums the others, is a total or data.",
    ),
    click.option(
        "--decimal-mark",
        type=click.Choice(["point", "comma"], case_sensitive=False),
        help="For a table in which 1,200 or 1.200 could be read either way.",
    ),
)


def table_options(command: Command) -> Command:
    """Add the options, which `command` gets together as `table_options`."""

    @wraps(command)
    def with_table_options(**options: Any) -> Any:
        given = TableOptions(*(options.pop(name) for name in TableOptions._fields))
        return command(table_options=given, **options)

    return _options(cast(Command, with_table_options))
