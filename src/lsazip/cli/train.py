"""lsazip train"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import click

from lsazip.cli.model_output import ModelOutput, building_options, output_options
from lsazip.cli.number_lists import NumberList, WholeNumber
from lsazip.cli.progress import progress
from lsazip.cli.record_options import named_or_piped, record_options, same_file_as, skip_bad_option
from lsazip.cli.text_options import text_options


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@output_options
@click.option(
    "-p",
    "--predictor",
    default="lsa",
    show_default=True,
    metavar="NAME",
    help="A count-based predictor, such as lsa, absolute-discount or good-turing.",
)
@click.option(
    "--order",
    default=4,
    show_default=True,
    metavar="K",
    help="Predict from the last K tokens, so 4 makes a 5-gram.",
)
@click.option("--contexts", type=click.Choice(["chain"]), expose_value=False, hidden=True)
@click.option(
    "--alphabet",
    type=WholeNumber(),
    metavar="D",
    help="The number of possible tokens. Default: those seen, the end and the unknown word.",
)
@text_options
@record_options
@skip_bad_option
@click.option(
    "--min-count", default=1, metavar="N", help="Treat words seen fewer than N times as unknown."
)
@click.option(
    "--vocabulary", metavar="FILE", help="Know exactly these words, which are listed one to a line."
)
@click.option(
    "--prune",
    type=NumberList(),
    default="0",
    metavar="N[,N...]",
    help="Drop n-grams seen at most N times, or give a count for each length, as in 0,0,1.",
)
@building_options
def command(
    files: tuple[str, ...],
    output: str,
    force: bool,
    tokens: str | None,
    lowercase: bool,
    encoding: str | None,
    records: str | None,
    field: str | None,
    skip_bad: bool,
    vocabulary: str | None,
    memlimit: int | None,
    temp_dir: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Train an n-gram language model on files, folders or standard input.

    FILE may be .gz, .zst, .bz2, .xz or .lsz.

    \b
    Examples:
      lsazip train corpus/ -o news.lsm
      lsazip train crawl.jsonl.gz --field text --min-count 2 --prune 1 --quantize -o small.lsm
    """
    from lsazip.text.records import RecordOptions
    from lsazip.training.ngrams.train import Trainer

    files, stages = named_or_piped(files), partial(progress, quiet=quiet)
    _check_kenlm_habits(files, output, options["prune"])
    out = ModelOutput(output, [*files, vocabulary], force)
    with out.workspace(memlimit, temp_dir) as workspace:
        options["vocabulary"] = None if vocabulary is None else Path(vocabulary)
        how = RecordOptions(records, field, encoding, skip_bad=skip_bad)
        trainer = Trainer(workspace, how, tokens or "words", lowercase, **options)
        batches = trainer.reader.file_batches(files, same_file_as(output))
        out.write(partial(trainer.write, batches, stages), workspace, stages)


def _check_kenlm_habits(files: tuple[str, ...], output: str, prune: list[int]) -> None:
    """`lmplz -o 5 --prune 0 0 1` means something else here."""
    if output.isdecimal() and 0 < int(output) <= 16:
        raise click.UsageError(
            f"-o names the output: for a {output}-gram, give --order {int(output) - 1}"
        )
    if counts := [name for name in files if name.isdecimal() and not Path(name).exists()]:
        listed = ",".join(map(str, [*prune, *counts]))
        raise click.UsageError(f"{counts[0]} is no file: if it is a count, write --prune {listed}")
