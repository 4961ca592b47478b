"""What the prover proves, finds and saves, in small games that are far too large to list."""

import json
import textwrap
from dataclasses import replace

import pytest

import ribbit
from proofs.asking import Answers, problem_of
from ribbit.game.game import load_text
from ribbit.game.record import Record
from ribbit.proofs import prover, samples
from ribbit.proofs.circuit import CircuitTooLarge
from ribbit.proofs.facts import NEVER
from ribbit.proofs.induction import Induction
from ribbit.proofs.model import Model
from ribbit.proofs.problem import LOOP, Case

HEAD = "ribbit: 1\ngame: Toy\nplayers: 2\n"

DRAW = """
cards: {gem: {with: {value: 1..40}, start: deck}}
zones: {deck: {seen_by: nobody}, hand: {each: player, seen_by: owner}, used: {seen_by: all}}
counters: {rounds: {range: 0..20}}
actions: {use: {choose: card in my.hand, do: move card to used}}
phases:
  turn: {by: players, do: deal 1 from deck to my.hand, actions: [use]}
  count: {do: add 1 to rounds}
flow: [{repeat: [turn, count]}]
endings: {done: {when: rounds == 20}}
"""

# Five cards of 64 in their order: one deal in 915 million.
RARE_DEAL = """
cards: {gem: {with: {value: 1..64}, start: deck}}
zones: {deck: {seen_by: all}, shown: {seen_by: all}, used: {seen_by: all}}
counters: {run: {range: 0..4}}
phases:
  turn:
    do: |
      repeat 5 times:
        deal 1 from deck to shown
        if shown.value == 60 - 7 * count(used): add 1 to run
        move shown to used
      finish with done
flow: [turn]
endings: {done: {}}
"""

# Each of 300 moves must be the right one of ten, while the tally makes the positions too many to list.
LONG_LOCK = """
counters: {right: {range: 0..299}, tally: {range: 0..999999}}
actions:
  turn:
    choose: n in 0..9
    do: |
      set tally to lowest(tally * 3 + n, 999999) if tally < 300000 else n
      set right to right + 1 if n == right mod 7 else 0
phases: {play: {by: players, actions: [turn]}}
flow: [{repeat: [play]}]
endings: {done: {when: tally == 999999}}
"""

LONG_LOOP = """
counters: {n: {range: 0..900}, total: {range: 0..900}}
actions:
  go:
    choose: k in 0..900
    do: |
      set n to k
      set total to 0
      while n > STOP:
        subtract STEP from n
        add STEP to total
phases: {play: {by: players, actions: [go]}}
flow: [{repeat: [play]}]
endings: {done: {when: total == 77}}
""".replace("STOP", "0")


