"""Make a sampled game shorter, while it still shows the same thing."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence

from ribbit.automaton.machine import POINT, Rest, Slots
from ribbit.checks.budget import Meter, done_within
from ribbit.checks.searching.explorer import Explorer
from ribbit.checks.searching.sampling import Sampler
from ribbit.checks.searching.steering import Aim
from ribbit.checks.searching.walks import Walk, states_along
from ribbit.engines.interface import Plan, Policy, Step
from ribbit.proofs.problem import LOOP, TRAP, Case

_SECONDS = 2.0
_PATIENCE = 40  # rounds without a gain, before giving up
_NEARBY = 2_000  # states that are searched for a short cut
_NEAR_A_LOOP, _EARLY = 30_000, 128  # states that are searched; steps of a game
_LOOK_AHEAD = 24  # steps that a short cut may skip
_REPLAYS, _REPLAY_STEPS = 4, 2_000  # batches of games in a round, and steps in each


def shrink(explorer: Explorer, aims: Sequence[Aim], cases: Sequence[Case]) -> None:
    """The explorer has the results, which need not be the shortest. This has a budget of its own."""
    means = explorer.means
    seconds = min(_SECONDS, means.seconds / 4) if means.seconds < math.inf else math.inf
    meter = Meter(seconds, means.max_states or math.inf)
    sampled = [case for case in cases if not explorer.found[case].shortest]
    for done, case in enumerate(sampled):
        _Shrinker(
            Sampler(explorer, aims, pockets=case == TRAP), case, meter.share(1 / (len(sampled) - done))
        ).run()


def find_early_loop(explorer: Explorer) -> None:
    """Search round ever later positions of one game, for the first with a loop near it.

    That game is the way to a sampled loop, which may be hundreds of moves long, or else any.
    """
    means, known, points = explorer.means, explorer.found.get(LOOP), explorer.game.automaton.points
    seconds = min(_SECONDS / 2, means.seconds / 10) if means.seconds < math.inf else math.inf
    meter = Meter(seconds, means.max_states or math.inf)
    plan = Plan(means.seed, starts=[explorer.origin.end], max_steps=_EARLY)
    steps, states = tuple[Step, ...](), list[Slots]()

    def play() -> None:
        nonlocal steps, states
        played = (
            known.steps
            if known
            else (*explorer.origin.steps, *explorer.game.engine("python").trail(plan, 0).steps)
        )
        steps, states = played, states_along(explorer.walker, played)

    done_within(seconds, play)
    choices = [
        at
        for at in range(explorer.origin.length, len(steps))
        if points[states[at][POINT]].rest is Rest.CHOICE
    ]
    for at in (choices[2**n - 1] for n in range(len(choices).bit_length())):
        if meter.running and explorer.found.get(LOOP) is known:
            before = Walk.of(steps[:at], states[at])
            size = min(_NEAR_A_LOOP, means.max_states or _NEAR_A_LOOP)
            explorer.look_for_cycles(explorer.search_from(before, size, meter, edges=True), before)


class _Shrinker:
    def __init__(self, sampler: Sampler, case: Case, meter: Meter) -> None:
        self.sampler, self.explorer, self.rng = sampler, sampler.explorer, sampler.rng
        self.case, self.meter = case, meter
        self.walker, self.fixed = self.explorer.walker, self.explorer.origin.length
        self.best = self.explorer.found[case]
        self.policy = self.best.policy or Policy()
        self.steps: list[Step] = []
        self.states: list[Slots] = []

    def run(self) -> None:
        self.adopt(self.best.steps)
        idle = 0
        while idle < _PATIENCE:
            length = len(self.steps)
            for attempt in (*[self.play_anew] * _REPLAYS, self.leave_out, self.cut_across):
                if not self.meter.running or len(self.steps) == self.fixed or self.best.shortest:
                    return
                attempt()
                if (found := self.explorer.found[self.case]) is not self.best:
                    self.policy = found.policy or self.policy
                    self.adopt(found.steps)
            idle = idle + 1 if len(self.steps) == length else 0

    def adopt(self, steps: Sequence[Step]) -> None:
        """Keep these steps up to where the case first shows, less any part that comes back to itself."""
        states = states_along(self.walker, steps)
        self.meter.spend(len(steps))
        end = self.first_showing(states)
        last_visit = {state: index for index, state in enumerate(states[: end + 1])}
        self.steps, self.states, at = list(steps[: self.fixed]), states[: self.fixed + 1], self.fixed
        while (at := last_visit[states[at]]) < end:
            self.steps.append(steps[at])
            self.states.append(states[at := at + 1])
        self.explorer.note(self.case, self.up_to(len(self.steps)))
        self.best = self.explorer.found[self.case]

    def first_showing(self, states: list[Slots]) -> int:
        """They are known to show it at their end."""
        last = len(states) - 1
        if self.case == TRAP:  # whatever follows a trapped state is trapped too
            return bisect.bisect_left(states, True, self.fixed, last, key=self.shows)
        return next((at for at in range(self.fixed, last) if self.shows(states[at])), last)

    def shows(self, state: Slots) -> bool:
        return (
            bool(self.explorer.pocket(state)) if self.case == TRAP else self.explorer.shows(self.case, state)
        )

    def up_to(self, length: int) -> Walk:
        return Walk.of(self.steps[:length], self.states[length], self.policy)

    def somewhere(self) -> int:
        return self.rng.randrange(self.fixed, len(self.steps))

    def play_anew(self) -> None:
        """From a state on the way, play games that are cut off before they are as long as the best."""
        at = self.somewhere()
        room = len(self.steps) - at - 1
        if self.case == TRAP:  # few games can be looked into, so ask more of each
            room = int(room * self.rng.uniform(0.3, 1))
        others = [aim.policy for aim in self.sampler.aims if aim.case in (None, self.case)]
        policy = self.rng.choice(others) if others and self.rng.random() < 0.5 else self.policy
        if room:
            self.sampler.batch(self.sampler.varied(policy), [self.up_to(at)], room, _REPLAY_STEPS, self.meter)

    def leave_out(self) -> None:
        """Drop a stretch of moves, and make those of the later ones that are still legal."""
        at = self.somewhere()
        later = self.steps[at + self.rng.randint(1, max((len(self.steps) - at) // 2, 1)) :]
        steps, state, points = self.steps[:at], self.states[at], self.explorer.game.automaton.points
        self.meter.spend(len(later) + 1)
        for step in later:
            listing = self.walker.listing(state)
            if not listing.size:
                break
            if not listing.allows(step):
                if points[state[POINT]].rest is not Rest.CHANCE:
                    continue
                step = next(listing.steps())
            steps.append(step)
            state = self.walker.follow(state, step)
        if self.shows(state):
            self.adopt(steps)

    def cut_across(self) -> None:
        """Search round a state on the way, for the case itself or for a later state that is nearer."""
        near_the_end = max(self.fixed, len(self.steps) - self.rng.randint(2, _LOOK_AHEAD))
        at = self.rng.choice((self.somewhere(), near_the_end))
        graph = self.explorer.search_from(self.up_to(at), _NEARBY, self.meter)
        for later in range(min(at + _LOOK_AHEAD, len(self.steps)), at + 1, -1):
            state = graph.index(self.states[later])
            if state is not None and at + graph.depth(state) < later:
                self.adopt([*self.steps[:at], *graph.trail(state).steps, *self.steps[later:]])
                return
