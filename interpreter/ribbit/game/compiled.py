"""Rules that are ready to run on slots. What lies below `State` and `Game` needs no more of a game."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Choice, Site, Slots
from ribbit.compiler.program import Program
from ribbit.engines.evaluator import Evaluator, Failure, Happening
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game import arguments, words
from ribbit.game.move import Move, write_move
from ribbit.game.secrets import Secrets
from ribbit.resolver import questions
from ribbit.syntax.tree import Tree
from ribbit.typed.components import One, Position, Value
from ribbit.typed.rules import Ruleset


class CompiledRules:
    def __init__(self, ruleset: Ruleset, passes: frozenset[str], program: Program) -> None:
        self.ruleset, self.rules, self.passes, self.program = ruleset, ruleset.written, passes, program
        self.automaton = program.automaton
        self.evaluator = Evaluator(self.automaton)
        self.players: int = self.automaton.players
        routines = self.automaton.routines
        self.invariants = MappingProxyType(
            {name: routines[each.path] for name, each in ruleset.invariants.items()}
        )
        self._moves: list[dict[Choice, Move]] = [{} for _ in range(self.players)]

    def first_slots(self, events: list[Happening] | None = None) -> Slots:
        try:
            return self.evaluator.start(None, events)
        except Failure as failure:
            raise RuleFault(self.fault(failure)) from None

    def moves_at(self, slots: Slots, step: Sequence[Choice]) -> list[Move]:
        """An engine's step, as moves."""
        return [self.move_of(*each) for each in zip(self.evaluator.seats(slots), step, strict=True)]

    def position_of(self, slots: Slots) -> Position:
        return self.program.position(slots)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.program)

    @cached_property
    def keeps_trails(self) -> bool:
        """Whether the way to a state can tell more than its slots: what seats saw, a die, or laps."""
        components = self.ruleset.components
        return bool(self.secrets.any or components.dice or components.start.entry_laps)

    def move_of(self, seat_index: int, choice: Choice) -> Move:
        """The index is 0 for chance."""
        move = self._moves[seat_index].get(choice)
        if move is None:
            verb = self.automaton.verbs[choice[0]]
            move = self._moves[seat_index][choice] = write_move(self.name_of, verb, choice, seat_index)
        return move

    def arguments_of(self, move: Move) -> list[One]:
        """What a move names; None for a choice that is left out."""
        kinds, one = self.automaton.verbs[move.choice[0]].kinds, self.program.storage.one
        named = zip(kinds, move.choice[1:], strict=False)
        return [None if number < 0 and move.seat else one(kind, number) for kind, number in named]

    def parse(self, expression: str, origin: str = "expression") -> Tree:
        """An expression that was typed rather than read from a file."""
        arguments.require(origin, expression, str)
        return questions.parse(expression, origin)

    def fault(self, failure: Failure) -> Diagnostic:
        site = self.automaton.sites[failure.site]
        values = [
            self.value_of(kind, number)
            for kind, number in zip(site.value_types, failure.values, strict=False)
        ]
        return words.fault(self.ruleset.components, site, values)

    def fault_at(self, site: Site) -> Diagnostic:
        """With a ? for each value."""
        return words.fault(self.ruleset.components, site)

    def value_of(self, kind: str, number: int) -> Value:
        """What a number of the automaton stands for. A kind with an s is a set of them."""
        one = self.program.storage.one
        return (
            tuple(one(kind[:-1], each) for each in members(number))
            if kind.endswith("s")
            else one(kind, number)
        )

    def name_of(self, kind: str, number: int, seat_index: int = NOTHING) -> str:
        """As moves write it. A seat need not say whose its own cards and spaces are."""
        components = self.ruleset.components
        return components.notation(
            self.program.storage.one(kind, number), components.seats[seat_index] if seat_index >= 0 else None
        )
