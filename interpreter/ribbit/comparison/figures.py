"""The same figures from exact odds and from sampled games, lined up, with each change judged."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ribbit.comparison.result import Figure, Row
from ribbit.game.study import Measured, MoveValue, Range
from ribbit.seats import seat_at, with_seats
from ribbit.simulation import Interval, Simulation
from ribbit.simulation.estimates import mean_interval, share_interval
from ribbit.simulation.result import CONFIDENCE
from ribbit.solving import Odds

Key = tuple[str, str]  # a row's group and name
Figures = dict[Key, Figure]
UNSEEN = 3  # something that n games never showed may still happen about this many times in n
ROUNDING = 1e-9  # exact figures that differ by less are the same
GROUPS = (
    *("skill", "seats", "outcomes", "endings", "scores", "moves", "move_values"),
    *("measures", "measured_shares", "play", "mean_visits", "mean_uses"),
)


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
    } | own_figures(odds.measures, odds.move_values)


def own_figures(measures: Mapping[str, Measured], moves: Sequence[MoveValue]) -> Figures:
    """Of a designer's measures, and of the moves where a record stands."""

    def figure(value: float, interval: Range | None) -> Figure:
        return Figure(value, interval and Interval(*interval))

    figures = {
        ("moves" if each.played is None else "move_values", f"seat {each.seat}: {each.move}"): figure(
            each.value, each.interval
        )
        for each in moves
    }
    for name, found in measures.items():
        if found.mean is not None and (found.interval or not any(each.interval for each in found.values)):
            figures["measures" if found.kind == "number" else "measured_shares", name] = figure(
                found.mean, found.interval
            )
        for each in found.values:
            if found.kind == "flag" and each.value:
                for seat_index, share in enumerate(each.seats or ()):
                    interval = each.seat_intervals and each.seat_intervals[seat_index]
                    figures["measured_shares", f"{name}: then seat {seat_at(seat_index)} wins"] = figure(
                        share, interval or None
                    )
            elif isinstance(each.value, str):
                figures["measured_shares", f"{name}: {each.value}"] = figure(each.share, each.interval)
    return figures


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
    return {str(seat): value for seat, value in with_seats(values)}


def _counts(batch: Simulation) -> Iterator[tuple[Key, float]]:
    yield from ((("seats", str(seat)), share * batch.finished) for seat, share in with_seats(batch.seats))
    yield ("outcomes", "draws"), batch.draws * batch.finished
    yield ("outcomes", "unfinished"), batch.cut_off
    yield ("outcomes", "broken"), batch.broken
    yield from ((("endings", name), share * batch.finished) for name, share in batch.endings.items())


def _means(batch: Simulation) -> Iterator[tuple[Key, float, int]]:
    yield from (
        (("scores", str(seat)), mean, batch.finished) for seat, mean in with_seats(batch.scores or ())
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
