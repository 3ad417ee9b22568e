"""lsazip prior"""

from __future__ import annotations

from pathlib import Path

import click

from lsazip.cli.progress import progress
from lsazip.cli.record_options import records_and_field, skip_bad_option
from lsazip.extras import require
from lsazip.system.new_file import already_exists, open_output
from lsazip.system.privacy import note_inputs
from lsazip.text.records import RecordOptions
from lsazip.training.prior_texts import read_texts


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="The prior's file."
)
@click.option(
    "--from",
    "origin",
    metavar="llm|hf:NAME",
    help="Train nothing: save a copy of the transformer of -p llm, or convert another model of"
    " Llama's architecture from the Hugging Face hub or from a folder.",
)
@click.option(
    "--epochs",
    type=click.FloatRange(0.01, 1000),
    help="Passes over the texts.  [default: 3 to 10, more for more text]",
)
@records_and_field("Learn from records, and not from whole files: {kinds}.")
@skip_bad_option
@click.option("--best", is_flag=True, help="Train a larger and slower one, like that of --best.")
@click.option("-f", "--force", is_flag=True, help="Overwrite the file, if it exists.")
def command(
    paths: tuple[str, ...],
    output: Path,
    origin: str | None,
    epochs: float | None,
    records: str | None,
    field: str | None,
    skip_bad: bool,
    best: bool,
    force: bool,
) -> None:
    """Train a prior like the English one, on files or folders of text in your language.

    Give it all the prose that you can, in the encoding of the files that you will compress.
    It needs PyTorch, and about ten minutes for 100 MB. Keep the file: an archive that was
    written with a prior cannot be read without it.

    \b
    Examples:
      lsazip prior novels/ articles/ -o french.prior
      lsazip compress -D french.prior roman.txt
      lsazip prior --from hf:HuggingFaceTB/SmolLM2-360M -o 360m.prior
    """
    if origin is None and not paths:
        raise click.UsageError("name the texts to train on, or a transformer with --from")
    if origin is not None and (paths or epochs or records or field or skip_bad or best):
        raise click.UsageError("--from trains nothing, so it takes only -o and -f")
    if output.is_file() and not force:  # archives may need the prior that is there
        raise already_exists(output)
    if origin is not None:
        return _save_transformer(origin, output)
    note_inputs(paths)
    options = RecordOptions(records, field, skip_bad=skip_bad)
    texts, torch = read_texts(paths, output, options), require("torch", "train")
    torch.set_num_threads(1)  # the steps are too small to share
    torch.set_flush_denormal(True)
    from lsazip.codecs.english.trainer.train import BEST, USUAL, train

    # Opened first, so that a path that cannot be written costs no training.
    with open_output(output) as file, progress("Training", 1) as advance:
        train(texts, BEST if best else USUAL, epochs, advance).write(file)


def _save_transformer(origin: str, output: Path) -> None:
    from lsazip.codecs.llm import hub, pinned

    kind, _, location = origin.partition(":")
    if origin.lower() != "llm" and (kind.lower() != "hf" or not location):
        raise click.UsageError(f"--from takes llm, hf:NAME or hf:FOLDER, not {origin!r}")
    if location and (folder := Path(location).expanduser()).is_dir():
        note_inputs([folder])
    with open_output(output) as file, progress(origin, None):
        prior = hub.converted(location) if location else pinned.pinned_model().prior
        prior.write(file)
