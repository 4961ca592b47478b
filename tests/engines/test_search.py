import gc
import signal

import numpy as np
import pytest

from engines import toys
from engines.agreement import ENGINES, facts, needs_compiler
from engines.toys import X, Y, equals, read, whether
from ribbit.automaton import build as b
from ribbit.automaton.machine import POINT, WINNERS, Routine
from ribbit.automaton.statements import Fail, If, Return
from ribbit.engines import jobs
from ribbit.engines.choose import choose_engine
from ribbit.engines.interface import Budget, StatePath, Stop, Watch, Watched

RIGHT, UP = ((0,),), ((1,),)


@pytest.fixture(params=ENGINES)
def engine(request):
    return lambda automaton: choose_engine(automaton, request.param)


def test_a_whole_graph_is_counted(engine):
    graph = engine(toys.grid(5)).explore()
    assert (graph.stop, graph.complete) == (Stop.COMPLETE, True)
    assert (graph.states, graph.expanded, graph.transitions) == (36, 36, 60)
    assert (graph.endings, graph.dead_ends, graph.faults) == ({0: 35}, {}, {})
    assert graph.state(35) == (1, 1, 5, 5)
    assert graph.trail(35) == StatePath(0, (RIGHT,) * 5 + (UP,) * 5, (1, 1, 5, 5))
    assert [graph.depth(index) for index in range(7)] == [0, 1, 1, 2, 2, 2, 3]
    with pytest.raises(IndexError):
        graph.state(36)
    with pytest.raises(ValueError, match="edges=True"):
        graph.edges  # noqa: B018


def test_states_are_found_by_their_slots(engine):
    graph = engine(toys.grid(5)).explore(budget=Budget(max_states=4))
    assert [graph.index(graph.state(index)) for index in range(graph.states)] == [0, 1, 2]
    for absent in [(0, 0, 2, 0), (0, 0, 1, 1), (0, 0, 8, 0), (0, 0, -1, 0), (500, 0, 0, 0), (0, 0)]:
        assert graph.index(absent) is None


def test_edges_follow_the_product_of_the_seats_moves(engine):
    graph = engine(toys.duel()).explore(edges=True)
    offsets, targets = graph.edges
    assert [graph.state(target)[X:] for target in targets[: offsets[1]]] == [
        (mine, theirs) for mine in range(2) for theirs in range(3)
    ]
    assert offsets.tolist() == [0, 6, 8, 8, 8, 8, 10, 10, 10, 10]
    assert graph.move_counts()[:3].tolist() == [[2, 3], [2, 0], [0, 0]]
    assert graph.random_play()[1].tolist() == [1 / 6] * 6 + [1 / 4, 3 / 4] * 2
    assert graph.column(WINNERS).tolist() == [0, 0, 2, 2, 1, 0, 2, 3, 3]


@needs_compiler
def test_a_large_graph_finds_its_states_after_dropping_its_table(monkeypatch):
    monkeypatch.setattr("ribbit.engines.native.search._SELDOM_ASKED", 0)
    graph = choose_engine(toys.grid(40), "native").explore()
    assert [graph.index(graph.state(index)) for index in range(graph.states)] == list(range(graph.states))


def test_edges_outlive_their_graph(engine):
    offsets, targets = engine(toys.grid(5)).explore(edges=True).edges
    kept = offsets.copy(), targets.copy()
    gc.collect()
    engine(toys.duel()).explore(edges=True)
    np.testing.assert_array_equal(offsets, kept[0])
    np.testing.assert_array_equal(targets, kept[1])


def test_marks_are_counted_over_visits_and_transitions(engine):
    graph = engine(toys.duel()).explore(edges=True)
    sites, visits = [toys.TURN, toys.HIGH, toys.ROUTINE], np.array([3.0, 2, 0, 0, 0, 10, 0, 0, 0])
    flow = np.array([1, 0, 0, 0, 0, 0, 0.9, 0.1, 0.5, 0.5])
    np.testing.assert_allclose(graph.count_marks(sites, flow, visits), [[3, 5.2, 0], [1, 1, 0]])
    with pytest.raises(ValueError, match="each transition"):
        graph.count_marks(sites, flow[:3], visits)


def test_the_sites_that_fired_are_listed(engine):
    graph = engine(toys.grid(5)).explore()
    assert graph.marked == {toys.SET_UP, toys.TURN, toys.HIGH, toys.REFUSED}
    assert graph.start_marks == {toys.SET_UP: 1}


def test_every_way_to_break_down_is_told_apart(engine):
    automaton = toys.traps()
    graph = engine(automaton).explore()
    assert (graph.complete, graph.states, graph.transitions) == (True, 9, 8)
    assert graph.dead_ends == {2: 4, 3: 5}
    assert graph.faults == {
        toys.OVERFLOW: 2,
        toys.ENDLESS: 3,
        toys.UNLISTED: 6,
        toys.POINT_SITE: 7,
        toys.NEVER: 8,
    }
    assert graph.state(2) == (len(automaton.points) + toys.OVERFLOW, 0, 0, 0)
    assert graph.trail(2).steps == (((0, 1),),)


