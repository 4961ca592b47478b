"""Where play goes, once every transition has its probability."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ribbit.solving.arrays import Flags, Floats, Ints, entries, square
from ribbit.solving.effort import Effort, too_fine
from ribbit.solving.linear import settle
from ribbit.solving.stages import Components

LEAK = 1e-7  # how far the chances of all outcomes may be from adding up to 1


class Traffic(NamedTuple):
    """By state, for play that begins in state 0."""

    visits: Floats  # on average; for an end, the chance of ending there; for a trap, of entering it there
    trapped: Flags  # play can come here, and then comes back for ever

    def total(self, each_visit: Floats | Ints | Flags) -> float:
        """The mean, over all games, of something that adds up in each state."""
        return np.inf if each_visit[self.trapped].any() else float(self.visits @ each_visit)


def follow(offsets: Ints, targets: Ints, flow: Floats, effort: Effort) -> Traffic:
    links = square(offsets, targets, flow)
    found = Traffic(np.zeros(links.shape[0]), np.zeros(links.shape[0], np.bool_))
    reached = np.sort(breadth_first_order(links, 0, return_predecessors=False))
    if len(reached) < links.shape[0]:
        links = links[reached][:, reached]
    found.visits[reached], found.trapped[reached] = _push_forward(links, effort)
    return found


def _push_forward(links: csr_array, effort: Effort) -> Traffic:
    components, size, done = Components(links), links.shape[0], 0
    visits, trapped, places = np.zeros(size), components.trapped, np.full(size, -1)
    visits[0] = 1
    for stage in components.stages():
        effort.check()
        effort.tell(f"adding up the odds: {done / size:.0%}")
        states = stage.states[~trapped[stage.states]]
        edges, sizes = entries(links.indptr, states)
        targets, chances = links.indices[edges], links.data[edges]
        if stage.cycle and len(states):
            places[states] = np.arange(len(states))
            inner = places[targets]
            places[states] = -1
            moves = square(np.append(0, np.cumsum(sizes)), np.maximum(inner, 0), chances * (inner >= 0))
            visits[states] = np.maximum(settle(moves.T.tocsr(), visits[states], stage.cycle, effort), 0)
            chances *= inner < 0
        np.add.at(visits, targets, np.repeat(visits[states], sizes) * chances)
        done += len(states)
    if not abs(visits[trapped | (np.diff(links.indptr) == 0)].sum() - 1) < LEAK:
        raise too_fine()
    return Traffic(visits, trapped)
