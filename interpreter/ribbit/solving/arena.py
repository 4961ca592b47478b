"""A game's complete graph, as arrays."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from ribbit.automaton.machine import POINT, WINNERS, Rest
from ribbit.engines.interface import Graph, Progress, Stop
from ribbit.engines.jobs import memory_limit
from ribbit.errors import Diagnostic, RuleFault, Undecided
from ribbit.game.game import Game
from ribbit.game.state import State
from ribbit.phrases import counted
from ribbit.solving.arrays import Flags, Floats, Ints
from ribbit.solving.effort import SAMPLE_INSTEAD, Effort

MAX_STATES = 20_000_000  # where no budget is given
SEARCH_SHARE = 8  # solving takes about this many times the memory that the search does
_LIMITS = {Stop.STATES: "--max-states", Stop.MEMORY: "--max-memory", Stop.TIME: "--timeout"}


class Arena:
    """State 0 is the first. An *end* is a state without transitions: over, a dead end or a fault."""

    def __init__(self, game: Game, effort: Effort) -> None:
        self.game = game
        self.graph = graph = _explore(game, effort)
        self.offsets, self.targets = graph.edges
        self.sizes: Ints = np.diff(self.offsets)
        self.counts: Ints = graph.move_counts()
        self.points: Ints = graph.column(POINT)
        self.choosing = self._resting(Rest.CHOICE) & (self.sizes > 0)
        self.over: Ints = np.flatnonzero(self._resting(Rest.OVER))
        self.scores: Ints | None = None  # by seat, for each state in `over`
        if score := game.automaton.score:
            found = [graph.evaluate(score, seat, self.over) for seat in range(game.players)]
            sound = np.all([sites < 0 for _, sites in found], axis=0)
            self.over, self.scores = self.over[sound], np.array([values[sound] for values, _ in found])
        self.winners: Ints = graph.column(WINNERS)[self.over]
        self.endings: Ints = np.array([point.ending for point in game.automaton.points])[
            self.points[self.over]
        ]

    def state(self, index: int) -> State:
        return self.game.state_of(self.graph.state(index))

    def random_play(self) -> Floats:
        """Each transition's probability when every seat picks evenly among its moves."""
        weights = self.graph.weights().astype(np.float64)
        left = self.sizes > 0
        weights /= np.repeat(np.add.reduceat(weights, self.offsets[:-1][left]), self.sizes[left])
        return weights

    @cached_property
    def broken(self) -> Ints:
        """The ends where the game is not properly over, shallowest first."""
        ends = self.sizes == 0
        ends[self.over] = False
        return np.flatnonzero(ends)

    def troubles(self) -> tuple[Diagnostic, ...]:
        """The soonest of each kind."""
        by_point = self.broken[np.unique(self.points[self.broken], return_index=True)[1]]
        states = {*by_point.tolist(), *self.graph.dead_ends.values(), *self.graph.faults.values()}
        return tuple(dict.fromkeys(map(self._trouble, sorted(states))))

    def _trouble(self, index: int) -> Diagnostic:
        state = self.state(index)
        try:
            if state.point is None:  # play the last step again, for the values that it failed on
                steps = self.graph.trail(index).steps
                state = self.game.initial_state()
                for step in steps:
                    state = state.step(step)
            state.chances()
            if not state.outcome and (dead_end := state.dead_end):
                return dead_end
        except RuleFault as fault:
            return fault.diagnostics[0]
        place = self.game.automaton.sites[self.game.automaton.points[self.points[index]].site].place
        return Diagnostic("too-many", "There are too many joint moves here.", place)

    def _resting(self, rest: Rest) -> Flags:
        points = self.game.automaton.points
        return np.isin(self.points, [number for number, point in enumerate(points) if point.rest is rest])


def _explore(game: Game, effort: Effort) -> Graph:
    def report(progress: Progress) -> None:
        effort.tell(f"searching: {progress.states:,} states")

    budget = effort.budget
    if budget.max_states is None and budget.max_memory is None:
        budget = replace(budget, max_states=MAX_STATES)
    budget = replace(budget, max_memory=memory_limit(budget) // SEARCH_SHARE)
    engine = game.engine(effort.engine)
    engine.prepare([game.automaton.score] if game.automaton.score else [])
    graph = engine.explore(budget=budget, edges=True, threads=effort.threads, progress=report)
    if graph.stop is Stop.INTERRUPTED:
        raise KeyboardInterrupt
    if not graph.complete or graph.transitions >= 2**31:
        message = (
            f"Exact odds need the whole graph, and the search stopped at {counted(graph.states, 'state')}."
        )
        more = f"Raise {_LIMITS[graph.stop]}, or make" if graph.stop in _LIMITS else "Make"
        fix = f"{more} the game smaller with --set or --players. {SAMPLE_INSTEAD}"
        raise Undecided(Diagnostic("over-budget", message, None, fix))
    effort.searched(graph.seconds)
    return graph
