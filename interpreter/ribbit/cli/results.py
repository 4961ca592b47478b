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
Play = Annotated[str, typer.Option("--play", metavar="random|best", help="How every seat chooses.")]


def prepare_report(report: Path | None) -> None:
    """Call this before the work begins."""
    if report:
        from ribbit.reports import check_report

        check_report(report)


def hand_over(result: Result, as_json: bool, report: Path | None) -> None:
    from ribbit.display.console import make_console, safe
    from ribbit.display.results import show_result
    from ribbit.reports import write_report

    try:
        if not as_json:
            show_result(result)
    finally:  # a reader that has gone, as `head` does, must not cost the page
        if report:
            write_report(result, report)
    if as_json:
        print_json(result.as_data())
    elif report:
        make_console().print(safe(f"\nWrote {report}."))
