"""What every command shows on a terminal: plain text, errors and a progress bar.

Every string is treated as plain text. Errors are laid out as a compiler does: code, cause, place, the line
with a caret, and a fix.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ribbit.errors import Diagnostic, Place, plain

_NARROWEST, _USUAL = 20, 80
_WIDTH = 100  # of a source line; a longer one is cut down to the part round the caret
_REDRAW_EVERY = 0.08  # seconds


def make_console(stderr: bool = False) -> Console:
    """Lines are wrapped for a terminal, but left whole for a pipe, where a script may read them."""
    stream = sys.stderr if stderr else sys.stdout
    console = Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=not stream.isatty()
    )
    if console.width < _NARROWEST:  # COLUMNS=0 stands for a width that is not known
        console.width = _NARROWEST if console.width else _USUAL
    return console


def safe(text: str, style: str = "") -> Text:
    """Use this for anything that came from a spec, a record or the keyboard."""
    return Text(plain(text), style)


def render(diagnostic: Diagnostic, label: str = "error") -> Text:
    """`label` is error, fault, warning or note."""
    colour = {"warning": "yellow", "note": "blue"}.get(label, "red")
    lines = [
        Text.assemble((f"{label}[{diagnostic.code}]: ", f"bold {colour}"), safe(diagnostic.message, "bold"))
    ]
    if diagnostic.place:
        lines += _excerpt(diagnostic.place, "", colour)
    for note, place in diagnostic.related:
        lines += _excerpt(place, note, "blue")
    if diagnostic.fix:
        lines.append(Text.assemble(("  help: ", "bold green"), safe(diagnostic.fix)))
    return Text("\n").join(lines)


def _excerpt(place: Place, note: str, colour: str) -> list[Text]:
    heading = Text.assemble(("  --> ", "blue"), safe(f"{place}: {note}" if note else str(place)))
    if not place.excerpt.strip():
        return [heading]
    at = place.column - 1
    start = max(0, at - _WIDTH * 2 // 3) if len(place.excerpt) > _WIDTH else 0
    before = plain(("..." if start else "") + place.excerpt[start:at])
    after = plain(place.excerpt[at : start + _WIDTH] + ("..." if len(place.excerpt) > start + _WIDTH else ""))
    gutter = f"  {place.line} | "
    return [
        heading,
        Text.assemble((gutter, "blue"), before + after),
        Text.assemble(("| ".rjust(len(gutter)), "blue"), " " * cell_len(before), ("^", f"bold {colour}")),
    ]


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
