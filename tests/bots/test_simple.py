"""The `action` and `greedy` bots, and the ladder."""

import random
from collections import Counter

import pytest
from pytest import approx

import ribbit
from engines.agreement import ENGINES

# One turn: rest, or pick one of nine numbers. Only a 9 wins for seat 1, unless the rules are reversed.
PICK = """
ribbit: 1
game: Pick
players: 2
options: {prize: {default: 9, range: 0..9}, rests: {default: false}}
counters: {held: {each: player, range: 0..9}}
actions:
  rest: {do: finish with rested}
  pick: {choose: n in 1..9, do: set my.held to n}
phases: {turn: {by: player(1), actions: [rest, pick], then: finish with picked}}
flow: [turn]
endings:
  rested: {winner: player(1 if rests else 2)}
  picked: {winner: player(1 if player(1).held <= prize and not rests else 2)}
"""
RACE = """
ribbit: 1
game: Race
players: 2
counters: {at: {each: player, range: 0..20}}
actions:
  walk: {choose: n in 1..2, do: add n to my.at}
  trip: {do: set my.next.at to 0}
phases: {turn: {by: players, actions: [walk, trip]}}
flow: [{repeat: [turn]}]
endings: {home: {when: some p in players where p.at >= 5, winner: p in players where p.at >= 5}}
progress: my.at
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_the_action_bot_gives_each_action_an_even_chance(write, engine):
    game = ribbit.load(write(PICK))
    found = ribbit.simulate(game, 2000, bots="action", seed=1, engine=engine)
    assert found.endings["rested"] == approx(1 / 2, abs=0.04)
    bot, view, rng = ribbit.make_bot("action", game), game.initial_state().view(1), random.Random(1)
    picks = Counter(str(bot(view, rng)) for _ in range(900))
    assert (picks["rest"], picks["pick 9"]) == (approx(450, abs=50), approx(50, abs=22))


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ([], "walk 2"),
        (["walk 1", "walk 2", "walk 1", "walk 2"], "trip"),
        (["walk 2", "walk 2", "walk 1", "walk 2"], "walk 2"),
    ],
)
def test_the_greedy_bot_takes_a_win_or_else_the_greatest_lead(write, moves, expected):
    game = ribbit.load(write(RACE))
    view = ribbit.Record(game, moves).replay().view(1)
    assert {str(ribbit.make_bot("greedy", game)(view, random.Random(seed))) for seed in range(5)} == {
        expected
    }


def test_a_ladder_shows_what_skill_wins_and_what_it_changes(write):
    game = ribbit.load(write(PICK), options={"prize": 1})
    found = ribbit.compare(game, ladder=["random", "greedy"], games=100, seed=1, engine="python", threads=1)
    assert [column.label for column in found.columns] == ["random", "greedy"]
    assert [each.value for each in found.row("seats", 1).figures] == approx([0.1, 1])
    assert found.row("skill", "against random").figures[1].value == approx(0.95, abs=0.05)
    assert found.warnings == (
        "The favoured seat depends on the bot: seat 2 with random; seat 1 with greedy.",
    )


def test_a_change_that_goes_both_ways_is_a_warning(write):
    base = ribbit.load(write(PICK), options={"prize": 3})
    settings = {"ladder": ["random", "action"], "games": 400, "seed": 1, "engine": "python"}
    found = ribbit.compare(base, base.with_settings(options={"rests": True}), **settings)
    assert (
        "What rests=true does to seat 1's share of wins depends on the bot: down with random; up with action."
        in found.warnings
    )
    steady = ribbit.compare(base, base.with_settings(options={"prize": 1}), **settings)
    assert not [warning for warning in steady.warnings if warning.startswith("What")]
