"""Ribbit plays, checks and measures tabletop games that are written as data.

The public API is what this module exports, with the members that docs/python.md describes.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ribbit.errors import (
    AmbiguousMove,
    Diagnostic,
    IllegalMove,
    InvalidMove,
    MoveError,
    RecordError,
    RibbitError,
    RuleFault,
    SpecError,
    Undecided,
)
from ribbit.game.game import Game, load
from ribbit.game.graph import Graph
from ribbit.game.move import Move
from ribbit.game.record import Record
from ribbit.game.state import Outcome, State
from ribbit.game.view import View

if TYPE_CHECKING:
    from ribbit.bots.seating import make_bot
    from ribbit.checks.check import check
    from ribbit.checks.reach import reach
    from ribbit.comparison.run import compare
    from ribbit.simulation.run import simulate
    from ribbit.solving.run import odds

# Imported on first use, so that a game starts without waiting for them.
_LATE = {
    "check": "checks.check",
    "reach": "checks.reach",
    "odds": "solving.run",
    "simulate": "simulation.run",
    "compare": "comparison.run",
    "make_bot": "bots.seating",
}

__all__ = [
    "AmbiguousMove",
    "Diagnostic",
    "Game",
    "Graph",
    "IllegalMove",
    "InvalidMove",
    "Move",
    "MoveError",
    "Outcome",
    "Record",
    "RecordError",
    "RibbitError",
    "RuleFault",
    "SpecError",
    "State",
    "Undecided",
    "View",
    "check",
    "compare",
    "load",
    "make_bot",
    "odds",
    "reach",
    "simulate",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'ribbit' has no attribute {name!r}")
        return getattr(import_module(f"ribbit.{_LATE[name]}"), name)
