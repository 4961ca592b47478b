"""`ribbit replay`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ribbit.cli.arguments import Ascii, Json, Settings, Variants, read_settings
from ribbit.cli.output import Status, print_json
from ribbit.errors import as_data
from ribbit.game.record import read_under
from ribbit.repl.replaying import replay_record, result_data, show_replay
from ribbit.repl.screen import Screen


def replay(
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A saved game or a counterexample.")],
    seat: Annotated[
        int | None,
        typer.Option("--seat", metavar="N", help="Show only what this seat knew. By default, all."),
    ] = None,
    boards: Annotated[bool, typer.Option("--boards", help="Draw the board before every choice.")] = False,
    trace: Annotated[bool, typer.Option("--trace", help="Name each rule as it fires.")] = False,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="Use this game in place of the record's.")
    ] = None,
    variants: Variants = None,
    settings: Settings = None,
    ascii: Ascii = False,
    as_json: Json = False,
) -> None:
    """Rerun a saved game or a counterexample, and tell it in words.

    Exits with 1 if it runs into a fault, a dead end or a broken invariant, and with 2 if a move does not fit.

    \b
    Examples:
      ribbit replay friday.yaml
      ribbit replay friday.yaml --seat 2 --boards
      ribbit replay friday.yaml --variant my-rule.yaml
    """
    result = replay_record(read_under(record, game, None, variants or (), read_settings(settings)), seat)
    if as_json:
        print_json(
            {
                "ok": not result.faults,
                **result_data(result.outcome),
                "moves": len(result.timeline),
                "other_rules": result.other_rules,
                "faults": [as_data(fault) for fault in result.faults],
            }
        )
    else:
        show_replay(Screen(ascii), result, seat, boards, trace and seat is None)
    if result.faults:
        raise typer.Exit(Status.FAULT)
