"""An example passes when it is true, and says what is wrong when it is not."""

import pytest

import ribbit
from ribbit.game.examples import run_examples
from tiny import spec

RULES = """
    players: 2..3
    options: {target: {default: 3}}
    counters: {n: {range: 0..9}}
    actions:
      add: {choose: x in 1..2, require: {fits: n + x <= target}, do: add x to n}
    phases:
      opening: {do: set n to 1}
      turn: {by: players, actions: [add]}
    flow: [opening, {repeat: [turn]}]
    endings: {full: {when: n == target, winner: player(1)}}
    examples:
      it: %s
"""


def result_of(write, example, **settings):
    (result,) = run_examples(ribbit.load(write(spec(RULES % example)), **settings))
    return result


@pytest.mark.parametrize(
    "example",
    [
        "{moves: [add 1], legal: [add 1], illegal: {add 2: fits, add 3: x}, then: n == 2}",
        "{at: turn, given: set n to 2, player: 2, then: [n == 2, me is player(2)]}",
        "{options: {target: 2}, moves: [add 1], ending: full, winners: [1]}",
        "{players: 3, then: count(players) == 3}",
    ],
)
def test_a_true_example_passes_whatever_options_are_set(write, example):
    result = result_of(write, example, options={"target": 9})
    assert (result.problems, result.skipped) == ((), False)


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("{moves: [add 1, add 2]}", "cannot be played"),
        ("{moves: [add 1], legal: [add 2]}", "should be legal"),
        ("{illegal: [add 2]}", "it is allowed"),
        ("{illegal: [ad 2]}", "no move at all"),
        ("{illegal: {add 3: fits}}", "`fits` should refuse"),
        ("{then: n > 0 and n == target}", "`n == target` is false: n is 1 and target is 3"),
        ("{then: n}", "true or false is needed"),
        ("{ending: full}", "but it goes on"),
        ("{moves: [add 2], winners: [2]}", "won by [1]"),
        ("{at: trun}", "no phase `trun`"),
        ("{given: set n to 10}", "would become 10"),
        ("{given: ask me to add}", "only happen during play"),
    ],
)
def test_a_false_example_fails_at_its_line(write, example, words):
    (problem,) = result_of(write, example).problems
    assert words in problem.message
    assert problem.place.line == 12


def test_an_example_for_other_numbers_of_players_is_skipped(write):
    assert result_of(write, "{players: 4, then: false}").skipped


def test_a_move_that_does_not_fit_lists_those_that_do(write):
    (problem,) = result_of(write, "{moves: [ad 1]}").problems
    assert "Did you mean 'add'?" in problem.message


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ("phases.greeting before opening: {by: players, actions: [nod]}", True),
        ("phases.turn.actions: nod", False),
    ],
)
def test_an_example_that_stops_at_a_variant_s_new_choice_says_so(write, change, told):
    write(spec(RULES % "{then: n == 2}"))
    variant = f"ribbit: 1\nvariant: nodding\nof: game.yaml\nadd: {{actions.nod: {{}}, {change}}}"
    (result,) = run_examples(ribbit.load(write(variant, "nodding.yaml")))
    assert result.problems[0].message.endswith("Play waits for a new choice: `nod`.") == told
