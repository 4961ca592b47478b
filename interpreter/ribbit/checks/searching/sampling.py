"""Varied games, for a graph that is too large to list."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from ribbit.checks.budget import Meter
from ribbit.checks.searching.explorer import Explorer
from ribbit.checks.searching.steering import Aim
from ribbit.checks.searching.walks import Walk
from ribbit.engines.interface import Plan, Policy
from ribbit.proofs.problem import LOOP

_FIRST_STEPS, _MOST_STEPS = 125, 16_000  # in one batch of games; it grows with each round
_LENGTHS = (400, 1_600)  # at which games are cut off, and their last state looked into
_NOISES = (0.02, 0.1, 0.3)
_UNSTEERED_PACE = 8  # a step without a guide is about this much cheaper
_POCKETS = 2  # looked into after one batch
_POCKET_SIZES = (500, 500, 500, 500, 500, 500, 500, 10_000)
_OUTPOSTS, _FARTHEST = 32, 5_000  # how many are kept, and within how many steps


class Sampler:
    def __init__(self, explorer: Explorer, aims: Sequence[Aim], pockets: bool) -> None:
        """With `pockets`, games that are cut off are searched for loops and traps."""
        self.explorer, self.aims, self.pockets = explorer, aims, pockets
        self.rng = random.Random(explorer.means.seed)
        self._outposts: list[Walk] = []  # where games were cut off; others go on from there
        self._lengths: dict[object, float] = {}  # of a guide's last games

    def run(self, meter: Meter, done: Callable[[], bool] = lambda: False) -> None:
        # Against the clock, a native batch costs more to set up than a few hundred steps do.
        hurried = meter.timeout is not None and self.explorer.effort.engine == "native"
        steps = _FIRST_STEPS * (16 if hurried else 1)
        for lap in itertools.count():
            for policy in self._policies():
                if done() or not meter.running:
                    return
                starts = [self.explorer.origin]
                if lap and self._outposts and self.rng.random() < 0.25:
                    starts = self._outposts[:]
                self.batch(
                    self.varied(policy) if lap else policy, starts, self.rng.choice(_LENGTHS), steps, meter
                )
            steps = min(4 * steps, _MOST_STEPS)

    def _policies(self) -> list[Policy]:
        explorer, rng = self.explorer, self.rng
        open_aims = [
            aim for aim in self.aims if aim.case not in explorer.found and aim.site not in explorer.marked
        ]
        # Lopsided tastes in actions reach states that even-handed play all but never does.
        tastes = tuple(rng.choice((1, 30, 1000)) for _ in explorer.game.automaton.verbs)
        unsteered = [Policy(), Policy(verb_weights=tastes or None)]
        return [*(aim.policy for aim in open_aims[:2]), *unsteered, *(aim.policy for aim in open_aims[2:])]

    def varied(self, policy: Policy) -> Policy:
        return replace(policy, noise=self.rng.choice(_NOISES), steer_chance=self.rng.random() < 0.5)

    def batch(self, policy: Policy, starts: list[Walk], length: int, steps: int, meter: Meter) -> None:
        """About so many steps' worth of games, each cut off at `length`."""
        explorer = self.explorer
        steps = int(min(steps * (1 if policy.guide else _UNSTEERED_PACE), max(meter.steps, 1)))
        length = min(length, steps) if meter.steps < length else length
        usual = self._lengths.get(policy.guide) or max(self._lengths.values(), default=length)
        games = max(int(steps / min(usual, length)), 1)
        plan = Plan(self.rng.getrandbits(64), policy, max_steps=length)
        tally, cut_off = explorer.play(plan, starts, games, meter)
        if tally.games:
            self._lengths[policy.guide] = tally.steps / tally.games + 1
        for walk in itertools.islice(cut_off, _POCKETS if meter.seconds else 0):
            if walk.length < _FARTHEST:
                self._outposts = [*self._outposts[1 - _OUTPOSTS :], walk]
            if self.pockets:
                self._look_into(walk, meter)

    def _look_into(self, walk: Walk, meter: Meter) -> None:
        explorer, size = self.explorer, self.rng.choice(_POCKET_SIZES)
        graph = explorer.search_from(walk, size, meter, edges=True)
        if graph.complete or LOOP not in explorer.found:
            explorer.pocket_size = max(explorer.pocket_size, graph.states if graph.complete else 0)
            explorer.look_for_cycles(graph, walk)
