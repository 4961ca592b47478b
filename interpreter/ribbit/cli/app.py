"""The commands, and what becomes of an error."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Annotated

import typer

from ribbit.cli.output import INTERRUPTED, Status, print_errors
from ribbit.errors import Diagnostic, RibbitError, RuleFault, Undecided

# Each is the function of that name in the module of that name. Only the one that is run is imported.
COMMANDS = (
    "games",
    "play",
    "table",
    "workshop",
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
    from ribbit.display.console import make_console, render

    console = make_console(stderr=True)
    for diagnostic in diagnostics[:_MOST_SHOWN]:
        console.print(render(diagnostic, label))
    if len(diagnostics) > _MOST_SHOWN:
        console.print(f"There are {len(diagnostics) - _MOST_SHOWN} more, which --json lists too.")
    if as_json:
        print_errors(diagnostics)


def _cause(stop: BaseException | None) -> Diagnostic | None:
    """Why typer exits, unless a command asked it to and so has printed its own result."""
    if isinstance(stop, KeyboardInterrupt) or isinstance(stop and stop.__cause__, KeyboardInterrupt):
        return INTERRUPTED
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
            print_errors([cause])
        return int(stop.code or 0)
    except KeyboardInterrupt:  # while the command is still being imported
        if "--json" in arguments:
            print_errors([INTERRUPTED])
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
