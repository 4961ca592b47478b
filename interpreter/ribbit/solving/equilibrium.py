"""Optimal strategies for a two-player zero-sum game, from its end back, and what they guarantee."""

from __future__ import annotations

from functools import partial

import numpy as np

from ribbit.engines.jobs import thread_count
from ribbit.solving.allowance import Allowance
from ribbit.solving.arrays import Floats, GameGraph, Ints, Stage

WIDTH = 2e-10  # between floor and ceiling, that interval iteration may add on the way through a game
ROUGH_WIDTH, ROUGH_SWEEPS = 1e-3, 100  # of a first pass, which leaves something to show if time runs out
SWEEPS = 3000  # over one component, before policy iteration takes it on


class Equilibrium:
    """Values are seat 0's, by state, from -1 to 1. The game's true value lies from `floor` to `ceiling`."""

    def __init__(self, graph: GameGraph, ends: Ints, payoffs: Floats, allowance: Allowance) -> None:
        """`payoffs` is for each of the `ends`, the states without transitions."""
        self._graph, self._allowance = graph, allowance
        self._in_turns = not ((graph.rows > 1) & (graph.rows < np.diff(graph.offsets))).any()
        self.floor = np.full(len(graph.rows), -1.0)  # against seat 1's best reply
        self.ceiling = np.full(len(graph.rows), 1.0)  # with seat 0's best reply
        self.floor[ends] = self.ceiling[ends] = payoffs
        self.bounds = -1.0, 1.0  # of state 0, as far as they are sure while solving
        self._values: Floats | None = None  # unless they are halfway
        self._scratch: Ints | None = None

    def value(self, state: int) -> float:
        halfway = (self.floor[state] + self.ceiling[state]) / 2
        return float(halfway if self._values is None else self._values[state])

    def solve(self, natively: bool) -> None:
        """Write the strategies to the graph's `flow`."""
        if natively and self._in_turns:
            self._solve_turns()
        else:
            from ribbit.solving import linear

            done = 0
            for stage in reversed(list(linear.StagedGraph(linear.square(*self._graph[:3])).stages())):
                self._allowance.tell(f"finding best play: {done / len(self.floor):.0%}")
                self._solve_stage(stage, natively)
                done += len(stage.states)
        self.bounds = float(self.floor[0]), float(self.ceiling[0])

    def _keep_values(self) -> Floats:
        if self._values is None:
            self._values = (self.floor + self.ceiling) / 2
        return self._values

    def _solve_stage(self, stage: Stage, natively: bool) -> None:
        from ribbit.solving.policy_iteration import solve_stage
        from ribbit.solving.stage_game import StageGame

        self._allowance.check()
        if self._scratch is None:
            self._scratch = np.full(len(self.floor), -1)
        game = StageGame(self._graph, stage, self._scratch, self._allowance, natively)
        self._graph.flow[game.edges] = solve_stage(game, self._keep_values(), self.floor, self.ceiling)

    def _solve_turns(self) -> None:
        """Natively. Components in which a seat can stall are left to policy iteration."""
        from ribbit.solving.native import solver

        graph = solver.SortedGraph(*self._graph[:3], thread_count(self._allowance.threads))
        rows = np.ascontiguousarray(self._graph.rows, np.int32)
        circling = max(sum(tier.circles for tier in graph.tiers), 1)

        def one_pass(width: float, sweeps: int, decides: bool) -> None:
            for tier in graph.tiers:
                self._allowance.tell(
                    f"{'finding' if decides else 'bounding'} best play: {tier.start / graph.size:.0%}"
                )
                values = solver.struct(
                    "RbValues",
                    rows=rows,
                    floor=self.floor,
                    ceiling=self.ceiling,
                    values=self._values,
                    tolerance=width / circling,
                    sweeps=sweeps,
                    decides=decides,
                )
                work = graph.unit.rb_narrow if tier.circles else graph.unit.rb_look_ahead
                graph.run(partial(work, graph.c, values.c), tier)
                for stage in graph.undone(tier):
                    self._solve_stage(stage, natively=True)

        if self._allowance.budget.timeout is not None:
            one_pass(ROUGH_WIDTH, ROUGH_SWEEPS, decides=False)
            self.bounds = float(self.floor[0]), float(self.ceiling[0])
        one_pass(WIDTH, SWEEPS, decides=True)
