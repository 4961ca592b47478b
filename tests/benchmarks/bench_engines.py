"""The engines beside Spin and a King Frog that is written directly in C."""

import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import psutil
from measure import Row, Unavailable, best, output_of, timed

import ribbit
from ribbit.display.console import progress_bar
from ribbit.engines.interface import Budget, Plan, Stop
from ribbit.engines.native.compilers import compilers

PEERS = Path(__file__).parent / "peers"
POSITIONS = {(2, 5): 295_945, (3, 4): 6_025_677}  # by players and top card
RIBBIT = (sys.executable, "-m", "ribbit")
WORKSHOP = tempfile.TemporaryDirectory()


def require_compiler():
    if not compilers():
        raise Unavailable("there is no C compiler")


def native(name, players=None, **options):
    require_compiler()
    return ribbit.load(name, players, options=options).engine("native")


@cache
def direct_program():
    program = Path(WORKSHOP.name, "king_frog")
    output_of("cc", "-O2", "-o", program, PEERS / "king_frog.c")
    return program


def direct_count(players, top_card):
    found = json.loads(output_of(direct_program(), "count", players, top_card))
    assert found["positions"] == POSITIONS[players, top_card]
    return found["seconds"]


def build_spin_model():
    shutil.copy(PEERS / "king_frog.pml", WORKSHOP.name)
    output_of("spin", "-a", "king_frog.pml", cwd=WORKSHOP.name)
    output_of("cc", "-O2", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-o", "pan", "pan.c", cwd=WORKSHOP.name)


def spin_search():
    """The seconds that Spin reports, which leave out its start-up."""
    report = output_of("./pan", "-m1000000", "-w22", "-E", cwd=WORKSHOP.name)
    assert f"{POSITIONS[2, 5] + 2} states, stored" in report
    return float(re.search(r"elapsed time (\S+) seconds", report)[1])


def whole_search(engine, threads):
    graph = engine.explore(threads=threads)
    assert graph.complete
    return graph.seconds


def against(work, seconds, peer, peer_seconds, target=None):
    """`target` is the least ratio of the peer's time to Ribbit's."""
    ratio = peer_seconds / seconds
    judged = (f"{target:g}x", ratio >= target) if target else ()
    return Row(work, f"{seconds:.2f} s", f"{peer} {peer_seconds:.2f} s", f"{ratio:.1f}x", *judged)


def spin():
    engine = native("king-frog", 2)
    build_spin_model()
    two, one, peer, direct = best(
        lambda: whole_search(engine, 2),
        lambda: whole_search(engine, 1),
        spin_search,
        lambda: direct_count(2, 5),
    )
    work = "King Frog, 2 players, whole graph"
    yield against(f"{work}, two threads", two, "Spin", peer, 2)
    yield against(f"{work}, one thread", one, "Spin", peer, 1)
    yield against(f"{work}, one thread, beside direct C", one, "king_frog.c", direct)


def installed():
    """Settings under which Python keeps its bytecode, as it does once Ribbit is installed."""
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    settings["PYTHONPYCACHEPREFIX"] = str(Path(WORKSHOP.name, "bytecode"))
    settings["RIBBIT_CACHE"] = str(Path(WORKSHOP.name, "cache"))
    return settings


def graph_command(*arguments, edited=False):
    """Seconds from start to finish, and what it prints. After an edit, only the game is new to the cache."""
    settings = installed()
    with tempfile.TemporaryDirectory() as folder:
        if edited:
            shutil.copytree(settings["RIBBIT_CACHE"], folder, dirs_exist_ok=True)
        began = time.perf_counter()
        printed = output_of(*RIBBIT, "graph", *arguments, "--json", env={**settings, "RIBBIT_CACHE": folder})
        return time.perf_counter() - began, json.loads(printed)


def cold_cache():
    require_compiler()
    output_of(*RIBBIT, "graph", "pig", "--engine", "native", env=installed())

    def king_frog(edited):
        seconds, found = graph_command("king-frog", edited=edited)
        assert (found["engine"], found["complete"]) == ("native", True)
        return seconds

    cold, edited, peer, other = best(
        lambda: king_frog(edited=False),
        lambda: king_frog(edited=True),
        lambda: timed(build_spin_model) + timed(spin_search),
        lambda: graph_command("frogger", "--max-states", 100_000, edited=True)[0],
    )
    yield against("`ribbit graph king-frog`, from an empty cache", cold, "Spin", peer, 0.5)
    yield against("`ribbit graph king-frog`, after an edit", edited, "Spin", peer)
    yield Row("`ribbit graph frogger --max-states 100000`, after an edit", f"{other:.2f} s")


def _search_with_peak(top_card, threads, budget):
    engine = native("king-frog", 3, top_card=top_card)
    engine.explore(budget=Budget(max_states=1))
    before = psutil.Process().memory_info().rss
    with progress_bar("Searching") as update:
        graph = engine.explore(
            budget=budget, threads=threads, progress=lambda so_far: update(0, f"{so_far.states:,} states")
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return SimpleNamespace(
        **{fact: getattr(graph, fact) for fact in ("stop", "states", "expanded", "transitions", "seconds")},
        depth=graph.depth(graph.states - 1),
        memory=peak - before,
    )


def three_player_search(top_card, threads=None, budget=None):
    """In a process of its own, so that the peak of its memory is the search's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_search_with_peak, top_card, threads, budget).result()


def three_players():
    work, peer, each = "King Frog, 3 players, `top_card=4`", direct_count(3, 4), 0
    for threads, name in ((2, "two threads"), (1, "one thread")):
        found = three_player_search(4, threads)
        assert found.stop is Stop.COMPLETE
        each = max(each, found.memory / found.states)
        yield against(f"{work}, {name}", found.seconds, "king_frog.c", peer, 1)
    figure = f"{each:.1f} bytes for each of {found.states:,} states"
    yield Row(f"{work}, peak memory", figure, target="40 bytes", met=each <= 40)


def five_cards(budget):
    found = three_player_search(5, budget=budget)
    extent = found.stop.value
    if found.stop is not Stop.COMPLETE:
        extent = f"stopped by {extent} with {found.states - found.expanded:,} states left to expand"
    counts = f"{found.states:,} states, {found.transitions:,} transitions, depth {found.depth}"
    cost = f"{found.seconds:.0f} s, {found.memory / 1e9:.1f} GB"
    yield Row("King Frog, 3 players, five cards", f"{extent}: {counts}, {cost}")


def random_games(engine, games):
    tally = engine.playouts(Plan(), range(games), threads=1)
    assert tally.finished == games
    return tally.seconds / games


def games_a_second(work, seconds, peer, peer_seconds, target):
    ratio = peer_seconds / seconds
    rates = f"{1 / seconds:,.0f} a second", f"{peer} {1 / peer_seconds:,.0f}"
    return Row(work, *rates, f"{ratio:.2f}x", f"{target:.2g}x", ratio >= target)


def king_frog_games(games=1_000_000):
    engine = native("king-frog", 2)
    ours, peer = best(
        lambda: random_games(engine, games),
        lambda: json.loads(output_of(direct_program(), "play", 2, 5, games))["seconds"] / games,
    )
    yield games_a_second("King Frog, 2 players, random games, one thread", ours, "king_frog.c", peer, 1 / 3)


def frogger():
    """Chance's deals take time here, but do not count as actions."""
    game = ribbit.load("frogger")

    def evaluator_action():
        chooser, state, actions = random.Random(1), game.initial_state(), 0
        began = time.perf_counter()
        while actions < 10_000:
            state = game.initial_state() if state.outcome else state
            moves = state.moves(state.to_move[0]) if state.to_move else [move for move, _ in state.chances()]
            actions += bool(state.to_move)
            state = state.apply(chooser.choice(moves))
        return (time.perf_counter() - began) / actions

    def native_action():
        tally = native("frogger").playouts(Plan(), range(2000), threads=1)
        return tally.seconds / tally.moves

    (slow,) = best(evaluator_action)
    work = "Frogger, list the moves and apply one"
    yield Row(f"{work}, evaluator", f"{1 / slow:,.0f} a second", target="5,000", met=slow <= 1 / 5000)
    (fast,) = best(native_action)
    rates = f"{1 / fast:,.0f} a second", "the evaluator's target, 5,000"
    yield Row(f"{work}, native, one thread", *rates, f"{1 / fast / 5000:,.0f}x", "200x", fast <= 1e-6)


def prompt():
    import pexpect

    def wait_for_prompt():
        began = time.perf_counter()
        with pexpect.spawn(
            RIBBIT[0], [*RIBBIT[1:], "play", "frogger"], env={**installed(), "TERM": "xterm"}
        ) as child:
            child.expect_exact("\x1b[?2004h")  # the line editor has started,
            child.expect_exact("\x1b[?25h")  # drawn its prompt and shown the cursor
            return time.perf_counter() - began

    wait_for_prompt()  # once, to compile the Python that only `play` imports
    (seconds,) = best(wait_for_prompt)
    yield Row(
        "`ribbit play frogger`, to the first prompt", f"{seconds:.2f} s", target="1 s", met=seconds <= 1
    )


BENCHMARKS = [spin, cold_cache, three_players, king_frog_games, frogger, prompt]
