"""Notes on rules that can hardly mean what was intended, and silence on those that can."""

import pytest

import ribbit
from tiny import doing

GEMS = "cards: {gem: {table: {ruby: {worth: 2}, opal: {%s: 1}}, start: box}}\nzones: {box: {}}\n"
N = "counters: {n: {range: 0..9}}\n"


def notes(write, steps, things):
    check = ribbit.check(ribbit.load(write(doing(steps, things))), static=True)["names-used"]
    assert check.ok
    return [finding.diagnostic.code for finding in check.findings]


@pytest.mark.parametrize(
    ("steps", "things", "codes"),
    [
        ("if broken: set n to 1", N + "markers: {broken: {holds: flag}}", ["never-set"]),
        ("set broken to not broken", "markers: {broken: {holds: flag}}", []),
        ("set n to my.lives", "counters: {n: {range: 0..9}, lives: {each: player, range: 3}}", ["never-set"]),
        ("set n to die", N + "dice: {die: {sides: 6}}", ["never-set"]),
        ("roll die\nset n to die", N + "dice: {die: {sides: 6}}", []),
        ("set n to ruby.worth", N + GEMS % "worth", []),
        ("set n to ruby.worth", N + GEMS % "Worth", ["near-name"]),
        ("set n to ruby.worth + opal.Worth", N + GEMS % "Worth", ["near-name"]),
        ("set n to ruby.worth", N + GEMS % "wroth", ["near-name"]),
        ("set n to ruby.worth", N + GEMS % "size", ["unused"]),
        ("set n to ruby.worth", N + GEMS % "size" + "display: {size: {name: Size}}", []),
        ("set n to count(road)", N + "tracks: {road: {spaces: 2, with: {mud: [1, 0]}}}", ["unused"]),
        ("set n to count(g in box where g.worth > 0)", N + GEMS % "worth", ["idle-where"]),
        ("set n to count(g in box where g.worth > 1)", N + GEMS % "worth", []),
        ("set n to count(g in box where ruby.worth > n)", N + GEMS % "worth", ["idle-where"]),
        ("if all g in box have g.worth > 0: set n to 1", N + GEMS % "worth", []),
        (
            "for p in players where p.n >= 0: add 1 to p.n",
            "counters: {n: {each: player, range: 9}}",
            ["idle-where"],
        ),
        ("set n to my.bonus + bonus", N + "seats: {bonus: [1, 2]}\ndefine: {bonus: 5}", ["shared-name"]),
    ],
)
def test_a_note_is_given_only_where_it_is_due(write, steps, things, codes):
    assert notes(write, steps, things) == codes
