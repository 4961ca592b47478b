"""What `odds`, `simulate` and `compare` share: how a result is handed over."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ribbit.cli.output import print_json

if TYPE_CHECKING:
    from ribbit.display.results import Result

Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Also write a web page with plots.")
]
Csv = Annotated[
    Path | None, typer.Option("--csv", metavar="FILE.csv", help="Also write the figures for a spreadsheet.")
]
Measures = Annotated[
    list[str] | None,
    typer.Option(
        "--measure",
        metavar="MEASURE",
        help='Your own figure, like "largest: VALUE" or "first: VALUE; when: CONDITION". Repeatable.',
    ),
]
Play = Annotated[str, typer.Option("--play", metavar="random|best", help="How every seat chooses.")]


def prepare_files(report: Path | None, csv: Path | None) -> None:
    """Call this before the work begins."""
    if report or csv:
        from ribbit.reports import check_csv, check_report

        for check, path in ((check_report, report), (check_csv, csv)):
            if path:
                check(path)


def hand_over(result: Result, as_json: bool, report: Path | None, csv: Path | None) -> None:
    from ribbit.display.console import make_console, safe
    from ribbit.display.results import show_result
    from ribbit.reports import write_csv, write_report

    try:
        if not as_json:
            show_result(result)
    finally:  # a reader that has gone, as `head` does, must not cost the files
        if csv:
            write_csv(result, csv)
        if report:
            write_report(result, report)
    if as_json:
        print_json(result.as_data())
    elif report or csv:
        make_console().print(safe(f"\nWrote {' and '.join(str(path) for path in (report, csv) if path)}."))
