"""A progress bar on stderr, for a terminal only."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ribbit.display.console import make_console
from ribbit.errors import plain

_REDRAW_EVERY = 0.08  # seconds


class Update(Protocol):
    def __call__(self, done: float = 0, note: str = "") -> None:
        """Say how much of the total is done so far, with a few words to show beside the bar."""


@contextmanager
def progress_bar(label: str, total: float | None = None) -> Iterator[Update]:
    """The bar leaves no trace. It is drawn only when it is updated: a thread would make forking unsafe."""
    if not sys.stderr.isatty():
        yield lambda done=0, note="": None
        return
    from rich import progress

    clock = progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn()
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TaskProgressColumn(),
        clock,
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=make_console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(plain(label), total=total, note="")
    drawn = 0.0

    def update(done: float = 0, note: str = "") -> None:
        nonlocal drawn
        if time.monotonic() - drawn >= _REDRAW_EVERY:
            drawn = time.monotonic()
            bar.update(task, completed=done, note=plain(note), refresh=True)

    with bar:
        yield update
