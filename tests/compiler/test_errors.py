"""Mistakes that are found before play."""

import pytest

import ribbit
from tiny import doing, errors_of, pointed_at, spec

THINGS = """
    cards: {gem: {with: {worth: 1..3}, start: deck}}
    zones: {deck: {}, hand: {each: player}}
    tracks: {road: {spaces: 4}}
    pieces: {pawn: {each: player, track: road}}
    counters: {n: {range: 0..9}, coins: {each: player, range: 0..9}}
    dice: {die: {sides: 6}}
    define: {double(x): 2 * x}
"""


@pytest.mark.parametrize(
    ("steps", "code", "at", "advice"),
    [
        ("move dek to my.hand", "unknown-name", "dek", "'deck'"),
        ("move deck to my.hnad", "unknown-name", "hnad", "'hand'"),
        ("set n to n-coins", "unknown-name", "n-coins", "n - coins"),
        ("for g in deck: add g.wort to n", "unknown-name", "wort", "'worth'"),
        ("if over: go again", "unknown-name", "over", "`ending is over`"),
        ("if my.hand has no gem: go again", "wrong-type", "my.hand has", "`THING not in THINGS`"),
        ("roll dye", "unknown-name", "dye", "'die'"),
        ("finish with ovr", "unknown-name", "ovr", "'over'"),
        ("ask me to og", "unknown-name", "og", "`actions`"),
        ("do tidy", "unknown-name", "tidy", "`steps`"),
        ("set n to cuont(deck)", "unknown-name", "cuont", "'count'"),
        ("set n to double(1, 2)", "wrong-count", "double", "double(x)"),
        ("set n to deck", "wrong-type", "deck", "count(deck)"),
        ("if n: go again", "wrong-type", "n:", "Compare"),
        ("if me == 1: go again", "wrong-type", "me == 1", ".number"),
        ("eliminate 1", "wrong-type", "1", "player(1)"),
        ("move deck to hand", "wrong-type", "hand", "my.hand"),
        ("move deck - gem to my.hand", "wrong-type", "deck", "`except`"),
        ("advance deck by 1", "wrong-type", "deck", "`move`"),
        ("add 1 to my.n", "wrong-type", "my.n", "each: player"),
        ("add 1 to coins", "no-player", "coins", "my.coins"),
        ("advance pawn by 1", "no-player", "pawn", "my.pawn"),
        ("set deck to 1", "not-settable", "deck", "`move`"),
        ("for deck: go again", "unnamed-choice", "deck", "x in deck"),
        ("deal 4 from deck to my.hand", "impossible", "4", "Deal fewer"),
        ("set n to 9999999999", "out-of-range", "9999", "smaller"),
        ("if n > 0 or yes: go again", "unknown-name", "yes", "`true`"),
        ("reveal me", "wrong-type", "me", 'say "{me}"'),
        ("for x in pawns: go again", "wrong-type", "pawns", "`spaces of pawns`"),
        ("for x in 1-3: go again", "syntax", "1-3", "`1..3`"),
        ("if die has 6: go again", "wrong-type", "die has", "only the total"),
        ("set n to highest(die)", "wrong-type", "die)", "only the total"),
        ("for i in 3: go again", "wrong-type", "3", "`1..3`"),
        ("set n to sum(deck.worth)", "wrong-type", "deck.worth", "x.worth for x in deck"),
        ("if spaces of pawns in road: go again", "any-or-all", "spaces of", "all x in spaces of pawns have"),
        ("if deck has [1, 2]: go again", "any-or-all", "[1, 2]", "some x in [1, 2] where x in deck"),
        ("eliminate p in players with highest my.coins", "not-mentioned", "my.coins", "`p.something`"),
        ("eliminate p in players where my.coins > 1", "not-mentioned", "my.coins", "`p.something`"),
        ("set n to sum(my.coins for p in players)", "not-mentioned", "my.coins", "`p.something`"),
        ("if my.pawn on 3: go again", "wrong-type", "my.pawn", "`my.pawn on 3 is not empty`"),
        ("if not go: go again", "unknown-name", "go:", "`can go`"),
        ("ask me to go", "circular", "ask", "cannot use itself"),
    ],
)
def test_a_wrong_step(write, steps, code, at, advice):
    (error,) = errors_of(write(doing(steps, THINGS)))
    assert (error.code, error.place.line) == (code, 4)
    assert pointed_at(error).startswith(at)
    assert advice in error.fix


