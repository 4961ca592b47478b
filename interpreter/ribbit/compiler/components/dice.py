"""Dice. Each is a temporary with a slot of its own, so that it can be forgotten once nothing will read it."""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Var
from ribbit.automaton.machine import Rest, Slot, Slots, Verb
from ribbit.automaton.statements import Offer
from ribbit.compiler.pauses import new_point, rest_at
from ribbit.compiler.scope import Scope, does, reads
from ribbit.compiler.storage import Keeper, Storage, number_of
from ribbit.compiler.values import Single, Value, exactly
from ribbit.typed.components import Die, Position
from ribbit.typed.expressions import Expression, Rolled
from ribbit.typed.steps import Roll


class Dice(Keeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.shows: dict[Die, Var] = {}
        self.slots: dict[Die, int] = {}
        for die in self.components.dice.values():
            faces = [0 if die.kind == "number" else NOTHING, *map(number_of, die.weights)]
            slot = (
                Slot(min(faces), max(faces), kind=die.kind)
                if die.kind == "number"
                else storage.one_of(die.kind)
            )
            self.slots[die] = storage.allot(slot, 1, die.place).base
            self.shows[die] = Var(slot.low, slot.high, kind=die.kind, slot=self.slots[die])

    def decode(self, slots: Slots, position: Position) -> None:
        for die, slot in self.slots.items():
            position.dice[die.name] = self.storage.one(die.kind, slots[slot])

    def encode(self, position: Position, slots: list[int]) -> None:
        for die, slot in self.slots.items():
            slots[slot] = number_of(position.dice.get(die.name, 0 if die.kind == "number" else None))


@reads(Rolled)
def _rolled(scope: Scope, node: Rolled) -> Value:
    shows = scope.storage[Dice].shows[node.die]
    scope.code.changing.add(shows)
    return exactly(build.read(shows)) if node.die.kind == "number" else Single(build.read(shows))


@does(Roll)
def _roll(scope: Scope, step: Roll) -> None:
    code, die, dice = scope.code, step.die, scope.storage[Dice].shows
    faces = sorted((number_of(face), weight) for face, weight in die.weights.items())
    point = new_point(scope, Rest.CHANCE, step.at.start)
    point.verbs = (code.verb(Verb("roll", (die.kind,), chance=True)),)
    point.offers = [Offer(point.verbs[0], (build.number(face),), build.number(n)) for face, n in faces]
    rest_at(scope, code.point(point))
    code.assign(dice[die], build.chosen(build.ZERO, 1, faces[0][0], faces[-1][0]))
    code.tell("roll", build.number(list(dice).index(die)), build.read(dice[die]))


def set_die(scope: Scope, target: Rolled, value: Expression) -> None:
    shows = scope.storage[Dice].shows[target.die]
    scope.code.assign(
        shows, scope.bounded(scope.one(value), shows.low, shows.high, target, "{it} cannot show {}.")
    )
