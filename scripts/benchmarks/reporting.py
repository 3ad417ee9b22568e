"""How a benchmark prints a figure or a table, and the figures of this run."""

figures: dict[str, float] = {}
earlier: dict[str, float] = {}
missed: list[str] = []
_case = _heading = ""


def begin(case: str) -> None:
    global _case
    _case = case
    print(f"\n== {case}", flush=True)


def report(
    what: str,
    value: float,
    unit: str = "",
    *,
    most: float | None = None,
    least: float | None = None,
    note: str = "",
) -> None:
    """Print a figure beside its target. An indented `what` belongs to the line above it.

    `what` names the figure from run to run, so anything that varies goes in `note`.
    """
    global _heading
    if not what.startswith(" "):
        _heading = what
    name = f"{_case}: {what if what == _heading else _heading + what}"
    figures[name] = value
    remarks = [f"at most {most:g}" if most else f"at least {least:g}" if least else ""]
    if (most and value > most) or (least and value < least):
        missed.append(name)
        remarks.append("MISSED")
    if earlier.get(name):
        remarks.append(f"{value / earlier[name]:.2f} of before")
    line = f"{what:<56}{value:9.3f} {unit:<5}" + "  ".join(filter(None, [*remarks, note]))
    print(line.rstrip(), flush=True)


def print_head(*titles: str) -> None:
    """Start a table in Markdown, as the manual has them."""
    print()
    print_row(*titles)
    print_row("---", *["---:"] * (len(titles) - 1))


def print_row(*cells: object) -> None:
    print(
        "|", " | ".join(f"{x:,}" if isinstance(x, int) else str(x) for x in cells), "|", flush=True
    )
