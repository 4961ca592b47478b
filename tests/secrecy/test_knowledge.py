"""What a seat follows, forgets and guesses."""

import pickle
import random
from collections import Counter
from pathlib import Path

import pytest

import ribbit
from ribbit.bots import make_bot
from ribbit.display.story import tell
from ribbit.game.game import load_text
from ribbit.table.timeline import Timeline
from secrecy import games
from secrecy.witness import Witness
from tiny import doing, play, spec

TRIALS = Path(__file__).parents[3] / "shared" / "trials"
needs_trials = pytest.mark.skipif(not TRIALS.is_dir(), reason="the trial games in ../shared are absent")


def guessed(view, question, count=120):
    rng = random.Random(0)
    guesses = [view.guess(rng) for _ in range(count)]
    assert all(guess.view(view.seat) == view for guess in guesses)
    return Counter(map(question, guesses))


def hand(seat):
    return lambda state: "".join(state.view(seat).cards("hand"))


def test_a_hand_that_was_seen_is_followed_through_a_swap():
    state = play(load_text(games.SWAP), "deal 1", "deal 2", "deal 3")
    assert "Seat 2's card 2 goes from hand to seat 3's hand." in tell(state, ["swap"], 1)
    view = state.apply("swap").view(1)
    assert (view.cards("hand", 2), view.cards("hand", 3)) == ([None], ["2"])
    assert guessed(view, hand(2)).keys() == {"3", "4"}


def test_who_swaps_a_card_for_one_like_it_knows_where_their_own_went():
    steps = "for p in players: deal 1 from deck to p.hand\nswap my.hand with my.next.hand"
    game = load_text(doing(steps, games.CARDS.replace("1..4}", "1..3}, copies: 2")))
    state = play(game, "go", "deal 1", "deal 1")
    for seat, other in (1, 2), (2, 1):
        assert state.view(seat).cards("hand", other) == ["1"]
        assert guessed(state.view(seat), hand(other), 10).keys() == {"1"}


@pytest.mark.parametrize(("dealt", "move"), [("deal 1", "take 1 2"), ("deal 3", "take 2 3")])
def test_the_order_of_a_chosen_set_tells_nothing_of_its_hidden_cards(dealt, move):
    state = play(load_text(games.HALF_SEEN), dealt)
    assert tell(state, [move], 2)[0] == "Seat 1: take 2 ?"
    laid = guessed(state.apply(move).view(2), lambda guess: "".join(guess.view(1).cards("down")), 30)
    assert laid.keys() == {"12", "23", "24"}


@pytest.mark.parametrize("drawn", "12")
def test_a_blind_draw_hides_a_known_card_but_not_that_it_is_one_of_the_two(drawn):
    view = play(load_text(games.BLIND_DRAW), "deal 1", "deal 2", f"deal {drawn}").view(1)
    assert view.cards("hand", 2) == view.cards("hand", 3) == [None]
    pairs = guessed(view, lambda state: hand(2)(state) + hand(3)(state))
    assert pairs.keys() == {"12", "13", "14", "21", "31", "41"}


def test_a_card_that_is_laid_face_down_is_named_only_to_its_owner():
    state = play(load_text(games.FACE_DOWN), "deal 1", "deal 2", "deal 3", "deal 4")
    assert [tell(state, ["lay 2"], seat)[0] for seat in (1, 2)] == ["Seat 1: lay 2", "Seat 1: lay ?"]


def test_a_card_that_is_laid_unseen_need_not_be_like_one_that_the_same_move_shows():
    rules = """
    actions: {wait: {}, lay: {choose: card in my.hand, do: "move card to my.down\\nreveal my.next.hand"}}
    phases:
      dealing: {by: players, do: deal 3 - my.number from deck to my.hand}
      turn: {by: player(1), actions: [lay]}
      last: {by: player(2), actions: [wait]}
    flow: [dealing, turn, last]
    """
    game = load_text(spec(games.CARDS.replace("1..4}", "1..2}, copies: 3") + rules))
    view = play(game, "deal 1", "deal 2", "deal 1", "lay 2").view(2)
    found = guessed(view, lambda guess: guess.view(1).cards("down")[0] + hand(1)(guess), 60)
    assert found.keys() == {"11", "12", "21", "22"}


