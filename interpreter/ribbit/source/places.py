"""From a character of a scalar back to the spot where it was written."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from ribbit.errors import Place
from ribbit.source.nodes import Scalar

_PROPERTIES = re.compile(r"(?:[&!][^\s\[]*(?:\s|#.*)*)*")  # an anchor or a tag before a value
_SOLID = re.compile(r"[^ \t\n]")
# What makes one character of the value, other than a blank, in each style of quotes.
_QUOTED = {
    "'": re.compile(r"(''|[^ \t\n])"),
    '"': re.compile(r"\\(?:[ \t\nnt]|(?:x|u00|U000000)(?:20|09|0[aA]))|(\\(?:x..|u.{4}|U.{8}|.)|[^ \t\n])"),
}


class Page:
    """The text of one file."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self.lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def place(self, index: int) -> Place:
        row = bisect_right(self._starts, index) - 1
        line = self.lines[row]
        return Place(self.name, row + 1, min(index - self._starts[row], len(line)) + 1, line)

    def scalar(self, value: str, style: str, start: int, end: int) -> Scalar:
        return Scalar(value, self.place(start), _Locator(self, value, style, start, end))

    def verbatim(self, start: int, end: int) -> Scalar:
        """A stretch of YAML as one line of text, with blanks for its comments and line breaks."""
        start = self.past_properties(start)
        text = re.sub(r"(?<=\s)#.*|[\t\n]", lambda found: " " * len(found[0]), self.text[start:end])
        return Scalar(text, self.place(start), lambda offset: self.place(start + offset))

    def past_properties(self, start: int) -> int:
        found = _PROPERTIES.match(self.text, start)
        return found.end() if found else start


class _Locator:
    """YAML folds and indents only blanks, so the other characters of value and source pair off in order."""

    def __init__(self, page: Page, value: str, style: str, start: int, end: int) -> None:
        self.page, self.value, self.style, self.start, self.end = page, value, style, start, end

    @cached_property
    def pairs(self) -> tuple[list[int], list[int]]:
        text, start = self.page.text, self.page.past_properties(self.start)
        if self.style in _QUOTED:
            found = _QUOTED[self.style].finditer(text, start + 1, self.end - 1)
            indexes = [each.start() for each in found if each[1]]
        else:
            if self.style:  # a block begins on the line after its | or >
                start = text.find("\n", start) + 1 or self.end
            indexes = [each.start() for each in _SOLID.finditer(text, start, self.end)]
        return [each.start() for each in _SOLID.finditer(self.value)], indexes

    def __call__(self, offset: int) -> Place:
        offsets, indexes = self.pairs
        if not offsets or len(offsets) != len(indexes):
            return self.page.place(self.start)
        after = bisect_left(offsets, offset)
        if after < len(offsets) and (
            after == 0
            or offsets[after] == offset
            or (
                self.value.find("\n", offset, offsets[after]) < 0 and self._breaks(offsets[after - 1], offset)
            )
        ):
            return self._beside(indexes[after], offset - offsets[after])
        return self._beside(indexes[after - 1], min(offset, len(self.value)) - offsets[after - 1])

    def _breaks(self, start: int, end: int) -> bool:
        return self.value.find("\n", start, end) >= 0

    def _beside(self, index: int, shift: int) -> Place:
        place = self.page.place(index)
        column = max(1, min(place.column + shift, len(place.excerpt) + 1))
        return Place(place.file, place.line, column, place.excerpt)


def excerpt(scalar: Scalar, start: int, end: int | None = None) -> Scalar:
    """A slice of a scalar that keeps its places."""
    return Scalar(scalar.text[start:end], scalar.place_at(start), lambda at: scalar.place_at(start + at))


def splice(pieces: Iterable[Scalar], place: Place) -> Scalar:
    """Scalars joined end to end, each keeping its places."""
    kept = [piece for piece in pieces if piece.text] or [Scalar("", place)]
    starts = [0, *accumulate(len(piece.text) for piece in kept[:-1])]

    def locate(offset: int) -> Place:
        index = max(bisect_right(starts, offset) - 1, 0)
        return kept[index].place_at(offset - starts[index])

    return Scalar("".join(piece.text for piece in kept), place, locate)
