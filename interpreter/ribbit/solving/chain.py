"""Where play goes, once every transition has its probability."""

from __future__ import annotations

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ribbit.solving.arrays import Flags, Floats, Ints, entries, places_among, square
from ribbit.solving.effort import Effort, too_fine
from ribbit.solving.linear import settle
from ribbit.solving.stages import Components

LEAK = 1e-7  # how far the chances of all outcomes may be from adding up to 1


class Chain:
    """Play that begins in state 0. Arrays are by state."""

    def __init__(self, offsets: Ints, targets: Ints, flow: Floats, effort: Effort) -> None:
        links = square(offsets, targets, flow)
        size = links.shape[0]
        self._effort = effort
        self._reached = np.sort(breadth_first_order(links, 0, return_predecessors=False))
        self._links = links[self._reached][:, self._reached] if len(self._reached) < size else links
        self._components = Components(self._links)
        self.trapped = np.zeros(size, np.bool_)  # play can come here, and then comes back for ever
        self.trapped[self._reached] = self._components.trapped
        # On average. For an end that is the chance of ending there, and for a trap of entering it there.
        self.visits = self._carry((np.arange(size) == 0).astype(np.float64))
        if not abs(self.visits[self.trapped | (np.diff(offsets) == 0)].sum() - 1) < LEAK:
            raise too_fine()

    def mean(self, each_visit: Floats | Ints | Flags) -> float:
        """Of something that adds up with each visit to a state, over all games."""
        return np.inf if each_visit[self.trapped].any() else float(self.visits @ each_visit)

    def mean_until(self, ends: Ints, each_visit: Flags) -> float | None:
        """The same over the games that come to one of these ends, if any do."""
        chance = self.visits[ends].sum()
        if not self.trapped.any() and chance > 1 - LEAK / 100:
            return self.mean(each_visit)
        return float(self._carry(self.visits * each_visit)[ends].sum() / chance) if chance else None

    def _carry(self, starting: Floats) -> Floats:
        """How much passes through each state, if this much sets out from each."""
        links, effort, trapped = self._links, self._effort, self.trapped[self._reached]
        passing, places, done = starting[self._reached], np.full(len(trapped), -1), 0
        for stage in self._components.stages():
            effort.check()
            effort.tell(f"adding up the odds: {done / len(trapped):.0%}")
            states = stage.states[~trapped[stage.states]]
            edges, sizes = entries(links.indptr, states)
            targets, chances = links.indices[edges], links.data[edges]
            if stage.cycle and passing[states].any():
                inner = places_among(states, targets, places)
                moves = square(np.append(0, np.cumsum(sizes)), np.maximum(inner, 0), chances * (inner >= 0))
                passing[states] = np.maximum(settle(moves.T.tocsr(), passing[states], stage.cycle, effort), 0)
                chances *= inner < 0
            np.add.at(passing, targets, np.repeat(passing[states], sizes) * chances)
            done += len(states)
        found = np.zeros(len(starting))
        found[self._reached] = passing
        return found
