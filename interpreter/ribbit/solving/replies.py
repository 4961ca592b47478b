"""One seat's best reply to the other's fixed strategy, by policy iteration."""

from __future__ import annotations

import numpy as np

from ribbit.solving.arrays import Flags, Floats, sums
from ribbit.solving.contest import TIE, Contest, Mixes, Side

LEVEL = 1e-6  # states among which play can circle for ever are equal in value, to well within this


def best_reply(contest: Contest, values: Floats, seat: int, mixes: Mixes, chances: Floats) -> None:
    """Set the stage's values to what `seat` can get against the other's mix. It starts from its own."""
    side, mine = contest.sides[seat], mixes[seat]
    against = chances * mixes[1 - seat][contest.sides[1 - seat].taken]
    if not contest.cycle:
        worth = side.worth(against * values[contest.targets])
        values[contest.states] = side.sign * np.maximum.reduceat(worth, side.first)
        return
    record, margin = -np.inf, TIE
    while True:
        contest.evaluate(values, against * mine[side.taken])
        now = side.sign * values[contest.states]
        if now.sum() <= record:  # each round is a gain, unless it was chasing a rounding error
            margin *= 4
        record = max(record, now.sum())
        most, greedy = side.greedy(side.worth(against * values[contest.targets]))
        if (better := most > now + margin).any():
            mine = np.where(better[side.states], greedy, mine)
        elif (stalling := _stalling(contest, side, now, now < -margin, against)).any():
            mine = np.where(stalling[side.states], 0, mine)  # no move at all gives 0, as endless play does
        else:
            return


def _stalling(contest: Contest, side: Side, now: Floats, behind: Flags, against: Floats) -> Flags:
    """The states where the seat is behind, but can keep play going for ever.

    No single change of move shows that gain, so policy iteration alone would miss it.
    """
    level = contest.inner & (np.abs(now[contest.inner_targets] - now[contest.sources]) < LEVEL)
    able = behind
    while able.any():
        escapes = (against > 0) & ~(level & able[contest.inner_targets])
        safe = sums(side.taken, escapes, len(side.states)) == 0
        still = able & np.logical_or.reduceat(safe, side.first)
        if np.array_equal(still, able):
            break
        able = still
    return able
