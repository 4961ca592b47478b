"""Ribbit plays, checks and measures tabletop games that are written as data.

The public API is what this module exports, with the members that docs/python.md describes.
"""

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
)
from ribbit.game.game import Game, load
from ribbit.game.graph import Graph
from ribbit.game.move import Move
from ribbit.game.record import Record
from ribbit.game.state import Outcome, State
from ribbit.game.view import View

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
    "View",
    "load",
]
