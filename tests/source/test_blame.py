"""An error points into the file that caused it."""

from pathlib import Path

import pytest

import ribbit
from ribbit.game.examples import run_examples
from tiny import errors_of


@pytest.fixture
def variant(write):
    return lambda name, text: write(f"ribbit: 1\nvariant: {name}\nof: king-frog\n{text}\n", f"{name}.yaml")


def where(place):
    return Path(place.file).name, place.line


@pytest.mark.parametrize(
    ("change", "code", "use"),
    [
        ("remove: zones.lost", "unknown-name", "lost"),
        ("remove: define.safe", "unknown-name", "safe"),
        ("remove: tracks.ring.with.lily", "unknown-name", "lily"),
        ("replace: {define.safe: 3}", "wrong-type", "safe"),
        ("amend: {define.lead: old > 0}", "wrong-type", "lead"),
    ],
)
def test_a_change_that_breaks_other_rules_is_one_error_at_the_change(variant, change, code, use):
    (error,) = errors_of(variant("v", change))
    assert (error.code, where(error.place)) == (code, ("v.yaml", 4))
    assert error.related
    for _, place in error.related:
        assert where(place)[0] == "game.yaml"
        assert use in place.excerpt


def test_a_variant_answers_for_its_own_sentences(variant):
    first, second = (
        variant("a", "amend: {define.lead: old + 1}"),
        variant("b", "add: {goals.far: lead is me}"),
    )
    (error,) = errors_of("king-frog", variants=[first, second])
    assert (where(error.place), error.related) == (("b.yaml", 4), ())


def test_taking_away_what_another_variant_needs_names_both(variant):
    first, second = variant("a", "remove: endings.lap"), variant("b", "add: {goals.far: ending is lap}")
    (error,) = errors_of("king-frog", variants=[first, second])
    assert [where(error.place), where(error.related[0][1])] == [("a.yaml", 4), ("b.yaml", 4)]


def test_a_broken_example_of_the_game_says_how_to_retire_it(variant):
    game = ribbit.load(variant("v", "remove: phases.hopping.do.lap\nexamples: {own: {then: false}}"))
    fixes = {result.name: result.problems[0].fix for result in run_examples(game) if result.problems}
    assert "`lap-at-once` to its `retire` list" in fixes["lap-at-once"]
    assert "retire" not in fixes["own"]


def test_a_variant_is_not_blamed_for_an_option_that_the_user_sets():
    (error,) = errors_of("frogger", variants=["pocket"], options={"frogs": 99})
    assert "pocket" not in str(error)
