"""One state at a time, on the evaluator, with faults turned into values as a search sees them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ribbit.automaton.machine import POINT, Automaton, Choice, Routine, Slots
from ribbit.engines.evaluator import Evaluator, Failure
from ribbit.engines.interface import Step, Watch


class Listing(NamedTuple):
    """The moves of a state: for each seat that is asked, its offers with their weights."""

    seats: list[int]
    offers: list[list[tuple[Choice, int]]]
    fault: int = -1  # the site where listing failed

    @property
    def dead_end(self) -> bool:
        return not all(self.offers)

    @property
    def size(self) -> int:
        """The number of transitions."""
        return math.prod(map(len, self.offers)) if self.offers else 0

    def allows(self, step: Step) -> bool:
        return len(step) == len(self.offers) and all(
            any(choice == offered for offered, _ in offers)
            for choice, offers in zip(step, self.offers, strict=True)
        )

    def steps(self) -> Iterator[Step]:
        if self.offers:
            yield from itertools.product(*([choice for choice, _ in each] for each in self.offers))

    def weights(self) -> list[int]:
        return [weight for _, weight in self.offers[0]] if len(self.offers) == 1 else [1] * self.size


class Walker:
    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self._evaluator = Evaluator(automaton)

    def start(self, marks: list[int] | None = None) -> Slots:
        try:
            return self._evaluator.start(marks)
        except Failure as failure:
            return self._fault_state(failure.site)

    def listing(self, state: Slots, marks: list[int] | None = None) -> Listing:
        seats = self._evaluator.seats(state)
        try:
            return Listing(seats, [self._evaluator.offers(state, seat, marks) for seat in seats])
        except Failure as failure:
            return Listing([], [], failure.site)

    def follow(self, state: Slots, step: Step, marks: list[int] | None = None) -> Slots:
        try:
            return self._evaluator.step(state, step, marks)
        except Failure as failure:
            return self._fault_state(failure.site)

    def run(self, routine: Routine, state: Slots, seat: int) -> tuple[int, int]:
        """The Routine's value and -1, or 0 and the site where it failed."""
        try:
            return self._evaluator.run(routine, state, seat), -1
        except Failure as failure:
            return 0, failure.site

    def look(self, watch: Watch, state: Slots) -> tuple[bool, int]:
        """Whether this is the state that the Watch wants, and the site where it failed or -1."""
        if watch.points is not None and state[POINT] not in watch.points:
            return False, -1
        value, site = self.run(watch.routine, state, watch.seat)
        return site < 0 and bool(value) == watch.wanted, site

    def _fault_state(self, site: int) -> Slots:
        return (len(self.automaton.points) + site, *self.automaton.initial[1:])
