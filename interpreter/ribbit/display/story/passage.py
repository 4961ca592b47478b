"""One step of a game, with all that the rules did on the way."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from ribbit.checks.phases import listed
from ribbit.engines.evaluator import Happening
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.state import State


@dataclass(frozen=True, slots=True)
class Passage:
    before: State | None  # None for the opening, which leads to the first state
    moves: tuple[Move, ...]
    after: State  # the same as `before` if the rules broke down
    fault: Diagnostic | None = None
    turn: int | None = None  # whose turn it is afterwards, from 1, if that is known
    phases: frozenset[int] = frozenset()  # those that have begun, here or earlier

    @staticmethod
    def opening(game: Game) -> Passage:
        events: list[Happening] = []
        after = game.start(events)
        return Passage(None, (), after, None, *_progress(game, events, None, frozenset()))

    @staticmethod
    def at(state: State) -> Passage:
        """Something to go on from, where it is not known what led to a state."""
        return Passage(None, (), state)

    def then(self, moves: Sequence[Move]) -> Passage:
        """The next passage. The moves must be legal."""
        game, events = self.after.game, list[Happening]()
        before = game.state_of(self.after.slots)  # without the moves that the other has listed and kept
        try:
            after, fault = before.step([move.choice for move in moves], events), None
        except RuleFault as error:
            after, fault = before, error.diagnostics[0]
        return Passage(before, tuple(moves), after, fault, *_progress(game, events, self.turn, self.phases))

    def events(self) -> list[Happening]:
        """Worked out again when they are wanted: a long game's would fill the memory."""
        events: list[Happening] = []
        with contextlib.suppress(RuleFault):
            if self.before:
                self.before.step([move.choice for move in self.moves], events)
            else:
                self.after.game.start(events)
        return events


def _progress(
    game: Game, events: list[Happening], turn: int | None, phases: frozenset[int]
) -> tuple[int | None, frozenset[int]]:
    for what, values, _ in events:
        if what == "turn":
            turn = values[0] + 1
        elif what == "phase":
            phases = phases if values[0] in phases else phases | {values[0]}
            if any(each.text == game.automaton.phases[values[0]] for each in listed(game.rules.flow)):
                turn = None  # a phase of the flow itself lies in nobody's turn
    return turn, phases
