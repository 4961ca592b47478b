"""A comparison, as a presentation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ribbit.comparison import Column, Comparison, Figure, Row
from ribbit.display.results import words
from ribbit.display.results.odds import PLACES, SHARE_PLACES
from ribbit.display.results.presentation import CHANGE, Bar, Bars, Datum, Lengths, Presentation, Section
from ribbit.game.titles import particulars
from ribbit.phrases import counted

NOISE = "noise"
_SHARES = "For a condition, how often it holds; for a player, how often that player wins."
# Each table's title, the groups of its rows and what its plot measures.
_TABLES = (
    ("Wins of one seat", ("skill",), "share of games"),
    ("Winner", ("seats", "outcomes"), "share of games"),
    ("Ending", ("endings",), "share of games"),
    ("Mean score", ("scores",), "mean score"),
    ("Wins after the move", ("moves",), "share of games"),
    ("Value of the move", ("move_values",), "value for its seat"),
    ("Measured mean", ("measures",), "mean"),
    ("Measured share", ("measured_shares",), "share of finished games"),
    ("Play", ("play",), ""),
    ("Phase visits a game", ("mean_visits",), "visits a game"),
    ("Action uses a game", ("mean_uses",), "uses a game"),
)
_NAMES = {
    "draws": "nobody",
    "broken": "dead end or fault",
    "value": "value for seat 1",
    "mean_length": "mean moves",
    "forced": "forced moves",
}


def present_comparison(found: Comparison, ascii: bool = False) -> Presentation:
    sign = "+/-" if ascii else "±"
    columns, base = found.columns, found.columns[0].game
    shared = [each for each in particulars(base) if all(each in particulars(c.game) for c in columns)]
    title = f"{base.title} with {', '.join(shared)}" if shared else base.title
    if all(column.game.players == base.players for column in columns):
        title += f", {counted(base.players, 'player')}"
    notes = [f"Each change is from {columns[0].label}; for a share it is in percentage points."]
    if found.seed is not None:
        notes[0] += (
            f" {sign} gives a 95% interval. A change marked {NOISE} is no more than sampling alone could"
            " give; more --games may settle it."
        )
    if found.ladder:
        steady = f"No conclusion was seen to change with the bot, among {', '.join(found.ladder)}."
        notes += [f"Warning: {warning}" for warning in found.warnings] or [steady]
    return Presentation(
        title,
        [
            *(f"{column.label}: {_method(column, found.seed)}" for column in columns),
            *words.after_record(found.after),
        ],
        list(_tables(found, sign)),
        {column.label: column.game for column in columns},
        notes,
        list(dict.fromkeys(fault for column in columns for fault in column.faults)),
    )


def _method(column: Column, seed: int | None) -> str:
    if column.games:
        return f"sampled, {column.games:,} games with {words.played_by(column.bots)}, seed {seed}."
    return f"exact, with {column.bots[0]} play, from all {counted(column.states or 0, 'state')}."


def _tables(found: Comparison, sign: str) -> Iterator[Section]:
    columns = found.columns
    headers = (columns[0].label, *(text for column in columns[1:] for text in (column.label, CHANGE)))
    even = words.share(1 / columns[0].game.players, 0)
    skill = f"The bot takes each seat in turn, and the weaker one the rest. An even share is {even}."
    for title, groups, axis in _TABLES:
        rows = [row for row in found.rows if row.group in groups and _worth_showing(row)]
        names = [_name(row, columns) for row in rows]
        plot: Bars | Lengths | None = None
        if axis and any(math.isfinite(figure.value) for row in rows for figure in row.figures if figure):
            series = {c.label: [_bar(row.figures[at]) for row in rows] for at, c in enumerate(columns)}
            plot = Bars(axis, names, series, rows[0].is_share) if len(rows) > 1 else None
        elif not axis and all(column.lengths for column in columns):
            plot = Lengths({column.label: column.lengths for column in columns})
        cells = [[*_cells(row, columns, sign)] for row in rows]
        kept = [at for at, header in enumerate(headers) if header != CHANGE or "skill" not in groups]
        yield Section(
            title,
            tuple(headers[at] for at in kept),
            [(name, [each[at] for at in kept]) for name, each in zip(names, cells, strict=True)],
            plot,
            {"mean_visits": words.VISITS, "skill": skill, "measured_shares": _SHARES}.get(groups[0], ""),
        )


def _worth_showing(row: Row) -> bool:
    optional = row.group == "outcomes" or (row.group == "play" and row.name != "value")
    return not optional or any(figure and figure.value for figure in row.figures)


def _name(row: Row, columns: Sequence[Column]) -> str:
    if row.group in ("seats", "scores"):
        return f"seat {row.name}"
    if (row.group, row.name) == ("outcomes", "unfinished"):
        kinds = (
            f"cut off at {column.max_moves:,} moves" if column.games else "never ends"
            for column, figure in zip(columns, row.figures, strict=True)
            if figure and figure.value
        )
        return ", or ".join(dict.fromkeys(kinds))
    return _NAMES[row.name] if row.group in ("outcomes", "play") else row.name


def _bar(figure: Figure | None) -> Bar | None:
    return Bar(figure.value, figure.interval) if figure and math.isfinite(figure.value) else None


def _cells(row: Row, columns: Sequence[Column], sign: str) -> Iterator[Datum]:
    fewest = min((column.games for column in columns if column.games), default=0)
    scale, base = 100 if row.is_share else 1, row.figures[0]

    def places(*figures: Figure | None) -> int:
        if row.is_share:
            return words.share_places(fewest) if fewest else SHARE_PLACES
        return (
            min((words.places_for(each.value) for each in figures if each), default=0) if fewest else PLACES
        )

    for at, figure in enumerate(row.figures):
        yield _figure(row, figure, scale, places(figure), sign) if figure else Datum("-", "faint")
        if at:
            yield _change(figure, scale, places(figure, base))


def _figure(row: Row, figure: Figure, scale: int, places: int, sign: str) -> Datum:
    signed = row.group in ("scores", "move_values") or (row.group, row.name) == ("play", "value")
    text = words.share(figure.value, places) if row.is_share else words.number(figure.value, places, signed)
    if not figure.interval:
        return Datum(text)
    reach = scale * max(figure.interval.high - figure.value, figure.value - figure.interval.low)
    return Datum(f"{text} {sign} {math.ceil(reach * 10**places) / 10**places:,.{places}f}")


def _change(figure: Figure | None, scale: int, places: int) -> Datum:
    if figure is None or figure.change is None:
        return Datum("")
    if not figure.change:
        return Datum("none", "faint")
    change = scale * figure.change
    text = words.number(change, places, True) if round(change, places) else f"{change:+.1g}"
    return Datum(f"{NOISE} ({text})", "faint") if figure.within_noise else Datum(text, "strong")
