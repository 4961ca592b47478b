"""What `check` and `reach` found, for `--json`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from ribbit.checks.results import Check, Finding, Reach, Report
from ribbit.checks.sweep import SweepRow
from ribbit.errors import as_data
from ribbit.game.record import Record

Data = dict[str, object]


def _text(record: Record | None) -> str | None:
    return None if record is None else str(record)


def _checks(report: Report) -> tuple[Check, ...]:
    """A script can count on the main checks being listed, even where no game was searched."""
    unsearched = () if report.efforts else ("no-dead-end", "can-finish", "always-ends")
    return *report.checks, *(
        Check(name, "unknown", "no game was searched", method="none") for name in unsearched
    )


def report_data(report: Report) -> Data:
    checks, efforts = [*map(check_data, _checks(report))], [*map(asdict, report.efforts)]
    return {"ok": report.ok, "players": report.players, "checks": checks, "efforts": efforts}


def check_data(check: Check) -> Data:
    return {
        "name": check.name,
        "verdict": check.verdict,
        "method": check.method,
        "record": _text(check.record),
        "ok": check.ok,
        "summary": check.summary,
        "findings": [*map(_finding, check.findings)],
    }


def _finding(finding: Finding) -> Data:
    related = [{"note": note, "file": at.file, "line": at.line} for note, at in finding.diagnostic.related]
    return {
        **as_data(finding.diagnostic),
        "related": related,
        "rule": finding.rule,
        "fault": finding.fault,
        "players": finding.players,
        "record": _text(finding.record),
        "shortest": finding.shortest,
        "breaks_on": finding.breaks_on,
        "twin": _text(finding.twin),
        "loop_from": finding.loop_from,
    }


def sweep_data(rows: Sequence[SweepRow]) -> Data:
    """Its `checks` give each check's worst verdict in any combination."""
    worst: dict[str, Check] = {}
    for check in (check for row in rows if row.report for check in _checks(row.report)):
        worst[check.name] = max(worst.get(check.name, check), check, key=_badness)
    checks = [*map(check_data, worst.values())]
    return {"ok": all(row.ok for row in rows), "checks": checks, "combinations": [*map(_row, rows)]}


def _badness(check: Check) -> tuple[int, bool]:
    return ("proved", "unknown", "refuted").index(check.verdict), not check.ok


def _row(row: SweepRow) -> Data:
    report = report_data(row.report) if row.report else {"ok": row.ok, "checks": []}
    return {"variants": row.variants, **report, "skipped": row.skipped, "errors": [*map(as_data, row.errors)]}


def reach_data(result: Reach) -> Data:
    return {
        "verdict": result.verdict,
        "method": result.method,
        "record": _text(result.record),
        "moves": result.record and len(result.record.moves),
        "shortest": result.shortest,
        "summary": result.summary,
        "effort": asdict(result.effort),
    }
