import pytest

import ribbit
from repl.sitting import SPIES, passages_of
from ribbit.game.refusals import refuse

DEALS = [f"deal {card}" for card in ["PMYK", "PVLY", "PMSL", "PSVK", "1V", "2SY", "NK", "3MV", "8YK"]]


@pytest.fixture(scope="module")
def state():
    game = ribbit.load("frogger", options={"path_cards": 4, "hand_size": 2, "pool_size": 1})
    return passages_of(game, *DEALS, "hop 1V start cV")[-1].after


def test_a_refusal_names_the_condition_its_values_and_the_rule(state):
    refusal = refuse(state, 1, "back cV bM 8YK")
    found = refusal.error.diagnostics[0]
    assert isinstance(refusal.error, ribbit.IllegalMove) and refusal.cause == "claim"
    assert "8YK has no V" in found.message and "`claim`" in found.message
    assert "card.suits is [Y, K] and here.suit is V" in found.message
    assert found.fix == state.game.rules.actions["back"].conditions[0].text
    assert "card.suits has here.suit" in found.place.excerpt


@pytest.mark.parametrize(
    ("move", "error", "said"),
    [
        ("hop 2SY start eS", ribbit.IllegalMove, "It can be: bY, dS."),
        ("hop NK start bK", ribbit.IllegalMove, "It can be: 2SY."),
        ("hop 2SX start bY", ribbit.InvalidMove, "Did you mean '2SY'?"),
        ("hop 2SY", ribbit.InvalidMove, "lacks its HERE"),
        ("end now", ribbit.InvalidMove, "too many words"),
        ("hopp", ribbit.InvalidMove, "Did you mean 'hop'?"),
        ("", ribbit.InvalidMove, "The actions here are: hop, back"),
    ],
)
def test_a_wrong_choice_is_told_apart_from_nonsense(state, move, error, said):
    with pytest.raises(error) as raised:
        state.apply(move)
    assert said in str(raised.value)


def test_an_action_of_another_phase_and_a_wrong_roll():
    with pytest.raises(ribbit.IllegalMove, match="not an action of this part"):
        ribbit.load("king-frog").initial_state().apply("play 1")
    with pytest.raises(ribbit.IllegalMove, match="They are: roll 1, roll 2"):
        ribbit.load("snakes-and-ladders").initial_state().apply("roll 7")


def test_a_refusal_is_the_same_whatever_the_secrets_are(write):
    game = ribbit.load(write(SPIES))
    lookalikes = [
        passages_of(game, "deal A", f"deal {card}", "deal C", "name A", f"encode {code}", "name A")[-1].after
        for card, code in (("B", 1), ("D", 3))
    ]
    for move in ["crack 1", "crack 7", *(f"stash {card}" for card in "BCDE")]:
        one, other = (str(refuse(state, 1, move).error) for state in lookalikes)
        assert one == other
    assert "the code is ?" in str(refuse(lookalikes[0], 1, "crack 1").error)


def test_the_form_of_a_move(state):
    assert state.game.rules.actions["back"].form == "back HERE THERE [CARD]"
