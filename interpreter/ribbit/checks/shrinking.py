"""Make a sampled game shorter, while it still shows the same thing."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence

from ribbit.automaton.machine import POINT, Rest, Slots
from ribbit.checks.meter import Meter, cut_off_after
from ribbit.checks.sampling import Sampler
from ribbit.checks.scout import LOOP, TRAP, Scout, Sight
from ribbit.checks.steering import Aim
from ribbit.checks.ways import Way, states_along
from ribbit.engines.interface import Plan, Policy, Step

_SECONDS = 2.0
_PATIENCE = 40  # rounds without a gain, before giving up
_NEARBY = 2_000  # states that are searched for a short cut
_NEAR_A_LOOP, _EARLY = 30_000, 128  # states that are searched; steps of a game
_LOOK_AHEAD = 24  # steps that a short cut may skip
_REPLAYS, _REPLAY_STEPS = 4, 2_000  # batches of games in a round, and steps in each


def shrink(scout: Scout, aims: Sequence[Aim], sights: Sequence[Sight]) -> None:
    """The scout has the results, which need not be the shortest there are. This has a budget of its own."""
    means = scout.means
    seconds = min(_SECONDS, means.seconds / 4) if means.seconds < math.inf else math.inf
    meter = Meter(seconds, means.max_states or math.inf)
    sampled = [sight for sight in sights if not scout.found[sight].shortest]
    for done, sight in enumerate(sampled):
        _Shrinker(
            Sampler(scout, aims, pockets=sight == TRAP), sight, meter.share(1 / (len(sampled) - done))
        ).run()


def find_early_loop(scout: Scout) -> None:
    """Search round ever later positions of one game, for the first with a loop near it.

    That game is the way to a sampled loop, which may be hundreds of moves long, or else any.
    """
    means, known, points = scout.means, scout.found.get(LOOP), scout.game.automaton.points
    seconds = min(_SECONDS / 2, means.seconds / 10) if means.seconds < math.inf else math.inf
    meter = Meter(seconds, means.max_states or math.inf)
    plan = Plan(means.seed, starts=[scout.origin.end], max_steps=_EARLY)
    steps, states = tuple[Step, ...](), list[Slots]()
    with cut_off_after(seconds):
        played = (
            known.steps if known else (*scout.origin.steps, *scout.game.engine("python").trail(plan, 0).steps)
        )
        steps, states = played, states_along(scout.walker, played)
    choices = [
        at for at in range(scout.origin.length, len(steps)) if points[states[at][POINT]].rest is Rest.CHOICE
    ]
    for at in (choices[2**n - 1] for n in range(len(choices).bit_length())):
        if meter.running and scout.found.get(LOOP) is known:
            before = Way.of(steps[:at], states[at])
            size = min(_NEAR_A_LOOP, means.max_states or _NEAR_A_LOOP)
            scout.look_for_cycles(scout.search_from(before, size, meter, edges=True), before)


class _Shrinker:
    def __init__(self, sampler: Sampler, sight: Sight, meter: Meter) -> None:
        self.sampler, self.scout, self.rng = sampler, sampler.scout, sampler.rng
        self.sight, self.meter = sight, meter
        self.walker, self.fixed = self.scout.walker, self.scout.origin.length
        self.best = self.scout.found[sight]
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
                if (found := self.scout.found[self.sight]) is not self.best:
                    self.policy = found.policy or self.policy
                    self.adopt(found.steps)
            idle = idle + 1 if len(self.steps) == length else 0

    def adopt(self, steps: Sequence[Step]) -> None:
        """Keep these steps up to where the sight first shows, less any part that comes back to itself."""
        states = states_along(self.walker, steps)
        self.meter.spend(len(steps))
        end = self.first_showing(states)
        last_visit = {state: index for index, state in enumerate(states[: end + 1])}
        self.steps, self.states, at = list(steps[: self.fixed]), states[: self.fixed + 1], self.fixed
        while (at := last_visit[states[at]]) < end:
            self.steps.append(steps[at])
            self.states.append(states[at := at + 1])
        self.scout.note(self.sight, self.up_to(len(self.steps)))
        self.best = self.scout.found[self.sight]

    def first_showing(self, states: list[Slots]) -> int:
        """They are known to show it at their end."""
        last = len(states) - 1
        if self.sight == TRAP:  # whatever follows a trapped state is trapped too
            return bisect.bisect_left(states, True, self.fixed, last, key=self.shows)
        return next((at for at in range(self.fixed, last) if self.shows(states[at])), last)

    def shows(self, state: Slots) -> bool:
        return bool(self.scout.pocket(state)) if self.sight == TRAP else self.scout.shows(self.sight, state)

    def up_to(self, length: int) -> Way:
        return Way.of(self.steps[:length], self.states[length], self.policy)

    def somewhere(self) -> int:
        return self.rng.randrange(self.fixed, len(self.steps))

    def play_anew(self) -> None:
        """From a state on the way, play games that are cut off before they are as long as the best."""
        at = self.somewhere()
        room = len(self.steps) - at - 1
        if self.sight == TRAP:  # few games can be looked into, so ask more of each
            room = int(room * self.rng.uniform(0.3, 1))
        others = [aim.policy for aim in self.sampler.aims if aim.sight in (None, self.sight)]
        policy = self.rng.choice(others) if others and self.rng.random() < 0.5 else self.policy
        if room:
            self.sampler.batch(self.sampler.varied(policy), [self.up_to(at)], room, _REPLAY_STEPS, self.meter)

    def leave_out(self) -> None:
        """Drop a stretch of moves, and make those of the later ones that are still legal."""
        at = self.somewhere()
        later = self.steps[at + self.rng.randint(1, max((len(self.steps) - at) // 2, 1)) :]
        steps, state, points = self.steps[:at], self.states[at], self.scout.game.automaton.points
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
        """Search round a state on the way, for the sight itself or for a later state that is nearer."""
        near_the_end = max(self.fixed, len(self.steps) - self.rng.randint(2, _LOOK_AHEAD))
        at = self.rng.choice((self.somewhere(), near_the_end))
        graph = self.scout.search_from(self.up_to(at), _NEARBY, self.meter)
        for later in range(min(at + _LOOK_AHEAD, len(self.steps)), at + 1, -1):
            state = graph.index(self.states[later])
            if state is not None and at + graph.depth(state) < later:
                self.adopt([*self.steps[:at], *graph.trail(state).steps, *self.steps[later:]])
                return
