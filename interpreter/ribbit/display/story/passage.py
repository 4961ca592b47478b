"""One step of a game, with all that the rules did on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.events import Began, Fact, Transition, TurnOf
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.observe import at_the_start, observe, recall
from ribbit.game.secrets import SPECTATOR
from ribbit.game.state import State
from ribbit.seats import seat_at
from ribbit.typed.rules import Flow, Phase


@dataclass(frozen=True, slots=True)
class Passage:
    before: State | None  # None for the opening, which leads to the first state
    moves: tuple[Move, ...]
    after: State  # the same as `before` if the rules broke down
    fault: Diagnostic | None = None
    turn: int | None = None  # whose turn it is afterwards, from 1, if all know that
    phases: frozenset[int] = frozenset()  # those that all know to have begun, here or earlier

    @staticmethod
    def opening(game: Game) -> Passage:
        after = game.start()
        return Passage(None, (), after, None, *_progress(Transition(game, None), None, frozenset()))

    @staticmethod
    def at(state: State) -> Passage:
        """Something to go on from, without the story of what led to a state."""
        return Passage(None, (), state)

    def then(self, moves: Sequence[Move]) -> Passage:
        """The next passage. The moves must be legal."""
        game, step = self.after.game, [move.choice for move in moves]
        # Without the moves that the other has listed and kept.
        before = game.state_of(self.after.slots, self.after.trail)
        try:
            after, fault = before.step(step), None
        except RuleFault as error:
            after, fault = before, error.diagnostics[0]
        progress = _progress(Transition(game, before.slots, step), self.turn, self.phases)
        return Passage(before, tuple(moves), after, fault, *progress)

    def told(self, viewer: int | None) -> list[Fact]:
        """To a seat's index or the spectator; with None, all that happened.

        It is worked out again when it is wanted: a long game's facts would fill the memory.
        """
        game, before = self.after.game, self.before
        transition = Transition(
            game, before.slots if before else None, [move.choice for move in self.moves], viewer is None
        )
        if viewer is None:
            return [event.fact for event in transition.events]
        memory = recall(game, before.slots, before.trail, viewer) if before else at_the_start(game, viewer)
        return observe(memory, transition)[1]


def _progress(
    transition: Transition, turn: int | None, phases: frozenset[int]
) -> tuple[int | None, frozenset[int]]:
    game = transition.game
    for event in transition.events:
        match event.for_viewer(SPECTATOR):
            case TurnOf(seat_index):
                turn = seat_at(seat_index)
            case Began(phase):
                phases = phases if phase in phases else phases | {phase}
                if _lists(game.ruleset.flow, game.automaton.phases[phase]):
                    turn = None  # a phase of the flow itself lies in nobody's turn
    return turn, phases


def _lists(flow: Flow, name: str) -> bool:
    return any(each.name == name if isinstance(each, Phase) else _lists(each.flow, name) for each in flow)
