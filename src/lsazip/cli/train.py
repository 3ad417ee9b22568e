"""lsazip train"""

from __future__ import annotations

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from lsazip.cli.number_lists import NumberList, WholeNumber
from lsazip.cli.progress import progress
from lsazip.cli.record_options import named_or_piped, record_options, same_file_as, skip_bad_option
from lsazip.cli.scoring_options import check_inputs, check_outputs
from lsazip.cli.sizes import size
from lsazip.cli.text_options import text_options
from lsazip.errors import LsazipError
from lsazip.priors.prior import Prior
from lsazip.priors.reading import is_prior
from lsazip.system.new_file import already_exists, is_standard_output, open_output


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="Write the model to PATH, as ARPA if it ends in .arpa or .arpa.gz.",
)
@click.option("-f", "--force", is_flag=True, help="Overwrite PATH even if it is not a model.")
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
    "--prune",
    type=NumberList(),
    default="0",
    metavar="N[,N...]",
    help="Drop n-grams seen at most N times, or give a count for each length, as in 0,0,1.",
)
@click.option("--quantize", is_flag=True, help="Store each probability in one byte, not four.")
@click.option(
    "-M", "--memlimit", type=size, metavar="SIZE", help="Memory to stay in, such as 500M."
)
@click.option("--temp-dir", metavar="FOLDER", help="Where to spill. Default: the folder of PATH.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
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
    memlimit: int | None,
    temp_dir: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Train an n-gram language model on files, folders or standard input.

    FILE may be .gz, .bz2, .xz or .lsz.

    \b
    Examples:
      lsazip train corpus/ -o news.lsm
      lsazip train crawl.jsonl.gz --field text --min-count 2 --prune 1 --quantize -o small.lsm
    """
    from lsazip.ngrams.arpa_writing import is_arpa_name
    from lsazip.text.records import RecordOptions
    from lsazip.tokenizers.table import model_tokenizer
    from lsazip.training.ngrams.train import Trainer, no_stages
    from lsazip.training.ngrams.workspace import Workspace

    files, path = named_or_piped(files), Path(output)
    _check_kenlm_habits(files, output, options["prune"])
    is_arpa = is_arpa_name(output)
    check_inputs(files)
    check_outputs([output], files)
    is_stream = output == "-" or is_standard_output(path) or (path.exists() and not path.is_file())
    if output == "-" and sys.stdout.isatty():
        raise click.UsageError("a model is not written to a terminal")
    if not (force or is_stream or _is_replaceable(path)):
        raise already_exists(path)
    with Workspace(memlimit, temp_dir or (None if is_stream else path.parent)) as workspace:
        tokenizer = model_tokenizer(tokens or "words", lowercase)
        trainer = Trainer(
            workspace,
            RecordOptions(records, field, encoding, skip_bad=skip_bad),
            tokenizer,
            **options,
        )
        batches = trainer.file_batches(files, same_file_as(output))
        stages = no_stages if quiet else progress
        if is_arpa:
            model = trainer.model(batches, stages)
            with stages("Exporting", None):
                model.save(path, overwrite=True)
        else:
            with nullcontext(sys.stdout.buffer) if output == "-" else open_output(path) as file:
                trainer.write(batches, file, stages)


def _check_kenlm_habits(files: tuple[str, ...], output: str, prune: list[int]) -> None:
    """`lmplz -o 5 --prune 0 0 1` means something else here."""
    if output.isdecimal() and 0 < int(output) <= 16:
        raise click.UsageError(
            f"-o names the output: for a {output}-gram, give --order {int(output) - 1}"
        )
    if counts := [name for name in files if name.isdecimal() and not Path(name).exists()]:
        listed = ",".join(map(str, [*prune, *counts]))
        raise click.UsageError(f"{counts[0]} is no file: if it is a count, write --prune {listed}")


def _is_replaceable(path: Path) -> bool:
    """A slip such as `-o *.txt` must not cost a text, nor a dictionary that archives need."""
    import gzip
    import re
    import zlib

    from lsazip.ngrams.layout import KIND

    if not path.exists():
        return True
    with path.open("rb") as file:
        try:
            if is_prior(head := file.peek()):
                return Prior.from_file(file, None, "", map_above=0).kind.name == KIND.name
            if head.startswith(b"\x1f\x8b"):
                head = gzip.GzipFile(fileobj=file).read(2**16)
        except (LsazipError, OSError, EOFError, zlib.error):
            return False
    return not head or bool(re.search(rb"(?m)^(\xef\xbb\xbf)?\\data\\\s+ngram ", head))
