"""Any game as a PettingZoo environment or an OpenSpiel game. Each needs the extra of its name."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from ribbit.adapters.history import MAX_STEPS
from ribbit.errors import install, spec_error
from ribbit.game.game import Game

if TYPE_CHECKING:
    from ribbit.adapters.openspiel import SpielGame
    from ribbit.adapters.pettingzoo import Environment

__all__ = ["openspiel_game", "pettingzoo_env"]


def pettingzoo_env(game: Game, *, max_steps: int = MAX_STEPS, render_mode: str | None = None) -> Environment:
    """An environment in which agents act in turn. A game is cut off after `max_steps`, chance's included."""
    _require("pettingzoo", "pettingzoo", "PettingZoo")
    from ribbit.adapters.pettingzoo import Environment

    return Environment(game, max_steps, render_mode)


def openspiel_game(game: Game, *, max_steps: int = MAX_STEPS) -> SpielGame:
    """A `pyspiel.Game`. A game is cut off after `max_steps`, chance's included."""
    _require("pyspiel", "openspiel", "OpenSpiel")
    from ribbit.adapters.openspiel import SpielGame

    return SpielGame(game, max_steps)


def _require(module: str, extra: str, title: str) -> None:
    if find_spec(module) is None:
        fix = install(extra)
        raise spec_error("missing-extra", f"This needs {title}, which is not installed.", None, fix)
