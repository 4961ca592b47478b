"""What the built-in bots have in common, and the two that need little more."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ribbit.errors import Diagnostic, IllegalMove, spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.view import View

if TYPE_CHECKING:
    from ribbit.solving.best import Solution

Bot = Callable[[View, random.Random], Move]


class Ready(NamedTuple):
    name: str  # with its budget spelt out, so that it plays alike on any machine
    native: bool = False


class NamedBot:
    """A bot that `make_bot` can make again from its name."""

    def __init__(self, name: str, game: Game) -> None:
        self.name, self.game = name, game

    def prepare(self) -> Ready:
        """Do now what the first choice would have to wait for."""
        return Ready(self.name)

    def choose(self, view: View, rng: random.Random) -> Move:
        raise NotImplementedError

    def __call__(self, view: View, rng: random.Random) -> Move:
        self.require_game(view.game)
        moves = view.moves()
        if not moves:
            raise IllegalMove(
                Diagnostic("illegal-move", "A bot was asked to move, but its seat has no move.")
            )
        return moves[0] if len(moves) == 1 else self.choose(view, rng)

    def require_game(self, game: Game) -> None:
        if game != self.game:
            fix = "Make a bot for each game that you load."
            raise spec_error("wrong-game", f"This `{self.name}` bot was made for other rules.", None, fix)

    def __repr__(self) -> str:
        return f"<Bot {self.name} for {self.game.title}>"


class RandomBot(NamedBot):
    def choose(self, view: View, rng: random.Random) -> Move:
        return rng.choice(view.moves())


class PerfectBot(NamedBot):
    """A game that is plainly of the wrong kind is refused at once, not in the middle of play."""

    def __init__(self, name: str, game: Game, engine: str | None) -> None:
        from ribbit.solving.secrets import glance_for_secrets
        from ribbit.solving.stakes import require_one_or_two

        super().__init__(name, game)
        require_one_or_two(game)
        glance_for_secrets(game)
        self._engine = engine

    @cached_property
    def _solution(self) -> Solution:
        from ribbit.solving.allowance import Allowance
        from ribbit.solving.best import solve

        return solve(self.game, Allowance(engine=self._engine))

    def prepare(self) -> Ready:
        return Ready(self.name, self._solution.space.graph.engine == "native")

    def choose(self, view: View, rng: random.Random) -> Move:
        strategy = self._solution.strategy(view)
        return rng.choices(list(strategy), list(strategy.values()))[0]
