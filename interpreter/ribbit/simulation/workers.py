"""Hands batches of games to workers, and adds up what comes back in the order of the games.

The workers of this machine are here too.
"""

from __future__ import annotations

import mmap
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from ribbit.engines.interface import OnProgress, Progress, Stop, Tally
from ribbit.engines.jobs import REPORT_EVERY, Job
from ribbit.errors import Diagnostic, SpecError
from ribbit.simulation.series import Series

_BATCHES_EACH = 4  # in hand for each worker, so that one long game holds nobody up
_BATCH_SECONDS = 0.1
_GRACE_SECONDS = 0.5
_play: Callable[[range], Tally]  # in a forked worker


class WorkersLost(SpecError):
    """No more games will come back."""


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[range], Future[Tally]]
    batch_seconds: float  # long enough to be worth the trip
    heed: Callable[[], None] = lambda: None  # raises WorkersLost if waiting is of no use


def play_in_batches(workers: Workers, games: int, progress: OnProgress | None, total: Tally) -> None:
    """Add the games to `total`, where they remain if the workers are lost.

    Only an unbroken run of games from the first counts, or a run that is cut short would favour short games.
    """
    first, size = 0, 1
    running: deque[Future[Tally]] = deque()
    in_hand = _BATCHES_EACH * workers.count

    def report(seconds: float) -> Progress:
        return Progress(seconds, total.steps, games=total.games)

    with Job(None, progress) as job:
        try:
            while total.stop is Stop.COMPLETE and (running or first < games):
                while first < games and len(running) < in_hand:
                    count = min(size, -(-(games - first) // workers.count))
                    running.append(workers.submit(range(first, first + count)))
                    first += count
                if stop := job.check(report):
                    total.stop = stop
                elif wait([running[0]], REPORT_EVERY / 2).done:
                    batch = running.popleft().result()
                    total.add(batch)
                    pace = batch.games / max(batch.seconds, 1e-7)
                    size = max(min(int(pace * workers.batch_seconds), 8 * batch.games), 1)
                else:
                    workers.heed()
        finally:
            total.seconds = job.seconds
            for future in running:
                future.cancel()


@contextmanager
def local_workers(series: Series, count: int) -> Iterator[Workers]:
    """Forked processes inherit any bot as it stands, a solved game included, and run Python side by side.

    Where forking is unsafe there are threads instead, on which only native code runs side by side.
    """
    series.play(range(0))  # so that the bots get ready once, not in each worker
    pool: Executor
    stop = mmap.mmap(-1, 1)  # a flag that forks share, with no lock for a dying worker to hold

    def stopped() -> bool:
        return bool(stop[0])

    play: Callable[[range], Tally] = partial(series.play, stopped=stopped)
    if count > 1 and _may_fork():
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _settle_in, (play, stopped))
        play = _play_inherited
    else:
        pool = ThreadPoolExecutor(count)
    try:
        yield Workers(count, lambda games: pool.submit(play, games), _BATCH_SECONDS)
    except BrokenExecutor:
        fix = "The memory may have run out. Try fewer --threads."
        message = "A worker stopped without finishing its games."
        raise WorkersLost(Diagnostic("worker-lost", message, None, fix)) from None
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)


def _may_fork() -> bool:
    alone = threading.active_count() == 1
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


def _settle_in(play: Callable[[range], Tally], stopped: Callable[[], bool]) -> None:
    global _play
    _play = play
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which winds up
    threading.Thread(target=_leave, args=[stopped], daemon=True).start()


def _leave(stopped: Callable[[], bool]) -> None:
    """End this worker if its parent has gone, or if a bot thinks on long after it was told to stop."""
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and not stopped():
        parent.join(_GRACE_SECONDS)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _play_inherited(games: range) -> Tally:
    return _play(games)
