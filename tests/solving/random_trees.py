"""Small two-player games with many cycles and ties, as the solver takes them."""

import numpy as np

from ribbit.solving.contest import Tree

PAYOFFS = [-1, 1, 0, 0.5, -0.25]


def random_tree(seed, states, simultaneous):
    """A game and its payoffs. The last few states are the ends."""
    rng = np.random.default_rng(seed)
    ends = PAYOFFS[: rng.integers(2, len(PAYOFFS) + 1)]
    shapes = [(1, 1), (2, 1), (1, 2), *([(2, 2), (2, 2), (3, 2), (3, 3)] if simultaneous else [])]
    options = [shapes[index] for index in rng.integers(len(shapes), size=states)]
    targets, chances = [], []
    for rows, columns in options:
        weights = rng.integers(1, 4, size=2) if rows * columns == 1 else np.ones(rows * columns)
        chances.append(weights / weights.sum() if rows * columns == 1 else weights)
        targets.append(rng.integers(states + len(ends), size=len(weights)))
    offsets = np.cumsum([0, *map(len, targets), *[0] * len(ends)])
    options = np.array(options + [(1, 1)] * len(ends))
    tree = Tree(offsets, np.concatenate(targets), np.concatenate(chances), options)
    return tree, np.array([0.0] * states + ends)
