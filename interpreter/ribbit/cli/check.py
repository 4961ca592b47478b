"""`ribbit check`."""

from __future__ import annotations

import contextlib
import itertools
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from ribbit.checks.check import check_fully, check_statically, for_each_count
from ribbit.checks.results import Check, Report
from ribbit.checks.sweep import Sweep, SweepRow, combinations
from ribbit.cli import arguments as shared
from ribbit.cli import searching
from ribbit.cli.output import Status, print_json
from ribbit.cli.searching import show
from ribbit.cli.watching import watch
from ribbit.display import findings
from ribbit.display.console import progress_bar, render, safe
from ribbit.display.findings_data import report_data, sweep_data
from ribbit.errors import spec_error
from ribbit.game.record import Record
from ribbit.phrases import counted
from ribbit.scene.staging import layout_faults

_QUIET_SECONDS = 2.0


def check(
    game: shared.GameName,
    players: Annotated[
        int | None,
        typer.Option("--players", metavar="N", help="By default, each number that the game allows."),
    ] = None,
    variants: shared.Variants = None,
    settings: shared.Settings = None,
    static: Annotated[bool, typer.Option("--static", help="Only read the rules; search no games.")] = False,
    start: searching.Start = None,
    all_variants: Annotated[
        bool, typer.Option("--all-variants", help="Check briefly with each variant, and with each two.")
    ] = False,
    combine: Annotated[
        int | None,
        typer.Option(
            "--combine",
            metavar="N",
            min=1,
            help="With --all-variants: up to this many at once. By default, 2.",
        ),
    ] = None,
    watching: Annotated[bool, typer.Option("--watch", help="Check again whenever a file is saved.")] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FOLDER", help="Save the games that show each finding.")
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
    """Find the holes in a game's rules, and show how each can happen.

    Exits with 1 if it finds a fault. Notes, and checks that it could not decide, leave it at 0.

    \b
    Examples:
      ribbit check king-frog --players 2
      ribbit check king-frog --variant as-printed --out holes
      ribbit check my-rule.yaml --watch
      ribbit check frogger --all-variants --combine 1
    """
    given = {"--from": start, "--static": static, "--all-variants": all_variants, "--watch": watching}
    _refuse_clashes(given | {"--json": as_json, "--out": out, "--example": example})
    if combine and not all_variants:
        raise spec_error(
            "bad-argument", "--combine needs --all-variants.", None, "Add that, or leave it out."
        )
    means = searching.read_means(max_states, max_memory, timeout, seed, engine, threads)

    def once(heed: Callable[[], None] = lambda: None) -> bool:
        loaded, record = searching.load_start(game, players, variants, settings, start)
        games = [loaded] if players or record else for_each_count(loaded)
        title = findings.heading(loaded, [each.players for each in games], record)
        if all_variants:
            options, timed = shared.read_settings(settings), timeout is not None or max_states is not None
            sweep = Sweep(game, players, variants or (), options, static, means, timed)
            return _sweep(sweep, combinations(game, variants or (), combine or 2), title, as_json)
        with progress_bar("Checking") as update:
            news = _News()

            def tell(note: str) -> None:
                heed()
                update(0, note)
                news.tell()

            watched = replace(means, tell=tell, reached=None if as_json else news.hear)
            report = check_statically(games) if static else check_fully(games, record, watched)
        try:
            if not as_json:
                unused = dict.fromkeys(fault for each in games for fault in layout_faults(each))
                show([render(fault, "warning") for fault in unused])
                show([title, Text(), *findings.show_report(report, searching.page_width(), example)])
        finally:  # a reader that has gone, as `head` does, must not cost the files
            saved = _save(report, out) if out else []
        print_json(report_data(report)) if as_json else show(_about_records(report, out, saved))
        return report.ok

    if watching:
        watch(game, variants or (), once)
    raise typer.Exit(Status.FINE if once() else Status.FAULT)


class _News:
    """Tells the verdicts on stderr as they are reached, once a check has kept its user waiting."""

    def __init__(self) -> None:
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        self._waiting: dict[str, Check] = {}
        self._told: set[object] = set()

    def hear(self, check: Check) -> None:
        self._waiting[check.name] = check

    def tell(self) -> None:
        while self._waiting and time.monotonic() > self._quiet_until:
            check = self._waiting.pop(next(iter(self._waiting)))
            if (check.name, check.verdict) not in self._told:
                self._told.add((check.name, check.verdict))
                print(
                    findings.news(check), file=sys.stderr, flush=True
                )  # above the progress bar, if there is one


_CLASHES = {
    "--all-variants": ("--from", "--watch", "--out", "--example"),
    "--watch": ("--json",),
    "--static": ("--from",),
}


def _refuse_clashes(given: dict[str, object]) -> None:
    for one, others in _CLASHES.items():
        for other in others:
            if given[one] and given[other]:
                raise spec_error(
                    "bad-argument", f"{one} and {other} do not go together.", None, "Leave one out."
                )


def _save(report: Report, folder: Path) -> list[Path]:
    saved = []
    for finding in report.findings:
        code = finding.diagnostic.code
        for record, name in ((finding.record, code), (finding.twin, f"{code}-twin")):
            if record:
                with contextlib.suppress(OSError, ValueError):  # saving will say what is wrong
                    folder.mkdir(parents=True, exist_ok=True)
                saved.append(_keep(record, folder, name))
    return list(dict.fromkeys(saved))


def _keep(record: Record, folder: Path, name: str) -> Path:
    """No file is replaced: a name that another game has taken gets a number."""
    path, numbers, text = folder / f"{name}.yaml", itertools.count(2), str(record).encode()
    while os.path.lexists(path):
        with contextlib.suppress(OSError):
            if path.stat().st_size == len(text) and path.read_bytes() == text:
                return path
        path = folder / f"{name}-{next(numbers)}.yaml"
    record.save(path)
    return path


def _about_records(report: Report, out: Path | None, saved: Sequence[Path]) -> list[Text]:
    if saved:
        return [safe(f"Saved for `ribbit replay` and `ribbit play --load`: {', '.join(map(str, saved))}")]
    if out is None and any(finding.fault and finding.record for finding in report.findings):
        return [Text("To replay a fault, add --out FOLDER. To keep it as a test in the spec, add --example.")]
    return []


def _sweep(sweep: Sweep, every: Sequence[tuple[str, ...]], title: Text, as_json: bool) -> bool:
    column = max(len(findings.row_name(variants)) for variants in every)
    rows: list[SweepRow] = []
    show([] if as_json else [title, Text()])
    for variants in every:
        rows.append(sweep.row(variants))
        show([] if as_json else [findings.show_row(rows[-1], column)])
    bad = sum(not row.ok for row in rows)
    if as_json:
        print_json(sweep_data(rows))
    else:
        checked = counted(sum(not row.skipped for row in rows), "combination")
        found = f"Faults in {bad} of {checked}." if bad else f"No fault found in {checked}."
        show([Text(f"\n{found} For the details and a longer search, check one with --variant.")])
    return not bad
