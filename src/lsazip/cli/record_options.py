"""Options of the commands that read records."""

from __future__ import annotations

import sys

import click

from lsazip.cli.options import stack

record_options = stack(
    click.option(
        "--records",
        type=click.Choice(["lines", "paragraphs", "files", "jsonl", "csv"], case_sensitive=False),
        help="What one record is. The default is lines, or what .jsonl, .csv or --field suggests.",
    ),
    click.option(
        "--field", metavar="NAME", help="The key or column that holds the text. Default: text."
    ),
)


def named_or_piped(files: tuple[str, ...]) -> tuple[str, ...]:
    """With no FILE, standard input."""
    if not files and sys.stdin.isatty():
        raise click.UsageError("give a FILE, or pipe the text in")
    return files or ("-",)
