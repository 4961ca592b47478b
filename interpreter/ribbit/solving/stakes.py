"""What one or two players play for, and why a game may have no best play."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ribbit.errors import RuleFault, SpecError, spec_error
from ribbit.game.game import Game
from ribbit.solving.arrays import Floats
from ribbit.solving.state_space import StateSpace

NOBODY, FIRST, SECOND, BOTH = range(4)  # sets of winners


def unsolvable(reason: str, fix: str = "") -> SpecError:
    others = "`ribbit simulate` with `search` bots shows how skilled play goes."
    return spec_error(
        "no-best-play", f"Best play cannot be worked out: {reason}", None, f"{fix} {others}".strip()
    )


def require_one_or_two(game: Game) -> None:
    if game.players > 2:
        fix = "Give --players 2." if 2 in game.player_counts else ""
        raise unsolvable(f"it needs one or two players, and this game has {game.players}.", fix)


def find_stakes(space: StateSpace) -> tuple[str, Floats]:
    """What is played for, "win" or "score", and seat 1's payoff in each state where the game is over."""
    if len(space.broken):
        breakdown = space.breakdowns(endless=False)[0]
        message = f"Best play cannot be worked out while the rules have a hole. {breakdown.message}"
        fix = f"{breakdown.fix} `ribbit check` shows the way there.".strip()
        raise RuleFault(replace(breakdown, message=message, fix=fix))
    winners = set(np.unique(space.winners).tolist())
    if space.game.players == 1:
        if space.scores is not None and len(winners) < 2:
            return "score", space.scores[0].astype(np.float64)
        return "win", (space.winners == FIRST).astype(np.float64)
    has_winner = bool(winners & {FIRST, SECOND})
    if space.scores is not None and space.scores.any():
        first, second = space.scores
        totals = np.unique(first + second).tolist()
        if totals == [0] or (len(totals) == 1 and not has_winner):
            return "score", (first - second) / 2
        if not has_winner:
            raise unsolvable(
                f"the game is not zero-sum. Nobody wins alone, and the two scores can add up to "
                f"{totals[0]} or to {totals[-1]}."
            )
    if {NOBODY, BOTH} <= winners:
        raise unsolvable("the game is not zero-sum. The players can both win, and they can both fail to.")
    return "win", (space.winners == FIRST).astype(np.float64) - (space.winners == SECOND)
