"""lsazip export"""

from __future__ import annotations

import sys

import click

from lsazip.cli.progress import progress
from lsazip.cli.scoring_options import check_outputs

_SUFFIXES = (".arpa", ".arpa.gz", ".lsm")


@click.command()
@click.argument("model")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="A name that ends in .arpa, .arpa.gz or .lsm; - prints ARPA.",
)
def command(model: str, output: str) -> None:
    """Write a language model as ARPA, for KenLM, SRILM and speech decoders.

    An ARPA file can also be written as .lsm, which loads at once.

    \b
    Examples:
      lsazip export news.lsm -o news.arpa
      lsazip export theirs.arpa.gz -o theirs.lsm
    """
    from lsazip.loading import load
    from lsazip.models.ngram import LanguageModel
    from lsazip.ngrams.arpa_writing import write_arpa

    if output != "-" and not output.lower().endswith(_SUFFIXES):
        raise click.UsageError(f"-o needs a name that ends in {', '.join(_SUFFIXES)}, not {output}")
    check_outputs([output], [model])
    with progress(f"Exporting {model}", None):
        loaded = load(model)
        if not isinstance(loaded, LanguageModel):
            raise click.UsageError(f"{model} is a neural model, with no n-grams to export")
        if output == "-":
            write_arpa(loaded, sys.stdout.buffer)
        else:
            loaded.save(output)
