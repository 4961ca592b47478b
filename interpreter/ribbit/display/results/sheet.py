"""A result as words, tables and the numbers to plot. Every string is plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ribbit.errors import Diagnostic
from ribbit.game.game import Game
from ribbit.simulation import Interval

CHANGE = "change"  # heads a column that belongs to the one before it


class Datum(NamedTuple):
    text: str
    weight: Literal["plain", "strong", "faint"] = "plain"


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
