"""Counters and markers: one slot each."""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.machine import Slot, Slots
from ribbit.compiler.components.families import key_of
from ribbit.compiler.scope import Scope, reads
from ribbit.compiler.storage import Cells, Keeper, Storage, number_of
from ribbit.compiler.values import Single, Value, exactly
from ribbit.typed.components import Position, Variable
from ribbit.typed.expressions import Expression, ValueOf


class Variables(Keeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.cells: dict[Variable, Cells] = {}
        for variable in self.components.variables.values():
            bounds = variable.bounds
            slot = Slot(bounds[0], bounds[-1]) if bounds else storage.one_of(variable.kind)
            self.cells[variable] = storage.allot(slot, len(variable.keys), variable.place)

    def decode(self, slots: Slots, position: Position) -> None:
        for variable, cells in self.cells.items():
            for key, slot in zip(variable.keys, cells.slots, strict=True):
                position.values[variable.name, key] = self.storage.one(variable.kind, slots[slot])

    def encode(self, position: Position, slots: list[int]) -> None:
        for variable, cells in self.cells.items():
            for key, slot in zip(variable.keys, cells.slots, strict=True):
                slots[slot] = number_of(position.values[variable.name, key])


@reads(ValueOf)
def _value_of(scope: Scope, node: ValueOf) -> Value:
    expr = scope.storage[Variables].cells[node.variable].load(key_of(scope, node.variable, node.keys))
    return exactly(expr) if node.variable.kind == "number" else Single(expr)


def set_variable(scope: Scope, target: ValueOf, value: Expression) -> None:
    code, cells = scope.code, scope.storage[Variables].cells[target.variable]
    key, slot = code.keep(key_of(scope, target.variable, target.keys)), cells.slot
    message = f"{{it}} would become {{}}, but its range is {slot.low}..{slot.high}."
    new = code.keep(scope.bounded(scope.one(value), slot.low, slot.high, target, message), slot.kind)
    code.tell("set", build.number(cells.base), key, new)
    code.store(cells, key, new)
