"""A game's graph, as arrays."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ribbit.automaton.machine import POINT, WINNERS, Rest, Routine
from ribbit.engines.choose import native_engine
from ribbit.engines.interface import Plan, Progress, SearchedGraph, Stop
from ribbit.engines.jobs import memory_limit
from ribbit.errors import Diagnostic, RuleFault
from ribbit.game.game import Game
from ribbit.game.state import State
from ribbit.phrases import counted
from ribbit.solving.allowance import SAMPLE_INSTEAD, Allowance, CutShort
from ribbit.solving.arrays import Flags, Ints

MAX_STATES = 50_000_000  # where no budget is given
SMALL = (
    20_000  # states that are solved in Python on any engine, so that all engines give the very same figures
)
GLANCE = 100_000  # states, after which a game is sampled to see whether it can fit at all
SAMPLE_DEPTH = 40  # steps
EXPECTED_MEETINGS, FEW_MEETINGS = 40, 8  # so few among so many have a chance of about one in a billion
NATIVE_SHARE, PYTHON_SHARE = 2.5, 8  # solving takes about this many times the memory that the search does
_LIMITS = {Stop.STATES: "--max-states", Stop.MEMORY: "--max-memory", Stop.TIME: "--timeout"}


class StateSpace:
    """State 0 is the first. An *end* has no transitions: it is over, a dead end, a fault, or not searched."""

    def __init__(
        self, game: Game, allowance: Allowance, start: State | None = None, routines: tuple[Routine, ...] = ()
    ) -> None:
        """`routines` will be evaluated later. The graph may be incomplete."""
        self.game, self._start, self._memory = game, start, memory_limit(allowance.budget)
        self.graph = graph = _explore(game, allowance, start, routines)
        self.offsets, self.targets = graph.edges
        counts, self.flow = graph.random_play()  # until best play is written over it
        self.counts: Ints = _narrowed(counts)  # by state and seat
        del counts
        self.points: Ints = _narrowed(graph.column(POINT))
        self.is_end: Flags = self.offsets[1:] == self.offsets[:-1]
        self.choosing = self._resting(Rest.CHOICE) & ~self.is_end
        self.over: Ints = np.flatnonzero(self._resting(Rest.OVER))
        self.scores: Ints | None = None  # by seat, for each state in `over`
        if score := game.automaton.score:
            found = [graph.evaluate(score, seat_index, self.over) for seat_index in range(game.players)]
            sound = np.all([sites < 0 for _, sites in found], axis=0)
            self.over, self.scores = self.over[sound], np.array([values[sound] for values, _ in found])
        self.winners: Ints = graph.column(WINNERS)[self.over]
        self.endings: Ints = np.array([point.ending for point in game.automaton.points])[
            self.points[self.over]
        ]

    @property
    def is_native(self) -> bool:
        """Whether it is solved in C."""
        return self.graph.engine == "native" and self.graph.states > SMALL

    def require_room_for_python(self) -> None:
        if self.graph.memory * PYTHON_SHARE > self._memory:
            raise _too_large(f"there is no room to solve its {self.graph.states:,} states", Stop.MEMORY)

    def state(self, index: int) -> State:
        return self.game.state_of(self.graph.state(index))

    @cached_property
    def endless(self) -> Ints:
        """The ends that stand for automatic steps that never stop."""
        sites = self.game.automaton.sites
        found = [state for site, state in self.graph.faults.items() if sites[site].kind == "endless"]
        return np.array([state for state in found if self.state(state).point is None], np.intp)

    @cached_property
    def broken(self) -> Ints:
        """The other ends where the game is not properly over, shallowest first."""
        ends = self.is_end.copy()
        ends[self.over] = ends[self.endless] = False
        return np.flatnonzero(ends)

    def breakdowns(self, endless: bool = True) -> tuple[Diagnostic, ...]:
        """The soonest of each kind."""
        by_point = self.broken[np.unique(self.points[self.broken], return_index=True)[1]]
        states = {*by_point.tolist(), *self.graph.dead_ends.values(), *self.graph.faults.values()}
        states -= set() if endless else set(self.endless.tolist())
        return tuple(dict.fromkeys(map(self._breakdown, sorted(states))))

    def _breakdown(self, index: int) -> Diagnostic:
        state = self.state(index)
        try:
            if state.point is None:  # play the last step again, for the values that it failed on
                state = self._start or self.game.initial_state()
                for step in self.graph.trail(index).steps:
                    state = state.step(step)
            state.chances()
            dead_end = None if state.outcome else state.dead_end
        except RuleFault as fault:
            return fault.diagnostics[0]
        assert dead_end, "the search saw a fault that the evaluator does not"
        return dead_end

    def _resting(self, rest: Rest) -> Flags:
        automaton = self.game.automaton
        table = [point.rest is rest for point in automaton.points] + [False] * len(automaton.sites)
        resting: Flags = np.array(table)[self.points]
        return resting


def _narrowed(counts: Ints) -> Ints:
    return counts.astype(np.min_scalar_type(-int(counts.max()) - 1))


def too_large(graph: SearchedGraph) -> CutShort:
    where = f"the search stopped at {counted(graph.states, 'state')}"
    if graph.stop is Stop.WIDTH:
        where = "the seats that choose at once have too many joint moves"
    return _too_large(where, graph.stop)


def _too_large(why: str, stop: Stop) -> CutShort:
    more = f"Raise {_LIMITS[stop]}, or make" if stop in _LIMITS else "Make"
    fix = f"{more} the game smaller with --set or --players. {SAMPLE_INSTEAD}"
    return CutShort(Diagnostic("over-budget", f"Exact odds need the whole graph, and {why}.", None, fix))


def _explore(
    game: Game, allowance: Allowance, start: State | None, routines: tuple[Routine, ...]
) -> SearchedGraph:
    """A graph that is complete, or that a limit on states or memory has ended."""

    def report(progress: Progress) -> None:
        allowance.tell(f"searching: {progress.states:,} states")

    budget = allowance.budget
    most = budget.max_states if budget.max_states is not None or budget.max_memory is not None else MAX_STATES
    starts = [start.slots] if start else None
    engine = game.engine(allowance.engine)
    engine.prepare([*filter(None, [game.automaton.score]), *routines])
    memory = memory_limit(budget)
    allowance.set_clock(0)

    def search(max_states: int | None, share: float) -> SearchedGraph:
        spent = allowance.seconds
        limits = replace(
            budget, max_states=max_states, max_memory=int(memory / share), timeout=allowance.seconds_left
        )
        graph = engine.explore(starts, budget=limits, edges=True, threads=allowance.threads, progress=report)
        allowance.set_clock(spent + graph.seconds)
        if graph.stop is Stop.INTERRUPTED:
            raise KeyboardInterrupt
        if graph.stop in (Stop.TIME, Stop.WIDTH):
            raise too_large(graph)
        return graph

    graph = search(GLANCE if most is None else min(most, GLANCE), NATIVE_SHARE)
    native = None
    if graph.engine == "native" and graph.states > SMALL:
        from ribbit.solving.native.solver import UNIT

        with allowance.compiling():
            native = native_engine(engine, UNIT)
    if graph.stop is not Stop.STATES or (most is not None and most <= GLANCE):
        return graph
    room = int(memory / NATIVE_SHARE * graph.states / graph.memory) * 2
    limit, stop = (most, Stop.STATES) if most is not None and most < room else (room, Stop.MEMORY)
    if native:
        # Games that are played apart meet in the same state least often if all states are equally likely.
        plan, seen = Plan(starts=starts, max_steps=SAMPLE_DEPTH), set[bytes]()
        games, played = math.isqrt(2 * EXPECTED_MEETINGS * limit) + 1, 0
        with allowance.compiling():
            native.playouts(plan, range(0))
        while played < games and played - len(seen) <= FEW_MEETINGS:
            batch = range(played, min(2 * played + 500, games))
            seen.update(native.last_keys(plan, batch))
            played = batch.stop
        if played - len(seen) <= FEW_MEETINGS:
            raise _too_large(f"sampled games show that it has more than {limit:,} states", stop)
    return search(most, NATIVE_SHARE if native else PYTHON_SHARE)
