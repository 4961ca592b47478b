"""What is where on the table, as one seat sees it. The terminal and the browser only draw this.

It is plain, immutable data. Seats count from 1. Two positions that a seat cannot tell apart give equal
scenes, ids and order included. Texts come from the spec, so a front end must keep them from becoming markup.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Id = str  # unique in one scene. Those of cells, zones, seats and lone pieces last for the whole game.
CellShape = Literal["square", "round", "point-up", "point-down"]
BoardShape = Literal["ring", "path", "lanes", "cards", "grid", "layout"]


@dataclass(frozen=True, slots=True)
class Colour:
    name: str  # one that a terminal knows
    rgb: str  # always #rrggbb


@dataclass(frozen=True, slots=True)
class Look:
    """How to show a named thing: by its hints under `display`, or else by its name."""

    name: str  # as the rules write it
    title: str  # for people to read; never empty
    symbol: str = ""
    colour: Colour | None = None
    titled: bool = False  # whether the title was given, and so says more than the name
    icon: str = ""  # the data of an SVG path in a box of 100 by 100: numbers and path letters only


@dataclass(frozen=True, slots=True)
class Value:
    """One number, word, flag, seat, card or space."""

    kind: str
    look: Look  # its title is the value in words, such as "3", "Moons" or "seat 2"
    number: int | None = None  # of a number or a seat
    target: Id | None = None  # the seat or cell that it names


@dataclass(frozen=True, slots=True)
class Feature:
    """An attribute of a space, a card or a seat. One that is false or nothing is left out."""

    look: Look
    values: tuple[Value, ...]  # none for a flag; several for a list, such as a card's colours
    # An arrow leads to its value's target. The number of a heap counts things that lie there.
    shape: Literal["", "arrow", "heap"] = ""


@dataclass(frozen=True, slots=True)
class Piece:
    id: Id
    look: Look  # of its kind
    owner: int | None
    colour: Colour | None  # its owner's, its family member's or its kind's
    member: Look | None = None  # in a family, such as a piece for each colour: which
    badges: tuple[Look, ...] = ()  # markers that its owner holds, if it is the only one of its kind
    behind: int | None = None  # on a ring that counts laps: how far behind the leader


@dataclass(frozen=True, slots=True)
class Card:
    """A hidden card has no `look`, and tells only its `back` and perhaps its `owner`."""

    id: Id
    look: Look | None = None  # its name is what a move calls it, bar the owner
    kind: Look | None = None
    owner: int | None = None
    back: Look | None = None
    features: tuple[Feature, ...] = ()
    text: str = ""
    exposed: bool = False  # all can see it, although its zone is secret


@dataclass(frozen=True, slots=True)
class Box:
    """From the top left of its board, in units of one ordinary cell."""

    x: float
    y: float
    width: float = 1
    height: float = 1


@dataclass(frozen=True, slots=True)
class Cell:
    """A space."""

    id: Id
    look: Look  # its name is what a move calls it, bar the owner
    track: str
    box: Box
    number: int
    owner: int | None = None  # in one player's lane
    shape: CellShape = "square"
    end: bool = False  # an end of its track, which holds any number of pieces
    removed: bool = False  # out of play for now: draw a gap
    word: Look | None = None  # on a board of cards: which of its card's spaces this is
    features: tuple[Feature, ...] = ()
    pieces: tuple[Piece, ...] = ()  # from the bottom up
    stacked: bool = False  # whether that order is part of the position
    markers: tuple[Look, ...] = ()  # that name this space


@dataclass(frozen=True, slots=True)
class CardPlace:
    """A place for one card of a track that is laid from cards. The cells that it makes lie below it."""

    label: str
    box: Box
    number: int  # that of its cells
    card: Card | None


@dataclass(frozen=True, slots=True)
class Route:
    """Cells in the order of travel."""

    cells: tuple[Id, ...]
    owner: int | None = None
    closed: bool = False  # the first follows the last


@dataclass(frozen=True, slots=True)
class Board:
    """One track, or all those that share a layout. Boxes suffice to draw it; `shape` allows folding it."""

    id: Id
    look: Look
    shape: BoardShape
    width: float
    height: float
    cells: tuple[Cell, ...]  # in track order
    routes: tuple[Route, ...] = ()
    columns: tuple[CardPlace, ...] = ()
    reserve: tuple[Piece, ...] = ()  # pieces that are off the board
    note: str = ""  # why its layout was not used
    words: tuple[Look, ...] = ()  # on a board of cards: all that its spaces can be called, in order
    column_labels: tuple[str, ...] = ()  # of a grid, from the left. Its cells then need no labels.
    row_labels: tuple[str, ...] = ()  # from the top


@dataclass(frozen=True, slots=True)
class Zone:
    id: Id
    look: Look
    owner: int | None
    seen_by: str  # all, owner or nobody
    cards: tuple[Card, ...]  # if `ordered`, from the bottom up; else those that are seen, then the hidden
    ordered: bool = False
    member: Look | None = None  # in a family, such as a pile for each colour: which


@dataclass(frozen=True, slots=True)
class Counter:
    """A counter or a marker."""

    id: Id
    look: Look
    owner: int | None
    kind: str  # number, flag, player, card, space or word
    value: Value | None  # None if it is hidden, false or nothing
    hidden: bool = False
    member: Look | None = None


@dataclass(frozen=True, slots=True)
class Die:
    id: Id
    look: Look
    value: Value | None  # its last roll, if that is known
    needed: bool = False  # whether the rules will yet read it


@dataclass(frozen=True, slots=True)
class Seat:
    id: Id
    number: int
    colour: Colour
    to_move: bool
    out: bool = False
    features: tuple[Feature, ...] = ()
    badges: tuple[Look, ...] = ()  # shared markers that name this seat and have a symbol


@dataclass(frozen=True, slots=True)
class MovePart:
    """One thing that a move names."""

    text: str  # as the move writes it
    value: Value
    # Pointing at any of these picks it; several, where cards are alike. With none, offer it by its title.
    targets: tuple[Id, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    picks: tuple[MovePart, ...]  # one; none if it is left out; any number for a set, where like cards repeat
    is_set: bool = False


@dataclass(frozen=True, slots=True)
class Offer:
    """A legal move."""

    text: str  # what `State.apply` accepts
    action: Look
    choices: tuple[Choice, ...]  # all that the action has, in order
    help: str = ""  # the action's text


@dataclass(frozen=True, slots=True)
class Scene:
    title: str
    viewer: int | None  # None for a spectator
    phase: Look | None
    seats: tuple[Seat, ...]
    boards: tuple[Board, ...]
    zones: tuple[Zone, ...]
    counters: tuple[Counter, ...]
    dice: tuple[Die, ...]
    offers: tuple[Offer, ...]  # the viewer's
    winners: tuple[int, ...] | None = None  # None until the end; empty for a draw


def seat_id(seat: int) -> Id:
    return f"seat:{seat}"
