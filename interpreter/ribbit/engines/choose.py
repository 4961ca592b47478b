"""Picks the engine for a job."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ribbit.automaton.machine import Automaton, Routine, Slots
from ribbit.engines.interface import (
    Budget,
    Engine,
    Graph,
    OnProgress,
    Plan,
    Sighting,
    Stop,
    Tally,
    Trail,
    Watch,
)
from ribbit.errors import nearest, spec_error

if TYPE_CHECKING:
    from ribbit.engines.native.engine import NativeEngine

ENGINES = ("python", "native")
TRIAL_SECONDS = 0.15  # of work in Python, over all jobs, before a compiler is worth the wait

Result = TypeVar("Result", Graph, Tally)


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


def choose_engine(
    automaton: Automaton, name: str | None = None, notify: Callable[[str], None] = _to_stderr
) -> Engine:
    """The engine of this name, or with no name the one that will finish first. Keep it for further jobs.

    Asking for "native" where it cannot be built is a SpecError. The automatic engine carries on in Python
    then, and gives `notify` one line that says how to get the speed.
    """
    if name is None:
        return AutomaticEngine(automaton, notify)
    if name == "python":
        from ribbit.engines.python_engine import PythonEngine

        return PythonEngine(automaton)
    if name == "native":
        from ribbit.engines.native.engine import NativeEngine

        engine = NativeEngine(automaton)
        engine.build()
        return engine
    fix = nearest(name, ENGINES, "Use python or native.")
    raise spec_error("unknown-engine", f"There is no engine called '{name}'.", fix=fix)


class AutomaticEngine:
    """Tries each job in Python for a moment, and starts it again natively if it is not done by then."""

    def __init__(self, automaton: Automaton, notify: Callable[[str], None]) -> None:
        self.automaton = automaton
        self._notify = notify
        self._python = choose_engine(automaton, "python")
        self._trial_left = TRIAL_SECONDS
        self._routines: list[Routine] = []
        self._candidate: NativeEngine | None = None
        self._settled: Engine | None = None

    def native(self) -> NativeEngine | None:
        """The native engine, built now if need be, or None where it cannot be."""
        from ribbit.engines.native.build import BuildError

        engine = self._unbuilt()
        if self._settled is None:
            try:
                engine.prepare(self._routines)
                engine.build()
                self._settled = engine
            except BuildError as error:
                self._settled = self._python
                reason = error.diagnostics[0]
                self._notify(f"{reason.message} Using the slower Python engine. {reason.fix}")
        return engine if self._settled is engine else None

    def prepare(self, routines: Sequence[Routine]) -> None:
        if self._settled:
            self._settled.prepare(routines)
        else:
            self._routines += routines

    def explore(
        self,
        starts: Sequence[Slots] | None = None,
        *,
        budget: Budget | None = None,
        watches: Sequence[Watch] = (),
        edges: bool = False,
        threads: int | None = None,
        progress: OnProgress | None = None,
    ) -> Graph:
        limits = budget or Budget()

        def job(engine: Engine, timeout: float | None) -> Graph:
            timed = replace(limits, timeout=timeout)
            return engine.explore(
                starts, budget=timed, watches=watches, edges=edges, threads=threads, progress=progress
            )

        return self._run(job, limits.timeout)

    def playouts(
        self,
        plan: Plan,
        games: range,
        *,
        timeout: float | None = None,
        threads: int | None = None,
        progress: OnProgress | None = None,
    ) -> Tally:
        def job(engine: Engine, timeout: float | None) -> Tally:
            return engine.playouts(plan, games, timeout=timeout, threads=threads, progress=progress)

        return self._run(job, timeout)

    def trail(self, plan: Plan, game: int, steps: int | None = None) -> Trail:
        return (self._settled or self._python).trail(plan, game, steps)

    def sample(self, plan: Plan, games: range, every: int) -> Iterator[tuple[Sighting, Slots]]:
        for game in games:
            if self._trial_left <= 0:
                self.native()
            began = time.perf_counter()
            found = list((self._settled or self._python).sample(plan, range(game, game + 1), every))
            self._trial_left -= time.perf_counter() - began
            yield from found

    def _unbuilt(self) -> NativeEngine:
        from ribbit.engines.native.engine import NativeEngine

        self._candidate = self._candidate or NativeEngine(self.automaton)
        return self._candidate

    def _run(self, job: Callable[[Engine, float | None], Result], timeout: float | None) -> Result:
        if self._settled is None and self._trial_left > 0 and not self._is_cached():
            result = job(
                self._python, self._trial_left if timeout is None else min(timeout, self._trial_left)
            )
            self._trial_left -= result.seconds
            if result.stop not in (Stop.TIME, Stop.MEMORY):
                return result
        return job(self.native() or self._python, timeout)

    def _is_cached(self) -> bool:
        # Only the first job looks, since looking means writing the game's C source.
        return self._candidate is None and self._unbuilt().is_cached()
