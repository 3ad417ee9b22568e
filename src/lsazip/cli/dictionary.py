"""lsazip dictionary"""

from __future__ import annotations

from pathlib import Path

import click

from lsazip.cli.messages import say
from lsazip.cli.progress import progress
from lsazip.cli.record_options import named_or_piped, record_options, skip_bad_option
from lsazip.cli.scoring_options import check_outputs
from lsazip.cli.sizes import size
from lsazip.dictionaries.dictionary import DEFAULT_SIZE, Dictionary
from lsazip.system.new_file import already_exists


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("-o", "--output", required=True, metavar="PATH", help="Write the dictionary to PATH.")
@click.option("-f", "--force", is_flag=True, help="Overwrite PATH.")
@record_options
@skip_bad_option
@click.option(
    "--max-size",
    type=size,
    default=str(DEFAULT_SIZE),
    metavar="SIZE",
    help=f"The most that the file may take, such as 200K. Default: {DEFAULT_SIZE:,} bytes.",
)
@click.option("-q", "--quiet", is_flag=True, help="Show no progress, and no result.")
def command(
    files: tuple[str, ...],
    output: str,
    force: bool,
    records: str | None,
    field: str | None,
    skip_bad: bool,
    max_size: int,
    quiet: bool,
) -> None:
    """Train a dictionary for small records on samples: files, folders or standard input.

    Without --field, a sample is a whole line, row, paragraph or file. The dictionary holds pieces
    of its samples. Keep it, for nothing that was compressed with it can be read without it.

    \b
    Examples:
      lsazip dictionary samples.jsonl -o events.lsd
      lsazip dictionary mail/ --records files -o mail.lsd
      lsazip compress -D events.lsd today.jsonl
    """
    from lsazip.text.records import RecordOptions, read_samples

    files, path = named_or_piped(files), Path(output)
    if output == "-":
        raise click.UsageError("-o takes a file's name")
    check_outputs([output], files)
    if not force and path.is_file():  # what was compressed with the old one would be lost
        raise already_exists(path)
    samples = read_samples(files, RecordOptions(records, field, skip_bad=skip_bad))
    with progress("Training", None, quiet=quiet):
        dictionary = Dictionary.train(samples, max_size=max_size)
    dictionary.save(path, overwrite=force)
    if not quiet:
        count, original, compressed = dictionary.held_out
        say(
            f"{output}: {count:,} held-out samples went from {original / count:,.1f} to"
            f" {compressed / count:,.1f} bytes each ({compressed / original:.1%}), checks included"
        )
