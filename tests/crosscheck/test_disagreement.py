"""`disagreement` must see each way in which a compiled game can differ from its rules."""

import pytest

import tiny
from ribbit.game import crosscheck
from ribbit.game.game import load_text
from ribbit.reference.play import Play

SPEC = tiny.spec("""
    dice: {die: {sides: [1, 2, 2]}}
    counters: {pot: {range: 0..9}}
    cards: {gem: {table: {ruby: {}, opal: {}}, start: deck}}
    zones: {deck: {}, pile: {}}
    actions:
      throw: {choose: n in 1..2, do: "roll die\\nadd n + die to pot\\nmove ruby to pile"}
    phases: {turn: {by: players, actions: [throw]}}
    endings: {over: {when: pot > 5, winner: player(1)}}
    score: my.number
    invariants: {small: pot < 9}
""")
MOVES = ["throw 2", "roll 2", "throw 1", "roll 1"]


def test_a_sound_game_has_none():
    game = load_text(SPEC, 2, {})
    assert crosscheck.disagreement(game, MOVES) is None
    assert crosscheck.disagreement(game, ["THROW  2", "roll 2"]) is None


@pytest.mark.parametrize(
    ("written", "meant", "told"),
    [
        ("n in 1..2", "n in 1..3", "after 0 moves: for the moves"),
        ("[1, 2, 2]", "[1, 1, 2]", "after 1 moves: for the chances"),
        ("n + die", "n", "after 2 moves: for the values"),
        ("move ruby", "move opal", "after 2 moves: for the zones"),
        ("range: 0..9", "range: 0..3", "after 2 moves: for the breakdown"),
        ("winner: player(1)", "winner: player(2)", "after 4 moves: for the winners"),
        ("score: my.number", "score: pot", "after 4 moves: for the scores"),
    ],
)
def test_a_game_that_plays_by_other_rules_is_found_out(monkeypatch, written, meant, told):
    game, other = load_text(SPEC, 2, {}), load_text(SPEC.replace(written, meant), 2, {})
    monkeypatch.setattr(crosscheck, "Play", lambda _: Play(other.ruleset))
    monkeypatch.setattr(crosscheck, "_questions", lambda _: ())
    found = crosscheck.disagreement(game, MOVES)
    assert found.code == "ribbit-fault"
    assert told in found.message


def test_a_wrong_invariant_is_found_out(monkeypatch):
    game = load_text(SPEC, 2, {})
    monkeypatch.setattr(type(game.initial_state()), "answer", lambda *_: 0)
    assert "`invariants.small`" in crosscheck.disagreement(game, []).message


def test_moves_made_at_once_are_read_seat_by_seat_however_many_ways_they_combine():
    text = tiny.spec("""
        players: 4
        actions: {call: {choose: n in 1..200}}
        phases: {turn: {together: players, actions: [call]}}
    """)
    assert crosscheck.disagreement(load_text(text), [" & ".join(["CALL 200"] * 4)]) is None
