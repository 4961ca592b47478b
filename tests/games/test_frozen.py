"""Specs in format 1, as people have saved them. Every later release must open them: never rewrite these."""

from pathlib import Path

import pytest

import ribbit
from ribbit.source.paths import all_paths
from ribbit.source.schema import shape_of
from tiny import play

FROZEN = Path(__file__).parent / "frozen"


def test_tic_tac_toe_has_its_known_figures():
    found = ribbit.odds(ribbit.load(FROZEN / "tic-tac-toe.yaml"), engine="python")
    assert (found.states, found.seats) == (5478, pytest.approx((737 / 1260, 121 / 420)))


def test_three_dice_average_ten_and_a_half():
    assert ribbit.odds(ribbit.load(FROZEN / "yacht.yaml"), engine="python").scores == pytest.approx([10.5])


def test_a_guess_finds_the_second_copy_of_a_card():
    deals = ["deal Baron", "deal Guard", "deal Baron", "deal King"]
    state = play(ribbit.load(FROZEN / "letter.yaml"), *deals, "guard 2 Baron")
    assert state.outcome == ribbit.Outcome((1,), "survivor")


def test_a_variant_of_a_bundled_variant_loads():
    assert "actions.feed" in ribbit.load(FROZEN / "feed.yaml").rule_graph()


def test_the_bundled_games_keep_the_paths_that_variants_name():
    for line in (FROZEN / "paths.txt").read_text(encoding="utf-8").split("\n\n"):
        name, *paths = line.split()
        now = {".".join(path) for path in all_paths(ribbit.load(name).spec.root, shape_of("game"))}
        assert set(paths) <= now, name
