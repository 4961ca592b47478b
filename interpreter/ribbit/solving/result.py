"""What `odds` found."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from ribbit.errors import Diagnostic, as_data
from ribbit.game.game import Game
from ribbit.game.study import Measured, MoveValue


@dataclass(frozen=True)
class Opening:
    moves: tuple[str, ...]  # moves made at once are joined by " & "
    value: float  # for seat 1, with best play from there on
    played: float  # the chance that best play begins so


@dataclass(frozen=True)
class BestPlay:
    """A value is seat 1's chance of winning less seat 2's, or half its lead in score; alone, its score."""

    stake: str  # what the seats play for: "win" or "score"
    value: float
    gaps: tuple[float, ...]  # by seat: how much it would gain by its best reply to the other's strategy
    openings: tuple[Opening, ...] = field(repr=False)  # none if chance begins, or if there are too many
    bounds: tuple[float, float] = field(compare=False)  # the game's true value lies between these


@dataclass(frozen=True, kw_only=True)
class Odds:
    """`sum(seats) + draws`, which is also the sum of `endings`, makes 1 with `never_ends` and `broken`."""

    game: Game
    play: str  # "random" or "best"
    after: int | None  # how many moves of a record were made first. Figures are for the rest of the game.
    states: int
    transitions: int
    engine: str = field(compare=False)
    seconds: float = field(compare=False)  # without start-up and compiling

    seats: tuple[float, ...]  # chances of winning; a shared win is split evenly
    draws: float  # the game ends, and nobody wins
    endings: Mapping[str, float]
    never_ends: float
    broken: float  # a dead end or a fault
    faults: tuple[Diagnostic, ...]  # why

    # Means over the games that end, if any do.
    scores: tuple[float, ...] | None  # by seat, if the spec has a `score`
    mean_length: float | None  # in moves; a joint move is one, and what chance does is none

    # Means over all games. What goes on in a game that never ends has an infinite mean.
    mean_visits: Mapping[str, float]  # by phase
    mean_uses: Mapping[str, float]  # by action
    forced: float | None  # the share of decisions with only one legal move, unless they are endless

    best: BestPlay | None
    measures: Mapping[str, Measured]
    move_values: tuple[MoveValue, ...] = ()  # if a seat is to move where a record stands

    # No chance above is further from the truth than `error`, and no mean further than `mean_error`.
    error: float = field(compare=False)
    mean_error: float = field(compare=False)

    def as_data(self) -> dict[str, object]:
        """What `--json` prints."""
        return {
            **{name: value for name, value in vars(self).items() if name != "game"},
            "faults": [as_data(fault) for fault in self.faults],
            "mean_visits": {name: finite(mean) for name, mean in self.mean_visits.items()},
            "mean_uses": {name: finite(mean) for name, mean in self.mean_uses.items()},
            "measures": {name: asdict(each) for name, each in self.measures.items()},
            "move_values": [asdict(each) for each in self.move_values],
            "mean_error": finite(self.mean_error),
            "best": self.best and asdict(self.best),
        }


def finite(number: float | None) -> float | None:
    """JSON has no infinity."""
    return number if number is not None and math.isfinite(number) else None
