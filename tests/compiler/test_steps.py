"""What steps do to cards, pieces and counters, and how they break down."""

from fractions import Fraction

import pytest

import ribbit
from tiny import doing, play, pointed_at, texts

THINGS = """
    cards: {gem: {with: {worth: 1..3}, start: deck}}
    zones: {deck: {}, hand: {each: player}}
    tracks:
      road: {spaces: 5, holds: 2, ends: [start, home]}
      loop: {spaces: 4, shape: ring, holds: 1, laps: 2}
    pieces:
      pawn: {each: player, count: 3, track: road, start: start}
      car: {each: player, track: loop, start: my.number}
    counters: {n: {range: -9..9}}
    markers: {chief: {holds: player}}
    dice: {die: {sides: 6}}
"""


@pytest.mark.parametrize(
    ("steps", "holds"),
    [
        ("move 2 to my.hand", "my.hand is 2 and count(deck) == 2"),
        ("move deck to my.hand\nmove my.hand except 1 to my.next.hand", "count(player(2).hand) == 2"),
        ("remove 1 from deck", "count(deck + hand) == 2"),
        ("let few be g in deck where g.worth < 3\nremove 1\nset n to count(few)", "n == 2"),
        (
            "move 1 to my.hand\nlet mine be my.hand\nmove deck to my.hand\nmove mine to deck",
            "deck is 1 and count(my.hand) == 2",
        ),
        ("move my.pawn from start to 2", "spaces of my.pawns != start and spaces of my.next.pawns is start"),
        ("move my.car to 3", "my.car.space is 3 and my.car.space in 2..3 and my.car.space not in [1, 2]"),
        ("remove my.car", "my.car.space is not 0 and my.car.space not in [0, 1]"),
        ("move deck to my.hand", "my.hand has 1 and my.hand is not 1 and my.hand is gem and deck is not gem"),
        ("deal up to 2 from my.hand to deck", "count(deck) == 3"),
        ("move my.car to my.car.space.previous", "my.car.space is loop(4) and loop(4).next is loop(1)"),
        ("move my.pawns to road(5).next", "home.next is nothing and count(pawns on home) == 3"),
        ("move my.pawn from start to 2", "count(my.pawns on start) == 2 and count(pawns on 2) == 1"),
        ("move my.pawns to home", "count(pawns on home) == 3 and spaces of pawns == [start, home]"),
        ("repeat 2 times: move my.pawn from start to 2", "road(2) not in free and road(3) in free"),
        ("remove my.pawn from start\nplace my.pawn on 4", "count(my.pawns) == 3"),
        ("move my.pawn from start to 5\nadvance my.pawn on 5 by 1", "count(my.pawns on home) == 1"),
        ("advance my.car by 6", "my.car.space is loop(3) and my.car.distance == 6"),
        ("advance my.car by -1", "my.car.space is loop(4) and my.car.distance == -1"),
        ("advance my.car by 3 free spaces", "my.car.space is loop(1) and my.car.distance == 4"),
        ("place my.car ahead of my.next.car", "my.car.space is loop(3)"),
        ("eliminate me", "count(pawns) == 3 and my.car.space is nothing and my.next is player(2)"),
        ("for g in deck by -g.worth: set n to g.worth - n", "n == 2"),
        ("for g in deck by g.worth mod 2, -g.worth: set n to n + n - g.worth + 1", "n == -8"),
        ("repeat -1 times: add 1 to n", "n == 0"),
        ("while n < 5: add 2 to n", "n == 6"),
        ("let old_n be n\nadd 1 to n\nsubtract old_n from n", "n == 1"),
    ],
)
def test_what_a_step_does(write, steps, holds):
    assert play(ribbit.load(write(doing(steps, THINGS))), "go").evaluate(holds, seat=1) is True


@pytest.mark.parametrize(
    ("steps", "code", "at", "words"),
    [
        ("add 10 to n", "range", "n", "would become 10, but its range is -9..9"),
        ("set n to 1 / n", "range", "1 / n", "divides by 0"),
        ("deal 1 from my.hand to deck", "empty", "my.hand", "no card left"),
        ("move 1 from my.hand to deck", "empty", "my.hand", "does not hold 1"),
        ("move my.pawn from 3 to 4", "empty", "my.pawn", "not on space 3"),
        ("place my.pawn on 1", "empty", "my.pawn", "already on the track"),
        ("move my.pawns to 1", "full", "move", "no room"),
        ("advance my.car by 1", "full", "advance", "no room"),
        ("advance my.car by 12", "range", "advance", "lap 3"),
        ("advance my.pawn by 7", "range", "advance", "off the end"),
        ("move my.pawn from start to loop(3)", "range", "move", "cannot stand on"),
        ("set n to chief.number", "nothing", "chief", "is nothing"),
        ("set n to highest(g.worth for g in my.hand)", "empty", "highest", "no numbers"),
        ("set n to deck.worth", "not-unique", "deck", "[1, 2, 3]"),
        ("set chief to the p in players", "not-unique", "the p", "[seat 1, seat 2]"),
        ("pick g in my.hand at random", "empty", "g in", "nothing to pick"),
        ("while n < 1: set n to 0", "endless", "while", "still going"),
    ],
)
def test_a_step_that_cannot_be_done_is_a_fault_at_its_place(write, steps, code, at, words):
    state = ribbit.load(write(doing(steps, THINGS))).initial_state()
    with pytest.raises(ribbit.RuleFault) as caught:
        state.apply("go")
    (fault,) = caught.value.diagnostics
    assert (fault.code, fault.place.line) == (code, 4)
    assert pointed_at(fault).startswith(at)
    assert words in fault.message


