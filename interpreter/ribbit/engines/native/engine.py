"""The native engine. Its jobs import numpy only when they run, so that asking about the cache is quick."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ribbit.automaton.machine import Automaton, Routine, Slots
from ribbit.engines.interface import (
    Budget,
    OnProgress,
    Plan,
    SearchedGraph,
    Sighting,
    StatePath,
    Tally,
    Watch,
)
from ribbit.engines.jobs import Job, thread_count
from ribbit.engines.native import build, compilers
from ribbit.engines.native.compiled import CompiledGame
from ribbit.engines.native.playouts import Playouts
from ribbit.engines.native.search import NativeGraph


class NativeEngine:
    """Compiles what each job needs as it comes, and raises BuildError where it cannot."""

    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton
        self.compiled = CompiledGame(automaton)

    def is_cached(self) -> bool:
        return build.is_cached(self.compiled.source)

    def require_compiler(self) -> None:
        """Fail now, rather than in the first job, if there is neither a compiler nor a build."""
        if not compilers.compilers() and not self.is_cached():
            compilers.require_compiler()

    def build(self, *units: Path) -> NativeEngine:
        self.compiled.load(*units)
        return self

    def prepare(self, routines: Sequence[Routine]) -> None:
        self.compiled.expect(routines)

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
        budget = budget or Budget()
        graph = NativeGraph(self.compiled, budget, watches, edges)
        with Job(budget.timeout, progress) as job:
            graph.search(starts, thread_count(threads), job)
        return graph

    def playouts(
        self,
        plan: Plan,
        games: range,
        *,
        timeout: float | None = None,
        threads: int | None = None,
        progress: OnProgress | None = None,
    ) -> Tally:
        playouts = Playouts(self.compiled, plan, games)
        with Job(timeout, progress) as job:
            return playouts.tally(thread_count(threads), job)

    def last_keys(self, plan: Plan, games: range) -> list[bytes]:
        """For each game, something that is equal for two games if and only if their last states are."""
        return Playouts(self.compiled, plan, games).last_keys()

    def trail(self, plan: Plan, game: int, steps: int | None = None) -> StatePath:
        return Playouts(self.compiled, plan, range(game, game + 1)).trail(steps)

    def sample(self, plan: Plan, games: range, every: int) -> Iterator[tuple[Sighting, Slots]]:
        return Playouts(self.compiled, plan, games).sample(every)
