"""Runs an engine's searches and playouts, and keeps the shortest way to each thing that they come across."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import overload

from ribbit.automaton.machine import POINT, Rest, Slots
from ribbit.checks.cycles import Cycles
from ribbit.checks.meter import Meter
from ribbit.checks.results import Check, Effort
from ribbit.checks.ways import Way, states_along, way_of
from ribbit.engines.interface import (
    Budget,
    Engine,
    Plan,
    Progress,
    SearchedGraph,
    Sighting,
    Step,
    Stop,
    Tally,
    Watch,
)
from ribbit.engines.jobs import memory_limit
from ribbit.engines.walker import Walker
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.proofs.problem import LOOP as LOOP
from ribbit.proofs.problem import TRAP as TRAP
from ribbit.proofs.problem import Case

Sight = Case
_SEARCH_PACE = 8  # transitions of a search that cost about as much as one steered step


@dataclass(frozen=True)
class Means:
    """What a search may use, and whom it keeps informed."""

    seconds: float
    max_states: int | None = None
    max_memory: int | None = None
    seed: int = 0
    engine: str | None = None
    threads: int | None = None
    tell: Callable[[str], None] = lambda note: None  # called often; it may raise, to abandon the work
    patient: bool = False  # go on past `seconds` while a proof is getting on
    proving: bool = True
    reached: Callable[[Check], None] | None = None  # given each verdict of `check` as soon as there is one


class Scout:
    def __init__(
        self, game: Game, engine: Engine, watches: Sequence[Watch], start: Record | None, means: Means
    ) -> None:
        self.game, self.engine, self.watches, self.means = game, engine, watches, means
        self.walker = Walker(game.automaton)
        self.origin = way_of(game, self.walker, start)
        self.found: dict[Sight, Way] = {}
        self.marked: set[int] = set()
        self.effort = Effort(game.players)
        self.pocket_size = 500  # states; a trap that is larger goes unnoticed in a sampled game
        self._memory = memory_limit(Budget(max_memory=means.max_memory))

    def note(self, sight: Sight, way: Way) -> None:
        best = self.found.get(sight)
        if best is None or (way.length, not way.shortest) < (best.length, not best.shortest):
            self.found[sight] = way

    def survey(self, max_states: int | None, meter: Meter, edges: bool) -> SearchedGraph:
        """Breadth first from the origin, so that every way found is a shortest one."""
        starts = [self.origin.end] if self.origin.length else None
        graph = self._explore(starts, max_states, meter.timeout, self.watches, edges)
        self._take_in(graph, self.origin)
        if graph.states >= self.effort.states:
            self.effort = replace(self.effort, states=graph.states, complete=graph.complete)
        self.effort = replace(self.effort, engine=graph.engine)
        return graph

    def search_from(self, way: Way, max_states: int, meter: Meter, edges: bool = False) -> SearchedGraph:
        graph = self._explore([way.end], max_states, meter.timeout, self.watches, edges)
        meter.spend(graph.transitions // _SEARCH_PACE + 1)
        self._take_in(graph, way)
        return graph

    def look_for_cycles(self, graph: SearchedGraph, before: Way) -> None:
        """In a graph that was searched from the end of `before`."""
        if not graph.transitions:
            return
        cycles = Cycles(graph)
        if (state := cycles.first_trapped) is not None:
            way = self.way_to(graph, state, before)
            way.shortest &= graph.complete  # or an earlier state might prove to be trapped too
            self.note(TRAP, way)
        if (state := cycles.first_looping) is not None and self._may_be_shorter(graph, state, before):
            at = graph.state(state)
            steps = list(self.way_to(graph, state, before).steps)
            for target in map(graph.state, cycles.round_trip(state)):
                moves = self.walker.listing(at).steps()
                steps.append(next(step for step in moves if self.walker.follow(at, step) == target))
                at = target
            self.note(LOOP, self._to_first_repeat(steps))

    def _may_be_shorter(self, graph: SearchedGraph, state: int, before: Way) -> bool:
        return LOOP not in self.found or before.length + graph.depth(state) < self.found[LOOP].length

    def _to_first_repeat(self, steps: list[Step]) -> Way:
        """A game that was cut off in a loop may have been round it many times."""
        seen: set[Slots] = set()
        states = states_along(self.walker, steps)
        length = self.origin.length
        while states[length] not in seen:
            seen.add(states[length])
            length += 1
        return Way.of(steps[:length], states[length])

    def pocket(self, state: Slots) -> SearchedGraph | None:
        """All that can follow this state, if that is little and holds no way for play to stop."""
        graph = self._explore([state], self.pocket_size, None, (), False)
        return graph if graph.complete and not (graph.endings or graph.dead_ends or graph.faults) else None

    def play(
        self, plan: Plan, starts: Sequence[Way], games: int, meter: Meter
    ) -> tuple[Tally, Iterator[Way]]:
        """Play games from the ends of `starts`. Also gives those that were cut off."""
        plan = replace(plan, starts=[way.end for way in starts], watches=self.watches)
        tally = self.engine.playouts(plan, range(games), timeout=meter.timeout, threads=self.means.threads)
        _heed_interrupt(tally.stop)
        meter.spend(tally.steps + 1)
        effort = self.effort
        self.effort = replace(effort, games=effort.games + tally.games, steps=effort.steps + tally.steps)
        self.means.tell(f"{self.effort.games:,} games")
        self.marked.update(tally.marks)

        def way_to(at: Sighting, end: Slots | None = None) -> Way:
            before, leg = starts[plan.origin(at.game)], partial(self.engine.trail, plan, at.game, at.step)
            return Way(before.length + at.step, leg, before, policy=plan.policy, end=end)

        for sight, at in _sights(tally):
            self.note(sight, way_to(at))
        last_states = (
            last
            for game in tally.cut_off_games
            for last in self.engine.sample(plan, range(game, game + 1), plan.max_steps + 1)
        )
        return tally, (way_to(at, end) for at, end in last_states)

    def shows(self, sight: Sight, state: Slots) -> bool:
        """Whether this state is such a sight. Loops and traps are not told by a state alone."""
        points, at = self.game.automaton.points, state[POINT]
        if at >= len(points):
            return sight == ("fault", at - len(points))
        if sight.kind == "ending":
            return points[at].rest is Rest.OVER and points[at].ending == sight.which
        if sight.kind == "dead-end":
            return at == sight.which and (
                points[at].rest is Rest.STUCK or self.walker.listing(state).dead_end
            )
        if sight.kind == "fault":
            return self.walker.listing(state).fault == sight.which
        found, site = self.walker.look(self.watches[sight.which], state)
        return found if sight.kind == "watch" else site >= 0

    def way_to(self, graph: SearchedGraph, state: int, before: Way) -> Way:
        length = before.length + graph.depth(state)
        leg = partial(graph.trail, state)
        return Way(length, leg, before, before is self.origin, before.policy, graph.state(state))

    def _explore(
        self,
        starts: list[Slots] | None,
        max_states: int | None,
        timeout: float | None,
        watches: Sequence[Watch],
        edges: bool,
    ) -> SearchedGraph:
        def report(progress: Progress) -> None:
            self.means.tell(f"{progress.states:,} positions")

        budget = Budget(max_states, self._memory, timeout)
        graph = self.engine.explore(
            starts, budget=budget, watches=watches, edges=edges, threads=self.means.threads, progress=report
        )
        _heed_interrupt(graph.stop)
        return graph

    def _take_in(self, graph: SearchedGraph, before: Way) -> None:
        self.marked.update(graph.marked)
        for sight, state in _sights(graph):
            self.note(sight, self.way_to(graph, state, before))


@overload
def _sights(job: SearchedGraph) -> Iterator[tuple[Sight, int]]: ...
@overload
def _sights(job: Tally) -> Iterator[tuple[Sight, Sighting]]: ...
def _sights(job: SearchedGraph | Tally) -> Iterator[tuple[Sight, int | Sighting]]:
    yield from ((Sight("ending", which), at) for which, at in job.endings.items())
    yield from ((Sight("dead-end", which), at) for which, at in job.dead_ends.items())
    yield from ((Sight("fault", which), at) for which, at in job.faults.items())
    for which in range(len(job.watched)):
        seen = job.watched[which]
        if seen.found is not None:
            yield Sight("watch", which), seen.found
        if seen.failed is not None:
            yield Sight("failed-watch", which), seen.failed


def _heed_interrupt(stop: Stop) -> None:
    if stop is Stop.INTERRUPTED:
        raise KeyboardInterrupt
