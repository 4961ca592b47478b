"""The command as a process: its standard streams, Ctrl-C, and its exit."""

from __future__ import annotations

import _thread
import contextlib
import errno
import gc
import io
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from typing import NoReturn, TextIO

from ribbit.cli.output import INTERRUPTED, Status, print_errors

_FAILED_WRITES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)
_ATTENDED = ("play", "replay", "table", "workshop")  # these have their own uses for Ctrl-C, and then may wait
_LOOKS, _LOOK_EVERY = 13, 0.1  # seconds


def run_and_exit(arguments: list[str]) -> NoReturn:
    gc.set_threshold(50_000)  # starting up makes many objects and little garbage
    _prepare_streams()
    sys.unraisablehook = _raise_again
    watch = _Watch(arguments)
    try:
        from ribbit.cli.app import run

        status = run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has gone, as `head` does
        _silence(sys.stdout, sys.stderr)
        status = Status.CLOSED_PIPE
    except Exception as error:
        if watch.pressed:  # an extension module that is interrupted as it loads reports a failed import
            exit_interrupted(arguments)
        if not isinstance(error, OSError) or error.errno not in _FAILED_WRITES:
            raise
        with contextlib.suppress(OSError):
            print(f"error[cannot-write]: The output cannot be written: {error.strerror}.", file=sys.stderr)
        _silence(sys.stdout, sys.stderr)
        status = Status.UNUSABLE
    signal.signal(signal.SIGINT, lambda *_: os._exit(status))  # all is said; only the tidying is left
    watch.status = status
    gc.freeze()  # nor is it worth looking for any on the way out
    sys.exit(status)


def exit_interrupted(arguments: list[str]) -> NoReturn:
    """At once, without waiting for other threads."""
    try:
        if sys.stderr.isatty():
            print("\x1b[?25h", file=sys.stderr, flush=True)  # a progress bar hides the cursor
        if "--json" in arguments:
            print_errors([INTERRUPTED])
        sys.stdout.flush()
    finally:
        os._exit(Status.INTERRUPTED)


def _raise_again(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that lands in a finaliser or a weak reference's callback. Imports run many."""
    if lost.exc_type is KeyboardInterrupt:
        _thread.start_new_thread(_interrupt_soon, ())
    else:
        sys.__unraisablehook__(lost)


def _interrupt_soon() -> None:
    time.sleep(0.02)  # or it would land in the hook, and be dropped again
    _thread.interrupt_main()


class _Watch:
    """Python heeds Ctrl-C only between its own steps. This ends a command that is held up within one.

    A command that moves on is left to wind up, since it may have results to give.
    """

    def __init__(self, arguments: list[str]) -> None:
        self.pressed = False
        self.status: int | None = None  # once the command has finished
        if arguments and arguments[0] not in _ATTENDED:
            self._arguments, self._main = arguments, _thread.get_ident()
            with contextlib.suppress(OSError):
                self._signals, self._bell = socket.socketpair()  # Windows takes no pipe for this
                self._bell.setblocking(False)
                signal.set_wakeup_fd(self._bell.fileno())
                # Unknown to `threading`, which would count it against forking. It waits holding no lock.
                _thread.start_new_thread(self._watch, ())

    def _watch(self) -> None:
        with contextlib.suppress(OSError, KeyError):  # the process is ending
            while (number := self._signals.recv(1)) != bytes([signal.SIGINT]):
                if not number:
                    return
            self.pressed, before, still = True, None, 0
            while still < _LOOKS:
                frame = sys._current_frames()[self._main]
                now = (frame, frame.f_lasti)
                before, still = now, still + 1 if now == before else 0
                time.sleep(_LOOK_EVERY)
            if self.status is not None:
                os._exit(self.status)
            _thread.start_new_thread(exit_interrupted, (self._arguments,))
            time.sleep(2 * _LOOK_EVERY)  # it may be the output that is held up
            os._exit(Status.INTERRUPTED)


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # it was closed before the start
            stream = open(os.devnull, "r" if name == "stdin" else "w", encoding="utf-8")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            raw = getattr(stream.buffer, "raw", stream.buffer)
            if sys.platform == "win32" and isinstance(raw, io.FileIO):  # a console is no FileIO
                encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
                at_once = stream.line_buffering or stream.write_through
                stream = _Redirected(stream.detach(), encoding, line_buffering=at_once)
                setattr(sys, f"__{name}__", stream)
            stream.reconfigure(errors="replace")  # a name that the terminal cannot spell is no reason to stop
        setattr(sys, name, stream)


class _Redirected(io.TextIOWrapper):
    """A file, a pipe or NUL on Windows, made to behave as it does elsewhere."""

    def isatty(self) -> bool:
        return False  # Windows takes any device for a terminal, NUL too

    def write(self, text: str) -> int:
        with _closed_pipe():
            return super().write(text)

    def flush(self) -> None:
        with _closed_pipe():
            super().flush()


@contextlib.contextmanager
def _closed_pipe() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno != errno.EINVAL:  # which is how Windows reports one
            raise
        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None


def _silence(*streams: TextIO) -> None:
    """Or Python would try what is unwritten again on its way out, and complain."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
