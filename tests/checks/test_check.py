import pytest
import yaml

import ribbit
import tiny
from checks.toys import DUEL, RACE, checked, faults, pointed_at, reloaded, variant
from ribbit.checks.budget import done_within
from ribbit.checks.check import check
from ribbit.game.examples import as_example, run_examples

SEARCHED = ("no-dead-end", "can-finish", "always-ends", "no-breakdown", "invariants.tireless")


def test_a_search_that_is_cut_off_proves_nothing(write):
    report = checked(variant(write, RACE, length=40), max_states=300)
    assert {report[name].verdict for name in SEARCHED} == {"unknown"}
    (effort,) = report.efforts
    assert not effort.complete and 0 < effort.states <= 300 and effort.games
    assert f"{effort.states} positions" in report["no-dead-end"].summary
    assert report.ok


def test_a_proof_for_some_numbers_of_players_is_no_proof_for_all(write):
    report = checked(variant(write, RACE), max_states=60, all_players=True)
    assert [effort.complete for effort in report.efforts] == [True, False]
    assert report["no-dead-end"].verdict == "unknown"
    assert report["no-dead-end"].summary.startswith("proved for 2 players")


def test_nothing_is_proved_behind_a_breakdown(write):
    report = checked(variant(write, DUEL, held=3))
    assert report.efforts[0].complete
    assert report["no-dead-end"].verdict == report["endings.higher"].verdict == "unknown"
    assert report["no-dead-rules"].verdict == "unknown"
    assert report["can-finish"].verdict == "refuted" and len(faults(report)) == 1


def test_a_set_up_that_breaks_down_at_once_has_no_record(write):
    changes = """
    add: {phases.start: {by: players, do: subtract 2 from my.energy}}
    replace: {flow: [start, {repeat: [turn]}]}
    """
    game = variant(write, RACE, changes)
    for report in (checked(game), check(game, static=True)):
        finding = next(each for each in faults(report) if each.rule == "phases.start.do")
        assert finding.record is None and "would become -1" in finding.diagnostic.message


def test_without_a_clock_a_seed_fixes_the_report(write):
    game = variant(write, RACE, "remove: [actions.dash.require.room]", length=60)
    one, other = (checked(game, max_states=500, seed=3) for _ in range(2))
    assert one.checks == other.checks and not one.ok


def test_a_sampled_fault_is_shrunk_but_not_called_shortest(write):
    changes = "replace: {counters.energy.start: 2, invariants.tireless: player(1).spot < 20}"
    game = variant(write, RACE, changes, length=100)
    (shortest,) = faults(checked(game))
    (sampled,) = faults(checked(game, max_states=100))
    assert shortest.shortest and not sampled.shortest
    assert len(shortest.record.moves) == 35 == len(sampled.record.moves)
    assert reloaded(sampled.record).replay().evaluate("player(1).spot") >= 20


def test_a_trap_beyond_the_search_is_found_from_a_sampled_game(write):
    changes = """
    add:
      actions.walk.require.fresh: my.energy > 0 or spot < 30
      actions.pass: {require: {stuck: not can walk}}
    replace: {phases.turn.actions: [walk, dash, pass]}
    """
    (finding,) = faults(checked(variant(write, RACE, changes, length=40), max_states=100))
    assert finding.diagnostic.code == "cannot-finish" and not finding.shortest
    state = reloaded(finding.record).replay()
    assert not state.game.engine("python").explore([state.slots]).endings


def test_an_ending_out_of_reach_under_changed_settings_is_only_a_note(write):
    changes = "add: {endings.crowd: {when: count(players) == 3 and player(1).spot == 2, winner: player(1)}}"
    game = variant(write, RACE, changes)
    assert checked(game)["endings.crowd"].verdict == "refuted" and checked(game).ok
    everyone = checked(game, all_players=True)["endings.crowd"]
    assert everyone.verdict == "proved" and "cannot be with 2 players" in everyone.summary
    assert reloaded(everyone.record).replay().outcome.ending == "crowd"


