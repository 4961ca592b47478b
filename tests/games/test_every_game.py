"""One test for every bundled game and variant, at every number of players."""

import random

import pytest

import ribbit
from ribbit.source.library import bundled_games, bundled_variants

RULESETS = [(name, variants) for name in bundled_games() for variants in [(), *zip(bundled_variants(name))]]


def choose(state, rng):
    if state.to_move:
        return [rng.choice(state.moves(seat)) for seat in state.to_move]
    outcomes, chances = zip(*state.chances(), strict=True)
    assert sum(chances) == 1
    return rng.choices(outcomes, chances)


def every_listed_move_applies(state, chosen):
    for index, seat in enumerate(state.to_move or [None]):
        moves = state.moves(seat) if seat else [move for move, _ in state.chances()]
        assert len({str(move) for move in moves}) == len(moves)
        for move in moves:
            by_object = state.apply(*chosen[:index], move, *chosen[index + 1 :])
            assert by_object == state.apply(*chosen[:index], str(move), *chosen[index + 1 :])


def cards_in_play(state):
    """No card is in two places."""
    position = state.position
    cards = [card for held in (*position.zones.values(), *position.laid.values()) for card in held]
    assert len(set(cards)) == len(cards)
    return sum(1 << card.order for card in cards)


def pieces_in_play(state):
    """No player has too many, and no space holds too many."""
    counts, crowds = {}, {}
    for (name, key), spaces in state.position.pieces.items():
        piece = state.game.ruleset.components.pieces[name]
        whose = name, piece.owner(key).order + 1 if piece.owned else 1
        counts[whose] = counts.get(whose, 0) + len(spaces)
        assert len(spaces) <= piece.count
        for space in spaces:
            crowds[space] = crowds.get(space, 0) + 1
            assert space in piece.track.ends or crowds[space] <= (piece.track.holds or crowds[space])
    return counts


def play_through(game, rng, most_moves):
    state, moves = game.initial_state(), []
    removes = any(part.kind == "remove" for tree in game.rules.trees for part in tree.walk())
    cards, pieces = cards_in_play(state), pieces_in_play(state)
    while not state.outcome and not state.dead_end and len(moves) < most_moves:
        chosen = choose(state, rng)
        if len(moves) % 4 == 0:
            every_listed_move_applies(state, chosen)
        state = state.apply(*chosen)
        moves.append(" & ".join(map(str, chosen)))
        before, pieces = pieces, pieces_in_play(state)
        assert cards_in_play(state) == cards or removes
        for (name, owner), count in before.items():
            assert pieces[name, owner] >= count or owner not in state.view().players or removes
        for name, invariant in game.invariants.items():
            assert game.evaluator.run(invariant, state.slots), name
    return state, ribbit.Record(game, tuple(moves))


@pytest.mark.parametrize(("name", "variants"), RULESETS, ids=[":".join([a, *b]) for a, b in RULESETS])
def test_moves_apply_nothing_is_lost_or_doubled_and_the_record_replays(name, variants):
    usual = ribbit.load(name, variants=variants)
    counts = usual.player_counts
    for players in {counts[0], counts[-1]} if variants else counts:
        state, record = play_through(usual.with_settings(players), random.Random(players), 160)
        assert state.dead_end is None or variants == ("as-printed",)
        assert ribbit.Record.parse(str(record)).replay() == state
