"""`ribbit play`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ribbit.cli.arguments import (
    Ascii,
    EngineName,
    Json,
    Players,
    Seed,
    Settings,
    Variants,
    complete_game,
    read_settings,
)
from ribbit.cli.output import Status, print_json
from ribbit.errors import as_data
from ribbit.repl.loop import PlayLoop
from ribbit.repl.replaying import result_data
from ribbit.repl.screen import Screen
from ribbit.repl.session import Session
from ribbit.table.opening import Setup, open_match

AnyGame = Annotated[
    str | None,
    typer.Argument(
        metavar="[GAME]", help="A bundled game, or a game or variant file.", autocompletion=complete_game
    ),
]
Bots = Annotated[
    list[str] | None,
    typer.Option(
        "--bot", metavar="[SEAT=]NAME", help="Give a seat, or all, to random, search or perfect. Repeatable."
    ),
]
Load = Annotated[Path | None, typer.Option("--load", metavar="RECORD", help="Go on from a saved game.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with the last unfinished game.")]


def play(
    game: AnyGame = None,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    bots: Bots = None,
    load: Load = None,
    resume: Resume = False,
    debug: Annotated[
        bool, typer.Option("--debug", help="See every secret, and get commands for testing rules.")
    ] = False,
    ascii: Ascii = False,
    seed: Seed = None,
    engine: EngineName = None,
    as_json: Json = False,
) -> None:
    """Play a game, against bots or taking turns at one keyboard.

    Type `help` at the prompt for the commands. Moves can also be piped in, one to a line.

    \b
    Examples:
      ribbit play king-frog --bot 2=search
      ribbit play frogger --players 3 --variant crocodiles
      ribbit play --resume
      ribbit play my-rule.yaml --debug --load counterexample.yaml
    """
    setup = Setup(game, players, variants or (), read_settings(settings), bots or (), seed, engine)
    screen = _open_screen(ascii, stderr=as_json)
    match, notes = open_match(setup, load, resume, lenient=screen.interactive)
    session = Session(screen, match, debug)
    PlayLoop(session).run(notes)
    match = session.match  # `load` may have gone over to another
    if as_json:
        faults = [as_data(match.fault)] if match.fault else []
        record = str(match.timeline.record())
        print_json({"ok": not faults, **result_data(match.outcome), "faults": faults, "record": record})
    if match.fault or match.too_long:
        raise typer.Exit(Status.FAULT if match.fault else Status.UNDECIDED)


def _open_screen(ascii: bool, stderr: bool) -> Screen:
    screen = Screen(ascii, stderr)
    if screen.interactive and not screen.console.is_dumb_terminal:
        from ribbit.repl.terminal import Terminal

        return Terminal(ascii, stderr)
    return screen
