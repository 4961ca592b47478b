"""`ribbit workshop`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer

from ribbit.cli.table import JsonLine, NoOpen, Port, require_web
from ribbit.errors import plain, spec_error
from ribbit.source.library import bundled_games

_LONGEST_MESSAGE = 1_000_000  # bytes; the editor sends a longer text in parts


def workshop(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A game, or a house rule. It need not exist yet.")
    ] = None,
    port: Port = None,
    no_open: NoOpen = False,
    as_json: JsonLine = False,
) -> None:
    """Edit a game or a house rule in a browser, and check, compare and play it as you go.

    With no file, the page offers to start one in this folder. Ctrl-C stops it; unsaved text is kept.

    \b
    Examples:
      ribbit workshop
      ribbit workshop my-rule.yaml
    """
    require_web("workshop", "matplotlib")
    from ribbit.web.server import Server
    from ribbit.workshop.draft import Draft
    from ribbit.workshop.site import Workshop

    file = file or Path()
    file = next(filter(Path.is_file, (file, Path(f"{file}.yaml"))), file)
    folder = (file if file.is_dir() else file.parent).resolve()
    if not folder.is_dir():
        raise spec_error("missing-file", f"There is no folder {file.parent}.", None, "Make it first.")
    name = "my-rule" if file.is_dir() or file.name in bundled_games() else file.name
    site = Workshop(folder, Draft(file) if file.is_file() else None, name)
    server = Server(port)
    url = server.link("designer")

    def ready() -> None:
        site.start()
        print(
            json.dumps({"url": url}) if as_json else plain(f"The workshop is at {url}\nCtrl-C stops it."),
            flush=True,
        )

    try:
        server.run(site.page, ready, open_link=None if no_open else url, longest_message=_LONGEST_MESSAGE)
    finally:
        site.close()
