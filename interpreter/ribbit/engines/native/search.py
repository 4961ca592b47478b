"""The result of a native search. Its arrays are views of its memory, or are filled by runtime/survey.c."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ribbit.automaton.machine import POINT, Routine, Slots
from ribbit.engines.graph import StoredGraph
from ribbit.engines.interface import Budget, Edges, Stop, Watch, Watched
from ribbit.engines.jobs import Job
from ribbit.engines.native.build import RUNTIME, ffi
from ribbit.engines.native.compiled import CompiledGame
from ribbit.engines.native.frontier import Frontier

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_STRIDE = 16_384  # states in one call, between which Ctrl-C is seen


def _those_set(array: Any, count: int) -> dict[int, int]:
    return {key: state for key, state in enumerate(ffi.unpack(array, count)) if state >= 0}


def _state_or_none(number: int) -> int | None:
    return None if number < 0 else number


class NativeGraph(StoredGraph):
    engine = "native"

    def __init__(self, compiled: CompiledGame, budget: Budget, watches: Sequence[Watch], edges: bool) -> None:
        super().__init__(compiled.automaton, lambda: compiled.walker)
        self._compiled = compiled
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
        self.seconds = job.seconds

    def _state(self, index: int) -> Slots:
        return self._compiled.stored(self._frontier.c.keys, index)

    def _parent(self, index: int) -> int:
        return int(self._frontier.c.parents[index])

    def _view(self, pointer: Any, count: int, kind: Any) -> NDArray[Any]:
        """An array over the search's memory, which it keeps alive."""
        import numpy as np

        frontier = self._frontier
        held = ffi.gc(pointer, lambda _: frontier)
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

    def _strides(self, first: int, end: int) -> Iterator[tuple[int, Any, int]]:
        """For each stretch of states: the first, its key and how many there are."""
        for at in range(first, end, _STRIDE):
            yield at, self._frontier.c.keys + at * self._compiled.layout.key_words, min(_STRIDE, end - at)

    def evaluate(
        self, routine: Routine, seat: int = 0, states: NDArray[np.integer] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        import numpy as np

        compiled = self._compiled
        compiled.load(RUNTIME / "survey.c", routines=[routine])
        which = np.arange(self.states) if states is None else np.ascontiguousarray(states, np.int64)
        if len(which):
            self._checked(int(which.min()))
            self._checked(int(which.max()))
        values, sites = np.empty(len(which), np.int64), np.empty(len(which), np.int32)
        desk = compiled.desk()
        for at in range(0, len(which), _STRIDE):
            self._survey.rb_survey_values(
                desk.c,
                self._frontier.c.keys,
                ffi.from_buffer("int64_t[]", which[at:]),
                min(_STRIDE, len(which) - at),
                compiled.routine(routine),
                compiled.checked_seat(seat),
                ffi.from_buffer("int64_t[]", values[at:]),
                ffi.from_buffer("int32_t[]", sites[at:]),
            )
        return values, sites

    def move_counts(self) -> NDArray[np.int32]:
        import numpy as np

        counts = np.zeros((self.states, self.automaton.players), np.int32)
        desk = self._compiled.desk()
        for at, keys, count in self._strides(0, self.expanded):
            self._survey.rb_survey_moves(
                desk.c, keys, count, ffi.from_buffer("int32_t[]", counts[at:]), ffi.NULL
            )
        return counts

    def weights(self) -> NDArray[np.int32]:
        import numpy as np

        weights = np.empty(self.transitions, np.int32)
        desk, edge = self._compiled.desk(), ffi.from_buffer("int32_t[]", weights)
        for _, keys, count in self._strides(0, self.expanded):
            edge += self._survey.rb_survey_moves(desk.c, keys, count, ffi.NULL, edge)
        return weights

    def expected_marks(
        self, sites: Sequence[int], probabilities: NDArray[np.float64] | None = None
    ) -> NDArray[np.float64]:
        import numpy as np

        self._check_probabilities(probabilities)
        expected = np.zeros((self.states, len(sites)))
        shares = None if probabilities is None else np.ascontiguousarray(probabilities, np.float64)
        for at, keys, count in self._strides(0, self.expanded):
            used = self._add_marks(keys, count, sites, shares, expected[at:])
            shares = None if shares is None else shares[used:]
        return expected

    def _add_marks(
        self,
        keys: Any,
        count: int,
        sites: Sequence[int],
        shares: NDArray[np.float64] | None,
        rows: NDArray[np.float64],
    ) -> int:
        desk = self._compiled.desk()
        return int(
            self._survey.rb_survey_marks(
                desk.c,
                keys,
                count,
                [int(site) for site in sites],
                len(sites),
                ffi.NULL if shares is None else ffi.from_buffer("double[]", shares),
                ffi.from_buffer("double[]", rows),
            )
        )

    def _marking_state(self, site: int) -> int:
        import numpy as np

        for at, keys, count in self._strides(self._first_marking[site], self.expanded):
            expected = np.zeros(count)
            self._add_marks(keys, count, [site], None, expected)
            if expected.any():
                return at + int(np.flatnonzero(expected)[0])
        raise AssertionError("the search saw a mark that no state makes")
