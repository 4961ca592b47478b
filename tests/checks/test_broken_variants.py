"""Each variant breaks a sound game in one way, and must be reported at the rule that is to blame."""

from typing import NamedTuple

import pytest

import ribbit
from checks.toys import DUEL, RACE, checked, faults, pointed_at, reloaded, variant


class Broken(NamedTuple):
    base: str
    changes: str
    check: str
    code: str
    rule: str
    at: str  # the source, from the finding's column on
    says: str = ""


FAULTS = {
    "stranded-phase": Broken(
        RACE,
        "add: {phases.prizes: {do: say \"Well run\"}}\nreplace: {flow: [{repeat: [turn]}, prizes]}",
        "flow", "unreachable-phase", "phases.prizes", "prizes]",
    ),
    "no-way-to-an-ending": Broken(
        DUEL, "replace: {phases.judging.do: say \"Done\"}", "flow", "no-ending", "flow", "flow:"
    ),
    "ending-that-is-always-false": Broken(
        RACE, "amend: {endings.arrived.when: length < 0 and old}", "flow", "no-ending", "flow", "flow:"
    ),
    "deal-too-large": Broken(
        DUEL, "set: {held: 3}", "no-breakdown", "empty", "phases.dealing.do", "deck to", "no card left"
    ),
    "no-legal-move": Broken(
        RACE, "replace: {phases.turn.actions: [dash]}", "no-dead-end", "dead-end",
        "phases.turn", "turn:", "Seat 1",
    ),
    "nothing-to-choose": Broken(
        DUEL, "add: {phases.again after playing: {by: players, actions: [play]}}",
        "no-dead-end", "dead-end", "phases.again", "phases.again",
    ),
    "one-of-several-cannot-move": Broken(
        RACE, "replace: {phases.turn: {together: players, actions: [dash]}}",
        "no-dead-end", "dead-end", "phases.turn", "",
    ),
    "flow-runs-out": Broken(
        RACE, "replace: {flow: [{repeat: [turn], times: 4}]}", "no-dead-end", "dead-end",
        "flow", "", "run out",
    ),
    "everyone-is-out": Broken(
        RACE, "add: {actions.dash.do.drop after run: eliminate me}",
        "no-dead-end", "dead-end", "flow", "{repeat", "Every player is out",
    ),
    "endless-passing": Broken(
        RACE,
        """
        add:
          actions.walk.require.fresh: my.energy > 0
          actions.pass: {}
        replace: {phases.turn.actions: [walk, dash, pass]}
        """,
        "can-finish", "cannot-finish", "phases.turn", "turn:", "no moves but `pass`",
    ),
    "trap-without-choices": Broken(
        RACE,
        """
        add:
          dice.coin: {sides: 2}
          phases.resting after turn:
            do: |
              while all p in players have p.energy == 0: roll coin
        """,
        "can-finish", "cannot-finish", "phases.resting.do", "roll coin",
    ),
    "endless-while": Broken(
        RACE, "add:\n  actions.dash.do.pant: |\n    while my.energy == 0: say \"Phew\"",
        "no-endless-loop", "endless", "actions.dash.do.pant", "while my.energy",
    ),
    "endless-flow": Broken(
        RACE, "add: {phases.turn.when: some p in players where p.energy > 0}",
        "no-endless-loop", "endless", "flow", "{repeat",
    ),
    "counter-below-range": Broken(
        RACE, "remove: [actions.dash.require.fit]",
        "no-breakdown", "range", "actions.dash.do.tire", "my.energy", "would become -1",
    ),
    "off-the-track": Broken(
        RACE, "remove: [actions.dash.require.room]",
        "no-breakdown", "range", "actions.dash.do.run", "advance", "off the end",
    ),
    "space-is-full": Broken(
        RACE, "replace: {tracks.lane: {spaces: 1..length - 1, ends: [start, home], holds: 1}, "
        "pieces.runner.start: start}",
        "no-breakdown", "full", "actions.walk.do", "advance", "no room",
    ),
    "division-by-zero-in-a-condition": Broken(
        RACE, "replace: {actions.dash.require.fit: 2 / my.energy > 0}",
        "no-breakdown", "range", "actions.dash.require.fit", "2 / my.energy", "divides by 0",
    ),
    "attribute-of-nothing": Broken(
        RACE, "add: {actions.dash.do.trip after run: remove my.runner}",
        "no-breakdown", "nothing", "define.spot", "my.runner.space",
    ),
    "the-one-of-two": Broken(
        RACE, "add: {phases.turn.then: set (the p in players with highest p.spot).energy to 1}",
        "no-breakdown", "not-unique", "phases.turn.then", "the p in", "[seat 1, seat 2]",
    ),
    "score-cannot-be-worked-out": Broken(
        RACE, "add: {score: 6 / my.energy}", "no-breakdown", "range", "score", "6 / my.energy"
    ),
    "two-endings-at-once": Broken(
        RACE,
        """
        add:
          endings.spent:
            when: player(1).spot == length and player(1).energy == 0
            winner: player(2)
        """,
        "clear-winner", "clash", "endings.spent", "player(1).spot", "won by [seat 1]",
    ),
    "tied-winner": Broken(
        RACE, "replace: {phases.turn: {together: players, actions: [walk, dash]}}",
        "clear-winner", "winner", "endings.arrived", "the p in", "[seat 1, seat 2]",
    ),
    "ending-out-of-reach": Broken(
        RACE, "add: {endings.fresh: {when: player(1).energy == 2, winner: player(1)}}",
        "endings.fresh", "unreachable-ending", "endings.fresh", "endings.fresh",
    ),
    "ending-always-beaten": Broken(
        RACE,
        """
        add:
          endings.first-home: {when: player(1).spot == length, winner: player(1)}
          endings.arrived.beats: [first-home]
        """,
        "endings.first-home", "unreachable-ending", "endings.first-home", "endings.first-home",
    ),
    "goal-out-of-reach": Broken(
        RACE, "replace: {actions.dash.do.tire: subtract 0 from my.energy}",
        "goals.tired", "unreachable-goal", "goals.tired", "tired:",
    ),
    "invariant-broken": Broken(
        RACE, "add:\n  phases.turn.then: |\n    for p in players where p.spot == 3: set p.energy to 2",
        "invariants.tireless", "invariant", "invariants.tireless", "p.energy <= 1",
        "p is seat 2 and p.energy is 2",
    ),
    "second-clause-of-an-invariant": Broken(
        DUEL, "add: {invariants.kept: count(hand) <= 2 and count(deck + hand) == top}",
        "invariants.kept", "invariant", "invariants.kept", "count(deck + hand)", "count(deck + hand) is 3",
    ),
    "invariant-cannot-be-worked-out": Broken(
        DUEL, "add: {invariants.sharp: player(1).hand.value > 0}",
        "invariants.sharp", "not-unique", "invariants.sharp", "player(1).hand",
    ),
    "example-fails": Broken(
        RACE, "replace: {actions.dash.do.run: advance my.runner by 1}\nexamples: {}",
        "examples", "example", "examples.dash", "spot == 2", "spot is 1",
    ),
    "move-needs-a-rival's-card": Broken(
        DUEL, "add: {actions.taunt.require.weak: my.next.hand has 1 or my.next.hand has 2}",
        "secrets-kept", "secret-in-moves", "actions.taunt.require.weak", "my.next.hand", "`taunt` is legal",
    ),
    "choice-from-the-deck": Broken(
        DUEL, "add: {actions.taunt.choose: card in deck}",
        "secrets-kept", "secret-in-moves", "actions.taunt", "card in deck", "`deck`",
    ),
    "refusal-tells-a-secret": Broken(
        DUEL, "add: {actions.taunt.require: {weak: my.next.hand has 1, bold: my.hand is empty}}",
        "secrets-kept", "secret-in-refusal", "actions.taunt.require.weak", "my.next.hand", "`bold`",
    ),
    "asked-only-with-a-card": Broken(
        DUEL, "add:\n  actions.taunt.do: |\n    if my.next.hand has 4: ask my.next to wait",
        "secrets-kept", "secret-in-asking", "actions.taunt.do", "if my.next.hand", "asked to `wait`",
    ),
    "asked-right-after-the-deal": Broken(
        DUEL, "amend:\n  phases.dealing.do: |\n    old\n    if my.hand has 1: ask me to wait",
        "secrets-kept", "secret-in-asking", "phases.dealing.do", "if my.hand",
    ),
    "phase-skipped-for-a-secret": Broken(
        DUEL, "#\n" * 30 +  # its line number is no guide to which phase comes first
        "add: {phases.gloating after dealing: {when: player(1).hand has 4, by: players, actions: [wait]}}",
        "secrets-kept", "secret-in-asking", "phases.gloating", "phases.gloating",
    ),
    "phase-only-for-who-has-a-card": Broken(
        DUEL, "add: {phases.gloating after dealing: {by: p in players where p.hand has 4, actions: [wait]}}",
        "secrets-kept", "secret-in-asking", "phases.gloating", "phases.gloating",
    ),
    "order-by-a-secret": Broken(
        DUEL, "add: {phases.facing.order: my.hand.value}",
        "secrets-kept", "secret-in-asking", "phases.facing", "facing:",
    ),
    "hidden-counter-gives-a-turn": Broken(
        DUEL,
        """
        add:
          counters.nerve: {each: player, range: 0..1, seen_by: owner}
          actions.steel: {choose: n in 0..1, secret: true, do: set my.nerve to n}
          phases.steeling before facing: {together: players, actions: [steel]}
          phases.boasting after facing: {when: player(1).nerve == 1, by: player(1), actions: [taunt]}
        """,
        "secrets-kept", "secret-in-asking", "phases.boasting", "phases.boasting", "seat 1's `nerve`",
    ),
}  # fmt: skip

