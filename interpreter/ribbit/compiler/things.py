"""The components by number, with their slots, for code that still reads a state slot by slot."""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton.expr import NOTHING, Var
from ribbit.automaton.machine import Automaton, Slots
from ribbit.compiler.components.attributes import Attributes
from ribbit.compiler.components.cards import Cards
from ribbit.compiler.components.dice import Dice
from ribbit.compiler.components.pieces import PieceKinds, Stored
from ribbit.compiler.components.players import Players
from ribbit.compiler.components.tracks import Tracks
from ribbit.compiler.components.variables import Variables
from ribbit.compiler.storage import Cells, Storage, number_of, set_of
from ribbit.typed.components import Thing
from ribbit.typed.expressions import MAYBE, ONE


@dataclass(frozen=True)
class Card:
    name: str
    kind: str
    owner: int
    back: str | int


@dataclass(frozen=True)
class Space:
    name: str
    track: str
    number: int
    owner: int


@dataclass(frozen=True)
class Attribute:
    kind: str
    is_set: bool
    values: tuple[int, ...]
    cells: Cells | None


@dataclass(frozen=True)
class Zone:
    name: str
    each: bool
    seen_by: str
    first: int


@dataclass(frozen=True)
class Laying:
    pile: int
    cards: Cells
    spaces: Cells
    width: int
    shapes: tuple[int, ...]


@dataclass(frozen=True)
class Track:
    name: str
    ring: bool
    spaces: range
    ends: int
    holds: int | None
    routes: tuple[tuple[int, ...], ...]
    laps: int | None
    laying: Laying | None

    @property
    def mask(self) -> int:
        return (1 << self.spaces.stop) - (1 << self.spaces.start)


@dataclass(frozen=True)
class Piece:
    name: str
    index: int
    track: Track
    each: bool
    count: int
    where: Cells
    stacks: Cells | None
    laps: Cells | None
    stored: Stored

    @property
    def owners(self) -> range:
        return range(self.where.size)

    def on(self, slots: Slots, owner: int) -> dict[int, int]:
        return self.stored.on(slots, owner)


@dataclass(frozen=True)
class Variable:
    name: str
    kind: str
    each: bool
    seen_by: str
    cells: Cells


@dataclass(frozen=True)
class Die:
    name: str
    kind: str
    weights: dict[int, int]
    shows: Var


class Things:
    def __init__(self, storage: Storage, automaton: Automaton) -> None:
        components, cards = storage.components, storage[Cards]
        self._storage = storage
        self.players, self.slots, self.initial = storage.players, automaton.slots, automaton.initial
        self.temporaries = len(automaton.slots) - len(storage.slots)
        self.words = {word.name: word.order for word in components.things["word"]}
        self.cards = [
            Card(each.thing.name, each.kind, number_of(each.owner), each.back or number_of(each.owner))
            for each in components.cards
        ]
        self.first_copies = [card.copies[0].order for card in components.cards]
        self.spaces = [
            Space(each.thing.name, each.track, each.number, number_of(each.owner))
            for each in components.spaces
        ]
        self.attributes = {
            key: Attribute(
                each.kind,
                each.shape not in (ONE, MAYBE),
                tuple(
                    number_of(value)
                    if value is None or isinstance(value, int | Thing)
                    else set_of(
                        one for one in value if isinstance(one, Thing) or (isinstance(one, int) and one >= 0)
                    )
                    for value in each.values
                ),
                storage[Attributes].cells.get(each),
            )
            for key, each in components.attributes.items()
        }
        self.zones = {
            name: Zone(name, bool(each.axes), each.seen_by, cards.first[each])
            for name, each in components.zones.items()
        }
        self.tracks: dict[str, Track] = {}
        routes: dict[str, Track] = {}
        for name, track in (components.tracks | components.routes).items():
            laid = storage[Tracks].laid.get(track)
            width = (len(track.spaces) - len(track.ends)) // (track.columns or 1)
            (routes if name in components.routes else self.tracks)[name] = Track(
                name,
                track.ring,
                range(track.spaces[0].order, track.spaces[-1].order + 1),
                set_of(track.ends),
                track.holds,
                tuple(tuple(space.order for space in lane) for lane in track.lanes),
                track.laps,
                Laying(
                    cards.first[track],
                    laid.cards,
                    laid.spaces,
                    width,
                    tuple(each >> track.spaces[bool(track.ends)].order for each in laid.made[0]),
                )
                if laid
                else None,
            )
        self.pieces = {
            piece.name: Piece(
                piece.name,
                each.index,
                (self.tracks | routes)[piece.track.name],
                bool(piece.axes),
                piece.count,
                each.where,
                each.stacks,
                each.laps if each.laps and self.slots[each.laps.base].high else None,
                each,
            )
            for piece, each in storage[PieceKinds].kinds.items()
        }
        self.variables = {
            each.name: Variable(each.name, each.kind, bool(each.axes), each.seen_by, cells)
            for each, cells in storage[Variables].cells.items()
        }
        self.dice = {
            die.name: Die(die.name, die.kind, {number_of(face): n for face, n in die.weights.items()}, shows)
            for die, shows in storage[Dice].shows.items()
        }
        self.piles, self.orders = cards.piles, cards.orders
        self.dice_begin = min(storage[Dice].slots.values(), default=len(storage.slots))
        self.still_in = storage[Players].cells

    def size(self, kind: str) -> int:
        return self._storage.size(kind)

    def pile_owner(self, pile: int) -> tuple[Zone | None, int]:
        zones = self._storage[Cards].zones
        if not 0 <= pile < len(zones):
            return None, NOTHING
        zone, key = zones[pile]
        return self.zones[zone.name], number_of(zone.owner(key))

    def name(self, kind: str, value: int, seat: int = NOTHING) -> str:
        components = self._storage.components
        return components.notation(
            self._storage.one(kind, value), components.seats[seat] if seat >= 0 else None
        )
