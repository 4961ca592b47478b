"""An engine for each number of players. Tiny graphs stay in Python; others are built while work goes on."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from types import TracebackType

from ribbit.automaton.machine import Routine
from ribbit.checks.budget import Means, Meter
from ribbit.engines.choose import falling_back
from ribbit.engines.interface import Budget, Engine, Plan, Stop, Watch
from ribbit.engines.jobs import REPORT_EVERY, halting_when, thread_count
from ribbit.errors import SpecError
from ribbit.game.game import Game
from ribbit.game.record import Record

_TINY = 3_000  # states
_TINY_SECONDS = 0.25
_WORTH_A_BUILD = 0.75  # seconds of searching


class EngineBuilds:
    def __init__(self, means: Means, seconds_each: float) -> None:
        self._name, self._seconds = means.engine, seconds_each
        self._pool = ThreadPoolExecutor(max(thread_count(means.threads) // 2, 1))
        self._builds: dict[int, Future[Engine]] = {}
        self._tell = means.tell
        self._large = self._warned = self._left = False
        self._small: set[int] = set()  # numbers of players

    def __enter__(self) -> EngineBuilds:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._left = True
        self._pool.shutdown(cancel_futures=True)

    def begin(self, game: Game, routines: Sequence[Routine], start: Record | None) -> None:
        """Give the games in order of players: once one is not tiny, the later ones are not tried."""
        if self._name:
            game.engine(self._name)  # refuses a name that is unknown, or cannot be had
        if self._name == "native" or (
            self._name is None and self._seconds >= _WORTH_A_BUILD and self.is_large(game, start)
        ):
            self._builds[game.players] = self._pool.submit(self._build, game, routines)

    def engine(self, game: Game, waiting: Meter) -> Engine:
        """The Python engine, if the build is not done when `waiting` runs out."""
        build = self._builds.get(game.players)
        while build and not wait([build], REPORT_EVERY).done and (waiting.seconds or self._name):
            self._tell("compiling")
        if build and build.done():
            try:
                return build.result()
            except SpecError as error:
                if self._name:
                    raise
                if not self._warned:
                    self._warned = True
                    print(falling_back(error), file=sys.stderr)
        return game.engine("python")

    def is_large(self, game: Game, start: Record | None) -> bool:
        """Too large for Python to search in a moment."""
        if not self._large and game.players not in self._small:
            budget = Budget(max_states=_TINY, timeout=_TINY_SECONDS)
            graph = game.engine("python").explore([start.replay().slots] if start else None, budget=budget)
            if graph.stop is Stop.INTERRUPTED:
                raise KeyboardInterrupt
            self._large = not graph.complete
            self._small |= {game.players} if graph.complete else set()
        return game.players not in self._small

    def _build(self, game: Game, routines: Sequence[Routine]) -> Engine:
        with halting_when(lambda: self._left):
            engine = game.engine("native")
            engine.prepare(routines)
            watches = [Watch(routine) for routine in routines[:1]]
            engine.explore(budget=Budget(timeout=0), watches=watches)
            engine.playouts(Plan(), range(1), timeout=0)
        return engine
