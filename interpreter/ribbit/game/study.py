"""A game made ready for `odds`, `simulate` and `compare`: with its measures, and where play begins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ribbit.automaton.machine import Rest, Routine
from ribbit.engines.interface import Gauge, Keep
from ribbit.errors import Diagnostic, Place, SpecError, nearest, spec_error
from ribbit.game import arguments, words
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.state import State
from ribbit.resolver import questions
from ribbit.seats import seats_in
from ribbit.source import nodes
from ribbit.syntax.reading import read_measure
from ribbit.syntax.rules import TAKES
from ribbit.typed.rules import Measure

Bounds = tuple[float, float]
Ends = Mapping[
    tuple[int | None, int], float
]  # finished games, or their chance, by reading and set of winners

_KEYS = (*TAKES, "when", "at", "name")
_KEEPS = {
    "final": Keep.LAST,
    "first": Keep.FIRST,
    "last": Keep.LAST,
    "largest": Keep.LARGEST,
    "smallest": Keep.SMALLEST,
    "times": Keep.SUM,
    "ever": Keep.LARGEST,
}


@dataclass(frozen=True)
class MeasuredValue:
    """The finished games in which a measure had one value. Only sampled figures have intervals."""

    value: bool | int | str | None  # a player is a seat, and None stands for no value
    share: float
    seats: tuple[float, ...] | None  # shares of wins in those games; None if they are too rare to tell
    interval: Bounds | None = None
    seat_intervals: tuple[Bounds, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Measured:
    """What a measure came to in the games that finished. Only sampled figures have intervals."""

    kind: str  # number, flag, player, card, space, word and so on
    text: str
    taken: float  # the share of those games in which it had a value
    # Over the games in which it had one: of a number, its mean; of a flag, how often it held; of a player,
    # how often that player won. None for other kinds.
    mean: float | None
    interval: Bounds | None = None
    values: tuple[MeasuredValue, ...] = field(repr=False)  # in order; none for the exact mean of `times`


@dataclass(frozen=True)
class MoveValue:
    """What a legal move is worth to the seat that makes it, where a record stands."""

    seat: int
    move: str
    value: float  # its chance of winning; with best play, the game's value as that seat sees it
    interval: Bounds | None = None  # if sampled
    played: float | None = None  # how often best play makes it


class Study:
    """`game` is compiled with all that the measures read, so its states can differ from those of `given`."""

    def __init__(
        self, given: Game, measures: Iterable[str] | str | None = None, start: Record | None = None
    ) -> None:
        arguments.require("game", given, Game)
        if start is not None and not isinstance(start, Record):
            raise arguments.refusal("start", start, "Give a Record, from `ribbit.Record.read`.")
        listed = [measures] if isinstance(measures, str) else () if measures is None else measures
        self.texts = tuple(listed) if isinstance(listed, Iterable) else (listed,)
        if isinstance(measures, Mapping) or not all(isinstance(text, str) for text in self.texts):
            raise arguments.refusal(
                "measures", measures, 'Give a list of texts, like ["largest: count(pile)"].'
            )
        self.given, found = given, dict(given.ruleset.measures)
        for text in self.texts:
            measure = _typed(given, text)
            if found.setdefault(measure.name, measure) is not measure:
                fix = "Give one of them another `name: ...`."
                raise spec_error(
                    "bad-measure", f"Two measures are called `{measure.name}`.", measure.place, fix
                )
        self.measures = tuple(found.values())
        asked = [part for each in self.measures for part in (each.value, each.when) if part]
        self.game = given.asking(asked) if asked else given
        routines = iter(self.game.questions)
        self.gauges = tuple(
            Gauge(
                next(routines), _KEEPS[each.take], self._points(each), next(routines) if each.when else None
            )
            for each in self.measures
        )
        self.record = None if start is None else replace(start, game=self.game)
        if start is not None and start.game.players != given.players:
            message = f"The record has {start.game.players} seats, and this game has {given.players}."
            raise spec_error("bad-players", message, None, "Use the same number of players.")

    @cached_property
    def start(self) -> State | None:
        """None for the beginning of the game."""
        return None if self.record is None else self.record.replay()

    @property
    def after(self) -> int | None:
        """The record's number of moves."""
        return None if self.record is None else len(self.record.moves)

    @property
    def routines(self) -> tuple[Routine, ...]:
        return self.game.questions if self.measures else ()

    def _points(self, measure: Measure) -> frozenset[int]:
        automaton = self.game.automaton
        points = dict(enumerate(automaton.points))
        if measure.take == "final":
            return frozenset(at for at, point in points.items() if point.rest is Rest.OVER)
        asking = (Rest.CHOICE, Rest.CHANCE)
        phases = {
            at: automaton.phases[each.phase]
            for at, each in points.items()
            if each.rest in asking and each.phase >= 0
        }
        if measure.at and measure.at not in phases.values():
            message = f"`{measure.at}` has no positions: it has no choice, roll or deal of its own."
            fix = f"Measure at one of these: {', '.join(dict.fromkeys(phases.values()))}."
            raise spec_error("bad-measure", message, measure.place, fix)
        return frozenset(at for at in points if not measure.at or phases.get(at) == measure.at)

    def misread(self, which: int, site: int) -> SpecError:
        """That a measure broke down in a position that play came to."""
        why = self.game.fault_at(self.game.automaton.sites[site])
        message = (
            f"The measure `{self.measures[which].name}` cannot be taken in some positions. {why.message}"
        )
        fix = f"Leave those out with `when` or `at`. {why.fix}".strip()
        return SpecError(Diagnostic("bad-measure", message, why.place, fix))

    def value(self, which: int, reading: int | None) -> bool | int | str | None:
        measure = self.measures[which]
        if reading is None:
            return {"times": 0, "ever": False}.get(measure.take)
        value = words.plain(self.game.ruleset.components, self.game.value_of(self.kind(which), reading))
        assert not isinstance(value, frozenset)
        return value

    def kind(self, which: int) -> str:
        return "number" if self.measures[which].take == "times" else self.measures[which].value.type.kind

    def by_value(self, which: int, ends: Ends) -> dict[bool | int | str | None, tuple[float, list[float]]]:
        """For each value, in order: the weight of its games, and of each seat's wins in them."""
        weights: dict[bool | int | str | None, list[float]] = defaultdict(
            lambda: [0.0] * (1 + self.game.players)
        )
        zero = self.value(which, None) is not None
        for reading, winners in sorted(
            ends, key=lambda end: (end[0] is None and not zero, end[0] or 0, end[1])
        ):
            if weight := ends[reading, winners]:
                row = weights[self.value(which, reading)]
                row[0] += weight
                for seat in seats_in(winners):
                    row[seat] += weight / winners.bit_count()
        last = sorted(weights, key=lambda value: value is None)
        return {value: (weights[value][0], weights[value][1:]) for value in last}

    def measured(self, which: int, ends: Ends, rare: float = 0) -> Measured:
        """Wins are not given for a value whose games weigh no more than `rare`."""
        kind, rows = self.kind(which), self.by_value(which, ends)
        games = sum(weight for weight, _ in rows.values())
        taken = sum(weight for value, (weight, _) in rows.items() if value is not None)
        parts = [
            wins[value - 1] if kind == "player" else value * weight
            for value, (weight, wins) in rows.items()
            if isinstance(value, int) and kind in ("number", "flag", "player")
        ]
        return Measured(
            kind=kind,
            text=self.measures[which].text,
            taken=taken / (games or 1),
            mean=sum(parts) / taken if parts and taken > rare else None,
            values=tuple(
                MeasuredValue(
                    value, weight / games, tuple(win / weight for win in wins) if weight > rare else None
                )
                for value, (weight, wins) in rows.items()
            ),
        )


