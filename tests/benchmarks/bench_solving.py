"""Exact odds beside Storm and an Ur that is written directly in C, and random games beside OpenSpiel."""

import json
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from bench_engines import PEERS, RIBBIT, WORKSHOP, games_a_second, installed, native, require_compiler
from measure import Row, Unavailable, best, output_of, run_command, seconds

from ribbit.engines.interface import Plan
from ribbit.source.library import bundled_games

# Ribbit's game, its title and players, and OpenSpiel's game with the same rules.
SHARED_GAMES = [
    ("pig", "Pig", 2, "pig"),
    ("kuhn-poker", "Kuhn poker", 2, "kuhn_poker"),
    ("leduc-poker", "Leduc poker", 2, "leduc_poker"),
    ("goofspiel", "Goofspiel", 2, "goofspiel"),
    ("four-in-a-row", "Four in a row", 2, "connect_four"),
    ("kalah", "Kalah", 2, "mancala"),
    ("backgammon", "Backgammon", 2, "backgammon"),
    ("ludo", "Ludo", 2, "maedn"),
    ("hearts", "Hearts", 4, "hearts"),
    ("crazy-eights", "Crazy Eights", 5, "crazy_eights"),
]


def odds_command(arguments, status=0):
    """The first call builds what the others find in the cache."""
    require_compiler()
    command = *RIBBIT, "odds", *arguments.split(), "--json"
    run_command(*command, "--timeout", 2, env=installed(), status=None)
    return lambda: run_command(*command, env=installed(), status=status)


def beside(arguments, ran, peer, peer_ran, target, memory=None):
    ratio = peer_ran.seconds / ran.seconds
    figures = f"{seconds(ran.seconds)}, {ran.megabytes:,.0f} MB", f"{peer} {seconds(peer_ran.seconds)}"
    wanted = f"{target:.2g}x" + (f", {memory:,} MB" if memory else "")
    met = ratio >= target and ran.megabytes <= (memory or ran.megabytes)
    return Row(f"`ribbit odds {arguments}`", *figures, f"{ratio:.2f}x", wanted, met)


def storm():
    if not find_spec("stormpy"):
        raise Unavailable("stormpy is not installed")
    random, skilled, peer = best(
        odds_command("pig"),
        odds_command("pig --play best"),
        lambda: run_command(sys.executable, PEERS / "storm.py", PEERS / "pig.prism"),
        most=3,
    )
    assert abs(json.loads(random.printed)["seats"][0] - json.loads(peer.printed)["starter"]) < 1e-5
    yield beside("pig", random, "Storm", peer, 3)
    yield beside("pig --play best", skilled, "Storm", peer, 1.5)


def _ur(pieces, target, memory, most):
    program, arguments = Path(WORKSHOP.name, "ur"), f"ur --set pieces={pieces} --play best"
    output_of("cc", "-O2", "-o", program, PEERS / "ur.c")
    ours, peer = best(odds_command(arguments), lambda: run_command(program, pieces), most=most)
    assert abs(json.loads(ours.printed)["seats"][0] - json.loads(peer.printed)["starter"]) < 1e-8
    yield beside(arguments, ours, "ur.c", peer, target, memory)


def ur_three():
    return _ur(3, 1 / 3, None, most=3)


def ur_four():
    return _ur(4, 1 / 2, 3000, most=1)


def second_wind():
    arguments = "king-frog --variant second-wind --play best"
    ran = odds_command(arguments)()
    gap = max(json.loads(ran.printed)["best"]["gaps"])
    figure, met = f"{seconds(ran.seconds)}, gap {gap:.6f}", ran.seconds <= 60 and gap < 1e-4
    yield Row(f"`ribbit odds {arguments}`", figure, target="60 s, gap 0.0001", met=met)


def too_large():
    (ran,) = best(odds_command("frogger", status=3), most=3)
    figure, met = (
        f"{seconds(ran.seconds)}, {ran.megabytes:,.0f} MB",
        ran.seconds <= 3 and ran.megabytes <= 300,
    )
    yield Row("`ribbit odds frogger`, to say that it is too large", figure, target="3 s, 300 MB", met=met)


def _pace(play):
    """CPU seconds for a game, from a run that is long enough to time."""
    count = 8
    while True:
        began = time.process_time()
        play(count)
        if (taken := time.process_time() - began) > 0.25:
            return taken / count
        count *= 3


def openspiel():
    try:
        import pyspiel
    except ImportError:
        raise Unavailable("open-spiel is not installed") from None
    for name, title, players, theirs in SHARED_GAMES:
        if name not in bundled_games():
            continue
        engine, peer_game = native(name, players), pyspiel.load_game(theirs)
        assert peer_game.num_players() == players
        bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(players)]

        def own_games(count, engine=engine):
            assert engine.playouts(Plan(max_steps=1_000_000), range(count), threads=1).finished == count

        def peer_games(count, game=peer_game, bots=bots):
            for seed in range(count):
                pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

        own_games(1)
        ours, peer = best(lambda: _pace(own_games), lambda: _pace(peer_games))
        target = 5 if name == "pig" else 3
        yield games_a_second(f"{title}, random games, one thread", ours, "OpenSpiel", peer, target)


BENCHMARKS = [storm, ur_three, ur_four, second_wind, too_large, openspiel]
