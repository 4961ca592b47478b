"""Runs provers in processes of their own. The solver holds Python's lock and cannot be interrupted, but a
process can be ended at any moment, and takes its memory with it."""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from ribbit.proofs.problem import Answer, Doubt, Problem, Speculating, Working

_STALLED = 8.0  # seconds without a step forward
_TELL_EVERY = 0.2
_DEEPEST = 50_000  # calls: a count is taken apart along a whole step
_MAIN = "from ribbit.proofs.processes import serve; serve()"


class Provers:
    """A queue of problems, of which so many are worked on at once."""

    def __init__(self, at_once: int, memory: int) -> None:
        """`memory` is in bytes, for all together."""
        self._pool = ThreadPoolExecutor(at_once)
        self._memory = memory
        self._lock = threading.Lock()
        self._running: dict[subprocess.Popen[bytes], object] = {}
        self._waiting: list[object] = []
        self._speculating: list[object] = []
        self._given_up: set[object] = set()
        self._closed = False
        self._last_step = time.monotonic()

    def close(self) -> None:
        """Ends them all."""
        with self._lock:
            self._closed = True
            for process in self._running:
                process.kill()
        self._pool.shutdown(cancel_futures=True)

    def submit(self, key: object, problem: Callable[[], Problem], answer: Callable[[Answer], None]) -> None:
        """Both are called on another thread: `problem` when its turn has come."""
        self._waiting.append(key)
        self._last_step = time.monotonic()
        self._pool.submit(self._work, key, problem, answer)

    def give_up(self, key: object) -> None:
        with self._lock:
            self._given_up.add(key)
            for process in [process for process, owner in self._running.items() if owner == key]:
                process.kill()

    @property
    def busy(self) -> bool:
        return any(key not in self._given_up for key in self._waiting[:])

    @property
    def advancing(self) -> bool:
        return time.monotonic() - self._last_step < _STALLED

    def stop_speculating(self) -> None:
        for key in self._speculating[:]:
            self.give_up(key)

    def hold_memory(self) -> None:
        """Ends the largest prover, if together they have too much."""
        import psutil

        sizes = {}
        for process in list(self._running):
            with contextlib.suppress(psutil.Error):
                sizes[process] = psutil.Process(process.pid).memory_info().rss
        if sum(sizes.values()) > self._memory:
            max(sizes, key=sizes.__getitem__).kill()

    def _work(self, key: object, make: Callable[[], Problem], answer: Callable[[Answer], None]) -> None:
        problem = make()
        try:
            with self._lock:
                if self._closed or key in self._given_up or not problem.cases:
                    return
                process = _started()
                self._running[process], self._last_step = key, time.monotonic()
            with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError, RecursionError), process:
                assert process.stdin and process.stdout
                try:
                    process.stdin.write(pickle.dumps(problem))
                    process.stdin.flush()
                    while isinstance(said := pickle.load(process.stdout), Answer):
                        self._last_step = time.monotonic()
                        self.hold_memory()  # the caller may be busy
                        self._speculating += [key] if isinstance(said, Speculating) else []
                        answer(said)
                    return
                finally:
                    process.kill()
                    with self._lock:
                        del self._running[process]
            if not self._closed and key not in self._given_up:  # it ran out of memory, or worse
                for case in problem.cases:
                    answer(Doubt(case, too_large=True))
        finally:
            self._waiting.remove(key)


def _started() -> subprocess.Popen[bytes]:
    """In a group of its own, so that Ctrl-C goes to the caller alone."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _MAIN],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def serve() -> None:
    """Reads a Problem, and writes its answers and then None."""
    import gc

    from ribbit.proofs.prover import prove

    sys.setrecursionlimit(_DEEPEST)
    gc.set_threshold(200_000, 50, 50)  # millions of small tuples are made, and hardly any cycles
    problem, told = pickle.load(sys.stdin.buffer), 0.0

    def end_with_the_caller() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    def say(answer: Answer | None) -> None:
        nonlocal told
        if not isinstance(answer, Working) or time.monotonic() > told + _TELL_EVERY:
            told = time.monotonic()
            sys.stdout.buffer.write(pickle.dumps(answer))
            sys.stdout.buffer.flush()

    threading.Thread(target=end_with_the_caller, daemon=True).start()
    with contextlib.suppress(BrokenPipeError, MemoryError):
        prove(problem, say)
        say(None)
    os._exit(0)
