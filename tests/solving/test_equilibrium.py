import itertools

import numpy as np
import pytest
from pytest import approx

from ribbit.solving import equilibrium, linear, matrices
from ribbit.solving.contest import Contest, Tree
from ribbit.solving.effort import Effort
from ribbit.solving.equilibrium import find_equilibrium
from ribbit.solving.replies import best_reply
from ribbit.solving.stages import Stage
from solving.random_trees import random_tree

STATES = 5


def payoff(tree, payoffs, first, second):
    """Of two strategies, each a mix for every state, by playing 2**40 steps."""
    moves = np.diag((np.diff(tree.offsets) == 0).astype(float))
    for state, mixes in enumerate(zip(first, second, strict=True)):
        edges = slice(*tree.offsets[state : state + 2])
        np.add.at(moves[state], tree.targets[edges], np.outer(*mixes).ravel() * tree.chances[edges])
    for _ in range(40):
        moves = moves @ moves
        moves /= moves.sum(axis=1, keepdims=True)
    return moves @ payoffs


def pure_strategies(tree, seat):
    return list(itertools.product(*(np.eye(count) for count in tree.options[:STATES, seat])))


def strategy(tree, flow, seat):
    for state, shape in enumerate(tree.options[:STATES]):
        joint = flow[slice(*tree.offsets[state : state + 2])]
        yield joint.reshape(shape).sum(axis=1 - seat) if shape.prod() > 1 else np.ones(1)


@pytest.mark.parametrize(("rounds", "count"), [("FREE_ROUNDS", 8), ("FREE_ROUNDS", 0), ("DAMPED_UNTIL", 0)])
def test_turn_by_turn_values_agree_with_trying_every_strategy(monkeypatch, rounds, count):
    monkeypatch.setattr(equilibrium, rounds, count)
    for seed in range(30):
        tree, payoffs = random_tree(seed, STATES, simultaneous=False)
        table = [
            [payoff(tree, payoffs, x, y) for y in pure_strategies(tree, 1)] for x in pure_strategies(tree, 0)
        ]
        value = np.min(table, axis=1).max(axis=0)
        found = find_equilibrium(tree, payoffs, Effort())
        assert np.array([found.floor, found.values, found.ceiling]) == approx(np.array([value] * 3), abs=1e-9)


@pytest.mark.parametrize("direct", [0, linear.DIRECT])
def test_guarantees_are_those_of_true_best_replies(monkeypatch, direct):
    monkeypatch.setattr(linear, "DIRECT", direct)
    for seed in range(20):
        tree, payoffs = random_tree(seed, STATES, simultaneous=True)
        found = find_equilibrium(tree, payoffs, Effort())
        x, y = (list(strategy(tree, found.flow, seat)) for seat in range(2))
        floor = np.min([payoff(tree, payoffs, x, reply) for reply in pure_strategies(tree, 1)], axis=0)
        ceiling = np.max([payoff(tree, payoffs, reply, y) for reply in pure_strategies(tree, 0)], axis=0)
        assert (found.floor, found.ceiling) == (approx(floor, abs=1e-5), approx(ceiling, abs=1e-5))
        assert (ceiling - floor).max() < 1e-3


def one_state(targets, options):
    """State 0 is the only choice; then come a win and a loss for seat 0."""
    size = len(targets)
    tree = Tree(
        np.array([0, size, size, size]), np.array(targets), np.ones(size), np.array([options, (1, 1), (1, 1)])
    )
    return tree, np.array([0.0, 1, -1])


def reply_value(tree, values, seat, mixes):
    contest = Contest(tree, Stage(np.array([0]), np.array([0]), 1), np.full(3, -1), Effort())
    best_reply(contest, values, seat, tuple(map(np.array, mixes)), contest.chances)
    return values[0]


def test_a_strategy_that_keeps_a_win_in_hand_for_ever_gets_only_a_draw():
    tree, payoffs = one_state([0, 1], (2, 1))
    assert reply_value(tree, np.array([1.0, 1, -1]), 1, ([1.0, 0], [1.0])) == 0
    assert find_equilibrium(tree, payoffs, Effort()).flow.tolist() == [0, 1]


def test_a_best_reply_stalls_rather_than_lose():
    tree, payoffs = one_state([0, 2], (2, 1))
    assert reply_value(tree, payoffs, 0, ([0, 1.0], [1.0])) == 0


def test_a_value_that_can_only_be_approached():
    """Seat 0 hides or runs, and seat 1 holds or throws its one snowball."""
    found = find_equilibrium(*one_state([0, 1, 1, 2], (2, 2)), Effort())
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
    found = find_equilibrium(*random_tree(seed, states, simultaneous=True), Effort())
    assert (found.ceiling - found.floor).max() < 1e-3
