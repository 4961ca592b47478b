"""The same figures from exact odds and from sampled games, lined up, with each change judged.

With several bots, also which conclusions change with the bot that plays.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ribbit.comparison.result import Figure, Row
from ribbit.game.study import Bounds, Measured, MoveValue
from ribbit.seats import seat_at, with_seats
from ribbit.simulation import Interval, Simulation
from ribbit.simulation.result import CONFIDENCE, mean_interval, share_interval
from ribbit.solving import Odds

Key = tuple[str, str]  # a row's group and name
Figures = dict[Key, Figure]
UNSEEN = 3  # something that n games never showed may still happen about this many times in n
ROUNDING = 1e-9  # exact figures that differ by less are the same
GROUPS = (
    *("skill", "seats", "outcomes", "endings", "scores", "moves", "move_values"),
    *("measures", "measured_shares", "play", "mean_visits", "mean_uses"),
)
LADDER = ("random", "action", "greedy", "search:100", "search:1000")
MARGIN = 0.01  # a share that leads by less is level
_MATTERS = {
    "seats": "seat {}'s share of wins",
    "endings": "the share of games that end in {}",
    "measures": "{}",
    "measured_shares": "{}",
}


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

    def figure(value: float, interval: Bounds | None) -> Figure:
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


def changing_leaders(by_bot: Mapping[str, Figures], label: str = "") -> Iterator[str]:
    """Within one game: the seat that is favoured, and the commonest ending."""
    for group, what, name in (
        ("seats", "The favoured seat", "seat {}"),
        ("endings", "The commonest ending", "{}"),
    ):
        leaders = {bot: _leader(figures, group) for bot, figures in by_bot.items()}
        if any(
            leaders[one] != leaders[other] and _direction(by_bot[one].get(key), by_bot[other].get(key))
            for one, other in itertools.permutations(by_bot, 2)
            for key in [(group, leaders[one])]
        ):
            said = {bot: name.format(leader) if leader else "none clearly" for bot, leader in leaders.items()}
            yield f"{what}{label and f' in {label}'} depends on the bot: {_by_bot(said)}."


def changing_effects(base: Mapping[str, Figures], other: Mapping[str, Figures], label: str) -> Iterator[str]:
    """Between two games, each by bot: figures that go up with one bot and down with another."""
    for key in dict.fromkeys(key for figures in base.values() for key in figures):
        what = "the length of a game" if key == ("play", "mean_length") else _MATTERS.get(key[0])
        directions = {bot: _direction(other[bot].get(key), base[bot].get(key)) for bot in base}
        if what and {1, -1} <= set(directions.values()):
            said = {bot: "up" if sign > 0 else "down" for bot, sign in directions.items() if sign}
            yield f"What {label} does to {what.format(key[1])} depends on the bot: {_by_bot(said)}."


def _direction(figure: Figure | None, base: Figure | None) -> int:
    found = judged(figure, base)
    return 0 if not found or not found.change or found.within_noise else 1 if found.change > 0 else -1


def _leader(figures: Figures, group: str) -> str:
    """The name whose share is above all the others', beyond their intervals; or "" for none."""
    spans = {
        name: each.interval or (each.value, each.value)
        for (kind, name), each in figures.items()
        if kind == group
    }
    ahead = (
        name
        for name, (low, _) in spans.items()
        if all(low > high + MARGIN for other, (_, high) in spans.items() if other != name)
    )
    return next(ahead, "")


def _by_bot(said: Mapping[str, str]) -> str:
    def listed(bots: Sequence[str]) -> str:
        return " and ".join(filter(None, [", ".join(bots[:-1]), bots[-1]]))

    return "; ".join(
        f"{words} with {listed([bot for bot in said if said[bot] == words])}"
        for words in dict.fromkeys(said.values())
    )
