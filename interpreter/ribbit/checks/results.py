"""What `check` and `reach` give back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ribbit.errors import Diagnostic
from ribbit.game.record import Record
from ribbit.phrases import counted

Verdict = Literal["proved", "refuted", "unknown"]
# How a verdict was reached; docs/checks.md says what each rests on. The last two never give `proved`.
Method = Literal["static", "examples", "game", "complete-search", "induction", "ranking", "sampling", "none"]


@dataclass(frozen=True)
class Searched:
    """The searching that was done for one number of players."""

    players: int
    engine: str | None = None  # None if no search was needed
    states: int = 0  # found by breadth-first search
    complete: bool = False  # they are all that there are
    games: int = 0  # sampled, uniformly or steered
    steps: int = 0  # in those games
    seconds: float = 0.0  # without compiling

    def __str__(self) -> str:
        if self.complete:
            return f"all {counted(self.states, 'position')}"
        sampled = f" and {counted(self.games, 'sampled game')} ({counted(self.steps, 'move')})"
        return f"the first {counted(self.states, 'position')}{sampled if self.games else ''}"


@dataclass(frozen=True)
class Finding:
    """A fault in the rules, or only a note."""

    diagnostic: Diagnostic
    rule: str  # as a variant would name it
    fault: bool = True
    players: tuple[int, ...] = ()  # the numbers of players for which it was found
    record: Record | None = None  # a game that shows it
    shortest: bool = False  # breadth-first search has shown that no game does so in fewer moves
    breaks_on: str | None = None  # the move after the record's last, on which the rules break down
    twin: Record | None = None  # for a secret: a second game, which differs only in that secret
    loop_from: int | None = None  # for a loop: the record ends where it stood after this many moves

    def played_out(self, record: Record) -> Record:
        """One of its games, with the move on which the rules break down."""
        return replace(record, moves=(*record.moves, self.breaks_on)) if self.breaks_on else record


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    summary: str
    findings: tuple[Finding, ...] = ()
    record: Record | None = None  # of the first finding; for an ending or a goal, a game that gets there
    method: Method = "static"

    @property
    def ok(self) -> bool:
        return not any(finding.fault for finding in self.findings)


@dataclass(frozen=True)
class Report:
    checks: tuple[Check, ...]
    players: tuple[int, ...]
    efforts: tuple[Searched, ...] = ()
    start: Record | None = None  # if there is one, all that is said is about the games that begin with it

    @property
    def ok(self) -> bool:
        """No fault was found. Only the checks' verdicts say whether there can be none."""
        return all(check.ok for check in self.checks)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Faults first. One that refutes several checks is given once."""
        found = {id(finding): finding for check in self.checks for finding in check.findings}
        return tuple(sorted(found.values(), key=lambda finding: not finding.fault))

    def __iter__(self) -> Iterator[str]:
        """The names of the checks."""
        return (check.name for check in self.checks)

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]


@dataclass(frozen=True)
class Reach:
    verdict: Literal["reachable", "unreachable", "unknown"]
    summary: str
    effort: Searched
    record: Record | None = None
    shortest: bool = False  # breadth-first search has shown that no game does so in fewer moves
    method: Method = "sampling"


def merged(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each once, as it was first found, with all the numbers of players that it was found for."""
    first: dict[object, Finding] = {}
    for finding in findings:
        key = finding.diagnostic.code, finding.diagnostic.place, finding.rule
        known = first.get(key, finding)
        first[key] = replace(known, players=tuple(sorted({*known.players, *finding.players})))
    return tuple(first.values())