def test_a_played_card_is_taken_to_be_the_copy_that_was_known():
    dealt = play(load_text(games.COPIES), "deal 1", "deal 1", "deal 2", "deal 2", "deal 1", "deal 2")
    assert dealt.view(2).cards("hand", 1) == ["1", None, None]
    assert dealt.apply("lay 1").view(2).cards("hand", 1) == [None, None]
    assert dealt.apply("lay 2").view(2).cards("hand", 1) == ["1", None]


def test_cards_that_go_into_a_deck_are_shuffled_in_but_not_forgotten():
    steps = "deal 1 from deck to table\nmove deck to player(2).down\nmove table to deck"
    view = play(load_text(doing(steps, games.CARDS)), "go", "deal 3").view(1)
    assert view.cards("deck") == [None] and guessed(view, lambda s: s.evaluate("deck")).keys() == {
        frozenset("3")
    }


def test_a_seat_knows_where_it_put_a_card_that_it_chose_from_a_hand_it_was_shown():
    rules = """
    actions:
      bury: {choose: card in my.next.hand, do: move card to my.next.down}
    phases:
      dealing: {do: "deal 2 from deck to player(2).hand\\nreveal player(2).hand to player(1)"}
      turn: {by: player(1), actions: [bury]}
    flow: [dealing, {repeat: [turn]}]
    """
    state = play(load_text(spec(games.CARDS + rules)), "deal 1", "deal 2", "bury 2")
    assert (state.view(1).cards("down", 2), state.view().cards("down", 2)) == (["2"], [None])


def test_a_guess_fits_a_rule_that_moves_a_hidden_card_by_its_name():
    steps = "move [1, 2] to player(1).hand\nmove 1 to player(1).down"
    view = play(load_text(doing(steps, games.CARDS)), "go").view(2)
    assert guessed(view, hand(1), 20).keys() == {"2"}


def order(view):
    return "".join(card.name if card else "?" for card in view.position.orders["deck", ()])


def test_a_peek_is_remembered_as_the_cards_move_until_the_deck_is_shuffled():
    state = play(load_text(games.ORDERED), "peek", "deal 1", "deal 3")
    assert (order(state.view(1)), order(state.view(2))) == ("????31", "??????")
    assert tell(state, ["bury"], 1)[1] == "Card 1 goes to the bottom of the deck."
    state = state.apply("bury")
    assert (order(state.view(1)), order(state.view(2))) == ("1????3", "??????")
    assert guessed(state.view(1), lambda guess: guess.evaluate("top of deck"), 10).keys() == {"3"}
    assert guessed(state.view(2), lambda guess: guess.evaluate("top of deck"), 40).keys() == set("123")
    drawn = state.apply("bury").apply("draw").apply("deal 2")
    assert (drawn.view(1).cards("hand", 2), order(drawn.view(1))) == ([None], "31???")
    assert tell(state, ["mix"]) == ["Seat 1: mix", "The deck is shuffled."]
    assert order(state.apply("mix").view(1)) == "??????"


def test_a_card_that_was_peeked_at_is_followed_into_the_hand_that_draws_it():
    state = play(load_text(games.ORDERED), "peek", "deal 1", "deal 3", "draw")
    assert (state.view(1).cards("hand", 2), state.view().cards("hand", 2)) == (["1"], [None])


def test_a_name_from_pick_is_guessed_evenly():
    game = load_text(games.PICKED)
    wins = guessed(play(game, "pick 2").view(2), lambda state: state.apply("guess 2").outcome.ending, 300)
    assert 80 < wins["found"] < 120


def test_a_secret_choice_is_known_to_its_maker_alone_even_if_only_a_branch_keeps_it():
    left, right = (play(load_text(games.FORKED), f"hide {side}") for side in ("left", "right"))
    assert left.view(1) != right.view(1) and left.view(2) == right.view(2)
    assert guessed(left.view(1), lambda state: state).keys() == {left}
    assert guessed(left.view(2), lambda state: state).keys() == {left, right}


def test_a_wholly_secret_action_is_not_even_named():
    state = load_text(games.FOG).initial_state()
    assert [tell(state, [move], 2) for move in ("march", "ride 2", "rest")] == [["Seat 1: a secret move"]] * 3
    assert tell(state, ["ride 2"], 1)[0] == "Seat 1: ride 2"
    spot = lambda state: state.evaluate("player(1).spot")  # noqa: E731
    assert guessed(state.apply("rest").view(2), spot).keys() == {0, 1, 2, 3}
    assert guessed(state.apply("shout").view(2), spot).keys() == {0}


