"""Boxes that share their walls, and words that flow into lines."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
# By the sum of the directions in which a wall leaves a spot.
_WALLS = " │││─┘┐┤─└┌├─┴┬┼"
_ASCII_WALLS = " |||-+++-+++-+++"


class Canvas:
    def __init__(self, ascii: bool) -> None:
        self._glyphs = _ASCII_WALLS if ascii else _WALLS
        self._walls: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self._texts: dict[int, dict[int, Text]] = defaultdict(dict)

    def box(self, left: int, top: int, right: int, bottom: int, label: Text, lines: Sequence[Text]) -> None:
        """The label goes in the top wall."""
        for y in (top, bottom):
            for x in range(left, right):
                self._walls[y][x] |= _RIGHT
                self._walls[y][x + 1] |= _LEFT
        for x in (left, right):
            for y in range(top, bottom):
                self._walls[y][x] |= _DOWN
                self._walls[y + 1][x] |= _UP
        for y, line in enumerate([label, *lines], top):
            self.centre(left, right, y, line)

    def centre(self, left: int, right: int, y: int, text: Text) -> None:
        self.write(left + 1 + (right - left - 1 - text.cell_len) // 2, y, text)

    def write(self, x: int, y: int, text: Text) -> None:
        if text.cell_len:
            self._texts[y][x] = text

    def lines(self) -> list[Text]:
        return [self._line(y) for y in range(max([*self._walls, *self._texts], default=-1) + 1)]

    def _line(self, y: int) -> Text:
        walls, texts = self._walls[y], self._texts[y]
        line, wall, x, last = Text(), "", 0, max([*walls, *texts], default=-1)
        while x <= last:
            if x in texts:
                line.append(wall, "dim").append_text(texts[x])
                wall, x = "", x + texts[x].cell_len
            else:
                wall, x = wall + self._glyphs[walls[x]], x + 1
        return line.append(wall, "dim")


def words_of(item: Text) -> list[Text]:
    """What is in brackets stays whole, and with the word before it."""
    spans = re.finditer(r"(?:[^ (]|\((?:[^()]|\([^()]*\))*\)|\(| (?=\())+", item.plain)
    return [item[found.start() : found.end()] for found in spans] or [item]


def _fitting(item: Text, width: int) -> Iterator[Text]:
    for word in words_of(item) if item.cell_len > width else [item]:
        yield from word.split(" ") if word.cell_len > width else [word]


def flow(items: Iterable[Text], width: int, gap: str = " ", indent: int = 0) -> list[Text]:
    """As many items to a line as fit. Lines after the first are indented. No word is split."""
    lines: list[Text] = []
    for item in items:
        for index, part in enumerate(_fitting(item, width - indent)):
            before = " " if index else gap
            if lines and lines[-1].cell_len + len(before) + part.cell_len <= width:
                lines[-1].append(before).append_text(part)
            else:
                lines.append(Text(" " * indent if lines else "").append_text(part))
    return lines


def labelled(label: Text, items: Iterable[Text], width: int) -> list[Text]:
    heading = Text.assemble(label, ":")
    heading.stylize("bold")
    return flow([heading, *items], width, indent=min(heading.cell_len + 1, width // 3))
