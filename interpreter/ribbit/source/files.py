"""A file's text, however an editor saved it."""

from __future__ import annotations

import math
import os
import re
import shlex
import sys
from pathlib import Path

from ribbit import limits
from ribbit.errors import SpecError, spec_error

# What Windows-1252 makes of another code page. Western words have their accents among plain letters.
_GARBLED = re.compile(r"[^\0-\x7f]{4}")
_SAVE_AGAIN = "Save it as plain text, with the encoding UTF-8."


def shown(path: Path) -> str:
    """A path as messages give it: from the current folder, if it is inside."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def as_written(name: str) -> str:
    """A path for a file to hold. In an ASCII locale, Python gives each further byte as a surrogate."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def as_opened(name: str) -> str:
    """A path that a file holds, as this locale can open it."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode("utf-8", "replace"))
    return name


def in_command(path: str | Path) -> str:
    """A file's name as it must be typed in this system's shell."""
    text = os.path.join(os.curdir, path) if str(path).startswith("-") else str(path)
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.search("[$`]", text):  # PowerShell reads these even between double quotes
        return "'" + text.replace("'", "''") + "'"
    return text if re.fullmatch(r"[\w.:/\\-]+", text) else f'"{text}"'


def file_text(path: Path) -> str:
    """Any file that a user wrote: UTF-8, UTF-16, UTF-32 or Windows-1252. A byte-order mark is dropped."""
    name = shown(path)
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise spec_error("missing-file", f"There is no file {name}.") from None
    except (OSError, ValueError) as error:
        reason = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise spec_error("unreadable-file", f"Cannot read {name}: {reason}.") from None
    if len(data) > limits.FILE_BYTES:
        raise too_large(name)
    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"%PDF", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        raise spec_error("not-text", f"{name} is a document or an archive, not plain text.", fix=_SAVE_AGAIN)
    return _decode(data, name).removeprefix("\ufeff")


def too_large(name: str) -> SpecError:
    return spec_error("file-too-large", f"{name} is larger than the limit of {limits.FILE_BYTES:,} bytes.")


def _decode(data: bytes, name: str) -> str:
    line = 1
    try:
        if b"\0" not in data[:2]:
            return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
    from charset_normalizer import from_bytes

    # Given a free choice it misreads short files, and picks a code page on the strength of one accent.
    wide = b"\0" in data
    encodings = ["utf_16", "utf_32", "utf_16_le" if data[0] else "utf_16_be"] if wide else ["cp1252"]
    found = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False).best()
    damaged = not data.decode("utf-8", "ignore").isascii()  # some of it is UTF-8
    if found is None or (not wide and (damaged or _GARBLED.search(str(found)))):
        raise spec_error(
            "bad-encoding", f"Line {line} of {name} is not in a known encoding.", fix=_SAVE_AGAIN
        )
    return str(found)
