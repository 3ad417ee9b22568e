"""What `estimate` and `smooth` share: their input, and how they say what they read."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lsazip.cli.messages import say
from lsazip.cli.number_lists import WholeNumber
from lsazip.cli.options import FOR_PEOPLE, stack
from lsazip.cli.record_options import records_and_field, skip_bad_option
from lsazip.cli.table_options import table_options
from lsazip.cli.text_options import corpus_option, text_options
from lsazip.errors import LsazipError
from lsazip.text.count_tables.options import NO_OPTIONS

if TYPE_CHECKING:
    from lsazip.estimation.sample_files import ReadOptions, SampleFile
    from lsazip.text.reading import Source

Result = TypeVar("Result")

INDEPENDENCE = (
    "These estimates assume independent draws from one law. Running text is not that: "
    "they describe its word frequencies, not what a predictor with context can do."
)

count_options = stack(
    click.argument("file", required=False),
    corpus_option,
    click.option(
        "--input",
        type=click.Choice(["text", "counts", "nhist", "nr"], case_sensitive=False),
        help="What FILE holds. By default .csv and .tsv are counts, .nhist and .nr are "
        "themselves, and the rest is text.",
    ),
    click.option(
        "--columns",
        metavar="NAMES",
        help="A table's columns in order, as in word,count or count,word or r,nr; - skips one.",
    ),
    table_options,
    text_options,
    records_and_field("Count the tokens of records: {kinds}."),
    skip_bad_option,
    click.option(
        "--alphabet",
        type=WholeNumber(),
        metavar="D",
        help="The number of possible symbols, if you know it. Some methods need it.",
    ),
)


def choose_source(
    file: str | None, corpus: str | None, reading: ReadOptions, other: str | None = None
) -> Source:
    """FILE or the corpus, once the options are known to apply to it or to the `other` sample."""
    if (file is None) == (corpus is None):
        raise click.UsageError("give either FILE or --corpus")
    if file == other == "-":
        raise click.UsageError("standard input can be read only once")
    if file is None:
        from lsazip.text.corpora import Corpus

        source: Source = Corpus.named(str(corpus))
    else:
        source = file
    formats = {reading.format_of(each) for each in (source, other) if each is not None}
    if "text" not in formats and (
        reading.tokens or reading.lowercase or reading.records_of(source)
    ):
        raise click.UsageError(
            "--tokens, --lowercase, --records and --field apply to text, not to counts"
        )
    if reading.columns and formats == {"text"}:
        raise click.UsageError("--columns applies to counts, not to text")
    if reading.table_options != NO_OPTIONS and formats == {"text"}:
        raise click.UsageError(
            "--header, --totals and --decimal-mark apply to counts: give --input counts"
        )
    return source


def run_methods(
    run: Callable[[str], Result], methods: Iterable[str], named: Collection[str], about: str = ""
) -> list[Result]:
    """Each method's result. One that fails is left out, unless it was `named` or all fail."""
    results, failures = [], {}
    for method in dict.fromkeys(methods):
        try:
            results.append(run(method))
        except LsazipError as error:
            if method in named:
                raise
            failures[method] = error
    if not results:
        raise next(iter(failures.values()))
    for method, failure in failures.items():
        say(f"left out {method}{about}: {failure}")
    return results


def write_results(
    rows: Sequence[dict[str, Any]],
    output_format: str,
    loaded: SampleFile,
    notes: Sequence[str] = (),
    *,
    per_word: bool = False,
) -> None:
    """A table says in its notes what was read; CSV and JSON say it in every row.

    A row for each word would repeat it far too often, so then it goes to standard error.
    """
    from lsazip.report.table import write_rows

    alphabet = loaded.sample.profile.alphabet
    size = "No alphabet was given." if alphabet is None else f"The alphabet is {alphabet:,}."
    notes = [f"{loaded.description} {size}", *notes, INDEPENDENCE]
    if output_format not in FOR_PEOPLE and per_word:
        say(notes[0])
    elif output_format not in FOR_PEOPLE:
        rows = [row | loaded.facts for row in rows]
    write_rows(rows, output_format, sys.stdout, notes)
