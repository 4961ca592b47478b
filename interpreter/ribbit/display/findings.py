"""What `check` and `reach` found: a table of verdicts, and each fault as a story."""

from __future__ import annotations

import contextlib
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich.text import Text

from ribbit.checks.results import Check, Finding, Reach, Report
from ribbit.checks.sweep import SweepRow
from ribbit.display.board import draw_board
from ribbit.display.console import render, safe
from ribbit.display.story import tell
from ribbit.errors import RuleFault, plain
from ribbit.game.examples import as_example
from ribbit.game.game import Game
from ribbit.game.record import Record
from ribbit.game.titles import particulars
from ribbit.phrases import counted, for_players, in_a_row

_COLOURS = {"proved": "green", "reachable": "green", "unknown": "yellow"}
_BY = {"induction": " (by induction)", "ranking": " (by a ranking)"}
_MOST_MOVES = 120  # of a fault's story; its record has them all
_NBSP = "\N{NO-BREAK SPACE}"


def heading(game: Game, counts: Sequence[int], start: Record | None) -> Text:
    players = _players(counts) + (f", after the {counted(len(start.moves), 'move')} given" if start else "")
    extras = ", ".join(particulars(game))
    return safe(f"{game.title} ({extras}), {players}" if extras else f"{game.title}, {players}", "bold")


def _players(counts: Sequence[int]) -> str:
    return f"{counts[0]} to {counts[-1]} players" if len(counts) > 2 else for_players(counts, "or")


def show_report(report: Report, width: int, examples: bool = False) -> Iterator[Text]:
    column = max(len(check.name) for check in report.checks)
    for check in report.checks:
        style = _COLOURS.get(check.verdict, "blue" if check.ok else "bold red")
        note = " (only a note)" if check.verdict == "refuted" and check.ok else ""
        name = safe(f"  {check.name:<{column}}  ")
        yield Text.assemble(name, (f"{check.verdict:<9}", style), safe(check.summary + _how(check) + note))
    if report.efforts:
        yield Text()
    for effort in report.efforts:
        yield safe(f"  {for_players([effort.players])}: searched {effort}, in {effort.seconds:.1f} s")
    faults = [finding for finding in report.findings if finding.fault]
    yield from _faults(faults, width, examples, bool(report.start))
    if len(faults) < len(report.findings):
        yield Text()
    for finding in report.findings[len(faults) :]:
        yield from _note(finding, width, examples)
    yield Text()
    yield _conclusion(report)


def news(check: Check) -> str:
    """A verdict that is told while the check goes on."""
    faults = [finding.diagnostic for finding in check.findings if finding.fault]
    where = f"{faults[0].place.file}:{faults[0].place.line}: " if faults and faults[0].place else ""
    what = f": {where}{faults[0].message}" if faults else _how(check)
    return plain(f"so far: {check.name} {check.verdict}{what}")


def _how(check: Check) -> str:
    return _BY.get(check.method, "")


def _conclusion(report: Report) -> Text:
    if faults := sum(finding.fault for finding in report.findings):
        return Text(f"{counted(faults, 'fault')} found.", "bold red")
    if not report.efforts:
        return Text(
            "No fault found in the rules as they read. Leave out --static to search the game.", "green"
        )
    if unknown := sum(check.verdict == "unknown" for check in report.checks):
        open_ = f"{counted(unknown, 'check')} {'is' if unknown == 1 else 'are'} not proved"
        return Text(f"No fault found, but {open_}.", "green")
    complete = all(effort.complete for effort in report.efforts)
    return Text(
        f"No fault found, and {'the search was complete' if complete else 'every check is decided'}.", "green"
    )


def _faults(faults: list[Finding], width: int, examples: bool, from_a_record: bool) -> Iterator[Text]:
    """One broken rule can stop every example. Then the first stands for the rest."""
    alike: dict[object, list[Finding]] = {}
    for finding in faults:
        found = finding.diagnostic
        alike.setdefault(
            found.related if found.code == "example" and found.related else id(finding), []
        ).append(finding)
    for first, *rest in alike.values():
        yield from (Text(), *_fault(first, width, examples, from_a_record))
        if rest:
            names = dict.fromkeys(each.rule.removeprefix("examples.") for each in rest)
            yield safe(f"  The same rule also fails {in_a_row(names)}.")


