import random

import pytest

import ribbit
from repl.sitting import random_passages
from ribbit.scene.staging import layout_faults, scene_of
from ribbit.source.library import bundled_games


def ids(scene):
    cells = [cell for board in scene.boards for cell in board.cells]
    things = [*scene.seats, *scene.boards, *scene.zones, *scene.counters, *scene.dice, *cells]
    things += [piece for cell in cells for piece in cell.pieces]
    things += [piece for board in scene.boards for piece in board.reserve]
    things += [column.card for board in scene.boards for column in board.columns if column.card]
    return [thing.id for thing in [*things, *(card for zone in scene.zones for card in zone.cards)]]


@pytest.mark.parametrize("name", bundled_games())
def test_a_scene_keeps_secrets_and_offers_each_legal_move_by_things_in_it(name):
    game = ribbit.load(name)
    assert not layout_faults(game)
    for passage in random_passages(game, 1, 80)[::9]:
        state = passage.after
        seat = (*state.to_move, 1)[0]
        scene = scene_of(state.view(seat))
        assert scene == scene_of(state.view(seat).guess(random.Random(0)).view(seat))
        assert len(set(ids(scene))) == len(ids(scene))
        assert [offer.text for offer in scene.offers] == [move.text for move in state.moves(seat)]
        for pick in (pick for offer in scene.offers for choice in offer.choices for pick in choice.picks):
            assert set(pick.targets) <= set(ids(scene))
            assert pick.targets or pick.value.kind not in ("space", "player")


def test_a_die_goes_on_showing_a_roll_that_the_rules_have_done_with():
    state = ribbit.load("pig").initial_state().apply("roll").apply("roll 5")
    (die,) = scene_of(state.view(2), rolls=state.rolls).dice
    assert (die.value.number, die.needed) == (5, False)
