"""Array types, and the few operations on ragged rows that the solvers share."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


class Stage(NamedTuple):
    """Strongly connected components, none of which leads to another."""

    states: Ints  # within a component, the deepest first
    labels: Ints  # by state: its component
    cycle: int  # the size of the largest; 0 if play leaves each of these states at once and for good


class GameGraph(NamedTuple):
    """A game for seat 0, who wants the value high, and seat 1. It may have cycles.

    Joint moves are in order of seat 0's move, then seat 1's.
    """

    offsets: Ints
    targets: Ints
    flow: (
        Floats  # by transition: its probability. Where the seats choose, solving writes it; until then not 0.
    )
    rows: Ints  # by state: how many moves seat 0 has, 1 if it is not asked, and 0 at chance


def starts_of(sizes: Ints) -> Ints:
    """Where each row begins, when rows of these sizes lie end to end."""
    starts: Ints = np.cumsum(sizes) - sizes
    return starts


def entries(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The entries of these rows, end to end, and how many each row has."""
    first = offsets[rows]
    sizes = offsets[rows + 1] - first
    return np.repeat(first - starts_of(sizes), sizes) + np.arange(sizes.sum()), sizes


def places_among(states: Ints, sought: Ints, scratch: Ints) -> Ints:
    """Where each sought state is in `states`, or -1. `scratch` is -1 for every state, before and after."""
    scratch[states] = np.arange(len(states))
    found = scratch[sought]
    scratch[states] = -1
    return found


def sums(groups: Ints, values: Floats | Flags, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)
