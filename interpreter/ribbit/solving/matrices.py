"""Zero-sum matrix games, many at once. The row player wants the entry high, the column player low.

A game can have hundreds of thousands of these, and one call to a general solver costs milliseconds. So the
simplex method runs on a whole stack together. Each answer is checked, and HiGHS gets those that fail.
"""

from __future__ import annotations

import numpy as np

from ribbit.solving.arrays import Floats

ROUNDING = 1e-13  # anything smaller counts as zero
PIVOT = 1e-11  # the smallest entry that is divided by
ACCURACY = 1e-10  # as a share of the spread of a matrix's entries


def solve_matrices(games: Floats) -> tuple[Floats, Floats]:
    """For a stack of shape (games, rows, columns): an optimal mix of rows, and one of columns, for each."""
    low = games.min(axis=(1, 2), keepdims=True)
    spread = games.max(axis=(1, 2), keepdims=True) - low
    games = 1 + (games - low) / np.where(spread > 0, spread, 1)
    rows, columns = map(_as_mix, _simplex(games))
    level = spread.ravel() == 0
    rows[level], columns[level] = 1 / rows.shape[1], 1 / columns.shape[1]
    errors = _errors(games, rows, columns)
    for index in np.flatnonzero(errors > ACCURACY):
        mixes = _as_mix(_highs(games[index])), _as_mix(_highs(-games[index].T))
        if _errors(games[index][None], *mixes) < errors[index]:
            rows[index], columns[index] = mixes
    return rows, columns


def _errors(games: Floats, rows: Floats, columns: Floats) -> Floats:
    most, least = np.einsum("grc,gc->gr", games, columns), np.einsum("grc,gr->gc", games, rows)
    errors: Floats = most.max(axis=1) - least.min(axis=1)
    return errors


def _as_mix(weights: Floats) -> Floats:
    weights = np.where(weights > ROUNDING, weights, 0)
    weights[~weights.any(axis=1)] = 1
    mix: Floats = weights / weights.sum(axis=1, keepdims=True)
    return mix


def _simplex(games: Floats) -> tuple[Floats, Floats]:
    """Maximise sum(y) where games @ y <= 1. The prices of those limits are the row player's weights."""
    count, height, width = games.shape
    tables = np.zeros((count, height + 1, width + 1))
    tables[:, :-1, :-1], tables[:, :-1, -1], tables[:, -1, :-1] = games, 1, -1
    # Which variable each row and column of a table stands for: the game's rows come first.
    left = np.tile(np.arange(height), (count, 1))
    top = np.tile(np.arange(height, height + width), (count, 1))
    active = np.arange(count)
    for _ in range(10 * (height + width)):
        active = active[tables[active, -1, :-1].min(axis=1) < -ROUNDING]
        if not len(active):
            break
        table, each = tables[active], np.arange(len(active))
        column = table[:, -1, :-1].argmin(axis=1)
        down = table[each, :, column]
        usable = down[:, :-1] > PIVOT
        # The nudge breaks ties in favour of the largest pivot.
        room = (np.maximum(table[:, :-1, -1], 0) + ROUNDING / 100) / np.where(usable, down[:, :-1], 1)
        row = np.where(usable, room, np.inf).argmin(axis=1)
        pivot = np.where(usable[each, row], down[each, row], 1)[:, None]
        across = table[each, row] / pivot
        table -= down[:, :, None] * across[:, None, :]
        table[each, row], table[each, :, column] = across, -down / pivot
        table[each, row, column] = 1 / pivot[:, 0]
        tables[active] = table
        left[active, row], top[active, column] = top[active, column], left[active, row]
    prices, amounts = np.zeros((2, count, height + width))
    np.put_along_axis(prices, top, tables[:, -1, :-1], axis=1)
    np.put_along_axis(amounts, left, tables[:, :-1, -1], axis=1)
    return prices[:, :height], amounts[:, height:]


def _highs(game: Floats) -> Floats:
    """The row player's weights, as a stack of one."""
    from scipy.optimize import linprog

    height, width = game.shape
    found = linprog(
        np.ones(height),
        A_ub=-(game - game.min() + 1).T,
        b_ub=-np.ones(width),
        options={"primal_feasibility_tolerance": ACCURACY, "dual_feasibility_tolerance": ACCURACY},
    )
    return np.ones((1, height)) if found.x is None else np.array([found.x])
