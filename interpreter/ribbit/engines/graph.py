"""The part of a search's result that is the same on every engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sized
from typing import TYPE_CHECKING

from ribbit.automaton.machine import Automaton, Rest, Slots
from ribbit.engines.interface import Edges, StatePath, Step, Stop, Watched

if TYPE_CHECKING:
    from ribbit.engines.walker import Walker


class StoredGraph(ABC):
    """A search keeps only each state's parent. The evaluator finds the moves between them again."""

    engine: str

    def __init__(self, automaton: Automaton, walker: Callable[[], Walker]) -> None:
        self.automaton = automaton
        self.stop = Stop.COMPLETE
        self.states = self.transitions = self.expanded = self.memory = 0
        self.seconds = 0.0
        self.start_marks: Counter[int] = Counter()
        self.watched: list[Watched[int]] = []
        self._walker = walker
        self._origins: list[int] = []  # for each stored start state, its place among those given
        self._first_at: dict[int, int] = {}  # by the value of slot 0
        self._first_without_move: dict[int, int] = {}  # by point
        self._first_unlisted: dict[int, int] = {}  # by site
        self._first_marking: dict[int, int] = {}  # by site: no state before this one marks it

    @abstractmethod
    def _state(self, index: int) -> Slots: ...

    @abstractmethod
    def _parent(self, index: int) -> int:
        """-1 for a start state."""

    @abstractmethod
    def _edges(self) -> Edges | None: ...

    @property
    def complete(self) -> bool:
        return self.stop is Stop.COMPLETE

    @property
    def endings(self) -> Mapping[int, int]:
        points = self.automaton.points
        return _shallowest([(points[point].ending, state) for point, state in self._resting(Rest.OVER)])

    @property
    def dead_ends(self) -> Mapping[int, int]:
        return _shallowest([*self._resting(Rest.STUCK), *self._first_without_move.items()])

    @property
    def faults(self) -> Mapping[int, int]:
        points = len(self.automaton.points)
        reached = [(value - points, state) for value, state in self._first_at.items() if value >= points]
        return _shallowest([*reached, *self._first_unlisted.items()])

    @property
    def marked(self) -> frozenset[int]:
        return frozenset([*self._first_marking, *self.start_marks])

    @property
    def edges(self) -> Edges:
        edges = self._edges()
        if edges is None:
            raise ValueError("This search did not keep its edges; explore with edges=True.")
        return edges

    def state(self, index: int) -> Slots:
        return self._state(self._checked(index))

    def depth(self, index: int) -> int:
        return len(self._ancestry(index)) - 1

    def trail(self, index: int) -> StatePath:
        walker = self._walker()
        first, *later = self._ancestry(index)
        state = self._state(first)
        steps: list[Step] = []
        for target in map(self._state, later):
            leading_there = (
                step for step in walker.listing(state).steps() if walker.follow(state, step) == target
            )
            steps.append(next(leading_there))
            state = target
        return StatePath(self._origins[first], tuple(steps), state)

    def _checked(self, index: int) -> int:
        if not 0 <= index < self.states:
            raise IndexError(f"There is no state {index}.")
        return int(index)

    def _check_play(self, flow: Sized, visits: Sized) -> None:
        if (len(flow), len(visits)) != (self.transitions, self.states):
            raise ValueError("There must be one probability for each transition, and visits for each state.")

    def _ancestry(self, index: int) -> list[int]:
        line = [self._checked(index)]
        while (parent := self._parent(line[-1])) >= 0:
            line.append(parent)
        return line[::-1]

    def _resting(self, rest: Rest) -> list[tuple[int, int]]:
        points = self.automaton.points
        return [
            (at, state)
            for at, state in self._first_at.items()
            if at < len(points) and points[at].rest is rest
        ]


def _shallowest(pairs: list[tuple[int, int]]) -> dict[int, int]:
    """The lowest state for each key, in the order of those states."""
    found: dict[int, int] = {}
    for key, state in sorted(pairs, key=lambda pair: pair[1]):
        found.setdefault(key, state)
    return found
