"""Holds the native engine against the Python one."""

from dataclasses import replace

import numpy as np
import pytest

from ribbit.automaton.machine import POINT, WINNERS
from ribbit.engines.choose import choose_engine
from ribbit.engines.interface import Budget, Gauge, Keep, Plan, Policy, Watch
from ribbit.engines.native.compilers import compilers

needs_compiler = pytest.mark.skipif(not compilers(), reason="there is no C compiler")
ENGINES = ["python", pytest.param("native", marks=needs_compiler)]

FACTS = [
    "stop",
    "states",
    "transitions",
    "expanded",
    "start_marks",
    "watched",
    "endings",
    "dead_ends",
    "faults",
    "marked",
]


def facts(graph):
    return {name: getattr(graph, name) for name in FACTS}


def counts(tally):
    return replace(tally, engine="", seconds=0)


def assert_same_graph(python, native):
    assert facts(native) == facts(python)
    for index in range(python.states):
        assert native.state(index) == python.state(index), f"state {index}"
    sites = sorted(python.marked)
    for read in (
        lambda graph: graph.edges.offsets,
        lambda graph: graph.edges.targets,
        lambda graph: graph.column(POINT),
        lambda graph: graph.column(WINNERS),
        lambda graph: graph.move_counts(),
        lambda graph: graph.random_play()[1],
    ):
        np.testing.assert_array_equal(read(native), read(python), strict=True)
    play = python.random_play()[1], np.arange(python.states) % 3.0
    np.testing.assert_allclose(native.count_marks(sites, *play), python.count_marks(sites, *play))
    assert native.trail(python.states - 1) == python.trail(python.states - 1)


def assert_engines_agree(automaton, *, routines=(), states=300, games=10, max_steps=60):
    """On the graph near the start and near states deep in games, on the games and on every Routine."""
    python, native = choose_engine(automaton, "python"), choose_engine(automaton, "native")
    routines = [each for each in (*routines, automaton.score, automaton.progress) if each]
    native.prepare(routines)
    watches = [Watch(routine, wanted) for routine in routines for wanted in (True, False)]
    uniform = Plan(seed=7, max_steps=max_steps, watches=watches, scores=True)
    weights = tuple(1 + verb % 3 for verb in range(len(automaton.verbs)))
    guided = replace(uniform, policy=Policy(automaton.progress, noise=0.5, verb_weights=weights))
    points = frozenset(range(len(automaton.points)))
    gauges = [
        Gauge(each, keep, points, routines[0] if keep % 2 else None) for each in routines for keep in Keep
    ]
    gauged = replace(uniform, policy=Policy(verb_first=0b101), gauges=gauges, lists_games=True)
    for plan, count in (
        (uniform, games),
        (replace(uniform, watches=()), games),
        (guided, max(games // 5, 1)),
        (gauged, max(games // 3, 1)),
    ):
        assert counts(native.playouts(plan, range(count))) == counts(python.playouts(plan, range(count)))
        assert native.trail(plan, 0) == python.trail(plan, 0)
    samples = list(native.sample(uniform, range(games), max(max_steps // 6, 1)))
    assert samples == list(python.sample(uniform, range(games), max(max_steps // 6, 1)))
    deep = [state for _, state in samples]
    for starts in (None, deep):
        budget = Budget(max_states=states + len(starts or ()))
        graphs = [
            each.explore(starts, budget=budget, watches=watches, edges=True) for each in (python, native)
        ]
        assert_same_graph(*graphs)
        playable = np.flatnonzero(graphs[0].column(POINT) < len(automaton.points))
        for routine in routines:
            expected, found = (graph.evaluate(routine, automaton.players - 1, playable) for graph in graphs)
            np.testing.assert_array_equal(found, expected)
