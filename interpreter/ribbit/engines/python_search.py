"""Breadth-first search on the evaluator: the plain definition of what the native search must find."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ribbit import limits
from ribbit.automaton.machine import POINT, Routine, Slots
from ribbit.engines.graph import StoredGraph
from ribbit.engines.interface import Budget, Edges, Progress, Stop, Watch, Watched
from ribbit.engines.jobs import Halted, Job, halting_when, heed, memory_limit
from ribbit.engines.walker import Listing, Walker

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BOOKKEEPING = 160  # bytes for each state beside its tuple: its entry in the index, number and parent
_GLANCE = 16  # transitions of one state, between looks at the budgets


class PythonGraph(StoredGraph):
    engine = "python"

    def __init__(self, walker: Walker, watches: Sequence[Watch], edges: bool) -> None:
        super().__init__(walker.automaton, lambda: walker)
        self.watched = [Watched() for _ in watches]
        self._watches = watches
        self._stored: list[Slots] = []
        self._numbers: dict[Slots, int] = {}
        self._parents = array("i")
        self._keeps_edges = edges
        self._offsets = array("q", [0])
        self._targets = array("i")
        self._state_bytes = sys.getsizeof(walker.automaton.initial) + _BOOKKEEPING
        self._depth = 0  # of the state that is expanded next
        self._found = False

    def search(self, starts: Sequence[Slots] | None, budget: Budget, job: Job) -> None:
        try:
            with halting_when(lambda: job.check(self._progress)):
                self._search(starts, budget, job)
        except Halted:
            self.stop = job.check(self._progress) or Stop.TIME
        self.seconds = job.seconds

    def _search(self, starts: Sequence[Slots] | None, budget: Budget, job: Job) -> None:
        if starts is None:
            marks: list[int] = []
            starts = [self._walker().start(marks)]
            self.start_marks.update(marks)
        for origin, state in enumerate(starts):
            if state not in self._numbers:
                self._origins.append(origin)
                self._store(state, -1)
        budget = replace(budget, max_memory=memory_limit(budget))
        level_end = self.states
        stop = None
        while not stop and not self._found and self.expanded < self.states:
            if self.expanded == level_end:
                self._depth += 1
                level_end = self.states
            stop = job.check(self._progress) or self._expand(budget)
        self.stop = Stop.FOUND if self._found else stop or Stop.COMPLETE

    def _progress(self, seconds: float) -> Progress:
        return Progress(seconds, self.transitions, self.states, self.expanded, self._depth, self.memory)

    def _expand(self, budget: Budget) -> Stop | None:
        """Follow all the transitions of the next state, or none of them."""
        walker = self._walker()
        source = self.expanded
        state = self._stored[source]
        marks: list[int] = []
        listing = walker.listing(state, marks)
        if listing.size > limits.JOINT_MOVES:
            return Stop.WIDTH
        targets, marked = [], set(marks)
        for step in listing.steps():
            marks.clear()
            targets.append(walker.follow(state, step, marks))
            marked.update(marks)
            if len(targets) % _GLANCE == 0:
                heed()
                if budget.max_memory is not None and len(targets) * self._state_bytes > budget.max_memory:
                    return Stop.MEMORY
        fresh = [target for target in dict.fromkeys(targets) if target not in self._numbers]
        edge_bytes = 8 + 4 * len(targets) if self._keeps_edges else 0
        if fresh and budget.max_depth is not None and self._depth >= budget.max_depth:
            return Stop.DEPTH
        if fresh and budget.max_states is not None and self.states + len(fresh) > budget.max_states:
            return Stop.STATES
        needed = self.memory + len(fresh) * self._state_bytes + edge_bytes
        if budget.max_memory is not None and needed > budget.max_memory:
            return Stop.MEMORY

        for target in fresh:
            self._store(target, source)
        if self._keeps_edges:
            self._targets.extend(self._numbers[target] for target in targets)
            self._offsets.append(len(self._targets))
        for site in marked:
            self._first_marking.setdefault(site, source)
        if listing.fault >= 0:
            self._first_unlisted.setdefault(listing.fault, source)
        elif listing.dead_end:
            self._first_without_move.setdefault(state[POINT], source)
        self.memory += edge_bytes
        self.transitions += len(targets)
        self.expanded += 1
        return None

    def _store(self, state: Slots, parent: int) -> None:
        number = self._numbers[state] = self.states
        self._stored.append(state)
        self._parents.append(parent)
        self._first_at.setdefault(state[POINT], number)
        self.states += 1
        self.memory += self._state_bytes
        if state[POINT] >= len(self.automaton.points):
            return
        for which, (watch, seen) in enumerate(zip(self._watches, self.watched, strict=True)):
            if seen.found is None:
                found, site = self._walker().look(watch, state)
                if found:
                    self.watched[which] = replace(seen, found=number)
                    self._found |= watch.stop
                elif site >= 0 and seen.failed is None:
                    self.watched[which] = Watched(None, number, site)

    def _state(self, index: int) -> Slots:
        return self._stored[index]

    def _parent(self, index: int) -> int:
        return self._parents[index]

    def _edges(self) -> Edges | None:
        import numpy as np

        if not self._keeps_edges:
            return None
        self._offsets.extend([self.transitions] * (self.states + 1 - len(self._offsets)))
        return Edges(np.asarray(self._offsets, np.int64), np.asarray(self._targets, np.int32))

    def index(self, state: Slots) -> int | None:
        return self._numbers.get(state)

    def column(self, slot: int) -> NDArray[np.int64]:
        import numpy as np

        return np.fromiter((state[slot] for state in self._stored), np.int64, self.states)

    def evaluate(
        self, routine: Routine, seat: int = 0, states: NDArray[np.integer] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        import numpy as np

        chosen = self._stored if states is None else map(self.state, states.tolist())
        results = np.array([self._walker().run(routine, state, seat) for state in chosen], np.int64)
        values, sites = results.reshape(-1, 2).T
        return values.copy(), sites.astype(np.int32)

    def move_counts(self) -> NDArray[np.int32]:
        import numpy as np

        counts = np.zeros((self.states, self.automaton.players), np.int32)
        for row, listing in zip(counts, self._listings(), strict=False):
            if listing.size:
                row[listing.seats] = list(map(len, listing.offers))
        return counts

    def random_play(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        import numpy as np

        weights = ((each, sum(each)) for each in map(Listing.weights, self._listings()))
        every = (weight / total for each, total in weights for weight in each)
        return self.move_counts(), np.fromiter(every, np.float64, self.transitions)

    def count_marks(
        self, sites: Sequence[int], flow: NDArray[np.float64], visits: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        import numpy as np

        self._check_play(flow, visits)
        walker = self._walker()
        totals, most = dict.fromkeys(sites, 0.0), dict.fromkeys(sites, 0.0)
        marks: list[int] = []

        def take(share: float) -> None:
            heed()
            for site in totals.keys() & marks:
                totals[site] += share * marks.count(site)
                most[site] = max(most[site], marks.count(site))
            marks.clear()

        for index in np.flatnonzero(visits[: self.expanded]).tolist():
            state, often = self._stored[index], float(visits[index])
            listing = walker.listing(state, marks)
            take(often)
            for edge, step in enumerate(listing.steps(), self._offsets[index]):
                if chance := float(flow[edge]):
                    walker.follow(state, step, marks)
                    take(often * chance)
        return np.array([*totals.values()]), np.array([*most.values()])

    def _listings(self) -> Iterator[Listing]:
        for state in self._stored[: self.expanded]:
            heed()
            yield self._walker().listing(state)
