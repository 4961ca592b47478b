"""What `ribbit check` and `ribbit reach` share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from ribbit.checks.budget import Means, seconds_allowed
from ribbit.cli import arguments as shared
from ribbit.display.console import make_console
from ribbit.errors import RecordError
from ribbit.game.game import Game, load
from ribbit.game.record import Record

Start = Annotated[
    Path | None, typer.Option("--from", metavar="RECORD", help="Start where this saved game stands.")
]
Timeout = Annotated[
    float | None,
    typer.Option(
        "--timeout",
        metavar="SECONDS",
        min=0,
        help="Search and prove for about this long. By default, 10, or up to 60 while a proof is getting on.",
    ),
]
MaxStates = Annotated[
    int | None,
    typer.Option(
        "--max-states",
        metavar="N",
        min=1,
        help="Search this many states, then sample as many moves. Without --timeout, there is then no clock.",
    ),
]
AsExample = Annotated[bool, typer.Option("--example", help="Print what is found as an example for the spec.")]


def read_means(
    max_states: int | None,
    max_memory: str | None,
    timeout: float | None,
    seed: int | None,
    engine: str | None,
    threads: int | None,
) -> Means:
    memory = shared.read_budget(max_states, max_memory, timeout).max_memory
    seconds, patient = seconds_allowed(timeout, max_states), timeout is None and max_states is None
    return Means(seconds, max_states, memory, seed or 0, engine, threads, patient=patient)


def load_start(
    game: str,
    players: int | None,
    variants: Sequence[str] | None,
    settings: Sequence[str] | None,
    start: Path | None,
) -> tuple[Game, Record | None]:
    """What the command line leaves open is taken from the record, if that is of the same game."""
    loaded = shared.load_game(game, players, variants, settings)
    if start is None:
        return loaded, None
    try:
        saved = Record.read(start).game
    except RecordError:  # its own game may be gone; any other mistake comes up again below
        saved = None
    if saved and saved.name == loaded.name:
        variants = loaded.spec.variants or saved.spec.variants
        usual = load(loaded.spec.game, players or saved.players, variants)
        kept = {name: value for name, value in saved.changed_options.items() if name in usual.options}
        loaded = usual.with_settings(options={**kept, **shared.read_settings(settings)})
    return loaded, Record.read(start, loaded)


def page_width() -> int:
    return max(min(make_console().width, 100), 40)


def show(texts: Iterable[Text]) -> None:
    console = make_console()
    for text in texts:
        console.print(text, soft_wrap=True)
