"""However the games are shared out, the result is the same."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
import tracemalloc
from concurrent.futures import Future

import psutil
import pytest

import ribbit
from bots.puzzles import NIM, SHELLS, needs_compiler
from ribbit.engines.interface import Tally
from ribbit.simulation import simulate
from ribbit.simulation.workers import Workers, play_in_batches

forks = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")

PRELUDE = """
import itertools, os, sys, time, ribbit
from ribbit.simulation import simulate
game = ribbit.load(sys.argv[1])
"""


@contextlib.contextmanager
def running(script, spec):
    """In a process of its own, since one that has threads, as pytest may, is never forked."""
    command = [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(script), spec]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("bots", ["random", {1: "search:10"}])
def test_a_seed_repeats_on_any_number_of_threads(write, monkeypatch, bots):
    monkeypatch.setattr("ribbit.simulation.workers._may_fork", lambda: False)
    game = ribbit.load(write(SHELLS))
    one, three, other = (
        simulate(game, 100, bots=bots, seed=seed, threads=threads, engine="python")
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert one == three and one.rule_use != other.rule_use


@needs_compiler
@pytest.mark.parametrize(("bots", "games"), [("random", 200), ("search:10", 3)])
def test_a_seed_repeats_on_either_engine(bots, games):
    game = ribbit.load("king-frog", 3)
    python, native = (simulate(game, games, bots=bots, seed=1, engine=name) for name in ("python", "native"))
    assert python == native and (python.engine, native.engine) == ("python", "native")


def test_a_drawn_seed_is_reported(write):
    game = ribbit.load(write(NIM))
    found = simulate(game, 50, engine="python")
    assert found == simulate(game, 50, seed=found.seed, engine="python")


@forks
def test_forked_workers_agree_and_pass_errors_on(write):
    script = """
        parent, bots = os.getpid(), [lambda view, rng: rng.choice(view.moves()), "search:10"]
        print(simulate(game, 60, bots=bots, seed=1, threads=1, engine="python")
              == simulate(game, 60, bots=bots, seed=1, threads=3, engine="python"))
        for bot in (lambda view, rng: os.getpid() != parent, lambda view, rng: os._exit(1)):
            try:
                simulate(game, 60, bots=bot, threads=2)
            except ribbit.RibbitError as error:
                print(error.diagnostics[0].message)
        """
    with running(script, write(NIM)) as process:
        out, err = process.communicate(timeout=120)
    same, illegal, lost = out.splitlines()
    assert same == "True" and "seat 1 chose `True`" in illegal and "worker stopped" in lost and not err


@forks
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_an_interrupted_run_even_if_its_bot_hangs(write, ending):
    script = """
        calls = itertools.count()
        def bot(view, rng):
            if next(calls) == 500:
                time.sleep(600)
            return view.moves()[0]
        found = simulate(game, 10**12, bots=bot, threads=2, progress=lambda done: done and print("going"))
        print(found.interrupted, found.games > 0, found.seats)
        """
    with running(script, write(NIM)) as process:
        assert process.stdout.readline() == "going\n"
        workers = psutil.Process(process.pid).children()
        (os.killpg if ending is signal.SIGINT else os.kill)(process.pid, ending)
        out, err = process.communicate(timeout=120)  # the workers hold these pipes open while they live
    assert len(workers) == 2 and not err
    assert ending is signal.SIGKILL or out.splitlines()[-1] == "True True (0.0, 1.0)"


def test_each_game_is_played_once_in_memory_that_does_not_grow():
    def peak(games):
        handed_out = 0

        def submit(batch):
            nonlocal handed_out
            assert batch.start == handed_out
            handed_out, future = batch.stop, Future()
            future.set_result(Tally(games=len(batch), seconds=len(batch) / 10, cut_off_games=list(batch)))
            return future

        tracemalloc.start()
        try:
            play_in_batches(Workers(2, submit, 1.0), games, None, total := Tally())
            assert total.games == handed_out == games
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20_003) < 2 * peak(503)


def test_a_bot_s_own_error_reaches_the_caller(write):
    with pytest.raises(ZeroDivisionError):
        simulate(ribbit.load(write(NIM)), 5, bots=lambda view, rng: 1 / 0, threads=1)


@pytest.mark.parametrize(
    "wrong", [{"games": 0}, {"games": 1.5}, {"max_moves": -1}, {"threads": 0}, {"seed": "x"}, {"engine": "c"}]
)
def test_bad_arguments_are_refused(write, wrong):
    with pytest.raises(ribbit.SpecError):
        simulate(ribbit.load(write(NIM)), **wrong)


def test_a_name_in_place_of_a_game_is_refused():
    with pytest.raises(ribbit.SpecError, match=r"ribbit\.load"):
        simulate("pig")
