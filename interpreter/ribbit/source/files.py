"""A file's text, however an editor saved it."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path

from ribbit import limits
from ribbit.errors import SpecError, spec_error

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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


def file_text(path: Path) -> str:
    name = shown(path)
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise spec_error("missing-file", f"There is no file {name}.") from None
    except (OSError, ValueError) as error:
        reason = (
            "it is a folder" if isinstance(error, IsADirectoryError) else getattr(error, "strerror", error)
        )
        raise spec_error("unreadable-file", f"Cannot read {name}: {reason}.") from None
    if len(data) > limits.FILE_BYTES:
        raise too_large(name)
    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"%PDF", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        raise spec_error("not-text", f"{name} is a document or an archive, not plain text.", fix=_SAVE_AGAIN)
    return _decode(data, name)


def too_large(name: str) -> SpecError:
    return spec_error("file-too-large", f"{name} is larger than the limit of {limits.FILE_BYTES:,} bytes.")


def _decode(data: bytes, name: str) -> str:
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    if encoding is None and re.match(rb"([^\0]\0){2}|(\0[^\0]){2}", data):
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    # Old Windows editors write their own code page. A file with some UTF-8 in it is damaged instead.
    if encoding is None and data.decode("utf-8", "ignore").isascii():
        text = data.decode("cp1252", "replace")
        # Western text has its accents among plain letters. Whole words of them are another code page.
        if not re.search(r"\ufffd|[^\0-\x7f]{4}", text):
            return text
    raise spec_error("bad-encoding", f"Line {line} of {name} is not in a known encoding.", fix=_SAVE_AGAIN)
