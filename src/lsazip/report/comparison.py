"""Arranges a comparison for people: rankings, and the costs by text and by what is swept."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from lsazip.report.columns import column_of, pick, titled
from lsazip.report.markup import Cells
from lsazip.report.summary import (
    TEXT,
    Summary,
    file_of,
    notes_on,
    setting_of,
    summarize_measurement,
)
from lsazip.report.sweeps import Sweep, compressors_beside, cost_key, most_trained, parts_per_byte
from lsazip.rows import Row
from lsazip.scoring.compare import Comparison
from lsazip.scoring.measure import Measurement

_BY_TOKEN = ("perplexity", "bits_per_token", "redundancy", "bits_per_transition")
_BY_BYTE = ("bits_per_byte", "for_tokens", "for_spelling", "for_layout")
_TITLES = {"redundancy": "Redundancy, in bits per token"}
_SWEPT = {"order": "by order", "train_size": "by tokens of training"}


def summarize(result: Measurement | Comparison, costliest: int = 0) -> Summary:
    if not isinstance(result, Measurement):
        return _summarize(result.rows, result.totals, result.baselines, len(result.unreadable))
    if "rank" in result.rows[0]:  # a sweep
        return _summarize(result.rows)
    return summarize_measurement(result, costliest)


def _summarize(
    rows: Sequence[Row], totals: Sequence[Row] = (), baselines: Sequence[Row] = (), lost: int = 0
) -> Summary:
    """`lost` is the number of files that could not be read."""
    folder, rows = _in_one_folder(rows) if totals else ("", rows)
    sweep, last, notes, tables = Sweep(rows), rows[-1], notes_on(rows), []
    groups, final = sweep.groups(rows), sweep.groups(totals or rows)[-1]
    compressors = compressors_beside(baselines, final[-1])
    if len(groups) == 1:
        title = f"{file_of(last)}: {_facts(last, sweep)}"
        tables.append(titled("", _ranking(rows, sweep, compressors)))
        notes = _shared_by_all(rows, sweep) + notes
    else:
        title = f"{totals[-1]['files']:,} files{folder}" if totals else file_of(last)
        tables += _by_text(groups, sweep, ["file"] if totals else [])
    for group in sweep.groups(totals):
        unit = "bytes" if "tokenizer" in sweep.keys else "tokens"
        extent = f", at most {group[0]['prefix']:,} from each file" if "prefix" in group[0] else ""
        ranking = _ranking(group, sweep, compressors_beside(baselines, group[0]))
        tables.append(titled(f"Total over {group[0][unit]:,} {unit}{extent}", ranking))
    tables += (_by_value(final, sweep, key) for key in _SWEPT if key in sweep.keys)
    if totals:
        notes.append(
            "Each file is coded on its own. The interval on a gap is rough: it takes the files "
            "as independent draws."
        )
    unknown = {row["tokenizer"]: row["unknown_share"] for row in final if "unknown_share" in row}
    for name, share in unknown.items():
        if "tokenizer" not in sweep.keys:
            notes.append(f"{share:.2%} of the tokens are the tokenizer's unknown token.")
        elif share:
            notes.append(f"{share:.2%} of the tokens of {name} are its unknown token.")
    if lost:
        notes.append(f"{left_out(lost)}.")
    if compressors and "train" in last:
        notes.append("The compressors have not seen the training text.")
    if baselines and not compressors:
        tables.append(_compressors(baselines))
        if "text_bits" not in last:
            notes.append(
                "Compressors also store spelling and white space, which token codelengths leave "
                "out, so do not compare the two without --per-byte."
            )
    return Summary(title, setting_of(rows), tables, notes)


def left_out(count: int) -> str:
    return f"{count:,} {'file is' if count == 1 else 'files are'} left out as unreadable"


def _facts(row: Row, sweep: Sweep) -> str:
    size = f"{row['bytes']:,} bytes" if "bytes" in row else ""
    if "tokenizer" in sweep.keys:
        return size
    records = f" in {row['records']:,} records" if "records" in row else ""
    return (
        f"{size and size + ', '}{row['tokens']:,} tokens{records}, {row['distinct']:,} distinct, "
        f"entropy {row['entropy']:.3f} bits per token"
    )


def _in_one_folder(rows: Sequence[Row]) -> tuple[str, Sequence[Row]]:
    """Words for the folder that all the files share, and the rows without it."""
    first, last = min(row["file"] for row in rows), max(row["file"] for row in rows)
    folder = first.rpartition(os.sep)[0]
    while folder and not last.startswith(folder + os.sep):
        folder = folder.rpartition(os.sep)[0]
    if not folder:
        return "", rows
    return f" in {folder}", [{**row, "file": row["file"][len(folder) + 1 :]} for row in rows]


def _ranking(
    group: Sequence[Row], sweep: Sweep, compressors: Sequence[Row]
) -> list[dict[str, object]]:
    shown, cost = [], cost_key(group[0])
    for row in sorted(most_trained(group), key=lambda row: row["rank"]):
        is_behind = row["rank"] > 1
        shown.append({**row, **sweep.cells(row), "gap": row["gap"] if is_behind else None})
        if is_behind and "gap_low" in row:
            shown[-1]["95% interval"] = f"{row['gap_low']:7.4f} to {row['gap_high']:.4f}"
        if cost == "bits_per_byte":
            shown[-1] |= parts_per_byte(row)
    if compressors:
        shown += ({"predictor": row["compressor"], cost: row[cost]} for row in compressors)
        shown.sort(key=lambda row: row[cost])
    names = ["rank", *sweep.cells(group[0], "train_size")]
    if cost == "bits_per_token":
        names += [*_BY_TOKEN, "gap", "95% interval", "coded_bytes", "best_depth"]
    else:
        names += [*_BY_BYTE, "gap", "95% interval"]
        names += [] if "tokenizer" in sweep.keys else [*_BY_TOKEN[:2], "coded_bytes"]
    return pick(shown, names)


def _title(name: str) -> str:
    return _TITLES.get(name) or column_of(name).label.replace("/", " per ").capitalize()


def _by_text(groups: list[Sequence[Row]], sweep: Sweep, keys: list[str]) -> Iterator[Cells]:
    """A table for each figure, with a line for each text and a column for each trial."""
    names = ["bits_per_byte", "perplexity", "redundancy", "bits_per_transition", "coded_bytes"]
    facts = ["bytes"] if "tokenizer" in sweep.keys else list(TEXT)
    groups = list(map(most_trained, groups))
    for name in names[:1] if "tokenizer" in sweep.keys else names:
        if not any(row.get(name) is not None for group in groups for row in group):
            continue
        lines: list[Row] = []
        for group in groups:
            [line] = pick(group[:1], keys + facts)
            line |= {sweep.label(row, "train_size"): row.get(name) for row in group}
            depths = [row["best_depth"] for row in group if row.get("best_depth") is not None]
            if name == "redundancy" and len(depths) == 1:
                line["best depth"] = depths[0]
            lines.append(line)
        if sweep.keys and len(groups[0]) > len(groups):
            lines = _by_trial(groups, sweep, keys, name) or lines
        yield titled(_title(name), lines, style=column_of(name).style)
        facts = facts[:1]


def _by_trial(groups: list[Sequence[Row]], sweep: Sweep, keys: list[str], name: str) -> list[Row]:
    """The same table on its side, for a sweep that would be too wide. Empty if headings clash."""
    headings = [group[0]["file"] if keys else f"{group[0]['tokens']:,} tokens" for group in groups]
    heads = pick([sweep.cells(row, "train_size") for row in groups[0]])
    if len({*headings, *heads[0]}) < len(headings) + len(heads[0]):
        return []
    return [
        head | {heading: row.get(name) for heading, row in zip(headings, same, strict=True)}
        for head, *same in zip(heads, *groups, strict=True)
    ]


def _by_value(group: Sequence[Row], sweep: Sweep, key: str) -> Cells:
    """A column for each order, or each size of the training."""
    name = cost_key(group[0])
    name = "perplexity" if name == "bits_per_token" and "perplexity" in group[0] else name
    lines: dict[str, dict[str, object]] = {}
    for row in group if key == "train_size" else most_trained(group):
        if sweep.varies(row, key):
            [head] = pick([sweep.cells(row, key, "train_size")])
            lines.setdefault(repr(head), head)[f"{row[key]:,}"] = row[name]
    title = f"{_title(name)}, {_SWEPT[key]}"
    return titled(title, list(lines.values()), style=column_of(name).style)


def _compressors(baselines: Sequence[Row]) -> Cells:
    overall = [row for row in baselines if row["file"] == baselines[-1]["file"]]
    overall.sort(key=lambda row: row["compressed_bytes"])
    heading = f"Compressors, on all {overall[0]['bytes']:,} bytes"
    return titled(heading, pick(overall, ("compressor", "compressed_bytes", "bits_per_byte")))


def _shared_by_all(rows: Sequence[Row], sweep: Sweep) -> list[str]:
    """Facts about the text that would repeat in every line of a ranking."""
    facts = []
    row = next((row for row in rows if row.get("state_coverage") is not None), None)
    if row and not sweep.keys:
        facts.append(
            f"States of their own cover {row['state_coverage']:.1%} of the transitions, and the "
            f"conditional entropy is {row['conditional_entropy']:.3f} bits."
        )
    shares = {row.get("unseen_share") for row in most_trained(rows)} - {None}
    if len(shares) == 1:
        facts.append(f"{shares.pop():.2%} of the tokens are not in the training text.")
    return facts
