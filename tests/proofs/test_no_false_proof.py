"""The prover against complete searches, real steps and the reference interpreter."""

import sys
from collections import Counter
from dataclasses import replace

import pytest

import ribbit
from crosscheck import specs
from proofs.asking import Answers, problem_of
from proofs.trial import hold_the_guarantees, hold_to_real_steps, hold_to_the_search
from ribbit.compiler.guarantees import described
from ribbit.engines.interface import Plan
from ribbit.game.game import load_text
from ribbit.proofs import induction, prover
from ribbit.proofs.problem import LOOP, Case
from ribbit.source.library import bundled_games


@pytest.fixture(autouse=True)
def _deep_enough():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield
    sys.setrecursionlimit(before)


def held(seeds):
    tally = Counter()
    for spec, game in specs.games(seeds):
        hold_to_the_search(spec, game, tally)
        hold_to_real_steps(game, tally)
    return tally


def test_no_proof_contradicts_a_complete_search():
    tally = held([2])
    assert tally["proved"] and tally["reachable"] and tally["steps"]


@pytest.mark.slow
def test_no_proof_contradicts_a_complete_search_in_more_games():
    tally = held(range(3, 18))
    assert tally["proved"] > 10 * tally["true but unproved"]


@pytest.mark.slow
def test_the_trial_catches_a_prover_that_trusts_its_guesses(monkeypatch):
    monkeypatch.setattr(induction.Induction, "_keeps", lambda *_: [])
    with pytest.raises(AssertionError, match="false proofs"):
        held(range(1, 30))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "variants"), [("frogger", ["crocodiles"]), ("king-frog", ["second-wind"])])
def test_the_circuit_steps_as_a_full_size_game_does(name, variants):
    tally = Counter()
    hold_to_real_steps(ribbit.load(name, 2, variants), tally, length=60, every=4)
    assert tally["steps"] >= 2


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_the_guarantees_hold_in_play(name):
    game = ribbit.load(name)
    visited = game.engine("python").sample(Plan(max_steps=200), range(2), 3)
    hold_the_guarantees(described(game.program), (state for _, state in visited))


COUNTDOWN = """
ribbit: 1
game: Countdown
players: 1
counters: {left: {range: 0..5000, start: 5000}}
actions: {go: {do: subtract 1 from left}}
phases: {turn: {by: players, actions: [go]}}
flow: [{repeat: [turn]}]
endings: {never: {when: left > 5000}}
"""


def test_a_value_that_does_not_fit_its_slot_stops_every_proof(monkeypatch):
    monkeypatch.setattr(prover, "_FIRST_SEARCHES", range(0))
    problem = problem_of(load_text(COUNTDOWN, 1, {}), thorough=False)
    assert Answers(problem).ruled_out
    slots = [replace(slot, low=1) if slot.name == "left" else slot for slot in problem.automaton.slots]
    automaton = replace(problem.automaton, slots=slots)
    assert not Answers(replace(problem, automaton=automaton)).ruled_out


def test_a_ranking_reads_where_play_is_alike_on_both_sides_of_a_loop_s_head():
    spec = """
ribbit: 1
game: Waiting
players: 1
counters: {pot: {range: 0..10}}
actions: {wait: {}, fill: {do: set pot to 1}}
phases: {turn: {when: pot == 0, by: players, actions: [wait]}}
flow: [{repeat: [{repeat: [turn]}]}]
endings: {done: {}}
progress: 1 if ending is nothing else 0
"""
    assert LOOP not in Answers(problem_of(load_text(spec, 1, {}), everything=True)).ruled_out


@pytest.mark.parametrize(
    ("action", "kept"),
    [
        ("{choose: n in 0..1, do: set my.purse to n}", False),
        ('{do: "roll coin\\nset my.purse to coin"}', False),
        ("{choose: n in 0..1, secret: true, do: set my.purse to n}", True),
        ('{do: "pick n in 0..1 at random\\nset my.purse to n"}', True),
        ('{choose: n in 0..1, do: "set my.purse to n\\nset pot to n"}', True),
    ],
)
@pytest.mark.parametrize("turns", ["by", "together"])
def test_a_secret_that_is_overheard_is_not_proved_kept(action, kept, turns):
    spec = f"""
ribbit: 1
game: Purses
players: 2
dice: {{coin: {{sides: 2}}}}
counters: {{purse: {{each: player, range: 0..2, seen_by: owner}}, pot: {{range: 0..2}}}}
actions: {{fill: {action}}}
phases: {{turn: {{{turns}: players, actions: [fill]}}}}
flow: [{{repeat: [turn]}}]
"""
    game = load_text(spec, 2, {})
    searched = ribbit.check(game, max_states=5000, engine="python")["secrets-kept"].verdict
    proved = {Case("leak", 0), Case("leak", 1)} <= Answers(problem_of(game)).ruled_out
    assert (searched == "proved") == kept
    assert proved == (kept and not (turns == "together" and "pot" in action))  # one `pot` covers the other
