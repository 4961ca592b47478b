"""Sampled figures against known ones."""

import json
import math
from pathlib import Path

import pytest

import ribbit
from bots.puzzles import NIM, PENNIES, RICKETY, needs_compiler
from ribbit.simulation import simulate
from ribbit.simulation.result import mean_interval, percentiles, share_interval

FIGURES = Path(__file__).parents[3] / "shared" / "king-frog" / "figures.json"


@needs_compiler
@pytest.mark.skipif(not FIGURES.is_file(), reason="../shared/king-frog/figures.json is absent")
def test_king_frog_matches_the_sampled_figures():
    cases = [case for case in json.loads(FIGURES.read_text()) if case["method"] != "exact"]
    pairs = []
    for case in cases:
        game = ribbit.load("king-frog", case["players"], options=case["options"])
        found = simulate(game, 200_000, seed=1, engine="native")
        assert found.mean_visits["planning"] == pytest.approx(case["mean_rounds"], abs=0.015)
        pairs += zip(case["seats"], found.seat_intervals, strict=True)
        pairs += [(share, found.ending_intervals[name]) for name, share in case["endings"].items()]
    # One 95% interval in twenty misses by chance, but not by much.
    assert pairs and sum(not low <= known <= high for known, (low, high) in pairs) <= 2
    assert all(abs(known - (low + high) / 2) <= high - low for known, (low, high) in pairs)


@pytest.mark.parametrize(("chance", "games"), [(0.5, 100), (0.02, 400), (0.9, 60)])
def test_an_interval_holds_the_truth_about_95_times_in_100(chance, games):
    held = sum(
        math.comb(games, wins) * chance**wins * (1 - chance) ** (games - wins)
        for wins in range(games + 1)
        for low, high in [share_interval(wins / games, games)]
        if low <= chance <= high
    )
    assert 0.93 < held < 0.97


def test_intervals_and_percentiles_at_their_edges():
    assert share_interval(0, 0) == (0, 1)
    assert share_interval(0, 10) == (0, pytest.approx(0.2775, abs=1e-4))
    assert share_interval(1, 10) == (pytest.approx(0.7225, abs=1e-4), 1)
    assert mean_interval(1 + 3, 1 + 9, 2) == pytest.approx((2 - 1.96, 2 + 1.96), abs=1e-3)
    assert percentiles(dict.fromkeys(range(1, 21), 1)) == {0: 1, 5: 1, 25: 5, 50: 10, 75: 15, 95: 19, 100: 20}
    assert percentiles({}) == {}


def first_move(view, rng):
    return view.moves()[0]


def test_every_figure_of_a_game_that_always_goes_the_same_way(write):
    found = simulate(ribbit.load(write(NIM), options={"sticks": 5}), 4, bots=first_move, threads=1)
    assert (found.games, found.finished, found.moves, found.bots) == (4, 4, 20, ("first_move",) * 2)
    assert (found.seats, found.draws, found.endings, found.scores) == ((1, 0), 0, {"last-stick": 1}, None)
    assert (found.lengths, found.mean_length, found.length_interval) == ({5: 4}, 5, (5, 5))
    assert (found.forced, found.mean_visits) == (1 / 5, {"turn": 3})
    assert [(use.kind, use.rule, use.per_game) for use in found.rule_use] == [
        ("action", "actions.take", 5),
        ("branch", "actions.take.do", 1),
        ("condition", "actions.take.require.enough", 3),
    ]


@pytest.mark.parametrize("bots", ["random", lambda view, rng: rng.choice(view.moves())])
def test_scores_follow_chance_and_both_seats(bots):
    found = simulate(ribbit.load("kuhn-poker"), 1500, bots=bots, seed=1, engine="python", threads=1)
    assert found.scores[0] == -found.scores[1] == pytest.approx(1 / 8, abs=0.12)
    assert found.seats[0] == pytest.approx(9 / 16, abs=0.04)
    assert found.score_intervals[0].high - found.scores[0] == pytest.approx(0.073, abs=0.005)


@pytest.mark.parametrize(
    ("winner", "seats", "draws"), [("players", (0.5, 0.5), 0), ("players except players", (0, 0), 1)]
)
def test_shared_wins_are_split_and_draws_are_nobody_s(write, winner, seats, draws):
    spec = PENNIES[: PENNIES.index("winner: >")] + f"winner: {winner}"
    found = simulate(ribbit.load(write(spec)), 10, engine="python")
    assert (found.seats, found.draws, found.moves) == (seats, draws, 10)


def test_games_that_are_cut_off_are_counted_apart(write):
    game = ribbit.load(write(NIM))
    found = simulate(game, 200, max_moves=4, seed=1, engine="python")
    assert found.cut_off == 200 - found.finished > 100 and found.lengths == {4: found.finished}
    assert found.seats == (0, 1) and found.moves == 800
    none = simulate(game, 3, bots=first_move, max_moves=4, threads=1)
    assert (none.cut_off, none.seats, none.seat_intervals[0], none.percentiles) == (3, (0, 0), (0, 1), {})


@pytest.mark.parametrize("bots", ["random", lambda view, rng: rng.choice(view.moves())])
def test_games_that_break_down_are_counted_apart_and_explained(write, bots):
    found = simulate(ribbit.load(write(RICKETY)), 90, bots=bots, seed=1, engine="python", threads=1)
    assert found.broken == 90 - found.finished > 45 and found.seats == (1, 0)
    assert [fault.code for fault in found.faults] == ["range", "dead-end"]