@pytest.mark.parametrize(
    ("text", "code", "at"),
    [
        ("players: 0..2", "out-of-range", "0..2"),
        ("define: {a: b + 1, b: a + 1}", "circular", "a + 1"),
        ("define: {count: 1}", "reserved-name", "count"),
        ("zones: {x: {}}\ncounters: {x: {range: 0..1}}", "duplicate-name", "x"),
        ("zones: {deck: {seen_by: owner}}", "no-player", "owner"),
        ("counters: {n: {range: 1..3, start: 4}}", "out-of-range", "4"),
        ("counters: {n: {range: 3..1}}", "out-of-range", "3..1"),
        ("counters: {n: {range: 0..3}, m: {range: 0..n}}", "not-fixed", "0..n"),
        ("seats: {colour: [red]}", "impossible", "[red]"),
        ("options: {size: {default: 9, range: 1..5}}", "bad-option", "9"),
        ("options: {mix: {default: [1, true]}}", "wrong-type", "[1, true]"),
        ("tracks: {t: {spaces: 3, shape: ring, ends: [a, b]}}", "unclear-track", "t:"),
        ("tracks: {t: {spaces: 2, with: {x: [1, 2, 3]}}}", "impossible", "[1, 2, 3]"),
        (
            "tracks: {t: {spaces: 3, holds: 1}}\npieces: {p: {each: player, track: t, start: 1}}",
            "impossible",
            "1}}",
        ),
        ("cards: {c: {start: nowhere}}", "unknown-name", "nowhere"),
        ("players: 2-3", "syntax", "2-3"),
        ("cards: {c: {with: {value: 1-5}}}", "syntax", "1-5"),
        ("cards: {c: {table: {a: {copies: many}}}}", "wrong-type", "c:"),
        ("dice: {d: {sides: 6, seen_by: owner}}", "unknown-key", "seen_by"),
        ("tracks: {t: {spaces: 2, with: {x: {range: 0..3, start: 4}}}}", "out-of-range", "0..3"),
        ("tracks: {t: {spaces: 2, with: {x: {range: 0..3, 1: 2}}}}", "unclear-track", "1: 2"),
        ("phases: {turn: {by: players, when: my.number > 1}}", "unclear-phase", "turn"),
        ("phases: {turn: {first: player(1)}}", "unclear-phase", "turn"),
        ("flow: [trun]", "unknown-name", "trun"),
        ("phases: {turn: {actions: [wait]}}", "unclear-phase", "turn"),
        ("phases: {turn: {by: players, together: players, actions: [wait]}}", "unclear-phase", "turn"),
        ("phases: {turn: {by: players, phases: [turn]}}", "circular", "turn]"),
        ("phases: {turn: {do: eliminate me}}", "no-player", "me"),
        ("phases: {turn: {by: players, actions: [wait], then: go again}}", "not-here", "go again"),
        ("endings: {a: {when: false, beats: [a]}}", "circular", "a:"),
        ("endings: {a: {when: true, winner: me}}", "no-player", "me"),
        ("invariants: {sane: 1 + 1}", "wrong-type", "1 + 1"),
    ],
)
def test_a_wrong_declaration(write, text, code, at):
    error = errors_of(write(spec(text)))[-1]
    assert error.code == code
    assert error.fix
    assert pointed_at(error).startswith(at) or code == "circular"


def test_mistakes_in_several_rules_are_reported_at_once_and_only_once(write):
    steps = "let x be mising\nadd x to n\nif 3: roll dye\nmove deck to n"
    errors = errors_of(write(doing(steps, THINGS)))
    assert [pointed_at(error) for error in errors] == ["mising", "3: roll dye", "dye", "n"]


def test_mistakes_are_found_in_rules_that_nothing_uses(write):
    text = """
        actions: {wait: {}, spare: {do: roll one}}
        phases: {turn: {by: players, actions: [wait]}, spare: {do: roll two}}
        define: {spare: three}
        steps: {spare: roll four}
    """
    assert sorted(pointed_at(error).strip("}") for error in errors_of(write(spec(text)))) == [
        "four",
        "one",
        "three",
        "two",
    ]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ({"players": 5}, "bad-players", "2 to 4"),
        ({"players": "two"}, "bad-players", "'two'"),
        ({"options": {"top_crad": 3}}, "unknown-option", "'top_card'"),
        ({"options": {"top_card": 0}}, "bad-option", "from 1 to 9"),
        ({"options": {"top_card": "many"}}, "bad-option", "whole number"),
        ({"options": {"top_card": [1]}}, "bad-option", "a number"),
        ({"options": {"pond": ["red", "bleu"]}}, "bad-option", "'blue'"),
        ({"options": {"pond": []}}, "out-of-range", "count(pond)"),
    ],
)
def test_a_wrong_setting(arguments, code, words):
    error, *_ = errors_of("king-frog", **arguments)
    assert error.code == code
    assert words in str(error)


def test_a_typed_expression_s_error_points_into_it():
    with pytest.raises(ribbit.SpecError) as caught:
        ribbit.load("king-frog").initial_state().evaluate("count(hnad) > 1")
    assert pointed_at(caught.value.diagnostics[0]) == "hnad) > 1"


@pytest.mark.parametrize(
    ("step", "name", "advice"),
    [("let x be 1", "x", "`let` or `pick`"), ("ask me to nod", "answer", "below its `ask`")],
)
def test_a_name_used_outside_the_if_that_gives_it_is_explained(write, step, name, advice):
    text = doing(f'if n > 0: {step}\nsay "{{{name}}}"', THINGS).replace("actions:\n", "actions:\n  nod: {}\n")
    (error,) = errors_of(write(text))
    assert error.code == "unknown-name" and advice in error.fix
