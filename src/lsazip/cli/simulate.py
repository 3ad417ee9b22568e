"""lsazip simulate"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from lsazip.cli.number_lists import WholeNumber
from lsazip.cli.options import FOR_PEOPLE, PREDICTOR, completions, format_option, list_option, stack
from lsazip.cli.progress import progress
from lsazip.cli.table_options import table_options
from lsazip.cli.workers import worker_options
from lsazip.predictors.registry import names_with

if TYPE_CHECKING:
    from lsazip.rows import Row
    from lsazip.simulation.simulation import Simulation
    from lsazip.text.count_tables.options import TableOptions

SETTING = ("target", "alphabet", "tokens")
LAWS = ("uniform", "step", "zipf:", "geometric:", "dirichlet:", "lsa:")
LEAST_SHOWN = 0.005  # of a depth's posterior, in a table


shared_options = stack(
    click.option(
        "-t",
        "--target",
        "targets",
        metavar="LAW",
        multiple=True,
        shell_complete=completions(LAWS),
        help="uniform, step, zipf:ALPHA, geometric:RATIO, dirichlet:ALPHA or lsa:DEPTH. "
        "Repeat it for several.",
    ),
    click.option(
        "--distribution",
        "files",
        metavar="FILE",
        multiple=True,
        help="Your own target: a table of probabilities or counts, with or without labels.",
    ),
    click.option(
        "--columns",
        metavar="ROLES",
        help="The columns of that table, such as word,probability.",
    ),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of that table, if it is not detected."
    ),
    table_options,
    list_option("-n", "--sizes", help="Sample sizes, such as 1000,1e4.  [default: 1000]"),
    list_option(
        "-d", "--alphabet", "alphabets", help="Alphabet sizes.  [default: 10000, or the file's]"
    ),
    click.option(
        "--trials",
        type=WholeNumber(),
        default=100,
        show_default=True,
        help="Samples for each setting.",
    ),
    click.option("--seed", default=0, show_default=True, help="The random seed."),
    click.option("--plot", metavar="PATH", help="Also draw the results: .png, .svg or .pdf."),
    worker_options,
    format_option,
)


predictor_options = stack(
    click.option(
        "-p",
        "--predictor",
        "predictors",
        metavar=PREDICTOR,
        multiple=True,
        shell_complete=completions(names_with("from_counts")),
        help="A predictor. Repeat it for several.  "
        "[default: laplace, kt, braess-sauer, ristad, good-turing, lsa]",
    ),
    list_option("--depths", help="Single depths of the LSA, such as 1-10,22."),
)


class LossByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "--help"
        if first in (*self.commands, *ctx.help_option_names):
            return super().parse_args(ctx, args)
        if not first.startswith("-") and not ctx.resilient_parsing:
            raise click.UsageError(
                f"{first!r} is not one of {', '.join(self.commands)}. "
                "To name a target, type: lsazip simulate -t zipf:1.5",
                ctx,
            )
        return super().parse_args(ctx, ["loss", *args])


@click.group(cls=LossByDefault, subcommand_metavar="[COMMAND] [ARGS]...")
def command() -> None:
    """Try predictors on samples from a known distribution.

    Options with no command are those of loss: see lsazip simulate loss --help.

    \b
    Examples:
      lsazip simulate -t zipf:1.5 -n 1000,20000 -p lsa -p empirical-bayes
      lsazip simulate regret -t zipf:2 -d 1e6 --depths 1-60 --plot depths.png
      lsazip simulate loss --distribution words.csv
    """


@command.command()
@predictor_options
@shared_options
def loss(predictors: tuple[str, ...], depths: list[int], **options: Any) -> None:
    """The divergence from the target to the next prediction.

    \b
    Example:
      lsazip simulate loss -t uniform -t zipf:1.5 -n 1000,20000 -p lsa -p good-turing
    """
    _report(
        lambda simulation: simulation.loss(predictors or None, depths),
        _curves(predictors, depths),
        ["predictor", "loss", "error", "above_oracle", "above_oracle_error"],
        ["loss", "above_oracle"],
        "Loss is D(target || prediction) in bits. The oracle knows the target, "
        "but must treat symbols with equal counts alike.",
        **options,
    )


@command.command()
@predictor_options
@shared_options
def regret(predictors: tuple[str, ...], depths: list[int], **options: Any) -> None:
    """The bits per token paid above the target's entropy.

    \b
    Example:
      lsazip simulate regret -t zipf:1.5 -d 1e6 -n 1000 -p lsa --depths 1,10,30-35
    """
    _report(
        lambda simulation: simulation.regret(predictors or None, depths),
        _curves(predictors, depths),
        ["predictor", "regret", "error", "above_best", "above_best_error"],
        ["regret"],
        "Regret is in bits per token, over the whole sample.",
        **options,
    )


@command.command()
@list_option("--depths", help="The depths to mix, such as 1-80.  [default: those of lsa]")
@shared_options
def posterior(depths: list[int], **options: Any) -> None:
    """The LSA's posterior probability of each depth.

    \b
    Example:
      lsazip simulate posterior -t zipf:1.5 -n 1000,20000 --depths 1-80
    """
    _report(
        lambda simulation: simulation.posterior(depths),
        [],
        ["depth", "probability", "error"],
        ["probability"],
        f"The mean posterior. Depths below {LEAST_SHOWN} are only in --format csv and json.",
        **options,
    )


@command.command()
@list_option("--ratios", whole=False, help="Values of c, for depth c ln d.  [default: c* = 2.365]")
@shared_options
def scaling(ratios: list[float], **options: Any) -> None:
    """The LSA's regret on Zipf targets, beside the scaling law.

    \b
    Example:
      lsazip simulate scaling -t zipf:2 -d 1e5 -n 100,1000,10000
    """
    _report(
        lambda simulation: simulation.scaling(ratios) if ratios else simulation.scaling(),
        _curves([], [1] * len(ratios)),  # a depth for each ratio
        ["depth", "regret", "error", "predicted", "distinct", "expected_distinct"],
        ["regret"],
        "Regret, measured and predicted, is in bits per token. Distinct counts the symbols found.",
        **options,
    )


@command.command()
@click.option(
    "-d", "--alphabet", type=WholeNumber(), metavar="D", required=True, help="Alphabet size."
)
@click.option(
    "--depth",
    type=int,
    metavar="L",
    required=True,
    help="A deeper prior gives sparser distributions.",
)
@click.option("--draws", default=1, show_default=True, help="How many distributions.")
@click.option("--seed", default=0, show_default=True, help="The random seed.")
@format_option
def prior(alphabet: int, depth: int, draws: int, seed: int, output_format: str) -> None:
    """Draw distributions from the LSA prior.

    \b
    Example:
      lsazip simulate prior -d 24 --depth 4 --format csv
    """
    from lsazip.report.table import write_rows
    from lsazip.simulation.limits import check_size
    from lsazip.simulation.targets import draw_prior

    check_size("--alphabet times --draws, to be printed,", max(1, alphabet * draws), 10**6)
    rows = [
        {**({"draw": draw} if draws > 1 else {}), "symbol": symbol, "probability": probability}
        for draw, law in enumerate(draw_prior(alphabet, depth, draws, seed=seed).tolist(), 1)
        for symbol, probability in enumerate(law)
    ]
    write_rows(rows, output_format, sys.stdout)


def _curves(predictors: Sequence[str], depths: list[int]) -> list[str]:
    return [*predictors, *(f"lsa:depth={depth}" for depth in depths)] or ["lsa"]


def _report(
    measure: Callable[[Simulation], list[Row]],
    curves: list[str],
    shown: list[str],
    plotted: list[str],
    note: str,
    *,
    targets: tuple[str, ...],
    files: tuple[str, ...],
    columns: str | None,
    encoding: str | None,
    table_options: TableOptions,
    sizes: list[int],
    alphabets: list[int],
    trials: int,
    seed: int,
    plot: str | None,
    jobs: int,
    scheduler: str | None,
    output_format: str,
) -> None:
    from lsazip.report.curves import draw_simulation, plan_panels
    from lsazip.report.figures import check_figure_path, save_figure
    from lsazip.report.table import write_rows
    from lsazip.simulation.simulation import Simulation
    from lsazip.simulation.targets import Target
    from lsazip.system.workers import open_executor

    if not targets and not files:
        raise click.UsageError("give a --target, such as -t zipf:1.5, or a --distribution FILE")
    if plot:
        check_figure_path(plot)
    laws = list(map(Target.parse, targets))
    laws += [Target.read(file, columns, encoding, table_options) for file in files]
    simulation = Simulation(
        laws, sizes or 1000, alphabets or None, trials=trials, seed=seed, progress=progress
    )
    if plot:
        settings = [
            {"target": t.name, "alphabet": d, "tokens": n} for t, d, n in simulation.settings
        ]
        plan_panels(settings, curves, plotted)
    with open_executor(jobs, scheduler) as simulation.executor:
        printed = rows = measure(simulation)
    if output_format in FOR_PEOPLE:  # a page has room for the main columns only
        likely = [row for row in rows if row.get("probability", 1) >= LEAST_SHOWN]
        printed = [{key: row[key] for key in (*SETTING, *shown)} for row in likely]
    notes = [note, f"Each error is the standard error of {trials:,} trials, with seed {seed}."]
    styles = {key: ".5f" for key in shown if key not in ("depth", "distinct", "expected_distinct")}
    write_rows(printed, output_format, sys.stdout, notes, styles=styles)
    if plot:
        save_figure(draw_simulation(rows, *plotted), plot)
