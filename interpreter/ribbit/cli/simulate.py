"""`ribbit simulate`."""

from __future__ import annotations

from typing import Annotated

import typer

from ribbit.cli import arguments as shared
from ribbit.cli.output import Status
from ribbit.cli.results import Csv, Measures, Report, hand_over, prepare_files
from ribbit.cli.searching import Start, load_start
from ribbit.display.console import make_console, progress_bar, render


def simulate(
    game: shared.GameName,
    games: Annotated[
        int | None,
        typer.Option(
            "--games", metavar="N", min=1, help="By default 10,000, or 200 with a bot that looks ahead."
        ),
    ] = None,
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="[SEAT=]NAME",
            help="For all seats or one: random, action, greedy, search, search:2000 or perfect. Repeatable.",
        ),
    ] = None,
    players: shared.Players = None,
    variants: shared.Variants = None,
    settings: shared.Settings = None,
    max_moves: Annotated[
        int | None,
        typer.Option(
            "--max-moves",
            metavar="N",
            min=1,
            help="Cut a game off after this many moves, rolls and deals. "
            "By default 200,000, or 2,000 with a bot that looks ahead.",
        ),
    ] = None,
    measures: Measures = None,
    start: Start = None,
    report: Report = None,
    csv: Csv = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: Annotated[
        str | None,
        typer.Option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster at this address."),
    ] = None,
    engine: shared.EngineName = None,
    as_json: shared.Json = False,
) -> None:
    """Play many games with bots, and show who wins, how games end and which rules come into play.

    A seat that is given no bot plays at random. Ctrl-C shows the games so far.

    \b
    Examples:
      ribbit simulate king-frog --players 4 --games 1000000
      ribbit simulate frogger --bot search:500 --games 100 --report frogger.html
      ribbit simulate king-frog --bot 1=search --bot 2=perfect --seed 1
    """
    from ribbit import simulation
    from ribbit.bots import read_bots, seat_bots
    from ribbit.simulation.run import usual_games

    prepare_files(report, csv)
    loaded, record = load_start(game, players, variants, settings, start)
    seated = seat_bots(read_bots(bots, loaded.players), loaded, engine)
    games = games or usual_games(seated)
    with progress_bar("Playing", games) as update:
        found = simulation.simulate(
            loaded,
            games,
            bots=seated,
            seed=seed,
            max_moves=max_moves,
            measures=measures or (),
            start=record,
            each_game=csv is not None,
            engine=engine,
            threads=threads,
            cluster=cluster,
            progress=lambda done: update(done, f"{done:,} of {games:,} games"),
        )
    hand_over(found, as_json, report, csv)
    if found.lost:
        make_console(stderr=True).print(render(found.lost, "error"))
        raise typer.Exit(Status.UNUSABLE)
    if found.interrupted or found.broken:
        raise typer.Exit(Status.INTERRUPTED if found.interrupted else Status.FAULT)
