"""A progress bar on standard error, for long work at a terminal."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from lsazip.system.watching import WATCHER

PATIENCE = 1.0  # seconds before a bar appears; quick work never pays for importing rich
REFRESH = 0.1


class Advance(Protocol):
    def __call__(self, amount: float = 1, /) -> None: ...


class _Work:
    def __init__(self, description: str, total: float | None) -> None:
        self.description, self.total, self.done = description, total, 0.0

    def advance(self, amount: float = 1, /) -> None:
        self.done += amount


@contextmanager
def progress(
    description: str, total: float | None, *, in_bytes: bool = False, quiet: bool = False
) -> Iterator[Advance]:
    """Yield `advance(amount=1)`. `total` is None when the amount of work is unknown."""
    whole, part = _Work(description, total), _Work("", None)
    finished = threading.Event()

    @contextmanager
    def watch(description: str, total: int) -> Iterator[Advance]:
        """A second bar, for a slow part of the work."""
        nonlocal part
        part = _Work(description, total)
        try:
            yield part.advance
        finally:
            part = _Work("", None)

    def draw() -> None:
        if finished.wait(PATIENCE):
            return
        from rich import progress as bars
        from rich.console import Console, RenderableType

        from lsazip.report.escaping import visible

        class TimeColumn(bars.ProgressColumn):
            def render(self, task: bars.Task) -> RenderableType:
                column = bars.TimeRemainingColumn() if task.total else bars.TimeElapsedColumn()
                return column.render(task)

        bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.DownloadColumn() if in_bytes else bars.TaskProgressColumn(),
            TimeColumn(),
            console=Console(file=sys.stderr),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        task = bar.add_task(visible(description), total=total, completed=int(whole.done))
        shown, subtask = None, bar.add_task("", visible=False)
        with bar:
            while not finished.wait(REFRESH):
                if shown is not part:
                    shown, label = part, visible(part.description)
                    bar.reset(subtask, total=shown.total, description=label, visible=bool(label))
                bar.update(subtask, completed=shown.done)
                bar.update(task, completed=whole.done, refresh=True)

    is_shown = not quiet and sys.stderr.isatty()
    painter = threading.Thread(target=draw, daemon=True) if is_shown else None
    outer = WATCHER.set(watch)
    if painter:
        painter.start()
    try:
        yield whole.advance
    finally:
        WATCHER.reset(outer)
        finished.set()
        if painter:
            painter.join()
