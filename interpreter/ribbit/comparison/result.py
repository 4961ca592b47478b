"""What `compare` found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ribbit.errors import Diagnostic, as_data
from ribbit.game.game import Game
from ribbit.simulation import Interval
from ribbit.solving.result import finite


@dataclass(frozen=True, kw_only=True)
class Column:
    """One of the games, and how it was measured."""

    label: str
    game: Game
    method: str  # "exact" or "sampled"
    bots: tuple[str, ...]  # by seat; for exact figures, "random" or "best"
    faults: tuple[Diagnostic, ...]  # dead ends and faults that were met
    states: int | None = None  # if exact
    games: int | None = None  # if sampled
    max_moves: int | None = None  # likewise
    lengths: Mapping[int, int] = field(default_factory=dict, repr=False)  # likewise: moves -> finished games


@dataclass(frozen=True)
class Figure:
    value: float
    interval: Interval | None = None  # None if exact
    change: float | None = None  # from the first column; None where that has no finite figure
    within_noise: bool = False  # sampling alone could well give this change


@dataclass(frozen=True)
class Row:
    group: str  # one of figures.GROUPS
    name: str  # a seat's number, or the name of an ending, a phase, an action or a measure
    figures: tuple[Figure | None, ...]  # by column; None where a game has no such thing

    @property
    def is_share(self) -> bool:
        shares = ("skill", "seats", "outcomes", "endings", "moves", "measured_shares")
        return self.group in shares or (self.group, self.name) == ("play", "forced")


@dataclass(frozen=True)
class Comparison:
    """The first column is the base. Shares are of all games, finished or not."""

    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    seed: int | None  # None if nothing was sampled
    after: int | None = None  # how many moves of a record were made first
    ladder: tuple[str, ...] = ()  # the bots that the conclusions were tried with
    warnings: tuple[str, ...] = ()  # each a conclusion that changes with the bot

    def row(self, group: str, name: str | int) -> Row:
        """Such as `row("seats", 1)` or `row("play", "mean_length")`."""
        return {(row.group, row.name): row for row in self.rows}[group, str(name)]

    def as_data(self) -> dict[str, object]:
        """What `--json` prints."""
        apart = ("game", "lengths")
        return {
            **{name: getattr(self, name) for name in ("seed", "after", "ladder", "warnings")},
            "columns": [
                {
                    **{name: value for name, value in vars(column).items() if name not in apart},
                    "faults": [as_data(fault) for fault in column.faults],
                    "players": column.game.players,
                    "variants": column.game.variants,
                    "options": dict(column.game.options),
                }
                for column in self.columns
            ],
            "rows": [
                {
                    **vars(row),
                    "figures": [each and {**vars(each), "value": finite(each.value)} for each in row.figures],
                }
                for row in self.rows
            ],
        }
