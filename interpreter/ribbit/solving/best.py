"""Best play, for two players with opposed aims and no lasting secrets.

best = solve(game)
best.strategy(state.view(1))  # {move: probability}
"""

from __future__ import annotations

import numpy as np

from ribbit.errors import spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.state import State
from ribbit.game.view import View
from ribbit.solving.arena import Arena
from ribbit.solving.contest import Tree
from ribbit.solving.effort import Effort
from ribbit.solving.equilibrium import find_equilibrium
from ribbit.solving.secrets import glance_for_secrets, require_no_secrets
from ribbit.solving.stakes import find_stakes, require_two


def solve(game: Game, effort: Effort | None = None) -> Solution:
    """Raises SpecError for a game of the wrong kind, RuleFault for one with a hole in its rules, and
    Undecided for one that does not fit the budget. Each says why."""
    effort = effort or Effort()
    require_two(game)
    glance_for_secrets(game)
    return Solution(Arena(game, effort), effort)


class Solution:
    """Values are seat 1's: its chance of winning less seat 2's, or its lead in score halved."""

    def __init__(self, arena: Arena, effort: Effort) -> None:
        self.arena = arena
        self.stake, payoffs = find_stakes(arena)
        require_no_secrets(arena)
        self._scale = float(np.abs(payoffs).max(initial=0)) or 1.0
        by_state = np.zeros(arena.graph.states)
        by_state[arena.over] = payoffs / self._scale
        chances = np.where(np.repeat(arena.choosing, arena.sizes), 1, arena.random_play())
        self._options = np.where(arena.choosing[:, None], np.maximum(arena.counts, 1), 1)
        tree = Tree(arena.offsets, arena.targets, chances, self._options)
        self.flow, self._values, floor, ceiling = find_equilibrium(tree, by_state, effort)
        # What seat 1 gets from the first state if seat 2 replies as well as can be, and if it does itself.
        self.bounds = float(floor[0]) * self._scale, float(ceiling[0]) * self._scale

    def strategy(self, view: View) -> dict[Move, float]:
        """How often the view's seat should make each of its legal moves. Empty unless it is to move."""
        moves = view.moves()
        if not moves or view.seat is None:
            return {}
        index = self._index(view)
        first, last = self.arena.offsets[index : index + 2]
        joint = self.flow[first:last].reshape(self._options[index])
        return dict(zip(moves, joint.sum(axis=2 - view.seat).tolist(), strict=True))

    def value(self, state: State) -> float:
        return float(self._values[self._index(state)]) * self._scale

    def _index(self, position: State | View) -> int:
        index = self.arena.graph.index(position.slots) if position.game == self.arena.game else None
        if index is None:
            raise spec_error("no-best-play", "This position cannot come up in the game that was solved.")
        return index
