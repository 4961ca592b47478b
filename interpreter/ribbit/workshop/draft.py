"""The text being edited, and its file. The file is the truth: what another editor saves is never lost."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
from pathlib import Path

from ribbit import limits
from ribbit.errors import RibbitError, spec_error
from ribbit.game.record import write_whole
from ribbit.source.files import file_text, shown, too_large


class Draft:
    """Texts here have plain line ends, whatever the file has."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._kept = self.path.with_name(f".{self.path.name}.unsaved")
        self._line_end = "\n"
        self.on_disk: str | None = self._read()  # None while the file is gone or cannot be read
        self.text = self.base = self.on_disk  # `base` is what the file held when the editing began
        self.backup_warning = ""  # why unsaved text would not outlive the server
        self.recovered = False
        with contextlib.suppress(OSError, ValueError):
            match json.loads(self._kept.read_bytes()):
                case {"text": str(text), "base": str(base)} if text not in (base, self.on_disk):
                    self.text, self.base, self.recovered = text, base, True

    @property
    def unsaved(self) -> bool:
        return self.text != self.on_disk

    @property
    def in_conflict(self) -> bool:
        return self.unsaved and self.on_disk not in (None, self.base)

    def edit(self, text: str, base: str | None = None) -> None:
        """`base` is given by an editor that had not yet heard of the file's last change."""
        self.text, self.base = text, self.base if base is None else base
        self._keep()

    def look(self) -> None:
        """Take in what has been saved elsewhere, unless there are edits here too."""
        was_unsaved = self.text != self.base
        try:
            self.on_disk = self._read()
        except RibbitError:
            self.on_disk = None
        if self.on_disk is not None and not was_unsaved:
            self.text = self.on_disk
        self._keep()

    def save(self, over: str | None = None) -> None:
        """Does nothing in a conflict, unless the file still holds the text that it is to go `over`."""
        self.look()
        if not self.unsaved or (self.in_conflict and over != self.on_disk):
            return
        if len(self.text.replace("\n", self._line_end).encode(errors="replace")) > limits.FILE_BYTES:
            raise too_large("The text")  # and could not be opened again
        exists = os.path.lexists(self.path)
        if exists and (self.on_disk is None or not os.access(self.path, os.W_OK)):
            how = "read" if self.on_disk is None else "written"
            message = f"{shown(self.path)} cannot be {how}, so it is left as it is."
            raise spec_error("cannot-write", message, None, "Save a copy instead.")
        write_whole(self.path, self.text.replace("\n", self._line_end), overwrite=exists)
        self.on_disk, self.recovered = self.text, False
        self._keep()

    def save_copy(self) -> Path:
        """Under a name that is free."""
        names = (f"{self.path.stem}-copy{number if number > 1 else ''}" for number in itertools.count(1))
        copy = next(path for path in map(self.path.with_stem, names) if not os.path.lexists(path))
        write_whole(copy, self.text.replace("\n", self._line_end))
        return copy

    def revert(self) -> None:
        self.look()
        self.recovered = False
        self.edit(self.text if self.on_disk is None else self.on_disk)

    def _read(self) -> str:
        text = file_text(self.path)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def _keep(self) -> None:
        """Unsaved text lies in a hidden file beside the spec, until it is saved or given up."""
        self.backup_warning = ""
        try:
            if self.unsaved:
                write_whole(self._kept, json.dumps({"text": self.text, "base": self.base}), overwrite=True)
            else:
                self.base = self.text
                self._kept.unlink(missing_ok=True)
        except (OSError, RibbitError):
            self.backup_warning = (
                "This folder cannot be written to, so unsaved text will be lost when the workshop stops."
            )
