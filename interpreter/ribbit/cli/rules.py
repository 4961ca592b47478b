"""`ribbit rules`."""

from __future__ import annotations

import io
import sys
from typing import Annotated

import typer

from ribbit.authoring import rules_page
from ribbit.authoring.merged import merged_spec
from ribbit.cli.arguments import GameName, Json, Players, Settings, Variants, load_game, read_settings
from ribbit.cli.output import print_json


def rules(
    game: GameName,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    spec: Annotated[
        bool,
        typer.Option("--spec", help="Print the spec as one file, with its parts and variants merged in."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Print a game's rules as a page of Markdown, or as one merged spec.

    \b
    Examples:
      ribbit rules king-frog > king-frog.md
      ribbit rules frogger --variant crocodiles --spec > merged.yaml
    """
    loaded = load_game(game, players, variants, settings)
    text = merged_spec(loaded, read_settings(settings)) if spec else rules_page(loaded)
    if as_json:
        print_json({"spec" if spec else "markdown": text})
        return
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # a file must keep every character, whatever the locale
    print(text, end="")
