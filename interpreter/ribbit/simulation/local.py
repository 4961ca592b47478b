"""Workers on this machine."""

from __future__ import annotations

import mmap
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from ribbit.engines.interface import Tally
from ribbit.errors import Diagnostic
from ribbit.simulation.batches import Workers, WorkersLost
from ribbit.simulation.series import Series

_BATCH_SECONDS = 0.1
_GRACE_SECONDS = 0.5
_play: Callable[[range], Tally]  # in a forked worker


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
