"""Options of the commands that read records."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import click

from lsazip.cli.options import Command, stack
from lsazip.cli.workers import worker_options
from lsazip.system.identity import identity
from lsazip.system.new_file import is_standard_output


def records_and_field(help: str) -> Callable[[Command], Command]:
    kinds = "lines, paragraphs, files, fasta, jsonl, csv, parquet or warc"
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
# Of score and filter.
scorer_options = stack(
    record_options,
    skip_bad_option,
    click.option(
        "--by-line", is_flag=True, help="Score each line of a record on its own, and add them up."
    ),
    click.option("--encoding", metavar="NAME", help="The text's encoding, if it is not detected."),
    click.option("--tokens", metavar="NAME", help="For ARPA files: split so, and not at spaces."),
    click.option("--lowercase", is_flag=True, help="For ARPA files: fold the text to lower case."),
    worker_options,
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


def check_redirection(files: tuple[str, ...]) -> None:
    """After `score m a >> a`, the rows would be read and scored until the disk was full."""
    for name in files:
        path = "/dev/stdin" if name == "-" else name
        if Path(path).is_file() and is_standard_output(path):
            shown = "standard input" if name == "-" else name
            raise ValueError(f"{shown} is an input, so it cannot also be the output")
