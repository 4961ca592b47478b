"""Loops and traps in a searched graph. Both are real even if the search was cut off."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ribbit.engines.interface import SearchedGraph

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Cycles:
    def __init__(self, graph: SearchedGraph) -> None:
        import numpy as np
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        offsets, targets = graph.edges
        if len(targets) < 2**31:
            offsets = offsets.astype(np.int32)
        size = graph.states
        self._matrix = csr_array((np.ones(len(targets)), targets.copy(), offsets.copy()), shape=(size, size))
        self._matrix.sum_duplicates()  # scipy's search for components needs each edge once
        count, self._parts = connected_components(self._matrix, connection="strong")
        self._degrees = np.diff(self._matrix.indptr)
        sources = np.repeat(self._parts, self._degrees)
        inside = sources == self._parts[self._matrix.indices]
        self._circular, self._open = np.zeros(count, bool), np.zeros(count, bool)
        self._circular[sources[inside]] = True
        self._open[sources[~inside]] = True

    @property
    def first_looping(self) -> int | None:
        """The first state that play can come back to."""
        return _first(self._circular[self._parts])

    @property
    def first_closed_in(self) -> int | None:
        """The first state of a loop, or of a tangle of loops, that play can never leave."""
        return _first((self._circular & ~self._open)[self._parts])

    @property
    def first_trapped(self) -> int | None:
        """The first state from which play can only go round and round.

        A state without transitions is a way out: the game has ended or broken down, or the search stopped.
        """
        import numpy as np
        from scipy.sparse.csgraph import dijkstra

        if self.first_closed_in is None:
            return None
        ways_out = np.flatnonzero(self._degrees == 0)
        if not len(ways_out):
            return 0
        return _first(np.isinf(dijkstra(self._matrix.T, indices=ways_out, min_only=True)))

    def round_trip(self, state: int) -> list[int]:
        """The states of a shortest loop from one that lies on a loop, ending with that state again."""
        import numpy as np
        from scipy.sparse.csgraph import breadth_first_order

        part = np.flatnonzero(self._parts == self._parts[state])
        matrix, start = self._matrix[part][:, part], int(np.searchsorted(part, state))
        order, parents = breadth_first_order(matrix, start)
        closing = matrix[:, [start]].toarray().ravel() > 0
        trip = [int(order[closing[order]][0])]
        while trip[-1] != start:
            trip.append(int(parents[trip[-1]]))
        return [int(part[each]) for each in (*trip[-2::-1], start)]


def _first(flags: NDArray[np.bool_]) -> int | None:
    return int(flags.argmax()) if flags.any() else None
