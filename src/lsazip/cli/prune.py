"""lsazip prune"""

from __future__ import annotations

from typing import BinaryIO

import click

from lsazip.cli import sizes
from lsazip.cli.model_output import ModelOutput, building_options, output_options
from lsazip.cli.number_lists import WholeNumber
from lsazip.cli.progress import progress


@click.command()
@click.argument("model")
@output_options
@click.option("--size", type=sizes.size, metavar="SIZE", help="The most bytes, such as 20M.")
@click.option("--ngrams", type=WholeNumber(), metavar="N", help="The most n-grams, such as 2e6.")
@click.option(
    "--threshold",
    type=float,
    metavar="T",
    help="Drop each n-gram that lowers the perplexity by less than this share, such as 1e-7.",
)
@building_options
def command(
    model: str,
    output: str,
    force: bool,
    size: int | None,
    ngrams: int | None,
    threshold: float | None,
    quantize: bool,
    memlimit: int | None,
    temp_dir: str | None,
    quiet: bool,
) -> None:
    """Make a language model smaller, by dropping the n-grams that matter least.

    MODEL may be an ARPA file. Give one of --size, --ngrams and --threshold.

    \b
    Examples:
      lsazip prune big.lsm --size 20M -o small.lsm
      lsazip prune theirs.arpa.gz --threshold 1e-7 -o small.arpa
    """
    from lsazip.training.ngrams.opening import streamed
    from lsazip.training.ngrams.prune_targets import PruneTarget
    from lsazip.training.ngrams.pruning import write_pruned
    from lsazip.training.ngrams.workspace import no_stages

    out, stages = ModelOutput(output, [model], force), no_stages if quiet else progress
    target = PruneTarget(size, ngrams, threshold, out.is_arpa)
    with out.workspace(memlimit, temp_dir) as workspace:
        with stages("Reading", None):
            whole = streamed(model, workspace)

        def build(file: BinaryIO) -> None:
            with stages("Pruning", None):
                write_pruned(whole, target, quantize, workspace, file)

        out.write(build, workspace, stages)
