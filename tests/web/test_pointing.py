import random

import pytest

import ribbit
from ribbit.scene.model import Choice, Look, MovePart, Offer, Value
from ribbit.scene.staging import scene_of
from ribbit.source.library import bundled_games
from ribbit.web.pointing import AT, Pointer
from ribbit.web.tabletop import scene_figure


def card(name, *targets):
    return MovePart(name, Value("card", Look(name, name)), targets or (name,))


def offer(action, *choices, sets=()):
    text = " ".join([action, *("+".join(pick.text for pick in picks) or "-" for picks in choices)])
    made = (Choice("card", tuple(picks), index in sets) for index, picks in enumerate(choices))
    return Offer(text, Look(action, action), tuple(made))


def reachable(offers):
    """Every move that some series of clicks makes."""
    moves, ways, seen = set(), [()], set()
    pointer = Pointer(offers)
    while ways:
        way = ways.pop()
        pointer.cancel()
        result = [pointer.point(deed) for deed in way]
        if result and isinstance(result[-1], str):
            moves.add(result[-1])
            continue
        shown = [
            deed for deed, each in pointer.options.items() if each.label or deed[3:] in pointer.marks.open
        ]
        assert shown, f"nothing to click after {way}"
        stage = (pointer.depth, frozenset(way), *map(id, pointer.remaining))
        if stage not in seen:
            seen.add(stage)
            ways += [(*way, deed) for deed in shown]
    return moves


def marked(tree):
    _, attributes, *children = tree
    found = {attributes["data-do"]} if "data-open" in attributes else set()
    return found.union(*(marked(child) for child in children if isinstance(child, list)))


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_every_legal_move_can_be_pointed_at_and_all_that_is_marked_is_drawn(name):
    rng, state, asked = random.Random(1), ribbit.load(name).initial_state(), 0
    for _ in range(400):
        if state.outcome or asked > 15:
            break
        for seat in state.to_move:
            scene, asked = scene_of(state.view(seat)), asked + 1
            assert reachable(scene.offers) == {move.text for move in state.moves(seat)}
            pointer = Pointer(scene.offers)
            while True:
                things = {AT + target for target in pointer.marks.open}
                assert marked(scene_figure(scene, pointer.marks, narrow=seat % 2)) == things
                if pointer.point(rng.choice(list(pointer.options))) is not True:
                    break
        moves = [rng.choice(state.moves(seat)) for seat in state.to_move]
        state = state.apply(*moves or [rng.choice(state.chances())[0]])


A, B, C = card("A"), card("B"), card("C")


def test_a_set_is_picked_in_any_order_and_then_confirmed():
    pointer = Pointer([offer("give", each, sets=[0]) for each in ([A], [A, B], [B, C], [A, B, C])])
    assert pointer.point("at:C") is True and set(pointer.options) == {"at:A", "at:B"}
    pointer.point("at:B"), pointer.point("at:A")
    pointer.point("at:C")  # puts it back, and keeps the others
    assert pointer.marks.chosen == {"A", "B"}
    assert pointer.point("close:give") == "give A+B"


def test_like_cards_are_pointed_at_one_by_one():
    twin = card("A", "left", "right")
    pointer = Pointer([offer("give", [twin], sets=[0]), offer("give", [twin, twin], sets=[0])])
    pointer.point("at:right")
    assert set(pointer.options) == {"at:left", "close:give"}
    pointer.point("at:left")
    assert pointer.point("close:give") == "give A+A"


def test_actions_that_begin_alike_are_all_reached():
    offers = [offer("play", [A]), offer("burn", [A]), offer("meld", [A, B], sets=[0]), offer("rest")]
    offers += [offer("swap", [A], [B]), offer("swap", [A], []), offer("swap", [], [C])]
    assert reachable(offers) == {each.text for each in offers}


def test_a_forced_choice_is_filled_in_but_the_last_is_always_asked():
    pointer = Pointer([offer("go", [A], [B], [C]), offer("go", [C], [B], [A])])
    assert pointer.point("at:A") is True
    assert (pointer.marks.chosen, pointer.marks.open) == ({"A", "B"}, {"C"})
    pointer.back()
    assert not pointer.begun


def test_a_change_of_mind_begins_again_but_never_moves():
    pointer = Pointer([offer("go", [A], [card("X")]), offer("go", [B], [card("X")]), offer("drop", [C])])
    pointer.point("at:A")
    assert pointer.point("at:C") is False
    assert pointer.point("at:B") is True and pointer.point("at:X") == "go B X"
