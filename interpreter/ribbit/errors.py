"""Everything that can go wrong, as data. Rendering lives with the display code."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field


def plain(text: str) -> str:
    """Text that a terminal can only show: control and direction characters are spelt out."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if _is_unsafe(char) and char != "\n" and not _joins(text, at) else char
        for at, char in enumerate(text)
    )


def _is_unsafe(char: str) -> bool:
    return unicodedata.category(char) in _UNSAFE


def _joins(text: str, at: int) -> bool:
    """A joiner helps to spell an emoji, or a Persian or Indian word. Elsewhere it only hides."""
    sides = text[at - 1 : at] + text[at + 1 : at + 2]
    return (
        text[at] in "\u200c\u200d"
        and len(sides) == 2
        and all(side >= "\u0600" and not _is_unsafe(side) for side in sides)
    )


_UNSAFE = {"Cc", "Cf", "Cs", "Zl", "Zp"}


@dataclass(frozen=True, slots=True)
class Place:
    """A spot in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    excerpt: str = field(default="", compare=False)  # the whole source line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One finding: a stable code, its cause, where it is and how to mend it."""

    code: str
    message: str
    place: Place | None = None
    fix: str = ""
    related: tuple[tuple[str, Place], ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.message}" if self.place else self.message]
        lines += [f"  {place}: {note}" for note, place in self.related]
        if self.fix:
            lines.append(f"  {self.fix}")
        return plain("\n".join(lines))


def as_data(diagnostic: Diagnostic) -> dict[str, object]:
    """For `--json`."""
    place = diagnostic.place
    return {
        "code": diagnostic.code,
        "message": diagnostic.message,
        "file": place and place.file,
        "line": place and place.line,
        "column": place and place.column,
        "fix": diagnostic.fix,
    }


class RibbitError(Exception):
    """The root of every error that Ribbit raises on purpose."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class SpecError(RibbitError):
    """A spec, an option or an argument cannot be used."""


class RuleFault(RibbitError):
    """The rules broke down during play: a number left its range, a deck ran out."""


class Undecided(RibbitError):
    """An exact answer could not be reached within the budget."""


class MoveError(RibbitError):
    """A move cannot be made."""

    brief: Diagnostic | None = None  # for players: the same without its formula, if it has one
    worded = True  # the spec gives a reason in words, so that the brief is enough


class InvalidMove(MoveError):
    """The text is not a move of this game."""


class IllegalMove(MoveError):
    """The rules do not allow this move now."""


class AmbiguousMove(MoveError):
    """The text fits more than one move."""


class RecordError(RibbitError):
    """A saved game cannot be read, written or replayed."""


def spec_error(code: str, message: str, place: Place | None = None, fix: str = "") -> SpecError:
    return SpecError(Diagnostic(code, message, place, fix))


def install(extra: str) -> str:
    """How to get one of the optional parts."""
    return f'In Ribbit\'s folder, run: pip install ".[{extra}]"'


def nearest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """A fix that names the closest known name, or `otherwise` when none is close."""
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(name.casefold()[:80], by_folded, n=1)
    return f"Did you mean '{by_folded[close[0]]}'?" if close else otherwise
