import functools
import itertools
import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

import ribbit
from ribbit.errors import RuleFault, SpecError
from ribbit.solving import best, odds, policy_iteration
from ribbit.solving.allowance import Allowance
from solving.small_games import GAMBLE, HOLES, KEEP_OR_ROLL, two_by_two

MORRA = "(a + b) if a == b else -(a + b)"


def best_odds(path, **options):
    return odds(ribbit.load(path, **options), play="best", engine="python")


def solve(game):
    return best.solve(game, Allowance(engine="python"))


def named(strategy):
    return {str(move): chance for move, chance in strategy.items()}


def test_mixed_strategies_for_score(write):
    game = ribbit.load(write(two_by_two(MORRA, f"-({MORRA})")))
    solution, state = solve(game), game.initial_state()
    for seat in (1, 2):
        assert named(solution.strategy(state.view(seat))) == approx({"say 1": 7 / 12, "say 2": 5 / 12})
    assert solution.strategy(state.view()) == {}
    found = odds(game, play="best", engine="python")
    assert (found.best.stake, found.best.value) == ("score", approx(-1 / 12))
    assert found.scores == approx((-1 / 12, 1 / 12))
    assert found.best.openings[0].moves == ("say 1 & say 1",)
    assert found.best.openings[0].played == approx(49 / 144)


def test_each_seat_gets_its_own_mix(write):
    lead = "(3 if b == 1 else -1) if a == 1 else (-2 if b == 1 else 1)"
    game = ribbit.load(write(two_by_two(lead, f"-({lead})")))
    solution, state = solve(game), game.initial_state()
    assert [named(solution.strategy(state.view(seat)))["say 1"] for seat in (1, 2)] == approx([3 / 7, 2 / 7])


def test_points_that_do_not_cancel_leave_the_win_to_play_for(write):
    found = best_odds(write(two_by_two("a", "b", "player(1) if a == b else player(2)")))
    assert (found.best.stake, found.seats) == ("win", approx((1 / 2, 1 / 2)))


@pytest.mark.parametrize(("luck", "first", "never"), [(6, 1, 0), (4, 2 / 3, 0), (2, 0, 1), (0, 0, 1)])
def test_who_is_ahead_gets_on_with_it_and_who_is_behind_stalls(write, luck, first, never):
    found = best_odds(write(GAMBLE), options={"luck": luck})
    assert (found.seats[0], found.never_ends) == approx((first, never))
    assert found.mean_visits["turn"] == (math.inf if never else approx(1))
    assert found.best.gaps == approx((0, 0))


def test_the_gap_shows_a_strategy_that_is_not_best(write, monkeypatch):
    monkeypatch.setattr(policy_iteration, "_circle", lambda game, values: (np.array([1.0, 0]), np.ones(1)))
    found = best_odds(write(GAMBLE), options={"luck": 4})
    assert (found.best.value, found.best.gaps) == (0, approx((1 / 3, 0)))


def test_pig_agrees_with_plain_value_iteration():
    goal = 8
    spots = [(i, j, k) for i in range(goal) for j in range(goal) for k in range(goal - i)]
    wins = dict.fromkeys(spots, 0.5)
    for _, (i, j, k) in itertools.product(range(60), spots):
        roll = (1 - wins[j, i, 0] + sum(wins.get((i, j, k + face), 1) for face in range(2, 7))) / 6
        wins[i, j, k] = max(roll, 1 - wins[j, i + k, 0]) if k else roll
    assert best_odds("pig", options={"goal": goal}).seats[0] == approx(wins[0, 0, 0], abs=1e-9)


def test_king_frog_agrees_with_a_linear_program_in_every_state():
    game = ribbit.load("king-frog", options={"top_card": 2})

    @functools.cache
    def value(state):
        if state.outcome:
            return 1 if state.outcome.winners == (1,) else -1
        rows, columns = (state.moves(seat) or [None] for seat in (1, 2))
        table = np.array([[value(state.apply(*filter(None, (a, b)))) for b in columns] for a in rows])
        if 1 in table.shape:
            return table.min(axis=1).max()
        return 1 / linprog(np.ones(len(rows)), -(table.T + 2), -np.ones(len(columns))).fun - 2

    found = odds(game, play="best", engine="python").best
    assert found.value == approx(value(game.initial_state()), abs=1e-9)
    assert len(found.openings) == 30
    for opening in found.openings:
        state = functools.reduce(ribbit.State.apply, opening.moves, game.initial_state())
        assert opening.value == approx(value(state), abs=1e-9)


def test_one_player_plays_for_the_win_or_else_for_score(write):
    alone = GAMBLE.replace("players: 2", "players: 1").replace("lost: {winner: me.next}", "lost: {}")
    found = best_odds(write(alone), options={"luck": 2})
    assert (found.seats, found.best.value, found.best.gaps) == (approx((1 / 3,)), approx(1 / 3), approx((0,)))
    found = best_odds(write(KEEP_OR_ROLL))
    assert (found.best.stake, found.best.value, found.scores) == ("score", approx(4.25), approx((4.25,)))


def test_endless_automatic_steps_are_a_draw(write):
    stalling = GAMBLE.replace("wait: {}", "wait: {do: 'while die >= 0: say \"Hm.\"'}")
    assert best_odds(write(stalling), options={"luck": 2}).never_ends == 1


def test_a_lone_face_down_deck_is_no_secret():
    game = ribbit.load("goofspiel", options={"cards": 3})
    solution = solve(game)
    assert solution.bounds == approx((0, 0), abs=1e-12)
    assert sum(solution.strategy(game.initial_state().apply("deal prize3").view(2)).values()) == approx(1)


def test_a_position_from_another_game(write):
    solution = solve(ribbit.load(write(GAMBLE)))
    with pytest.raises(SpecError, match="cannot come up"):
        solution.strategy(ribbit.load(write(GAMBLE), options={"luck": 1}).initial_state().view(1))


@pytest.mark.parametrize(
    ("name", "players", "reason"),
    [
        ("king-frog", 3, "one or two players"),
        ("kuhn-poker", 2, "lasting secret.*`hand`"),
        ("frogger", 2, "lasting secret.*`hand`"),
    ],
)
def test_refusals_need_no_search(name, players, reason):
    with pytest.raises(SpecError, match=reason):
        odds(ribbit.load(name, players), play="best", max_states=1, engine="python")


def test_a_secret_that_a_glance_misses_is_found_in_the_graph(write, monkeypatch):
    monkeypatch.setattr(best, "glance_for_secrets", lambda game: None)
    with pytest.raises(SpecError, match=r"lasting secret.*`hand`"):
        best_odds("kuhn-poker")
    with pytest.raises(SpecError, match=r"lasting secret. Seat 2 .*`call`"):
        best_odds(write(two_by_two("a", "-a").replace("together:", "by:")))


@pytest.mark.parametrize(
    "spec",
    [two_by_two("3 * b - a", "3 * a - b"), two_by_two("0", "0", "p in players where a == b")],
    ids=["prisoners", "partners"],
)
def test_games_that_are_not_zero_sum(write, spec):
    with pytest.raises(SpecError, match="not zero-sum"):
        best_odds(write(spec))


def test_rules_with_a_hole_have_no_best_play(write):
    with pytest.raises(RuleFault, match=r"a hole.*no legal move"):
        best_odds(write(HOLES))
