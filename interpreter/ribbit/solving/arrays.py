"""Array types, and the few operations on ragged rows that the solvers share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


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


def square(offsets: Ints, targets: Ints, values: Floats) -> csr_array:
    """A matrix without repeated or zero entries, which scipy's graph routines cannot take."""
    size = len(offsets) - 1
    matrix = csr_array((values.copy(), targets.astype(np.int32), offsets.astype(np.int32)), (size, size))
    matrix.eliminate_zeros()
    matrix.sum_duplicates()
    return matrix
