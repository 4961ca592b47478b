"""A result as CSV: a row for each game of a simulation, or for each setting that was measured."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterator, Sequence

from ribbit.comparison import Comparison
from ribbit.comparison.figures import exact_figures
from ribbit.display.results import Result
from ribbit.errors import plain
from ribbit.game.game import Game
from ribbit.game.titles import title
from ribbit.seats import all_seats
from ribbit.simulation import Simulation
from ribbit.solving import Odds

Records = Iterator[Sequence[object]]
_FORMULA = tuple("=+-@＝＋－＠")  # noqa: RUF001 - some spreadsheets also take the wide forms


def as_csv(result: Result) -> Iterator[str]:
    """It begins with a byte order mark, by which Excel knows UTF-8."""
    yield "\ufeff"
    line = io.StringIO()
    writer = csv.writer(line)
    for row in _games(result) if isinstance(result, Simulation) else _settings(result):
        writer.writerow(map(_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:z.12g}" if math.isfinite(value) else "infinite"
    if isinstance(value, str):
        # A semicolon or a tab starts a new cell where the spreadsheet's language uses those.
        text = plain(" ".join(value.replace(";", ",").split()))
        return f"'{text}" if text.startswith(_FORMULA) else text
    return int(value) if isinstance(value, bool) else value


def _games(found: Simulation) -> Records:
    seats = all_seats(found.game.players)
    scored = seats if found.game.automaton.score else ()
    heads = [*(f"seat {seat} wins" for seat in seats), *(f"seat {seat} score" for seat in scored)]
    yield ["game", "status", "ending", "moves", *heads, *found.measures]
    for each in found.played:
        wins = [(seat in each.winners) / (len(each.winners) or 1) for seat in seats]
        rest = (
            [*wins, *each.scores, *each.measures]
            if each.ending
            else [None] * (len(heads) + len(found.measures))
        )
        yield [each.number, each.status, each.ending, each.moves, *rest]


def _settings(found: Odds | Comparison) -> Records:
    facts = ["setting", "players", "method", "played by", "states", "games"]
    if isinstance(found, Odds):
        figures = exact_figures(found)
        options = list(found.game.options)
        yield [*facts, *options, *(f"{group}: {name}" for group, name in figures)]
        about = title(found.game), found.game.players, "exact", found.play, found.states, None
        yield [*about, *_options(found.game, options), *(each.value for each in figures.values())]
        return
    options = list(dict.fromkeys(name for column in found.columns for name in column.game.options))
    parts = ("", " low", " high") if found.seed is not None else ("",)
    yield [*facts, *options, *(f"{row.group}: {row.name}{part}" for row in found.rows for part in parts)]
    for at, column in enumerate(found.columns):
        cells: list[object] = [column.label, column.game.players, column.method, " ".join(column.bots)]
        cells += [column.states, column.games, *_options(column.game, options)]
        for figure in (row.figures[at] for row in found.rows):
            cells += [figure and figure.value, *((figure and figure.interval) or (None, None))][: len(parts)]
        yield cells


def _options(game: Game, names: Sequence[str]) -> list[object]:
    values = map(game.options.get, names)
    return [" ".join(map(str, value)) if isinstance(value, list) else value for value in values]
