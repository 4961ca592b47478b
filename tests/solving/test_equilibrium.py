import itertools

import numpy as np
import pytest
from pytest import approx

from engines.agreement import needs_compiler
from ribbit.engines.interface import Budget
from ribbit.solving import equilibrium, linear, matrices, policy_iteration
from ribbit.solving.allowance import Allowance
from ribbit.solving.arrays import GameGraph, Stage
from ribbit.solving.native import solver
from ribbit.solving.stage_game import StageGame, best_reply
from solving.random_graphs import random_graph, solved

STATES = 5


def options(graph):
    rows, sizes = graph.rows[:STATES], np.diff(graph.offsets)[:STATES]
    return np.where(rows, [rows, sizes // np.maximum(rows, 1)], 1).T


def payoff(graph, payoffs, first, second):
    """Of two strategies, each a mix for every state, by playing 2**40 steps."""
    moves = np.diag((np.diff(graph.offsets) == 0).astype(float))
    for state, mixes in enumerate(zip(first, second, strict=True)):
        edges = slice(*graph.offsets[state : state + 2])
        np.add.at(moves[state], graph.targets[edges], np.outer(*mixes).ravel() * graph.flow[edges])
    for _ in range(40):
        moves = moves @ moves
        moves /= moves.sum(axis=1, keepdims=True)
    return moves @ payoffs


def pure_strategies(graph, seat):
    return list(itertools.product(*(np.eye(count) for count in options(graph)[:, seat])))


def strategy(graph, flow, seat):
    for state, shape in enumerate(options(graph)):
        joint = flow[slice(*graph.offsets[state : state + 2])]
        yield joint.reshape(shape).sum(axis=1 - seat) if shape.prod() > 1 else np.ones(1)


@pytest.mark.parametrize(("rounds", "count"), [("FREE_ROUNDS", 8), ("FREE_ROUNDS", 0), ("DAMPED_UNTIL", 0)])
def test_turn_by_turn_values_agree_with_trying_every_strategy(monkeypatch, rounds, count):
    monkeypatch.setattr(policy_iteration, rounds, count)
    for seed in range(30):
        graph, payoffs = random_graph(seed, STATES, simultaneous=False)
        table = [
            [payoff(graph, payoffs, x, y) for y in pure_strategies(graph, 1)]
            for x in pure_strategies(graph, 0)
        ]
        value = np.min(table, axis=1).max(axis=0)
        found = solved(graph, payoffs)
        assert np.array([found.floor, found.ceiling]) == approx(np.array([value] * 2), abs=1e-9)


@pytest.mark.parametrize("direct", [0, linear.DIRECT])
def test_guarantees_are_those_of_true_best_replies(monkeypatch, direct):
    monkeypatch.setattr(linear, "DIRECT", direct)
    for seed in range(20):
        graph, payoffs = random_graph(seed, STATES, simultaneous=True)
        found = solved(graph, payoffs)
        x, y = (list(strategy(graph, found.flow, seat)) for seat in range(2))
        floor = np.min([payoff(graph, payoffs, x, reply) for reply in pure_strategies(graph, 1)], axis=0)
        ceiling = np.max([payoff(graph, payoffs, reply, y) for reply in pure_strategies(graph, 0)], axis=0)
        assert (found.floor, found.ceiling) == (approx(floor, abs=1e-5), approx(ceiling, abs=1e-5))
        assert (ceiling - floor).max() < 1e-3


def one_state(targets, shape):
    """State 0 is the only choice; then come a win and a loss for seat 0."""
    size = len(targets)
    graph = GameGraph(
        np.array([0, size, size, size]), np.array(targets), np.ones(size), np.array([shape[0], 0, 0])
    )
    return graph, np.array([0.0, 1, -1])


def reply_value(graph, values, seat, mixes):
    game = StageGame(
        graph, Stage(np.array([0]), np.array([0]), 1), np.full(3, -1), Allowance(), natively=False
    )
    best_reply(game, values, seat, tuple(map(np.array, mixes)), game.chances)
    return values[0]


def test_a_strategy_that_keeps_a_win_in_hand_for_ever_gets_only_a_draw():
    graph, payoffs = one_state([0, 1], (2, 1))
    assert reply_value(graph, np.array([1.0, 1, -1]), 1, ([1.0, 0], [1.0])) == 0
    assert solved(graph, payoffs).flow.tolist() == [0, 1]


def test_a_best_reply_stalls_rather_than_lose():
    graph, payoffs = one_state([0, 2], (2, 1))
    assert reply_value(graph, payoffs, 0, ([0, 1.0], [1.0])) == 0


def test_a_value_that_can_only_be_approached():
    """Seat 0 hides or runs, and seat 1 holds or throws its one snowball."""
    found = solved(*one_state([0, 1, 1, 2], (2, 2)))
    assert 1 - 1e-3 < found.floor[0] < found.ceiling[0] == approx(1)


@pytest.mark.parametrize("shape", [(2, 2), (2, 5), (5, 3), (6, 6), (30, 25)])
def test_matrix_games_need_no_second_solver(monkeypatch, shape):
    monkeypatch.setattr(matrices, "_highs", None)
    rng = np.random.default_rng(1)
    games = np.concatenate(
        [
            rng.normal(size=(60, *shape)),
            rng.integers(-1, 2, (60, *shape)) * (1 - 1e-9 * rng.integers(3, size=(60, *shape))),
            np.ones((1, *shape)),
        ]
    )
    rows, columns = matrices.solve_matrices(games)
    assert np.einsum("grc,gr->gc", games, rows).min(axis=1) == approx(
        np.einsum("grc,gc->gr", games, columns).max(axis=1), abs=1e-10
    )
    assert rows.sum(axis=1) == approx(1)
    assert min(rows.min(), columns.min()) >= 0


def test_a_wrong_answer_goes_to_the_second_solver(monkeypatch):
    monkeypatch.setattr(matrices, "_simplex", lambda *games: (np.ones((1, 2)), np.ones((1, 2))))
    rows, columns = matrices.solve_matrices(np.array([[[3.0, -1], [-2, 1]]]))
    assert (rows[0], columns[0]) == (approx([3 / 7, 4 / 7]), approx([2 / 7, 5 / 7]))


@pytest.mark.parametrize(("seed", "states"), [(478, 8), (2, 40), (84, 40)])
def test_games_in_which_undamped_steps_swing_for_ever(seed, states):
    found = solved(*random_graph(seed, states, simultaneous=True))
    assert (found.ceiling - found.floor).max() < 1e-3


@needs_compiler
def test_interval_iteration_agrees_with_policy_iteration(monkeypatch):
    monkeypatch.setattr(solver, "PIECE", 8)
    left_to_python = []
    stage = equilibrium.Equilibrium._solve_stage
    for seed in range(24):
        graph, payoffs = random_graph(seed, 30, simultaneous=False, luck=1 + seed % 8)
        python = solved(graph, payoffs)
        with monkeypatch.context() as patch:
            patch.setattr(
                equilibrium.Equilibrium,
                "_solve_stage",
                lambda *given, **how: left_to_python.append(seed) or stage(*given, **how),  # noqa: B023
            )
            native = solved(graph, payoffs, True, Allowance(Budget(timeout=1000 if seed % 3 else None)))
        assert native.bounds == approx(python.bounds, abs=1e-9)
        assert native.bounds[0] - 1e-14 <= python.value(0) <= native.bounds[1] + 1e-14
    assert 3 < len(set(left_to_python)) < 20


@needs_compiler
def test_native_strategies_get_their_bounds_against_every_reply():
    for seed in range(30):
        graph, payoffs = random_graph(seed, STATES, simultaneous=False, luck=2)
        found = solved(graph, payoffs, natively=True)
        x, y = (list(strategy(graph, found.flow, seat)) for seat in range(2))
        floor = min(payoff(graph, payoffs, x, reply)[0] for reply in pure_strategies(graph, 1))
        ceiling = max(payoff(graph, payoffs, reply, y)[0] for reply in pure_strategies(graph, 0))
        assert (floor, ceiling) == approx(found.bounds, abs=1e-9)


@needs_compiler
def test_both_simplex_methods_find_the_same_mixes():
    games = np.random.default_rng(2).integers(-2, 3, (300, 4, 5)) / 3
    for native, python in zip(solver.solve_matrices(games), matrices.solve_matrices(games), strict=True):
        assert native == approx(python, abs=1e-12)


@needs_compiler
def test_sweeps_between_steps_find_the_same_values(monkeypatch):
    monkeypatch.setattr(policy_iteration, "WIDE", 1)
    for seed in range(6):
        graph, payoffs = random_graph(seed, 20, simultaneous=True)
        native = solved(graph, payoffs, natively=True)
        assert (native.ceiling - native.floor).max() < 1e-3
        assert native.floor == approx(solved(graph, payoffs).floor, abs=1e-3)
