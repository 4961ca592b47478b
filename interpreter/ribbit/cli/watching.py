"""`--watch`: run again whenever one of a spec's files is saved."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from ribbit.display.console import make_console, render
from ribbit.errors import RibbitError
from ribbit.source.library import find_game, find_variant
from ribbit.source.saves import Saves
from ribbit.source.spec import read_spec


class _Saved(Exception):
    """Ends a run whose files have changed."""


def watch(game: str, variants: Sequence[str], run: Callable[[Callable[[], None]], object]) -> NoReturn:
    """`run` is given a function to call now and then, which abandons it if a file has been saved."""
    console, files = make_console(), {find_game(game)}

    def heed(seconds: float = 0) -> None:
        if saves.seen.wait(seconds):
            raise _Saved

    while True:
        found, whole = _files(game, variants)
        files |= found
        with Saves(files, any_spec=not whole) as saves, contextlib.suppress(_Saved):
            console.clear()
            try:
                run(heed)
            except RibbitError as error:
                for diagnostic in error.diagnostics:
                    console.print(render(diagnostic))
            console.print("\nWatching for changes. Press Ctrl-C to stop.", style="dim")
            while True:
                heed(0.5)  # on Windows, Ctrl-C cannot end a wait


def _files(game: str, variants: Sequence[str]) -> tuple[set[Path], bool]:
    """And whether these are all. While the spec cannot be read: those named, and those with the errors."""
    try:
        return set(read_spec(game, variants).files), True
    except RibbitError as error:
        found = {Path(each.place.file) for each in error.diagnostics if each.place} | set(map(Path, variants))
    for name in variants:
        with contextlib.suppress(RibbitError):
            found.add(find_variant(name, find_game(game)))
    return found, False
