"""`ribbit graph`."""

from __future__ import annotations

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ribbit.cli import arguments as shared
from ribbit.cli.output import Status, print_json
from ribbit.cli.searching import Start, load_start
from ribbit.display.console import make_console, progress_bar, safe
from ribbit.engines.interface import Budget, Progress, Stop
from ribbit.errors import spec_error
from ribbit.exports.formats import format_of
from ribbit.exports.phases import phase_diagram, phase_table
from ribbit.exports.states import state_diagram
from ribbit.game.game import Game
from ribbit.game.graph import Graph
from ribbit.game.record import Record, write_whole
from ribbit.game.titles import title
from ribbit.phrases import counted

_STOPPED = {
    Stop.STATES: "more would pass the limit on states. Give a higher --max-states to go further",
    Stop.DEPTH: "it reached --depth",
    Stop.WIDTH: "the seats that choose at once have too many joint moves to follow",
    Stop.MEMORY: "more would pass the limit on memory. Give a higher --max-memory to go further",
    Stop.TIME: "it reached --timeout",
    Stop.INTERRUPTED: "it was interrupted",
}


def graph(
    game: shared.GameName,
    players: shared.Players = None,
    variants: shared.Variants = None,
    settings: shared.Settings = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write a .svg, .dot or .graphml file.")
    ] = None,
    phases: Annotated[
        bool, typer.Option("--phases", help="Give the diagram of phases, not the graph of states.")
    ] = False,
    start: Start = None,
    depth: Annotated[
        int | None, typer.Option("--depth", metavar="N", min=0, help="Go at most this many moves ahead.")
    ] = None,
    max_states: shared.MaxStates = None,
    max_memory: shared.MaxMemory = None,
    timeout: shared.Timeout = None,
    threads: shared.Threads = None,
    engine: shared.EngineName = None,
    as_json: shared.Json = False,
) -> None:
    """Count a game's states and transitions, or draw or export them.

    \b
    Examples:
      ribbit graph king-frog
      ribbit graph kuhn-poker --out poker.svg
      ribbit graph frogger --from saved.yaml --depth 2 --out near.graphml
      ribbit graph frogger --phases --out phases.svg
    """
    form = format_of(out) if out else None
    if phases and (start or depth is not None):
        raise spec_error(
            "bad-argument", "--from and --depth do not apply to --phases.", None, "Leave them out."
        )
    loaded, record = load_start(game, players, variants, settings, start)
    if phases:
        _phases(loaded, out, as_json)
        return
    budget = replace(shared.read_budget(max_states, max_memory, timeout), max_depth=depth)
    if form and max_states is None:
        budget = replace(budget, max_states=form.states)
    found = _search(loaded, record, budget, engine, threads, edges=bool(out))
    interrupted = found.search.stop is Stop.INTERRUPTED
    written = None if interrupted else out
    if written and form:
        with progress_bar("Writing", 2 * found.states) as update:
            done = itertools.count()
            write_whole(written, form.write(state_diagram(found, lambda: update(next(done)))), overwrite=True)
    if as_json:
        print_json(_as_data(found, written))
    else:
        make_console().print(safe("\n".join(_in_words(found, start, written))))
    if interrupted:
        raise typer.Exit(Status.INTERRUPTED)


def _phases(game: Game, out: Path | None, as_json: bool) -> None:
    diagram = phase_diagram(game)
    if out:
        write_whole(out, format_of(out).write(diagram), overwrite=True)
    if as_json:
        paths = [node.data["path"] for node in diagram.nodes]
        edges = [[paths[edge.source], paths[edge.target]] for edge in diagram.edges]
        print_json({"nodes": paths, "edges": edges, "out": out and str(out)})
    else:
        make_console().print(safe(f"Wrote {out}." if out else phase_table(game)))


def _search(
    game: Game, record: Record | None, budget: Budget, engine: str | None, threads: int | None, edges: bool
) -> Graph:
    starts = [record.replay().slots] if record else None
    with progress_bar("Searching", budget.max_states) as update:

        def report(so_far: Progress) -> None:
            update(
                so_far.states, f"{so_far.states:,} states, depth {so_far.depth}, {so_far.memory >> 20:,} MB"
            )

        search = game.engine(engine).explore(
            starts, budget=budget, edges=edges, threads=threads, progress=report
        )
    return Graph(game, search)


def _as_data(found: Graph, written: Path | None) -> dict[str, object]:
    return {
        "states": found.states,
        "transitions": found.transitions,
        "complete": found.complete,
        "dead_ends": len(found.search.dead_ends),
        "breakdowns": len(found.search.faults),
        "seconds": found.seconds,
        "stopped_by": None if found.complete else found.search.stop.value,
        "depth": found.search.depth(found.states - 1),
        "bytes": found.search.memory,
        "engine": found.search.engine,
        "out": written and str(written),
    }


def _in_words(found: Graph, start: Path | None, written: Path | None) -> list[str]:
    search, game = found.search, found.game
    lines = [
        f"{title(game)}{f', from {start}' if start else ''}",
        f"{counted(found.states, 'state')} and {counted(found.transitions, 'transition')}, "
        f"found in {found.seconds:.2f} s by the {search.engine} engine.",
        "The graph is complete." if found.complete else f"The search is incomplete: {_STOPPED[search.stop]}.",
    ]
    if search.dead_ends or search.faults:
        lines.append("In some of these states play cannot go on. `ribbit check` shows why.")
    return [*lines, f"Wrote {written}."] if written else lines
