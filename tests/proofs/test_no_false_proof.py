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
