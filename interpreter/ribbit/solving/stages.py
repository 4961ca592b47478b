"""Cut a graph into stages, so that play only moves on from a stage to a later one, or circles within it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ribbit.solving.arrays import Flags, Ints, entries


class Stage(NamedTuple):
    """Strongly connected components, none of which leads to another."""

    states: Ints  # within a component, the deepest first
    labels: Ints  # by state: its component
    cycle: int  # the size of the largest; 0 if play leaves each of these states at once and for good


class Components:
    def __init__(self, links: csr_array) -> None:
        self._links = links
        count, self._labels = connected_components(links, connection="strong")
        self._sizes = np.bincount(self._labels, minlength=count)
        sources, targets = np.repeat(self._labels, np.diff(links.indptr)), self._labels[links.indices]
        crossing = sources != targets
        self._ways_in = np.bincount(targets[crossing], minlength=count)
        self._has_way_out = np.bincount(sources[crossing], minlength=count) > 0
        self._circles = np.bincount(sources[~crossing], minlength=count) > 0

    @property
    def trapped(self) -> Flags:
        """By state: whether play that is here comes back for ever."""
        trapped: Flags = (self._circles & ~self._has_way_out)[self._labels]
        return trapped

    def stages(self) -> Iterator[Stage]:
        """First to last. States without transitions are left out."""
        members = np.argsort(self._labels, kind="stable")
        offsets = np.concatenate([[0], np.cumsum(self._sizes)])
        waiting = self._ways_in.copy()
        ready: Ints = np.flatnonzero(waiting == 0)
        while len(ready):
            circles = self._circles[ready]
            passing = members[offsets[ready[~circles & self._has_way_out[ready]]]]
            circling = members[entries(offsets, ready[circles])[0][::-1]]
            if len(passing):
                yield Stage(passing, self._labels[passing], 0)
            if len(circling):
                yield Stage(circling, self._labels[circling], int(self._sizes[ready[circles]].max()))
            edges, _ = entries(self._links.indptr, np.concatenate([passing, circling]))
            reached = self._labels[self._links.indices[edges]]
            np.subtract.at(waiting, reached, 1)  # a component's own edges take it below zero
            ready = np.unique(reached[waiting[reached] == 0])
