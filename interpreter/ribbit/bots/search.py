"""The `search` bot: its budget, its guesses at the secrets, and its choice once the tree has grown."""

from __future__ import annotations

import random
import re
import time
from functools import cached_property
from typing import TYPE_CHECKING

from ribbit.automaton.machine import Slots
from ribbit.bots.named import NamedBot, Ready
from ribbit.bots.tree import PythonTree, SeenSlots, Tuning
from ribbit.engines.choose import AutomaticEngine
from ribbit.engines.walker import Walker
from ribbit.errors import spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move
from ribbit.game.view import View
from ribbit.seats import index_of

if TYPE_CHECKING:
    from ribbit.bots.native_tree import NativeForest, NativeTree

ITERATIONS, PYTHON_ITERATIONS = 2000, 100  # by default
MOST_ITERATIONS = 10_000_000
GUIDED = Tuning(horizon=12)
UNGUIDED = Tuning(horizon=400)  # with no `progress`, only an ending tells anything
_MOST_GUESSES = 128
_STEPS = 3  # for each guess that is wanted, that may be spent on finding histories
_SLICE_SECONDS = 0.002  # of growth, between looks at the clock and at Ctrl-C


def _read_budget(text: str | None) -> tuple[int | None, float | None]:
    """Iterations, or seconds."""
    if text is None:
        return None, None
    if re.fullmatch("[0-9]{1,9}", text) and 0 < int(text) <= MOST_ITERATIONS:
        return int(text), None
    if re.fullmatch(r"([0-9]{1,6}|[0-9]{0,6}\.[0-9]+)s", text) and float(text[:-1]) > 0:
        return MOST_ITERATIONS, float(text[:-1])
    fix = f"Give up to {MOST_ITERATIONS:,} iterations, like `search:2000`, or seconds, like `search:0.1s`."
    raise spec_error("bad-bot", f"`search:{text}` gives no usable budget.", None, fix)


class SearchBot(NamedBot):
    """Keeps nothing from one move to the next."""

    def __init__(self, game: Game, budget: str | None, engine: str | None) -> None:
        super().__init__("search" if budget is None else f"search:{budget}", game)
        self._iterations, self._seconds = _read_budget(budget)
        self._engine = game.engine(engine)
        self._tuning = GUIDED if game.automaton.progress else UNGUIDED
        self._outlooks = [SeenSlots.of(game, seat_index) for seat_index in range(game.players)]
        self._walker = Walker(game.automaton)

    @cached_property
    def _forest(self) -> NativeForest | None:
        from ribbit.bots.native_tree import UNIT, NativeForest
        from ribbit.engines.native.engine import NativeEngine

        native = self._engine.native(UNIT) if isinstance(self._engine, AutomaticEngine) else self._engine
        return (
            NativeForest(native.compiled, self._outlooks, self._tuning)
            if isinstance(native, NativeEngine)
            else None
        )

    @property
    def _usual(self) -> int:
        return ITERATIONS if self._forest else PYTHON_ITERATIONS

    def prepare(self) -> Ready:
        return Ready(self.name if self._iterations else f"search:{self._usual}", bool(self._forest))

    def choose(self, view: View, rng: random.Random) -> Move:
        moves, visits = view.moves(), self._visits(view, rng)
        # A move made at once with others must not be foreseeable, so any that came close may be taken.
        enough = max(visits) / 2 if len(view.to_move) > 1 else max(visits)
        return rng.choices(moves, [tried * (tried >= enough) for tried in visits])[0]

    def _visits(self, view: View, rng: random.Random) -> list[int]:
        """How often a search tries each of the view's moves."""
        assert view.seat
        forest, seconds = self._forest, self._seconds
        deadline = time.perf_counter() + (seconds or float("inf"))
        iterations = self._iterations or self._usual
        expected = int(seconds * 10 * self._usual) if seconds else iterations
        guesses = self._guesses(view, rng, min(4 + expected // 32, _MOST_GUESSES))
        if not guesses:
            return [1] * len(view.moves())
        tree: NativeTree | PythonTree
        if forest:
            from ribbit.bots.native_tree import NativeTree

            tree = NativeTree(forest, guesses, rng.getrandbits(64), iterations)
        else:
            tree = PythonTree(self._walker, self._outlooks, self._tuning, guesses, rng.getrandbits(64))
        size = 1
        while iterations:
            began = time.perf_counter()
            tree.grow(size)
            iterations -= size
            if (now := time.perf_counter()) >= deadline:
                break
            size = min(2 * size if now - began < _SLICE_SECONDS else size, iterations)
        return tree.visits(index_of(view.seat))

    def _guesses(self, view: View, rng: random.Random, wanted: int) -> list[Slots]:
        """States that the seat cannot rule out, and in which it has the very moves that it has now."""
        assert view.seat
        seat_index, verbs = index_of(view.seat), [move.choice[0] for move in view.moves()]
        guesses = view.guesser.many(rng, wanted, _STEPS * wanted) if view.guesser else [view.slots]

        def usable(slots: Slots) -> bool:
            listing = self._walker.listing(slots)
            if not listing.size or seat_index not in listing.seats:
                return False
            return [choice[0] for choice, _ in listing.offers[listing.seats.index(seat_index)]] == verbs

        sound = set(filter(usable, set(guesses)))
        return [each for each in guesses if each in sound]
