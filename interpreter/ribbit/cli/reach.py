"""`ribbit reach`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ribbit.checks.reach import reach_with
from ribbit.cli import arguments as shared
from ribbit.cli import searching
from ribbit.cli.output import Status, print_json
from ribbit.display.console import progress_bar, safe
from ribbit.display.findings import heading, show_reach
from ribbit.display.findings_data import reach_data
from ribbit.errors import spec_error
from ribbit.game.examples import as_example

_STATUSES = {"reachable": Status.FINE, "unreachable": Status.FAULT, "unknown": Status.UNDECIDED}


def reach(
    game: shared.GameName,
    condition: Annotated[
        str | None, typer.Argument(metavar='["CONDITION"]', help="Written as in a spec, in quotes.")
    ] = None,
    ending: Annotated[str | None, typer.Option("--ending", metavar="NAME", help="Reach this ending.")] = None,
    players: shared.Players = None,
    variants: shared.Variants = None,
    settings: shared.Settings = None,
    start: searching.Start = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Save the game that is found.")
    ] = None,
    example: searching.AsExample = False,
    timeout: searching.Timeout = None,
    max_states: searching.MaxStates = None,
    max_memory: shared.MaxMemory = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    engine: shared.EngineName = None,
    as_json: shared.Json = False,
) -> None:
    """Find out whether something can happen, and how soonest.

    Exits with 0 if it can, 1 if it cannot, and 3 if the search could not tell.

    \b
    Examples:
      ribbit reach king-frog --ending lap --out lap.yaml
      ribbit reach king-frog "count(lost) == 0 and lead > 10" --players 3
      ribbit reach frogger "count(player(1).hand) >= 15" --example
    """
    if condition is None and ending is None:
        fix = 'Give a condition in quotes, such as "count(players) == 1", or --ending NAME.'
        raise spec_error("bad-argument", "There is nothing to reach.", None, fix)
    if out and out.exists():
        raise spec_error("file-exists", f"{out} already exists.", None, "Choose another name.")
    means = searching.read_means(max_states, max_memory, timeout, seed, engine, threads)
    loaded, record = searching.load_start(game, players, variants, settings, start)
    with progress_bar("Searching") as update:
        result = reach_with(
            loaded, condition, ending, record, replace(means, tell=lambda note: update(0, note))
        )
    try:
        if not as_json:
            title = heading(loaded, [loaded.players], record)
            searching.show([title, *show_reach(result, searching.page_width())])
        if example and result.record and not as_json:
            text = as_example(result.record, ending or "found", [condition] if condition else [])
            searching.show([safe(f"\n{text}")])
    finally:  # a reader that has gone, as `head` does, must not cost the file
        if out and result.record:
            result.record.save(out)
    if as_json:
        print_json(reach_data(result))
    elif out and result.record:
        searching.show([safe(f"\nSaved as {out}.")])
    raise typer.Exit(_STATUSES[result.verdict])
