"""The commands, and what becomes of an error."""

from __future__ import annotations

import contextlib
import errno
import gc
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, TextIO

import typer

from ribbit.cli.output import Status, print_json
from ribbit.errors import Diagnostic, RibbitError, RuleFault, Undecided, as_data

# Each is the function of that name in the module of that name. Only the one that is run is imported.
COMMANDS = (
    "games",
    "play",
    "replay",
    "check",
    "reach",
    "graph",
    "odds",
    "simulate",
    "compare",
    "new",
    "rules",
)
_FAILED_WRITES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)
_EXTRA_WORDS = "Put --variant before each variant, and quotes round a condition or a path that has spaces."
_MOST_SHOWN = 25  # errors; past that, they mostly repeat one cause


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ribbit {version('ribbit')}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Write a tabletop game's rules once, as data; then play, check and measure them.

    \b
    Examples:
      ribbit play king-frog --bot 2=search
      ribbit new my-rule --of king-frog
      ribbit check my-rule.yaml
      ribbit compare king-frog --variant my-rule.yaml
    """


def make_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_top,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [arguments[0]] if arguments and arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(getattr(import_module(f"ribbit.cli.{name}"), name))
    return app


def _report(diagnostics: tuple[Diagnostic, ...], label: str, as_json: bool) -> None:
    from ribbit.display.console import make_console
    from ribbit.display.diagnostics import render

    console = make_console(stderr=True)
    for diagnostic in diagnostics[:_MOST_SHOWN]:
        console.print(render(diagnostic, label))
    if len(diagnostics) > _MOST_SHOWN:
        console.print(f"There are {len(diagnostics) - _MOST_SHOWN} more, which --json lists too.")
    if as_json:
        _print_errors(diagnostics)


def _print_errors(diagnostics: Iterable[Diagnostic]) -> None:
    print_json({"ok": False, "errors": [as_data(each) for each in diagnostics]})


def _cause(stop: BaseException | None) -> Diagnostic | None:
    """Why typer exits, unless a command asked it to and so has printed its own result."""
    if isinstance(stop, KeyboardInterrupt) or isinstance(stop and stop.__cause__, KeyboardInterrupt):
        return Diagnostic("interrupted", "Stopped by Ctrl-C.")
    if explain := getattr(stop, "format_message", None):  # not every typer exports its usage errors
        message = explain()
        return Diagnostic(
            "bad-argument", message, None, _EXTRA_WORDS if "extra argument" in message else "See --help."
        )
    return None


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        make_app(arguments)(arguments, prog_name="ribbit")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer and rich exit with 1, which means a fault
            raise stop.__context__ from None
        cause = _cause(stop.__context__)
        if cause and cause.fix == _EXTRA_WORDS:
            print(f"help: {cause.fix}", file=sys.stderr)
        if cause and "--json" in arguments:
            _print_errors([cause])
        return int(stop.code or 0)
    except KeyboardInterrupt as stop:  # while the command is still being imported
        if "--json" in arguments and (cause := _cause(stop)):
            _print_errors([cause])
        return Status.INTERRUPTED
    except RibbitError as error:
        broke_down = isinstance(error, RuleFault)
        _report(error.diagnostics, "fault" if broke_down else "error", "--json" in arguments)
        if isinstance(error, Undecided):
            return Status.UNDECIDED
        return Status.FAULT if broke_down else Status.UNUSABLE
    except MemoryError:
        out_of_memory = Diagnostic("out-of-memory", "The memory ran out.", None, "Give a lower --max-memory.")
        _report((out_of_memory,), "error", "--json" in arguments)
        return Status.UNDECIDED
    return Status.FINE


def main() -> None:
    gc.set_threshold(50_000)  # starting up makes many objects and little garbage
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name that the terminal cannot spell is no reason to stop
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
    except BrokenPipeError:  # the reader has gone, as `head` does
        _silence(sys.stdout)
        status = Status.CLOSED_PIPE
    except OSError as error:
        if error.errno not in _FAILED_WRITES:
            raise
        with contextlib.suppress(OSError):
            print(f"error[cannot-write]: The output cannot be written: {error.strerror}.", file=sys.stderr)
        _silence(sys.stdout, sys.stderr)
        status = Status.UNUSABLE
    gc.freeze()  # nor is it worth looking for any on the way out
    sys.exit(status)


def _silence(*streams: TextIO) -> None:
    """Or Python would try what is unwritten again on its way out, and complain."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
