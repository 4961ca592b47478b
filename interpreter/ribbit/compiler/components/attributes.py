"""Attributes of players, cards and spaces. One is in the state only if some step sets it."""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.machine import Slot, Slots
from ribbit.compiler.scope import Scope, reads
from ribbit.compiler.storage import Cells, Keeper, Storage, number_of
from ribbit.compiler.values import Single, Value, exactly, from_table
from ribbit.typed.components import Attribute, Position, Thing
from ribbit.typed.expressions import MAYBE, ONE, ORDERED, AttributeOf, Expression, Type
from ribbit.typed.steps import Set


def _starts(attribute: Attribute) -> list[int]:
    return [number_of(each) for each in attribute.values if each is None or isinstance(each, int | Thing)]


def _range(attribute: Attribute) -> range:
    """What a step may set a number to."""
    return attribute.bounds or range(min(_starts(attribute)), max(_starts(attribute)) + 1)


class Attributes(Keeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.cells: dict[Attribute, Cells] = {}
        settable = {
            step.target.attribute for step in storage.uses(Set) if isinstance(step.target, AttributeOf)
        }
        for attribute in filter(settable.__contains__, self.components.attributes.values()):
            slot = storage.one_of(attribute.kind)
            if attribute.kind == "number":
                numbers = [*_starts(attribute), _range(attribute)[0], _range(attribute)[-1]]
                slot = Slot(min(numbers), max(numbers))
            self.cells[attribute] = storage.allot(slot, len(attribute.values), attribute.place)

    def decode(self, slots: Slots, position: Position) -> None:
        for attribute, cells in self.cells.items():
            for thing in self.components.things[attribute.of]:
                value = self.storage.one(attribute.kind, slots[cells.base + thing.order])
                if value != attribute.values[thing.order]:
                    position.changed[attribute.name, thing] = value

    def encode(self, position: Position, slots: list[int]) -> None:
        for attribute, cells in self.cells.items():
            for thing, start in zip(self.components.things[attribute.of], _starts(attribute), strict=True):
                key = attribute.name, thing
                slots[cells.base + thing.order] = (
                    number_of(position.changed[key]) if key in position.changed else start
                )


@reads(AttributeOf)
def _attribute_of(scope: Scope, node: AttributeOf) -> Value:
    attribute, thing = node.attribute, scope.one(node.thing)
    if cells := scope.storage[Attributes].cells.get(attribute):
        return exactly(cells.load(thing)) if attribute.kind == "number" else Single(cells.load(thing))
    if attribute.shape not in (ONE, MAYBE, ORDERED) and thing.args:
        thing = scope.code.keep(thing, attribute.of)
    return from_table(Type(attribute.kind, attribute.shape), attribute.values, thing)


def set_attribute(scope: Scope, target: AttributeOf, value: Expression) -> None:
    code, attribute = scope.code, target.attribute
    cells = scope.storage[Attributes].cells[attribute]
    thing, new = code.keep(scope.one(target.thing), attribute.of), scope.one(value)
    if attribute.kind == "number":
        low, high = _range(attribute)[0], _range(attribute)[-1]
        message = (
            f"{{it}} would become {{}}, but its range is {low}..{high}. "
            "To widen it, give the attribute a `range` and a `start`."
        )
        new = scope.bounded(new, low, high, target, message)
    new = code.keep(new, attribute.kind)
    code.tell("attribute", build.number(cells.base), thing, new)
    code.store(cells, thing, new)
