import json

import pytest

import ribbit
from repl.sitting import LADDER, SPIES
from ribbit import Record

WON = ("place 7", "join front", "play 1 & play 1")


@pytest.fixture
def saved(write, tmp_path):
    def saved(game, *moves):
        game = ribbit.load(write(game)) if isinstance(game, str) else game
        Record(game, moves).save(tmp_path / "saved.yaml", overwrite=True)
        return "saved.yaml"

    return saved


def test_a_finished_game(cli, saved):
    path = saved(ribbit.load("king-frog", options={"top_card": 1}), *WON)
    ran, data = cli("replay", path), json.loads(cli("replay", path, "--json").out)
    assert ran.status == 0 and "Seat 2 is out." in ran.out
    assert ran.out.endswith("Game over after 3 moves: seat 1 wins (last-left).\n")
    assert (data["winners"], data["ending"], data["moves"]) == ([1], "last-left", 3)
    assert cli("replay", path, "--boards").out.count("clockwise") == 4
    assert cli("replay", path, "--ascii").out.isascii()


def test_an_unfinished_game_has_no_ending(cli, saved):
    path = saved(ribbit.load("king-frog"), *WON)
    ran = cli("replay", path, "--json")
    assert ran.status == 0 and json.loads(ran.out)["ending"] is None
    assert "not over after 3 moves: seats 1 and 2 to move" in cli("replay", path).out
    assert json.loads(cli("replay", path, "--json", "--set", "top_card=1").out)["ending"] == "last-left"


@pytest.mark.parametrize(
    ("moves", "code", "said"),
    [
        (["rest"], "dead-end", "has no legal move"),
        (["up", "up", "up"], "range", "would become 3"),
        (["up", "up"], "invariant", "After move 2: The invariant `low` does not hold"),
    ],
)
def test_a_counterexample_is_explained(cli, saved, moves, code, said):
    path = saved(LADDER, *moves)
    ran, data = cli("replay", path), json.loads(cli("replay", path, "--json").out)
    assert ran.status == 1 and f"fault[{code}]" in ran.out and said in " ".join(ran.out.split())
    assert "game.yaml:" in ran.out
    assert not data["ok"] and data["faults"][-1]["code"] == code


def test_a_loop_is_pointed_out(cli, saved):
    assert "also stood after move 1" in cli("replay", saved(LADDER, "up", "wait")).out


def test_other_rules(cli, saved, write):
    path = saved(LADDER, "wait", "up")
    write(LADDER.replace("height == 1", "height == 2"))
    assert "saved under other rules, but all its moves still fit" in cli("replay", path).out
    write(LADDER.replace("[up, rest,", "[rest,"))
    ran = cli("replay", path)
    assert ran.status == 2 and "other rules. Move 2, `up`, does not fit" in ran.err


def test_one_seats_replay_holds_no_secret(cli, saved):
    def told(card, code, *arguments):
        path = saved(SPIES, "deal A", f"deal {card}", "deal C", "name A", f"encode {code}", "name A", "jam")
        return cli("replay", path, "--boards", "--trace", *arguments).out

    assert told("B", 1, "--seat", "1") == told("D", 2, "--seat", "1")
    assert told("B", 1) != told("D", 2)


@pytest.mark.parametrize("arguments", [["missing.yaml"], ["."], ["game.yaml"], ["saved.yaml", "--seat", "2"]])
def test_what_cannot_be_replayed_is_unusable(cli, saved, arguments):
    saved(LADDER)
    ran = cli("replay", *arguments, "--json")
    assert ran.status == 2 and json.loads(ran.out)["errors"]