NERVE = "add:\n  counters.nerve: {each: player, range: 0..2, seen_by: owner}\n"
STEELING = "  phases.steeling before facing: {by: players, actions: [steel]}\n"

NOTES = {
    "secret-chosen-aloud": Broken(
        DUEL, NERVE + "  actions.steel: {choose: n in 0..1, do: set my.nerve to n}\n" + STEELING,
        "secrets-kept", "secret-overheard", "actions.steel", "actions.steel", "seat 1's `nerve`",
    ),
    "secret-rolled-in-the-open": Broken(
        DUEL,
        NERVE + "  dice.coin: {sides: 2}\n"
        "  actions.steel: {do: {toss: roll coin, note: set my.nerve to coin}}\n" + STEELING,
        "secrets-kept", "secret-overheard", "actions.steel.do.toss", "roll coin", "hears the roll",
    ),
    "loop-that-can-be-left": Broken(
        RACE, "add: {actions.rest: {}}\nreplace: {phases.turn.actions: [walk, dash, rest]}",
        "always-ends", "loop", "phases.turn", "turn:",
    ),
    "unused-counter": Broken(
        RACE, "add: {counters.laps: {range: 0..3}}", "names-used", "unused", "counters.laps", "counters.laps"
    ),
    "unused-definition": Broken(
        RACE, "add: {define.gap(p): spot - p.spot}", "names-used", "unused", "define.gap", "define.gap"
    ),
    "action-in-no-phase": Broken(
        RACE, "add: {actions.rest: {}}", "names-used", "unused", "actions.rest", "actions.rest"
    ),
    "phase-not-in-the-flow": Broken(
        RACE, "add: {phases.rest: {by: players, actions: [walk]}}",
        "names-used", "unused", "phases.rest", "phases.rest",
    ),
    "dead-action": Broken(
        RACE,
        """
        add:
          actions.leap:
            require: {strong: my.energy == 2}
            do: |
              if spot == 0: advance my.runner by 3
        replace: {phases.turn.actions: [walk, dash, leap]}
        """,
        "no-dead-rules", "dead-rule", "actions.leap", "actions.leap", "can never be taken",
    ),
    "dead-condition": Broken(
        RACE, "add: {actions.walk.require.short: spot < length}",
        "no-dead-rules", "dead-rule", "actions.walk.require.short", "actions.walk", "can never refuse",
    ),
    "dead-branch": Broken(
        RACE,
        """
        add:
          actions.dash.do.cheer: |
            if my.energy > 0:
              if spot > 1: say "Still fresh"
        """,
        "no-dead-rules", "dead-rule", "actions.dash.do.cheer", "if my.energy", "can never run",
    ),
    "dead-phase": Broken(
        RACE, "add: {phases.rest after turn: {when: player(1).energy == 2, by: players, actions: [walk]}}",
        "no-dead-rules", "dead-rule", "phases.rest", "phases.rest", "can never begin",
    ),
}  # fmt: skip

