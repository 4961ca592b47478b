"""How a position lies in the slots of a state. Each kind of component has a Keeper of its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, mask_of, members
from ribbit.automaton.machine import Slot, Slots
from ribbit.errors import Place, spec_error
from ribbit.typed.components import Components, One, Position, Thing
from ribbit.typed.expressions import Node

Kind = TypeVar("Kind", bound="Keeper")
Found = TypeVar("Found", bound=Node)


@dataclass(frozen=True)
class Cells:
    """A run of like slots, such as one for each player."""

    base: int
    size: int
    slot: Slot

    def load(self, index: Expr = build.ZERO) -> Expr:
        return build.load(self.base, index, self.slot.low, self.slot.high, self.slot.is_set)

    @property
    def slots(self) -> range:
        return range(self.base, self.base + self.size)


def number_of(value: One) -> int:
    """A value as the automaton has it."""
    return value.order if isinstance(value, Thing) else NOTHING if value is None else int(value)


def set_of(values: Iterable[One]) -> int:
    return mask_of(map(number_of, values))


class Keeper:
    """All the components of one kind. It takes its slots when it is made, and never changes afterwards."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.components = storage.components

    def decode(self, slots: Slots, position: Position) -> None:
        """Fill in this kind's part of a position."""
        raise NotImplementedError

    def encode(self, position: Position, slots: list[int]) -> None:
        raise NotImplementedError

    def occupied(self) -> Expr:
        """The set of spaces on which something of this kind stands."""
        return build.EMPTY


class Storage:
    """The state holds only what the `rules` can change."""

    def __init__(self, components: Components, rules: Sequence[Node], kinds: Iterable[type[Keeper]]) -> None:
        self.components = components
        self.players = len(components.seats)
        # The range of the point is known only when the points are.
        self.slots = [Slot(0, 0, kind="point"), Slot(0, self.players - 1, True, "player")]
        self._nodes: dict[type, list[Node]] = {}
        for rule in rules:
            for node in rule.walk():
                self._nodes.setdefault(type(node), []).append(node)
        self.keepers: dict[type, Keeper] = {}
        for kind in kinds:
            self.keepers[kind] = kind(self)

    def __getitem__(self, kind: type[Kind]) -> Kind:
        keeper = self.keepers[kind]
        assert isinstance(keeper, kind)
        return keeper

    def uses(self, kind: type[Found]) -> Iterator[Found]:
        """The rules' steps or expressions of one kind."""
        return (node for node in self._nodes.get(kind, ()) if isinstance(node, kind))

    def allot(self, slot: Slot, count: int, place: Place | None = None) -> Cells:
        check_room(len(self.slots) + count, place)
        cells = Cells(len(self.slots), count, slot)
        self.slots += [slot] * count
        return cells

    def size(self, kind: str) -> int:
        return 2 if kind == "flag" else len(self.components.things.get(kind, ()))

    def one_of(self, kind: str) -> Slot:
        """A slot for a flag, or for a thing or nothing."""
        return Slot(0 if kind == "flag" else NOTHING, self.size(kind) - 1, kind=kind)

    def set_of(self, kind: str) -> Slot:
        return Slot(0, self.size(kind) - 1, True, kind)

    def one(self, kind: str, number: int) -> One:
        """The value that a number of the automaton stands for."""
        if kind == "number":
            return int(number)
        if number < 0:
            return None
        return bool(number) if kind == "flag" else self.components.things[kind][number]

    def things(self, kind: str, mask: int) -> tuple[Thing, ...]:
        return tuple([self.components.things[kind][number] for number in members(mask)])

    def decode(self, slots: Slots) -> Position:
        """All but the phase, the ending and the winners, which go with the point."""
        position = Position()
        for keeper in self.keepers.values():
            keeper.decode(slots, position)
        return position

    def encode(self, position: Position, base: Sequence[int]) -> Slots:
        """What a position does not tell, such as the point, stays as it is in `base`."""
        slots = list(base)
        for keeper in self.keepers.values():
            keeper.encode(position, slots)
        return tuple(slots)


def check_room(slots: int, place: Place | None = None) -> None:
    if slots > limits.SLOTS:
        message = f"A position of this game would hold more than {limits.SLOTS:,} values."
        raise spec_error("too-large", message, place, "Use fewer spaces, pieces or counters.")
