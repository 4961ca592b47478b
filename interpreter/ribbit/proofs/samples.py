"""Random games, which show what is worth trying to prove."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ribbit.automaton.machine import POINT, Choice, Rest, Slots
from ribbit.engines.evaluator import Evaluator, Failure
from ribbit.engines.interface import Step
from ribbit.engines.python_code import to_function
from ribbit.engines.walker import Walker
from ribbit.proofs.execution import Location
from ribbit.proofs.model import Model
from ribbit.proofs.problem import Case, Doubt, Problem

_LENGTHS = (60, 60, 120, 400)
_TASTES = (1, 1, 5, 25)  # lopsided tastes in actions reach states that even-handed play all but never does
_TRIES = 1_000
_EAGER_TRIES = 5  # moves that are compared, in a game that is played to win
_OPENING = 300  # steps
_KEPT, _EARLIEST = 1_500, 100  # states for each location
_LONGEST_STEP = 2_000  # blocks


class SampledState(NamedTuple):
    """A state of a sampled game, and how it was reached."""

    state: Slots
    step: Step = ()
    before: SampledState | None = None
    depth: int = 0

    @property
    def steps(self) -> tuple[Step, ...]:
        visit, steps = self, []
        while visit.before:
            steps.append(visit.step)
            visit = visit.before
        return tuple(reversed(steps))


def cases_at(problem: Problem, walker: Walker, state: Slots, marks: list[int]) -> set[Case]:
    """What comes about in a state, if these sites were marked on the way there."""
    points, at = problem.automaton.points, state[POINT]
    found = set()
    if at >= len(points):
        found.add(Case("fault", at - len(points)))
    else:
        listing = walker.listing(state, marks)
        if listing.fault >= 0:
            found.add(Case("fault", listing.fault))
        elif points[at].rest is Rest.STUCK or listing.dead_end:
            found.add(Case("dead-end", at))
        elif points[at].rest is Rest.OVER:
            found.add(Case("ending", points[at].ending))
        for which in {case.which for case in problem.cases if case.kind in ("watch", "failed-watch")}:
            seen, site = walker.look(problem.watches[which], state)
            if seen or site >= 0:
                found.add(Case("watch" if seen else "failed-watch", which))
    return found | {Case("mark", site) for site in marks}


class Samples:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.rng = problem, random.Random(problem.seed)
        self.walker, self._evaluator = Walker(problem.automaton), Evaluator(problem.automaton)
        self._first_marks: list[int] = []
        self.first = SampledState(problem.start or self.walker.start(self._first_marks))
        self.visits: list[SampledState] = []
        self.found: dict[Case, SampledState] = {}
        self._wanted = set(problem.cases)
        self._steps = 0
        self._look(self.first, self._first_marks)
        self._open_wide()

    def _open_wide(self) -> None:
        """The first states, breadth first, so that a short opening is seen whole."""
        seen, layer = {self.first.state}, [self.first]
        for visit in layer:
            for step in self.walker.listing(visit.state).steps():
                if len(self.visits) >= _OPENING:
                    return
                self.visits.append(
                    SampledState(self.walker.follow(visit.state, step), step, visit, visit.depth + 1)
                )
                if self.visits[-1].state not in seen:
                    seen.add(self.visits[-1].state)
                    layer.append(self.visits[-1])

    def _look(self, visit: SampledState, marks: list[int]) -> None:
        for case in cases_at(self.problem, self.walker, visit.state, marks) & self._wanted:
            self.found.setdefault(case, visit)

    def play_up_to(self, steps: int, tell: Callable[[], None]) -> None:
        """In all. Half the games go on from where another has been, so as to get deep."""
        rng = self.rng
        while self._steps < steps:
            visit = rng.choice(self.visits) if self.visits and rng.random() < 0.5 else self.first
            tastes = [rng.choice(_TASTES) for _ in self.problem.automaton.verbs]
            eager = self.problem.automaton.progress and rng.random() < 0.3
            for _ in range(rng.choice(_LENGTHS)):
                self._steps += 1
                listing = self.walker.listing(visit.state)
                if not listing.offers or listing.dead_end:
                    break
                tries = [
                    tuple(self._pick(offers, tastes) for offers in listing.offers)
                    for _ in range(_EAGER_TRIES if eager else 1)
                ]
                step = self._best(visit.state, list(dict.fromkeys(tries)), listing.seats[0])
                watching = not self._steps % 16
                marks: list[int] = []
                state = self.walker.follow(visit.state, step, marks if watching else None)
                visit = SampledState(state, step, visit, visit.depth + 1)
                self.visits.append(visit)
                if watching:
                    self._look(visit, marks)
            self._look(visit, [])
            tell()

    def _best(self, state: Slots, steps: list[Step], seat: int) -> Step:
        """By the spec's `progress`: random play may never get near the end."""
        progress, walker = self.problem.automaton.progress, self.walker
        if len(steps) == 1 or not progress:
            return steps[0]
        return max(steps, key=lambda step: walker.run(progress, walker.follow(state, step), seat)[0])

    def _pick(self, offers: Sequence[tuple[Choice, int]], tastes: list[int]) -> Choice:
        return self.rng.choices(offers, [tastes[choice[0]] for choice, _ in offers])[0][0]

    def like(self, doubt: Doubt | None) -> SampledState:
        """A position a few steps short of one that is like the doubtful one, as far as some tries tell."""
        slots = self.problem.automaton.slots

        def distance(visit: SampledState) -> float:
            wanted = [(at, value) for at, value in doubt.position if at < len(slots)] if doubt else []
            gaps = (
                ((visit.state[at] ^ value).bit_count() if slots[at].is_set else abs(visit.state[at] - value))
                / (slots[at].high - slots[at].low + 1)
                for at, value in wanted
            )
            return sum(gaps)

        visit = min(self.rng.choices([self.first, *self.visits], k=_TRIES), key=distance)
        for _ in range(self.rng.randint(1, 4)):
            visit = visit.before or visit
        return visit

    def rows(self, model: Model) -> dict[Location, list[Slots]]:
        """States at each of the model's locations."""
        found: dict[Location, dict[Slots, None]] = {location: {} for location in model.passages}
        extra = model.automaton.initial[len(self.first.state) :]
        for visit in (self.first, *self.visits):
            found.get(Location("point", visit.state[POINT]), {})[visit.state + extra] = None
        if model.cuts:
            self._add_cuts(model, found, extra)
        return {at: self._thinned(list(rows)) for at, rows in found.items()}

    def _thinned(self, rows: list[Slots]) -> list[Slots]:
        """The earliest all stay: they are few among the rest, and unlike them."""
        later = rows[_EARLIEST:]
        return rows[:_EARLIEST] + self.rng.sample(later, min(len(later), _KEPT - _EARLIEST))

    def _add_cuts(self, model: Model, found: dict[Location, dict[Slots, None]], extra: Slots) -> None:
        automaton = model.automaton
        functions = [to_function(body, False) for body in automaton.blocks]
        runs = [] if self.problem.start else [(0, automaton.initial, dict[int, Choice]())]
        for visit in self.visits:
            assert visit.before
            state = visit.before.state
            choices = dict(zip(self._evaluator.seats(state), visit.step, strict=True))
            runs.append((automaton.points[state[POINT]].resume, state + extra, choices))
        for block, state, choices in runs:
            slots, ticks = list(state), [0]
            try:
                for _ in range(_LONGEST_STEP):
                    if block in model.cuts:
                        found.get(Location("block", block), {})[0, *slots[1:]] = None
                    if (block := functions[block](slots, choices, None, None, ticks)) < 0:
                        break
            except Failure:
                continue
