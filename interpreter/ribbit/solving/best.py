"""Best play, for one player, or for two with opposed aims and no lasting secrets.

best = solve(game)
best.strategy(state.view(1))  # {move: probability}
"""

from __future__ import annotations

import random

import numpy as np

from ribbit.automaton.machine import Routine
from ribbit.engines.jobs import halting_when
from ribbit.errors import spec_error
from ribbit.game.game import Game
from ribbit.game.graph import steps_from
from ribbit.game.move import Move, write_joint
from ribbit.game.state import State
from ribbit.game.view import View
from ribbit.seats import index_of
from ribbit.solving.allowance import Allowance, CutShort
from ribbit.solving.arrays import GameGraph
from ribbit.solving.equilibrium import Equilibrium
from ribbit.solving.result import Opening
from ribbit.solving.secrets import glance_for_secrets, require_known, require_no_secrets
from ribbit.solving.stakes import find_stakes, require_one_or_two
from ribbit.solving.state_space import StateSpace, too_large

MOST_OPENINGS = 64


def solve(
    game: Game,
    allowance: Allowance | None = None,
    start: State | None = None,
    routines: tuple[Routine, ...] = (),
) -> Solution:
    """Raises SpecError for a game of the wrong kind, RuleFault for one with a hole in its rules, and
    Undecided for one that does not fit the budget. Each says why."""
    allowance = allowance or Allowance()
    require_one_or_two(game)
    glance_for_secrets(game)
    if start:
        require_known(start)
    with halting_when(allowance.check):
        return Solution(StateSpace(game, allowance, start, routines), allowance)


class Solution:
    """Values are seat 1's: its chance of winning less any other seat's, or its lead in score halved.

    Playing alone for score, the value is that score. The strategies are in the space's `flow`.
    """

    def __init__(self, space: StateSpace, allowance: Allowance) -> None:
        if not space.graph.complete:
            raise too_large(space.graph)
        if ((space.counts[:, 0] > 1) & (space.counts[:, -1] > 1)).any() and space.game.players > 1:
            space.require_room_for_python()
        self.space = space
        self.stake, payoffs = find_stakes(space)
        require_no_secrets(space)
        self._scale = scale = float(np.abs(payoffs).max(initial=0)) or 1.0
        rows = np.where(space.choosing, np.maximum(space.counts[:, 0], 1), 0).astype(np.int32)
        self._found = Equilibrium(
            GameGraph(space.offsets, space.targets, space.flow, rows),
            np.append(space.over, space.endless),
            np.append(payoffs / scale, np.zeros(len(space.endless))),
            allowance,
        )
        try:
            self._found.solve(space.is_native)
        except CutShort as cut:
            raise cut.knowing({"the value": self.bounds}) from None

    @property
    def bounds(self) -> tuple[float, float]:
        """What seat 1 gets at the start if seat 2 replies as well as can be, and if it does itself."""
        floor, ceiling = self._found.bounds
        return floor * self._scale, ceiling * self._scale

    def strategy(self, view: View) -> dict[Move, float]:
        """How often the view's seat should make each of its legal moves. Empty unless it is to move."""
        moves = view.moves()
        if not moves or view.seat is None:
            return {}
        index, space = self._index(self._known(view)), self.space
        first, last = space.offsets[index : index + 2]
        joint = space.flow[first:last].reshape(max(int(space.counts[index, 0]), 1), -1)
        return dict(zip(moves, joint.sum(axis=1 - index_of(view.seat)).tolist(), strict=True))

    def value(self, state: State) -> float:
        return self.value_at(self._index(state))

    def value_at(self, index: int) -> float:
        return self._found.value(index) * self._scale

    def openings(self) -> tuple[Opening, ...]:
        """At most one move for each seat, as far as there are few enough to list."""
        space = self.space
        lines: list[tuple[tuple[str, ...], int, float]] = [((), 0, 1.0)]
        moved: set[int] = set()
        while True:
            last = np.array([index for _, index, _ in lines])
            asked = {seat for index in last.tolist() for seat in space.state(index).to_move}
            count = (space.offsets[last + 1] - space.offsets[last]).sum()
            if asked & moved or not space.choosing[last].all() or count > MOST_OPENINGS:
                break
            moved |= asked
            lines = [
                ((*moves, write_joint(step)), int(space.targets[edge]), played * float(space.flow[edge]))
                for moves, index, played in lines
                for edge, (step, _) in enumerate(steps_from(space.state(index)), space.offsets[index])
            ]
        if len(lines) == 1:
            return ()
        return tuple(Opening(moves, self.value_at(index), played) for moves, index, played in lines)

    def _known(self, view: View) -> State:
        """Whoever chooses in a solved game can work out the whole state."""
        rng, graph = random.Random(0), self.space.graph
        state = view.guess(rng)
        if view.guesser and view.game == self.space.game and graph.index(state.slots) is None:
            return view.guess_with_history(rng) or state  # which keeps track of each copy of a card
        return state

    def _index(self, position: State) -> int:
        index = self.space.graph.index(position.slots) if position.game == self.space.game else None
        if index is None:
            raise spec_error("no-best-play", "This position cannot come up in the game that was solved.")
        return index
