"""Each pass does its work where it may, and holds back where that would change the game."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import ribbit
from ribbit.automaton.statements import Assign, ForEach, Pause, walk
from ribbit.compiler.passes import PASSES
from ribbit.game.game import load_text
from tiny import doing, play, spec

RING = """
tracks: {loop: {shape: ring, spaces: 4}}
pieces: {car: {each: player, track: loop, start: 1}}
dice: {d: {sides: 2}}
counters: {n: {range: -99..99}}
"""


def without(game, name):
    return game.with_passes(PASSES.keys() - {name})


def count(game, kind):
    code = [*game.automaton.blocks, *(point.offers for point in game.automaton.points)]
    return sum(isinstance(statement, kind) for body in code for statement in walk(body))


def graph(game):
    return game.graph(max_states=300, engine="python")


def race(steps, more=""):
    return load_text(doing(f"advance my.car by 1\n{steps}", RING + more))


@pytest.mark.parametrize(
    "steps",
    [
        "",
        "if my.car.distance > my.next.car.distance: set n to 1",
        "set n to my.car.distance - highest(p.car.distance for p in players)",
        "set n to my.car.distance mod 2",
        "let gap be my.car.distance - my.next.car.distance\nroll d\nset n to gap",
        "let before be my.car.distance\nroll d\nset n to my.car.distance - before",
    ],
)
def test_a_race_whose_distances_are_only_compared_is_finite(steps):
    game = race(steps)
    assert graph(game).complete and not graph(without(game, "normalise-rings")).complete


@pytest.mark.parametrize(
    "steps",
    [
        "if my.car.distance > 99: set n to 1",
        "if my.car.distance mod 3 == 0: set n to 1",
        "if 2 * my.car.distance > my.next.car.distance: set n to 1",
        'say "{my.car.distance}"',
        "let far be 0\nset far to my.car.distance\nif far > 99: set n to 1",
    ],
)
def test_laps_that_a_rule_can_tell_are_kept(steps):
    assert (
        play(race(steps), *["go"] * 10).position.laps
        == play(race(steps).with_passes([]), *["go"] * 10).position.laps
    )
    assert set(play(race(steps), *["go"] * 10).position.laps.values()) == {1}


def test_a_gap_that_does_not_fit_asks_for_laps():
    game = race(
        "if me is player(1): advance my.car by 40\nif my.car.distance > my.next.car.distance: set n to 1"
    )
    with pytest.raises(ribbit.RuleFault, match="how many `laps`") as raised:
        play(game, "go", "go", "go")
    assert raised.value.diagnostics[0].code == "too-large"


def test_a_question_is_a_reader():
    game = race("roll d", "progress: my.car.distance")
    moves = ["go", "roll 2"] * 10
    forgetful = play(game, *moves)
    assert forgetful.position.dice == {"d": 0} and set(forgetful.position.laps.values()) == {0}
    asked = game.asking(["d", "player(1).car.distance"])
    assert [play(asked, *moves).answer(question) for question in asked.questions] == [2, 5]
    assert asked.automaton.slots[0] == game.automaton.slots[0] and asked != game and not game.questions
    assert pickle.loads(pickle.dumps(asked)) == asked


def test_evaluate_recovers_what_a_state_forgets():
    state = play(race("roll d"), *["go", "roll 2"] * 10)
    assert (state.evaluate("d"), state.evaluate("my.car.distance", 1)) == (2, 5)


@pytest.mark.parametrize(
    ("reader", "states"),
    [("", 4), ("invariants: {low: d < 2}", 10), ("score: d", 4), ("goals: {two: d == 2}", 10)],
)
def test_a_die_is_kept_just_where_something_reads_it(reader, states):
    assert graph(load_text(doing("roll d", "dice: {d: {sides: 2}}\n" + reader))).states == states


@pytest.mark.parametrize(("when", "dropped"), [("n == 2", True), ("n == 2 and phase is rest", False)])
def test_endings_are_judged_again_only_if_they_could_have_changed(when, dropped):
    game = load_text(
        spec(f"""
        counters: {{n: {{range: 0..9}}, m: {{range: 0..1}}}}
        phases:
          turn: {{by: players, actions: [wait], then: add 1 to n}}
          rest: {{do: set m to 1 - m}}
        flow: [{{repeat: [turn, rest]}}]
        endings: {{over: {{when: {when}}}}}
        """)
    )
    assert count(without(game, "drop-ending-checks"), Pause) - count(game, Pause) == dropped
    assert play(game, *["wait"] * 4).outcome


@pytest.mark.parametrize(
    "choice",
    [
        "c in deck where c.v > n",
        "c in deck where c.v > 1 and c.v < n and n != 3",
        "c in deck with highest c.v",
        "c in deck where c.v > best.v",
    ],
)
def test_a_loop_over_fixed_facts_becomes_a_table(choice):
    game = load_text(
        spec(f"""
        cards: {{k: {{with: {{v: 1..5}}, start: deck}}, j: {{table: {{two: {{v: 5}}}}}}}}
        zones: {{deck: {{}}}}
        counters: {{n: {{range: 0..9, start: 4}}}}
        markers: {{best: {{holds: card, start: first k}}}}
        actions: {{wait: {{choose: {choice}}}}}
        """)
    )
    plain = without(game, "tabulate")
    assert (count(game, ForEach), count(plain, ForEach)) == (1, 2)
    assert game.initial_state().moves() == plain.initial_state().moves() != []


def test_folding_drops_what_nothing_reads():
    game = load_text(doing("let unused be n * n\nset n to 1", "counters: {n: {range: 0..9}}"))
    assert count(game, Assign) < count(without(game, "fold"), Assign)


def test_an_unknown_pass_is_named():
    with pytest.raises(ribbit.SpecError, match="Did you mean 'fold'"):
        load_text(spec()).with_passes(["folt"])


@pytest.mark.parametrize("name", ["frogger", "ur"])
def test_a_position_goes_into_slots_and_comes_back(name):
    game, rng = ribbit.load(name), random.Random(1)
    state, storage = game.initial_state(), game.program.storage
    for _ in range(80):
        state = state.apply(rng.choice(state.moves() or [move for move, _ in state.chances()]))
        blank = [*state.slots[:2], *[0] * (len(storage.slots) - 2), *state.slots[len(storage.slots) :]]
        assert storage.encode(state.position, blank) == state.slots


def test_threads_can_share_a_game_and_leave_it_as_it_was():
    game = load_text(
        spec("""
        counters: {n: {range: 0..9}}
        actions: {wait: {choose: k in 1..9, require: {low: k <= n, even: k mod 2 == 0}}}
        """)
    )
    sites = list(game.automaton.sites)

    def refused(k):
        with pytest.raises(ribbit.IllegalMove) as raised:
            game.initial_state().apply(f"wait {k}")
        return (
            f"k is {k} and n is 0" in str(raised.value)
            and game.initial_state().evaluate(f"{k} / (n + 1)") == k
        )

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(refused, [*range(1, 10)] * 10))
    assert game.automaton.sites == sites
