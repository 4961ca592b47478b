"""Lanes and routes as a player's attributes."""

import ribbit
from ribbit.checks.reading.static import names_used
from tiny import doing, errors_of, spec

LANES = """
    tracks:
      yard: {each: player, spaces: 1}
      goal: {each: player, spaces: 2}
    pieces: {man: {each: player, track: yard, start: 1}}
"""


def test_a_lane_of_one_space_can_be_looked_for(write):
    state = ribbit.load(write(spec(LANES))).initial_state()
    assert state.evaluate("my.yard in spaces of my.man and spaces of man has my.yard", 1)
    assert state.evaluate("my.next.yard not in spaces of my.man", 1)


def test_several_spaces_are_still_any_or_all(write):
    for spaces in ("yard", "my.goal"):
        (error,) = errors_of(write(doing(f"if {spaces} in spaces of my.man: go again", LANES)))
        assert error.code == "any-or-all"


def test_a_misspelt_lane_is_put_right(write):
    (error,) = errors_of(write(doing("if my.goals is empty: go again", LANES)))
    assert error.fix == "Did you mean 'goal'?"


def test_a_seats_colour_is_in_use_on_the_table(write):
    game = ribbit.load(write(spec("seats: {colour: [red, blue], team: [odds, evens]}")))
    assert [finding.rule for finding in names_used(game).findings] == ["seats.team"]
