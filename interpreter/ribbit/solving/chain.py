"""Where play goes, once every transition has its probability.

Mass is carried through the graph. Whatever the method, a bound is kept on the mass that it drops, invents or
rounds away. No chance is off by more than that, and no mean by more than that times the longest mean game.
"""

from __future__ import annotations

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ribbit.engines.jobs import thread_count
from ribbit.solving.allowance import Allowance, too_fine
from ribbit.solving.arrays import Flags, Floats, Ints, Stage, entries, places_among, sums

LEAK = 1e-7  # how far any chance may be off
EPSILON = float(np.finfo(np.float64).eps)


class Estimate(NamedTuple):
    value: float
    error: float  # the true value is no further off than this


class Chain:
    """Play that begins in state 0. Arrays are by state."""

    def __init__(
        self, offsets: Ints, targets: Ints, flow: Floats, allowance: Allowance, natively: bool
    ) -> None:
        self._offsets, self._targets, self._flow, self._allowance = offsets, targets, flow, allowance
        size = len(offsets) - 1
        self.trapped = np.zeros(size, np.bool_)  # play can come here, and then comes back for ever
        self._sorted = None
        if natively:
            from ribbit.solving.native.solver import SortedGraph

            self._sorted = SortedGraph(offsets, targets, flow, thread_count(allowance.threads))
            self.reached, self.trapped[self._sorted.trapped] = self._sorted.reached, True
        else:
            from ribbit.solving.linear import StagedGraph, reachable, square

            links = square(offsets, targets, flow)
            self.reached = reachable(links, 0)
            states = np.flatnonzero(self.reached)
            components = StagedGraph(links[states][:, states] if len(states) < size else links)
            self.trapped[states] = components.trapped
            self._stages = [stage._replace(states=states[stage.states]) for stage in components.stages()]
        # On average. For an end that is the chance of ending there, and for a trap of entering it there.
        self.visits = np.zeros(size)
        self.steps = 0.0  # no game has more on average, from any state, before it ends or is trapped
        self.error = 0.0  # of any chance

    def settle(self) -> None:
        """If this is cut short, `visits` is still a lower bound at the ends."""
        self.visits[0] = 1
        self.error = self.carry(self.visits, timed=True)
        # A state whose chance is too small for a float is still reached.
        np.maximum(self.visits, np.finfo(np.float64).tiny, out=self.visits, where=self.reached)
        self.error += EPSILON * np.log2(len(self.visits) + 1) * 16  # for adding up the ends
        if not self.error < LEAK:
            raise too_fine()

    def mean(self, each_visit: Flags) -> Estimate:
        """The number of visits to these states, over all games."""
        if each_visit[self.trapped].any():
            return Estimate(np.inf, 0)
        return self.total(float(self.visits[each_visit].sum()), 1)

    def total(self, found: float, most: float) -> Estimate:
        """Something that was added up over the visits, with at most this much in each."""
        return Estimate(found, self.error * (self.steps + 1) * most + EPSILON * 2**17 * found)

    def mean_until(self, ends: Ints, each_visit: Flags) -> Estimate | None:
        """The same over the games that come to one of these ends, if any do."""
        chance = float(self.visits[ends].sum())
        if not self.reached[ends].any() or chance <= 2 * self.error:
            return None
        ending = self.reached & (self._offsets[1:] == self._offsets[:-1])
        if not self.trapped.any() and ending.sum() == self.reached[ends].sum():
            return self.mean(each_visit)
        mass = self.visits * each_visit
        lost = self.carry(mass) + self.error * (self.steps + 1)
        return self.given(Estimate(float(mass[ends].sum()), lost), chance)

    def given(self, total: Estimate, chance: float, chance_error: float = 0.0) -> Estimate:
        """A total over some games, as a mean for each of them."""
        mean, doubt = total.value / chance, self.error + chance_error
        return Estimate(
            mean, (total.error + abs(mean) * doubt) / (chance - doubt) if chance > doubt else np.inf
        )

    def step_from(self, states: Ints, mass: Floats) -> Floats:
        """Where this mass, for each of these states, is one step later."""
        edges, sizes = entries(self._offsets, states)
        return sums(self._targets[edges], np.repeat(mass, sizes) * self._flow[edges], len(self.visits))

    def carry(self, mass: Floats, stops: Flags | None = None, timed: bool = False) -> float:
        """Turn what sets out from each state into what passes through it. It stays in `stops` and in traps.

        Returns a bound on the mass that was lost or gained. If `timed`, this also sets `steps`.
        """
        if self._sorted is None:
            found = [self._carry_stage(stage, mass, stops, timed) for stage in self._stages]
            self.steps += sum(steps for _, steps in found) if timed else 0
            return sum(lost for lost, _ in found)
        from ribbit.solving.native.solver import Tier, struct

        graph, lost = self._sorted, 0.0
        before = np.zeros(len(mass), np.float32) if timed else None
        chain = struct("RbChain", mass=mass, stops=stops, steps=before)
        for tier in reversed(graph.tiers):
            self._allowance.tell(f"adding up the odds: {1 - tier.end / graph.size:.0%}")
            inside = [(0.0, 1.0)]
            if tier.circles:
                slacks = graph.run(partial(graph.unit.rb_circulate, graph.c, chain.c), tier)
                inside += [(slack.lost, slack.steps) for slack in slacks]
                inside += [
                    self._circle(stage.states, stage.cycle, mass, stops, timed)
                    for stage in graph.undone(tier)
                ]
            below, steps = tier.start if tier.circles else tier.end, max(steps for _, steps in inside)
            lost += (
                sum(each for each, _ in inside)
                + graph.run(
                    lambda start, end: graph.unit.rb_pass_on(graph.c, chain.c, start, end, below, steps),  # noqa: B023
                    Tier(tier.start, tier.end, False),
                )[0]
            )
        if before is not None:
            self.steps = float(before.max())
        return lost

    def _carry_stage(
        self, stage: Stage, mass: Floats, stops: Flags | None, timed: bool
    ) -> tuple[float, float]:
        self._allowance.check()
        self._allowance.tell("adding up the odds")
        states = stage.states[~self.trapped[stage.states]]
        lost, steps = 0.0, 1.0
        if stage.cycle and len(states) and (timed or mass[states].any()):
            lost, steps = self._circle(states, stage.cycle, mass, stops, timed)
        edges, sizes = entries(self._offsets, states)
        targets, moving = (
            self._targets[edges],
            mass[states] if stops is None else mass[states] * ~stops[states],
        )
        shares = (
            np.repeat(moving, sizes) * self._flow[edges] * (places_among(states, targets, self._scratch) < 0)
        )
        np.add.at(mass, targets, shares)
        return lost + EPSILON * float(mass[targets[shares > 0]].sum() + shares.sum()), steps

    def _circle(
        self, states: Ints, cycle: int, mass: Floats, stops: Flags | None, timed: bool
    ) -> tuple[float, float]:
        """Within some components. Returns bounds on the mass lost and on the mean steps, by the residuals."""
        from ribbit.solving.linear import settle, square

        edges, sizes = entries(self._offsets, states)
        inner = places_among(states, self._targets[edges], self._scratch)
        going = inner >= 0 if stops is None else (inner >= 0) & ~np.repeat(stops[states], sizes)
        moves = square(np.append(0, np.cumsum(sizes)), np.maximum(inner, 0), self._flow[edges] * going)
        back, entering = moves.T.tocsr(), mass[states]
        mass[states] = passing = np.maximum(settle(back, entering, cycle, self._allowance), 0)
        rounding = EPSILON * passing @ (np.diff(back.indptr) + 3)
        lost = float(np.abs(entering + back @ passing - passing).sum() + rounding)
        if not timed:
            return lost, 1.0
        # If each step uses up `least` of these, the true means are at most they divided by it.
        steps = settle(moves, np.ones(len(states)), cycle, self._allowance)
        least = (steps - moves @ steps - EPSILON * steps * (sizes + 2)).min()
        if not least > 0 or steps.min() < 0:
            raise too_fine()
        return lost, float(steps.max() / least)

    @cached_property
    def _scratch(self) -> Ints:
        return np.full(len(self.visits), -1)