def test_a_rule_that_fires_with_any_number_of_players_is_alive(write):
    changes = 'amend:\n  actions.walk.do: |\n    old\n    if count(seats) == 3: say "Crowded"'
    game = variant(write, RACE, changes, length=30)
    notes = checked(game, max_states=50)["no-dead-rules"].findings
    (note,) = (each for each in notes if each.rule == "actions.walk.do")
    assert (note.diagnostic.code, note.diagnostic.message) == (
        "dead-rule",
        "These steps can never run with 2 players.",
    )
    assert not checked(game.with_settings(options={"length": 5}), all_players=True).findings


def test_a_rule_that_was_only_not_seen_is_not_called_dead(write):
    changes = 'amend:\n  actions.walk.do: |\n    old\n    if my.energy == 2: say "Fresh"'
    check = checked(variant(write, RACE, changes, length=30), max_states=200)["no-dead-rules"]
    assert check.verdict == "unknown"
    assert {each.rule: each.diagnostic.code for each in check.findings}["actions.walk.do"] == "not-seen"


def test_a_condition_that_works_through_can_is_not_called_dead(write):
    changes = """
    add:
      actions.leap: {require: {fresh: my.energy > 0}}
      phases.turn.do: |
        if can leap: ask me to leap
    """
    assert checked(variant(write, RACE, changes))["no-dead-rules"].verdict == "proved"


def test_a_start_position_bounds_the_search_and_begins_every_record(write):
    game = variant(write, RACE, "remove: [actions.dash.require.room]")
    assert checked(game, start=ribbit.Record(game, ("dash", "dash")))["no-breakdown"].verdict == "proved"
    (finding,) = faults(checked(game, start=ribbit.Record(game, ("walk", "walk"))))
    assert finding.record.moves[:2] == ("walk", "walk") and finding.breaks_on == "dash"


def test_a_start_in_another_game_is_refused(write):
    game = variant(write, RACE)
    with pytest.raises(ribbit.RecordError, match="another game"):
        checked(game, start=ribbit.Record(game.with_settings(3), ("walk",)))


@pytest.mark.parametrize(
    "changes",
    [
        "add:\n  actions.taunt.do: |\n    ask my.next to wait",
        "add:\n  actions.taunt.do: |\n    reveal my.next.hand\n"
        "    if my.next.hand has 4: ask my.next to wait",
        'add:\n  actions.taunt.do: |\n    say "{my.next.hand has 4}"\n'
        "    if my.next.hand has 4: ask my.next to wait",
        "add:\n  actions.taunt.require: {armed: count(my.next.hand) > 0, strong: my.hand.value > 2}",
        "add:\n  actions.taunt.do: |\n    pick n in 1..2 at random\n    if n == 1: ask my.next to wait",
    ],
    ids=["always-asked", "revealed", "said", "own-hand-and-a-pile's-size", "open-chance"],
)
def test_what_may_be_known_is_no_leak(write, changes):
    assert checked(variant(write, DUEL, changes))["secrets-kept"].verdict == "proved"


def test_a_leak_needs_both_states_to_be_reachable(write):
    """Shuffling the hidden cards would change the legal moves, but play deals only one way."""
    changes = """
    replace: {phases.dealing: {by: players, do: move my.number to my.hand}}
    add: {actions.taunt.require.weak: my.next.hand has 1}
    """
    assert checked(variant(write, DUEL, changes))["secrets-kept"].verdict == "proved"


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ("add: {actions.taunt.require.weak: my.next.hand.value < 9}", "secret-in-moves"),
        (
            "add:\n  actions.taunt.do: |\n    if my.next.hand.value < 9: ask my.next to wait",
            "secret-in-asking",
        ),
    ],
)
def test_a_leak_in_a_large_game_is_found_by_changing_one_deal(write, changes, code):
    (finding,) = faults(checked(variant(write, DUEL, changes, top=30), max_states=600))
    assert finding.diagnostic.code == code
    one, other = (reloaded(record) for record in (finding.record, finding.twin))
    assert one.replay() != other.replay()
    assert [a[:4] for a, b in zip(one.moves, other.moves, strict=True) if a != b] == ["deal"]


