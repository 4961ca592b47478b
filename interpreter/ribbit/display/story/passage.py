"""One step of a game, with all that the rules did on the way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ribbit.engines.evaluator import Happening
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.state import State
from ribbit.syntax.rules import Flow, Repeat


@dataclass(frozen=True)
class Passage:
    before: State | None  # None for the opening, which leads to the first state
    moves: tuple[Move, ...]
    events: tuple[Happening, ...]
    after: State  # the same as `before` if the rules broke down
    fault: Diagnostic | None = None
    turn: int | None = None  # whose turn it is afterwards, from 1, if that is known
    phases: frozenset[int] = frozenset()  # those that have begun, here or earlier

    @staticmethod
    def opening(game: Game) -> Passage:
        events: list[Happening] = []
        after = game.start(events)
        return Passage(None, (), (), after)._with(events)

    @staticmethod
    def at(state: State) -> Passage:
        """Stands for whatever led to a state."""
        return Passage(None, (), (), state)

    def then(self, moves: Sequence[Move]) -> Passage:
        """The next passage. The moves must be legal."""
        before = self.after
        events: list[Happening] = []
        try:
            after, fault = before.step([move.choice for move in moves], events), None
        except RuleFault as error:
            after, fault = before, error.diagnostics[0]
        return replace(self, before=before, moves=tuple(moves), after=after, fault=fault)._with(events)

    def _with(self, events: list[Happening]) -> Passage:
        game, turn, phases = self.after.game, self.turn, self.phases
        for what, values, _ in events:
            if what == "turn":
                turn = values[0] + 1
            elif what == "phase":
                phases = phases if values[0] in phases else phases | {values[0]}
                if game.automaton.phases[values[0]] in _phases(game.rules.flow):
                    turn = None  # a phase of the flow itself lies in nobody's turn
        return replace(self, events=tuple(events), turn=turn, phases=phases)


def _phases(flow: Flow) -> Iterator[str]:
    for item in flow:
        yield from _phases(item.flow) if isinstance(item, Repeat) else [item.text]
