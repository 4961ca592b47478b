import pytest

import ribbit
from tiny import spec

TRICKS = """
    cards: {c: {each: player, with: {v: 1..2}, start: hand}}
    zones: {hand: {each: player}, played: {each: player}}
    counters: {tricks: {each: player, range: 0..2}}
    define: {best: p in players with highest p.tricks}
    actions: {play: {choose: card in my.hand, do: move card to my.played}}
    steps:
      gather: |
        for p in players with highest p.played.v: add 1 to p.tricks
        remove played
    phases:
      trick: {by: players, phases: [turn], then: do gather}
      turn: {actions: [play]}
    flow: [{repeat: [trick]}]
    endings: {over: {when: %s, winner: %s}}
"""


@pytest.mark.parametrize(
    ("when", "winner", "noted"),
    [
        ("hand is empty", "best", True),
        ("hand + played is empty", "best", False),
        ("hand is empty", "player(1)", False),
    ],
)
def test_an_ending_that_comes_before_the_last_trick_is_scored_gets_a_note(write, when, winner, noted):
    report = ribbit.check(ribbit.load(write(spec(TRICKS % (when, winner)))), engine="python")
    assert report.ok
    assert [found.diagnostic.code for found in report["endings.over"].findings] == ["cut-short"] * noted
