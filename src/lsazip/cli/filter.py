"""lsazip filter"""

from __future__ import annotations

import os
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lsazip.cli.messages import say
from lsazip.cli.progress import progress
from lsazip.cli.record_options import (
    check_redirection,
    named_or_piped,
    same_file_as,
    scorer_options,
)
from lsazip.cli.scoring_options import check_outputs
from lsazip.system.new_file import already_exists, is_standard_output
from lsazip.system.privacy import note_inputs, one_job

if TYPE_CHECKING:
    from lsazip.filtering.thresholds import FilterThresholds
    from lsazip.models.model import Model


def share(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ValueError(f"give a share such as 0.3 or 30%, not {text!r}") from None


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="PATH",
    help="Write to this file, or to a file for each input in this folder/. Default: print.",
)
@click.option("--like", metavar="FILE", help="Take the thresholds from this sample of good text.")
@click.option("--minus", metavar="MODEL", help="Judge by the difference from this model's bits.")
@click.option(
    "--keep-best", type=share, metavar="SHARE", help="Keep the cheapest share of the rest, as 30%."
)
@click.option("--annotate", metavar="KEY", help="Add the figures to each record, under this key.")
@click.option("--keep-all", is_flag=True, help="With --annotate: drop nothing.")
@click.option("--rejects", metavar="PATH", help="Write the dropped records here, with reasons.")
@click.option("--max-cost", type=float, metavar="BITS", help="For a token. english has a default.")
@click.option("--max-perplexity", type=float, metavar="N", help="In place of --max-cost.")
@click.option(
    "--max-difference", type=float, metavar="BITS", help="For a token, with --minus. Default: 0."
)
@click.option(
    "--max-repetition", type=share, metavar="SHARE", help="That repeats itself. Default: 30%."
)
@click.option("--min-words", type=share, metavar="SHARE", help="That is words. Default: 80%.")
@click.option(
    "--max-fragments",
    type=share,
    metavar="SHARE",
    help="That is on short lines without punctuation, as in a menu. Default: 15%.",
)
@scorer_options
@click.option("-f", "--force", is_flag=True, help="Overwrite files that are in the way.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress, and no counts.")
def command(
    model: str,
    files: tuple[str, ...],
    output: str,
    like: str | None,
    minus: str | None,
    keep_best: float | None,
    annotate: str | None,
    keep_all: bool,
    rejects: str | None,
    by_line: bool,
    records: str | None,
    field: str | None,
    skip_bad: bool,
    encoding: str | None,
    tokens: str | None,
    lowercase: bool,
    jobs: int,
    scheduler: str | None,
    force: bool,
    quiet: bool,
    **thresholds: Any,
) -> None:
    """Keep the records that are good prose, from files, folders or standard input.

    MODEL is english, a file from lsazip train, or an ARPA file. FILE may be JSON lines, CSV,
    Parquet or plain text, and may be .gz, .zst, .bz2, .xz or .lsz. A second run into the same
    folder skips the files that are done.

    \b
    Examples:
      lsazip filter english crawl/ -o clean/
      lsazip filter french.lsm crawl.jsonl.gz --like good.txt -o clean.jsonl.gz --rejects bad.jsonl
      lsazip filter wiki.lsm shards/*.parquet --minus web.lsm --keep-best 30% -o best/
    """
    from lsazip.filtering.files import FilterPlan, FilterWork, filter_files
    from lsazip.filtering.judge import Judge
    from lsazip.filtering.ranking import check_share
    from lsazip.filtering.thresholds import FilterThresholds
    from lsazip.loading import load
    from lsazip.system.workers import local_workers
    from lsazip.text.records import RecordOptions, read_records

    files = named_or_piped(files)
    if keep_all and not annotate:
        raise click.UsageError("--keep-all goes with --annotate KEY")
    if keep_best is not None:
        check_share(keep_best)
    options = RecordOptions(records, field, encoding, live=True, skip_bad=skip_bad)
    options.check()
    local_workers(jobs, scheduler)
    model_files = [name for name in (model, minus) if name and Path(name).is_file()]
    is_sharded = _is_folder(output, files)
    has_rejects_folder = rejects is not None and _is_folder(rejects, files if is_sharded else ())
    if has_rejects_folder and not is_sharded:
        raise click.UsageError("--rejects can be a folder only if -o is one")
    if rejects and Path(rejects).resolve() == Path(output).resolve():
        raise click.UsageError("--rejects and the kept records cannot go to the same place")
    singles = [None if is_sharded else output, None if has_rejects_folder else rejects]
    check_outputs(singles, [*files, like, *model_files])
    check_redirection(files)
    for name in () if force or is_sharded else singles:
        if name and name != "-" and Path(name).is_file() and not is_standard_output(name):
            raise already_exists(Path(name))

    with one_job(like, *model_files) as shared_inputs:  # of every shard
        scorer = load(model, tokens=tokens, lowercase=lowercase)
        rival = load(minus, tokens=tokens, lowercase=lowercase) if minus else None
    note_inputs(shared_inputs)
    options = options._replace(usual_kind=scorer.records, usual_field=scorer.field)
    judge = Judge(scorer, rival, FilterThresholds(**thresholds), by_line, bool(annotate or rejects))
    sample = None
    if like:  # it need not be of the same kind as the files
        kind = records if options.is_plain else None
        own = options._replace(kind=kind, field=None, usual_field=field or scorer.field, live=False)
        sample = read_records([like], own)
    judge = judge.with_defaults(sample, str(like), not keep_all, keep_best is not None)
    plan, n_done = FilterPlan(options, keep_best, keep_all, annotate), 0

    hides_bar = quiet or (output == "-" and sys.stdout.isatty())
    with progress("Filtering", None, in_bytes=True, quiet=hides_bar) as advance:
        work = FilterWork(jobs, scheduler, advance)
        if is_sharded:
            from lsazip.filtering.shard_plan import ShardJob
            from lsazip.filtering.shards import filter_shards

            names = [_content_name(x, name) for x, name in ((scorer, model), (rival, minus))]
            places = Path(output), Path(rejects) if rejects else None, has_rejects_folder
            job = ShardJob(files, *places, shared_inputs, names, force)
            counts, n_done = filter_shards(judge, plan, job, work)
        else:
            tests = [is_standard_output, same_file_as(output), same_file_as(rejects)]
            counts = filter_files(
                judge, plan, files, output, rejects, work, lambda x: any(test(x) for test in tests)
            )
    if not quiet:
        _report(counts, n_done, judge.thresholds, keep_all)


