"""lsazip export"""

from __future__ import annotations

import sys

import click

from lsazip.cli.model_output import ModelOutput, force_option
from lsazip.cli.progress import progress
from lsazip.ngrams.arpa_format import SUFFIXES


@click.command()
@click.argument("model")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="A name that ends in .arpa, .arpa.gz, .lm or .lsm; - prints ARPA.",
)
@force_option
@click.option("--tokens", metavar="NAME", help="The tokenizer of an ARPA file from elsewhere.")
@click.option("--lowercase", is_flag=True, help="Make such a model fold its text to lower case.")
def command(model: str, output: str, force: bool, tokens: str | None, lowercase: bool) -> None:
    """Write a language model as ARPA, for KenLM, SRILM and speech decoders.

    An ARPA file can also be written as .lsm, which loads at once.

    \b
    Examples:
      lsazip export news.lsm -o news.arpa
      lsazip export theirs.arpa.gz -o theirs.lsm
    """
    from lsazip.loading import load
    from lsazip.ngrams.arpa_writing import write_arpa

    if output != "-" and not output.lower().endswith(suffixes := (*SUFFIXES, ".lsm")):
        raise click.UsageError(f"-o needs a name that ends in {', '.join(suffixes)}, not {output}")
    ModelOutput(output, [model], force)
    with progress(f"Exporting {model}", None):
        loaded = load(model, tokens=tokens, lowercase=lowercase).ngram_file()
        if output == "-":
            write_arpa(loaded, sys.stdout.buffer)
        else:
            loaded.save(output, overwrite=True)
