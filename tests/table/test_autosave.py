import json
import os

import pytest

import ribbit
from repl import sitting
from repl.sitting import LADDER
from ribbit import Record
from ribbit.table.autosave import Autosave, Seating, state_folder, waiting_games

play = sitting.play


def moves(ran):
    return Record.parse(json.loads(ran.out)["record"]).moves


def test_a_resumed_game_goes_on_as_if_it_had_never_stopped(play):
    arguments = ["pig", "--bot", "2=random", "--set", "goal=50", "--seed", 3, "--json"]
    whole = play(["roll"] * 8, *arguments).out
    play(["roll"] * 3, *arguments)
    play(["roll"] * 2 + ["quit", "roll"], "--resume")
    assert play(["roll"] * 3, "--resume", "--json").out == whole


def test_resume_takes_the_latest_game_or_the_latest_of_one_title(play):
    play(["place 7"], "king-frog")
    os.utime(waiting_games()[0], (1, 1))
    play(["roll"], "pig")
    play([], "kuhn-poker", "--bot", "random")
    assert moves(play([], "--resume", "--json"))[0] == "roll"
    assert moves(play([], "king-frog", "--resume", "--json")) == ("place 7",)
    assert play([], "kuhn-poker", "--resume").status == 2


def test_a_choice_that_waits_for_others_is_kept(play):
    play(["place 1", "join back", "play 1", "play 1", "play 4"], "king-frog")
    assert moves(play(["play 2"], "--resume", "--json"))[-1] == "play 4 & play 2"


def test_a_game_that_is_being_played_is_not_resumed_a_second_time(play):
    game = ribbit.load("king-frog")
    elsewhere = Autosave.new(game)
    elsewhere.write(Record(game, ("place 9",)), Seating("king-frog", 1))
    play(["place 2"], "king-frog")
    elsewhere.add_move("join back")
    assert moves(play([], "--resume", "--json")) == ("place 2",)
    assert Record.read(elsewhere.path).moves == ("place 9", "join back")


def test_when_the_rules_have_changed_the_whole_game_is_set_aside(play, write):
    play(["wait", "up"], write(LADDER))
    write("oops: [")
    assert play([], "--resume").status == 2
    write(LADDER.replace("[up, rest,", "[rest,"))
    ran = play([], "--resume", "--json")
    assert moves(ran) == ("wait",) and "Move 2, `up`, does not fit" in " ".join(ran.err.split())
    assert [Record.read(path).moves for path in state_folder().glob("finished/*")] == [("wait", "up")]


@pytest.mark.parametrize(
    "damage", [b"", b"\0" * 99, b"ribbit-record: 1\ngame: pi", b"moves: [", b"\xff\xfe\x00"]
)
def test_a_damaged_autosave_is_kept_and_passed_over(play, damage):
    play(["place 7"], "king-frog")
    os.utime(waiting_games()[0], (1, 1))
    (state_folder() / "unfinished" / "newer.yaml").write_bytes(damage)
    ran = play([], "--resume", "--json")
    assert moves(ran) == ("place 7",) and "damaged" in ran.err
    assert (state_folder() / "damaged" / "newer.yaml").read_bytes() == damage
    assert "damaged" not in play([], "--resume").out


def test_a_choice_that_the_first_release_saved_without_its_seat_is_kept(play):
    play(["place 1", "join back", "play 4"], "king-frog")
    (path,) = waiting_games()
    path.write_text(path.read_text().replace("# chosen by seat 1:", "# chosen:"))
    assert "# chosen: play 4" in path.read_text()
    assert moves(play(["play 2"], "--resume", "--json"))[-1] == "play 4 & play 2"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file names")
def test_a_saved_file_has_a_name_that_windows_allows(play, write):
    assert "Saved as Ladder-2-why-1.yaml" in play(["save"], write(LADDER, "Ladder 2: why?.yaml")).out


def test_only_finished_games_are_ever_cleared_away(play, write, monkeypatch):
    monkeypatch.setattr("ribbit.table.autosave._FINISHED_KEPT", 2)
    for lines in [["up"], ["up", "save"]] * 3:
        play(lines, write(LADDER))
    kept = {folder.name: len(list(folder.iterdir())) for folder in state_folder().iterdir()}
    assert kept == {"playing": 0, "unfinished": 3, "finished": 2}


def test_play_goes_on_where_nothing_can_be_saved(play, write):
    write("a file, where the folder should be", "state")
    ran = play(["up", "save"], write(LADDER))
    assert ran.status == 0 and ran.out.count("not being saved") == 1 and "Game over" in ran.out
