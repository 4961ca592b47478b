"""Frogger against the games of a reference engine, which lie outside the repository."""

import gzip
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from conformance import frogger_games

SHARED = Path(__file__).parents[3] / "shared" / "frogger"
FILES = {"abstract-play.jsonl.gz": (256, 38_266), "default-rules.jsonl.gz": (64, 16_858)}

pytestmark = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the reference games are not in ../shared/frogger"
)


@pytest.fixture(scope="module")
def reference():
    return {name: [game for _, game in frogger_games.read_games(SHARED / name)] for name in FILES}


@pytest.fixture
def game(reference):
    """A copy of the shortest game with crocodiles."""
    games = (each for each in reference["abstract-play.jsonl.gz"] if "crocodiles" in each["variants"])
    return json.loads(json.dumps(min(games, key=lambda each: len(each["turns"]))))


@pytest.fixture
def run(tmp_path, capsys):
    def run(*games):
        path = tmp_path / "games.jsonl.gz"
        path.write_bytes(gzip.compress("\n".join(map(json.dumps, games)).encode()))
        return frogger_games.main([str(path)]), capsys.readouterr().out

    return run


@pytest.mark.parametrize(("name", "every"), [("abstract-play.jsonl.gz", 43), ("default-rules.jsonl.gz", 23)])
def test_a_share_of_the_games_agree(reference, name, every):
    for game in reference[name][::every]:
        assert frogger_games.replay(game, Counter()) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_all_the_games_agree(name):
    games, actions = FILES[name]
    ran = subprocess.run(
        [sys.executable, frogger_games.__file__, SHARED / name], capture_output=True, text=True
    )
    assert ran.stdout.startswith(f"{games} of {games} games agree: {actions} actions,")
    assert ran.returncode == 0


def test_a_tampered_list_of_moves_is_named_by_game_turn_and_move(game, run):
    sound = json.loads(json.dumps(game))
    action = game["turns"][2]["actions"][0]
    action["legal"].append("hop 1M home home")
    status, out = run(sound, game)
    assert status == 1
    assert f"game 2, turn 3, move 1 ({action['move']}): legal moves" in out
    assert "only the reference has ['hop 1M home home']" in out
    assert "1 of 2 games agree" in out


@pytest.mark.parametrize(
    ("tamper", "report"),
    [
        (lambda turn: turn["actions"][0]["legal"].pop(), "legal moves: only Ribbit has ['"),
        (
            lambda turn: turn["actions"][0].update(move="hop 1M home home"),
            "turn 3, move 1 (hop 1M home home)",
        ),
        (lambda turn: turn.update(player=turn["player"] + 1), "seats to move"),
        (lambda turn: turn["after"]["frogs"][0].pop(), "end of turn 3: frogs of seat 1"),
        (lambda turn: turn["after"]["hands"][1].append("PMYK"), "end of turn 3: hand of seat 2"),
        (lambda turn: turn["after"]["crocodiles"].pop(), "end of turn 3: crocodiles"),
        (lambda turn: turn["after"]["pool"].pop(), "end of turn 3: pool"),
        (lambda turn: turn["after"]["discards"].append("PMYK"), "end of turn 3: discards"),
        (lambda turn: turn.pop("actions"), "not in the expected format"),
    ],
)
def test_any_tampered_part_of_a_turn_is_found(game, run, tamper, report):
    tamper(game["turns"][2])
    status, out = run(game)
    assert status == 1
    assert report in out


def test_the_winner_is_compared(game, run):
    assert run(game)[0] == 0
    status, out = run(game | {"winner": game["winner"] + 1})
    assert (status, "winners" in out) == (1, True)
    status, out = run(game | {"turns": game["turns"][:-1]})
    assert (status, "winners" in out) == (1, True)


@pytest.mark.parametrize("content", [b"", b"{", b"\x1f\x8b cut short", None])
def test_a_file_with_no_games_in_it_is_an_error(tmp_path, content):
    path = tmp_path / "games.jsonl"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(SystemExit) as stopped:
        frogger_games.main([str(path)])
    assert stopped.value.code == 2
