"""Options that `measure` and `compare` share, with the checks and the writing of their files."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lsazip.cli.number_lists import NumberList
from lsazip.cli.options import single_option, stack
from lsazip.cli.record_options import records_and_field, skip_bad_option
from lsazip.cli.text_options import swept_text_options
from lsazip.system.identity import identity
from lsazip.system.new_file import write_output
from lsazip.system.privacy import note_inputs

if TYPE_CHECKING:
    from lsazip.scoring.compare import Comparison
    from lsazip.scoring.measure import Measurement

COSTLIEST = 10  # how many tokens a report lists


scoring_options = stack(
    swept_text_options,
    records_and_field("Read records, as score does. Each starts afresh, and its end is a token."),
    skip_bad_option,
    single_option(
        "--prefixes",
        metavar="N,N,...",
        type=NumberList(),
        help="Score the first N tokens, for each N.",
    ),
    click.option("--coded", is_flag=True, help="Also range-code the ids, and give the real size."),
    click.option(
        "--per-byte", is_flag=True, help="Pay for the whole text, and give bits per byte of it."
    ),
    click.option(
        "--train", multiple=True, metavar="FILE", help="Learn from it first. Repeat it to sweep."
    ),
    single_option(
        "--train-sizes",
        metavar="N,N,...",
        type=NumberList(),
        help="Learn from the first N tokens of --train, for each N: a learning curve.",
    ),
    click.option("--frozen", is_flag=True, help="Learn nothing from the text that is measured."),
)

picture_options = stack(
    single_option("--plot", metavar="PATH", help="Plot the results, as .png, .svg or .pdf."),
    single_option("--report", metavar="PATH", help="Write one self-contained .html page."),
)


def check_pictures(plot: str | None, report: str | None) -> None:
    """Fail before the work, not after it."""
    if plot is None and report is None:
        return
    from lsazip.extras import require
    from lsazip.report.figures import check_figure_path

    if plot is not None:
        check_figure_path(plot)
    if report is not None:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"--report needs a name that ends in .html, not {report}")
        require("matplotlib", "plot")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse a second -, and an output that has no folder or is one, or would replace an input.
    From here on, what the command writes is closed to all who cannot read `inputs`."""
    if (inputs := list(inputs)).count("-") > 1:
        raise ValueError("standard input can be read only once")
    note_inputs(inputs)
    paths = [Path(output) for output in outputs if output and output != "-"]
    for path in paths:
        if not path.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, "no such folder", str(path.parent))
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if existing := {identity(path): path for path in paths if path.exists()}:
        for source in filter(None, inputs):
            try:
                same = existing.get(identity(0 if source == "-" else source))
            except OSError:
                continue  # reading it will fail too, and say why
            if same:
                raise ValueError(f"{same} is an input, so it cannot also be an output")


def save_pictures(
    result: Measurement | Comparison,
    inputs: Iterable[str | None],
    plot: str | None,
    report: str | None,
    costliest: int = COSTLIEST,
) -> None:
    from lsazip.report.figures import save_figure
    from lsazip.report.names import without_folders
    from lsazip.report.result_plot import draw_result
    from lsazip.report.text_page import text_page

    result = without_folders(result, filter(None, inputs))
    figure = draw_result(result)
    if plot:
        save_figure(figure, plot)
    if report:
        write_output(report, text_page(result, figure, costliest).encode())
