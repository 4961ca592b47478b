"""What a typed expression is lowered to: expressions of the automaton, in a form that goes with its shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr
from ribbit.compiler.storage import number_of, set_of
from ribbit.typed import components as plain
from ribbit.typed.expressions import LIST, MAYBE, NAMES, ONE, RANGE, Type

Rewrite = Callable[[Expr, str], Expr]  # of an expression, given the kind of thing that it is about


@dataclass(frozen=True, slots=True)
class Single:
    """ONE or a MAYBE. Nothing is `floor - 1`, which is -1 for all but numbers that can be negative."""

    expr: Expr
    floor: int = 0
    pile: Expr | None = None  # where this card was found, which is where a move looks first

    @property
    def absent(self) -> Expr:
        return build.less(self.expr, build.number(self.floor))

    @property
    def present(self) -> Expr:
        """Its value, for use where it is known not to be nothing."""
        return build.narrow(self.expr, self.floor, max(self.expr.high, self.floor))

    def on_floor(self, floor: int) -> Expr:
        """With nothing at `floor - 1`, which is no higher than its own."""
        if floor == self.floor:
            return self.expr
        return build.cond(self.absent, build.number(floor - 1), self.expr)

    def changed(self, change: Rewrite, kind: str) -> Single:
        return Single(change(self.expr, kind), self.floor, self.pile and change(self.pile, "number"))


def exactly(expr: Expr, kind: str = "number") -> Single:
    """A value that is never nothing. Only a number can lie below 0, whatever the bounds of `expr` say."""
    if kind != "number":
        expr = build.narrow(expr, 0, max(expr.high, 0))
    return Single(expr, min(expr.low, 0))


@dataclass(frozen=True, slots=True)
class Run:
    """Some members of an ORDERED collection, in the order of `items`; with none, ascending."""

    members: Expr
    items: tuple[Expr, ...] = ()  # no two that are members are equal


@dataclass(frozen=True, slots=True)
class Members:
    """A SET, ORDERED, COPIES or KIND."""

    expr: Expr
    pile: Expr | None = None  # as for a Single
    # With runs, each member stands in the first that has it. They may have others too, which do not count.
    order: tuple[Run, ...] = ()

    @property
    def runs(self) -> tuple[Run, ...]:
        """With the members alone."""
        runs = tuple(Run(build.inter(run.members, self.expr), run.items) for run in self.order)
        return runs or (Run(self.expr),)

    def changed(self, change: Rewrite, kind: str) -> Members:
        order = tuple(
            Run(change(run.members, kind), tuple(change(item, kind) for item in run.items))
            for run in self.order
        )
        return Members(change(self.expr, kind), self.pile and change(self.pile, "number"), order)


@dataclass(frozen=True, slots=True)
class ItemList:
    """A LIST: those of the items whose positions are present."""

    items: tuple[Expr, ...]
    present: Expr

    def at(self, position: Expr) -> Expr:
        return item_at(self.items, position)

    def changed(self, change: Rewrite, kind: str) -> ItemList:
        return ItemList(tuple(change(item, kind) for item in self.items), change(self.present, "number"))


@dataclass(frozen=True, slots=True)
class Named:
    """NAMES: for each, the set of the cards that are called so."""

    names: tuple[Expr, ...]

    def changed(self, change: Rewrite, kind: str) -> Named:
        return Named(tuple(change(name, kind) for name in self.names))


@dataclass(frozen=True, slots=True)
class Span:
    low: Expr
    high: Expr

    def changed(self, change: Rewrite, kind: str) -> Span:
        return Span(change(self.low, kind), change(self.high, kind))


@dataclass(frozen=True, slots=True)
class Pile:
    """One ZONE."""

    index: Expr

    def changed(self, change: Rewrite, kind: str) -> Pile:
        return Pile(change(self.index, "number"))


@dataclass(frozen=True, slots=True)
class Piles:
    """ZONES."""

    zone: plain.Zone
    keys: Expr  # a set, of places among the family's keys

    def changed(self, change: Rewrite, kind: str) -> Piles:
        return Piles(self.zone, change(self.keys, "number"))


@dataclass(frozen=True, slots=True)
class TrackWay:
    """A TRACK, or one player's way along it."""

    track: plain.Track
    owner: Expr | None = None

    def changed(self, change: Rewrite, kind: str) -> TrackWay:
        return TrackWay(self.track, self.owner and change(self.owner, "player"))


