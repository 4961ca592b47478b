"""Workers on a Dask cluster. They are sent the merged spec as text, so they need none of the user's files."""

from __future__ import annotations

import json
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from ribbit.bots import Bot, NamedBot, make_bot
from ribbit.engines.choose import AutomaticEngine
from ribbit.engines.interface import Tally
from ribbit.errors import Diagnostic, install, spec_error
from ribbit.game.game import Game, resolved
from ribbit.game.record import Record
from ribbit.game.study import Study
from ribbit.simulation.series import Series
from ribbit.simulation.workers import Workers, WorkersLost
from ribbit.source.nodes import Mapping
from ribbit.source.reader import read_text
from ribbit.source.spec import Spec
from ribbit.source.writer import write_spec

PATIENCE = 15.0  # seconds, for the scheduler to answer and for a worker to join an empty cluster
_LOOK_EVERY = 0.5  # seconds
_BATCH_SECONDS = 1.0
_KEPT = 4  # games and bots on a worker
_CLIENT_PARTS = ("client", "batched", "core", "comm.core", "comm.tcp", "comm.utils", "utils", "utils_comm")
_SEE_LOGS = "The logs of its scheduler and workers should say why."


@dataclass(frozen=True)
class Parcel:
    """A Series in a form that can travel."""

    spec: str
    players: int
    options: str  # JSON
    bots: tuple[str | Bot, ...]
    seed: int
    max_moves: int
    engine: str | None
    measures: tuple[str, ...]
    moves: tuple[str, ...] | None  # of the record where play begins
    opening: tuple[int, int] | None
    lists_games: bool

    @staticmethod
    def of(series: Series) -> Parcel:
        game = series.game
        bots = tuple(
            ready.name if isinstance(bot, NamedBot) else bot
            for bot, ready in zip(series.bots, series.ready, strict=True)
        )
        spec, options = write_spec(game.spec.root), json.dumps(dict(game.options))
        study, settings = series.study, (series.seed, series.max_moves, series.engine)
        moves = None if study.record is None else study.record.moves
        return Parcel(
            spec,
            game.players,
            options,
            bots,
            *settings,
            study.texts,
            moves,
            series.opening,
            series.lists_games,
        )

    def play(self, games: range) -> Tally:
        study = _study(self.spec, self.players, self.options, self.measures, self.moves)
        game = study.game
        if isinstance(engine := game.engine(self.engine), AutomaticEngine):
            engine.native()  # a job that is worth a cluster is worth a compiler
        bots = tuple(_bot(bot, game, self.engine) if isinstance(bot, str) else bot for bot in self.bots)
        return Series(
            study, bots, self.seed, self.max_moves, self.engine, self.opening, self.lists_games
        ).play(games)


@lru_cache(_KEPT)
def _study(
    spec: str, players: int, options: str, measures: tuple[str, ...], moves: tuple[str, ...] | None
) -> Study:
    root = read_text(spec, "merged spec")
    assert isinstance(root, Mapping)
    merged = Spec(root, "", (), (), ())
    game = Game(merged, resolved(merged, players, json.loads(options)))
    return Study(game, measures, None if moves is None else Record(game, moves))


_bot = lru_cache(_KEPT)(make_bot)


def _play_as(release: str, parcel: Parcel, games: range) -> Tally:
    """A worker that joins late is handed games before anyone has asked for its version."""
    if (here := version("ribbit")) != release:
        raise _other_version("A worker", here, release)
    return parcel.play(games)


@contextmanager
def cluster_workers(series: Series, address: str) -> Iterator[Workers]:
    parcel = Parcel.of(series)
    with _quiet():
        cluster = _Cluster(_connect(address), parcel)
        try:
            yield Workers(cluster.get_ready(), cluster.submit, _BATCH_SECONDS, cluster.heed)
        except Exception as error:
            if lost := cluster.explain(error):
                raise lost from None
            raise
        finally:
            cluster.leave()


