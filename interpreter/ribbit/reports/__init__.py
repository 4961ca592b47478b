"""The result of `odds`, `simulate` or `compare` as one web page that needs nothing else."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from ribbit.display.results import Result, sheet_of
from ribbit.errors import install, spec_error
from ribbit.game.record import write_whole


def check_report(path: str | Path) -> None:
    """Refuse now what would fail only after a long run."""
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):  # so that a slip cannot overwrite a spec
        message = f"A report is a web page, but {path} is not named like one."
        raise spec_error("bad-argument", message, None, "End its name with .html.")
    if not path.parent.is_dir():
        message = f"{path} cannot be written: there is no folder {path.parent}."
        raise spec_error("cannot-write", message, None, "Choose a folder that exists.")
    if find_spec("matplotlib") is None:
        fix = install("report")
        raise spec_error("missing-extra", "A report needs matplotlib for its plots.", None, fix)


def write_report(result: Result, path: str | Path) -> None:
    """An older report of the same name is replaced."""
    check_report(path)
    from ribbit.reports.page import as_page

    write_whole(Path(path), as_page(sheet_of(result)), overwrite=True)
