"""A simulation, as a presentation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import PurePath

from ribbit.comparison.figures import action_uses
from ribbit.display.results import words
from ribbit.display.results.measures import measure_tables, move_table
from ribbit.display.results.presentation import Bar, Bars, Datum, Lengths, Presentation, Section
from ribbit.display.results.words import INTERVAL
from ribbit.game import titles
from ribbit.phrases import counted
from ribbit.seats import all_seats
from ribbit.simulation import Interval, Simulation

_PERCENTILES = {0: "shortest", 50: "median", 100: "longest"}
_USES = {"branch": "Branch run", "condition": "Move ruled out by"}


def present_simulation(found: Simulation) -> Presentation:
    games = counted(found.games, "game")
    method = [
        f"Sampled: {games} with {words.played_by(found.bots)}, seed {found.seed}.",
        f"{counted(found.moves, 'move')} in {found.seconds:.2f} s on the {found.engine} engine.",
        *words.after_record(found.after),
    ]
    if found.interrupted:
        method.append("The run was interrupted, and these are the games that it had played.")
    if found.finished < found.games:
        apart = [
            f"{found.cut_off:,} cut off at the cap of {found.max_moves:,} moves" if found.cut_off else "",
            f"{found.broken:,} stopped by a dead end or a fault" if found.broken else "",
        ]
        method.append(
            f"Left out of wins, endings and lengths: {' and '.join(filter(None, apart))}. "
            f"That leaves {found.finished:,}."
        )
    tables = [*(_outcomes(found) if found.finished else ()), *_use(found)]
    return Presentation(titles.title(found.game), method, tables, {"": found.game}, faults=found.faults)


def _outcomes(found: Simulation) -> Iterator[Section]:
    places = words.share_places(found.finished)
    seats = [f"seat {seat}" for seat in all_seats(found.game.players)]
    wins = dict(zip(seats, zip(found.seats, found.seat_intervals, strict=True), strict=True))
    even = sum(found.seats) / len(seats) if len(seats) > 1 else None
    yield _shares(
        "Winner", wins | ({"nobody": (found.draws, found.draw_interval)} if found.draws else {}), places, even
    )
    yield _shares(
        "Ending", {name: (each, found.ending_intervals[name]) for name, each in found.endings.items()}, places
    )
    scores = zip(seats, found.scores or (), found.score_intervals or (), strict=False)
    yield Section(
        "Score",
        ("mean", INTERVAL),
        [
            (seat, [Datum(words.number(mean, 3, True)), Datum(words.number_range(span, 3), "faint")])
            for seat, mean, span in scores
        ],
    )
    yield move_table(found.move_values, places)
    yield from measure_tables(found.measures, places, sampled=True)
    if found.moves:
        places, span = words.places_for(found.mean_length), found.length_interval
        mean = [
            Datum(words.number(found.mean_length, places)),
            Datum(words.number_range(span, places) if span else "", "faint"),
        ]
        ranks = [
            (_PERCENTILES.get(percent, f"{percent}% take at most"), [Datum(f"{moves:,}"), Datum("")])
            for percent, moves in found.percentiles.items()
        ]
        yield Section("Length", ("moves", INTERVAL), [("mean", mean), *ranks], Lengths({"": found.lengths}))


def _shares(
    title: str, shares: Mapping[str, tuple[float, Interval]], places: int, even: float | None = None
) -> Section:
    rows = [
        (name, [Datum(words.share(share, places)), Datum(words.share_range(span, places), "faint")])
        for name, (share, span) in shares.items()
    ]
    bars = Bars(
        "share of finished games", list(shares), {"": [Bar(*each) for each in shares.values()]}, True, even
    )
    return Section(title, ("share", INTERVAL), rows, bars if len(rows) > 1 else None)


def _use(found: Simulation) -> Iterator[Section]:
    if found.moves:
        yield Section("Play", ("share",), [("forced moves", [Datum(words.share(found.forced, 1))])])
    for title, what, means, note in (
        ("Phase", "visits", found.mean_visits, words.VISITS),
        ("Action", "uses", action_uses(found), ""),
    ):
        bars = Bars(f"{what} a game", list(means), {"": [*map(Bar, means.values())]})
        yield Section(
            title, (bars.axis,), [(name, [_mean(mean)]) for name, mean in means.items()], bars, note
        )
    others = [
        (f"{use.rule} ({PurePath(use.place.file).name}, line {use.place.line})", use)
        for use in found.rule_use
        if use.kind in _USES
    ]
    for kind, title in _USES.items():
        rows = [(name, [_mean(use.per_game)]) for name, use in others if use.kind == kind]
        yield Section(title, ("times a game",), rows, detail=True)
    unused = dict.fromkeys(name for name, use in others if not use.per_game)
    yield Section("Never came into play", (), [(name, []) for name in unused if found.games])


def _mean(mean: float) -> Datum:
    return Datum(words.number(mean, words.places_for(mean)))
