import json
import random

import pytest

import ribbit
from repl import sitting
from repl.sitting import LADDER, towards_home
from ribbit import Record
from ribbit.source.library import bundled_games
from ribbit.table.autosave import state_folder
from ribbit.table.timeline import Timeline

play = sitting.play


def result(ran):
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_king_frog_plays_to_a_win_on_nothing_but_ones(play, players):
    ran = play(["1"] * 500, "king-frog", "--players", players)
    assert ran.status == 0 and "Game over: seat " in ran.out
    assert max(len(line) for line in ran.out.splitlines() if "/" not in line) <= 80
    assert "\x1b" not in ran.out


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_frogger_plays_to_a_win_on_moves_piped_one_to_a_line(play, players):
    timeline, lines = Timeline(ribbit.load("frogger", players, options={"frogs": 2}), seed=5), []
    while not (state := timeline.state).outcome:
        timeline.play([towards_home(state) if state.to_move else timeline.fall()])
        lines += [timeline.passages[-1].moves[0].text.lower()] * bool(state.to_move)
    data = result(play(lines, "frogger", "--players", players, "--set", "frogs=2", "--seed", 5, "--json"))
    assert data["ending"] == "all-home" and data["record"] == str(timeline.record())


@pytest.mark.parametrize("name", bundled_games())
def test_bots_play_every_game_to_its_end_and_a_seed_repeats_it(play, name):
    arguments = [name, "--bot", "random", "--seed", 1, "--json", *["--set", "frogs=1"] * (name == "frogger")]
    data = result(play([], *arguments))
    assert list(Record.parse(data["record"]).replay().outcome.winners) == data["winners"]
    assert result(play([], *arguments)) == data


def test_the_end_of_input_ends_play_cleanly(play):
    ran = play([], "frogger")
    assert (ran.status, ran.err) == (0, "") and ran.out.endswith("`ribbit play --resume` continues it.\n")


def test_a_script_may_have_comments_joint_moves_and_a_save_after_the_end(play):
    lines = [
        "\ufeffplace 7\r",
        "",
        "# line up",
        "join front",
        "play 1 & play 1",
        "save won.yaml",
        "1",
        "save no.yaml",
    ]
    ran = play(lines, "king-frog", "--set", "top_card=1")
    assert Record.read("won.yaml").replay().outcome.winners == (1,) and "no.yaml" not in ran.out


def test_a_loaded_game_keeps_its_players_variants_and_options(play):
    game = ribbit.load("king-frog", 3, ["high-first"], {"top_card": 2})
    Record(game, ("place 1",)).save("saved.yaml")
    for arguments in ([], ["king-frog"], ["king-frog/high-first"], ["king-frog", "--variant", "high-first"]):
        data = result(play(["join back"], *arguments, "--load", "saved.yaml", "--json"))
        assert Record.parse(data["record"]) == Record(game, ("place 1", "join back"))


@pytest.mark.parametrize(("moves", "said"), [(["rest"], "fault[dead-end]"), (["up"] * 3, "would become 3")])
def test_a_counterexample_loads_with_its_explanation_and_can_be_undone(play, write, moves, said):
    Record(ribbit.load(write(LADDER)), tuple(moves)).save("found.yaml")
    ran = play([], "--load", "found.yaml")
    assert ran.status == 1 and said in ran.out
    assert play(["undo", "wait"], "--load", "found.yaml").status == 0


def test_a_broken_invariant_is_reported_once(play, write):
    assert play(["up", "up", "wait"], write(LADDER)).out.count("warning[invariant]") == 1


def test_a_game_without_an_end_is_stopped(play, write, monkeypatch):
    monkeypatch.setattr("ribbit.table.match.LONGEST_GAME", 50)
    ran = play([], write(LADDER.replace("[up, rest, wait, save]", "[wait]")), "--bot", "random")
    assert ran.status == 3 and "stopped after 50 moves" in ran.out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "Which game?"),
        (["king-frg"], "king-frog"),
        (["pig", "--bot", "3=random"], "no seat 3"),
        (["pig", "--bot", "2=serch"], "Did you mean 'search'?"),
        (["pig", "--engine", "fast"], "fast"),
        (["pig", "--load", "saved.yaml"], "Move 1, `place 1`, does not fit"),
        (["pig", "--load", "missing.yaml"], "no file"),
        (["--load", "saved.yaml", "--resume"], "Give one of them"),
        (["--resume"], "no unfinished game"),
    ],
)
def test_unusable_arguments(play, arguments, said):
    game = ribbit.load("king-frog")
    Record(game, ("place 1",)).save("saved.yaml")
    ran = play([], *arguments)
    assert (ran.status, ran.out) == (2, "") and said in ran.err


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_random_bots_finish_a_full_game_of_frogger(play, players):
    data = result(play([], "frogger", "--players", players, "--bot", "random", "--seed", 1, "--json"))
    assert data["ending"] == "all-home" and len(data["winners"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", [*bundled_games(), "frogger/shield", "king-frog/second-wind"])
@pytest.mark.parametrize("arguments", [[], ["--debug"], ["--bot", "1=random"]])
def test_whatever_is_typed_the_autosave_is_the_game_that_was_played(play, name, arguments):
    rng = random.Random(name)
    words = [
        "undo",
        "redo",
        "undo 3",
        "undo all",
        "moves",
        "board",
        "chance",
        "trace",
        "hint random",
        "example",
    ]
    words += [
        "eval 1 +",
        "eval me",
        "save",
        "h",
        "b",
        "p 1",
        "1 & 1",
        "play 1 & play 2",
        "&",
        "-",
        "/",
        "é",
        "...",
    ]
    lines = [rng.choice(words if rng.random() < 0.4 else "11123") for _ in range(150)]
    data = result(play(lines, name, "--seed", 1, "--json", *arguments))
    (kept,) = state_folder().glob("*/*.yaml")
    assert str(Record.read(kept)) == data["record"]


def test_the_first_prompt_waits_for_no_compiler(play, monkeypatch, tmp_path):
    monkeypatch.setenv("RIBBIT_CACHE", str(tmp_path / "builds"))
    monkeypatch.setattr("subprocess.Popen", None)
    assert "Seat 1> " in play([], "frogger", "--bot", "2=search").out
    assert all(path.name.startswith("grammar-") for path in tmp_path.glob("builds/*"))
