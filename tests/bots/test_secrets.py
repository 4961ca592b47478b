"""A bot's choice is the same in states that differ only in what it cannot see."""

import itertools
import random

import pytest

import ribbit
from bots.puzzles import SHELLS, choices, needs_compiler, views
from ribbit.bots import make_bot
from ribbit.bots.tree import SeenSlots

PLAYERS = [
    ("random", None),
    ("search:12", "python"),
    pytest.param("search:300", "native", marks=needs_compiler),
]


def frogger_deals():
    """Two deals that differ in seat 2's hand, and so in the deck."""
    game = ribbit.load("frogger")
    for end in (-1, -5):
        state = game.initial_state()
        while not state.to_move:
            view = state.view(1)
            to_rival = len(view.cards("hand", 1)) == 4 and len(view.cards("hand", 2)) < 4
            state = state.apply(state.chances()[end if to_rival else 0][0])
        yield state


@pytest.mark.parametrize(("name", "engine"), PLAYERS)
def test_a_rival_s_hand_does_not_sway_a_bot(name, engine):
    one, other = frogger_deals()
    assert one.view(2).cards("hand") != other.view(2).cards("hand")
    bot = make_bot(name, one.game, engine)
    made = choices(bot, one.view(1))
    assert made == choices(bot, other.view(1)) and len(set(made)) > 1


@pytest.mark.parametrize("name", ["random", "search:300"])
def test_a_hidden_counter_does_not_sway_a_bot(write, name):
    game = ribbit.load(write(SHELLS))
    bot = make_bot(name, game, "python")
    made = [choices(bot, game.initial_state().apply(f"pick {n}").view(1)) for n in (1, 2, 3)]
    assert made[0] == made[1] == made[2]


def test_search_gambles_on_what_is_hidden_and_uses_what_is_not(write):
    for seen_by, best in (("nobody", "toss"), ("all", "name 2")):
        game = ribbit.load(write(SHELLS.replace("nobody", seen_by)))
        made = choices(
            make_bot("search:1500", game, "python"), game.initial_state().apply("pick 2").view(1), 5
        )
        assert max(made, key=made.count) == best


def test_perfect_refuses_any_game_in_which_it_would_choose_among_secrets(write):
    for game in ("kuhn-poker", "frogger", write(SHELLS)):
        with pytest.raises(ribbit.SpecError, match="lasting secret"):
            make_bot("perfect", ribbit.load(game))


def test_search_makes_no_later_choice_on_what_it_only_guessed(write):
    """Putting the call off would win every time, if each guess at the pea could be followed up apart."""
    spec = SHELLS.replace("to name or toss", "to wait or toss").replace(
        "    actions:\n", "    actions:\n      wait: {do: ask me to name}\n"
    )
    game = ribbit.load(write(spec))
    made = choices(make_bot("search:1500", game, "python"), game.initial_state().apply("pick 2").view(1), 5)
    assert max(made, key=made.count) == "toss"


def test_the_tree_tells_states_apart_just_as_views_do():
    game, rng = ribbit.load("frogger"), random.Random(0)
    states = [view.guess(rng) for view in itertools.islice(views(game, 1), 12) for _ in range(2)]
    sight = SeenSlots.of(game, 0)
    pairs = {(state.view(1), sight.seen(state.slots)) for state in states}
    assert len(dict(pairs)) == len(pairs) == len({seen for _, seen in pairs}) < len(set(states))