UNUSABLE = {
    "unknown-name": ("replace: {actions.dash.require.fit: my.enrgy > 0}", "unknown-name", "enrgy"),
    "wrong-type": ("replace: {actions.dash.require.fit: my.runner > 0}", "wrong-type", "my.runner"),
    "circle": ("replace: {define.spot: gap}\nadd: {define.gap: spot}", "circular", "spot"),
    "too-many-pieces": ("add: {tracks.lane.holds: 1}", "impossible", "0}"),
    "uncalled-name": ("add: {define.gap(p): spot - p.spot - lenght}", "unknown-name", "lenght"),
    "uncalled-attribute": ("add: {define.gap(p): p.spott}", "unknown-name", "spott"),
    "uncalled-steps": ("add: {steps.push(p): do shove(p)}", "unknown-name", "shove"),
    "uncalled-action": ("add: {steps.push(p): ask p to wlak}", "unknown-name", "wlak"),
    "uncalled-circle": ("add: {define.up(n): down(n), define.down(n): up(n)}", "circular", "up(n)}"),
}


@pytest.mark.parametrize("base", [RACE, DUEL], ids=["race", "duel"])
def test_the_games_to_be_broken_are_proved_sound(write, base):
    report = checked(variant(write, base), all_players=True)
    assert {check.verdict for check in report.checks} == {"proved"}
    assert report.ok and not report.findings


