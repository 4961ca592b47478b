"""Figures that were worked out elsewhere."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from pytest import approx

import ribbit
from engines.agreement import needs_compiler
from ribbit.solving import odds, state_space
from ribbit.solving.native import solver

SHARED = Path(__file__).parents[3] / "shared" / "king-frog"
FIGURES = json.loads((SHARED / "figures.json").read_text()) if SHARED.is_dir() else []
TILES = {"R": "red", "B": "blue", "Y": "yellow", "G": "green", "W": "wild", "-": "ripple"}
needs_shared = pytest.mark.skipif(not FIGURES, reason="the King Frog figures in ../shared are absent")
needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="there is no cc to build the other program")


def exact_cases():
    for case in FIGURES:
        if case["method"] == "exact":
            marks = [needs_compiler] if case["positions"] > 10_000 else []
            yield pytest.param(case, marks=marks, id=f"{case['players']}-{case['positions']}")


@needs_shared
@pytest.mark.parametrize("case", list(exact_cases()))
def test_king_frog(case):
    found = odds(ribbit.load("king-frog", case["players"], options=case["options"]))
    assert found.seats == approx(case["seats"], abs=1e-8)
    assert found.endings == approx(case["endings"], abs=1e-8)
    assert found.mean_visits["planning"] == approx(case["mean_rounds"], abs=1e-8)
    assert (found.draws, found.never_ends, found.broken) == (0, 0, 0)


@needs_shared
def test_the_printed_rules_break_when_three_go_out_together():
    case = next(case for case in FIGURES if case["players"] == 3 and case["options"] == {"top_card": 2})
    found = odds(ribbit.load("king-frog", 3, ["as-printed"], case["options"]), engine="python")
    assert found.broken == approx(case["three_or_more_out_together"], abs=1e-8)


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    program = tmp_path_factory.mktemp("peer") / "king_frog"
    subprocess.run(["cc", "-O1", "-o", program, SHARED / "king_frog.c"], check=True)
    return program


@needs_shared
@needs_cc
@pytest.mark.parametrize(
    ("players", "pond", "top_card"),
    [
        (2, "R-", 2),
        (2, "-B-", 3),
        (2, "WWWW", 2),
        (3, "RB-", 2),
        (3, "R-YW", 2),
        (4, "RB-G", 2),
        (4, "W-RBYG", 1),
    ],
)
def test_other_ponds_agree_with_a_program_of_their_own(peer, players, pond, top_card):
    ran = subprocess.run(
        [peer, "odds", str(players), pond, str(top_card)], capture_output=True, text=True, timeout=60
    )
    *seats, lap, last_left, two, more, rounds = (
        float(line.split()[-1]) for line in ran.stdout.splitlines()[-players - 5 :]
    )
    options = {"pond": [TILES[tile] for tile in pond], "top_card": top_card}
    found = odds(ribbit.load("king-frog", players, options=options), engine="python")
    assert found.seats == approx(seats, abs=1e-8)
    assert found.endings == approx({"lap": lap, "last-left": last_left, "crown": two + more}, abs=1e-8)
    assert found.mean_visits["planning"] == approx(rounds, abs=1e-8)


@needs_compiler
@pytest.mark.parametrize("play", ["random", "best"])
def test_both_solvers_agree_within_their_bounds_on_any_number_of_threads(monkeypatch, play):
    game = ribbit.load("pig", options={"goal": 12})
    python = odds(game, play=play, engine="native")
    monkeypatch.setattr(state_space, "SMALL", 0)
    monkeypatch.setattr(solver, "PIECE", 64)
    native = odds(game, play=play, engine="native", threads=3)
    assert native == odds(game, play=play, engine="native", threads=1)
    assert native.seats == approx(python.seats, abs=native.error + python.error, rel=0)
    assert native.mean_uses == approx(python.mean_uses, abs=native.mean_error + python.mean_error, rel=0)
    assert native.error < 1e-11 and native.mean_error < 1e-8


@needs_compiler
def test_sampling_shows_a_game_to_be_too_large_without_searching_it():
    with pytest.raises(ribbit.Undecided, match="sampled games show that it has more than 1,000,000"):
        odds(ribbit.load("frogger"), max_states=1_000_000)


def test_snakes_and_ladders():
    found = odds(ribbit.load("snakes-and-ladders"), engine="python")
    assert found.mean_visits["turn"] == approx(39.2251223082, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "options", "starter"),
    [("ur", {"pieces": 2}, 0.518573), pytest.param("pig", {}, 0.530593, marks=pytest.mark.slow)],
)
@needs_compiler
def test_the_starter_with_best_play(name, options, starter):
    found = odds(ribbit.load(name, options=options), play="best")
    assert found.seats[0] == approx(starter, abs=5e-7)
    assert max(found.best.gaps) < 1e-9


@pytest.mark.slow
@needs_compiler
def test_no_reply_gains_on_best_play_at_king_frog():
    found = odds(ribbit.load("king-frog"), play="best")
    assert max(found.best.gaps) < 1e-8
    values = [opening.value for opening in found.best.openings]
    assert found.best.value == approx(max(map(min, values[::2], values[1::2])), abs=1e-8)
