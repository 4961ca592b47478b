import itertools

import pytest

import ribbit
from checks.toys import DUEL, RACE, reloaded, variant
from ribbit.checks.phases import phase_graph
from ribbit.checks.reach import reach
from ribbit.checks.searching import nearness
from ribbit.resolver import questions

SAFE = """
ribbit: 1
game: Safe
players: 1
counters:
  a: {range: 0..60}
  b: {range: 0..60}
  c: {range: 0..60}
actions:
  nudge:
    choose: [x in 0..2, y in 0..2, z in 0..2]
    do: |
      set a to highest(0, lowest(60, a + x - 1))
      set b to highest(0, lowest(60, b + y - 1))
      set c to highest(0, lowest(60, c + z - 1))
  drop: {do: set a to 0}
phases:
  turn: {by: players, actions: [nudge, drop]}
flow: [{repeat: [turn]}]
endings:
  open: {when: a == 50 and b == 7 and c == 31, winner: players}
  forced: {}
"""


def reached(game, *arguments, max_states=100_000, **options):
    return reach(game, *arguments, max_states=max_states, engine="python", **options)


def test_a_shortest_game_is_found_and_replays(write):
    result = reached(variant(write, RACE), "player(2).spot == 3")
    assert (result.verdict, result.shortest, len(result.record.moves)) == ("reachable", True, 4)
    assert reloaded(result.record).replay().evaluate("player(2).spot") == 3


def test_a_condition_and_an_ending_must_hold_together(write):
    game = variant(write, RACE)
    state = reached(game, "player(2) in winners", ending="arrived").record.replay()
    assert state.outcome == ribbit.Outcome((2,), "arrived")
    assert reached(game, "player(2).spot == 0", ending="arrived").verdict == "unreachable"


def test_only_a_complete_search_says_unreachable(write):
    game = variant(write, RACE, length=30)
    assert reached(game, "player(1).energy == 2").verdict == "unreachable"
    result = reached(game, "player(1).energy == 2", max_states=100)
    assert (result.verdict, result.record) == ("unknown", None)
    assert result.effort.games and f"{result.effort.states} positions" in result.summary


def test_what_the_compiler_rules_out_needs_no_search(write):
    game = variant(write, SAFE)
    for result in (reached(game, "a > 60"), reached(game, ending="forced")):
        assert (result.verdict, result.effort.states) == ("unreachable", 0)


def test_steering_finds_what_random_play_would_not(write):
    game = variant(write, SAFE)
    for result in (
        reached(game, ending="open", max_states=600),
        reached(game, "a == 50 and c < 3", max_states=600),
    ):
        assert (result.verdict, result.shortest) == ("reachable", False)
        assert 50 <= len(result.record.moves) <= 60
        assert result.record.replay().evaluate("a") == 50


def test_a_search_goes_on_from_a_record(write):
    game = variant(write, RACE)
    start = ribbit.Record(game, ("dash", "walk"))
    assert reached(game, "player(1).spot == 3", start=start).record.moves == ("dash", "walk", "walk")
    assert reached(game, "player(1).spot == 1", start=start).verdict == "unreachable"
    assert reached(game, "player(1).spot == 2", start=start).record == start


def test_a_miss_says_what_may_have_misled(write):
    game = variant(write, DUEL)
    assert "never rests in `judging`" in reached(game, "phase is judging").summary
    assert "counts as false" in reached(game, "player(1).hand.value + count(table) == 7").summary


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "nothing to reach"),
        ({"ending": "arived"}, "Did you mean 'arrived'"),
        ({"condition": "count(players)"}, "true or false"),
        ({"condition": "true", "timeout": float("nan")}, "a number of seconds"),
        ({"condition": "true", "engine": "fast"}, "no engine"),
    ],
)
def test_bad_arguments_are_refused(write, arguments, words):
    with pytest.raises(ribbit.SpecError, match=words):
        reach(variant(write, RACE), **arguments)


@pytest.mark.parametrize(
    ("condition", "distance"),
    [
        ("player(1).spot == 5", 3),
        ("player(1).spot > 4 and player(2).spot >= 3", 5),
        ("player(1).spot > 4 or player(2).spot >= 3", 2),
        ("not player(1).spot < 4", 2),
        ("some p in players where p.spot == 5", 3),
        ("all p in players have p.spot == 5", 7),
        ("no p in players where p.spot > 0", 3),
        ("runners on 1..2 is empty", 2),
        ("player(1).runner.space is lane(5)", 3),
        ("player(1).spot != 2", 1),
        ("player(1).spot <= 2", 0),
    ],
)
def test_nearness(write, condition, distance):
    game = variant(write, RACE)
    state, tree = ribbit.Record(game, ("dash", "walk")).replay(), game.parse(condition)
    far = nearness.distance(game.ruleset.components, questions.condition(game.ruleset, tree))
    assert state.answer(game.program.guide(far)) == distance


def test_the_phase_graph_follows_the_flow(write):
    graph = phase_graph(variant(write, DUEL, "add: {phases.spare: {by: players, actions: [wait]}}"))
    line = ["start", "phases.dealing", "phases.facing", "phases.playing", "phases.judging", "endings.higher"]
    assert set(graph.edges) == set(itertools.pairwise(line))
    assert graph.degree("phases.spare") == 0
    assert graph.nodes["phases.judging"]["who"] == "automatic"
