"""A view holds what a seat may know, and nothing else."""

import random
from collections import Counter

import pytest

import ribbit
from tiny import play, spec

RULES = """
    players: 3
    cards: {c: {with: {v: 1..4}, start: deck}}
    zones: {deck: {seen_by: nobody}, hand: {each: player, seen_by: owner}, table: {}}
    counters: {plan: {each: player, range: 0..2, seen_by: owner}}
    actions:
      draw: {do: deal 1 from deck to my.hand}
      claim: {do: deal 1 from deck to my.hand face up}
      show: {do: reveal player(1).hand to me}
      swipe: {do: move player(1).hand to my.hand}
      lay: {do: move player(1).hand to table}
      plot: {choose: n in 0..2, secret: true, do: set my.plan to n}
    phases:
      turn: {by: players, actions: [draw, claim, show, swipe, lay, plot]}
"""


@pytest.fixture
def game(write):
    return ribbit.load(write(spec(RULES)))


@pytest.mark.parametrize(
    ("moves", "knowing"),
    [
        (["draw", "deal {}"], {1}),
        (["claim", "deal {}"], {1, 2, 3, None}),
        (["draw", "deal {}", "show"], {1, 2}),
        (["draw", "deal {}", "lay"], {1, 2, 3, None}),
        (["claim", "deal {}", "swipe"], {1, 2, 3, None}),
        (["plot {}"], {1}),
    ],
)
def test_who_can_tell_two_states_apart(game, moves, knowing):
    one, other = (play(game, *(move.format(secret) for move in moves)) for secret in (1, 2))
    for seat in (1, 2, 3, None):
        assert (one.view(seat) != other.view(seat)) == (seat in knowing)
        if seat not in knowing:
            assert one.view(seat).guess(random.Random(1)) == other.view(seat).guess(random.Random(1))


def test_hidden_things_are_none_but_are_counted(game):
    state = play(game, "draw", "deal 2", "plot 2")
    mine, theirs = state.view(1), state.view(2)
    assert (mine.cards("hand"), theirs.cards("hand", 1), mine.cards("deck")) == (["2"], [None], [None] * 3)
    assert (mine.value("plan", 2), theirs.value("plan")) == (None, 2)


def test_guesses_fit_the_view_and_cover_every_possibility_evenly(game):
    view, rng = play(game, "draw", "deal 2", "claim", "deal 4").view(3), random.Random(0)
    guesses = [view.guess(rng) for _ in range(600)]
    assert all(guess.view(3) == view for guess in guesses)
    hands = Counter(guess.view(1).cards("hand")[0] for guess in guesses)
    assert hands.keys() == {"1", "2", "3"}
    assert min(hands.values()) > 160


def test_an_unknown_zone_is_an_error_with_the_nearest_name(game):
    with pytest.raises(ribbit.SpecError, match="'hand'"):
        game.initial_state().view(1).cards("hnad")