@dataclass(frozen=True, slots=True)
class Held:
    """Where the pieces of one key stood when they were named."""

    spaces: Expr
    counts: tuple[Expr, ...]  # on each space that can hold several


@dataclass(frozen=True, slots=True)
class Pieces:
    piece: plain.Piece
    keys: Expr  # one place among the family's keys, or a set of them
    on: Expr | None = None  # narrows them to a set of spaces
    held: tuple[Held, ...] = ()  # of pieces that are alike: which are meant, for the one key or for each
    pinned: tuple[Expr, Expr] | None = None  # the set of keys that had any when they were named, and how many

    def changed(self, change: Rewrite, kind: str) -> Pieces:
        held = tuple(
            Held(change(each.spaces, "space"), tuple(change(count, "number") for count in each.counts))
            for each in self.held
        )
        pinned = self.pinned and (change(self.pinned[0], "number"), change(self.pinned[1], "number"))
        return Pieces(
            self.piece, change(self.keys, "number"), self.on and change(self.on, "space"), held, pinned
        )


Value = Single | Members | ItemList | Named | Span | Pile | Piles | TrackWay | Pieces


def item_at(items: Sequence[Expr], position: Expr, first: int = 0) -> Expr:
    """`position` counts from `first`, and is known to be that of an item."""
    position = build.narrow(position, first, first + max(len(items), 1) - 1)
    if all(item.is_const for item in items):
        return build.look_up([item.value for item in items], build.sub(position, build.number(first)))
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    earlier, later = item_at(items[:half], position, first), item_at(items[half:], position, first + half)
    return build.cond(build.less(position, build.number(first + half)), earlier, later)


def all_of(count: int) -> Expr:
    return build.fixed_set((1 << count) - 1)


def union_of(sets: Sequence[Expr]) -> Expr:
    return build.combine(build.union, sets, build.EMPTY)


def where(tests: Sequence[Expr], first: int = 0) -> Expr:
    """The set of the positions of those that hold."""
    each = enumerate(tests, first)
    return union_of([build.cond(test, build.fixed_set(1 << at), build.EMPTY) for at, test in each])


def fits_a_set(number: int) -> bool:
    return 0 <= number < limits.THINGS


def from_table(type_: Type, rows: Sequence[plain.Value], index: Expr) -> Value:
    """One of some plain values. `index` may be read many times."""
    if type_.shape in (ONE, MAYBE):
        ones = [row for row in rows if not isinstance(row, tuple | range) or isinstance(row, plain.Thing)]
        floor = min([0, *(number_of(one) for one in ones if one is not None)])
        numbers = [floor - 1 if one is None else number_of(one) for one in ones]
        return Single(build.look_up(numbers, index), floor)
    if type_.shape == RANGE:
        spans = [row for row in rows if isinstance(row, range)]
        ends = [span.start for span in spans], [span.stop - 1 for span in spans]
        return Span(*(build.look_up(end, index) for end in ends))
    lists = [_items(row) for row in rows]
    longest = max(map(len, lists), default=0)
    if type_.shape == NAMES:
        names = ([set_of(_ones(row[at])) if at < len(row) else 0 for row in lists] for at in range(longest))
        return Named(tuple(build.look_up(masks, index, True) for masks in names))
    numbered = [[number_of(one) for one in _ones(row)] for row in rows]

    def items() -> tuple[Expr, ...]:
        columns = ([row[at] if at < len(row) else NOTHING for row in numbered] for at in range(longest))
        return tuple(build.look_up(column, index) for column in columns)

    if type_.shape == LIST:
        return ItemList(items(), build.look_up([(1 << len(row)) - 1 for row in numbered], index, True))
    found = Members(build.look_up([set_of(row) for row in numbered], index, True))
    if all(row == sorted(row) for row in numbered):
        return found
    return replace(found, order=(Run(found.expr, items()),))


def _items(value: plain.Value) -> tuple[plain.Value, ...]:
    if isinstance(value, tuple | range) and not isinstance(value, plain.Thing):
        return tuple(value)
    return () if value is None else (value,)


def _ones(value: plain.Value) -> list[plain.One]:
    return [item for item in _items(value) if isinstance(item, int | plain.Thing)]
