"""Small two-player games with many cycles and ties, as the solver takes them."""

import numpy as np
import pytest

from engines.agreement import needs_compiler
from ribbit.solving.allowance import Allowance
from ribbit.solving.arrays import GameGraph
from ribbit.solving.equilibrium import Equilibrium

PAYOFFS = [-1, 1, 0, 0.5, -0.25]
BOTH_SOLVERS = pytest.mark.parametrize("natively", [False, pytest.param(True, marks=needs_compiler)])


def random_graph(seed, states, simultaneous, luck=1):
    """A game and its payoffs. The last few states are the ends. `luck` makes chance commoner."""
    rng = np.random.default_rng(seed)
    ends = PAYOFFS[: rng.integers(2, len(PAYOFFS) + 1)]
    shapes = [*[(1, 1)] * luck, (2, 1), (1, 2), *([(2, 2), (2, 2), (3, 2), (3, 3)] if simultaneous else [])]
    options = [shapes[index] for index in rng.integers(len(shapes), size=states)]
    targets, chances = [], []
    for rows, columns in options:
        weights = rng.integers(1, 4, size=2) if rows * columns == 1 else np.ones(rows * columns)
        chances.append(weights / weights.sum() if rows * columns == 1 else weights)
        targets.append(rng.integers(states + len(ends), size=len(weights)))
    offsets = np.cumsum([0, *map(len, targets), *[0] * len(ends)])
    rows = np.array([rows * (rows * columns > 1) for rows, columns in options] + [0] * len(ends))
    graph = GameGraph(offsets, np.concatenate(targets), np.concatenate(chances), rows)
    return graph, np.array([0.0] * states + ends)


def solved(graph, payoffs, natively=False, allowance=None):
    """The graph is left as it was; the strategies are in the result's `flow`."""
    ends, graph = np.flatnonzero(np.diff(graph.offsets) == 0), graph._replace(flow=graph.flow.copy())
    found = Equilibrium(graph, ends, payoffs[ends], allowance or Allowance())
    found.solve(natively)
    found.flow = graph.flow
    return found
