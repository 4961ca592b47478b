"""The same figures from exact odds and from sampled games."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from ribbit.comparison.result import Figure
from ribbit.simulation import Interval, Simulation
from ribbit.simulation.estimates import mean_interval, share_interval
from ribbit.simulation.result import CONFIDENCE
from ribbit.solving import Odds

Key = tuple[str, str]  # a row's group and name
Figures = dict[Key, Figure]
UNSEEN = 3  # something that n games never showed may still happen about this many times in n


def exact_figures(odds: Odds) -> Figures:
    groups: dict[str, dict[str, float | None]] = {
        "seats": _by_seat(odds.seats),
        "outcomes": {"draws": odds.draws, "unfinished": odds.never_ends, "broken": odds.broken},
        "endings": {**odds.endings},
        "scores": _by_seat(odds.scores or ()),
        "play": {
            "value": odds.best.value if odds.best else None,
            "mean_length": odds.mean_length,
            "forced": odds.forced,
        },
        "mean_visits": {**odds.mean_visits},
        "mean_uses": {**odds.mean_uses},
    }
    return {
        (group, name): Figure(value)
        for group, values in groups.items()
        for name, value in values.items()
        if value is not None
    }


def sampled_figures(batches: Sequence[Simulation]) -> Figures:
    """A simulation does not keep how much its means vary from game to game. Batches of games show that."""
    games = sum(batch.games for batch in batches)
    counts: dict[Key, float] = {}
    means: dict[Key, list[tuple[float, int]]] = {}
    for batch in batches:
        for key, count in _counts(batch):
            counts[key] = counts.get(key, 0) + count
        for key, mean, weight in _means(batch):
            means.setdefault(key, []).append((mean, weight))
    figures = {}
    for key, count in counts.items():
        share = min(count / games, 1)
        figures[key] = Figure(share, share_interval(share, games))
    lengths = all_lengths(batches)
    finished, total, squares = (sum(moves**power * n for moves, n in lengths.items()) for power in range(3))
    if finished > 1:
        figures["play", "mean_length"] = Figure(total / finished, mean_interval(total, squares, finished))
    return figures | {
        key: _batch_mean(each, key[0] == "scores") for key, each in means.items() if len(each) > 1
    }


def all_lengths(batches: Sequence[Simulation]) -> dict[int, int]:
    return dict(sorted(sum((Counter(batch.lengths) for batch in batches), Counter()).items()))


def _by_seat(values: Sequence[float]) -> dict[str, float | None]:
    return {str(seat): value for seat, value in enumerate(values, 1)}


def _counts(batch: Simulation) -> Iterator[tuple[Key, float]]:
    yield from ((("seats", str(seat)), share * batch.finished) for seat, share in enumerate(batch.seats, 1))
    yield ("outcomes", "draws"), batch.draws * batch.finished
    yield ("outcomes", "unfinished"), batch.cut_off
    yield ("outcomes", "broken"), batch.broken
    yield from ((("endings", name), share * batch.finished) for name, share in batch.endings.items())


def _means(batch: Simulation) -> Iterator[tuple[Key, float, int]]:
    yield from (
        (("scores", str(seat)), mean, batch.finished) for seat, mean in enumerate(batch.scores or (), 1)
    )
    yield ("play", "forced"), batch.forced, batch.moves or 1
    yield from ((("mean_visits", name), mean, batch.games) for name, mean in batch.mean_visits.items())
    yield from ((("mean_uses", name), mean, batch.games) for name, mean in action_uses(batch).items())


def action_uses(simulation: Simulation) -> dict[str, float]:
    uses = dict.fromkeys(simulation.game.rules.actions, 0.0)
    for use in simulation.rule_use:
        if use.kind == "action":
            uses[use.rule.removeprefix("actions.")] += use.per_game
    return uses


def _batch_mean(batches: Sequence[tuple[float, int]], signed: bool) -> Figure:
    """Student's interval, for means that each have a weight."""
    from scipy.special import stdtrit

    count, total = len(batches), sum(weight for _, weight in batches)
    mean = math.fsum(each * weight for each, weight in batches) / total
    spread = math.hypot(*((each - mean) * weight / total for each, weight in batches))
    reach = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * spread * math.sqrt(count / (count - 1))
    reach = max(reach, UNSEEN / total)
    return Figure(mean, Interval(mean - reach if signed else max(mean - reach, 0), mean + reach))