def _is_folder(name: str, files: tuple[str, ...]) -> bool:
    """Also a new name without a suffix, if there may be many files to write."""
    if name == "-" or Path(name).exists():
        return name != "-" and Path(name).is_dir()
    are_many = len(files) > 1 or any(Path(file).is_dir() for file in files)
    return name.endswith(("/", os.sep)) or (are_many and not Path(name).suffix)


def _content_name(model: Model | None, given: str | None) -> str:
    """A stored model is known by the hash of its content."""
    prior = getattr(model, "prior", None)
    return str(prior.name if prior else given)


def _report(
    counts: Counter[str], n_done: int, thresholds: FilterThresholds, keep_all: bool
) -> None:
    from lsazip.filtering.files import KEPT, MALFORMED
    from lsazip.filtering.thresholds import REASONS

    if n_done:
        say(f"skipped {n_done:,} file{'s' * (n_done > 1)} that an earlier run had done")
    total, kept = counts.total(), counts[KEPT]
    verb = "kept all, and would have kept" if keep_all else "kept"
    say(f"{verb} {kept:,} of {total:,} records ({kept / (total or 1):.1%})")
    failed = "marked" if keep_all else "dropped"
    causes = {"rank": "rank (--keep-best)", MALFORMED: "malformed (--skip-bad)"}
    for option, value in thresholds._asdict().items():
        if value is not None:
            causes[option[4:]] = f"{option[4:]} (--{option.replace('_', '-')} {value:.6g})"
    for reason in (*filter(None, REASONS), MALFORMED):
        if counts[reason]:
            say(
                f"{counts[reason]:>{len(f'{total:,}') + 2},} {failed}: {causes.get(reason, reason)}"
            )
