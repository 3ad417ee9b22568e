"""Options of the commands that read records."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import click

from lsazip.cli.options import Command, stack
from lsazip.system.identity import identity


def records_and_field(help: str) -> Callable[[Command], Command]:
    kinds = "lines, paragraphs, files, fasta, jsonl, csv or parquet"
    return stack(
        click.option("--records", type=str.lower, metavar="KIND", help=help.format(kinds=kinds)),
        click.option(
            "--field",
            metavar="NAME",
            help="The key or column with the text, such as messages.0.content. Default: text.",
        ),
    )


record_options = records_and_field(
    "What one record is: {kinds}. The default is lines, or what a file's name or --field suggests."
)
skip_bad_option = click.option(
    "--skip-bad", is_flag=True, help="Leave out malformed records, and count them."
)


def named_or_piped(files: tuple[str, ...]) -> tuple[str, ...]:
    """With no FILE, standard input."""
    if not files and sys.stdin.isatty():
        raise click.UsageError("give a FILE, or pipe the text in")
    return files or ("-",)


def same_file_as(output: str | None) -> Callable[[Path], bool]:
    """Tells what an earlier run wrote from the texts in the same folder."""
    if output is None or not Path(output).is_file():
        return lambda _path: False
    written = identity(output)
    return lambda path: path.exists() and identity(path) == written
