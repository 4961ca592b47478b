"""The result of a native search. Its arrays are views of its memory, or are filled by runtime/survey.c."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ribbit.automaton.machine import POINT, Routine, Slots
from ribbit.engines.graph import StoredGraph
from ribbit.engines.interface import Budget, Edges, Stop, Watch, Watched
from ribbit.engines.jobs import Job
from ribbit.engines.native.build import RUNTIME, ffi
from ribbit.engines.native.compiled import CompiledGame, Halt, Result, pointer, side_by_side
from ribbit.engines.native.frontier import Frontier

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SELDOM_ASKED = 4_000_000  # states, above which the table for `index` is dropped until it is needed
_STRIDE = 65_536  # states in one call


def _those_set(array: Any, count: int) -> dict[int, int]:
    return {key: state for key, state in enumerate(ffi.unpack(array, count)) if state >= 0}


def _state_or_none(number: int) -> int | None:
    return None if number < 0 else number


class NativeGraph(StoredGraph):
    engine = "native"

    def __init__(self, compiled: CompiledGame, budget: Budget, watches: Sequence[Watch], edges: bool) -> None:
        super().__init__(compiled.automaton, lambda: compiled.walker)
        self._compiled = compiled
        self._threads = 1
        self._restoring = threading.Lock()
        self._frontier = Frontier(compiled, budget, watches, edges)

    def search(self, starts: Sequence[Slots] | None, threads: int, job: Job) -> None:
        compiled, frontier, c, layout = (
            self._compiled,
            self._frontier,
            self._frontier.c,
            self._compiled.layout,
        )

        def search(starts: Sequence[Slots] | None) -> Stop:
            if starts is None:
                first, marks = compiled.start()
                if frontier.halt and first[POINT] >= len(self.automaton.points):
                    return Stop.TIME
                starts = [first]
                self.start_marks.update(marks)
            self._origins = [origin for origin, state in enumerate(starts) if frontier.add_start(state)]
            return frontier.search(threads)

        self._threads = threads
        work = partial(compiled.heeding, frontier.halt, search, starts)
        stop, why = job.supervise(work, frontier.halt.set, frontier.progress)
        self.stop = why if why and stop is Stop.TIME else stop
        self.states, self.expanded, self.transitions = c.states, c.expanded, c.transitions
        self.memory = frontier.memory
        self.watched = [
            Watched(_state_or_none(seen.found), _state_or_none(seen.failed), seen.site)
            for seen in c.watched[0 : c.watch_count]
        ]
        self._first_at = _those_set(c.first_at, layout.point_values)
        self._first_without_move = _those_set(c.first_without_move, len(self.automaton.points))
        self._first_unlisted = _those_set(c.first_unlisted, layout.site_count)
        self._first_marking = _those_set(c.first_marking, layout.site_count)
        if self.states > _SELDOM_ASKED:
            frontier.unit.rb_search_drop_table(c)
        self.seconds = job.seconds

    def _state(self, index: int) -> Slots:
        return self._compiled.stored(self._frontier.c.keys, index)

    def _parent(self, index: int) -> int:
        return int(self._frontier.c.parents[index])

    def _view(self, memory: Any, count: int, kind: Any) -> NDArray[Any]:
        """An array over the search's memory, which it keeps alive."""
        import numpy as np

        frontier = self._frontier
        held = ffi.gc(memory, lambda _: frontier)
        return np.frombuffer(ffi.buffer(held, count * np.dtype(kind).itemsize), kind)

    def _edges(self) -> Edges | None:
        import numpy as np

        c = self._frontier.c
        if not c.keeps_edges:
            return None
        if not self.states:
            return Edges(np.zeros(1, np.int64), np.zeros(0, np.int32))
        offsets = self._view(c.offsets, self.states + 1, np.int64)
        offsets[self.expanded :] = self.transitions
        return Edges(offsets, self._view(c.targets, self.transitions, np.int32))

    def index(self, state: Slots) -> int | None:
        key = self._compiled.layout.pack(state)
        with self._restoring:
            if not self._frontier.unit.rb_search_restore_table(self._frontier.c):
                raise MemoryError
        return (
            None if key is None else _state_or_none(self._frontier.unit.rb_search_find(self._frontier.c, key))
        )

    def column(self, slot: int) -> NDArray[np.int64]:
        import numpy as np

        layout = self._compiled.layout
        field = next((field for field in layout.fields if field.slot == slot), None)
        if field is None or not self.states:
            return np.full(self.states, layout.initial[slot], np.int64)
        keys = self._view(self._frontier.c.keys, self.states * layout.key_words, np.uint64)
        word, shift = divmod(field.shift, 64)
        bits = min(field.bits, 63)
        values = keys[word :: layout.key_words] >> np.uint64(shift)
        if shift + bits > 64:
            values |= keys[word + 1 :: layout.key_words] << np.uint64(64 - shift)
        values &= np.uint64((1 << bits) - 1)
        column: NDArray[np.int64] = values.view(np.int64)
        column += field.low
        return column

    @cached_property
    def _survey(self) -> Any:
        return self._compiled.load(RUNTIME / "survey.c")[0]

    def _in_strides(self, work: Callable[[Any, int, int], Result], first: int, end: int) -> list[Result]:
        """Give `work` a desk, the start and the length of each stretch of these numbers, on all threads."""
        compiled, halt, _ = self._compiled, Halt(), self._survey

        def stride(at: int) -> Result:
            desk = compiled.desk()
            return compiled.heeding(halt, work, desk.c, at, min(_STRIDE, end - at))

        return side_by_side(stride, range(first, end, _STRIDE), self._threads, halt)

    def _keys(self, index: int) -> Any:
        return self._frontier.c.keys + index * self._compiled.layout.key_words

    def evaluate(
        self, routine: Routine, seat: int = 0, states: NDArray[np.integer] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        import numpy as np

        self._compiled.load(RUNTIME / "survey.c", routines=[routine])
        function, seat = self._compiled.routine(routine), self._compiled.checked_seat(seat)
        which = np.arange(self.states) if states is None else np.ascontiguousarray(states, np.int64)
        if len(which):
            self._checked(int(which.min()))
            self._checked(int(which.max()))
        values, sites = np.empty(len(which), np.int64), np.empty(len(which), np.int32)

        def work(desk: Any, at: int, count: int) -> None:
            outputs = pointer(values[at:]), pointer(sites[at:])
            self._survey.rb_survey_values(
                desk, self._keys(0), pointer(which[at:]), count, function, seat, *outputs
            )

        self._in_strides(work, 0, len(which))
        return values, sites

    def move_counts(self) -> NDArray[np.int32]:
        return self._list_moves(None)

    def random_play(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        import numpy as np

        chances = np.empty(len(self.edges.targets))
        return self._list_moves(chances), chances

    def _list_moves(self, chances: NDArray[np.float64] | None) -> NDArray[np.int32]:
        import numpy as np

        counts = np.zeros((self.states, self.automaton.players), np.int32)

        def work(desk: Any, at: int, count: int) -> None:
            rest = None if chances is None else chances[self._frontier.c.offsets[at] :]
            self._survey.rb_survey_moves(desk, self._keys(at), count, pointer(counts[at:]), pointer(rest))

        self._in_strides(work, 0, self.expanded)
        return counts

    def count_marks(
        self, sites: Sequence[int], flow: NDArray[np.float64], visits: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        import numpy as np

        self._check_play(flow, visits)
        offsets, flow, visits = self.edges.offsets, np.ascontiguousarray(flow), np.ascontiguousarray(visits)
        known = np.array(sites, int) < self._compiled.layout.site_count  # play never marks a later site
        wanted = np.array(sites, np.int32)[known]

        def work(desk: Any, at: int, count: int) -> NDArray[np.float64]:
            found = np.zeros((2, len(wanted)))
            play = map(pointer, (offsets[at:], flow, visits[at:], *found))
            self._survey.rb_survey_marks(desk, self._keys(at), count, pointer(wanted), len(wanted), *play)
            return found

        totals, most = np.zeros((2, len(sites)))
        for found in self._in_strides(work, 0, self.expanded):
            totals[known] += found[0]
            most[known] = np.maximum(most[known], found[1])
        return totals, most