def toy(text, **edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return load_text(HEAD + textwrap.dedent(text), 2, {})


def kinds(game, cases):
    return {game.automaton.sites[case.which].kind if case.kind == "fault" else case.kind for case in cases}


@pytest.fixture
def blind(monkeypatch):
    """Sampling reports nothing, so what is false must fail in the solver."""
    monkeypatch.setattr(samples.Samples, "_look", lambda *_: None)
    monkeypatch.setattr(prover, "_FIRST_SEARCHES", range(0))


@pytest.fixture(autouse=True)
def _few_samples(monkeypatch):
    monkeypatch.setattr(
        prover, "_ATTEMPTS", tuple(each._replace(steps=each.steps // 8) for each in prover._ATTEMPTS)
    )


def test_a_deck_that_just_lasts_is_proved_to_and_the_game_to_end():
    answers = Answers(problem_of(toy(DRAW), everything=True))
    assert not answers.open and LOOP in answers.ruled_out and Case("leak", 1) in answers.ruled_out
    assert {case.kind for case in answers.found} == {"ending", "mark"}


def test_a_deck_that_is_one_card_short_is_not_proved_to_last(blind):
    game = toy(DRAW, **{"1..40": "1..39"})
    problem = problem_of(game, thorough=False)
    assert kinds(game, set(problem.cases) - Answers(problem).ruled_out) == {"empty"}


SECRET = """
cards: {gem: {with: {value: 1..9}, start: deck}}
zones: {deck: {seen_by: nobody}, aside: {seen_by: nobody}}
counters: {nods: {range: 0..1}}
actions: {nod: {}, wink: {require: {low: WINK}}}
phases:
  hide: {do: deal 1 from deck to aside}
  talk: {by: players, do: ASK, actions: [nod, wink]}
flow: [hide, talk]
endings: {done: {when: phase is talk and count(deck) == 0}}
"""


@pytest.mark.parametrize(
    ("wink", "ask", "leaks"),
    [
        ("count(aside) == 1", "ask me to nod", False),
        ("aside.value < 5", "ask me to nod", True),
        ("count(aside) == 1", '"if aside.value < 5: ask me to nod"', True),
        ("count(aside) == 1", '"if aside.value < 5: ask me to nod\\nelse: set nods to 1 - nods"', True),
    ],
    ids=["kept", "in-moves", "in-asking", "in-asking-or-else"],
)
def test_secrets_are_proved_kept_just_where_the_exact_comparison_agrees(wink, ask, leaks):
    game = toy(SECRET, WINK=wink, ASK=ask)
    problem = replace(problem_of(game, thorough=False), cases=[Case("leak", 0), Case("leak", 1)])
    assert Answers(problem).open == (set(problem.cases) if leaks else set())
    assert (ribbit.check(game, max_states=500, engine="python")["secrets-kept"].verdict == "refuted") == leaks


def breaks(game, steps):
    with pytest.raises(ribbit.RuleFault) as caught:
        Record(game).extended(steps).replay()
    return caught.value.diagnostics[0].code


def test_a_one_in_a_billion_deal_is_found():
    game = toy(RARE_DEAL)
    (steps,) = Answers(problem_of(game)).found.values()
    assert len(steps) == 5 and breaks(game, steps) == "range"


@pytest.mark.slow
def test_a_fault_that_needs_three_hundred_right_moves_is_found():
    game = toy(LONG_LOCK)
    (steps,) = Answers(problem_of(game)).found.values()
    assert len(steps) >= 300 and breaks(game, steps) == "range"


@pytest.mark.slow
def test_a_long_loop_is_cut_and_shown_to_stop(monkeypatch):
    monkeypatch.setattr(prover, "_LATER_SEARCHES", range(0))  # or a failure would take many minutes
    assert not Answers(problem_of(toy(LONG_LOOP, STEP="1"))).open


def test_saved_facts_are_forgotten_if_checking_them_is_given_up(monkeypatch):
    def too_large(_):
        raise CircuitTooLarge

    induction = Induction(Model(problem_of(toy(DRAW)), 2, False), lambda: None)
    monkeypatch.setattr(Induction, "_keeps_all", too_large)
    with pytest.raises(CircuitTooLarge):
        induction.recheck(dict.fromkeys(induction.proved, (NEVER,)))
    assert not any(induction.proved.values())


def test_saved_facts_spare_the_sampling(tmp_path, monkeypatch):
    problem = problem_of(toy(DRAW), folder=tmp_path)
    assert not Answers(problem).open
    monkeypatch.delattr(samples.Samples, "play_up_to")
    assert not Answers(problem).open
    edited = toy(
        DRAW,
        **{
            "counters: {": "counters: {spare: {range: 0..3}, ",
            "count: {do: add 1 to rounds": "count: {then: set spare to 2, do: add 1 to rounds",
        },
    )
    assert not Answers(problem_of(edited, folder=tmp_path)).open


@pytest.mark.parametrize(
    "forged",
    [[["any"]], [["holds", "deck", -1, 3], ["guarantee", 999], ["from", "deck", "x"], ["sum"], []], [7]],
)
def test_saved_facts_are_never_trusted(tmp_path, blind, forged):
    game = toy(DRAW, **{"1..40": "1..39"})
    problem = problem_of(game, folder=tmp_path, thorough=False)
    first = Answers(problem)
    for path in tmp_path.iterdir():
        saved = json.loads(path.read_text())
        facts = {name: [*each, *forged] for name, each in saved["facts"].items()}
        path.write_text(json.dumps({**saved, "facts": facts, "failed": []}))
    assert Answers(problem).ruled_out == first.ruled_out != set(problem.cases)
