"""lsazip corpus"""

from __future__ import annotations

import sys

import click

from lsazip.cli.options import format_option
from lsazip.cli.progress import progress
from lsazip.report.table import write_rows
from lsazip.text.corpora import Corpus


@click.group()
def command() -> None:
    """List and fetch the texts that --corpus names.

    \b
    Examples:
      lsazip corpus list
      lsazip corpus get kjv
    """


@command.command("list")
@format_option
def list_corpora(output_format: str) -> None:
    """Show every corpus, and whether it is ready without a download.

    \b
    Example:
      lsazip corpus list --format json
    """
    rows = [
        {
            "name": corpus.name,
            "ready": corpus.is_ready,
            "tokenizer": corpus.tokenizer,
            "license": corpus.license,
            "title": corpus.title,
        }
        for corpus in Corpus.all()
    ]
    write_rows(rows, output_format, sys.stdout)


@command.command("get")
@click.argument("name")
@click.option("--from", "origin", metavar="FILE", help="Take this copy, or the one at this URL.")
def get_corpus(name: str, origin: str | None) -> None:
    """Put a checked copy of a corpus in your cache, and print its path.

    \b
    Examples:
      lsazip corpus get kjv                  download it
      lsazip corpus get kjv --from pg10.txt  use a copy that you have
    """
    corpus = Corpus.named(name)
    with progress(f"Getting {corpus.name}", None):
        path = corpus.get(origin)
    click.echo(path)
