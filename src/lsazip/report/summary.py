"""Arranges a measurement for people: a title, tables and notes.

The terminal and the HTML page show the same arrangement.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TextIO

from lsazip.report.columns import one_under_another, pick, titled
from lsazip.report.escaping import visible
from lsazip.report.markup import MARKUPS, Cells
from lsazip.report.sweeps import Sweep, parts_per_byte
from lsazip.report.table import note_lines, table_lines, write_lines
from lsazip.rows import Row

if TYPE_CHECKING:
    from lsazip.scoring.measure import Measurement
    from lsazip.scoring.per_token import PerToken


class Summary(NamedTuple):
    title: str
    setting: list[str]
    tables: list[Cells]
    notes: list[str]


TEXT = ("tokens", "distinct", "entropy")
_SCORE = ("bits", "bits_per_token", "redundancy", "coded_bytes", "best_depth", "header_bits")
_CONTEXT = ("bits_per_transition", "conditional_entropy", "state_coverage")
_HELD_OUT = ("cross_entropy", "perplexity", "unseen_share", "unseen_bits_share")
_BY_BYTE = ("bytes", "bits_per_byte", "for_tokens", "for_spelling", "for_layout")


def write_summary(summary: Summary, format: str, stream: TextIO) -> None:
    """As a "table" for a terminal, or in "markdown" or "latex"."""
    if markup := MARKUPS.get(format):
        lines = [markup.heading(summary.title)]
        lines += (line for text in summary.setting for line in markup.paragraph(text))
        for table in summary.tables:
            lines += () if table is summary.tables[0] else markup.between_tables
            lines += [markup.heading(table.title)] if table.title else []
            lines += [*markup.table(table), ""]
        lines += (line for note in summary.notes for line in markup.paragraph(note))
        write_lines(lines, stream, is_file=True)
        return
    lines = [visible(summary.title), *note_lines(*summary.setting)]
    for table in summary.tables:
        lines += ["", visible(table.title)] if table.title else [""]
        lines += table_lines(table, stream)
    write_lines([*lines, "", *note_lines(*summary.notes)], stream)


def summarize_measurement(result: Measurement, costliest: int = 0) -> Summary:
    rows = [row | parts_per_byte(row) if "text_bits" in row else row for row in result.rows]
    last = rows[-1]
    names = ["records", *TEXT, "unknown_share", *_SCORE, *_CONTEXT, *_HELD_OUT, *_BY_BYTE]
    if not last.get("frozen"):  # where a later occurrence costs as much as the first
        names.append("first_occurrence_share")
    tables = [titled("", pick(rows, names)) if len(rows) > 1 else one_under_another(last, names)]
    if result.per_token is not None and costliest:
        tables += cost_tables(result.per_token, costliest)
    if result.states:
        tables.append(titled("States", pick(spell_states(result.states))))
    title = f"{last['predictor']} on {file_of(last)}"
    return Summary(title, setting_of(result.rows), tables, notes_on(result.rows))


def cost_tables(costs: PerToken, count: int) -> list[Cells]:
    lists = {
        "Costliest tokens": costs.costliest(count),
        "Costliest types, over all their occurrences": costs.costliest_types(count),
    }
    return [
        titled(title, pick([{**row, "token": _show_spaces(row["token"])} for row in rows]))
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


def file_of(row: Row) -> str:
    return "standard input" if row["file"] == "-" else str(row["file"])


def setting_of(rows: Sequence[Row]) -> list[str]:
    is_lowered = any(row["lowercase"] for row in rows)
    facts = [f"Tokenizer {_each(rows, 'tokenizer')}" + (" in lower case" if is_lowered else "")]
    if encodings := sorted({row["encoding"] for row in rows} - {None}):
        facts.append(f"encoding {' and '.join(encodings)}")
    lines = [", ".join([*facts, *_model_facts(rows)])]
    if trained := [row for row in rows if row.get("train") is not None]:
        first = [row for row in trained if row["tokenizer"] == trained[0]["tokenizer"]]
        lengths = {row["train"]: row["train_tokens"] for row in first}
        texts = (f"{name} ({length:,} tokens)" for name, length in lengths.items())
        then = "frozen" if trained[0]["frozen"] else "adapting"
        lines.append(f"Trained on {_in_words(texts, 'or')}, then {then}")
        if spared := _in_words(row["predictor"] for row in rows if row["train"] is None):
            lines[-1] += f" (not {spared})"
    return lines


def _model_facts(rows: Sequence[Row]) -> list[str]:
    """The options of the models of ids. One that reads text has at most an order of its own."""
    of_ids = [row for row in rows if row["alphabet"] is not None]
    if not of_ids:
        own = {row["order"] for row in rows}
        return [f"order {own.pop()}"] if len(own) == 1 and None not in own else []
    sweep = Sweep(rows)
    facts = [] if "tokenizer" in sweep.keys else [f"alphabet {_each(rows, 'alphabet', ',')}"]
    orders = sorted({row["order"] for row in rows if sweep.varies(row, "order")})
    orders = orders or [max(row["order"] for row in of_ids)]
    facts.append(f"order {_in_words(map(str, orders))}")
    if contexts := _each(rows, "contexts"):
        facts.append(f"contexts {contexts}")
    takers = {row["predictor"] for row in of_ids if row["order"] or not any(orders)}
    if spared := _in_words(row["predictor"] for row in rows if row["predictor"] not in takers):
        facts[-1] += f" (not for {spared})"
    return facts


def _each(rows: Sequence[Row], key: str, style: str = "") -> str:
    return _in_words(format(row[key], style) for row in rows if row[key] is not None)


def notes_on(rows: Sequence[Row]) -> list[str]:
    notes, is_by_byte = [], "text_bits" in rows[0]
    if is_by_byte:
        notes.append(
            "Bits per byte pay for the whole text: its tokens, the spelling of new words, and "
            "layout, which is white space, case and whatever else the tokenizer drops."
        )
    if len({row["tokenizer"] for row in rows}) > 1:
        return notes
    if not (is_by_byte and "rank" in rows[0]):
        notes.append(
            "Redundancy is bits per token above the text's unigram entropy; "
            "contexts can make it negative."
        )
    if "records" in rows[0]:
        notes.append("Each record starts afresh, and its end is a token.")
    if any("coded_bytes" in row for row in rows):
        notes.append("Coded bytes are real range-coded streams. They hold token ids only.")
    if is_by_byte:
        return notes
    if spelling := _in_words(row["predictor"] for row in rows if "includes_spelling" in row):
        notes.append(
            f"The bits of {spelling} pay for the text itself. A model of token ids pays for no "
            "spelling or white space, unless you add --per-byte."
        )
    if any("best_depth" in row for row in rows):
        notes.append(
            "Best depth is the LSA's likeliest depth: 1 is Laplace, and deeper is sparser."
        )
    return notes


def _in_words(values: Iterable[str], last_link: str = "and") -> str:
    """Each once, as in "0, 1 and 2"."""
    listed = list(dict.fromkeys(values))
    return f" {last_link} ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))
