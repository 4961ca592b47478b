"""`ribbit table`."""

from __future__ import annotations

import json
import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from ribbit.cli.arguments import EngineName, Players, Seed, Settings, Variants, read_settings
from ribbit.cli.play import AnyGame, Bots, Load, Resume
from ribbit.errors import install, plain, spec_error
from ribbit.table.opening import Setup, open_match
from ribbit.table.status import heading

Port = Annotated[
    int | None,
    typer.Option(
        "--port", metavar="N", min=0, max=65535, help="0 is any free one. By default, 8642 if it is free."
    ),
]
NoOpen = Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")]
JsonLine = Annotated[
    bool, typer.Option("--json", help="Print the links as one line of JSON, and go on serving.")
]

_SHARING = (
    "Sharing: any device on your network can reach port {port}. Without a link it is shown nothing. "
    "With one it sees the rules and that seat's game. "
    "Traffic is not encrypted, so share only on a network that you trust."
)


def require_web(command: str, *more: str) -> None:
    if not all(map(find_spec, ("nicegui", "segno", *more))):
        raise spec_error("missing-extra", f"`ribbit {command}` needs the extra `web`.", None, install("web"))


def table(
    game: AnyGame = None,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    bots: Bots = None,
    load: Load = None,
    resume: Resume = False,
    seed: Seed = None,
    engine: EngineName = None,
    port: Port = None,
    no_open: NoOpen = False,
    share: Annotated[bool, typer.Option("--share", help="Let other devices on your network join.")] = False,
    as_json: JsonLine = False,
) -> None:
    """Play a game in a browser, on one device or each on their own.

    With no game, the page offers the bundled ones. Ctrl-C stops the server; the game is kept.

    \b
    Examples:
      ribbit table
      ribbit table frogger --players 3 --bot 3=search
      ribbit table my-game.yaml --share
      ribbit table --resume
    """
    require_web("table")
    setup = Setup(game, players, variants or (), read_settings(settings), bots or (), seed, engine)
    named = game or load or resume or variants or settings or bots
    match, notes = open_match(setup, load, resume, lenient=True) if named else (None, [])

    from ribbit.web.server import Server
    from ribbit.web.site import TableSite

    def say(text: str) -> None:
        print(plain(text), file=sys.stderr if as_json else sys.stdout, flush=True)

    def ready() -> None:
        site.start()
        for note in notes:
            say(f"warning: {note}")
        if share:
            say(_SHARING.format(port=server.port))
        if as_json:
            watching = {"spectator": site.links()["Spectators"]} if match else {}
            print(json.dumps({"url": site.url, "seats": site.seat_links, **watching}), flush=True)
            return
        say(heading(match.game) if match else "Choose a game in the browser.")
        for whom, link in {"Host": site.url, **(site.links() if match else {})}.items():
            say(f"  {whom + ':':12}{link}")
        say("Ctrl-C stops the table.")

    try:
        server = Server(port, share, match.secret if match else "")
    except BaseException:
        if match:
            match.close()
        raise
    site = TableSite(server, setup, match, notes)
    try:
        server.run(site.page, ready, open_link=None if no_open else site.url)
    finally:
        if site.room and (kept := site.room.close()):
            ended = site.room.match.outcome or site.room.match.too_long
            say(
                f"The record is in {kept}"
                if ended
                else "The game is saved. `ribbit table --resume` continues it."
            )
