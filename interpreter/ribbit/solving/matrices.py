"""Zero-sum matrix games, many at once. The row player wants the entry high, the column player low.

A game can have hundreds of thousands of these, and one call to a general solver costs milliseconds. So the
simplex method runs on a whole stack together. Each answer is checked. Where a tiny pivot has spoilt one, it
is tried from the other player's side and with more digits, and at last by HiGHS.
"""

from __future__ import annotations

import numpy as np

from ribbit.solving.arrays import Floats

ROUNDING = 1e-13  # anything smaller counts as zero
PIVOT = 1e-11  # the smallest entry that is divided by
FINE, COARSE = 4e-13, 1e-8  # errors that are worth another try, as shares of the spread of a matrix's entries


def solve_matrices(games: Floats) -> tuple[Floats, Floats]:
    """For a stack of shape (games, rows, columns): an optimal mix of rows, and one of columns, for each."""
    low = games.min(axis=(1, 2), keepdims=True)
    spread = games.max(axis=(1, 2), keepdims=True) - low
    games = 1 + (games - low) / np.where(spread > 0, spread, 1)
    rows, columns = map(_as_mix, _simplex(games))
    level = spread.ravel() == 0
    rows[level], columns[level] = 1 / rows.shape[1], 1 / columns.shape[1]
    doubtful = np.arange(len(games))
    for accuracy, solver in ((FINE, _swapped), (FINE, _longer), (FINE, _longer_swapped), (COARSE, _highs)):
        some, flipped = games[doubtful], _flipped(games[doubtful])
        least, most = _guarantee(some, rows[doubtful]), 3 - _guarantee(flipped, columns[doubtful])
        wrong = most - least > accuracy
        if not wrong.any():
            break
        doubtful = doubtful[wrong]
        for mixes, other, own in zip((rows, columns), solver(some[wrong]), (some, flipped), strict=True):
            other = _as_mix(other)
            better = _guarantee(own[wrong], other) > _guarantee(own[wrong], mixes[doubtful])
            mixes[doubtful[better]] = other[better]
    return rows, columns


def _guarantee(games: Floats, rows: Floats) -> Floats:
    least: Floats = np.einsum("grc,gr->gc", games, rows).min(axis=1)
    return least


def _flipped(games: Floats) -> Floats:
    """As the column player sees them. Entries lie from 1 to 2, before and after."""
    return 3 - games.swapaxes(1, 2)


def _swapped(games: Floats) -> tuple[Floats, Floats]:
    return _simplex(_flipped(games))[::-1]


def _longer(games: Floats) -> tuple[Floats, Floats]:
    return _simplex(games, np.longdouble)


def _longer_swapped(games: Floats) -> tuple[Floats, Floats]:
    return _longer(_flipped(games))[::-1]


def _as_mix(weights: Floats) -> Floats:
    weights = np.where(weights > ROUNDING, weights, 0)
    weights[~weights.any(axis=1)] = 1
    mix: Floats = weights / weights.sum(axis=1, keepdims=True)
    return mix


def _simplex(games: Floats, kind: type = np.float64) -> tuple[Floats, Floats]:
    """Maximise sum(y) where games @ y <= 1. The prices of those limits are the row player's weights."""
    count, height, width = games.shape
    tables: Floats = np.zeros((count, height + 1, width + 1), kind)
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


def _highs(games: Floats) -> tuple[Floats, Floats]:
    from scipy.optimize import linprog

    count, height, width = games.shape
    rows, columns = np.zeros((count, height)), np.zeros((count, width))
    for index, game in enumerate(games):
        found = linprog(-np.ones(width), A_ub=game, b_ub=np.ones(height))
        if found.success:
            rows[index], columns[index] = -found.ineqlin.marginals, found.x
    return rows, columns
