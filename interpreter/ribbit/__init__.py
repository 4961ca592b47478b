"""Ribbit plays, checks and measures tabletop games that are written as data.

The public API is what this module exports, with the members that docs/python.md describes.
"""

TYPE_CHECKING = False  # not typing's: until the command's main() runs, Ctrl-C gives a traceback
if TYPE_CHECKING:
    from ribbit.bots.seating import make_bot
    from ribbit.checks.check import check
    from ribbit.checks.reach import reach
    from ribbit.comparison.run import compare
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
    from ribbit.simulation.run import simulate
    from ribbit.solving.run import odds

# Each name is imported on first use, so that nothing waits for what it does not need. The rest are errors.
_HOMES = {
    "Game": "game.game",
    "load": "game.game",
    "Graph": "game.graph",
    "Move": "game.move",
    "Record": "game.record",
    "Outcome": "game.state",
    "State": "game.state",
    "View": "game.view",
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
        from importlib import import_module

        if name == "errors":
            return import_module("ribbit.errors")
        if name not in __all__:
            raise AttributeError(f"module 'ribbit' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"ribbit.{_HOMES.get(name, 'errors')}"), name)
        return globals()[name]
