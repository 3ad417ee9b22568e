"""Arranges a measurement or a comparison for people: a title, tables and notes.

The terminal and the HTML page show the same arrangement.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, TextIO

from lsazip.models.frozen.entry import name_of
from lsazip.models.registry import names_with
from lsazip.report.columns import TitledRows, column_of, one_under_another, pick
from lsazip.report.escaping import visible
from lsazip.report.table import Row, note_lines, table_lines, write_lines

if TYPE_CHECKING:
    from lsazip.scoring.compare import Comparison
    from lsazip.scoring.measure import Measurement
    from lsazip.scoring.per_token import PerToken


class Summary(NamedTuple):
    title: str
    setting: list[str]
    tables: list[TitledRows]
    notes: list[str]


_TEXT = ("tokens", "distinct", "entropy")
_SCORE = ("bits", "bits_per_token", "redundancy", "coded_bytes", "best_depth", "header_bits")
_CONTEXT = ("bits_per_transition", "conditional_entropy", "state_coverage")
_HELD_OUT = ("cross_entropy", "perplexity", "unseen_share", "unseen_bits_share")
_RANKED = ("rank", "predictor", "bits_per_token", "redundancy", "bits_per_transition", "perplexity")


def write_summary(summary: Summary, stream: TextIO) -> None:
    lines = [visible(summary.title), *note_lines(summary.setting)]
    for table in summary.tables:
        lines += ["", visible(table.title)] if table.title else [""]
        lines += (
            table_lines(table.rows, table.styles, stream)
            if table.has_header
            else table_lines(table.rows)[2:]
        )
    write_lines([*lines, "", *note_lines(summary.notes)], stream)


def summarize_measurement(result: Measurement, costliest: int = 0) -> Summary:
    last = result.rows[-1]
    names = [*_TEXT, "unknown_share", *_SCORE, *_CONTEXT, *_HELD_OUT]
    if not last.get("frozen"):  # where a later occurrence costs as much as the first
        names.append("first_occurrence_share")
    if len(result.rows) > 1:
        tables = [TitledRows("", pick(result.rows, names))]
    else:
        tables = [TitledRows("", one_under_another(last, names), has_header=False)]
    if result.per_token is not None and costliest:
        tables += cost_tables(result.per_token, costliest)
    if result.states:
        tables.append(TitledRows("States", pick(spell_states(result.states))))
    title = f"{last['predictor']} on {_file(last)}"
    return Summary(title, _setting(result.rows), tables, _notes(result.rows))


def summarize_comparison(result: Comparison) -> Summary:
    folder, rows = _in_one_folder(result.rows) if result.totals else ("", result.rows)
    last = rows[-1]
    count = len({row["predictor"] for row in rows})
    groups = [rows[start : start + count] for start in range(0, len(rows), count)]
    notes, tables = _notes(rows), []
    if len(groups) == 1:
        title = (
            f"{_file(last)}: {last['tokens']:,} tokens, {last['distinct']:,} distinct, "
            f"entropy {last['entropy']:.3f} bits per token"
        )
        tables.append(TitledRows("", _ranking(rows)))
        notes = _shared_by_all(rows) + notes
    else:
        title = f"{result.totals[-1]['files']:,} files{folder}" if result.totals else _file(last)
        keys = ("file", *_TEXT) if result.totals else _TEXT
        tables.append(_pivot("Redundancy, in bits per token", groups, keys, "redundancy"))
        for name in ("bits_per_transition", "perplexity", "coded_bytes"):
            if any(row.get(name) is not None for row in rows):
                heading = column_of(name).label.replace("/", " per ").capitalize()
                tables.append(_pivot(heading, groups, keys[:-2], name))
    for prefix, same_prefix in groupby(result.totals, lambda row: row.get("prefix")):
        totals = list(same_prefix)
        extent = f", at most {prefix:,} from each file" if prefix else ""
        tables.append(
            TitledRows(f"Total over {totals[0]['tokens']:,} tokens{extent}", _ranking(totals))
        )
    if result.totals:
        notes.append(
            "Each file is coded on its own. The interval on a gap is rough: it takes the files "
            "as independent draws."
        )
    if (unknown := (result.totals or rows)[-1].get("unknown_share")) is not None:
        notes.append(f"{unknown:.2%} of the tokens are the tokenizer's unknown token.")
    if result.unreadable:
        notes.append(f"{left_out(result)}.")
    if result.baselines:
        overall = [row for row in result.baselines if row["file"] == result.baselines[-1]["file"]]
        overall.sort(key=lambda row: row["compressed_bytes"])
        heading = f"Compressors, on all {overall[0]['bytes']:,} bytes"
        names = ("compressor", "compressed_bytes", "bits_per_byte")
        tables.append(TitledRows(heading, pick(overall, names)))
        notes.append(
            "Compressors also store spelling and white space, which token codelengths leave "
            "out, so do not compare the two."
        )
    return Summary(title, _setting(rows), tables, notes)


def left_out(result: Comparison) -> str:
    count = len(result.unreadable)
    return f"{count:,} {'file is' if count == 1 else 'files are'} left out as unreadable"


def cost_tables(costs: PerToken, count: int) -> list[TitledRows]:
    lists = {
        "Costliest tokens": costs.costliest(count),
        "Costliest types, over all their occurrences": costs.costliest_types(count),
    }
    return [
        TitledRows(title, pick([{**row, "token": _show_spaces(row["token"])} for row in rows]))
        for title, rows in lists.items()
    ]


def spell_states(states: Iterable[Row]) -> list[Row]:
    """Each state's tokens as one cell."""
    return [
        {**row, "state": " ".join(map(_show_spaces, row["state"] or ["(shared)"]))}
        for row in states
    ]


