"""The result of `odds`, `simulate` or `compare` as a web page that needs nothing else, or as CSV."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from ribbit.display.results import Result, present
from ribbit.errors import install, spec_error
from ribbit.game.record import write_whole


def check_report(path: str | Path) -> None:
    """Refuse now what would fail only after a long run."""
    _check_name(Path(path), "A report is a web page", ".html", ".htm")
    if find_spec("matplotlib") is None:
        fix = install("report")
        raise spec_error("missing-extra", "A report needs matplotlib for its plots.", None, fix)


def check_csv(path: str | Path) -> None:
    _check_name(Path(path), "--csv writes a CSV file", ".csv")


def _check_name(path: Path, what: str, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:  # so that a slip cannot overwrite a spec
        message = f"{what}, but {path} is not named like one."
        raise spec_error("bad-argument", message, None, f"End its name with {suffixes[0]}.")
    if not path.parent.is_dir():
        message = f"{path} cannot be written: there is no folder {path.parent}."
        raise spec_error("cannot-write", message, None, "Choose a folder that exists.")


def write_csv(result: Result, path: str | Path) -> None:
    """An older file of the same name is replaced. A simulation must have been made with `each_game`."""
    check_csv(path)
    from ribbit.reports.spreadsheet import as_csv

    write_whole(Path(path), as_csv(result), overwrite=True)


def write_report(result: Result, path: str | Path) -> None:
    """An older report of the same name is replaced."""
    check_report(path)
    from ribbit.reports.page import as_page

    write_whole(Path(path), as_page(present(result)), overwrite=True)
