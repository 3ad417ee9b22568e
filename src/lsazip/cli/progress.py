"""A progress bar on standard error, for long work at a terminal."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

PATIENCE = 1.0  # seconds before a bar appears; quick work never pays for importing rich
REFRESH = 0.1


class Advance(Protocol):
    def __call__(self, amount: float = 1, /) -> None: ...


@contextmanager
def progress(description: str, total: float | None, *, in_bytes: bool = False) -> Iterator[Advance]:
    """Yield `advance(amount=1)`. `total` is None when the amount of work is unknown."""
    done = 0.0
    finished = threading.Event()

    def advance(amount: float = 1, /) -> None:
        nonlocal done
        done += amount

    def draw() -> None:
        if finished.wait(PATIENCE):
            return
        from rich import progress as bars
        from rich.console import Console

        from lsazip.report.escaping import visible

        bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.DownloadColumn() if in_bytes else bars.TaskProgressColumn(),
            bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
            console=Console(file=sys.stderr),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        task = bar.add_task(visible(description), total=total, completed=int(done))
        with bar:
            while not finished.wait(REFRESH):
                bar.update(task, completed=done, refresh=True)

    if not sys.stderr.isatty():
        yield advance
        return
    painter = threading.Thread(target=draw, daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        finished.set()
        painter.join()
