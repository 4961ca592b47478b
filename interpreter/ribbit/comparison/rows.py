"""Line figures up, and judge each change from the first column."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ribbit.comparison.measures import Figures
from ribbit.comparison.result import Figure, Row

GROUPS = ("seats", "outcomes", "endings", "scores", "play", "mean_visits", "mean_uses")
ROUNDING = 1e-9  # exact figures that differ by less are the same


def line_up(columns: Sequence[Figures]) -> tuple[Row, ...]:
    keys = sorted(
        dict.fromkeys(key for figures in columns for key in figures), key=lambda k: GROUPS.index(k[0])
    )
    base, *others = columns
    return tuple(
        Row(*key, (base.get(key), *(judged(other.get(key), base.get(key)) for other in others)))
        for key in keys
    )


def judged(figure: Figure | None, base: Figure | None) -> Figure | None:
    """The change is noise if its interval holds zero. That is built from the two intervals (Newcombe)."""
    if figure is None or base is None or math.inf in (figure.value, base.value):
        return figure
    change = figure.value - base.value
    if abs(change) <= ROUNDING * max(1, abs(base.value)):
        change = 0.0
    if figure.interval is None and base.interval is None:
        return replace(figure, change=change)
    lower, higher = sorted((figure, base), key=lambda each: each.value)
    reach = math.hypot(
        lower.interval.high - lower.value if lower.interval else 0,
        higher.value - higher.interval.low if higher.interval else 0,
    )
    return replace(figure, change=change, within_noise=abs(change) <= reach)
