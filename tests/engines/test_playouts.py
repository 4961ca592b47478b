import pickle
import signal
from dataclasses import replace

import pytest

from engines import toys
from engines.agreement import ENGINES, counts
from engines.toys import X, Y, equals, read, whether
from ribbit.automaton import build as b
from ribbit.automaton.machine import Routine
from ribbit.automaton.statements import Fail, If, Return
from ribbit.engines import jobs
from ribbit.engines.choose import choose_engine
from ribbit.engines.interface import CUT_OFF_KEPT, Plan, Policy, Sighting, Stop, Tally, Watch
from ribbit.engines.rng import Rng

RIGHT, UP = ((0,),), ((1,),)


@pytest.fixture(params=ENGINES)
def engine(request):
    return lambda automaton: choose_engine(automaton, request.param)


def test_the_generator_is_splitmix64():
    rng = Rng(0, 0)
    rng._state = 0
    assert [rng.next(), rng.next()] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_random_games_come_out_at_their_odds(engine):
    tally = engine(toys.duel()).playouts(Plan(seed=1, scores=True), range(4000))
    assert tally.games == tally.finished == tally.lengths.total() == tally.marks[toys.SET_UP] == 4000
    assert tally.wins(0) + tally.wins(1) == 4000
    assert float(tally.wins(0)) / 4000 == pytest.approx(7 / 22, abs=0.02)
    assert (
        tally.moves == tally.marks[toys.TURN] == sum(moves * games for moves, games in tally.lengths.items())
    )
    assert tally.moves / 4000 == pytest.approx(12 / 11, abs=0.02)
    assert tally.steps == sum(steps * games for steps, games in tally.step_lengths.items()) > tally.moves
    assert (tally.decisions, tally.forced) == (2 * tally.moves, 0)
    assert tally.score_sums[0] / 4000 == pytest.approx(-0.5, abs=0.03)
    assert tally.score_squares[0] == -tally.score_sums[0]


def test_a_game_is_the_same_however_games_are_shared_out(engine):
    player = engine(toys.duel())
    plan = Plan(seed=-3, scores=True, max_steps=2, watches=[Watch(whether(equals(read(Y), 2)))])
    whole = player.playouts(plan, range(2000), threads=1)
    parts = Tally()
    for games in (range(700, 2000), range(1), range(1, 700)):
        parts.add(pickle.loads(pickle.dumps(player.playouts(plan, games, threads=3))))
    assert counts(parts) == counts(whole) != counts(player.playouts(replace(plan, seed=4), range(2000)))
    assert whole.cut_off > len(whole.cut_off_games) == CUT_OFF_KEPT
    assert whole.games == whole.finished + whole.cut_off


def test_forced_moves_and_start_states(engine):
    player, plan = engine(toys.grid(5)), Plan(starts=[(0, 0, 5, 2), (0, 0, 4, 5)])
    tally = player.playouts(plan, range(4))
    assert (tally.lengths, tally.forced, tally.marks[toys.SET_UP]) == ({3: 2, 1: 2}, 8, 0)
    assert tally.endings == {0: Sighting(1, 1)}
    assert (player.trail(plan, 3).origin, player.trail(plan, 3).steps) == (1, (RIGHT,))


def test_what_breaks_can_be_played_again(engine):
    player = engine(toys.traps())
    plan = Plan(seed=2)
    tally = player.playouts(plan, range(20))
    assert tally.broken == 20 - tally.finished
    sightings = [*tally.faults.values(), *tally.dead_ends.values()]
    doors = {player.trail(plan, each.game, each.step).steps for each in sightings}
    assert doors == {(((0, door),),) for door in range(1, 8)}
    assert set(tally.dead_ends) == {2, 3}


def test_a_score_that_fails_is_a_fault(engine):
    automaton = replace(toys.grid(5), score=Routine([Fail(toys.ROUTINE)]))
    tally = engine(automaton).playouts(Plan(scores=True), range(3))
    assert (tally.broken, tally.finished, tally.faults) == (3, 0, {toys.ROUTINE: Sighting(10, 0)})


def test_a_watch_can_end_the_games(engine):
    player = engine(toys.grid(5))
    brittle = Routine(
        [If(equals(read(Y), 1), [Fail(toys.ROUTINE)]), Return(equals(b.sub(read(X), read(Y)), 5))]
    )
    plan = Plan(watches=[Watch(brittle, stop=True)])
    tally = player.playouts(plan, range(2**62))
    (seen,) = tally.watched
    assert (tally.stop, seen.found) == (Stop.FOUND, Sighting(5, tally.games - 1))
    assert player.trail(plan, seen.found.game).steps == (RIGHT,) * 5
    assert (seen.failed.step, seen.site) == (1, toys.ROUTINE)


def test_a_guide_steers(engine):
    player, height = engine(toys.grid(5)), Routine([Return(read(Y))])
    assert player.trail(Plan(policy=Policy(height, noise=0)), 0).steps == (UP,) * 5 + (RIGHT,) * 5
    assert player.trail(Plan(policy=Policy(height, 0, minimise=True)), 0).steps == (RIGHT,) * 5 + (UP,) * 5
    assert player.trail(Plan(policy=Policy(verb_weights=(2**31 - 1, 1))), 0, 5).steps == (RIGHT,) * 5
    assert len({player.trail(Plan(policy=Policy(height, noise=0.5)), game).steps for game in range(9)}) > 1


def test_a_guided_seat_takes_a_win(engine):
    automaton = toys.duel()
    tally = engine(automaton).playouts(Plan(policy=Policy(automaton.score, 0, minimise=True)), range(50))
    assert tally.wins(1) == 50  # seat 1 improves last, and can always name more


def test_a_guide_can_steer_chance(engine):
    policy = Policy(whether(b.is_empty(b.load(1, b.ZERO, 0, 1, True))), noise=0, steer_chance=True)
    tally = engine(toys.duel()).playouts(Plan(policy=policy, starts=[(1, 0, 0, 0)], max_steps=1), range(50))
    assert tally.cut_off == 50


def test_samples_lie_on_their_games(engine):
    player = engine(toys.grid(5))
    samples = list(player.sample(Plan(), range(3, 5), every=4))
    assert [tuple(where) for where, _ in samples] == [(step, game) for game in (3, 4) for step in (4, 8, 10)]
    assert all(player.trail(Plan(), where.game, where.step).end == state for where, state in samples)


def test_time_and_ctrl_c_keep_whole_games(engine, monkeypatch):
    monkeypatch.setattr(jobs, "REPORT_EVERY", 0.001)
    player = engine(toys.grid(5))
    assert player.playouts(Plan(), range(2**62), timeout=0.01).stop is Stop.TIME

    presses = [signal.SIGINT]  # a second would stop it without a result

    def progress(report):
        if report.games and presses:
            signal.raise_signal(presses.pop())

    tally = player.playouts(Plan(), range(2**62), progress=progress)
    assert tally.stop is Stop.INTERRUPTED
    assert tally.marks[toys.TURN] == tally.steps == 10 * tally.games > 0


@pytest.mark.parametrize(
    ("plan", "games"),
    [
        (Plan(), range(0, 9, 2)),
        (Plan(), range(-1, 2)),
        (Plan(starts=[]), range(1)),
        (Plan(policy=Policy(verb_weights=(1,))), range(1)),
        (Plan(policy=Policy(verb_weights=(1, 0))), range(1)),
    ],
)
def test_an_unusable_plan_is_refused(engine, plan, games):
    with pytest.raises(ValueError, match=r"\w"):
        engine(toys.grid(5)).playouts(plan, games)
