"""`simulate`."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from ribbit.bots import Bot, Bots, seat_bots
from ribbit.engines.interface import Progress, Tally
from ribbit.engines.jobs import thread_count
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.simulation.batches import Workers, WorkersLost, play_in_batches
from ribbit.simulation.result import Simulation
from ribbit.simulation.series import Series, all_random
from ribbit.simulation.summary import summarise

# Random play can wander for many thousands of moves, but they are cheap. A bot's moves are not.
RANDOM_GAMES, BOT_GAMES = 10_000, 200
RANDOM_MAX_MOVES, BOT_MAX_MOVES = 200_000, 2_000


def simulate(
    game: Game,
    games: int | None = None,
    *,
    bots: Bots = "random",
    seed: int | None = None,
    max_moves: int | None = None,
    engine: str | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int], object] | None = None,
) -> Simulation:
    """Play `games` games. A seed gives the same result on any number of threads, and on a cluster.

    `bots` is a name or a function for all seats, a list in seat order, or a mapping from some seats.
    Without a seed one is drawn, and the result has it. `progress` is told how many games are done.
    Ctrl-C gives the games so far, marked `interrupted`. So does losing the workers, and `lost` says how.
    """
    arguments.require("game", game, Game)
    games = arguments.count("games", games, most=2**62)
    max_moves = arguments.count("max_moves", max_moves, most=2**31 - 1)
    threads, seed = arguments.threads(threads), arguments.integer("seed", seed)
    player = game.engine(engine)
    seated = seat_bots(bots, game, engine)
    cheap = all_random(seated)
    games = games or usual_games(seated)
    max_moves = max_moves or (RANDOM_MAX_MOVES if cheap else BOT_MAX_MOVES)
    series = Series(game, seated, random.randrange(10**6) if seed is None else seed, max_moves, engine)

    def report(so_far: Progress) -> None:
        if progress:
            progress(so_far.games)

    if cheap and cluster is None:
        tally = player.playouts(series.plan, range(games), threads=threads, progress=report)
    else:
        tally = Tally()
        try:
            with _workers(series, min(thread_count(threads), games), cluster) as workers:
                play_in_batches(workers, games, report, tally)
        except WorkersLost as error:
            if not tally.games:
                raise
            return replace(summarise(series, tally), interrupted=True, lost=error.diagnostics[0])
    return summarise(series, tally)


def usual_games(bots: Sequence[Bot]) -> int:
    return RANDOM_GAMES if all_random(bots) else BOT_GAMES


def _workers(series: Series, count: int, cluster: str | None) -> AbstractContextManager[Workers]:
    from ribbit.simulation.cluster import cluster_workers
    from ribbit.simulation.local import local_workers

    return local_workers(series, count) if cluster is None else cluster_workers(series, cluster)
