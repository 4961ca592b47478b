"""A numbered series of games between bots. Game k depends on nothing but the series and k."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ribbit.automaton.expr import mask_of
from ribbit.automaton.machine import Choice
from ribbit.bots.named import ActionBot, Bot, NamedBot, RandomBot, Ready
from ribbit.engines.interface import Plan, Policy, Sighting, Step, Stop, Tally
from ribbit.engines.jobs import Halted, halting_when, heed
from ribbit.engines.python_playouts import Playout
from ribbit.engines.walker import Listing, Walker
from ribbit.errors import Diagnostic, IllegalMove, MoveError
from ribbit.game.game import Game
from ribbit.game.observe import Trail
from ribbit.game.study import Study
from ribbit.seats import seat_at


@dataclass(frozen=True)
class Series:
    study: Study
    bots: tuple[Bot, ...]  # by seat, and made for the study's own game
    seed: int
    max_moves: int
    engine: str | None
    opening: tuple[int, int] | None = None  # as a Plan's
    lists_games: bool = False

    @property
    def game(self) -> Game:
        return self.study.game

    @cached_property
    def ready(self) -> tuple[Ready, ...]:
        """By seat. Asking for this compiles and solves what the bots need."""
        return tuple(
            bot.prepare()
            if isinstance(bot, NamedBot)
            else Ready(getattr(bot, "__name__", type(bot).__name__))
            for bot in self.bots
        )

    @cached_property
    def plan(self) -> Plan:
        start = self.study.start
        return Plan(
            self.seed,
            Policy(
                verb_first=mask_of([at for at, bot in enumerate(self.bots) if isinstance(bot, ActionBot)])
            ),
            [start.slots] if start else None,
            self.max_moves,
            scores=True,
            gauges=self.study.gauges,
            opening=self.opening,
            lists_games=self.lists_games,
        )

    @cached_property
    def walker(self) -> Walker:
        return Walker(self.game.automaton)

    def play(self, games: range, stopped: Callable[[], bool] = lambda: False) -> Tally:
        """On the calling thread. A game that is `stopped` part way is left out."""
        if all_blind(self.bots):
            return self.game.engine(self.engine).playouts(self.plan, games, threads=1)
        tally = Tally("native" if any(bot.native for bot in self.ready) else "python")
        began = time.perf_counter()
        try:
            with halting_when(stopped):
                for number in games:
                    playout = _BotPlayout(self, number)
                    for _ in playout.steps():
                        heed()
                    tally.add(playout.tally)
        except Halted:
            tally.stop = Stop.INTERRUPTED
        tally.seconds = time.perf_counter() - began
        return tally

    def steps_to(self, sighting: Sighting) -> Iterable[Step]:
        """One of the games again, as far as something that was seen in it."""
        if all_blind(self.bots):
            return self.game.engine(self.engine).trail(self.plan, sighting.game, sighting.step).steps
        return itertools.islice(_BotPlayout(self, sighting.game).steps(), sighting.step)


def is_random(bot: Bot) -> bool:
    return isinstance(bot, RandomBot)


def all_random(bots: Iterable[Bot]) -> bool:
    return all(map(is_random, bots))


def all_blind(bots: Iterable[Bot]) -> bool:
    """Such bots need no views, so an engine can play their games by itself."""
    return all(isinstance(bot, RandomBot | ActionBot) for bot in bots)


class _BotPlayout(Playout):
    """Chance and each seat have random numbers of their own, so no bot can foresee another's."""

    def __init__(self, series: Series, number: int) -> None:
        super().__init__(series.walker, series.plan, number)
        self._series = series
        # What the bots remember comes from this.
        self._trail = Trail(None, (), self.state) if series.game.secrets.any else None
        if self._trail and series.study.start:
            self._trail = series.study.start.trail
        self._rngs = [
            random.Random(f"{series.seed} {number} {seat_index}") for seat_index in range(len(series.bots))
        ]

    def steps(self) -> Iterator[Step]:
        for step in super().steps():
            self._trail = self._trail and Trail(self._trail, step, self.state)
            yield step

    def _pick(self, listing: Listing, chance: bool) -> Step:
        if chance:
            return super()._pick(listing, chance)
        return tuple(map(self._choose, listing.seats, listing.offers))

    def _choose(self, seat_index: int, offers: list[tuple[Choice, int]]) -> Choice:
        bot, rng = self._series.bots[seat_index], self._rngs[seat_index]
        if len(offers) == 1:
            return offers[0][0]
        if is_random(bot):  # spared the making of a view
            return rng.choice(offers)[0]
        state = self._series.game.state_of(self.state, self._trail)
        move = bot(state.view(seat_at(seat_index)), rng)
        try:
            return state.find(seat_at(seat_index), move).choice
        except MoveError as error:
            who = f"The bot `{self._series.ready[seat_index].name}` in seat {seat_at(seat_index)}"
            message = f"{who} chose `{move}`. {error.diagnostics[0].message}"
            fix = "A bot must return one of `view.moves()`."
            raise IllegalMove(Diagnostic("illegal-move", message, None, fix)) from None
