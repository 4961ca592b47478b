"""Optimal strategies for a two-player zero-sum game, stage by stage from the last, and what they guarantee.

Where play can circle, a move that keeps a win in hand looks as good as one that takes it. So strategies
are found for a game in which each step round a cycle costs a sliver of the payoff: whoever is ahead must
then get on with it. The guarantees come from best replies in the true game, so they do not rest on that.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ribbit.solving.arrays import Floats, square
from ribbit.solving.contest import TIE, Contest, Mixes, Tree
from ribbit.solving.effort import Effort
from ribbit.solving.matrices import solve_matrices
from ribbit.solving.replies import best_reply
from ribbit.solving.stages import Components

HASTE = 1e-9  # the share of the payoff that a step round a cycle costs
SLIVERS = 1e-7, 1e-5, 1e-3, 1e-1  # probabilities that may be no more than a trace of that haste
FREE_ROUNDS, DAMPED_UNTIL = 8, 100
SURE_ROUNDS = 100  # with simultaneous moves the best strategy may only be approached


class Equilibrium(NamedTuple):
    """Values are seat 0's, by state. The game's true value lies from `floor` to `ceiling`."""

    flow: Floats  # each transition's probability
    values: Floats
    floor: Floats  # against seat 1's best reply
    ceiling: Floats  # with seat 0's best reply


def find_equilibrium(tree: Tree, payoffs: Floats, effort: Effort) -> Equilibrium:
    """`payoffs` is by state, from -1 to 1, and counts where a state has no transitions."""
    found = Equilibrium(np.zeros(len(tree.targets)), payoffs.copy(), payoffs.copy(), payoffs.copy())
    scratch, done = np.full(len(payoffs), -1), 0
    for stage in reversed(list(Components(square(tree.offsets, tree.targets, tree.chances)).stages())):
        effort.check()
        effort.tell(f"finding best play: {done / len(payoffs):.0%}")
        contest, states = Contest(tree, stage, scratch, effort), stage.states
        if stage.cycle:
            mixes = _circle(contest, found.values)
        else:
            mixes, found.values[states] = _look_ahead(contest, found.values, contest.chances)
        found.floor[states] = found.values[states]  # as a first guess
        mixes = _secure(contest, 0, mixes, found.values, found.floor)
        found.ceiling[states] = found.floor[states]
        mixes = _secure(contest, 1, mixes, found.values, found.ceiling)
        found.flow[contest.edges] = contest.flow(mixes, contest.chances)
        found.values[states] = np.clip(found.values[states], found.floor[states], found.ceiling[states])
        done += len(states)
    return found


def _look_ahead(contest: Contest, values: Floats, chances: Floats) -> tuple[Mixes, Floats]:
    """The best mixes for one step, if these are the values after it, and what they give."""
    after = chances * values[contest.targets]
    first, second = (side.greedy(side.worth(after))[1] for side in contest.sides)
    for height, width, states in contest.simultaneous:
        games = after[contest.starts[states, None] + np.arange(height * width)].reshape(-1, height, width)
        for side, mix, best in zip(contest.sides, (first, second), solve_matrices(games), strict=True):
            mix[side.first[states, None] + np.arange(best.shape[1])] = best
    return (first, second), np.add.reduceat(contest.flow((first, second), after), contest.starts)


def _circle(contest: Contest, values: Floats) -> Mixes:
    """Both seats improve at once (Pollatschek and Avi-Itzhak), which is quick but need not settle.

    So after a few rounds the steps are damped, by as much as the values are still off. If that does not
    settle either, seat 0 improves against a best reply (Hoffman and Karp), which is slower but must.
    """
    part = contest
    for done in range(DAMPED_UNTIL + SURE_ROUNDS):
        chances = _hasty(part)
        mixes, ahead = _look_ahead(part, values, chances)
        errors = ahead - values[part.states]
        error = np.abs(errors).max()
        if error <= TIE:
            if part is contest:
                return mixes
            break
        if done >= DAMPED_UNTIL:
            best_reply(part, values, 1, mixes, chances)
        elif done < FREE_ROUNDS:
            part.evaluate(values, part.flow(mixes, chances))
        else:
            steps = part.accumulate(
                errors, part.flow(mixes, chances) * max(1 - error, 1 / 2), np.zeros(part.size)
            )
            values[part.states] = np.clip(values[part.states] + steps, -1, 1)
        part = part.around(np.abs(errors) > TIE)
    return _look_ahead(contest, values, _hasty(contest))[0]


def _hasty(contest: Contest) -> Floats:
    return contest.chances * np.where(contest.inner, 1 - HASTE, 1)


def _secure(contest: Contest, seat: int, mixes: Mixes, values: Floats, sure: Floats) -> Mixes:
    """Set the stage's part of `sure` to what the seat's mix guarantees, after mending the mix if need be.

    Haste lets a seat that is behind take a tiny risk each time round. A patient opponent would wait for it,
    so such slivers are dropped (Thuijsman and Vrieze), as far as that makes the guarantee better. A seat that
    is ahead may need its slivers to break a stand-off, but is tried without them first.
    """
    side, states = contest.sides[seat], contest.states
    if not contest.cycle or not contest.simultaneous:
        best_reply(contest, sure, 1 - seat, mixes, contest.chances)
        return mixes
    mix, exits = mixes[seat], contest.targets[~contest.inner]
    inherited = np.abs(values[exits] - sure[exits]).max(initial=0)
    behind = (side.sign * values[states] <= TIE)[side.states]
    likeliest = np.maximum.reduceat(mix, side.first)[side.states]
    tried: list[tuple[Floats, Mixes]] = []
    for sliver in (SLIVERS[0], *(behind * each for each in SLIVERS)):
        trimmed = side.normalised(mix * (mix > likeliest * sliver))
        mixes = (mixes[0], trimmed) if seat else (trimmed, mixes[1])
        best_reply(contest, sure, 1 - seat, mixes, contest.chances)
        tried.append((sure[states], mixes))
        if (side.sign * (values[states] - sure[states])).max() <= inherited + SLIVERS[0]:
            break
    sure[states], mixes = max(tried, key=lambda each: float(side.sign * each[0].sum()))
    return mixes
