"""The engine that needs no compiler."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

from ribbit.automaton.machine import Automaton, Routine, Slots
from ribbit.engines.interface import (
    Budget,
    OnProgress,
    Plan,
    Progress,
    SearchedGraph,
    Sighting,
    StatePath,
    Stop,
    Tally,
    Watch,
)
from ribbit.engines.jobs import Halted, Job, halting_when, heed
from ribbit.engines.python_playouts import Playout
from ribbit.engines.python_search import PythonGraph
from ribbit.engines.walker import Walker


class PythonEngine:
    def __init__(self, automaton: Automaton) -> None:
        self.automaton = automaton

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.automaton)

    def prepare(self, routines: Sequence[Routine]) -> None:
        """The evaluator takes Routines as they come."""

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
        graph = PythonGraph(self._walker, watches, edges)
        with Job(budget.timeout, progress) as job:
            graph.search(starts, budget, job)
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
        plan.check(self.automaton, games)
        tally = plan.no_games("python")

        def report(seconds: float) -> Progress:
            return Progress(seconds, tally.steps, games=tally.games)

        with Job(timeout, progress) as job, halting_when(lambda: job.check(report)):
            try:
                for game in games:
                    heed()
                    playout = Playout(self._walker, plan, game)
                    for _ in playout.steps():
                        heed()
                    tally.add(playout.tally)
                    if tally.stop is not Stop.COMPLETE:
                        break
            except Halted:
                tally.stop = job.check(report) or Stop.TIME
            tally.seconds = job.seconds
        return tally

    def trail(self, plan: Plan, game: int, steps: int | None = None) -> StatePath:
        plan.check(self.automaton, range(game, game + 1))
        playout = Playout(self._walker, plan, game)
        made = tuple(itertools.islice(playout.steps(), steps))
        return StatePath(plan.origin(game), made, playout.state)

    def sample(self, plan: Plan, games: range, every: int) -> Iterator[tuple[Sighting, Slots]]:
        plan.check(self.automaton, games)
        for game in games:
            playout = Playout(self._walker, plan, game)
            for _ in playout.steps():
                if playout.here.step % every == 0:
                    yield playout.here, playout.state
            if playout.here.step % every or not playout.here.step:
                yield playout.here, playout.state
