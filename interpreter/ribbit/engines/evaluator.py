"""The plain definition of what an automaton does. It needs no compiler, and it can tell what happened."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence

from ribbit import limits
from ribbit.automaton.expr import members
from ribbit.automaton.machine import POINT, Automaton, Choice, Point, Rest, Routine, Slots
from ribbit.automaton.statements import Return
from ribbit.engines.python_code import Compiled, Failure, to_function

__all__ = ["Evaluator", "Failure", "Happening"]

Happening = tuple[str, tuple[int, ...], Slots]  # an Event (or a "mark"), its values, and the slots just then
_KEPT_ROUTINES = 256


class Evaluator:
    """`marks` and `events`, where given, are appended to. Any method may raise Failure."""

    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        # Each function is made when it is first needed, so that play starts at once.
        self._blocks: list[list[Compiled | None]] = [[None] * len(automaton.blocks) for _ in range(2)]
        self._offers: dict[tuple[int, bool], Compiled] = {}
        self._seats: dict[int, Compiled] = {}
        self._routines: dict[Routine, Compiled] = {}

    def point(self, state: Slots) -> Point | None:
        """None in a fault state."""
        points = self.automaton.points
        return points[state[POINT]] if state[POINT] < len(points) else None

    def start(self, marks: list[int] | None = None, events: list[Happening] | None = None) -> Slots:
        return self.run_from(0, self.automaton.initial, {}, marks, events)

    def seats(self, state: Slots) -> list[int]:
        """Who is asked, from 0. Chance is seat 0."""
        point = self.point(state)
        if point is None or point.seats is None:
            return [0] if point and point.rest is Rest.CHANCE else []
        if state[POINT] not in self._seats:
            self._seats[state[POINT]] = to_function([Return(point.seats)], False)
        return members(self._seats[state[POINT]](state, None, None, None, [0]))

    def offers(self, state: Slots, seat: int, marks: list[int] | None = None) -> list[tuple[Choice, int]]:
        """Each choice with its weight."""
        key = state[POINT], marks is not None
        if key not in self._offers:
            point = self.automaton.points[key[0]]
            self._offers[key] = to_function(point.offers, key[1], point.seat, point.site)
        offers: list[tuple[Choice, int]] = self._offers[key](state, seat, marks, None, [0])
        return offers

    def step(
        self,
        state: Slots,
        choices: Sequence[Choice],
        marks: list[int] | None = None,
        events: list[Happening] | None = None,
    ) -> Slots:
        """Takes one choice for each seat that is asked."""
        by_seat = dict(zip(self.seats(state), choices, strict=True))
        return self.run_from(self.automaton.points[state[POINT]].resume, state, by_seat, marks, events)

    def run_from(
        self,
        block: int,
        state: Slots,
        choices: Mapping[int, Choice],
        marks: list[int] | None = None,
        events: list[Happening] | None = None,
        steps_made: int = 0,
    ) -> Slots:
        watched = marks is not None or events is not None
        marks = [] if marks is None and watched else marks
        functions, slots, steps = self._blocks[watched], list(state), [steps_made]
        while block >= 0:
            function = functions[block]
            if function is None:
                function = functions[block] = to_function(self.automaton.blocks[block], watched)
            block = function(slots, choices, marks, events, steps)
        return tuple(slots)

    def marks_within(self, steps: int, block: int, state: Slots, choices: Mapping[int, Choice]) -> list[int]:
        """What a transition marks before it ends, fails or has made this many automatic steps."""
        marks: list[int] = []
        with contextlib.suppress(Failure):
            self.run_from(block, state, choices, marks, None, limits.AUTOMATIC_STEPS - steps)
        return marks

    def run(self, routine: Routine, state: Slots, seat: int = 0) -> int:
        if routine not in self._routines:
            if len(self._routines) >= _KEPT_ROUTINES:
                del self._routines[next(iter(self._routines))]
            self._routines[routine] = to_function(routine.body, False, routine.seat)
        value: int = self._routines[routine](state, seat, None, None, [0])
        return value

    def set_up(self, routine: Routine, state: Slots, seat: int) -> Slots:
        """Run the steps that make an example's position."""
        slots = list(state)
        to_function(routine.body, False, routine.seat)(slots, seat, None, None, [0])
        return tuple(slots)
