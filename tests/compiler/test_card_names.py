"""Ways to speak of cards: by several numbers or words, and by the spaces that they make."""

import pytest

import ribbit
from tiny import spec

RULES = """
    words: {edges: [sea, sand]}
    cards:
      bid: {each: player, with: {value: 1..4}, start: hand}
      land:
        table: {bay: {edges: [sea, sand]}, dune: {edges: [sand]}, reef: {edges: [sea]}}
    zones: {hand: {each: player}}
    tracks: {shore: {cards: 3, spaces: e in card.edges, ends: [start, home]}}
    phases:
      lay: {do: "move [dune, bay] to shore"}
      turn: {by: players, actions: [wait]}
    flow: [lay, turn]
"""


@pytest.fixture
def state(write):
    return ribbit.load(write(spec(RULES))).initial_state()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[card.value for card in my.hand except [1, 3]]", {2, 4}),
        ("[card.value for card in my.hand within (2..3)]", {2, 3}),
        ("some x in [3, 4] where x in my.hand except [1, 3]", True),
        ("all x in [3, 4] have x in my.hand except [1, 3]", False),
        ("spaces of bay", {"c-sea", "c-sand"}),
        ("spaces of dune", {"b-sand"}),
        ("count(spaces of land)", 3),
        ("spaces of reef is empty", True),
    ],
)
def test_cards_are_found(state, text, expected):
    assert state.evaluate(text, 1) == expected


@pytest.mark.parametrize("text", ["my.hand is [1, 2]", "1..4 == my.hand", "my.hand except [1, 9]"])
def test_what_could_mislead_is_refused(state, text):
    with pytest.raises(ribbit.SpecError) as caught:
        state.evaluate(text, 1)
    assert caught.value.diagnostics[0].code == "wrong-type"
