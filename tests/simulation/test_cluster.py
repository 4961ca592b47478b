"""On a Dask cluster that the test starts, on the loopback address only."""

import json
import signal
import socket
import subprocess
import sys
import time

import pytest

import ribbit
from bots.puzzles import NIM, needs_compiler
from ribbit.bots import seat_bots
from ribbit.game.study import Study
from ribbit.simulation import cluster, simulate
from ribbit.simulation.cluster import Parcel
from ribbit.simulation.series import Series
from ribbit.source.library import bundled_games, bundled_variants

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")


def start(workers, processes=False):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def address():
    with start(2) as running:
        yield running.scheduler_address


@pytest.mark.parametrize("bots", ["random", ["search", lambda view, rng: rng.choice(view.moves())]])
def test_a_cluster_gives_the_same_result_without_the_spec_s_files(write, address, bots):
    path = write(NIM)
    game = ribbit.load(path, options={"sticks": 6})
    path.unlink()
    settings = {"bots": bots, "seed": 5, "engine": "python", "threads": 1}
    assert simulate(game, 20, cluster=address, **settings) == simulate(game, 20, **settings)


@pytest.mark.parametrize("bots", ["action", "greedy"])
def test_measures_and_a_record_travel_to_a_cluster(address, bots):
    game = ribbit.load("pig", options={"goal": 8})
    settings = {"bots": bots, "seed": 5, "engine": "python", "threads": 1, "each_game": True}
    settings |= {"measures": ["largest: total"], "start": ribbit.Record(game, ["roll", "roll 3"])}
    found = simulate(game, 20, cluster=address, **settings)
    assert found == simulate(game, 20, **settings)
    assert (len(found.move_values), len(found.played), found.measures["largest: total"].mean >= 3) == (
        2,
        20,
        True,
    )


def test_a_worker_with_another_version_is_named(write, address, monkeypatch):
    monkeypatch.setattr(distributed.Client, "run", lambda *_, **__: {"tcp://worker": "0.1"})
    with pytest.raises(ribbit.SpecError, match=r"worker has Ribbit 0\.1"):
        simulate(ribbit.load(write(NIM)), 5, cluster=address)


def test_a_cluster_that_cannot_be_used_is_explained(write, monkeypatch):
    game = ribbit.load(write(NIM))
    with start(0) as idle, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for where, patience, words in [
            (idle.scheduler_address, 2, "has no workers"),
            (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", 0.1, "No Dask scheduler answers"),
            (" ", 0.1, "address is empty"),
        ]:
            monkeypatch.setattr(cluster, "PATIENCE", patience)
            with pytest.raises(ribbit.SpecError, match=words):
                simulate(game, 5, cluster=where)


def cut_short(write, running, mishap):
    """Play until some games are in, let the mishap happen, and check what comes back."""
    game, pending = ribbit.load(write(NIM)), [mishap]
    settings = {"seed": 5, "engine": "python"}

    def progress(done):
        if done and pending:
            pending.pop()()

    found = simulate(game, 10**12, cluster=running.scheduler_address, progress=progress, **settings)
    assert found.interrupted and found.games
    assert found.lengths == simulate(game, found.games, **settings).lengths
    return found.lost.message


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 3)
    monkeypatch.setattr(cluster, "_BATCH_SECONDS", 0.01)


@pytest.mark.slow
def test_losing_every_worker_gives_the_games_so_far(write, impatient):
    with start(1) as running:
        assert "no workers" in cut_short(write, running, lambda: running.scale(0))


def test_a_late_worker_with_another_version_plays_no_game(write, impatient, monkeypatch):
    with start(1) as running:
        message = cut_short(write, running, lambda: monkeypatch.setattr(cluster, "version", lambda _: "0.1"))
    assert "worker has Ribbit 0.1" in message


COMMAND = """
import sys
from ribbit.cli import main
from ribbit.simulation import cluster, workers
cluster.PATIENCE = 8
add = workers.Tally.add
workers.Tally.add = lambda *tallies: (add(*tallies), open("playing", "w").close())
main()
"""
SCHEDULER = """
import distributed, time
running = distributed.LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", host="127.0.0.1",
    dashboard_address=None, scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
)
print(running.scheduler_address, flush=True)
time.sleep(300)
"""


@pytest.mark.slow
@pytest.mark.parametrize("how", ["SIGTERM", "SIGSTOP"])
def test_losing_the_scheduler_gives_the_games_so_far(write, tmp_path, how):
    if not hasattr(signal, how):
        pytest.skip(f"this system has no {how}")
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, "-c", SCHEDULER], **piped) as scheduler:
        line = ["simulate", write(NIM), "--games", str(10**12), "--engine", "python", "--json", "--cluster"]
        address = scheduler.stdout.readline().strip()
        with subprocess.Popen([sys.executable, "-c", COMMAND, *line, address], **piped) as command:
            try:
                while not (tmp_path / "playing").exists() and command.poll() is None:
                    time.sleep(0.05)
                scheduler.send_signal(getattr(signal, how))
                out, err = command.communicate(timeout=90)
            finally:
                scheduler.kill()
                command.kill()
    data = json.loads(out)
    assert (command.returncode, data["interrupted"], data["lost"]["code"]) == (2, True, "no-cluster")
    assert data["games"] > 0
    assert err.startswith("error[no-cluster]: The cluster's scheduler") and "Traceback" not in err


def test_a_missing_extra_is_explained(write, address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ribbit.SpecError, match=r"\.\[cluster\]"):
        simulate(ribbit.load(write(NIM)), 5, cluster=address)


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_games())
def test_every_game_and_variant_travels_unchanged(name):
    for variants in [(), *([variant] for variant in bundled_variants(name))]:
        game = ribbit.load(name, variants=variants)
        series = Series(Study(game), seat_bots("random", game), 1, 200, "python")
        here, there = series.play(range(5)), Parcel.of(series).play(range(5))
        assert (here.marks, here.outcomes) == (there.marks, there.outcomes)


@needs_compiler
@pytest.mark.slow
def test_workers_in_processes_of_their_own_compile_and_agree():
    game = ribbit.load("king-frog", variants=["cancel"], options={"top_card": 3})
    with start(2, processes=True) as running:
        for bots, games in (("random", 100_000), (["search:100", "perfect"], 20)):
            settings = {"bots": bots, "seed": 1, "max_moves": 100}
            there = simulate(game, games, cluster=running.scheduler_address, **settings)
            assert there == simulate(game, games, **settings) and there.engine == "native"
