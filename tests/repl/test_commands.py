import json
import re
from pathlib import Path

import pytest

import ribbit
from repl.sitting import LADDER, SPIES
from ribbit import Record
from ribbit.repl.rulebook import rule_names
from ribbit.source.library import bundled_games


def moves(ran):
    return list(Record.parse(json.loads(ran.out)["record"]).moves)


def flat(ran):
    return " ".join(ran.out.split())


def test_an_illegal_move_is_explained_and_play_goes_on(play):
    ran = play(["hold", "hodl", "77", "roll"], "pig")
    assert "you must roll at least once. It fails the condition `rolled`" in flat(ran)
    assert "to see how. The rule: Add this turn's total" in flat(ran)
    assert "Did you mean 'hold'?" in ran.out and "no move in the list" in ran.out.lower()
    assert "Seat 1: roll" in ran.out


def test_undo_does_not_reroll_the_dice(play):
    first = moves(play(["roll"] * 6 + ["save six.yaml"], "pig", "--seed", 1, "--json"))
    assert moves(play(["roll", "undo"] * 3 + ["roll"] * 6, "pig", "--seed", 1, "--json")) == first
    assert moves(play(["undo all"] + ["roll"] * 6, "--load", "six.yaml", "--seed", 2, "--json")) == first
    assert moves(play(["undo all"], "--resume", "--json")) == []
    assert moves(play(["roll"] * 6, "pig", "--seed", 2, "--json")) != first


def test_undo_and_redo_pass_over_the_bots_moves(play):
    arguments = ["king-frog", "--bot", "2=random", "--seed", 1, "--json"]
    played = moves(play(["place 1", "play 1"], *arguments))
    assert moves(play(["place 1", "play 1", "undo"], *arguments)) == played[:2]
    assert moves(play(["place 1", "play 1", "undo 2", "redo", "redo"], *arguments)) == played
    ran = play(["undo", "place 1", "undo", "place 2", "redo", "undo x"], *arguments)
    assert "nothing to undo" in ran.err and "nothing to redo" in ran.err and "no number of moves" in ran.err


def test_undo_takes_back_a_choice_that_is_still_secret(play):
    lines = ["place 1", "join back", "play 1", "undo", "play 2", "play 3"]
    assert moves(play(lines, "king-frog", "--json"))[-1] == "play 2 & play 3"


def test_save_replaces_only_its_own_file_unless_told_to(play):
    Path("mine.yaml").write_text("precious")
    ran = play(["save mine.yaml", "save", "save", 'save "a b.yaml"', "place 1", "save a b.yaml"], "king-frog")
    assert "`save! mine.yaml`" in ran.out and Path("mine.yaml").read_text() == "precious"
    assert Record.read("king-frog-2.yaml").moves == () and Record.read("a b.yaml").moves == ("place 1",)
    play(["save! mine.yaml"], "pig")
    assert Record.read("mine.yaml").game.name == "pig"


def test_load_goes_over_to_another_game_and_the_first_is_not_lost(play):
    Record(ribbit.load("king-frog"), ("place 3",)).save("other.yaml")
    ran = play(["roll", "load", "load nowhere.yaml", "load other.yaml", "join back"], "pig", "--json")
    assert moves(ran) == ["place 3", "join back"] and "no file nowhere.yaml" in ran.err
    assert moves(play([], "pig", "--resume", "--json"))[0] == "roll"


def test_a_move_comes_before_a_command_of_the_same_name(play, write):
    ran = play(["up", "help", "/save kept.yaml", "save"], write(LADDER))
    assert "type `/save`" in ran.out and Record.read("kept.yaml").moves == ("up",) and "Game over" in ran.out


def test_hint_moves_log_and_board(play):
    ran = play(["place 1", "hint random", "moves", "log", "board", "hint nobody"], "king-frog")
    assert re.search("The random bot would play: join (front|back)", ran.out) and "no bot called" in ran.out
    assert [ran.out.count(text) for text in ("2) join back (to 15)", "is put on 1", "clockwise")] == [3, 2, 3]


def test_rules_by_name(play):
    said = flat(
        play(["rules claim", "rules 8yk", "rules actions.end", "rules bounse", "help draw"], "frogger")
    )
    assert "actions.back.require.claim A claimed card must have the suit" in said
    assert "8YK (numeral) Suits: Y (Wyrms) and K (Knots)" in said and "Ruling: Three actions means" in said
    assert "Did you mean 'bounce'?" in said and "actions.draw With no cards" in said


@pytest.mark.parametrize("name", bundled_games())
def test_every_rule_of_every_game_can_be_shown(play, name):
    names = rule_names(ribbit.load(name))
    ran = play([f"rules {each}" for each in names], name)
    assert "error[" not in ran.out and all(f".{each}\n" in ran.out for each in names)


def test_all_that_a_seat_is_shown_is_the_same_whatever_the_secrets_are(play, write):
    game = ribbit.load(write(SPIES))
    lines = ["log", "moves", "hint search:20", "board", "crack 1", *(f"stash {card}" for card in "BCDE")]
    lines += ["rules B", "undo", "redo", "eval code", "example", "jam", "log", "undo", "stop", "log"]

    def shown(card, code, *arguments):
        played = ("deal A", f"deal {card}", "deal C", "name A", f"encode {code}", "stash C")
        Record(game, played).save("twin.yaml", overwrite=True)
        bots = ["--bot", "2=random", "--bot", "3=random", "--engine", "python"]
        return play(lines, "--load", "twin.yaml", "--seed", 1, *bots, *arguments).out.split(
            "The record is in"
        )[0]

    assert shown("B", 1) == shown("D", 3)
    assert "Game over" in shown("B", 1) and "would become ?" in shown("B", 1)
    assert shown("B", 1, "--debug") != shown("D", 3, "--debug")


def test_a_secret_choice_is_not_echoed_into_a_pipe(play):
    one, other = (play(["place 1", "join back", f"play {card}", "log"], "king-frog").out for card in (1, 4))
    assert one == other


def test_typed_text_never_reaches_the_terminal_as_an_escape(play):
    ran = play(
        ["\x1b[2J", "rules \x1b[2J", "place \x1b[2J", "save \x00", "load \x00", "[red]x[/]"], "king-frog"
    )
    assert ran.status == 0 and "\x1b" not in ran.out and "`[red]x[/]` is neither" in ran.out


def test_a_refusal_gives_its_formula_only_when_asked(play):
    refused, asked = (flat(play(["hold", *more], "pig")) for more in ([], ["why"]))
    assert "total > 0" not in refused and "Type `why`" in refused
    assert "`total > 0` is false: total is 0" in asked
    assert "No move has just been refused" in flat(play(["hold", "roll", "why"], "pig"))
