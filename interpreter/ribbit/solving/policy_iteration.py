"""Optimal strategies for one stage of a two-player zero-sum game, and what they guarantee.

Where play can circle, a move that keeps a win in hand looks as good as one that takes it. So strategies
are found for a game in which each step round a cycle costs a sliver of the payoff: whoever is ahead must
then get on with it. The guarantees come from best replies in the true game, so they do not rest on that.
"""

from __future__ import annotations

import numpy as np

from ribbit.solving import matrices
from ribbit.solving.arrays import Floats
from ribbit.solving.native import solver
from ribbit.solving.stage_game import TIE, Mixes, StageGame, best_reply

HASTE = 1e-9  # the share of the payoff that a step round a cycle costs
SLIVERS = 1e-7, 1e-5, 1e-3, 1e-1  # probabilities that may be no more than a trace of that haste
FREE_ROUNDS, DAMPED_UNTIL = 8, 100
SURE_ROUNDS = 100  # with simultaneous moves the best strategy may only be approached
WIDE = 2000  # states in a component with simultaneous moves, from which it is also swept natively
WIDE_HASTE, WIDE_ROUNDS, WIDE_SWEEPS = 1e-10, 40, 12
WIDE_SLACK = 1e-4  # such haste moves a value that can only be approached by about its square root


def solve_stage(game: StageGame, values: Floats, floor: Floats, ceiling: Floats) -> Floats:
    """Set the stage's part of these, which are by state. Returns its transitions' probabilities."""
    states = game.states
    if game.cycle:
        values[states] = 0
        mixes = (_circle_widely if _is_wide(game) else _circle)(game, values)
    else:
        mixes, values[states] = _look_ahead(game, values, game.chances)
    floor[states] = values[states]  # as a first guess
    mixes = _secure(game, 0, mixes, values, floor)
    ceiling[states] = floor[states]
    mixes = _secure(game, 1, mixes, values, ceiling)
    values[states] = np.clip(values[states], floor[states], ceiling[states])
    return game.flow(mixes, game.chances)


def _look_ahead(game: StageGame, values: Floats, chances: Floats) -> tuple[Mixes, Floats]:
    """The best mixes for one step, if these are the values after it, and what they give."""
    solve_matrices = solver.solve_matrices if game.natively else matrices.solve_matrices
    after = chances * values[game.targets]
    first, second = (side.greedy(side.worth(after))[1] for side in game.sides)
    for height, width, states in game.simultaneous:
        games = after[game.starts[states, None] + np.arange(height * width)].reshape(-1, height, width)
        for side, mix, best in zip(game.sides, (first, second), solve_matrices(games), strict=True):
            mix[side.first[states, None] + np.arange(best.shape[1])] = best
    return (first, second), np.add.reduceat(game.flow((first, second), after), game.starts)


def _circle(game: StageGame, values: Floats) -> Mixes:
    """Both seats improve at once (Pollatschek and Avi-Itzhak), which is quick but need not settle.

    So after a few rounds the steps are damped, by as much as the values are still off. If that does not
    settle either, seat 0 improves against a best reply (Hoffman and Karp), which is slower but must.
    """
    part = game
    for done in range(DAMPED_UNTIL + SURE_ROUNDS):
        chances = _hasty(part)
        mixes, ahead = _look_ahead(part, values, chances)
        errors = ahead - values[part.states]
        error = np.abs(errors).max()
        if error <= TIE:
            if part is game:
                return mixes
            break
        if done >= DAMPED_UNTIL:
            best_reply(part, values, 1, mixes, chances)
        elif done < FREE_ROUNDS:
            part.evaluate(values, part.flow(mixes, chances))
        else:
            _step(part, values, errors, part.flow(mixes, chances))
        part = part.around(np.abs(errors) > TIE)
    return _look_ahead(game, values, _hasty(game))[0]


def _is_wide(game: StageGame) -> bool:
    return game.natively and game.cycle >= WIDE and bool(game.simultaneous)


def _circle_widely(game: StageGame, values: Floats) -> Mixes:
    """Damped steps from the first. Sweeps between them mend the states whose best moves have changed."""
    chances, error = _hasty(game, WIDE_HASTE), 1e-2
    layout = {"states": game.states, "starts": np.append(game.starts, len(game.edges))}
    layout |= {"heights": game.sides[0].counts, "widths": game.sides[1].counts}
    layout |= {"targets": game.targets, "inner_targets": game.inner_targets}
    for _ in range(WIDE_ROUNDS):
        solver.relax(values, chances, WIDE_SWEEPS, max(error / 1000, TIE / 10), **layout)
        mixes, ahead = _look_ahead(game, values, chances)
        errors = ahead - values[game.states]
        if (error := float(np.abs(errors).max())) <= TIE:
            break
        _step(game, values, errors, game.flow(mixes, chances))
    return mixes


def _step(game: StageGame, values: Floats, errors: Floats, flow: Floats) -> None:
    """Towards what this flow gives, damped by as much as the values are still off."""
    steps = game.accumulate(errors, flow * max(1 - np.abs(errors).max(), 1 / 2), np.zeros(game.size))
    values[game.states] = np.clip(values[game.states] + steps, -1, 1)


def _hasty(game: StageGame, haste: float = HASTE) -> Floats:
    return game.chances * np.where(game.inner, 1 - haste, 1)


def _secure(game: StageGame, seat_index: int, mixes: Mixes, values: Floats, sure: Floats) -> Mixes:
    """Set the stage's part of `sure` to what the seat's mix guarantees, after mending the mix if need be.

    Haste lets a seat that is behind take a tiny risk each time round. A patient opponent would wait for it,
    so such slivers are dropped (Thuijsman and Vrieze), as far as that makes the guarantee better. A seat that
    is ahead may need its slivers to break a stand-off, but is tried without them first.
    """
    side, states = game.sides[seat_index], game.states
    if not game.cycle or not game.simultaneous:
        best_reply(game, sure, 1 - seat_index, mixes, game.chances)
        return mixes
    mix, exits = mixes[seat_index], game.targets[~game.inner]
    inherited = np.abs(values[exits] - sure[exits]).max(initial=0)
    behind = (side.sign * values[states] <= TIE)[side.states]
    likeliest = np.maximum.reduceat(mix, side.first)[side.states]
    tried: list[tuple[Floats, Mixes]] = []
    slivers = [SLIVERS[0], *(behind * each for each in SLIVERS)]
    for sliver in slivers[3:1:-1] if _is_wide(game) else slivers:  # there, each try takes seconds
        trimmed = side.normalised(mix * (mix > likeliest * sliver))
        mixes = (mixes[0], trimmed) if seat_index else (trimmed, mixes[1])
        best_reply(game, sure, 1 - seat_index, mixes, game.chances)
        tried.append((sure[states], mixes))
        if (side.sign * (values[states] - sure[states])).max() <= inherited + (
            WIDE_SLACK if _is_wide(game) else SLIVERS[0]
        ):
            break
    sure[states], mixes = max(tried, key=lambda each: float(side.sign * each[0].sum()))
    return mixes
