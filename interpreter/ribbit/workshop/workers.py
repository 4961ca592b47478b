"""Work on a spec runs in other processes, so that it never holds up the page and can be dropped."""

from __future__ import annotations

import asyncio
import contextlib
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import psutil

from ribbit.errors import Diagnostic, RibbitError

Result = TypeVar("Result")
Give = Callable[[Result], None]
Work = Callable[[Give[Result]], None]  # gives its results as it comes by them
Problems = tuple[Diagnostic, ...]

_LOST = Diagnostic("ribbit-fault", "This work stopped unexpectedly, perhaps for lack of memory.")


class Worker:
    """Does one job at a time. Its process is kept for the next job, unless one is cancelled."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._job: object = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(
        self,
        work: Work[Result],
        heard: Callable[[Result], None],
        ended: Callable[[Problems], None],
    ) -> None:
        """`work` must pickle. The others are called on the event loop, unless the job is cancelled."""
        self.cancel()
        loop, job = asyncio.get_running_loop(), object()
        process = self._process = self._process or _Process()
        self._job = job

        def deliver(last: bool, message: Any) -> None:
            if self._job is job and last:
                self._job, self._process = None, None if message == (_LOST,) else process
                ended(message)
            elif self._job is job:
                heard(message)

        def listen() -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                for last, message in process.ask(work):
                    loop.call_soon_threadsafe(deliver, last, message)

        threading.Thread(target=listen, daemon=True).start()

    def cancel(self) -> None:
        if self.busy:
            self.close()

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._process = self._job = None


class _Process:
    def __init__(self) -> None:
        context: Any = multiprocessing.get_context("spawn")
        if "forkserver" in multiprocessing.get_all_start_methods():  # which starts one in milliseconds
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload([f"{__package__}.studies", f"{__package__}.playing"])
        self._ours, self._theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(self._theirs,))
        self._handle: psutil.Process | None = None
        self._killed = False

    def ask(self, work: object) -> Iterator[tuple[bool, Any]]:
        try:
            if not self._handle:
                self._process.start()
                self._theirs.close()
                self._handle = psutil.Process(self._process.pid)
            if self._killed:  # while it was starting
                self.kill()
            self._ours.send(work)
            while not (message := self._ours.recv())[0]:
                yield message
            yield message
        except (EOFError, OSError, psutil.Error):
            yield True, (_LOST,)

    def kill(self) -> None:
        self._killed = True
        if self._handle:
            _end(self._handle)


def _end(process: psutil.Process) -> None:
    """With the C compiler, if it has started one."""
    with contextlib.suppress(psutil.Error):
        for each in (*process.children(recursive=True), process):
            with contextlib.suppress(psutil.Error):
                each.kill()


def _serve(pipe: Connection) -> None:
    def follow_the_server() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            _end(psutil.Process())

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    os.dup2(2, 1)  # and so is the output, which a script may be reading
    threading.Thread(target=follow_the_server, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            work, problems = pipe.recv(), Problems()
            try:
                work(lambda result: pipe.send((False, result)))
            except RibbitError as error:
                problems = error.diagnostics
            except Exception as error:
                traceback.print_exc()
                message = f"Ribbit itself has failed ({type(error).__name__}: {error})."
                problems = (Diagnostic("ribbit-fault", message, None, "Please report it, with this file."),)
            pipe.send((True, problems))
