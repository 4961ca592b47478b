"""What every long job needs: a clock, a progress report, Ctrl-C and a share of the machine."""

from __future__ import annotations

import _thread
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType, TracebackType
from typing import TypeVar

from ribbit.engines.interface import Budget, OnProgress, Progress, Stop

REPORT_EVERY = 0.1  # seconds
_PATIENCE = 1.0  # seconds for a job to notice Ctrl-C, after which it is stopped where it is
MEMORY_SHARE = 0.75  # of what is free, by default

Result = TypeVar("Result")
_must_halt: ContextVar[Callable[[], object]] = ContextVar("must_halt", default=lambda: False)


class Halted(Exception):
    """A slow piece of rules was abandoned part way, since its job must stop."""


@contextmanager
def halting_when(must_halt: Callable[[], object]) -> Iterator[None]:
    """Within this, on this thread, the evaluator asks now and then during long loops, and raises Halted."""
    token = _must_halt.set(must_halt)
    try:
        yield
    finally:
        _must_halt.reset(token)


def heed() -> None:
    if _must_halt.get()():
        raise Halted


class Job:
    """While it is entered, a first Ctrl-C only asks the job to stop, so that it never stops in mid-write."""

    def __init__(self, timeout: float | None, progress: OnProgress | None) -> None:
        self._timeout = timeout
        self._progress = progress
        self._began = time.perf_counter()
        self._next_report = REPORT_EVERY
        self._interrupted = False
        self._unheeded = False
        self._catching = False

    def __enter__(self) -> Job:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if on_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._interrupt)
            self._catching = True
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._catching:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        unheeded, self._unheeded = self._unheeded, False
        if unheeded and error is None:  # it came after the last check, and must still stop what follows
            raise KeyboardInterrupt

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if self._interrupted:
            raise KeyboardInterrupt
        self._interrupted = self._unheeded = True
        _thread.start_new_thread(self._insist, ())  # `threading` takes locks, which a handler must not

    def _insist(self) -> None:
        time.sleep(_PATIENCE)
        if self._unheeded:
            _thread.interrupt_main()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def check(self, report: Callable[[float], Progress]) -> Stop | None:
        """Report progress if it is time to, and say why the job must stop, if it must."""
        seconds = self.seconds
        if self._progress and seconds >= self._next_report:
            self._next_report = seconds + REPORT_EVERY
            self._progress(report(seconds))
        if self._interrupted:
            self._unheeded = False
            return Stop.INTERRUPTED
        return Stop.TIME if self._timeout is not None and seconds >= self._timeout else None

    def supervise(
        self, work: Callable[[], Result], halt: Callable[[], object], report: Callable[[float], Progress]
    ) -> tuple[Result, Stop | None]:
        """Do native work on another thread, so that this one can see the clock and Ctrl-C, and `halt` it."""
        if stop := self.check(report):
            halt()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(work)
            try:
                while not stop and not wait([running], REPORT_EVERY / 5).done:
                    stop = self.check(report)
            finally:
                if not running.done():
                    halt()
        return running.result(), stop


def thread_count(asked: int | None) -> int:
    if asked is not None:
        return max(asked, 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory_limit(budget: Budget) -> int:
    if budget.max_memory is not None:
        return budget.max_memory
    import psutil

    return int(MEMORY_SHARE * min([psutil.virtual_memory().available, *_container_room()]))


def _container_room(group: Path = Path("/sys/fs/cgroup")) -> list[int]:
    """What a Linux container may still take, if it has a limit: psutil sees only the whole machine."""
    try:
        usage = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        return [int((group / "memory.max").read_text()) - int(usage["anon"])]
    except (OSError, ValueError, KeyError):
        return []
