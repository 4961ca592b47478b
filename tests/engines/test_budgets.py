"""Budgets and Ctrl-C hold whatever the rules do. Each slow spec would take hours if they did not."""

import _thread
import threading

import pytest

import ribbit
import tiny
from engines.agreement import ENGINES
from ribbit.engines.interface import Budget, Plan, Stop

COUNTERS = "counters: {x: {range: 0..99}, y: {range: 0..999999}}"
SLOW_SUM = "sum(count(j in 0..900 where (i * j + y) mod 7 == x) for i in 0..900)"
SLOW_LOOP = f"while x < 1:\n  set y to {SLOW_SUM}"
SLOW = {
    "loop": tiny.doing(SLOW_LOOP, COUNTERS),
    "set-up": tiny.spec(f"""
        {COUNTERS}
        phases:
          first: {{do: "while x < 1: set y to {SLOW_SUM}"}}
          turn: {{by: players, actions: [wait]}}
        flow: [first, turn]
    """),
}


def choosing_at_once(players, numbers):
    return tiny.spec(f"""
        players: {players}
        actions: {{say: {{choose: n in 1..{numbers}}}}}
        phases: {{all: {{together: players, actions: [say], then: finish with over}}}}
        flow: [all]
    """)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("slow", SLOW)
def test_a_timeout_ends_a_slow_transition(write, engine, slow):
    player = ribbit.load(write(SLOW[slow])).engine(engine)
    graph = player.explore(budget=Budget(timeout=0.05))
    assert (graph.stop, graph.transitions, graph.faults) == (Stop.TIME, 0, {})
    tally = player.playouts(Plan(), range(5), timeout=0.05)
    assert (tally.stop, tally.games) == (Stop.TIME, 0)


@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_ends_a_slow_transition(write, engine):
    player = ribbit.load(write(SLOW["loop"])).engine(engine)
    once = threading.Lock()

    def press(progress):
        if once.acquire(blocking=False):
            _thread.interrupt_main()

    assert player.explore(progress=press).stop is Stop.INTERRUPTED
    once.release()
    assert player.playouts(Plan(), range(5), progress=press).stop is Stop.INTERRUPTED


@pytest.mark.parametrize("engine", ENGINES)
def test_only_a_search_is_limited_by_joint_moves(write, engine):
    player = ribbit.load(write(choosing_at_once(4, 256))).engine(engine)  # 2**32 of them
    assert player.playouts(Plan(), range(3)).finished == 3
    graph = player.explore()
    assert (graph.stop, graph.faults, graph.dead_ends) == (Stop.WIDTH, {}, {})


@pytest.mark.parametrize("engine", ENGINES)
def test_the_successors_of_one_state_count_as_memory(write, engine):
    player = ribbit.load(write(choosing_at_once(2, 300))).engine(engine)
    assert player.explore(budget=Budget(max_memory=100_000)).stop is Stop.MEMORY
    if engine == "native":
        graph = player.explore()
        assert (graph.complete, graph.transitions) == (True, 90_000)
