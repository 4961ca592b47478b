"""`check` and `reach` with their provers, and with the reference interpreter's second opinion."""

import contextlib

import psutil
import pytest

import ribbit
from checks.toys import faults
from proofs.test_prover import DRAW, RARE_DEAL, toy
from ribbit.checks.budget import Means
from ribbit.checks.check import check_fully
from ribbit.checks.proving import Proving
from ribbit.proofs.problem import Case
from ribbit.reference.play import Play

SAFETY = ["no-dead-end", "no-endless-loop", "no-breakdown", "clear-winner", "secrets-kept"]
# The clock is never reached: searching is counted, and the provers finish.
UNHURRIED = {"timeout": 600, "max_states": 200, "engine": "python"}


def provers():
    return [each for each in psutil.Process().children() if "ribbit.proofs" in " ".join(each.cmdline())]


def test_a_game_too_large_to_list_is_proved_and_each_verdict_is_told_once_reached():
    game = toy(DRAW + "goals: {hoard: count(hand) == 2}\ninvariants: {few: count(hand) <= 1}")
    told = []
    report = check_fully([game], None, Means(600, 200, engine="python", reached=told.append))
    assert not report.efforts[0].complete
    for name in "no-dead-end", "no-breakdown", "invariants.few", "secrets-kept":
        assert (report[name].verdict, report[name].method) == ("proved", "induction")
    assert (report["always-ends"].verdict, report["can-finish"].method) == ("proved", "ranking")
    assert (report["goals.hoard"].verdict, report["goals.hoard"].method) == ("refuted", "induction")
    assert "endings.done" in {check.name for check in told}
    assert all(check.verdict == report[check.name].verdict for check in told)


def test_without_a_clock_nothing_is_proved_by_induction():
    report = ribbit.check(toy(DRAW), max_states=200, engine="python")
    assert (report["no-breakdown"].verdict, report["no-breakdown"].method) == ("unknown", "sampling")


@pytest.mark.slow
def test_a_fault_that_only_the_solver_finds_is_told_like_any_other():
    (fault,) = faults(ribbit.check(toy(RARE_DEAL), **UNHURRIED))
    assert fault.diagnostic.code == "range" and len(fault.record.moves) == 4 and fault.breaks_on


@pytest.mark.slow
def test_reach_proves_what_cannot_happen_and_finds_what_is_rare():
    never = ribbit.reach(toy(DRAW), "count(used) > 2 * rounds + 1", **UNHURRIED)
    assert (never.verdict, never.method) == ("unreachable", "induction")
    rare = ribbit.reach(toy(RARE_DEAL, **{"0..4": "0..5"}), "run == 5", **UNHURRIED)
    assert rare.verdict == "reachable" and rare.record.replay().evaluate("run") == 5


SQUARES = """
counters: {side: {range: 0..40}, area: {range: 0..1600}, noise: {range: 0..999}}
actions:
  grow:
    choose: n in 0..999
    do: |
      set noise to (noise + n) mod 1000
      add 2 * side + 1 to area
      add 1 to side
phases: {play: {by: players, actions: [grow]}}
flow: [{repeat: [play]}]
endings: {done: {when: side == 40}}
"""


@pytest.mark.slow
def test_where_induction_fails_it_says_why_and_an_invariant_helps():
    check = ribbit.check(toy(SQUARES), **UNHURRIED)["no-breakdown"]
    (note,) = check.findings
    assert check.verdict == "unknown" and not note.fault and note.diagnostic.code == "unproved"
    assert "area == " in note.diagnostic.message and "invariant" in note.diagnostic.fix
    helped = toy(SQUARES + "invariants: {square: area == side * side}")
    assert ribbit.check(helped, **UNHURRIED)["no-breakdown"].verdict == "proved"


def test_abandoning_a_check_ends_its_provers():
    def tell(note):
        if provers():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_fully([toy(DRAW)], None, Means(600, 200, engine="python", tell=tell))
    assert not provers()


@pytest.mark.slow
def test_a_prover_that_outgrows_the_memory_is_ended_and_proves_nothing():
    report = check_fully([ribbit.load("frogger")], None, Means(600, 200, 2_000_000, engine="python"))
    assert report["no-breakdown"].verdict == "unknown"
    assert "too large" in report["no-breakdown"].findings[0].diagnostic.message


def test_a_disagreement_with_the_reference_is_a_fault_in_ribbit_with_no_verdict(monkeypatch):
    game = toy(DRAW, **{"1..40": "1..3"})
    assert ribbit.check(game, max_states=200, engine="python")["no-breakdown"].verdict == "refuted"
    monkeypatch.setattr(Play, "chances", lambda play, real=Play.chances: type(real(play))())
    report = ribbit.check(game, max_states=200, engine="python")
    assert [finding.diagnostic.code for finding in report.findings] == ["ribbit-fault"] and not report.ok
    assert {check.verdict for check in report.checks[1:]} == {"unknown"}
    assert ribbit.reach(game, "count(used) == 1", max_states=200, engine="python").verdict == "unknown"


def test_a_proof_that_a_game_contradicts_is_a_fault_in_ribbit(monkeypatch):
    def ask(proving, proof, problem, wanted):
        proof.ruled_out.update([*problem.cases, Case("ending", 0)])

    monkeypatch.setattr(Proving, "ask", ask)
    report = ribbit.check(toy(DRAW, **{"== 20": "== 2"}), **UNHURRIED)
    assert [finding.diagnostic.code for finding in report.findings] == ["ribbit-fault"]


def test_one_of_ribbit_s_own_limits_refutes_nothing():
    race = """
    tracks: {ring: {shape: ring, spaces: 2}}
    pieces: {runner: {each: player, track: ring, start: 1}}
    actions: {run: {do: advance my.runner by 8}, wait: {}}
    phases: {play: {by: players, actions: [run, wait]}}
    flow: [{repeat: [play]}]
    endings: {ahead: {when: player(1).runner.distance == player(2).runner.distance + 8}}
    """
    report = ribbit.check(toy(race), max_states=2_000, engine="python")
    assert report.ok and report["no-breakdown"].verdict == report["can-finish"].verdict == "unknown"
    assert [finding.diagnostic.code for finding in report["no-breakdown"].findings] == ["too-large"]


def test_a_win_that_is_really_shared_is_noted():
    def notes(winner):
        text = DRAW.replace("1..40", "1..2").replace("rounds == 20}", f"rounds == 1, winner: {winner}}}")
        check = ribbit.check(toy(text), max_states=200, engine="python")["clear-winner"]
        return [finding.diagnostic.code for finding in check.findings]

    assert notes("p in players where p.hand is empty") == ["shared-win"]
    assert notes("p in players where p.number == rounds") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players"),
    [
        ("frogger", 3),
        ("king-frog", 3),
        ("frogger/heron", 2),
        ("king-frog/shuffled-pond", 2),
        ("king-frog/sinking", 3),
    ],
)
def test_a_full_size_game_is_proved(name, players):
    class AllProved(Exception):
        """Or it would go on sampling for traps until the time is up."""

    game = ribbit.load(name, players)
    left = {*SAFETY, *(f"invariants.{each}" for each in game.rules.invariants)}

    def reached(check):
        left.difference_update([check.name] if check.verdict == "proved" else [])
        if not left:
            raise AllProved

    with contextlib.suppress(AllProved):
        for check in check_fully(
            [game], None, Means(600, max_states=200, engine="python", reached=reached)
        ).checks:
            reached(check)
    assert not left
