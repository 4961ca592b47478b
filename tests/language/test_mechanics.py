"""Five mechanics of modern games. Each value, here and in the specs' examples, is worked out on paper."""

import random
from fractions import Fraction
from pathlib import Path

import pytest

import ribbit
from ribbit.checks.check import check
from ribbit.game.crosscheck import disagreement
from ribbit.game.examples import run_examples
from tiny import play, spec

MECHANICS = Path(__file__).parent / "mechanics"
NAMES = ["glances", "pack-race", "runs", "tolls", "tunnel"]


def load(name):
    return ribbit.load(MECHANICS / f"{name}.yaml")


def chances(state):
    return {str(move): chance for move, chance in state.chances()}


@pytest.mark.parametrize("name", NAMES)
def test_the_examples_hold_and_the_reference_agrees(name):
    game, rng, moves = load(name), random.Random(1), []
    results = run_examples(game)
    assert results and not [result for result in results if result.problems or result.skipped]
    state = game.initial_state()
    while not state.outcome and len(moves) < 40:
        moves.append(str(rng.choice(state.moves() if state.to_move else list(chances(state)))))
        state = state.apply(moves[-1])
    assert disagreement(game, moves) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["glances", "pack-race", "runs", "tolls"])
def test_check_finds_no_fault(name):
    assert check(load(name), max_states=3_000, engine="python").ok


def test_dice_come_back_only_when_all_are_used():
    state = play(load("pack-race"), "shake", "pick green", "roll 1", "shake")
    assert chances(state) == {"pick red": Fraction(1, 2), "pick blue": Fraction(1, 2)}
    for move in ("pick red", "roll 1", "shake", "pick blue", "roll 1", "shake"):
        state = state.apply(move)
    assert list(chances(state).values()) == [Fraction(1, 3)] * 3


def test_a_bet_is_seen_by_nobody_else():
    red, blue = (play(load("pack-race"), f"bet slip-{colour}") for colour in ("red", "blue"))
    assert red.view(2) == blue.view(2) and red.view(1) != blue.view(1)


def test_the_row_is_drawn_from_what_is_left():
    state = play(load("tunnel"), "deal third-tile", "deal first-tile", "deal hat", "deal hat")
    assert chances(state) == {
        "deal key": Fraction(3, 7),
        "deal hat": Fraction(1, 7),
        "deal cup": Fraction(3, 7),
    }


@pytest.mark.parametrize(
    ("moves", "known"),
    [
        ([], ["2??", "?4?", "??1"]),
        (["look 2"], ["24?", "?4?", "??1"]),
        (["trade 2"], ["42?", "42?", "??1"]),
        (["look 2", "trade 3"], ["2?4", "?14", "?14"]),
        (["compare 3"], ["2?", "?4", "2?"]),
    ],
)
def test_who_knows_which_hand(moves, known):
    state = play(load("glances"), "deal 2", "deal 4", "deal 1", *moves)
    views = [state.view(seat) for seat in (1, 2, 3)]
    assert [
        "".join(card or "?" for owner in (1, 2, 3) for card in view.cards("hand", owner)) for view in views
    ] == known


def test_a_guess_at_hidden_chips_keeps_their_total():
    state = play(load("tolls"), "deal 6", "refuse", "refuse", "take", "deal 4")
    view, rng = state.view(1), random.Random(1)
    assert view.hides_anything
    for _ in range(20):
        assert view.guess(rng).evaluate("pot + sum(p.chips for p in players)") == 6


def test_a_spec_with_the_decktet_may_have_its_own_rank(write):
    game = ribbit.load(write(spec("include: [decktet]\ndefine: {rank(card): count(card.suits)}")))
    assert game.initial_state().evaluate("rank(9MS)") == 2


def test_each_numeral_of_the_decktet_has_the_rank_in_its_name():
    state = load("runs").initial_state()
    names = state.evaluate("ace + numeral")
    assert len(names) == 30 and all(state.evaluate(f"rank({name})") == int(name[0]) for name in names)
