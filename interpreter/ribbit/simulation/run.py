"""`simulate`."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from ribbit.bots import Bot, Bots, NamedBot, make_bot, seat_bots
from ribbit.engines.interface import Progress, Stop, Tally
from ribbit.engines.jobs import thread_count
from ribbit.errors import Diagnostic
from ribbit.game import arguments
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.study import MoveValue, Study
from ribbit.seats import index_of
from ribbit.simulation.result import Simulation, share_interval
from ribbit.simulation.series import Series, all_blind
from ribbit.simulation.summary import summarise
from ribbit.simulation.workers import Workers, WorkersLost, play_in_batches

# Random play can wander for many thousands of moves, but they are cheap. A bot's moves are not.
RANDOM_GAMES, BOT_GAMES = 10_000, 200
RANDOM_MAX_MOVES, BOT_MAX_MOVES = 200_000, 2_000
MOST_MOVES, FEWEST_GAMES = 64, 20  # that are given a value where a record stands; and games for each
MOST_LISTED = 1_000_000  # games; a spreadsheet has few rows more


def simulate(
    game: Game,
    games: int | None = None,
    *,
    bots: Bots = "random",
    measures: Iterable[str] = (),
    start: Record | None = None,
    each_game: bool = False,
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
    `measures` are added to the spec's own. With `start`, each game goes on from where that one stands.
    With `each_game`, the result lists the games in `played`.
    Ctrl-C gives the games so far, marked `interrupted`. So does losing the workers, and `lost` says how.
    """
    games = arguments.count("games", games, most=MOST_LISTED if each_game else 2**62)
    threads = arguments.threads(threads)
    series = make_series(Study(game, measures, start), bots, seed, max_moves, engine)
    games = games or usual_games(series.bots)
    listing = replace(series, lists_games=each_game)
    tally, lost = play(listing, games, threads, cluster, progress)
    found = replace(summarise(listing, tally), lost=lost)
    if found.interrupted:
        return found
    try:
        return replace(found, move_values=move_values(series, games, threads, cluster))
    except KeyboardInterrupt:
        return replace(found, interrupted=True)
    except WorkersLost as error:
        return replace(found, interrupted=True, lost=error.diagnostics[0])


def make_series(
    study: Study, bots: Bots, seed: int | None, max_moves: int | None, engine: str | None
) -> Series:
    max_moves = arguments.count("max_moves", max_moves, most=2**31 - 1)
    seed = arguments.integer("seed", seed)
    study.game.engine(engine)  # refuses an unknown one
    seated = seat_bots(bots, study.given, engine)
    if study.game is not study.given:
        again = {
            id(bot): make_bot(bot.name, study.game, engine) for bot in seated if isinstance(bot, NamedBot)
        }
        seated = tuple(again.get(id(bot), bot) for bot in seated)
    max_moves = max_moves or (RANDOM_MAX_MOVES if all_blind(seated) else BOT_MAX_MOVES)
    return Series(study, seated, random.randrange(10**6) if seed is None else seed, max_moves, engine)


def play(
    series: Series,
    games: int,
    threads: int | None,
    cluster: str | None = None,
    progress: Callable[[int], object] | None = None,
) -> tuple[Tally, Diagnostic | None]:
    """The games, and how the workers were lost if that cut them short."""

    def report(so_far: Progress) -> None:
        if progress:
            progress(so_far.games)

    plan, tally = series.plan, Tally()  # a record that does not fit is refused before any worker starts
    if all_blind(series.bots) and cluster is None:
        engine = series.game.engine(series.engine)
        return engine.playouts(plan, range(games), threads=threads, progress=report), None
    try:
        with _workers(series, min(thread_count(threads), games), cluster) as workers:
            play_in_batches(workers, games, report, tally)
    except WorkersLost as error:
        if not tally.games:
            raise
        tally.stop = Stop.INTERRUPTED
        return tally, error.diagnostics[0]
    return tally, None


def play_all(
    series: Series,
    games: int,
    threads: int | None,
    cluster: str | None = None,
    progress: Callable[[int], object] | None = None,
) -> Tally:
    """Where part of the games would be of no use."""
    tally, lost = play(series, games, threads, cluster, progress)
    if tally.stop is Stop.INTERRUPTED:
        raise WorkersLost(lost) if lost else KeyboardInterrupt
    return tally


def move_values(
    series: Series, games: int, threads: int | None, cluster: str | None = None
) -> tuple[MoveValue, ...]:
    """For each legal move where the record stands: its seat's share of wins, in games that begin with it."""
    start, found = series.study.start, []
    moves = (
        [(seat, *each) for seat in start.to_move for each in enumerate(start.moves(seat))] if start else []
    )
    for seat, number, move in moves if len(moves) <= MOST_MOVES else ():
        count = games if all_blind(series.bots) else max(games // len(moves), min(games, FEWEST_GAMES))
        tally = play_all(replace(series, opening=(index_of(seat), number)), count, threads, cluster)
        share = float(tally.wins(index_of(seat)) / count)
        found.append(MoveValue(seat, str(move), share, share_interval(share, count)))
    return tuple(found)


def usual_games(bots: Sequence[Bot]) -> int:
    return RANDOM_GAMES if all_blind(bots) else BOT_GAMES


def _workers(series: Series, count: int, cluster: str | None) -> AbstractContextManager[Workers]:
    from ribbit.simulation.cluster import cluster_workers
    from ribbit.simulation.workers import local_workers

    return local_workers(series, count) if cluster is None else cluster_workers(series, cluster)