def the_finding(report, case):
    assert report[case.check].verdict == "refuted"
    finding = report[case.check].findings[0]
    assert (finding.diagnostic.code, finding.rule) == (case.code, case.rule)
    assert pointed_at(finding.diagnostic.place).startswith(case.at)
    assert case.says in finding.diagnostic.message
    return finding


@pytest.mark.parametrize("case", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_reported_at_its_rule(write, case):
    report = checked(variant(write, case.base, case.changes), all_players=case.code.startswith("unreachable"))
    finding = the_finding(report, case)
    assert finding.fault and not report.ok
    for each in faults(report):
        if each.record:
            shows_the_fault(each)


def shows_the_fault(finding):
    state = reloaded(finding.record).replay()
    if finding.breaks_on:
        with pytest.raises(ribbit.RuleFault) as caught:
            state.apply(finding.breaks_on)
        assert caught.value.diagnostics == (finding.diagnostic,)
    if finding.diagnostic.code == "dead-end":
        assert state.dead_end
    if finding.diagnostic.code == "cannot-finish":
        onward = state.game.engine("python").explore([state.slots])
        assert onward.complete and not onward.endings
    if finding.twin:
        games = [list(reloaded(each).states()) for each in (finding.record, finding.twin)]
        back = 2 if finding.diagnostic.code == "secret-in-asking" else 1
        one, other = (states[-back] for states in games)
        assert any(one.view(seat).slots == other.view(seat).slots for seat in (1, 2))
        assert games[0][-1].slots != games[1][-1].slots


@pytest.mark.parametrize("case", NOTES.values(), ids=NOTES)
def test_a_note_is_reported_at_its_rule_and_is_no_fault(write, case):
    report = checked(variant(write, case.base, case.changes))
    assert report.findings == (the_finding(report, case),)
    assert report.ok


@pytest.mark.parametrize(
    ("action", "overheard"),
    [
        ("{choose: n in 0..1, do: set my.nerve to n}", True),
        ("{choose: n in 0..1, secret: true, do: set my.nerve to n}", False),
        ('{do: "pick n in 0..1 at random\\nset my.nerve to n"}', False),
    ],
)
@pytest.mark.parametrize("top", [4, 40], ids=["compared-in-full", "sampled"])
def test_only_a_secret_that_is_made_aloud_is_overheard(write, action, overheard, top):
    report = checked(variant(write, DUEL, f"{NERVE}  actions.steel: {action}\n{STEELING}", top=top), 5000)
    assert [each.diagnostic.code for each in report["secrets-kept"].findings] == [
        "secret-overheard"
    ] * overheard
    assert report["secrets-kept"].verdict == ("refuted" if overheard else "proved" if top == 4 else "unknown")


@pytest.mark.parametrize(("changes", "code", "at"), UNUSABLE.values(), ids=UNUSABLE)
def test_a_mistake_is_refused_before_any_search(write, changes, code, at):
    with pytest.raises(ribbit.SpecError) as caught:
        variant(write, RACE, changes)
    found = caught.value.diagnostics[0]
    assert found.code == code and pointed_at(found.place).startswith(at)