def _fault(finding: Finding, width: int, examples: bool, from_a_record: bool) -> Iterator[Text]:
    yield render(finding.diagnostic, "fault")
    record = finding.record
    if record is None:
        yield from [safe(f"  With {for_players(finding.players, 'or')}.")] if finding.players else []
        return
    others = [count for count in finding.players if count != record.game.players]
    who = f"With {for_players([record.game.players])}" + (f" (and with {in_a_row(others)})" if others else "")
    played = finding.played_out(record)
    if finding.twin:
        for which, game in (("first", record), ("second", finding.twin)):
            yield from (Text(), safe(f"  {who}, the {which} game:"), *story(game, width, _MOST_MOVES))
    elif played.moves:
        shortest = "a shortest way on from the saved game" if from_a_record else "a shortest game"
        which = shortest if finding.shortest else "a game"
        yield from (Text(), safe(f"  {who}, {which} that shows it, in {counted(len(played.moves), 'move')}:"))
        yield from story(played, width, _MOST_MOVES)
    else:
        yield from (Text(), safe(f"  {who}, this is so before any move:"), *story(played, width))
    if examples:
        yield from _example(finding, played)


def _example(finding: Finding, record: Record) -> Iterator[Text]:
    invariant = record.game.rules.invariants.get(finding.rule.removeprefix("invariants."))
    then = [invariant.tree.text] if invariant and invariant.path == finding.rule else []
    yield from (Text(), safe(as_example(record, finding.diagnostic.code, then).rstrip()))


def _note(finding: Finding, width: int, examples: bool) -> Iterator[Text]:
    found, record = finding.diagnostic, finding.record
    where = f"{found.place.file}:{found.place.line}: " if found.place else ""
    why = "".join(f" {note[0].upper()}{note[1:]}." for note, _ in found.related)
    yield Text.assemble((f"note[{found.code}]: ", "bold blue"), safe(f"{where}{found.message}{why}"))
    if found.code == "unproved" and found.fix:
        yield safe(f"  {found.fix}")
    if record and finding.loop_from is not None:
        after = f"after {counted(finding.loop_from, 'move')}" if finding.loop_from else "from the start"
        yield safe(f"  With {for_players([record.game.players])}, {after}, these can repeat for ever:")
        yield _moves(record.moves[finding.loop_from :], width, _MOST_MOVES)
        yield from _example(finding, record) if examples else ()


def story(record: Record, width: int, most: int | None = None) -> Iterator[Text]:
    """Its moves, what the last one did, and the board with nothing hidden. The last move may break down."""
    state = replace(record, moves=record.moves[:-1]).replay()
    lines: list[str] = []
    caption: list[Text] = []
    if record.moves:
        yield _moves(record.moves, width, most)
        lines = tell(state, record.moves[-1:], secrets=True)
        try:
            state = state.apply(record.moves[-1])
        except RuleFault:
            caption = [Text("  The board before that move:")]
    if lines:
        yield from (Text(), safe("\n".join(["  The last move:", *(f"    {line}" for line in lines)])))
    with contextlib.suppress(RuleFault):  # a score or a list of moves may be what is at fault
        board = draw_board(state, secrets=True, width=width - 4)
        yield from (Text(), *caption, *(Text("    ") + line if line else line for line in board.split()))


def _moves(moves: Sequence[str], width: int, most: int | None) -> Text:
    skipped = max(len(moves) - most, 0) if most else 0
    shown = [f"({counted(skipped, 'earlier move')})"] * bool(skipped) + list(moves[skipped:])
    text = ", ".join(move.replace(" ", _NBSP) for move in shown)
    wrapped = textwrap.wrap(text, width - 4, break_long_words=False, break_on_hyphens=False)
    return safe("\n".join(f"    {line}" for line in wrapped).replace(_NBSP, " "))


def show_reach(result: Reach, width: int) -> Iterator[Text]:
    yield Text.assemble(
        (f"{result.verdict}: ", f"bold {_COLOURS.get(result.verdict, 'red')}"), safe(result.summary)
    )
    if result.record:
        yield from story(result.record, width)
    elif result.verdict == "unknown":
        yield Text("To search for longer, give --timeout SECONDS; to make the game smaller, --set an option.")


def row_name(variants: Iterable[str]) -> str:
    return " + ".join(variants) or "(no variant)"


def show_row(row: SweepRow, column: int) -> Text:
    name = safe(f"  {row_name(row.variants):<{column}}  ")
    if row.report is None:
        result = ("skipped   ", "dim") if row.skipped else ("unusable  ", "bold red")
        return Text.assemble(name, result, safe(row.errors[0].message))
    if faults := [finding for finding in row.report.findings if finding.fault]:
        each = (f"{it.diagnostic.code} in {it.rule}, with {for_players(it.players, 'or')}" for it in faults)
        return Text.assemble(name, ("fault     ", "bold red"), safe("; ".join(each)))
    verdicts, efforts = [check.verdict for check in row.report.checks], row.report.efforts
    proved, unknown = verdicts.count("proved"), verdicts.count("unknown")
    tally = f"{_players(row.report.players)}: {proved} proved, {unknown} unknown"
    if efforts:
        states, games = sum(each.states for each in efforts), sum(each.games for each in efforts)
        tally += f", in {counted(states, 'position')} and {counted(games, 'game')}"
    return Text.assemble(name, ("no fault  ", "green"), tally)
