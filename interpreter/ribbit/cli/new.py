"""`ribbit new`."""

from __future__ import annotations

import contextlib
from typing import Annotated

import typer

from ribbit.authoring.scaffold import file_for, leave_schema, new_game, new_variant
from ribbit.cli.arguments import Json
from ribbit.cli.output import print_json
from ribbit.display.console import make_console, safe
from ribbit.game.record import write_whole
from ribbit.source.files import in_command


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The file is called NAME.yaml.")],
    of: Annotated[
        str | None, typer.Option("--of", metavar="GAME", help="Start a variant of this game or variant.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Start a game or a variant, in a commented file that already works. No file of yours is overwritten.

    Beside it goes ribbit.schema.json, from which editors offer completion. Ribbit itself does not need it.

    \b
    Examples:
      ribbit new my-rule --of king-frog
      ribbit new my-game
    """
    path = file_for(name)
    draft = new_game(path) if of is None else new_variant(path, of)
    with contextlib.suppress(OSError):  # writing will fail too, and say why
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, draft)
    leave_schema(path.parent)
    if as_json:
        print_json({"out": str(path)})
        return
    commands = [f"  ribbit {command} {in_command(path)}" for command in ("check", "play")]
    make_console().print(safe("\n".join([f"Wrote {path}. Edit it, and then run:", *commands])))
