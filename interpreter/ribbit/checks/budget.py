"""What a search may use, and how much of that is left: by the clock, by counted steps, or both."""

from __future__ import annotations

import contextlib
import ctypes
import math
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from ribbit.checks.results import Check

_BETWEEN_INTERRUPTIONS = 0.25  # seconds
USUAL_SECONDS = 10.0


@dataclass(frozen=True)
class Means:
    """What a search may use, and whom it keeps informed."""

    seconds: float
    max_states: int | None = None
    max_memory: int | None = None
    seed: int = 0
    engine: str | None = None
    threads: int | None = None
    tell: Callable[[str], None] = lambda note: None  # called often; it may raise, to abandon the work
    patient: bool = False  # go on past `seconds` while a proof is getting on
    proving: bool = True
    reached: Callable[[Check], None] | None = None  # given each verdict of `check` as soon as there is one


class Meter:
    """Work is sized by counts, and the clock only cuts it off. So without a clock, a seed fixes all."""

    def __init__(
        self, seconds: float = math.inf, steps: float = math.inf, whole: Meter | None = None
    ) -> None:
        self._deadline = time.monotonic() + seconds
        self._whole = whole
        self.steps = steps

    @property
    def seconds(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    @property
    def timeout(self) -> float | None:
        """As an engine takes it."""
        return None if self._deadline == math.inf else self.seconds

    @property
    def running(self) -> bool:
        return self.steps > 0 and self.seconds > 0

    def share(self, part: float) -> Meter:
        """A part of what is left. What it does not use stays here."""
        return Meter(self.seconds * part, self.steps * part, self)

    def at_most(self, seconds: float) -> Meter:
        return Meter(min(self.seconds, seconds), self.steps, self)

    def at_least(self, seconds: float) -> Meter:
        return Meter(max(self.seconds, seconds), self.steps, self)

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self._whole:
            self._whole.spend(steps)


class _OutOfTime(BaseException):
    pass


def done_within(seconds: float, work: Callable[[], object]) -> bool:
    """Abandons Python code that looks at no clock, such as the reference interpreter, where it stands.

    This is no `with` block, since the time can run out while one is being entered or left.
    """
    if seconds <= 0:
        return False
    thread, raise_in = ctypes.c_ulong(threading.get_ident()), ctypes.pythonapi.PyThreadState_SetAsyncExc
    working, woken = True, threading.Event()

    def interrupt() -> None:
        woken.wait(min(seconds, threading.TIMEOUT_MAX))
        while working:  # again and again, since one that lands in a finaliser is lost
            raise_in(thread, ctypes.py_object(_OutOfTime))
            woken.wait(_BETWEEN_INTERRUPTIONS)

    def report(lost: sys.UnraisableHookArgs) -> None:
        if lost.exc_type is not _OutOfTime:
            usual_report(lost)

    usual_report, sys.unraisablehook = sys.unraisablehook, report
    timer = threading.Thread(target=interrupt, daemon=True)
    with contextlib.suppress(_OutOfTime):
        try:
            timer.start()
            work()
        finally:
            working = False  # first, since a call could be interrupted
            sys.unraisablehook = usual_report
            woken.set()
            timer.join()
        return True
    return False


def seconds_allowed(timeout: float | None, max_states: int | None, usual: float = USUAL_SECONDS) -> float:
    """Whoever limits the states alone gets no clock, and so the same answer every time."""
    return timeout if timeout is not None else math.inf if max_states else usual
