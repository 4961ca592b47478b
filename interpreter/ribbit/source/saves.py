"""Notices when a spec's files are saved."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from ribbit.errors import spec_error
from ribbit.source.spreadsheet import SUFFIXES

_QUIET = 100  # milliseconds without a change, since an editor may save in several steps


class Saves:
    """Inside `with`, each save sets `seen`. With `any_spec`, so does a spec or a sheet beside the files."""

    def __init__(
        self, files: Iterable[Path], any_spec: bool = False, tell: Callable[[set[str]], object] = len
    ) -> None:
        """`tell` is called, on another thread, with the paths of each batch of saves."""
        self._tell = tell
        self.seen, self._stop = threading.Event(), threading.Event()
        self._files = {os.path.realpath(file) for file in files}
        self._suffixes = (".yaml", ".yml", *SUFFIXES) if any_spec else ()

    def __enter__(self) -> Saves:
        import watchfiles

        # Folders are watched, not files: many editors save by putting a new file in the old one's place.
        self._changes = watchfiles.watch(
            *filter(os.path.isdir, {os.path.dirname(file) for file in self._files}),
            watch_filter=lambda _, path: path in self._files or path.lower().endswith(self._suffixes),
            recursive=False,
            step=_QUIET,
            stop_event=self._stop,
            rust_timeout=_QUIET,
            yield_on_timeout=True,
        )
        try:
            next(self._changes)  # from here on, no save is missed
        except OSError as error:
            raise spec_error("unreadable-file", f"Cannot watch for changes: {error}.") from None
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _watch(self) -> None:
        for changes in self._changes:
            if changes:
                self.seen.set()
                self._tell({path for _, path in changes})
