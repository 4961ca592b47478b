import json
import os
import sys

import pytest

from bots.puzzles import NIM, RICKETY

QUICKLY = "--engine", "python", "--threads", 1, "--seed", 1


def test_json_has_the_keys_of_the_contract(cli):
    ran = cli(
        "simulate", "king-frog", "--games", 50, "--players", 3, "--set", "top_card=2", "--json", *QUICKLY
    )
    found = json.loads(ran.out)
    assert (ran.status, ran.err, found["games"]) == (0, "", 50)
    assert found["moves"] >= 5 * 50 and found["seconds"] > 0
    assert len(found["seats"]) == 3 and sum(found["seats"]) == pytest.approx(1)
    assert list(found["endings"]) == ["lap", "last-left", "crown"]


def test_the_page_names_its_bots_and_seed(cli, write):
    ran = cli("simulate", write(NIM), "--games", 5, "--bot", "search", "--bot", "1=perfect", *QUICKLY)
    assert ran.status == 0
    for words in ("perfect", "search:100", "seed 1", "100.0%", "median", "forced moves", "take"):
        assert words in ran.out


def test_a_run_in_which_no_game_ends_says_so(cli, write):
    ran = cli("simulate", write(NIM), "--games", 7, "--max-moves", 2, *QUICKLY)
    assert ran.status == 0 and "7 cut off" in ran.out and "seat 1" not in ran.out


def test_a_hole_in_the_rules_is_exit_1(cli, write):
    ran = cli("simulate", write(RICKETY), "--games", 30, *QUICKLY)
    assert ran.status == 1 and "has no legal move" in ran.out + ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--bot", "serch"), "Did you mean 'search'"),
        (("--bot", "5=search"), "no seat 5"),
        (("--bot", "perfect", "--players", 3), "one or two players"),
        (("--games", 0), "--games"),
        (("--games", 10**30), "whole number"),
    ],
)
def test_bad_arguments_are_exit_2(cli, arguments, words):
    ran = cli("simulate", "king-frog", *arguments)
    assert ran.status == 2 and words in ran.err


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_shows_the_games_so_far(write):
    pexpect = pytest.importorskip("pexpect")
    command = ["-m", "ribbit", "simulate", str(write(NIM)), "--games", "1000000000", "--engine", "python"]
    with pexpect.spawn(
        sys.executable,
        command,
        encoding="utf-8",
        timeout=120,
        env={**os.environ, "TERM": "xterm", "COLUMNS": "120"},
    ) as child:
        child.expect(r"[1-9][\d,]* of 1,000,000,000 games")
        child.sendintr()
        rest = child.read()
    assert child.exitstatus == 130 and "interrupted" in rest and "seat 2" in rest and "Traceback" not in rest