def _show_spaces(token: str) -> str:
    return token.replace(" ", "␣")


def _file(row: Row) -> str:
    return "standard input" if row["file"] == "-" else str(row["file"])


def _in_one_folder(rows: Sequence[Row]) -> tuple[str, Sequence[Row]]:
    """Words for the folder that all the files share, and the rows without it."""
    first, last = min(row["file"] for row in rows), max(row["file"] for row in rows)
    folder = first.rpartition(os.sep)[0]
    while folder and not last.startswith(folder + os.sep):
        folder = folder.rpartition(os.sep)[0]
    if not folder:
        return "", rows
    return f" in {folder}", [{**row, "file": row["file"][len(folder) + 1 :]} for row in rows]


def _ranking(rows: Sequence[Row]) -> list[dict[str, object]]:
    shown = []
    for row in sorted(rows, key=lambda row: row["rank"]):
        is_behind = row["rank"] > 1
        shown.append({**row, "gap": row["gap"] if is_behind else None})
        if is_behind and "gap_low" in row:
            shown[-1]["95% interval"] = f"{row['gap_low']:7.4f} to {row['gap_high']:.4f}"
    return pick(shown, (*_RANKED, "gap", "95% interval", "coded_bytes", "best_depth"))


def _pivot(
    title: str, groups: Sequence[Sequence[Row]], keys: Sequence[str], name: str
) -> TitledRows:
    """A line for each text, and a column of `name` for each predictor."""
    lines: list[Row] = []
    for group in groups:
        [line] = pick(group[:1], keys)
        line |= {row["predictor"]: row.get(name) for row in group}
        depths = [row["best_depth"] for row in group if row.get("best_depth") is not None]
        if name == "redundancy" and len(depths) == 1:
            line["best depth"] = depths[0]
        lines.append(line)
    return TitledRows(title, lines, style=column_of(name).style)


def _shared_by_all(rows: Sequence[Row]) -> list[str]:
    """Facts about the text that would repeat in every line of a ranking."""
    facts = []
    if row := next((row for row in rows if row.get("state_coverage") is not None), None):
        facts.append(
            f"States of their own cover {row['state_coverage']:.1%} of the transitions, and the "
            f"conditional entropy is {row['conditional_entropy']:.3f} bits."
        )
    if "unseen_share" in rows[0]:
        facts.append(f"{rows[0]['unseen_share']:.2%} of the tokens are not in the training text.")
    return facts


def _setting(rows: Sequence[Row]) -> list[str]:
    row = max(rows, key=lambda row: row["order"])
    facts = [f"Tokenizer {row['tokenizer']}" + (" in lower case" if row["lowercase"] else "")]
    if encodings := sorted({row["encoding"] for row in rows} - {None}):
        facts.append(f"encoding {' and '.join(encodings)}")
    facts += [f"alphabet {row['alphabet']:,}", f"order {row['order']}"]
    if row["contexts"]:
        facts.append(f"contexts {row['contexts']}")
    names = {name_of(row["predictor"]) for row in rows}
    for name in names_with("own_contexts"):
        if name in names:
            facts[-1] += f" ({name} has contexts of its own)"
    lines = [", ".join(facts)]
    if "train" in row:
        then = "frozen" if row["frozen"] else "adapting"
        lines.append(f"Trained on {row['train']} ({row['train_tokens']:,} tokens), then {then}")
    return lines


def _notes(rows: Sequence[Row]) -> list[str]:
    notes = [
        "Redundancy is bits per token above the text's unigram entropy; "
        "contexts can make it negative."
    ]
    if "coded_bytes" in rows[0]:
        notes.append("Coded bytes are real range-coded streams. They hold token ids only.")
    if spelling := dict.fromkeys(row["predictor"] for row in rows if "includes_spelling" in row):
        notes.append(
            f"The bits of {' and '.join(spelling)} pay for the text itself. A model of token ids "
            "pays for no spelling or white space."
        )
    if any("best_depth" in row for row in rows):
        notes.append(
            "Best depth is the LSA's likeliest depth: 1 is Laplace, and deeper is sparser."
        )
    return notes