def _typed(game: Game, text: str) -> Measure:
    """`KEY: VALUE; KEY: VALUE`, with a spec's keys and `name`. A lone expression is `final`."""
    line = " ".join(text.splitlines())

    def place_at(start: int, offset: int = 0) -> Place:
        return Place("measure", 1, start + offset + 1, line)

    def scalar(start: int, words: str) -> nodes.Scalar:
        start += len(words) - len(words.lstrip())
        return nodes.Scalar(words.strip(), place_at(start), partial(place_at, start))

    entries: dict[str, tuple[nodes.Scalar, nodes.Scalar]] = {}
    start = 0
    for part in line.split(";"):
        head, colon, rest = part.partition(":")
        key = scalar(start, head if colon else "final")
        if key.text not in _KEYS or key.text in entries:
            message = (
                f"`{key.text}` is given twice." if key.text in entries else f"A measure has no `{key.text}`."
            )
            fix = f"Write it like `largest: VALUE; when: CONDITION`. The keys are {', '.join(_KEYS)}."
            raise spec_error(
                "bad-measure", message, key.place, nearest(key.text, set(_KEYS) - {key.text}, fix)
            )
        if part.strip():
            entries[key.text] = key, scalar(start + len(head) + 1, rest) if colon else scalar(start, part)
        start += len(part) + 1
    name = entries.pop("name")[1] if "name" in entries else scalar(0, line)
    return questions.measure(
        game.ruleset, read_measure(name, nodes.Mapping.of(list(entries.values()), name.place))
    )
