"""lsazip smooth"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lsazip.cli.count_options import choose_source, count_options, run_methods, write_results
from lsazip.cli.messages import say
from lsazip.cli.options import completions, format_option

if TYPE_CHECKING:
    from lsazip.estimation.held_out import HeldOut
    from lsazip.estimation.smoothing import Smoothed
    from lsazip.rows import Row


def _complete_method(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from lsazip.estimation.smoothing import METHODS

    return completions(["all", *METHODS])(ctx, param, typed)


@click.command()
@count_options
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    shell_complete=_complete_method,
    help="simple-good-turing (the default), turing, piecewise-linear or local-parabola; with "
    "--alphabet also ele, add-tiny or a predictor such as lsa. Repeat it, or give all.",
)
@click.option("--per-word", is_flag=True, help="One row for each word, not for each count.")
@click.option("--held-out", metavar="FILE", help="Score the methods on a second sample.")
@click.option("--plot", metavar="PATH", help="Draw the fit to a .png, .svg or .pdf file.")
@click.option(
    "--z",
    type=float,
    default=1.65,
    show_default=True,
    help="Simple Good-Turing's threshold, in standard deviations. NLTK and edgeR use 1.96.",
)
@format_option
def command(
    file: str | None,
    corpus: str | None,
    alphabet: int | None,
    methods: tuple[str, ...],
    per_word: bool,
    held_out: str | None,
    plot: str | None,
    z: float,
    output_format: str,
    **how: Any,
) -> None:
    """Turn counts into probabilities that leave room for unseen symbols.

    FILE is text or a list of counts, and - is standard input. All methods assume independent
    draws.

    \b
    Examples:
      lsazip smooth book.txt --plot fit.png
      lsazip smooth counts.csv --per-word --format csv
      lsazip smooth train.txt --held-out test.txt --alphabet 100000
    """
    from lsazip.estimation import smoothing
    from lsazip.estimation.good_turing import GOOD_TURING
    from lsazip.estimation.held_out import HeldOut
    from lsazip.estimation.sample_files import ReadOptions, load_sample
    from lsazip.report.figures import check_figure_path, save_figure

    reading = ReadOptions(**how)
    source = choose_source(file, corpus, reading, held_out)
    if per_word and held_out is not None:
        raise click.UsageError("give --per-word or --held-out, not both")
    if plot is not None:
        check_figure_path(plot)
    named = [method for method in methods if method != "all"]
    for method in named:
        smoothing.check_method(method)
    loaded = load_sample(source, reading, alphabet, with_words=per_word or held_out is not None)
    second = None if held_out is None else load_sample(held_out, reading)
    optional: tuple[str, ...] = ()
    if "all" in methods or (held_out is not None and not methods):
        optional = GOOD_TURING + (smoothing.NEED_ALPHABET if alphabet else ())
        if not alphabet:
            say(f"give --alphabet to add {', '.join(smoothing.NEED_ALPHABET)}")
    run = partial(smoothing.smooth, loaded.sample, z=z)
    results = run_methods(run, [*optional, *named] or GOOD_TURING[:1], named)
    check = None
    if second is not None:
        check = HeldOut.of(loaded.sample, second.sample)
        if second.sample.words is None:
            say("warning: the files have no words, so their symbols are matched row by row")
        rows = sorted(
            (_held_out_row(x, check) for x in results), key=lambda row: row["rms_log_error"]
        )
        notes = [f"Held out: {second.description}", _HELD_OUT_NOTE]
    else:
        rows = [row for x in results for row in (x.word_rows if per_word else x.count_rows)()]
        notes = [_summary(result) for result in results]
    if plot is not None:
        from lsazip.report.smoothing_plot import draw_smoothing

        save_figure(draw_smoothing(results, check, loaded.facts["file"]), plot)
    write_results(rows, output_format, loaded, notes, per_word=per_word)


_HELD_OUT_NOTE = (
    "rms_log_error compares predicted and held-out shares of the symbols seen 0 to 10 times, one "
    "class for each count: 0.1 is an error of about 10%. Skipped classes had no held-out token."
)


def _held_out_row(result: Smoothed, check: HeldOut) -> Row:
    return {
        "method": result.method,
        "rms_log_error": check.error(result),
        "classes": int(check.checked.sum()),
        "skipped": check.skipped,
        "unseen_mass": result.unseen_mass,
        "held_out_unseen": float(check.shares[0]),
    }


def _summary(result: Smoothed) -> str:
    details = result.details
    text = f"{result.method}: all unseen symbols together have {result.unseen_mass:.4g}"
    if "slope" in details:
        text += f"; the slope is {details['slope']:.4f}"
        text += f", used from r = {details['first_smoothed_count']:,}"
    if zeros := int(result.profile.sizes[result.probabilities == 0].sum()):
        text += f"; {zeros:,} seen symbols get 0, as no symbol has the next count"
    if "total_before_renormalising" in details:
        text += f"; the total before renormalising was {details['total_before_renormalising']:.4f}"
    return text + "."
