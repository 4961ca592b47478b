"""What a program passes in either works or is refused in words."""

import numpy as np
import pytest

import ribbit
from ribbit import Record, check, load, odds, reach


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("game", lambda game: check("kuhn-poker")),
        ("game", lambda game: odds("kuhn-poker")),
        ("game", lambda game: ribbit.make_bot("random", "kuhn-poker")),
        ("game", lambda game: Record.read("saved.yaml", game="kuhn-poker")),
        ("game", lambda game: load(3)),
        ("start", lambda game: check(game, start="saved.yaml")),
        ("condition", lambda game: reach(game, lambda state: True)),
        ("options", lambda game: load("kuhn-poker", options=["a"])),
        ("players", lambda game: load("kuhn-poker", players=True)),
        ("max_states", lambda game: game.graph(max_states=-1)),
        ("max_memory", lambda game: game.graph(max_memory="1G")),
        ("timeout", lambda game: odds(game, timeout="1")),
        ("timeout", lambda game: check(game, timeout=float("nan"))),
        ("moves", lambda game: Record(game, "deal J")),
    ],
)
def test_a_wrong_argument_is_named(name, call):
    with pytest.raises(ribbit.SpecError, match=f"`{name}` cannot be"):
        call(load("kuhn-poker"))


def test_what_can_only_mean_one_thing_works():
    game = load("kuhn-poker", players=np.int64(2), variants=None)
    assert game == load("kuhn-poker")
    assert Record(game, ["deal J"]) == Record(game, ("deal J",))
    report = check(game, static=True)
    assert "flow" in report and "nonsense" not in report
    with pytest.raises(ribbit.Undecided, match=r"at 1 state\."):
        odds(game, max_states=1, engine="python")


def test_options_cannot_be_changed():
    game = load("king-frog")
    with pytest.raises(TypeError):
        game.options["top_card"] = 1
    game.options["pond"].clear()
    assert game.options["pond"]


def test_moves_go_to_their_own_seats():
    start = load("king-frog").initial_state()
    state = start.apply("place 1").apply("join front")
    first, second = state.moves(1)[0], state.moves(2)[2]
    assert state.apply(second, first) == state.apply(second, str(first)) == state.apply("play 1", "play 3")
    with pytest.raises(ribbit.IllegalMove, match="both moves of seat 1"):
        state.apply(first, first)
    with pytest.raises(ribbit.IllegalMove, match="seat 2, which is not to move"):
        start.apply(second)
