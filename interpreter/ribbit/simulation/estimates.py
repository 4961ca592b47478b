"""From counts to shares, means and their intervals."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Mapping
from statistics import NormalDist

from ribbit.simulation.result import CONFIDENCE, PERCENTILES, Interval

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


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
