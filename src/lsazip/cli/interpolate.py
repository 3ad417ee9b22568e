"""lsazip interpolate"""

from __future__ import annotations

import re
from typing import BinaryIO

import click

from lsazip.cli.model_output import ModelOutput, building_options, output_options
from lsazip.cli.progress import progress
from lsazip.cli.record_options import record_options, same_file_as
from lsazip.cli.text_options import text_options


def _weights(typed: str) -> list[float]:
    """Semicolons or spaces may part them too, and they may be percentages."""
    if re.fullmatch(r"0,\d+", typed):
        raise ValueError(f"{typed} may be one weight or two: give one for each model, as 0.7,0.3")
    numbers = typed.replace(",", ".") if ";" in typed else typed
    if "%" in typed and not re.search(r"\d(?![\d.]|\s*%)", numbers):  # all of them are
        numbers = numbers.replace("%", "")
    try:
        return list(map(float, re.findall(r"[^,;\s]+", numbers)))
    except ValueError:
        raise ValueError(f"{typed!r} is not a list of numbers, such as 0.7,0.3") from None


@click.command()
@click.argument("models", nargs=-1, required=True, metavar="MODEL MODEL...")
@output_options
@click.option(
    "--weights",
    type=_weights,
    metavar="W,W...",
    help="The weight of each model, such as 0.7,0.3. Default: all the same.",
)
@click.option(
    "--tune",
    multiple=True,
    metavar="FILE",
    help="Choose the weights that suit this text, which no model was trained on.",
)
@text_options
@record_options
@building_options
def command(
    models: tuple[str, ...],
    output: str,
    force: bool,
    weights: list[float] | None,
    tune: tuple[str, ...],
    tokens: str | None,
    lowercase: bool,
    encoding: str | None,
    records: str | None,
    field: str | None,
    quantize: bool,
    memlimit: int | None,
    temp_dir: str | None,
    quiet: bool,
) -> None:
    """Merge language models into one, and print their weights.

    They may differ in order and vocabulary, and may be ARPA files. --tokens and --lowercase say
    how the text of an ARPA file from another program was split.

    \b
    Examples:
      lsazip interpolate news.lsm medical.arpa --tune dev.txt -o both.lsm
      lsazip interpolate a.lsm b.lsm c.lsm --weights 0.6,0.3,0.1 -o all.arpa
    """
    from lsazip.report.escaping import visible
    from lsazip.text.records import RecordOptions
    from lsazip.training.ngrams.interpolation import Merger, checked_weights
    from lsazip.training.ngrams.opening import streamed
    from lsazip.training.ngrams.workspace import no_stages

    weights = checked_weights(weights, bool(tune), len(models))
    out, stages = ModelOutput(output, [*models, *tune], force), no_stages if quiet else progress
    with out.workspace(memlimit, temp_dir) as workspace:
        with stages("Reading", None):
            mixture = Merger([streamed(x, workspace, tokens, lowercase) for x in models], workspace)
        if tune:
            with stages("Tuning", None):
                reader = mixture.reader(RecordOptions(records, field, encoding))
                weights = mixture.tuned_weights(reader.file_batches(tune, same_file_as(output)))
        for weight, name in zip(weights, models, strict=True):
            click.echo(f"{weight:.4f}  {visible(name)}", err=out.is_standard_output)

        def build(file: BinaryIO) -> None:
            with stages("Merging", None):
                mixture.write(weights, quantize, file)

        out.write(build, workspace, stages)
