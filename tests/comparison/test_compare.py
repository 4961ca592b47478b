import math

import pytest
from pytest import approx

import ribbit
from ribbit.comparison import Figure, compare
from ribbit.comparison.contenders import label_games, load_contenders
from ribbit.comparison.figures import judged
from ribbit.errors import SpecError, Undecided
from ribbit.simulation import Interval
from ribbit.source.reader import read_text
from solving.small_games import GAMBLE, HOLES, PIT


@pytest.fixture
def gamble(write):
    game = ribbit.load(write(GAMBLE))
    return lambda luck: game.with_settings(options={"luck": luck})


def test_small_games_are_compared_exactly(gamble):
    found = compare(gamble(3), gamble(4), engine="python")
    assert [(column.label, column.method) for column in found.columns] == [
        ("luck=3", "exact"),
        ("luck=4", "exact"),
    ]
    assert found.row("seats", 1).figures == (
        Figure(approx(1 / 2)),
        Figure(approx(2 / 3), None, approx(1 / 6)),
    )
    assert found.row("play", "mean_length").figures[1] == Figure(approx(2), None, 0)
    assert found.seed is None


def test_best_play(gamble):
    found = compare(gamble(2), gamble(4), play="best", engine="python")
    assert [figure.value for figure in found.row("play", "value").figures] == approx([0, 1 / 3])
    assert found.row("mean_visits", "turn").figures == (Figure(math.inf), Figure(approx(1)))
    with pytest.raises(Undecided):
        compare(gamble(2), gamble(4), play="best", max_states=1, engine="python")


def test_a_sampled_change_is_noise_until_there_are_enough_games(gamble):
    def change(games):
        found = compare(gamble(3), gamble(4), games=games, seed=1, max_states=0, engine="python")
        assert found.row("play", "mean_length").figures[1].within_noise
        return found.row("seats", 1).figures[1]

    assert change(20).within_noise
    assert not change(1000).within_noise


def test_sampled_intervals_hold_the_exact_figures_as_often_as_they_say():
    game = ribbit.load("kuhn-poker")
    exact = compare(game, game, engine="python")
    held = [
        figure.interval.low <= exact.row(row.group, row.name).figures[0].value <= figure.interval.high
        for seed in range(20)
        for row in compare(game, game, games=205, seed=seed, max_states=0, engine="python").rows
        if (figure := row.figures[0]).value not in (0, 1)
    ]
    assert 0.9 < sum(held) / len(held) < 0.995


def test_only_the_game_that_does_not_fit_is_sampled():
    small, large = (ribbit.load("pig", options={"goal": goal}) for goal in (4, 20))
    options = {"max_states": 500, "games": 40, "seed": 3, "engine": "python"}
    found = compare(small, large, small, **options)
    assert [column.method for column in found.columns] == ["exact", "sampled", "exact"]
    assert not found.row("play", "mean_length").figures[1].within_noise
    assert found == compare(small, large, small, **options)
    assert [column.method for column in compare(large, small, **options).columns] == ["sampled", "sampled"]


def test_a_bot_of_ones_own_means_sampling(gamble):
    def eager(view, rng):
        return view.moves()[-1]

    found = compare(gamble(0), gamble(6), bots=eager, games=20, seed=0, engine="python", threads=1)
    assert found.columns[0].method == "sampled"
    assert [figure.value for figure in found.row("mean_uses", "wait").figures] == [0, 0]
    assert found.row("seats", 1).figures[1].change == 1


def test_unfinished_and_broken_games_are_shares_of_all_games(write):
    pit, holes = ribbit.load(write(PIT, "pit.yaml")), ribbit.load(write(HOLES, "holes.yaml"))
    found = compare(pit, holes, games=400, seed=2, max_states=0, max_moves=100, engine="python")
    for column, apart in enumerate(["unfinished", "broken"]):
        lost, won = (found.row(*key).figures[column].value for key in [("outcomes", apart), ("seats", 1)])
        assert (lost, lost + won) == (approx(0.5, abs=0.1), approx(1))
    assert found.row("seats", 2).figures[0] is None
    assert [bool(column.faults) for column in found.columns] == [False, True]


def test_noise_is_judged_by_the_sides_of_the_intervals_that_face_each_other():
    base = Figure(10, Interval(0, 13))
    assert judged(Figure(14.9, Interval(10.9, 99)), base).within_noise
    assert not judged(Figure(15.1, Interval(11.1, 99)), base).within_noise
    assert judged(Figure(1), base).within_noise


@pytest.mark.parametrize(
    ("others", "options", "message"),
    [
        (0, {}, "two games"),
        (1, {"games": 5}, "Noise cannot"),
        (1, {"seed": "x"}, "seed"),
        (1, {"play": "best", "bots": "search"}, "nothing to do"),
        (1, {"play": "well"}, "no way to play"),
    ],
)
def test_bad_arguments(gamble, others, options, message):
    with pytest.raises(SpecError, match=message):
        compare(gamble(1), *[gamble(2)] * others, **options)


@pytest.mark.parametrize(
    ("game", "variants", "sweep", "labels"),
    [
        ("king-frog", ["cancel", "cancel+high-first"], None, ["base", "cancel", "cancel+high-first"]),
        ("king-frog/cancel", [], None, ["base", "cancel"]),
        ("king-frog/cancel", ["high-first"], None, ["base", "high-first"]),
        ("king-frog", ["teams"], None, ["base", "teams"]),
        ("king-frog", ["cancel"], "players=2..3", ["players=2", "players=3"]),
        ("pig", [], "goal=5, 9", ["goal=5", "goal=9"]),
        ("pig", [], "goal=[5, 5]", ["base", "base (2)"]),
        ("king-frog", [], "pond=[red, wild], [wild, blue]", ["pond=[red, wild]", "pond=[wild, blue]"]),
    ],
)
def test_contenders_and_their_labels(game, variants, sweep, labels):
    assert label_games(load_contenders(game, variants, sweep, None, {})) == labels


def test_an_option_goes_to_the_games_that_have_it(write):
    variant = write("{ribbit: 1, variant: extra, of: pig, add: {options.bonus: {default: 1, range: 1..3}}}")
    options = {name: read_text("3", name) for name in ("bonus", "goal")}
    base, extra = load_contenders("pig", [str(variant)], None, None, options)
    assert (base.options, extra.options) == ({"goal": 3}, {"goal": 3, "bonus": 3})
    with pytest.raises(SpecError, match="gaol"):
        load_contenders("pig", [str(variant)], None, None, {"gaol": options["goal"]})
