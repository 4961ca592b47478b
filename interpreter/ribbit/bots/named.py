"""What the built-in bots have in common, and those that need little more."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ribbit.automaton.machine import POINT, WINNERS, Rest, Slots
from ribbit.engines.python_playouts import pick_verb_first
from ribbit.engines.walker import Walker
from ribbit.errors import Diagnostic, IllegalMove, spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.view import View
from ribbit.seats import index_of

if TYPE_CHECKING:
    from ribbit.solving.best import Solution

Bot = Callable[[View, random.Random], Move]
_UNKNOWN = -1 / 2, 0.0  # what a greedy bot makes of a move that it cannot try: worse than all but a loss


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


class ActionBot(NamedBot):
    """Picks evenly among its actions, and then among that action's moves."""

    def choose(self, view: View, rng: random.Random) -> Move:
        moves = view.moves()
        return moves[pick_verb_first([move.choice for move in moves], rng.randrange)]


class GreedyBot(NamedBot):
    """Takes a win, avoids a loss, and otherwise makes the move that leaves it furthest ahead.

    It looks one move ahead, from one guess at what it cannot see and at what others choose with it.
    """

    def __init__(self, name: str, game: Game) -> None:
        super().__init__(name, game)
        self._walker = Walker(game.automaton)
        self._guide = game.automaton.progress or game.automaton.score

    def choose(self, view: View, rng: random.Random) -> Move:
        assert view.seat
        moves, seat_index, slots = view.moves(), index_of(view.seat), view.guess(rng).slots
        listing = self._walker.listing(slots)
        if not listing.size or seat_index not in listing.seats:
            return rng.choice(moves)
        step, place = [rng.choice(offers)[0] for offers in listing.offers], listing.seats.index(seat_index)
        heard = self.game.secrets.as_heard  # the guess may hold other copies of the same cards
        worths = dict.fromkeys((heard(move.choice) for move in moves), _UNKNOWN)
        for choice, _ in listing.offers[place]:
            step[place] = choice
            worths[heard(choice)] = self._worth(self._walker.follow(slots, tuple(step)), seat_index)
        best = max(worths[heard(move.choice)] for move in moves)
        return rng.choice([move for move in moves if worths[heard(move.choice)] == best])

    def _worth(self, slots: Slots, seat_index: int) -> tuple[float, float]:
        automaton, guide = self.game.automaton, self._guide
        if slots[POINT] >= len(automaton.points):
            return _UNKNOWN
        winners = slots[WINNERS] if automaton.points[slots[POINT]].rest is Rest.OVER else 0
        outcome = 1 / winners.bit_count() if winners >> seat_index & 1 else -1 if winners else 0
        found = [self._walker.run(guide, slots, each) for each in range(automaton.players)] if guide else []
        if not found or found[seat_index][1] >= 0:
            return outcome, -math.inf
        rivals = [value for each, (value, site) in enumerate(found) if each != seat_index and site < 0]
        return outcome, found[seat_index][0] - max(rivals, default=0)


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
        graph = self._solution.space.graph
        graph.index(graph.state(0))  # a large graph makes its index on first use
        return Ready(self.name, graph.engine == "native")

    def choose(self, view: View, rng: random.Random) -> Move:
        strategy = self._solution.strategy(view)
        return rng.choices(list(strategy), list(strategy.values()))[0]