CHIPS = spec("""
    players: 3
    counters: {chips: {each: player, range: 0..60, start: 4, seen_by: owner}, pot: {range: 0..12}}
    actions:
      pay: {require: {solvent: my.chips > 0}, do: "subtract 1 from my.chips\\nadd 1 to pot"}
      take: {do: "add pot to my.chips\\nset pot to 0"}
    phases:
      turn: {by: players, actions: [pay, take]}
    invariants: {kept: pot + sum(p.chips for p in players) == 12}
""")


def test_hidden_counters_fit_the_history_or_with_none_the_invariants():
    game = load_text(CHIPS)
    state = play(game, "pay", "pay", "take", "pay")
    chips = lambda state: tuple(state.view(seat).value("chips") for seat in (1, 2, 3))  # noqa: E731
    assert guessed(state.view(2), chips, 10).keys() == {(2, 3, 6)}
    blind = guessed(game.state_of(state.slots).view(2), chips, 20)
    assert len(blind) > 3 and {(one + three, two) for one, two, three in blind} == {(8, 3)}


def test_memory_survives_pickling_and_a_view_holds_no_secret_in_its_bytes():
    game = load_text(games.SWAP)
    one, other = (play(game, "deal 1", "deal 2", f"deal {card}", "swap") for card in (3, 4))
    assert pickle.loads(pickle.dumps(one)).view(1).cards("hand", 3) == ["2"]
    assert pickle.dumps(one.view(1)) == pickle.dumps(other.view(1))
    assert pickle.loads(pickle.dumps(one.view(1))) == one.view(1)


def test_the_states_of_a_graph_remember_a_way_to_them():
    game = load_text(games.SWAP)
    state = play(game, "deal 1", "deal 2", "deal 3")
    node = next(each for each in game.graph(engine="python").to_networkx() if each == state)
    assert node.view(1).cards("hand", 2) == ["2"]


@pytest.mark.parametrize("name", ["picked", "pending"])
def test_the_search_bot_does_no_better_than_chance_at_a_secret(name):
    game = load_text(games.ALL[name])
    bots = ["random", "search:20"] if name == "picked" else ["search:20", "random"]
    result = ribbit.simulate(
        game, games=60, bots=[make_bot(each, game, "python") for each in bots], engine="python", threads=1
    )
    assert 0.15 < result.seats[bots.index("search:20")] < 0.55


def random_state(game, seed, steps):
    rng, state = random.Random(seed), game.initial_state()
    for _ in range(steps):
        moves = [rng.choice(state.moves(seat)) for seat in state.to_move] or [rng.choice(state.chances())[0]]
        if state.apply(*moves).outcome:
            break
        state = state.apply(*moves)
    return state


def witnessed(state, seat):
    witness, notes = Witness(state.game.ruleset), []
    for trail in list(state.trail.so_far())[-2::-1]:
        moves = state.game.moves_at(trail.before.slots, trail.step)
        witness.play(*map(str, moves))
        notes.append(witness.notes[witness.components.seats[seat - 1]])
    return notes


@pytest.mark.slow
@needs_trials
@pytest.mark.parametrize(
    ("name", "steps"), [("hearts", 90), ("love-letter", 16), ("crazy-eights", 60), ("no-thanks", 50)]
)
def test_the_reference_agrees_that_a_guessed_game_looks_like_the_real_one(name, steps):
    game, different = ribbit.load(TRIALS / f"{name}.yaml"), 0
    for seed in range(3):
        state = random_state(game, seed, steps)
        guess = state.view(1).guess_with_history(random.Random(seed))
        assert witnessed(guess, 1) == witnessed(state, 1)
        different += guess != state
    assert different


@pytest.mark.parametrize(
    ("text", "moves", "knowing"),
    [
        (games.FORKED, [], set()),
        (games.FORKED, ["hide left"], {1}),
        (games.PICKED, ["pick 1"], set()),
        (games.BLIND_DRAW, ["deal 1"], {1, 2}),
    ],
    ids=["nothing-yet", "a-choice", "a-pick", "a-peek"],
)
def test_who_knows_more_than_a_spectator_and_so_needs_the_screen_to_themselves(text, moves, knowing):
    timeline = Timeline(load_text(text))
    for move in moves:
        timeline.play(timeline.state.read(move))
    assert {seat + 1 for seat in range(timeline.game.players) if timeline.knows_more(seat + 1)} == knowing
