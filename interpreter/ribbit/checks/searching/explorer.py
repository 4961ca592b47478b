"""Runs an engine's searches and playouts, and keeps the shortest way to each thing that they come across."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import overload

from ribbit.automaton.machine import POINT, Rest, Slots
from ribbit.checks.budget import Means, Meter
from ribbit.checks.results import Searched
from ribbit.checks.searching.cycles import Cycles
from ribbit.checks.searching.walks import Walk, states_along, walk_of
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
from ribbit.proofs.problem import LOOP, TRAP, Case

_FIRST_LOOK = 50_000  # states
_SHARE = 0.6  # of the time; the rest is for sampled games
_TRIAL_GAMES, _TRIAL_STEPS = 8, 200
_FAR_OFF = 4  # times the depth of the first look
_SEARCH_PACE = 8  # transitions of a search that cost about as much as one steered step


class Explorer:
    def __init__(
        self, game: Game, engine: Engine, watches: Sequence[Watch], start: Record | None, means: Means
    ) -> None:
        self.game, self.engine, self.watches, self.means = game, engine, watches, means
        self.walker = Walker(game.automaton)
        self.origin = walk_of(game, self.walker, start)
        self.found: dict[Case, Walk] = {}
        self.marked: set[int] = set()
        self.effort = Searched(game.players)
        self.pocket_size = 500  # states; a trap that is larger goes unnoticed in a sampled game
        self._memory = memory_limit(Budget(max_memory=means.max_memory))

    def note(self, case: Case, walk: Walk) -> None:
        best = self.found.get(case)
        if best is None or (walk.length, not walk.shortest) < (best.length, not best.shortest):
            self.found[case] = walk

    def survey(self, max_states: int | None, meter: Meter, edges: bool) -> SearchedGraph:
        """Breadth first from the origin, so that every way found is a shortest one."""
        starts = [self.origin.end] if self.origin.length else None
        graph = self._explore(starts, max_states, meter.timeout, self.watches, edges)
        self._take_in(graph, self.origin)
        if graph.states >= self.effort.states:
            self.effort = replace(self.effort, states=graph.states, complete=graph.complete)
        self.effort = replace(self.effort, engine=graph.engine)
        return graph

    def search_from(self, walk: Walk, max_states: int, meter: Meter, edges: bool = False) -> SearchedGraph:
        graph = self._explore([walk.end], max_states, meter.timeout, self.watches, edges)
        meter.spend(graph.transitions // _SEARCH_PACE + 1)
        self._take_in(graph, walk)
        return graph

    def look_for_cycles(self, graph: SearchedGraph, before: Walk) -> None:
        """In a graph that was searched from the end of `before`."""
        if not graph.transitions:
            return
        cycles = Cycles(graph)
        if (state := cycles.first_trapped) is not None:
            walk = self.walk_to(graph, state, before)
            walk.shortest &= graph.complete  # or an earlier state might prove to be trapped too
            self.note(TRAP, walk)
        if (state := cycles.first_looping) is not None and self._may_be_shorter(graph, state, before):
            at = graph.state(state)
            steps = list(self.walk_to(graph, state, before).steps)
            for target in map(graph.state, cycles.round_trip(state)):
                moves = self.walker.listing(at).steps()
                steps.append(next(step for step in moves if self.walker.follow(at, step) == target))
                at = target
            self.note(LOOP, self._to_first_repeat(steps))

    def _may_be_shorter(self, graph: SearchedGraph, state: int, before: Walk) -> bool:
        return LOOP not in self.found or before.length + graph.depth(state) < self.found[LOOP].length

    def _to_first_repeat(self, steps: list[Step]) -> Walk:
        """A game that was cut off in a loop may have been round it many times."""
        seen: set[Slots] = set()
        states = states_along(self.walker, steps)
        length = self.origin.length
        while states[length] not in seen:
            seen.add(states[length])
            length += 1
        return Walk.of(steps[:length], states[length])

    def pocket(self, state: Slots) -> SearchedGraph | None:
        """All that can follow this state, if that is little and holds no way for play to stop."""
        graph = self._explore([state], self.pocket_size, None, (), False)
        return graph if graph.complete and not (graph.endings or graph.dead_ends or graph.faults) else None

    def play(
        self, plan: Plan, starts: Sequence[Walk], games: int, meter: Meter
    ) -> tuple[Tally, Iterator[Walk]]:
        """Play games from the ends of `starts`. Also gives those that were cut off."""
        plan = replace(plan, starts=[walk.end for walk in starts], watches=self.watches)
        tally = self.engine.playouts(plan, range(games), timeout=meter.timeout, threads=self.means.threads)
        _heed_interrupt(tally.stop)
        meter.spend(tally.steps + 1)
        effort = self.effort
        self.effort = replace(effort, games=effort.games + tally.games, steps=effort.steps + tally.steps)
        self.means.tell(f"{self.effort.games:,} games")
        self.marked.update(tally.marks)

        def walk_to(at: Sighting, end: Slots | None = None) -> Walk:
            before, leg = starts[plan.origin(at.game)], partial(self.engine.trail, plan, at.game, at.step)
            return Walk(before.length + at.step, leg, before, policy=plan.policy, end=end)

        for case, at in _cases(tally):
            self.note(case, walk_to(at))
        last_states = (
            last
            for game in tally.cut_off_games
            for last in self.engine.sample(plan, range(game, game + 1), plan.max_steps + 1)
        )
        return tally, (walk_to(at, end) for at, end in last_states)

    def shows(self, case: Case, state: Slots) -> bool:
        """Whether this state is such a case. Loops and traps are not told by a state alone."""
        points, at = self.game.automaton.points, state[POINT]
        if at >= len(points):
            return case == ("fault", at - len(points))
        if case.kind == "ending":
            return points[at].rest is Rest.OVER and points[at].ending == case.which
        if case.kind == "dead-end":
            return at == case.which and (points[at].rest is Rest.STUCK or self.walker.listing(state).dead_end)
        if case.kind == "fault":
            return self.walker.listing(state).fault == case.which
        found, site = self.walker.look(self.watches[case.which], state)
        return found if case.kind == "watch" else site >= 0

    def walk_to(self, graph: SearchedGraph, state: int, before: Walk) -> Walk:
        length = before.length + graph.depth(state)
        leg = partial(graph.trail, state)
        return Walk(length, leg, before, before is self.origin, before.policy, graph.state(state))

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

    def _take_in(self, graph: SearchedGraph, before: Walk) -> None:
        self.marked.update(graph.marked)
        for case, state in _cases(graph):
            self.note(case, self.walk_to(graph, state, before))


def search_breadth_first(explorer: Explorer, meter: Meter, cycles: bool) -> SearchedGraph:
    """With as much of the budget as it can put to use. With `cycles`, it looks for loops and traps too."""
    asked_for, mine = explorer.means.max_states, meter.share(_SHARE)
    graph = first = explorer.survey(min(asked_for or _FIRST_LOOK, _FIRST_LOOK), mine.share(1 / 3), cycles)
    if graph.stop is Stop.STATES and asked_for:
        further = asked_for > _FIRST_LOOK
    else:
        further = graph.stop in (Stop.STATES, Stop.TIME) and not _hopeless(explorer, graph, mine)
    if further:
        graph = explorer.survey(asked_for, mine, cycles)
    if cycles:
        # Going through a large graph takes as long as searching it, which only a proof is worth.
        explorer.look_for_cycles(graph if graph.complete else first, explorer.origin)
    return graph


def _hopeless(explorer: Explorer, graph: SearchedGraph, meter: Meter) -> bool:
    """The graph is still fanning out, and games go on far beyond the depth that it has come to."""
    if graph.expanded * 4 > graph.states:
        return False
    tally, _ = explorer.play(
        Plan(explorer.means.seed, max_steps=_TRIAL_STEPS), [explorer.origin], _TRIAL_GAMES, meter
    )
    return tally.steps > tally.games * _FAR_OFF * graph.depth(graph.states - 1)


@overload
def _cases(job: SearchedGraph) -> Iterator[tuple[Case, int]]: ...
@overload
def _cases(job: Tally) -> Iterator[tuple[Case, Sighting]]: ...
def _cases(job: SearchedGraph | Tally) -> Iterator[tuple[Case, int | Sighting]]:
    yield from ((Case("ending", which), at) for which, at in job.endings.items())
    yield from ((Case("dead-end", which), at) for which, at in job.dead_ends.items())
    yield from ((Case("fault", which), at) for which, at in job.faults.items())
    for which in range(len(job.watched)):
        seen = job.watched[which]
        if seen.found is not None:
            yield Case("watch", which), seen.found
        if seen.failed is not None:
            yield Case("failed-watch", which), seen.failed


def _heed_interrupt(stop: Stop) -> None:
    if stop is Stop.INTERRUPTED:
        raise KeyboardInterrupt
