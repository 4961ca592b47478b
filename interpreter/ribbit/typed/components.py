"""What a game is played with, and where it all is at one moment."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ribbit.errors import Place
from ribbit.seats import seat_at


class Thing(NamedTuple):
    """A player, card, space, word, phase, action or ending. Things of one kind sort in written order."""

    kind: str
    order: int  # from 0, among those of its kind
    name: str  # a player's is their seat, from "1"; copies of a card share one

    @property
    def seat(self) -> int:
        """Of a player."""
        return seat_at(self.order)

    def __repr__(self) -> str:
        return self.name


One = int | bool | Thing | None  # None is `nothing`
Value = One | tuple["Value", ...] | range  # a collection is a tuple, in its order
Key = tuple[int | Thing, ...]  # which member of a family: (), or a player, and so on
Setting = int | bool | str | list[int | bool | str]  # an option's value, as a program gives it


@dataclass(frozen=True)
class Axis:
    """Something that there is one component for each of, such as the players."""

    kind: str
    values: tuple[int | Thing, ...]
    name: str = "owner"  # of one of them, as an attribute of a piece


@dataclass(frozen=True, eq=False)
class Family:
    """A component that is declared once, and of which there is one for each key."""

    name: str
    place: Place
    axes: tuple[Axis, ...]

    @cached_property
    def keys(self) -> tuple[Key, ...]:
        return tuple(itertools.product(*(axis.values for axis in self.axes)))

    @property
    def owned(self) -> bool:
        """Whether each belongs to a player, who is then first in its key."""
        return bool(self.axes) and self.axes[0].kind == "player"

    def owner(self, key: Key) -> Thing | None:
        return key[0] if self.owned and isinstance(key[0], Thing) else None


@dataclass(frozen=True, eq=False)
class Card:
    thing: Thing
    kind: str
    owner: Thing | None
    back: str  # what shows while it is hidden; if it is empty, only the owner does
    copies: tuple[Thing, ...]  # all the cards that are alike, this one among them
    row: str = ""  # of its kind's table, if there is one


@dataclass(frozen=True, eq=False)
class Zone(Family):
    seen_by: str  # all, owner or nobody
    ordered: bool = False
    shuffled: bool = False  # ordered, but its order can be left to chance: see `Position.orders`


@dataclass(frozen=True, eq=False)
class Space:
    thing: Thing
    track: str
    number: int  # on a laid track, its column
    owner: Thing | None  # in a lane of one player's


@dataclass(frozen=True, eq=False)
class Track:
    """A line, a ring or a grid. Or a route, whose lanes, all of one length, go over other tracks' spaces."""

    name: str
    place: Place
    ring: bool
    spaces: tuple[Thing, ...]  # in order, with the ends; on a laid track, all that could come to be
    ends: tuple[Thing, ...]  # of a route: all its spaces that hold any number
    holds: int | None  # pieces on one space that is no end; None for any number
    lanes: tuple[tuple[Thing, ...], ...]  # each player's spaces in order, or just one if all share them
    laps: int | None  # as the spec gives them
    columns: int = 0  # the cards that it is laid from; 0 if it is not laid
    made: Mapping[tuple[int, Thing], tuple[Thing, ...]] = field(default_factory=dict)  # by column and card
    width: int = 0  # of a grid, whose spaces go row by row from the bottom left
    changing: bool = False  # steps remove its spaces, or add them; never a laid track, nor one on a route


@dataclass(frozen=True, eq=False)
class Piece(Family):
    """A kind of piece. Those of one key are alike."""

    track: Track  # or a route
    count: int  # for each key
    plural: str = ""  # if it is irregular
    heights: Variable | None = None  # if they stack: how many lie under each. The resolver's steps keep it.

    @property
    def counts_laps(self) -> bool:
        return self.track.ring and self.count == 1


@dataclass(frozen=True, eq=False)
class Variable(Family):
    """A counter or a marker."""

    kind: str
    seen_by: str
    bounds: range | None  # of a counter
    implied: bool = False  # the language keeps it, and it is never drawn or told


@dataclass(frozen=True, eq=False)
class Die:
    name: str
    place: Place
    kind: str
    weights: Mapping[int | Thing, int]  # the ways to each face, or to each total of several dice


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    place: Place
    of: str  # player, card or space
    kind: str
    shape: str  # see `Type`
    values: tuple[Value, ...]  # as play begins, by each thing's `order`
    bounds: range | None = None  # what a step may set a number to


@dataclass
class Position:
    """Where everything is, in plain values. Zones, pieces and values go by name and key."""

    players: tuple[Thing, ...] = ()  # those still in
    zones: dict[tuple[str, Key], tuple[Thing, ...]] = field(default_factory=dict)  # cards, sorted
    # Of ordered zones, from the bottom up. None is a card that chance has yet to settle: any of the zone's
    # cards that has no place here. Those are all next to each other.
    orders: dict[tuple[str, Key], tuple[Thing | None, ...]] = field(default_factory=dict)
    removed: dict[str, tuple[Thing, ...]] = field(default_factory=dict)  # by changing track: spaces, sorted
    laid: dict[str, tuple[Thing, ...]] = field(default_factory=dict)  # by track: its cards from the left
    # The space of each piece that is on its track, sorted.
    pieces: dict[tuple[str, Key], tuple[Thing, ...]] = field(default_factory=dict)
    laps: dict[tuple[str, Key], int] = field(default_factory=dict)  # of pieces that count them; 0 while off
    entry_laps: dict[str, int] = field(default_factory=dict)  # by ring: the lap on which a piece comes on
    values: dict[tuple[str, Key], One] = field(default_factory=dict)  # counters and markers
    changed: dict[tuple[str, Thing], One] = field(default_factory=dict)  # attributes not as they began
    dice: dict[str, One] = field(default_factory=dict)
    # By player: the cards that they see or have followed. Play neither reads nor keeps it.
    known: dict[Thing, frozenset[Thing]] = field(default_factory=dict)
    phase: Thing | None = None
    ending: Thing | None = None
    winners: tuple[Thing, ...] = ()

    def copy(self) -> Position:
        tables = {name: dict(value) for name, value in vars(self).items() if isinstance(value, dict)}
        return replace(self, **tables)  # type: ignore[arg-type]


@dataclass(eq=False)
class Components:
    """The resolver fills this in. Nothing changes it afterwards."""

    things: dict[str, list[Thing]] = field(default_factory=dict)  # by kind, in order
    cards: list[Card] = field(default_factory=list)  # by `order`
    spaces: list[Space] = field(default_factory=list)
    attributes: dict[tuple[str, str], Attribute] = field(default_factory=dict)  # by `of` and name
    zones: dict[str, Zone] = field(default_factory=dict)
    tracks: dict[str, Track] = field(default_factory=dict)
    routes: dict[str, Track] = field(default_factory=dict)
    pieces: dict[str, Piece] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    dice: dict[str, Die] = field(default_factory=dict)
    start: Position = field(default_factory=Position)  # before the flow begins

    @property
    def seats(self) -> list[Thing]:
        return self.things["player"]

    def owner(self, thing: Thing) -> Thing | None:
        if thing.kind == "card":
            return self.cards[thing.order].owner
        return self.spaces[thing.order].owner if thing.kind == "space" else None

    def notation(self, value: One, seat: Thing | None = None) -> str:
        """A value as moves write it. `seat` need not say whose its own cards and spaces are."""
        if not isinstance(value, Thing):
            return "nothing" if value is None else str(value).lower()
        owner = self.owner(value)
        return value.name if owner in (None, seat) else f"{value.name}@{owner}"
