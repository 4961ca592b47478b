"""`ribbit games`."""

from __future__ import annotations

import textwrap
from typing import Annotated

import typer

from ribbit.authoring.markdown import player_range
from ribbit.cli.arguments import Json
from ribbit.cli.output import print_json
from ribbit.display.console import make_console, safe
from ribbit.game.game import Game, load
from ribbit.game.titles import as_set_flag
from ribbit.source.library import bundled_games, bundled_variants
from ribbit.syntax.fields import field, text


def games(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="Describe this game in full.")] = None,
    as_json: Json = False,
) -> None:
    """List the bundled games, with their variants and options.

    \b
    Examples:
      ribbit games
      ribbit games frogger
    """
    loaded = {name: load(name) for name in ([game] if game else bundled_games())}
    if as_json:
        print_json({"games": [_as_data(name, each) for name, each in loaded.items()]})
        return
    console = make_console()
    for name, each in loaded.items():
        console.print(safe(name, "bold") + safe(f": {each.title}, for {player_range(each.player_counts)}"))
        for line in _in_full(each) if game else _in_short(each):
            console.print(
                safe(
                    textwrap.fill(
                        line, min(console.width, 100), subsequent_indent="      ", break_on_hyphens=False
                    )
                )
            )


def _in_short(game: Game) -> list[str]:
    listed = {"variants": list(bundled_variants(game.spec.game)), "options": list(game.options)}
    return [f"  {what}: {', '.join(names)}" for what, names in listed.items() if names]


def _in_full(game: Game) -> list[str]:
    options = field(game.spec.root, "options")
    lines = [f"  {text(game.spec.root, 'text')}"]
    for name, value in game.options.items():
        notes = [text(field(options, name), key) for key in ("text", "ruling")]
        limits = text(field(options, name), "range")
        lines.append(
            f"  --set {as_set_flag(name, value)}{f' ({limits})' if limits else ''}  {' '.join(notes).strip()}"
        )
    return lines + [
        f"  --variant {name}  {note.text}" for name, note in bundled_variants(game.spec.game).items()
    ]


def _as_data(name: str, game: Game) -> dict[str, object]:
    return {
        "name": name,
        "title": game.title,
        "players": list(game.player_counts),
        "variants": list(bundled_variants(game.spec.game)),
        "options": dict(game.options),
    }
