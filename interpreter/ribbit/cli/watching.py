"""`--watch`: run again whenever one of a spec's files is saved."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from time import sleep
from typing import NoReturn

from ribbit.display.console import make_console
from ribbit.display.diagnostics import render
from ribbit.errors import RibbitError
from ribbit.source.library import find_game, find_variant
from ribbit.source.spec import read_spec

POLL_SECONDS = 0.2

Stamp = tuple[int, int] | None


class _Saved(Exception):
    """Ends a run whose files have changed."""


def watch(game: str, variants: Sequence[str], run: Callable[[Callable[[], None]], object]) -> NoReturn:
    """`run` is given a function to call now and then, which abandons it if a file has been saved."""
    console, stamps = make_console(), dict[Path, Stamp]()
    files = {find_game(game)}

    def heed() -> None:
        if stamps != _stamps(stamps):
            raise _Saved

    while True:
        files |= _files(game, variants)
        stamps = _stamps(files)
        console.clear()
        with contextlib.suppress(_Saved):
            try:
                run(heed)
            except RibbitError as error:
                for diagnostic in error.diagnostics:
                    console.print(render(diagnostic))
            console.print("\nWatching for changes. Press Ctrl-C to stop.", style="dim")
            while True:
                sleep(POLL_SECONDS)
                heed()
        while stamps != (stamps := _stamps(files)):  # an editor may save in several steps
            sleep(POLL_SECONDS)


def _files(game: str, variants: Sequence[str]) -> set[Path]:
    """While the spec cannot be read: the files that were named, and those with the errors."""
    try:
        return set(read_spec(game, variants).files)
    except RibbitError as error:
        found = {Path(each.place.file) for each in error.diagnostics if each.place} | set(map(Path, variants))
    for name in variants:
        with contextlib.suppress(RibbitError):
            found.add(find_variant(name, find_game(game)))
    return found


def _stamps(files: Iterable[Path]) -> dict[Path, Stamp]:
    stamps: dict[Path, Stamp] = dict.fromkeys(files)
    for path in stamps:
        with contextlib.suppress(OSError, ValueError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