class _Cluster:
    """Dask waits for ever for a cluster that has gone, so a thread keeps looking at it."""

    def __init__(self, client: Any, parcel: Parcel) -> None:
        self._client, self._parcel, self._release = client, parcel, version("ribbit")
        self._threads: dict[str, int] = {}  # of the workers whose version is right
        self._lost: WorkersLost | None = None
        self._last_staffed = time.monotonic()
        self._left = threading.Event()
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def get_ready(self) -> int:
        """The number of threads, once each worker has compiled and solved what it needs."""
        while not (threads := self._threads):
            self._pause()
        for future in [self.submit(range(0), workers=[each], allow_other_workers=True) for each in threads]:
            while not future.done():
                self._pause()
            future.result()
        return sum(threads.values())

    def submit(self, games: range, **where: object) -> Future[Tally]:
        """Cancelling asks nothing of the scheduler, which drops the work when the client leaves."""
        future: Future[Tally] = Future()

        def settle(theirs: Any) -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(theirs.result(PATIENCE))
                except BaseException as error:
                    future.set_exception(error)

        task = self._client.submit(_play_as, self._release, self._parcel, games, pure=False, **where)
        task.add_done_callback(settle)
        return future

    def heed(self) -> None:
        if self._lost:
            raise self._lost

    def explain(self, error: Exception) -> WorkersLost | None:
        """What is wrong with the cluster, if that caused this error rather than a bot or the rules."""
        from distributed import KilledWorker

        if isinstance(error, WorkersLost):
            return error
        try:
            self._look()
        except WorkersLost as lost:
            return lost
        if isinstance(error, KilledWorker | CancelledError | OSError):
            return _lost(f"The cluster gave up on a batch of games ({type(error).__name__}).", _SEE_LOGS)
        return None

    def leave(self) -> None:
        self._left.set()
        with suppress(OSError, CancelledError):
            self._client.close(timeout=1)

    def _pause(self) -> None:
        self.heed()
        time.sleep(0.02)

    def _keep_looking(self) -> None:
        try:
            while not self._left.is_set():
                self._look()
                self._left.wait(_LOOK_EVERY)
        except WorkersLost as lost:
            self._lost = lost

    def _look(self) -> None:
        try:
            threads = self._client.nthreads(callback_timeout=PATIENCE)
        except Exception:  # a client without its scheduler fails in many ways
            raise _lost("The cluster's scheduler no longer answers.", _SEE_LOGS) from None
        if threads:
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > PATIENCE:
            raise _lost("The cluster has no workers.", "Start some with `dask worker ADDRESS`.")
        answers = {}
        if new := [worker for worker in threads if worker not in self._threads]:
            with suppress(Exception):  # they are asked again at the next look
                answers = self._client.run(
                    version, "ribbit", workers=new, on_error="return", callback_timeout=PATIENCE
                )
        for worker, theirs in answers.items():
            if isinstance(theirs, str | PackageNotFoundError) and theirs != self._release:
                raise _other_version(f"The worker at {worker}", theirs, self._release)
        self._threads = {
            worker: count
            for worker, count in threads.items()
            if worker not in new or answers.get(worker) == self._release
        }


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask's client logs tracebacks for the losses that are explained here."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    loggers = [logging.getLogger(f"distributed.{part}") for part in _CLIENT_PARTS]
    for logger in loggers:
        logger.addFilter(drop)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(drop)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise spec_error("missing-extra", "A cluster needs Dask.", None, install("cluster")) from None
    fix = "Give the address that `dask scheduler` printed, like tcp://HOST:8786."
    if not address.strip():  # Dask would start a cluster of its own
        raise _lost("The cluster's address is empty.", fix)
    connect: Any = Client
    try:
        return connect(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _lost(f"No Dask scheduler answers at `{address}`: {error}.", fix) from None


def _other_version(worker: str, theirs: object, ours: str) -> WorkersLost:
    has = f"Ribbit {theirs}" if isinstance(theirs, str) else "no Ribbit"
    return _lost(f"{worker} has {has}.", f"Install Ribbit {ours} there.")


def _lost(message: str, fix: str) -> WorkersLost:
    return WorkersLost(Diagnostic("no-cluster", message, None, fix))
