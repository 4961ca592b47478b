import json
import os

import ribbit
from repl.sitting import LADDER
from ribbit import Record
from ribbit.repl.autosave import Autosave, Setting, state_folder, waiting_games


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
    elsewhere.write(Record(game, ("place 9",)), Setting("king-frog", 1))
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


def test_only_finished_games_are_ever_cleared_away(play, write, monkeypatch):
    monkeypatch.setattr("ribbit.repl.autosave._FINISHED_KEPT", 2)
    for lines in [["up"], ["up", "save"]] * 3:
        play(lines, write(LADDER))
    kept = {folder.name: len(list(folder.iterdir())) for folder in state_folder().iterdir()}
    assert kept == {"playing": 0, "unfinished": 3, "finished": 2}


def test_play_goes_on_where_nothing_can_be_saved(play, write):
    write("a file, where the folder should be", "state")
    ran = play(["up", "save"], write(LADDER))
    assert ran.status == 0 and ran.out.count("not being saved") == 1 and "Game over" in ran.out
