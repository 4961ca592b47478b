import pytest

import ribbit
from repl.sitting import LADDER, SPIES, passages_of, random_passages
from ribbit.display.story import narrate, tell
from ribbit.source.library import bundled_games
from tiny import doing, spec

DEAL = ["deal A", "deal B", "deal C"]


def story(game, *moves, seat=None, **options):
    return [line.text for line in narrate(passages_of(game, *moves), seat, **options)]


def test_a_round_tells_who_hopped_where_and_which_card_was_lost():
    before = ribbit.load("king-frog").initial_state().apply("place 1").apply("join back")
    assert tell(before, ["play 2", "play 5"]) == [
        "Seat 1: play 2",
        "Seat 2: play 5",
        "Seat 1's frog moves from 1 to 3 (lily: blue).",
        "Seat 2's frog moves from 15 to 6 (lily: wild).",
        "Seat 2 takes the crown.",
        "Seat 1's card 2 goes from chosen to the lost pile.",
        "Seat 2's card 5 goes from chosen to hand.",
    ]


def test_showing_cards_to_nobody_is_not_told(write):
    things = "cards: {gem: {start: deck}}\nzones: {deck: {seen_by: nobody}}"
    assert story(ribbit.load(write(doing("reveal deck to winners", things))), "go") == ["Seat 1: go"]


def test_the_end_is_told_with_its_reason():
    told = story(
        ribbit.load("king-frog", options={"top_card": 1}), "place 7", "join front", "play 1 & play 1"
    )
    assert "Seat 2 is out." in told
    assert told[-1] == "Seat 1 wins, by the ending `last-left`. The last player in the game wins."


def test_a_deal_is_one_sentence_and_a_bounce_is_told():
    game = ribbit.load("frogger", options={"path_cards": 4, "hand_size": 2, "pool_size": 1})
    deals = [f"deal {card}" for card in ["PMYK", "PVLY", "PMSL", "PSVK", "1K", "2SY", "NM", "3MV", "8YK"]]
    told = story(game, *deals, "hop 1K start bK", "end", "hop NM start bM", seat=1)
    assert "Cards 1K and 2SY go from the deck to seat 1's hand." in told
    assert "2 hidden cards go from the deck to seat 2's hand." in told
    assert told[-2:] == ["Seat 1 is bounced.", "Seat 1's frog moves from bK to start."]


def test_a_roll_names_the_roller():
    told = story(ribbit.load("snakes-and-ladders", players=2), "roll 2", "roll 4")
    assert told[2:] == [
        "Seat 2 rolls 4.",
        "Seat 2's token moves from 0 to 4 (ladder: 14).",
        "Seat 2's token moves from 4 to 14.",
    ]


@pytest.mark.parametrize(
    ("one", "other", "knowing"),
    [
        ([*DEAL, "encode 1"], [*DEAL, "encode 3"], {1}),
        ([*DEAL, "stash A"], ["deal E", *DEAL[1:], "stash E"], {1}),
        ([*DEAL, "peek"], ["deal A", "deal D", "deal C", "peek"], {1, 2}),
        ([*DEAL, "name A"], ["deal E", *DEAL[1:], "name A"], {1}),
        ([*DEAL, "stop"], [*DEAL[:2], "deal D", "stop"], {3}),
    ],
)
def test_games_that_differ_only_in_a_secret_sound_alike_to_all_but_its_keepers(write, one, other, knowing):
    game = ribbit.load(write(SPIES))
    for seat in (None, 1, 2, 3):
        alike = story(game, *one, seat=seat, notes=True) == story(game, *other, seat=seat, notes=True)
        assert alike == (seat not in knowing)
    assert story(game, *one, secrets=True) != story(game, *other, secrets=True)


def test_what_others_hear_of_a_secret(write):
    told = story(ribbit.load(write(SPIES)), *DEAL, "encode 2", "stash B", "name A", seat=None)
    assert told[3:] == [
        "Seat 1: encode (in secret)",
        "Seat 2: stash ?",
        "A hidden card goes from seat 2's hand to seat 2's safe.",
        "Seat 3: name A",
    ]


@pytest.mark.parametrize(("first", "named"), [("", True), ("move my.hand to my.hand", False)])
def test_a_known_card_is_seen_to_go_unless_its_hand_is_hidden_again(write, first, named):
    things = """
        cards: {gem: {table: {ruby: {}, opal: {}}, start: deck}}
        zones: {deck: {}, hand: {each: player, seen_by: owner}, safe: {each: player, seen_by: owner}}
    """
    game = ribbit.load(write(doing(f"move deck to my.hand face up\n{first}\nmove ruby to my.safe", things)))
    assert ("ruby" in story(game, "go", seat=2)[-1]) == named


def test_a_step_that_breaks_down_is_told_as_far_as_it_went(write):
    state = ribbit.load(write(LADDER)).initial_state().apply("up")
    assert tell(state, ["up"]) == ["Seat 1: up", "Height: now 2 (+1)."]
    assert tell(state.apply("up"), ["up"]) == ["Seat 1: up"]


def test_a_phase_is_explained_once_and_a_trace_names_rules():
    moves = ["place 1", "join back", "play 2 & play 5", "play 1 & play 1"]
    assert (
        sum(line.startswith("Hopping: ") for line in story(ribbit.load("king-frog"), *moves, notes=True)) == 1
    )
    assert any(
        line.startswith("[actions.join, line ")
        for line in story(ribbit.load("king-frog"), *moves, secrets=True, trace=True)
    )


@pytest.mark.parametrize("name", bundled_games())
def test_every_game_is_told_to_its_end(name):
    passages = random_passages(ribbit.load(name, options={"frogs": 1} if name == "frogger" else {}), 2, 5000)
    lines = narrate(passages, 1)
    assert lines[-1].kind == "ending" and passages[-1].after.outcome.ending in lines[-1].text
    moves = sum(move.seat is not None for passage in passages for move in passage.moves)
    assert sum(line.kind == "move" for line in lines) == moves


DRAFT = """
    cards: {dish: {each: player, table: {Maki: {copies: 3}, Egg: {}}, start: hand}}
    zones:
      hand: {each: player, seen_by: owner}
      passed: {each: player, seen_by: owner}
      plate: {each: player, seen_by: %s}
    actions: {keep: {choose: card in my.hand, do: move card to my.plate}}
    phases:
      turn:
        together: players
        actions: [keep]
        then: |
          for p in players: move p.hand to p.passed
          reveal passed
"""


@pytest.mark.parametrize("seen_by", ["all", "owner"])
def test_copies_of_a_card_that_was_just_chosen_are_still_told(write, seen_by):
    told = story(ribbit.load(write(spec(DRAFT % seen_by))), "keep Maki & keep Maki", seat=1)
    assert "Seat 1's cards Maki (x2) and Egg go from hand to passed." in told
    assert told[-1] == "Shown: Maki (x2) and Egg in seat 1's passed; Maki (x2) and Egg in seat 2's passed."


def test_pieces_that_come_on_together_share_a_sentence():
    assert story(ribbit.load("backgammon")) == [
        "Seat 1's checkers are put on 24 (x2), 13 (x5), 8 (x3) and 6 (x5).",
        "Seat 2's checkers are put on 1 (x2), 12 (x5), 17 (x3) and 19 (x5).",
    ]
