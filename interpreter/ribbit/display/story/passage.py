"""One step of a game, with all that the rules did on the way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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

    @staticmethod
    def opening(game: Game) -> Passage:
        events: list[Happening] = []
        after = game.start(events)
        return Passage(None, (), tuple(events), after, None, _turn(game, events, None))

    @staticmethod
    def of(before: State, moves: Sequence[Move], turn: int | None = None) -> Passage:
        """The moves must be legal."""
        events: list[Happening] = []
        try:
            after, fault = before.step([move.choice for move in moves], events), None
        except RuleFault as error:
            after, fault = before, error.diagnostics[0]
        return Passage(before, tuple(moves), tuple(events), after, fault, _turn(before.game, events, turn))

    def then(self, moves: Sequence[Move]) -> Passage:
        return Passage.of(self.after, moves, self.turn)


def _turn(game: Game, events: list[Happening], turn: int | None) -> int | None:
    for what, values, _ in events:
        if what == "turn":
            turn = values[0] + 1
        elif what == "phase" and game.automaton.phases[values[0]] in _phases(game.rules.flow):
            turn = None  # a phase of the flow itself lies in nobody's turn
    return turn


def _phases(flow: Flow) -> Iterator[str]:
    for item in flow:
        yield from _phases(item.flow) if isinstance(item, Repeat) else [item.text]
