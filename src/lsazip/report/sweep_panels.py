"""The panels of a study: cost against the order or the amount of training, and the ranking."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lsazip.report.curves import nth_style
from lsazip.report.figures import COLORS
from lsazip.report.panels import GREY, short
from lsazip.report.sweeps import Sweep, cost_key, most_trained, parts_per_byte
from lsazip.rows import Row

_MOST_BARS, _MOST_GAPS = 24, 12
_LABEL_LENGTH = 48
_DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)))
_PARTS = {"for_tokens": "tokens", "for_spelling": "spelling", "for_layout": "layout"}


def by_order(group: Sequence[Row], sweep: Sweep, axes: Any) -> None:
    _against(most_trained(group), sweep, "order", "order", axes)
    axes.set(xlabel="Order (tokens of context)", title=f"Cost by order on {_subject(group)}")
    axes.xaxis.get_major_locator().set_params(integer=True)


def learning_curve(group: Sequence[Row], sweep: Sweep, axes: Any) -> None:
    is_mixed = "tokenizer" in sweep.keys  # then each has learnt from the same text
    _against(group, sweep, "train_size", "train_size" if is_mixed else "train_tokens", axes)
    unit = f"tokens of {short(group[0]['tokenizer'])}" if is_mixed else "tokens"
    axes.set(xscale="log", xlabel=f"Training text ({unit})")
    axes.set_title(f"Learning curve, held out on {_subject(group)}")


def _against(rows: Sequence[Row], sweep: Sweep, key: str, x: str, axes: Any) -> None:
    """A line for each trial's other settings. A predictor that has no use for `key` is a level."""
    lines: dict[str, list[Row]] = {}
    for row in rows:
        lines.setdefault(sweep.label(row, key, "train_size"), []).append(row)
    # The first setting that differs has the colours, and the others together have the dashes.
    cells = {name: sweep.cells(same[0], key, "train_size") for name, same in lines.items()}
    settings = {name: list(own.values()) for name, own in cells.items()}
    varied = [values for name, values in settings.items() if sweep.varies(lines[name][0], key)]
    first = next((n for n, found in enumerate(zip(*varied, strict=True)) if len({*found}) > 1), 0)
    colors: dict[object, int] = {}
    dashes: dict[object, int] = {}
    cost, handles = cost_key(rows[0]), []
    for name, same in sorted(lines.items(), key=lambda line: not sweep.varies(line[1][0], key)):
        if sweep.varies(same[0], key):
            style = nth_style(colors.setdefault(settings[name][first], len(colors)))
            dash = dashes.setdefault(tuple(settings[name][first + 1 :]), len(dashes))
            rounds, style["linestyle"] = dash // len(_DASHES), _DASHES[dash % len(_DASHES)]
            if rounds:  # the dashes have run out
                style |= {"marker": nth_style(rounds - 1)["marker"], "mfc": "white", "ms": 6}
            handles += axes.plot([row[x] for row in same], [row[cost] for row in same], **style)
        else:
            color = nth_style(colors.setdefault((name,), len(colors)))["color"]
            handles.append(axes.axhline(same[0][cost], color=color, linestyle=":"))
        handles[-1].set_label(short(name, _LABEL_LENGTH))
    axes.set_ylabel(_unit(rows[0]))
    axes.legend(handles, [handle.get_label() for handle in handles])


def ranking(group: Sequence[Row], compressors: Sequence[Row], sweep: Sweep, axes: Any) -> None:
    cost = cost_key(group[0])
    rows = sorted([*most_trained(group), *compressors], key=lambda row: row[cost])
    shown = rows[:_MOST_BARS]
    if cost == "bits_per_byte":
        _stacked_bars(shown, axes)
    else:
        axes.barh(range(len(shown)), [row[cost] for row in shown], height=0.65)
        entropy = axes.axvline(group[0]["entropy"], color=GREY, linestyle="--", linewidth=1)
        axes.legend([entropy], ["unigram entropy"])
    for place, row in enumerate(shown):
        at = {"xytext": (3, 0), "textcoords": "offset points", "va": "center"}
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.annotate(f"{row[cost]:.3f}", (row[cost], place), size=9, bbox=box, **at)
    names = [row.get("compressor") or sweep.label(row, "train_size") for row in shown]
    _list_down(axes, [short(name, _LABEL_LENGTH) for name in names])
    axes.set(xlabel=_unit(group[0]), xlim=(0, 1.17 * axes.dataLim.x1 or 1))
    axes.grid(axis="y", visible=False)
    best = f"The best {len(shown)} of {len(rows)}" if len(shown) < len(rows) else "Cost"
    axes.set_title(f"{best} on {_subject(group)}")


def _stacked_bars(rows: Sequence[Row], axes: Any) -> None:
    own = {n: parts_per_byte(row) for n, row in enumerate(rows) if "compressor" not in row}
    lefts = [0.0] * len(own)
    for (part, label), color in zip(_PARTS.items(), COLORS, strict=False):
        widths = [parts[part] for parts in own.values()]
        if any(widths):
            axes.barh(list(own), widths, 0.65, lefts, color=color, label=label)
        lefts = [left + width for left, width in zip(lefts, widths, strict=True)]
    if others := {n: row["bits_per_byte"] for n, row in enumerate(rows) if n not in own}:
        axes.barh(list(others), list(others.values()), 0.65, color=COLORS[-1], label="archive")
    axes.legend()


def gaps(totals: Sequence[Row], sweep: Sweep, axes: Any) -> None:
    rivals = most_trained(totals)
    ranked = sorted(rivals, key=lambda row: row["gap"])[:_MOST_GAPS]
    margins = [row["gap_high"] - row["gap"] for row in ranked]
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.errorbar(
        [row["gap"] for row in ranked], range(len(ranked)), xerr=margins, fmt="o", capsize=3
    )
    names = (short(sweep.label(row, "train_size"), _LABEL_LENGTH) for row in ranked)
    _list_down(axes, [f"{name}\n{row['gap']:.4f}" for name, row in zip(names, ranked, strict=True)])
    axes.set_xlabel(f"{_unit(ranked[0])}, with rough 95% intervals")
    extent = f"\n(the best {len(ranked)} of {len(rivals)})" if len(ranked) < len(rivals) else ""
    axes.set_title(f"Gap to the best over {_subject(totals)}{extent}")


def _list_down(axes: Any, names: Sequence[str]) -> None:
    spare = max(0, 4 - len(names)) / 2  # or one bar would fill the panel
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5 + spare, -0.5 - spare)


def _unit(row: Row) -> str:
    return cost_key(row).replace("_", " ").capitalize()


def _subject(group: Sequence[Row]) -> str:
    return f"{group[0]['files']:,} files" if "files" in group[0] else short(group[0]["file"], 28)
