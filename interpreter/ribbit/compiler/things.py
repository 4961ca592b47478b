"""The things that one game is played with, numbered, and the slots of the state that hold them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var, members
from ribbit.automaton.machine import Slot
from ribbit.errors import Place, spec_error


@dataclass(frozen=True)
class Cells:
    """A run of like slots, such as one for each player."""

    base: int
    size: int
    slot: Slot

    def load(self, index: Expr = build.ZERO) -> Expr:
        return build.load(self.base, index, self.slot.low, self.slot.high, self.slot.is_set)


@dataclass(frozen=True)
class Card:
    name: str  # copies share one, and so do the like cards of different owners
    kind: str
    owner: int
    back: str | int  # what shows while it is hidden: a word, or else whose it is


@dataclass(frozen=True)
class Space:
    name: str
    track: str
    number: int  # on a track laid from cards, its column
    owner: int = NOTHING  # in a lane of one player's


@dataclass(frozen=True)
class Attribute:
    """One value for each player, card or space. It is in the state only if some step sets it."""

    kind: str
    is_set: bool
    values: tuple[int, ...]
    cells: Cells | None = None
    bounds: range | None = None  # of a number that steps can set, if the spec gives them


@dataclass(frozen=True)
class Zone:
    name: str
    each: bool
    seen_by: str  # all, owner or nobody
    first: int  # its first pile; it has one for each player if `each`


@dataclass(frozen=True)
class Laying:
    """How cards make a track."""

    pile: int  # holds the cards that have been laid
    cards: Cells  # by column, from the left
    spaces: Cells  # the set of spaces that exist so far
    width: int  # how many spaces a column can have
    shapes: tuple[int, ...]  # by card: which of them it makes, as a set


@dataclass(frozen=True)
class Track:
    name: str
    ring: bool
    spaces: range
    ends: int  # a set of spaces
    holds: int | None  # pieces on one space that is no end; None for any number
    routes: tuple[tuple[int, ...], ...]  # the spaces in order; one route for each player if it has lanes
    laps: int | None  # how far distances count; None if they only compare pieces
    laying: Laying | None = None

    @property
    def mask(self) -> int:
        return (1 << self.spaces.stop) - (1 << self.spaces.start)

    @property
    def roomy(self) -> int:
        """The spaces that can hold several pieces."""
        return self.ends if self.holds == 1 else self.mask


@dataclass(frozen=True)
class Piece:
    """A kind of piece. One owner's pieces of a kind are alike, so only their spaces are kept."""

    name: str
    index: int
    track: Track
    each: bool
    count: int  # for each owner
    where: Cells  # by owner: the space of a lone piece, or the set of spaces of several
    stacks: Cells | None  # by owner and roomy space: how many are there
    laps: Cells | None  # by owner

    @property
    def owners(self) -> range:
        return range(self.where.size)

    def on(self, slots: tuple[int, ...], owner: int) -> dict[int, int]:
        """How many of this owner's pieces stand on each space, in a state."""
        where = slots[self.where.base + owner]
        if self.count == 1:
            return {} if where == NOTHING else {where: 1}
        found = dict.fromkeys(members(where), 1)
        if self.stacks:
            roomy = members(self.track.roomy)
            base = self.stacks.base + owner * len(roomy)
            found |= {space: slots[base + i] for i, space in enumerate(roomy) if space in found}
        return found


@dataclass(frozen=True)
class Variable:
    """A counter or a marker."""

    name: str
    kind: str
    each: bool
    seen_by: str
    cells: Cells


@dataclass(frozen=True)
class Die:
    name: str
    kind: str
    weights: dict[int, int]  # by face, or by total of several dice
    shows: Var


@dataclass(eq=False)
class Things:
    players: int
    slots: list[Slot] = field(default_factory=list)
    initial: list[int] = field(default_factory=list)
    words: dict[str, int] = field(default_factory=dict)
    cards: list[Card] = field(default_factory=list)
    spaces: list[Space] = field(default_factory=list)
    attributes: dict[tuple[str, str], Attribute] = field(default_factory=dict)  # by owner's kind and name
    zones: dict[str, Zone] = field(default_factory=dict)
    tracks: dict[str, Track] = field(default_factory=dict)
    pieces: dict[str, Piece] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    dice: dict[str, Die] = field(default_factory=dict)
    rule_names: dict[str, list[str]] = field(default_factory=dict)  # for the kinds phase, action and ending
    # Every zone's cards: one pile for each zone and owner, then one for each track that is laid from cards.
    piles: Cells = field(default=Cells(0, 0, Slot(0, NOTHING, True)))
    shown: Cells | None = None  # cards that all have seen since they last moved
    known: Cells | None = None  # the same for one player, by player
    still_in: Cells | None = None  # players, if any can be eliminated

    def allot(self, slot: Slot, initial: list[int], place: Place | None = None) -> Cells:
        if len(self.slots) + len(initial) > limits.SLOTS:
            message = f"A position of this game would hold more than {limits.SLOTS:,} values."
            raise spec_error("too-large", message, place, "Use fewer spaces, pieces or counters.")
        cells = Cells(len(self.slots), len(initial), slot)
        self.slots += [slot] * len(initial)
        self.initial += initial
        return cells

    @cached_property
    def first_copies(self) -> list[int]:
        """For each card, the first that is like it. Ask only once all the cards are declared."""
        first = {card: index for index, card in reversed(list(enumerate(self.cards)))}
        return [first[card] for card in self.cards]

    def size(self, kind: str) -> int:
        """How many things of this kind there are."""
        sizes = {"player": self.players, "card": len(self.cards), "space": len(self.spaces), "flag": 2}
        return len(self.words) if kind == "word" else sizes.get(kind, len(self.rule_names.get(kind, ())))

    def pile_owner(self, pile: int) -> tuple[Zone | None, int]:
        """A pile's zone (None for a track's cards) and its owner."""
        for zone in self.zones.values():
            if 0 <= pile - zone.first < (self.players if zone.each else 1):
                return zone, pile - zone.first if zone.each else NOTHING
        return None, NOTHING

    def name(self, kind: str, value: int, seat: int = NOTHING) -> str:
        """A value as moves write it. `seat`, from 0, need not say whose its own cards and spaces are."""
        if kind == "number":
            return str(value)
        if value < 0:
            return "nothing"
        if kind in ("card", "space"):
            thing = self.cards[value] if kind == "card" else self.spaces[value]
            return thing.name if thing.owner in (NOTHING, seat) else f"{thing.name}@{thing.owner + 1}"
        if kind == "player":
            return str(value + 1)
        if kind == "flag":
            return "true" if value else "false"
        return (list(self.words) if kind == "word" else self.rule_names[kind])[value]
