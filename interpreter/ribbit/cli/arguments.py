"""The arguments that several commands share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated

import typer

from ribbit.engines.choose import known_engine
from ribbit.engines.interface import Budget
from ribbit.errors import RibbitError, spec_error
from ribbit.game.arguments import budget
from ribbit.game.game import Game, load
from ribbit.source.library import bundled_games, bundled_variants
from ribbit.source.nodes import Node
from ribbit.source.reader import read_text

_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


def complete_game(incomplete: str) -> list[str]:
    return [name for name in bundled_games() if name.startswith(incomplete)]


def _variants(context: typer.Context, incomplete: str) -> list[str]:
    # While an option still lacks its value, the game may not have been taken from the arguments.
    game = context.params.get("game") or next(iter(context.args), "")
    try:
        return [name for name in bundled_variants(game) if name.startswith(incomplete)]
    except RibbitError:
        return []


GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="A bundled game, or a game or variant file.", autocompletion=complete_game
    ),
]
Players = Annotated[
    int | None, typer.Option("--players", metavar="N", help="How many play. By default, the fewest.")
]
Variants = Annotated[
    list[str] | None,
    typer.Option(
        "--variant", metavar="NAME_OR_FILE", help="Use a variant. Repeatable.", autocompletion=_variants
    ),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="OPTION=VALUE", help="Set an option. Repeatable.")
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="Make chance and bots repeatable.")]
EngineName = Annotated[
    str | None,
    typer.Option(
        "--engine",
        metavar="python|native",
        help="By default, whichever will finish first.",
        callback=known_engine,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Ascii = Annotated[bool, typer.Option("--ascii", help="Draw the board with plain letters and signs only.")]
MaxStates = Annotated[
    int | None, typer.Option("--max-states", metavar="N", min=1, help="Stop searching at this many states.")
]
MaxMemory = Annotated[
    str | None,
    typer.Option(
        "--max-memory", metavar="SIZE", help="Such as 500M or 4G. By default, most of what is free."
    ),
]
Timeout = Annotated[
    float | None, typer.Option("--timeout", metavar="SECONDS", min=0, help="Stop after this long.")
]
Threads = Annotated[
    int | None, typer.Option("--threads", metavar="N", min=1, max=256, help="By default, one for each core.")
]


def read_settings(settings: Sequence[str] | None) -> dict[str, Node]:
    options = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise spec_error(
                "bad-option", f"`--set {setting}` gives no value.", None, "Write `--set OPTION=VALUE`."
            )
        options[name.strip()] = read_text(value, f"--set {name}")
    return options


def load_game(
    game: str, players: int | None, variants: Sequence[str] | None, settings: Sequence[str] | None
) -> Game:
    return load(game, players, variants or (), read_settings(settings))


def read_budget(max_states: int | None, max_memory: str | None, timeout: float | None) -> Budget:
    size = max_memory and re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *([KMGT]?)(?:I?B)?", max_memory.upper())
    if max_memory is not None and not size:
        raise spec_error(
            "bad-argument", f"`{max_memory}` is no amount of memory.", None, "Write it like 500M or 4G."
        )
    return budget(max_states, int(float(size[1]) * _UNITS[size[2]]) if size else None, timeout)
