"""Figures and bots, in words. A figure that is not 0 or 100% is never rounded to look so."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ribbit.phrases import counted
from ribbit.seats import with_seats
from ribbit.simulation import Interval

SPECK = 1e-10  # a chance that is nearer than this to 1 differs only by rounding
ENDLESS = "infinite"
INTERVAL = "95% interval"
VISITS = "A phase that goes round the players counts once a round. Moves leave out rolls and deals."


def share(value: float, places: int) -> str:
    step = 10.0**-places
    if 0 < value < step / 200:
        return f"<{step:.{places}f}%"
    if SPECK < 1 - value < step / 200:
        return f">{100 - step:.{places}f}%"
    return f"{100 * value:.{places}f}%"


def number(value: float, places: int, signed: bool = False) -> str:
    if math.isinf(value):
        return ENDLESS
    if not signed and 0 < value < 10.0**-places / 2:
        return f"<{10.0**-places:.{places}f}"
    return f"{value:{'+' if signed and round(value, places) else ''}z,.{places}f}"


def places_for(value: float) -> int:
    """About three digits of a sampled mean."""
    return 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0


def share_range(interval: Interval, places: int) -> str:
    return f"{100 * interval.low:.{places}f} to {100 * interval.high:.{places}f}%"


def number_range(interval: Interval, places: int) -> str:
    return f"{interval.low:z,.{places}f} to {interval.high:z,.{places}f}"


def share_places(games: int) -> int:
    return 1 if games < 100_000 else 2


def after_record(moves: int | None) -> list[str]:
    return [] if moves is None else [f"Play goes on from a record, after {counted(moves, 'move')}."]


def played_by(bots: Sequence[str]) -> str:
    if len(set(bots)) == 1:
        return f"the {bots[0]} bot{' in every seat' if len(bots) > 1 else ''}"
    return ", ".join(f"{bot} in seat {seat}" for seat, bot in with_seats(bots))
