"""The two engines agree on every bundled game and variant, and on automata made at random."""

import pytest

import ribbit
from crosscheck.specs import games
from engines.agreement import assert_engines_agree, needs_compiler
from engines.random_automata import random_automaton
from ribbit.source.library import bundled_games, bundled_variants

pytestmark = needs_compiler


def seeds(quick, all_):
    return [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= quick)) for seed in range(all_)]


def assert_agree_on(game, **effort):
    assert_engines_agree(game.automaton, routines=[*game.invariants.values(), *game.goals.values()], **effort)


@pytest.mark.parametrize("name", bundled_games())
def test_bundled_games(name):
    assert_agree_on(ribbit.load(name), max_steps=200)


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_bundled_games_with_the_most_players(name):
    assert_agree_on(ribbit.load(name, ribbit.load(name).player_counts[-1]), states=2000, max_steps=2000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "variant"), [(name, variant) for name in bundled_games() for variant in bundled_variants(name)]
)
def test_bundled_variants(name, variant):
    assert_agree_on(ribbit.load(name, variants=[variant]), states=1000, max_steps=1000)


@pytest.mark.parametrize("seed", seeds(4, 30))
def test_random_automata(seed):
    assert_engines_agree(random_automaton(seed), states=100, max_steps=20)


def test_king_frog_has_the_positions_that_spin_counts():
    game = ribbit.load("king-frog")
    graph = game.engine().explore(edges=True)
    assert (graph.engine, graph.complete) == ("native", True)
    rounds = graph.move_counts().all(axis=1)
    offsets = graph.edges.offsets
    assert (rounds.sum(), (offsets[1:] - offsets[:-1])[rounds].sum()) == (295_945, 1_690_438)


def test_no_word_of_a_spec_reaches_the_c_source():
    spec, game = next(games(range(9)))
    source = game.engine("native").compiled.source
    for word in ("Nonsense", "fuel", "breather", "tints", "stage0"):
        assert word in spec.text and word not in source
