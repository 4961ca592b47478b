"""What a simulation found, and how counts become shares, means and their intervals."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from statistics import NormalDist
from typing import NamedTuple

from ribbit.errors import Diagnostic, Place, as_data
from ribbit.game.game import Game
from ribbit.game.study import Measured, MoveValue

CONFIDENCE = 0.95
PERCENTILES = (0, 5, 25, 50, 75, 95, 100)
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Interval(NamedTuple):
    """A 95% confidence interval."""

    low: float
    high: float


@dataclass(frozen=True)
class RuleUse:
    kind: str  # an "action" was taken, a "branch" was run, or a "condition" ruled a move out
    rule: str  # as a variant would name it, such as "actions.bid"; its branches differ in their place
    place: Place
    per_game: float


class PlayedGame(NamedTuple):
    """Only one that finished has more than its number and `status`."""

    number: int  # from 1
    status: str  # "finished", "cut off" or "broken"
    ending: str | None = None
    winners: tuple[int, ...] = ()
    moves: int | None = None
    scores: tuple[int, ...] = ()
    measures: tuple[bool | int | str | None, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """`games == finished + cut_off + broken`. A joint move is one move, and what chance does is none."""

    game: Game
    bots: tuple[str, ...]  # by seat
    seed: int
    after: int | None  # how many moves of a record were made first. Figures are for the rest of each game.
    max_moves: int  # the cap, which counts what chance does too
    engine: str = field(compare=False)
    seconds: float = field(compare=False)  # without start-up, compiling and solving
    interrupted: bool  # by Ctrl-C or by `lost`; then only the first `games` of the games were played
    lost: Diagnostic | None = None  # how the workers were lost, if they were

    games: int
    finished: int
    cut_off: int
    broken: int  # ended in a dead end or a fault
    faults: tuple[Diagnostic, ...]  # why

    # Over the finished games. With none, shares and means are 0, and a share's interval is 0 to 1.
    seats: tuple[float, ...]  # shares of wins; a shared win is split evenly
    seat_intervals: tuple[Interval, ...]
    draws: float  # the share that nobody won
    draw_interval: Interval
    endings: Mapping[str, float]
    ending_intervals: Mapping[str, Interval]
    scores: tuple[float, ...] | None  # means by seat, if the spec has a `score` and two games finished
    score_intervals: tuple[Interval, ...] | None
    mean_length: float  # in moves
    length_interval: Interval | None  # of that mean, if two games finished
    percentiles: Mapping[int, int]  # of length, for each of PERCENTILES; empty if no game finished
    lengths: Mapping[int, int] = field(repr=False)  # moves -> games, in order
    measures: Mapping[str, Measured]

    # Over all the games.
    moves: int
    forced: float  # the share of a seat's decisions that had only one legal move
    mean_visits: Mapping[str, float]  # by phase
    rule_use: tuple[RuleUse, ...] = field(repr=False)
    played: tuple[PlayedGame, ...] = field(repr=False)  # only with `each_game`
    move_values: tuple[MoveValue, ...] = ()  # where a record stands; from further games, finished or not

    def as_data(self) -> dict[str, object]:
        """What `--json` prints."""
        apart = ("game", "faults", "rule_use", "lengths", "played")
        return {
            **{name: value for name, value in vars(self).items() if name not in apart},
            "lost": self.lost and as_data(self.lost),
            "faults": [as_data(fault) for fault in self.faults],
            "measures": {name: asdict(each) for name, each in self.measures.items()},
            "move_values": [asdict(each) for each in self.move_values],
            "rule_use": [{**vars(use), "place": str(use.place)} for use in self.rule_use],
        }


def share_interval(share: float, games: int) -> Interval:
    """Wilson's. Split wins vary less than whole ones, so with them it errs on the wide side."""
    if not games:
        return Interval(0.0, 1.0)
    pull = _Z * _Z / games
    middle = (share + pull / 2) / (1 + pull)
    reach = _Z * math.sqrt((share * (1 - share) + pull / 4) / games) / (1 + pull)
    return Interval(middle - reach if share > 0 else 0.0, middle + reach if share < 1 else 1.0)


def mean_interval(total: int, squares: int, games: int) -> Interval:
    """By the normal approximation, for two games or more."""
    reach = _Z * math.sqrt((squares * games - total * total) / (games - 1)) / games
    return Interval(total / games - reach, total / games + reach)


def percentiles(counts: Mapping[int, int]) -> dict[int, int]:
    """By nearest rank, so each is a value that occurred."""
    values = sorted(counts)
    ranks = list(itertools.accumulate(counts[value] for value in values))
    return {
        percent: values[bisect.bisect_left(ranks, -(-percent * ranks[-1] // 100))]
        for percent in (PERCENTILES if values else ())
    }