def test_start_states_come_first_and_once(engine):
    graph = engine(toys.grid(5)).explore([(0, 0, 5, 3), (0, 0, 5, 3), (0, 0, 4, 5)])
    assert (graph.states, graph.start_marks) == (4, {})
    assert graph.trail(graph.endings[0]) == StatePath(2, (RIGHT,), (1, 1, 5, 5))


def test_no_start_state_makes_an_empty_graph(engine):
    graph = engine(toys.grid(5)).explore([], edges=True)
    assert (graph.states, graph.edges.offsets.tolist(), graph.column(X).tolist()) == (0, [0], [])
    assert graph.index((0, 0, 0, 0)) is None


@pytest.mark.parametrize(
    ("budget", "stop", "states", "expanded"),
    [
        (Budget(max_states=36), Stop.COMPLETE, 36, 36),
        (Budget(max_states=35), Stop.STATES, 35, 33),
        (Budget(max_states=4), Stop.STATES, 3, 1),
        (Budget(max_states=0), Stop.STATES, 1, 0),
        (Budget(max_depth=10), Stop.COMPLETE, 36, 36),
        (Budget(max_depth=2), Stop.DEPTH, 6, 3),
        (Budget(max_memory=0), Stop.MEMORY, 1, 0),
        (Budget(timeout=0), Stop.TIME, 1, 0),
    ],
)
def test_a_budget_ends_the_search_between_two_states(engine, budget, stop, states, expanded):
    graph = engine(toys.grid(5)).explore(budget=budget, edges=True)
    assert (graph.stop, graph.states, graph.expanded) == (stop, states, expanded)
    assert (toys.HIGH in graph.marked) == (expanded > 5)
    offsets, targets = graph.edges
    assert len(offsets) == states + 1
    assert offsets[expanded] == offsets[-1] == len(targets) == graph.transitions


def test_memory_stays_within_its_budget(engine):
    graph = engine(toys.grid(3000)).explore(budget=Budget(max_memory=200_000), edges=True)
    assert graph.stop is Stop.MEMORY
    assert 150_000 < graph.memory <= 200_000


def test_a_container_limits_the_default_memory(tmp_path):
    (tmp_path / "memory.stat").write_text("anon 300\nfile 500\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert jobs._container_room(tmp_path) == [700]
    (tmp_path / "memory.max").write_text("max\n")
    assert jobs._container_room(tmp_path) == []


def test_watches_find_the_shallowest_state(engine):
    brittle = Routine([If(equals(read(X), 1), [Fail(toys.ROUTINE)]), Return(equals(read(Y), 2))])
    high = whether(b.less(b.number(3), read(Y)))
    watches = [
        Watch(brittle),
        Watch(high, wanted=False),
        Watch(high, points=frozenset([1])),
        Watch(whether(b.FALSE)),
    ]
    graph = engine(toys.grid(5)).explore(watches=watches)
    assert graph.watched == [Watched(5, 1, toys.ROUTINE), Watched(0), Watched(35), Watched()]
    assert graph.complete
    values, sites = graph.evaluate(brittle, states=np.array([5, 1, 0]))
    assert (values.tolist(), sites.tolist()) == ([1, 0, 0], [-1, toys.ROUTINE, -1])
    with pytest.raises(IndexError):
        graph.evaluate(brittle, states=np.array([36]))


def test_a_watch_can_end_the_search(engine):
    graph = engine(toys.grid(5)).explore(watches=[Watch(whether(equals(read(X), 2)), stop=True)])
    assert (graph.stop, graph.watched, graph.states, graph.expanded) == (Stop.FOUND, [Watched(3)], 5, 2)


def test_ctrl_c_leaves_a_usable_graph(engine, monkeypatch):
    monkeypatch.setattr(jobs, "REPORT_EVERY", 0)

    def progress(report):
        if report.states > 500:
            signal.raise_signal(signal.SIGINT)

    graph = engine(toys.grid(3000)).explore(progress=progress, edges=True)
    assert graph.stop is Stop.INTERRUPTED
    assert graph.edges.targets.max() == graph.states - 1 >= 500
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@needs_compiler
@pytest.mark.parametrize("budget", [Budget(), Budget(max_states=50_000), Budget(max_depth=333)])
def test_threads_change_nothing(budget, monkeypatch):
    monkeypatch.setattr("ribbit.engines.native.frontier.BATCH_WORDS", 100)  # so that many batches run at once
    engine = choose_engine(toys.grid(300), "native")
    one, four = (engine.explore(budget=budget, edges=True, threads=threads) for threads in (1, 4))
    assert facts(one) == facts(four)
    assert one.states == 301**2 or not one.complete
    np.testing.assert_array_equal(one.edges.targets, four.edges.targets)
    np.testing.assert_array_equal(one.column(POINT), four.column(POINT))
