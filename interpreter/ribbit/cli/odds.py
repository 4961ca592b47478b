"""`ribbit odds`."""

from __future__ import annotations

from typing import Annotated

import typer

from ribbit.cli import arguments as shared
from ribbit.cli.output import Status
from ribbit.cli.results import Csv, Measures, Play, Report, hand_over, prepare_files
from ribbit.cli.searching import Start, load_start
from ribbit.display.console import progress_bar


def odds(
    game: shared.GameName,
    play: Play = "random",
    players: shared.Players = None,
    variants: shared.Variants = None,
    settings: shared.Settings = None,
    measures: Measures = None,
    start: Start = None,
    report: Report = None,
    csv: Csv = None,
    max_states: shared.MaxStates = None,
    max_memory: shared.MaxMemory = None,
    timeout: shared.Timeout = None,
    threads: shared.Threads = None,
    engine: shared.EngineName = None,
    seed: Annotated[
        int | None,
        typer.Option("--seed", metavar="N", help="Changes nothing, since exact odds sample nothing."),
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Work out exactly who wins, how a game ends and how long it takes.

    It needs the game's whole graph, and exits 3 if that does not fit: by default, in 50 million states.
    Best play is for one player, or two with opposed aims and no lasting secrets.

    \b
    Examples:
      ribbit odds king-frog
      ribbit odds king-frog --players 3 --set top_card=3
      ribbit odds ur --set pieces=2 --play best --report ur.html
      ribbit odds king-frog --measure "largest: lead; at: planning"
    """
    from ribbit import solving

    budget = shared.read_budget(max_states, max_memory, timeout)
    prepare_files(report, csv)
    loaded, record = load_start(game, players, variants, settings, start)
    with progress_bar("Solving") as update:
        found = solving.odds(
            loaded,
            play=play,
            max_states=budget.max_states,
            max_memory=budget.max_memory,
            timeout=budget.timeout,
            measures=measures or (),
            start=record,
            engine=engine,
            threads=threads,
            progress=lambda doing: update(note=doing),
        )
    hand_over(found, as_json, report, csv)
    if found.faults:
        raise typer.Exit(Status.FAULT)
