"""The bundled games against OpenSpiel's, move for move."""

import pytest

pytest.importorskip("pyspiel", reason="the openspiel extra is not installed")

from conformance.openspiel_games import FOLLOWERS, follow

# How many games the quick tests follow, and how many the slow ones do.
GAMES = {
    "four-in-a-row": (6, 300),
    "kalah": (4, 150),
    "ludo": (1, 21),
    "backgammon": (1, 15),
    "hearts": (2, 60),
    "crazy-eights": (2, 60),
    "leduc-poker": (20, 500),
}


@pytest.mark.parametrize("name", FOLLOWERS)
def test_a_few_games_agree(name):
    assert all(pair.ours.outcome for pair in follow(name, range(GAMES[name][0])))


@pytest.mark.slow
@pytest.mark.parametrize("name", FOLLOWERS)
def test_many_games_agree(name):
    assert all(pair.ours.outcome for pair in follow(name, range(GAMES[name][1])))


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("ludo", "actions.move.require.clear"),
        ("hearts", "actions.play.require.unbroken"),
        pytest.param("backgammon", "actions.move.require.both-dice", marks=pytest.mark.slow),
    ],
)
def test_a_rule_that_is_left_out_is_noticed(name, rule, write):
    variant = write(f"ribbit: 1\nvariant: lax\nof: {name}\nremove: [{rule}]")
    with pytest.raises(AssertionError, match=r"(move|play) \d"):
        follow(name, range(30), [variant])
