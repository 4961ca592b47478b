import random

import pytest

import ribbit
from exports import hostile
from ribbit.authoring.merged import merged_spec
from ribbit.source.library import bundled_games, bundled_variants

STACKED = [("frogger", ["crocodiles", "advanced", "abstract-play", "shield"]), ("king-frog", ["cancel"])]
EACH_VARIANT = [
    pytest.param(game, [variant], marks=pytest.mark.slow)
    for game in bundled_games()
    for variant in bundled_variants(game)
]


def ways(state):
    """What each seat can do, or else chance."""
    offered = [state.moves(seat) for seat in state.to_move] or [[move for move, _ in state.chances()]]
    return [[str(move) for move in moves] for moves in offered], [odds for _, odds in state.chances()]


@pytest.mark.parametrize(
    ("name", "variants"), [*((game, []) for game in bundled_games()), *STACKED, *EACH_VARIANT], ids=str
)
def test_the_merged_spec_stands_alone_and_plays_the_same(name, variants, tmp_path):
    game, path = ribbit.load(name, variants=variants), tmp_path / "merged.yaml"
    path.write_text(merged_spec(game, {}), encoding="utf-8")
    merged = ribbit.load(path)
    assert merged.spec.files == (path,)
    assert merged.fingerprint == game.fingerprint
    rng, one, other = random.Random(1), game.initial_state(), merged.initial_state()
    for _ in range(80):
        offered, odds = ways(one)
        assert ((offered, odds), one.outcome) == (ways(other), other.outcome)
        if all(offered):
            moves = [rng.choice(each) for each in offered]
            one, other = one.apply(*moves), other.apply(*moves)


def test_what_was_merged_in_keeps_its_credit():
    head = merged_spec(ribbit.load("frogger", variants=["crocodiles"]), {}).partition("ribbit: 1")[0]
    words = head.replace("\n# ", " ")
    assert "By Jorge Arroyo." in words
    assert "The Decktet is by P. D. Magnus." in words


def test_a_variant_s_text_stays_in_its_comment(write):
    write(hostile.game("x"))
    variant = write(
        '{ribbit: 1, variant: v, of: game.yaml, text: "a\\nplayers: 9\\Nb: \\e[2J\\Lc: d"}', "v.yaml"
    )
    text = merged_spec(ribbit.load(variant), {})
    assert "\x1b" not in text
    assert ribbit.load(write(text, "merged.yaml")).players == 1