def test_secrets_are_not_proved_by_sampling_or_from_a_later_position(write):
    assert checked(variant(write, DUEL, top=30), max_states=600)["secrets-kept"].verdict == "unknown"
    game = variant(write, DUEL)
    assert checked(game, start=ribbit.Record(game, ("deal 1", "deal 2")))["secrets-kept"].verdict == "unknown"


def test_static_checks_search_nothing_but_find_a_deal_too_large(write):
    report = check(variant(write, DUEL, held=3), static=True)
    assert not report.efforts and [each.name for each in report.checks] == ["names-used", "flow", "set-up"]
    assert report["set-up"].findings[0].rule == "phases.dealing.do"
    assert check(variant(write, DUEL), static=True)["set-up"].verdict == "unknown"
    assert check(variant(write, RACE), static=True)["set-up"].verdict == "proved"


def test_static_mistakes_come_all_at_once(write):
    changes = """
    replace:
      actions.dash.require.fit: my.enrgy > 0
      actions.walk.do: advance my.runner by me
      goals.tired: tired
    add:
      define.tired: weary
      define.weary: tired
      define.gap(p): lenght - p.spot
    """
    with pytest.raises(ribbit.SpecError) as caught:
        variant(write, RACE, changes)
    found = {(each.code, pointed_at(each.place).split()[0]) for each in caught.value.diagnostics}
    assert found >= {
        ("unknown-name", "enrgy"),
        ("wrong-type", "me"),
        ("circular", "tired"),
        ("unknown-name", "lenght"),
    }


def test_uncalled_rules_may_use_every_kind_of_name(write):
    changes = """
    add:
      define.ahead(p): count(q in players where q.spot > p.spot) + sum(r.energy for r in seats)
      steps.push(p, n): |
        let far be ahead(p) + n + count(runners)
        for q in players by q.spot: advance q.runner by far
        pick k in 1..2 at random
        ask p to walk or dash
        if answer is dash and k == 1 and can walk and phase is turn: do rest(p.next)
      steps.rest(p): finish with arrived
    """
    assert [each.rule for each in checked(variant(write, RACE, changes)).findings] == ["steps.push"]


def test_a_spec_that_is_unusable_with_more_players_says_so(write):
    game = variant(write, RACE, "add: {seats.colour: [red, blue]}")
    with pytest.raises(ribbit.SpecError, match="With 3 players"):
        check(game, all_players=True, static=True)


def test_a_record_pastes_into_the_spec_as_an_example_that_holds(write):
    game = variant(write, RACE, length=30)
    record = checked(game)["endings.arrived"].record
    text = as_example(record, "no", ["player(1).spot in [29, 30]"])
    assert yaml.safe_load(text)["examples"]["no"]["options"] == {"length": 30}
    pasted = ribbit.load(write(RACE[: RACE.index("examples:")] + text, "pasted.yaml"))
    assert [(each.name, each.problems) for each in run_examples(pasted)] == [("no", ())]


def test_work_is_abandoned_cleanly_whenever_its_time_runs_out():
    def spin():
        while True:
            pass

    assert not any(done_within(seconds * 1e-5, spin) for seconds in range(20))
    assert done_within(60, lambda: None)
    for seconds in range(300):  # it may run out as the work begins or ends
        done_within(seconds * 1e-6, lambda: None)


@pytest.mark.slow
def test_a_timeout_cuts_off_a_step_that_would_take_hours(write):
    slow = "while x < 1: set y to sum(count(j in 0..900 where (i * j + y) mod 7 == x) for i in 0..900)"
    game = ribbit.load(write(tiny.doing(slow, "counters: {x: {range: 0..9}, y: {range: 0..999999}}")))
    assert ribbit.check(game, timeout=0.1, engine="python")["no-endless-loop"].verdict == "unknown"


def test_a_game_with_too_many_joint_moves_to_search_is_sampled(write):
    text = tiny.spec("""
        players: 4
        actions: {call: {choose: n in 1..200}}
        phases: {all: {together: players, actions: [call], then: finish with over}}
        flow: [all]
    """)
    report = ribbit.check(ribbit.load(write(text)), max_states=10, engine="python")
    assert report.ok and report["endings.over"].verdict == "proved"
