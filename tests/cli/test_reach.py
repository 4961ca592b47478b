import json

import pytest

from checks.toys import RACE
from ribbit.engines.native.compilers import compilers

PYTHON = ("--engine", "python")


@pytest.mark.skipif(not compilers(), reason="too slow without a C compiler")
def test_a_lap_takes_four_rounds_and_replays(cli):
    ran = cli("reach", "king-frog", "--ending", "lap", "--max-states", 500_000, "--out", "lap.yaml", "--json")
    data = json.loads(ran.out)
    assert (ran.status, data["verdict"], data["shortest"]) == (0, "reachable", True)
    assert data["record"].count("- play") == 4
    assert json.loads(cli("replay", "lap.yaml", "--json").out)["ending"] == "lap"


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (("player(1).spot == 3",), "reachable", 0),
        (("player(1).energy == 2",), "unreachable", 1),
        (("player(1).energy == 2", "--set", "length=50"), "unknown", 3),
    ],
)
def test_each_verdict_has_its_exit_status(cli, write, arguments, verdict, status):
    command = ("reach", write(RACE), *arguments, "--max-states", 200, *PYTHON)
    data = json.loads(cli(*command, "--json").out)
    assert (data["verdict"], data["record"] is None) == (verdict, status != 0)
    ran = cli(*command)
    assert ran.status == status and f"\n{verdict}: " in ran.out


def test_it_goes_on_from_a_record_with_that_record_s_settings(cli, write):
    game = write(RACE)
    cli("reach", game, "player(3).spot == 2", "--players", 3, "--set", "length=7", "--out", "a.yaml", *PYTHON)
    ran = cli("reach", game, "--ending", "arrived", "--from", "a.yaml", "--example", *PYTHON)
    assert ran.status == 0 and ran.out.startswith("Race (length=7), 3 players, after the 3 moves given\n")
    assert "more moves" in ran.out and "moves: [walk, walk, dash, " in ran.out


def test_a_mistake_in_the_condition_is_pointed_at(cli, write):
    ran = cli("reach", write(RACE), "player(1).enrgy == 2")
    assert ran.status == 2 and "condition:1:11" in ran.err and "Did you mean 'energy'?" in ran.err
    assert cli("reach", write(RACE)).status == 2


def test_no_file_is_replaced(cli, write):
    game = write(RACE)
    assert cli("reach", game, "--ending", "arrived", "--out", game).status == 2
    assert game.read_text() == RACE.lstrip()
