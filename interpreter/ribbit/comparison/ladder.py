"""Which conclusions of a comparison change with the bot that plays."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

from ribbit.comparison.figures import Figures, judged
from ribbit.comparison.result import Figure

LADDER = ("random", "action", "greedy", "search:100", "search:1000")
MARGIN = 0.01  # a share that leads by less is level
_MATTERS = {
    "seats": "seat {}'s share of wins",
    "endings": "the share of games that end in {}",
    "measures": "{}",
    "measured_shares": "{}",
}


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