def chances(state):
    return {str(move): chance for move, chance in state.chances()}


def test_several_dice_have_exact_chances(write):
    game = ribbit.load(write(doing("roll two", "dice: {two: {sides: [1, 1, 2], count: 2}}")))
    assert chances(play(game, "go")) == {
        "roll 2": Fraction(4, 9),
        "roll 3": Fraction(4, 9),
        "roll 4": Fraction(1, 9),
    }


def test_copies_of_a_card_are_one_outcome_with_their_weight(write):
    things = "cards: {c: {with: {v: 1..2}, copies: v, start: deck}}\nzones: {deck: {}, pile: {}}"
    game = ribbit.load(write(doing("deal 2 from deck to pile", things)))
    assert chances(play(game, "go")) == {"deal 1": Fraction(1, 3), "deal 2": Fraction(2, 3)}
    assert chances(play(game, "go", "deal 2")) == {"deal 1": Fraction(1, 2), "deal 2": Fraction(1, 2)}


def test_dealing_up_to_a_number_stops_when_the_cards_run_out(write):
    game = ribbit.load(write(doing("deal up to 9 from deck to my.hand", THINGS)))
    assert play(game, "go", "deal 1", "deal 3", "deal 2").to_move == (2,)


def test_a_card_is_dealt_only_once_from_a_collection_that_is_no_zone(write):
    game = ribbit.load(write(doing("deal 2 from gem to my.hand", THINGS)))
    assert chances(play(game, "go", "deal 2")).keys() == {"deal 1", "deal 3"}


COURT = """
    cards:
      role: {table: {Guard: {rank: low, copies: 3}, King: {rank: high}}, copies: 2, start: deck}
    zones: {deck: {}, hand: {each: player}}
"""


@pytest.mark.parametrize(
    "holds",
    [
        "count(Guard) == 3 and count(King) == 2",
        "my.hand is Guard and my.hand == Guard and my.hand is not King and my.hand is role",
        "my.hand != role and count(my.hand) == 1",
        "Guard.rank is low and (c in role with highest c.rank) == King",
        "count(c in role with lowest c.rank) == 3",
    ],
)
def test_a_card_with_copies_is_named_like_any_other(write, holds):
    game = ribbit.load(write(doing("move Guard from deck to my.hand", COURT)))
    assert play(game, "go").evaluate(holds, seat=1) is True


def test_any_copy_of_a_card_answers_to_a_guess(write):
    steps = """
        move last King to my.hand
        let guess be first King
        if my.hand has guess and my.hand is guess and guess is the my.hand:
          move guess from my.hand to my.next.hand
    """
    state = play(ribbit.load(write(doing(steps, COURT))), "go")
    assert [state.view(seat).cards("hand") for seat in (1, 2)] == [[], ["King"]]


def test_a_space_can_count_things_within_a_range_of_its_own(write):
    things = "tracks: {pits: {shape: ring, spaces: 3, with: {seeds: {range: 0..5, start: [2, 0, 2]}}}}"
    game = ribbit.load(write(doing("add 3 to pits(3).next.seeds", things)))
    assert play(game, "go").evaluate("[pit.seeds for pit in pits]") == {0, 2, 5}
    with pytest.raises(ribbit.RuleFault, match=r"would become 8, but its range is 0\.\.5"):
        play(game, "go", "go")


def test_the_way_on_from_a_shared_space_is_the_acting_player_s(write):
    game = ribbit.load(write(doing("go again", "tracks: {lane: {each: player, spaces: 3, shared: [2]}}")))
    state = game.initial_state()
    assert [state.evaluate("lane(2).next", seat) for seat in (1, 2)] == ["3@1", "3@2"]
    assert state.evaluate("lane(3).previous.previous", 2) == "1@2"


def test_a_deck_is_a_bag_so_the_order_of_draws_leaves_no_trace(write):
    game = ribbit.load(write(doing("deal 2 from deck to my.hand", THINGS)))
    assert play(game, "go", "deal 1", "deal 3") == play(game, "go", "deal 3", "deal 1")


def test_a_roll_that_no_rule_can_read_again_is_forgotten(write):
    game = ribbit.load(write(doing("roll die\nif die > 3: set n to 1", THINGS)))
    assert len({play(game, "go", f"roll {face}") for face in range(1, 7)}) == 2


def test_names_outlive_a_roll_in_the_middle_of_a_loop(write):
    steps = "for g in deck where g.worth > 1:\n  roll die\n  add g.worth - die to n"
    game = ribbit.load(write(doing(steps, THINGS)))
    state = play(game, "go", "roll 6", "roll 1")
    assert (state.evaluate("n"), texts(state.moves(2))) == (-2, ["go"])


def test_a_marker_holds_the_face_of_a_die(write):
    things = "markers: {seen: {holds: word}}\ndice: {coin: {sides: [heads, tails]}}"
    game = ribbit.load(write(doing("roll coin\nset seen to coin", things)))
    assert play(game, "go", "roll tails").evaluate("seen") == "tails"


def test_an_endless_race_has_finitely_many_positions(write):
    things = "tracks: {t: {shape: ring, spaces: 3}}\npieces: {car: {each: player, track: t, start: 1}}"
    steps = "if my.car.distance <= my.next.car.distance: advance my.car by 2"
    graph = ribbit.load(write(doing(steps, things))).graph(1000, engine="python")
    assert (graph.complete, graph.states) == (True, 6)
