"""Typed expressions. Every conversion is a node, so a node's operands have just the shapes that it names.

Unless a field says otherwise, an operand is ONE value. *Things* are a SET, ORDERED, LIST, COPIES or KIND.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, dataclass_transform

from ribbit.errors import Place
from ribbit.syntax.tree import Tree
from ribbit.typed.components import Attribute, Die, One, Piece, Track, Value, Variable, Zone

# Shapes, each with the plain value that stands for it.
ONE = "one"  # an int, a bool or a Thing
MAYBE = "maybe"  # the same, or None for `nothing`
SET = "set"  # a sorted tuple without repeats. Its numbers are from 0 to limits.THINGS - 1.
ORDERED = "ordered"  # like a SET, but in an order of its own
LIST = "list"  # a tuple of numbers or words, with repeats
COPIES = "copies"  # a card's name: a SET of the cards that are called so, of which any one will do
KIND = "kind"  # a kind of card's name: a SET of its cards
NAMES = "names"  # cards that are listed one by one: a tuple of COPIES, each of which may be empty
RANGE = "range"  # a range
ZONE = "zone"  # one zone itself, not the cards in it
ZONES = "zones"  # any number of the zones of one family
TRACK = "track"  # a track, or one player's lane of it
PIECES = "pieces"  # some pieces of one kind

ANY = "nothing"  # the kind of `nothing` and of `[]`, which go with every other kind
UNKNOWN = "unknown"  # the kind of a sentence that has an error


class Type(NamedTuple):
    kind: str  # number, flag, player, card, space, word, phase, action, ending or piece
    shape: str = ONE
    of: Zone | Track | Piece | None = None  # for ZONES, TRACK and PIECES, and for a ZONE that is ordered
    several: bool = False  # PIECES of several keys; a TRACK with all its lanes; a name of several cards
    narrowed: bool = False  # PIECES that were picked out by where they stand
    pinned: bool = False  # PIECES that a name holds on to: see Pin
    whole: bool = False  # COPIES that are a whole kind of card


NUMBER, FLAG, PLAYER = Type("number"), Type("flag"), Type("player")


class Extent:
    """Where a node was written."""

    __slots__ = ("_tree",)

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @property
    def start(self) -> Place:
        return self._tree.place

    @property
    def end(self) -> Place:
        """Of its last character."""
        return self._tree.source.place_at(max(self._tree.end - 1, self._tree.start))

    @property
    def quote(self) -> str:
        """For messages alone."""
        return self._tree.text


T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False)
def node(cls: type[T]) -> type[T]:
    """Immutable, and equal only to itself."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


class Node:
    def parts(self) -> Iterator[Node]:
        for value in vars(self).values():
            if isinstance(value, Node):
                yield value
            elif type(value) is tuple:
                yield from (item for item in value if isinstance(item, Node))

    def walk(self) -> Iterator[Node]:
        """This and all within it, each once, through the definitions and steps that it uses."""
        seen, pending = {self}, [self]
        while pending:
            yield (found := pending.pop())
            fresh = [part for part in found.parts() if part not in seen]
            seen.update(fresh)
            pending += dict.fromkeys(reversed(fresh))


@dataclass(frozen=True, eq=False)
class Local:
    """A name that a sentence gives: a choice, a parameter, a `let`, the `x` of `x in things`."""

    name: str
    type: Type
    at: Extent = field(repr=False)
    changes: bool = False  # see `Change`


@node
class Expression(Node):
    type: Type
    at: Extent


@node
class Definition(Node):
    """A definition, for parameters of these types. Its body sees `me`, but no other name of its caller's."""

    name: str
    path: str
    parameters: tuple[Local, ...]
    body: Expression


# ---- Names


class Invalid(Expression):
    """Stands for a sentence that has an error. Rules that hold one cannot be played."""


@node
class Constant(Expression):
    value: Value


@node
class Read(Expression):
    local: Local


@node
class Use(Expression):
    definition: Definition
    arguments: tuple[Expression, ...]  # of any shape; all are worked out first


class Me(Expression):
    pass


@node
class As(Expression):
    """`p.wealth`: the value, with that player as `me`."""

    player: Expression
    value: Expression


class PlayersIn(Expression):
    pass


class Winners(Expression):
    pass


class CurrentPhase(Expression):
    pass


class CurrentEnding(Expression):
    pass


@node
class Can(Expression):
    action: str


# ---- Conversions


@node
class Something(Expression):
    """A MAYBE, where `nothing` will not do."""

    value: Expression


@node
class Checked(Expression):
    """The value, if the test holds; otherwise a fault of this kind."""

    test: Expression
    value: Expression
    fault: str
    message: str


@node
class Only(Expression):
    """`the`, and things where one is needed."""

    things: Expression


@node
class Representative(Expression):
    """The first of some COPIES or a KIND, which must all agree in an attribute or, with none, be alike."""

    cards: Expression
    attribute: Attribute | None


@node
class Gather(Expression):
    """`[a, b]` and `A + B`: the members of each part in turn, made into the shape of this node's type.

    A part is ONE, a MAYBE, things, a RANGE or NAMES. With one part, this only changes its shape.
    """

    items: tuple[Expression, ...]


@node
class Names(Expression):
    items: tuple[Expression, ...]  # each ONE card, a MAYBE or COPIES


@node
class Lookup(Expression):
    """A fixed translation, such as a space's number or the cards that a number names."""

    value: Expression  # ONE or a MAYBE
    table: Mapping[One, Value]
    default: Value


