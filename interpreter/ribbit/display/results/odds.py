"""Exact odds, as a presentation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from ribbit.display.results import words
from ribbit.display.results.measures import measure_tables, move_table
from ribbit.display.results.presentation import Bar, Bars, Datum, Presentation, Section
from ribbit.game import titles
from ribbit.phrases import counted
from ribbit.seats import with_seats
from ribbit.solving import BestPlay, Odds

SHARE_PLACES, PLACES = 2, 4
CLOSE = 1e-6  # a smaller gap is as good as none
_VALUES = {
    "win": "The value is seat 1's chance of winning less seat 2's.",
    "score": "The seats play for score, and the value is half of seat 1's mean lead.",
}


def present_odds(odds: Odds) -> Presentation:
    best = "best play on both sides" if odds.game.players > 1 else "best play"
    how = best if odds.best else "every choice made at random"
    method = f"Exact odds with {how}, from all {counted(odds.states, 'state')}."
    error = f"No chance is off by {_above(odds.error)}, and no mean by {_above(odds.mean_error)}."
    return Presentation(
        titles.title(odds.game),
        [method, *words.after_record(odds.after)],
        list(_tables(odds)),
        {"": odds.game},
        [error],
        odds.faults,
    )


def _above(error: float) -> str:
    """The next power of ten, but never so fine that it would differ from one engine to the other."""
    if not math.isfinite(error):
        return "a known amount"
    places = 6 if error < 1e-6 else -math.floor(math.log10(error)) - 1
    return f"{10.0**-places:,.{max(places, 0)}f} or more"


def _tables(odds: Odds) -> Iterator[Section]:
    seats = {f"seat {seat}": chance for seat, chance in with_seats(odds.seats)}
    rest = {"nobody": odds.draws, "never ends": odds.never_ends, "dead end or fault": odds.broken}
    even = sum(odds.seats) / len(seats) if len(seats) > 1 else None
    yield _chances("Winner", seats | {name: chance for name, chance in rest.items() if chance}, even)
    yield _chances("Ending", odds.endings)
    scores = [
        (name, [Datum(words.number(s, PLACES, True))])
        for name, s in zip(seats, odds.scores or (), strict=False)
    ]
    yield Section("Score", ("mean",), scores)
    if odds.best:
        yield from _best_play(odds.best)
    yield move_table(odds.move_values, SHARE_PLACES)
    yield from measure_tables(odds.measures, SHARE_PLACES, sampled=False)
    play = []
    if odds.mean_length:
        whose = "a finished game" if odds.never_ends or odds.broken else "a game"
        play.append((f"moves in {whose}", [Datum(words.number(odds.mean_length, PLACES))]))
        if odds.forced is not None:
            play.append(("forced moves", [Datum(words.share(odds.forced, SHARE_PLACES))]))
    yield Section("Play", ("mean",), play)
    yield _means("Phase", "visits", odds.mean_visits, words.VISITS)
    yield _means("Action", "uses", odds.mean_uses)


def _chances(title: str, chances: Mapping[str, float], even: float | None = None) -> Section:
    rows = [(name, [Datum(words.share(chance, SHARE_PLACES))]) for name, chance in chances.items()]
    bars = Bars("chance", list(chances), {"": [Bar(chance) for chance in chances.values()]}, True, even)
    return Section(title, ("chance",), rows, bars if len(rows) > 1 else None)


def _means(title: str, what: str, means: Mapping[str, float], note: str = "") -> Section:
    rows = [(name, [Datum(words.number(mean, PLACES))]) for name, mean in means.items()]
    if math.inf in means.values():
        return Section(
            title,
            (f"{what} a game",),
            rows,
            note=f"Infinite: games that never end have endless {what}. {note}".strip(),
        )
    return Section(
        title,
        (f"{what} a game",),
        rows,
        Bars(f"{what} a game", list(means), {"": [*map(Bar, means.values())]}),
        note,
    )


def _best_play(best: BestPlay) -> Iterator[Section]:
    rows = [("value", [Datum(words.number(best.value, PLACES, True))])]
    for seat, gap in with_seats(best.gaps):
        cell = Datum(f"<{CLOSE:f}") if gap < CLOSE else Datum(f"{gap:f}", "strong")
        rows.append((f"gap for seat {seat}", [cell]))
    alone = "The value is the chance of winning." if best.stake == "win" else "The value is the mean score."
    meaning = _VALUES[best.stake] if len(best.gaps) > 1 else alone
    note = f"{meaning} A gap is what that seat would gain by its best reply."
    if max(best.gaps) >= CLOSE:
        note += " The true value is within the larger gap of the one shown."
    yield Section("Best play", ("",), rows, note=note)
    names = [", ".join(opening.moves) for opening in best.openings]
    yield Section(
        "Opening",
        ("value", "played"),
        [
            (
                name,
                [
                    Datum(words.number(each.value, PLACES, True), "strong" if each.played else "plain"),
                    Datum(words.share(each.played, 1) if each.played else ""),
                ],
            )
            for name, each in zip(names, best.openings, strict=True)
        ],
        Bars("value for seat 1", names, {"": [Bar(opening.value) for opening in best.openings]}),
        "Each value is seat 1's, with best play from there. Only the best openings are played: "
        "a higher value that is not played needs a mistake by the other seat.",
    )
