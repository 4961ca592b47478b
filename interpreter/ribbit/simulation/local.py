"""Workers on this machine."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from ribbit.engines.interface import Tally
from ribbit.errors import spec_error
from ribbit.simulation.batches import Workers
from ribbit.simulation.series import Series

_BATCH_SECONDS = 0.1
_play: Callable[[range], Tally]  # in a forked worker


@contextmanager
def local_workers(series: Series, count: int) -> Iterator[Workers]:
    """Forked processes inherit any bot as it stands, a solved game included, and run Python side by side.

    Where forking is unsafe there are threads instead, on which only native code runs side by side.
    """
    series.play(range(0))  # so that the bots get ready once, not in each worker
    pool: Executor
    forking = count > 1 and sys.platform == "linux" and _may_fork()
    stop = multiprocessing.get_context("fork").Event() if forking else threading.Event()
    play: Callable[[range], Tally] = partial(series.play, stopped=stop.is_set)
    if forking:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _settle_in, (play,))
        play = _play_inherited
    else:
        pool = ThreadPoolExecutor(count)
    with pool:
        try:
            yield Workers(count, partial(pool.submit, play), _BATCH_SECONDS)
        except BrokenExecutor:
            fix = "The memory may have run out. Try fewer workers."
            raise spec_error("worker-lost", "A worker was stopped from outside.", None, fix) from None
        finally:
            stop.set()


def _may_fork() -> bool:
    return threading.active_count() == 1 and not multiprocessing.current_process().daemon


def _settle_in(play: Callable[[range], Tally]) -> None:
    global _play
    _play = play
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which winds up
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_inherited(games: range) -> Tally:
    return _play(games)
