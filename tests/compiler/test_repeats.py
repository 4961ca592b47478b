"""A list keeps its repeats wherever a designer would count on them."""

from fractions import Fraction

import pytest

import ribbit
from tiny import doing, play

THINGS = """
    options: {prizes: {default: [5, 3, 3]}, bag: {default: [red, red, red, blue]}}
    dice: {a: {sides: 6}, b: {sides: 6}, c: {sides: 6}}
    cards: {gem: {with: {worth: 2..3}, copies: 4 - worth}}
    counters: {n: {range: 0..99}}
    define: {throw: "[a, b, c]"}
"""


@pytest.mark.parametrize(
    ("steps", "n"),
    [
        ("set n to sum(d for d in [a, b, c])", 7),
        ("set n to sum(throw)", 7),
        ("set n to count(d in throw where d == 2)", 2),
        ("set n to count(throw except 3)", 2),
        ("set n to count(d in throw with lowest d)", 2),
        ("set n to count(d for d in throw)", 2),
        ("let before be throw\nset a to 6\nset n to sum(before)", 7),
        ("for d in throw:\n  set b to 6\n  add d to n", 7),
        ("for d in throw by -d: set n to 2 * n + d", 18),
        ("set n to sum([g.worth for g in gem])", 7),
        ("set n to sum(p for p in prizes)", 11),
        ("set n to count(w in bag where w is red) + count(first bag)", 4),
    ],
)
def test_equal_numbers_and_words_each_count(write, steps, n):
    game = ribbit.load(write(doing(f"roll a\nroll b\nroll c\n{steps}", THINGS)))
    assert play(game, "go", "roll 2", "roll 2", "roll 3").evaluate("n") == n


@pytest.mark.parametrize("things", ["bag", "[1, 1, 1, 2]", "[n, n, 0, 2]"])
def test_a_pick_is_weighted_by_its_repeats(write, things):
    game = ribbit.load(write(doing(f"pick x in {things} at random", THINGS)))
    assert [chance for _, chance in play(game, "go").chances()] == [Fraction(3, 4), Fraction(1, 4)]
