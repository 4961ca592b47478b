import json

import pytest
from pytest import approx

from solving.small_games import GAMBLE, HOLES, PIT

PYTHON = "--engine", "python"


def test_json_has_the_keys_of_the_contract(cli):
    ran = cli("odds", "kuhn-poker", "--json", "--seed", 1, *PYTHON)
    found = json.loads(ran.out)
    assert (ran.status, ran.err) == (0, "")
    assert found["seats"] == approx([9 / 16, 7 / 16])
    assert found["endings"] == approx({"fold": 3 / 8, "showdown": 5 / 8})
    assert found["mean_visits"]["opening"] == approx(1.5)


def test_best_play_in_words(cli, write):
    ran = cli("odds", write(GAMBLE), "--play", "best", "--set", "luck=4", *PYTHON)
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert "best play" in lines[1]
    assert {"seat 1 66.67%", "value +0.3333", "gap for seat 2 <0.000001", "gamble +0.3333 100.0%"} <= {*lines}


@pytest.mark.parametrize(
    "command", [["odds"], ["graph"], ["simulate", "--games", 5], ["compare", "--variant", "late-lap"]]
)
def test_figures_are_headed_by_the_options_that_were_set(cli, command):
    ran = cli(command[0], "king-frog", *command[1:], "--set", "top_card=2", *PYTHON)
    assert ran.out.splitlines()[0] == "King Frog with top_card=2, 2 players"


def test_endless_play_is_said(cli, write):
    ran = cli("odds", write(PIT), *PYTHON)
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert ran.status == 0
    assert {"never ends 50.00%", "waiting infinite"} <= {*lines}


def test_holes_give_the_figures_and_exit_1(cli, write):
    ran = cli("odds", write(HOLES), *PYTHON)
    assert ran.status == 1
    assert "dead end or fault" in ran.out
    assert "fault[range]" in ran.out
    assert json.loads(cli("odds", write(HOLES), "--json", *PYTHON).out)["broken"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["pig", "--max-states", 100], 3, "ribbit simulate"),
        (["pig", "--max-states", 100, "--play", "best"], 3, "--max-states"),
        (["kuhn-poker", "--play", "best"], 2, "lasting secret"),
        (["king-frog", "--play", "best", "--players", 3], 2, "--players 2"),
        (["pig", "--play", "well"], 2, "random or best"),
        (["pig", "--report", "game.yaml"], 2, ".html"),
        (["pig", "--report", "nowhere/page.html"], 2, "no folder"),
    ],
)
def test_refusals(cli, arguments, status, reason):
    ran = cli("odds", *arguments, "--json", *PYTHON)
    assert (ran.status, json.loads(ran.out)["ok"]) == (status, False)
    assert reason in ran.err