# ---- Numbers and logic


@node
class Arithmetic(Expression):
    operator: str  # + - * / mod
    left: Expression
    right: Expression


@node
class Compare(Expression):
    operator: str  # < <= > >=, of numbers
    left: Expression
    right: Expression


@node
class Equal(Expression):
    left: Expression  # both are ONE or a MAYBE
    right: Expression


@node
class Not(Expression):
    value: Expression


@node
class And(Expression):
    clauses: tuple[Expression, ...]


@node
class Or(Expression):
    clauses: tuple[Expression, ...]


@node
class Conditional(Expression):
    """Both sides have this node's shape, though ONE may stand for a MAYBE, and a SET for an ORDERED."""

    test: Expression
    yes: Expression
    no: Expression


@node
class Otherwise(Expression):
    """A MAYBE with a fallback that is ONE or a MAYBE; or things, with a fallback of the same shape."""

    value: Expression
    fallback: Expression


@node
class Combine(Expression):
    function: str  # sum, highest or lowest
    numbers: tuple[Expression, ...]


# ---- Collections


@node
class Range(Expression):
    low: Expression
    high: Expression


@node
class Count(Expression):
    things: Expression  # or a RANGE


@node
class IsEmpty(Expression):
    things: Expression  # or a MAYBE, which is empty when it is nothing


@node
class Contains(Expression):
    things: Expression  # or a RANGE
    member: Expression  # ONE or a MAYBE


@node
class SameMembers(Expression):
    left: Expression  # two SETs
    right: Expression


@node
class AllCalled(Expression):
    """`my.hand is fool`: there are some cards, and all are among those of the name."""

    cards: Expression
    name: Expression  # COPIES or a KIND


@node
class Sift(Expression):
    """`within` keeps, and `except` does not. The result has the shape and order of `things`."""

    things: Expression
    others: Expression  # things, or a RANGE
    keeps: bool


@node
class Filter(Expression):
    local: Local
    things: Expression
    test: Expression


@node
class Best(Expression):
    local: Local
    things: Expression
    key: Expression  # a number
    highest: bool


@node
class Each(Expression):
    """`[item for local in things]`, as a SET."""

    local: Local
    things: Expression
    item: Expression  # ONE, a MAYBE or things


@node
class Total(Expression):
    function: str  # sum, highest or lowest
    local: Local
    things: Expression
    item: Expression


@node
class End(Expression):
    """`first` and `last`."""

    things: Expression
    last: bool


@node
class Item(Expression):
    """`prizes(2)`. If this node's type is ONE, a number outside the list is a fault."""

    things: Expression
    number: Expression


# ---- Players, counters, dice and attributes


@node
class NextPlayer(Expression):
    player: Expression
    onward: bool


@node
class ValueOf(Expression):
    variable: Variable
    keys: tuple[Expression, ...]  # one for each axis


@node
class Rolled(Expression):
    die: Die


@node
class AttributeOf(Expression):
    thing: Expression
    attribute: Attribute


# ---- Cards


@node
class ZoneOf(Expression):
    zone: Zone
    keys: tuple[Expression, ...]  # for each axis, ONE value or a SET. The shape is ZONE if all are ONE.


@node
class CardsIn(Expression):
    zones: Expression  # a ZONE or ZONES


@node
class EndCards(Expression):
    """So many cards from the top or bottom of an ordered zone, or all it has: ORDERED, from the bottom up.

    If chance has yet to settle one of them, that is the fault `nothing`.
    """

    zone: Expression  # a ZONE
    count: Expression | None  # None for all
    top: bool


@node
class LaidCards(Expression):
    track: Track


@node
class CardUnder(Expression):
    """The laid card that makes a space, if one does."""

    space: Expression


@node
class SpacesMadeBy(Expression):
    cards: Expression  # things


@node
class HiddenFrom(Expression):
    """None of the players sees the counter or marker, or has any of the cards in `Position.known`."""

    secret: Expression  # a ValueOf, or a SET of cards
    players: Expression  # a SET


# ---- The board


@node
class TrackOf(Expression):
    track: Track
    player: Expression | None  # whose lane; None for the whole track


@node
class SpacesOn(Expression):
    track: Expression  # a TRACK


@node
class NumberedSpace(Expression):
    """`road(5)`. On the whole of a track that has lanes, it is in the lane of `me`."""

    track: Expression
    number: Expression


class FreeSpaces(Expression):
    pass


@node
class NextSpace(Expression):
    """From a space that several lanes share, the way on is that of `me`."""

    space: Expression
    onward: bool


@node
class PiecesOf(Expression):
    piece: Piece
    keys: tuple[Expression, ...]  # as for ZoneOf


@node
class PiecesOn(Expression):
    pieces: Expression
    spaces: Expression  # a SET


@node
class Pin(Expression):
    """The pieces that are picked out now, to be known by a name after they have moved."""

    pieces: Expression


@node
class PieceCount(Expression):
    pieces: Expression


@node
class PieceSpaces(Expression):
    pieces: Expression


@node
class PieceSpace(Expression):
    pieces: Expression


@node
class PieceOwner(Expression):
    """ONE player if the pieces are of one key; otherwise the SET of those who have any of them.

    Along another axis than the players', likewise that part of their keys.
    """

    pieces: Expression
    axis: int = 0


@node
class Distance(Expression):
    pieces: Expression


@node
class Message(Node):
    words: tuple[str, ...]  # before, between and after the values
    values: tuple[Expression, ...]  # each ONE, a MAYBE or things
