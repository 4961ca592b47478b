"""Picks the engine for a job."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ribbit.automaton.machine import Automaton, Routine, Slots
from ribbit.engines.interface import (
    Budget,
    Engine,
    OnProgress,
    Plan,
    SearchedGraph,
    Sighting,
    StatePath,
    Stop,
    Tally,
    Watch,
)
from ribbit.errors import SpecError, nearest, plain, spec_error

if TYPE_CHECKING:
    from ribbit.engines.native.engine import NativeEngine

ENGINES = ("python", "native")
TRIAL_SECONDS = 0.15  # of work in Python, over all jobs, before a compiler is worth the wait

Result = TypeVar("Result", SearchedGraph, Tally)
Anything = TypeVar("Anything")


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


def known_engine(name: str | None) -> str | None:
    if name is not None and name not in ENGINES:
        fix = nearest(str(name), ENGINES, "Use python or native.")
        raise spec_error("unknown-engine", f"There is no engine called '{name}'.", None, fix)
    return name


def choose_engine(
    automaton: Automaton, name: str | None = None, notify: Callable[[str], None] = _to_stderr
) -> Engine:
    """The engine of this name, or with no name the one that will finish first. Keep it for further jobs.

    Asking for "native" where it cannot be built is a SpecError. The automatic engine carries on in Python
    then, and gives `notify` one line that says how to get the speed.
    """
    if known_engine(name) is None:
        return AutomaticEngine(automaton, notify)
    if name == "python":
        from ribbit.engines.python_engine import PythonEngine

        return PythonEngine(automaton)
    from ribbit.engines.native.engine import NativeEngine

    engine = NativeEngine(automaton)
    engine.require_compiler()
    return engine


def native_engine(engine: Engine, *units: Path) -> NativeEngine | None:
    """The native engine that this one is or can turn to, with these runtime units built."""
    from ribbit.engines.native.engine import NativeEngine

    if isinstance(engine, AutomaticEngine):
        return engine.native(*units)
    return engine.build(*units) if isinstance(engine, NativeEngine) else None


class AutomaticEngine:
    """Tries each job in Python for a moment, and starts it again natively if it is not done by then."""

    def __init__(self, automaton: Automaton, notify: Callable[[str], None]) -> None:
        self.automaton = automaton
        self._notify = notify
        self._python = choose_engine(automaton, "python")
        self._trial_left = TRIAL_SECONDS
        self._cannot_build = False

    @cached_property
    def _native(self) -> NativeEngine:
        from ribbit.engines.native.engine import NativeEngine

        return NativeEngine(self.automaton)

    @cached_property
    def _was_cached(self) -> bool:
        return self._native.is_cached()

    def native(self, *units: Path) -> NativeEngine | None:
        """The native engine, with these runtime units built, or None where that cannot be done."""
        return self._natively(lambda engine: engine.build(*units))

    def prepare(self, routines: Sequence[Routine]) -> None:
        self._native.prepare(routines)

    def explore(
        self,
        starts: Sequence[Slots] | None = None,
        *,
        budget: Budget | None = None,
        watches: Sequence[Watch] = (),
        edges: bool = False,
        threads: int | None = None,
        progress: OnProgress | None = None,
    ) -> SearchedGraph:
        limits = budget or Budget()

        def job(engine: Engine, timeout: float | None) -> SearchedGraph:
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

    def trail(self, plan: Plan, game: int, steps: int | None = None) -> StatePath:
        return self._one_game(lambda engine: engine.trail(plan, game, steps))

    def sample(self, plan: Plan, games: range, every: int) -> Iterator[tuple[Sighting, Slots]]:
        def job(game: int, engine: Engine) -> list[tuple[Sighting, Slots]]:
            return list(engine.sample(plan, range(game, game + 1), every))

        for game in games:
            yield from self._one_game(partial(job, game))

    @property
    def _on_trial(self) -> bool:
        return self._trial_left > 0 and not self._cannot_build and not self._was_cached

    def _run(self, job: Callable[[Engine, float | None], Result], timeout: float | None) -> Result:
        if self._on_trial:
            result = job(
                self._python, self._trial_left if timeout is None else min(timeout, self._trial_left)
            )
            self._trial_left -= result.seconds
            if result.stop not in (Stop.TIME, Stop.MEMORY):
                return result
        return self._natively(lambda engine: job(engine, timeout)) or job(self._python, timeout)

    def _one_game(self, job: Callable[[Engine], Anything]) -> Anything:
        if not self._on_trial and (result := self._natively(job)) is not None:
            return result
        began = time.perf_counter()
        result = job(self._python)
        self._trial_left -= time.perf_counter() - began
        return result

    def _natively(self, job: Callable[[NativeEngine], Anything]) -> Anything | None:
        from ribbit.engines.native.compilers import BuildError

        if not self._cannot_build:
            try:
                return job(self._native)
            except BuildError as error:
                self._cannot_build = True
                self._notify(falling_back(error))
        return None


def falling_back(error: SpecError) -> str:
    reason = error.diagnostics[0]
    return plain(f"{reason.message} Using the slower Python engine. {reason.fix}")
