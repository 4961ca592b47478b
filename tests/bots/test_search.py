import itertools
import random

import pytest

import ribbit
from bots.puzzles import NIM, PENNIES, RICKETY, SHELLS, TREK, choices, needs_compiler, views
from ribbit.bots import make_bot, native_tree, search, tree
from ribbit.simulation import simulate
from ribbit.source.library import bundled_games


def first_choices(game, name, seat=1, seeds=8):
    return choices(make_bot(name, game, "python"), game.initial_state().view(seat), seeds)


def test_search_looks_ahead(write):
    assert set(first_choices(ribbit.load(write(NIM)), "search:600", seeds=3)) == {"take 2"}


def test_moves_made_at_once_are_mixed_among_the_sound_ones(write):
    game = ribbit.load(write(PENNIES))
    for seat in (1, 2):
        assert set(first_choices(game, "search:200", seat, 12)) == {"show 1", "show 2"}


def test_progress_shows_the_way_in_a_long_game(write):
    assert set(first_choices(ribbit.load(write(TREK)), "search:100", seeds=4)) == {"onward"}
    unguided = ribbit.load(write(TREK.replace("progress: my.miles", "")))
    assert len(set(first_choices(unguided, "search:6"))) > 1


def test_search_plays_for_stakes_where_there_are_any():
    game = ribbit.load("kuhn-poker")
    bot = make_bot("search:200", game, "python")
    for card, answer in (("J", "fold"), ("K", "call")):
        state = game.initial_state().apply("deal Q").apply(f"deal {card}").apply("bet")
        assert set(choices(bot, state.view(2))) == {answer}


def test_holes_in_the_rules_do_not_stop_a_search(write):
    assert set(first_choices(ribbit.load(write(RICKETY)), "search:50")) == {"stop"}


def test_a_time_budget_stops_when_the_clock_says(write, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(search.time, "perf_counter", lambda: next(ticks) / 100)
    game = ribbit.load(write(NIM))
    bot = make_bot("search:0.1s", game, "python")
    assert 4 <= sum(bot._visits(game.initial_state().view(1), random.Random(0))) <= 6  # two ticks a slice


def test_without_a_compiler_search_does_less(write, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("RIBBIT_CC", "")
    monkeypatch.setenv("RIBBIT_CACHE", str(tmp_path))
    game = ribbit.load(write(NIM), options={"sticks": 6})
    bot = make_bot("search", game)
    assert bot.prepare() == ("search:100", False)
    assert set(choices(bot, game.initial_state().view(1), 3)) == {"take 2"}
    assert capsys.readouterr().err.count("No C compiler") == 1


def assert_same_trees(game, iterations, positions):
    bots = [make_bot(f"search:{iterations}", game, engine) for engine in ("python", "native")]
    for seed, view in enumerate(positions):
        in_python, in_c = (bot._visits(view, random.Random(seed)) for bot in bots)
        assert in_python == in_c and sum(in_c) >= iterations


@needs_compiler
@pytest.mark.parametrize(("name", "players"), [("frogger", 2), ("king-frog", 3)])
def test_c_and_python_grow_the_same_tree(name, players):
    game = ribbit.load(name, players)
    assert_same_trees(game, 60, itertools.islice(views(game, 1, every=3), 5))


@needs_compiler
def test_a_full_tree_stops_growing_and_goes_on_searching(monkeypatch):
    for module in (tree, native_tree):
        monkeypatch.setattr(module, "NODES", 4)
        monkeypatch.setattr(module, "BRANCHES", 18)
    game = ribbit.load("king-frog", 3)
    assert_same_trees(game, 60, itertools.islice(views(game, 1), 4))


@needs_compiler
def test_search_beats_random():
    found = simulate(ribbit.load("frogger"), 6, bots={2: "search:100"}, seed=1, threads=1)
    assert found.seats == (0, 1) and found.finished == 6 and found.engine == "native"


@needs_compiler
@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_c_and_python_agree_on_every_bundled_game(name):
    game = ribbit.load(name)
    assert_same_trees(game, 200, itertools.islice(views(game, 2, every=2), 10))


@needs_compiler
@pytest.mark.slow
@pytest.mark.parametrize("spec", [NIM, SHELLS, PENNIES, TREK, RICKETY], ids=lambda spec: spec.split()[3])
def test_c_and_python_agree_on_the_puzzles(write, spec):
    game = ribbit.load(write(spec))
    assert_same_trees(game, 300, itertools.islice(views(game, 2), 1))


@needs_compiler
@pytest.mark.slow
def test_c_and_python_agree_with_more_cards_than_fit_a_word(write):
    spec = ribbit.load("kuhn-poker").spec.files[0].read_text(encoding="utf-8").split("examples:")[0]
    table = spec[spec.index("{table:") : spec.index(", start: deck")]
    game = ribbit.load(write(spec.replace(table, "{with: {rank: 1..150}")))
    assert_same_trees(game, 600, [view for seed in range(4) for view in views(game, seed)])
