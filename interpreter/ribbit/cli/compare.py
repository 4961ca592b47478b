"""`ribbit compare`."""

from __future__ import annotations

from typing import Annotated

import typer

from ribbit.cli import arguments as shared
from ribbit.cli.output import Status
from ribbit.cli.results import Csv, Measures, Play, Report, hand_over, prepare_files
from ribbit.cli.searching import Start, load_start
from ribbit.display.console import progress_bar
from ribbit.errors import spec_error


def compare(
    game: shared.GameName,
    variants: Annotated[
        list[str] | None,
        typer.Option(
            "--variant",
            metavar="NAME_OR_FILE",
            help="A variant to set beside the game; A+B for two at once. Repeatable.",
        ),
    ] = None,
    sweeps: Annotated[
        list[str] | None,
        typer.Option(
            "--sweep",
            metavar="OPTION=VALUES",
            help="Compare values of an option, or of `players`: 3..5 or 2,4,8.",
        ),
    ] = None,
    players: shared.Players = None,
    settings: shared.Settings = None,
    play: Play = "random",
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot", metavar="[SEAT=]NAME", help="Sample with this bot, in every seat or in one. Repeatable."
        ),
    ] = None,
    ladder: Annotated[
        bool,
        typer.Option(
            "--ladder", help="Also play with ever stronger bots, and warn where a conclusion changes."
        ),
    ] = False,
    games: Annotated[
        int | None,
        typer.Option("--games", metavar="N", help="Games to sample for each column that is not exact."),
    ] = None,
    max_moves: Annotated[
        int | None,
        typer.Option("--max-moves", metavar="N", min=1, help="Cut a sampled game off after this many moves."),
    ] = None,
    max_states: Annotated[
        int | None,
        typer.Option(
            "--max-states",
            metavar="N",
            min=0,
            help="Sample a game with more states than this. By default, 3 million.",
        ),
    ] = None,
    measures: Measures = None,
    start: Start = None,
    report: Report = None,
    csv: Csv = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    engine: shared.EngineName = None,
    as_json: shared.Json = False,
) -> None:
    """Show what variants change, or what an option does, side by side.

    Figures are exact where the games are small enough. Otherwise they are sampled, and a change that
    sampling alone could give is marked as noise.

    \b
    Examples:
      ribbit compare frogger --variant abstract-play
      ribbit compare king-frog --variant cancel --variant high-first --play best
      ribbit compare king-frog --sweep top_card=2..5 --report cards.html
      ribbit compare my-rule.yaml --bot search --games 100
      ribbit compare king-frog --ladder
    """
    from ribbit import comparison
    from ribbit.bots import read_bots
    from ribbit.comparison.contenders import Options, load_contenders

    if sweeps and len(sweeps) > 1:
        fix = "Sweep one option at a time, and fix the others with --set."
        raise spec_error("bad-argument", "--sweep can be given only once.", None, fix)
    sweep = sweeps[0] if sweeps else None
    prepare_files(report, csv)
    options: Options = shared.read_settings(settings)
    record = None
    if start:  # what the command line leaves open is taken from the record
        own, record = load_start(game, None, None, None, start)
        usual = {
            name: value
            for name, value in own.changed_options.items()
            if name != (sweep or "").partition("=")[0].strip()
        }
        players, options = players or own.players, {**usual, **options}
    loaded = load_contenders(game, variants or (), sweep, players, options, alone=ladder)
    most = max(each.players for each in loaded)
    by_seat = read_bots(bots, most)
    alike = len(by_seat) == most and len(set(by_seat.values())) == 1
    with progress_bar("Comparing") as update:
        found = comparison.compare(
            *loaded,
            play=play,
            bots=by_seat[1] if alike else by_seat,
            ladder=ladder,
            games=games,
            seed=seed,
            max_moves=max_moves,
            max_states=max_states,
            measures=measures or (),
            start=record,
            engine=engine,
            threads=threads,
            progress=lambda doing: update(note=doing),
        )
    hand_over(found, as_json, report, csv)
    if any(column.faults for column in found.columns):
        raise typer.Exit(Status.FAULT)
