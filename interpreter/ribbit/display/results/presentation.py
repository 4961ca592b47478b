"""A result as words, tables and the numbers to plot; and the same as lines for a terminal.

Every string is plain text.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ribbit.display.console import render, safe
from ribbit.errors import Diagnostic, plain
from ribbit.game.game import Game
from ribbit.simulation import Interval

CHANGE = "change"  # heads a column that belongs to the one before it
_STYLES = {"plain": "", "strong": "bold", "faint": "dim"}
_GAP = 3
_PROSE = 80  # characters in a line of a note


class Datum(NamedTuple):
    text: str
    weight: Literal["plain", "strong", "faint"] = "plain"


TableLine = Sequence[Datum]


class Bar(NamedTuple):
    value: float
    interval: Interval | None = None


@dataclass(frozen=True)
class Bars:
    axis: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Bar | None]]  # by name; each has a bar or a gap for every label
    shares: bool = False
    even: float | None = None  # a line to draw, at an even share


@dataclass(frozen=True)
class Lengths:
    series: Mapping[str, Mapping[int, float]]  # by name: a number -> its games, or its share of them
    axis: str = "moves in a game"


@dataclass(frozen=True)
class Section:
    title: str  # also heads the rows' names
    headers: tuple[str, ...]
    rows: Sequence[tuple[str, Sequence[Datum]]]
    plot: Bars | Lengths | None = None
    note: str = ""
    detail: bool = False  # too long for a terminal
    brief: bool = False  # stands in for such a one, so a report leaves it out


@dataclass(frozen=True)
class Presentation:
    title: str
    method: Sequence[str]
    tables: Sequence[Section]
    games: Mapping[str, Game]  # by label
    notes: Sequence[str] = ()
    faults: Sequence[Diagnostic] = ()


def as_lines(presentation: Presentation, width: int | None) -> Iterator[Text]:
    """Columns that do not fit the width are continued below."""
    yield safe(presentation.title, "bold")
    yield from map(safe, presentation.method)
    tables = [table for table in presentation.tables if table.rows and not table.detail]
    names = max((_width(line[0]) for table in tables if table.headers for line in _lines(table)), default=0)
    for table in tables:
        alike = [line for other in tables if other.headers == table.headers for line in _lines(other)]
        widths = [names, *(max(map(_width, column)) for column in list(zip(*alike, strict=True))[1:])]
        for columns in _fitting(table.headers, widths, width):
            yield Text()
            for line in _lines(table):
                yield _joined([(line[column], widths[column]) for column in columns])
        if table.note:
            yield _wrapped(table.note, width, "  ")
    notes = (_wrapped(note, width) for note in presentation.notes)
    for paragraph in (*notes, *(render(fault, "fault") for fault in presentation.faults)):
        yield Text()
        yield paragraph


def _wrapped(note: str, width: int | None, indent: str = "") -> Text:
    room = min(width or _PROSE, _PROSE)
    return safe(
        textwrap.fill(note, room, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
    )


def _lines(table: Section) -> list[TableLine]:
    heading = [Datum(table.title, "strong"), *(Datum(header, "strong") for header in table.headers)]
    return [heading, *([Datum(f"  {name}"), *cells] for name, cells in table.rows)]


def _width(cell: Datum) -> int:
    return cell_len(plain(cell.text))


def _fitting(headers: tuple[str, ...], widths: Sequence[int], room: int | None) -> list[list[int]]:
    """Blocks of columns, each led by the names. A change stays beside its figure."""
    blocks = [[0]]
    for column, header in enumerate(headers, 1):
        if header != CHANGE:
            added = [column, column + 1] if headers[column : column + 1] == (CHANGE,) else [column]
            needed = sum(widths[each] + _GAP for each in blocks[-1] + added) - _GAP
            if room and needed > room and len(blocks[-1]) > 1:
                blocks.append([0])
        blocks[-1].append(column)
    return blocks


def _joined(cells: Sequence[tuple[Datum, int]]) -> Text:
    line = Text()
    for index, (cell, width) in enumerate(cells):
        text, padding = safe(cell.text, _STYLES[cell.weight]), " " * (width - _width(cell))
        line += Text.assemble(" " * _GAP, padding, text) if index else Text.assemble(text, padding)
    line.rstrip()
    return line
