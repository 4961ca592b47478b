import dataclasses
import json
import math

import numpy as np
import pytest
from pytest import approx

import ribbit
from ribbit.errors import SpecError, Undecided
from ribbit.solving import linear, odds
from ribbit.solving.allowance import Allowance
from ribbit.solving.chain import Chain
from solving.random_graphs import BOTH_SOLVERS
from solving.small_games import HOLES, PIT, STALL, two_by_two


def solved(path, **options):
    return odds(ribbit.load(path, **options), engine="python")


def test_play_that_never_ends(write):
    found = solved(write(PIT))
    assert (found.seats[0], found.never_ends) == approx((1 / 2, 1 / 2))
    assert found.mean_visits == {"trying": approx(3), "waiting": math.inf}
    assert found.mean_uses == {"try": approx(3), "wait": math.inf}
    assert found.mean_length == approx(3)
    assert found.forced is None
    assert json.loads(json.dumps(found.as_data(), allow_nan=False))["mean_visits"]["waiting"] is None


@pytest.mark.parametrize(("flow", "never"), [("toss, ", 1 / 2), ("", 1)])
def test_a_stall_in_automatic_steps_never_ends(write, flow, never):
    found = solved(
        write(STALL.replace("flow: [toss, ", f"flow: [{flow}").replace("[wait]}]", "[wait]}, toss]"))
    )
    assert (found.never_ends, found.broken) == (never, 0)
    assert (found.mean_visits["warm-up"], found.mean_visits["wait"]) == (3 * never, math.inf)
    assert [fault.code for fault in found.faults] == ["endless"]


def test_a_game_that_cannot_end_has_no_length(write):
    found = solved(write(PIT.replace("die == 6", "die == 6 and fallen == 1")))
    assert (found.never_ends, found.mean_length) == (approx(1), None)


def test_dead_ends_and_faults_are_counted_apart_and_explained(write):
    found = solved(write(HOLES))
    assert (found.seats, found.broken) == ((1 / 2, 0), 1 / 2)
    assert found.mean_length == 1
    dead_end, fault = found.faults
    assert (dead_end.code, fault.code) == ("dead-end", "range")
    assert "4" in fault.message


def test_a_fault_in_set_up_or_in_the_score(write):
    early = solved(write(HOLES.replace("roll die\\nadd die", "add 2 to total\\nadd 2")))
    assert (early.broken, [fault.code for fault in early.faults]) == (1, ["range"])
    late = solved(write(two_by_two("(the p in players where p.call == 1).number", "0")))
    assert late.broken == 1 / 2
    assert late.faults
    assert late.scores == (1.5, 0)


def test_shared_wins_draws_and_scores(write):
    found = solved(write(two_by_two("a * b", "-a", "p in players where p.call == 2")))
    assert (found.seats, found.draws) == ((3 / 8, 3 / 8), 1 / 4)
    assert found.scores == (9 / 4, -3 / 2)


def test_kuhn_poker_at_random():
    found = solved("kuhn-poker")
    assert found.scores == approx((1 / 8, -1 / 8))
    assert found.endings == approx({"fold": 3 / 8, "showdown": 5 / 8})
    assert found.mean_length == approx(9 / 4)


def test_the_result_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        solved("kuhn-poker").draws = 1


@pytest.mark.parametrize(
    ("budget", "flag"),
    [
        ({"max_states": 50}, "--max-states"),
        ({"max_memory": 100_000}, "--max-memory"),
        ({"timeout": 0}, "--timeout"),
    ],
)
def test_a_graph_that_does_not_fit(budget, flag):
    with pytest.raises(Undecided, match=flag):
        odds(ribbit.load("pig"), engine="python", **budget)


def test_a_search_that_is_cut_short_gives_the_bounds_that_it_has():
    game = ribbit.load("pig", options={"goal": 10})
    whole = odds(game, engine="python")
    with pytest.raises(Undecided, match="This much is sure: seat 1's chance is from 0") as cut:
        odds(game, engine="python", max_states=whole.states * 3 // 4)
    low, high = cut.value.bounds["seat 1's chance"]
    assert 0.2 < low < whole.seats[0] < high < 0.95


def test_an_unknown_way_to_play():
    with pytest.raises(SpecError, match="Did you mean 'best'"):
        odds(ribbit.load("pig"), play="bset")


def chain_of(rows, natively):
    offsets = np.cumsum([0, *map(len, rows)])
    targets = np.array([target for row in rows for target in row])
    flow = np.array([chance for row in rows for chance in row.values()])
    chain = Chain(offsets, targets, flow, Allowance(), natively)
    chain.settle()
    return chain


@BOTH_SOLVERS
@pytest.mark.parametrize("direct", [1, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_visits_agree_with_a_dense_solution(monkeypatch, seed, direct, natively):
    monkeypatch.setattr(linear, "DIRECT", direct)
    rng, size = np.random.default_rng(seed), 80
    dense = np.zeros((size + 1, size + 1))
    for state in range(size):  # mostly onwards, so that there are several components
        ahead = [state + 1, *rng.integers(max(state - 3, 0), min(state + 9, size), 2)]
        np.add.at(dense[state], ahead, rng.dirichlet(np.ones(3)))
    chain = chain_of([{to: row[to] for to in np.flatnonzero(row)} for row in dense], natively)
    visits = np.linalg.inv(np.eye(size + 1) - dense)
    assert chain.visits == approx(visits[0], abs=1e-9, rel=1e-11)
    assert abs(chain.visits[-1] - 1) <= chain.error < 1e-10
    assert visits[:, :-1].sum(axis=1).max() <= chain.steps


@BOTH_SOLVERS
def test_a_walk_too_slow_for_iteration_is_factored(monkeypatch, natively):
    monkeypatch.setattr(linear, "ROUNDS", 2)
    monkeypatch.setattr(linear, "MODEST", 0)
    size = linear.DIRECT + 500
    chain = chain_of([{1: 1.0}, *({at - 1: 0.5, at + 1: 0.5} for at in range(1, size)), {}], natively)
    assert chain.visits[:-1].sum() == approx(size**2)


@BOTH_SOLVERS
def test_odds_that_rounding_would_spoil_are_refused(natively):
    steps = 30  # that many sixes in a row
    with pytest.raises(Undecided, match="rounding"):
        chain_of([*({0: 5 / 6, at + 1: 1 / 6} for at in range(steps)), {}], natively)
