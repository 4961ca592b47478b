"""`ribbit table` as a whole: which link opens which page, and the way from the lobby to a match."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from nicegui import ui

from ribbit.errors import Diagnostic, plain
from ribbit.table.match import Match
from ribbit.table.opening import Setup
from ribbit.web.lobby import Lobby
from ribbit.web.panes import Drawing, TablePane
from ribbit.web.room import Room
from ribbit.web.server import Server
from ribbit.web.visit import Hosting, Visit

HOST, SPECTATOR = "host", "spectator"  # the other roles are seats' numbers


class TableSite:
    def __init__(
        self, server: Server, setup: Setup, match: Match | None, notes: Sequence[Diagnostic]
    ) -> None:
        self.server, self.setup = server, setup
        self.room: Room | None = None
        self.url = server.link(HOST, local=True)
        if match:
            match.secret = server.keys.secret
            self.room = Room(match)
            if notes:  # which can quote a secret move
                self.room.notice = "The host's terminal has a warning about this saved game."

    @property
    def seat_links(self) -> dict[str, str]:
        people = self.room.match.people if self.room else []
        return {str(seat): self.server.link(str(seat)) for seat in people}

    def links(self) -> dict[str, str]:
        seats = {f"Seat {seat}": link for seat, link in self.seat_links.items()}
        return {**seats, "Spectators": self.server.link(SPECTATOR)}

    def start(self) -> None:
        if self.room:
            self.links()  # so that their keys admit
            self.room.start()

    def page(self, role: str) -> None:
        frame = ui.element().classes("rb-frame")
        if role == HOST:
            self._host(frame) if self.room else self._lobby(frame)
        elif self.room:
            self._show(frame, Visit(self.room, None if role == SPECTATOR else int(role)))

    def _host(self, frame: ui.element) -> None:
        assert self.room
        hosting = Hosting(self.links, self.server.share, partial(self._lobby, frame))
        self._show(frame, Visit(self.room, None, hosting))

    def _show(self, frame: ui.element, visit: Visit) -> None:
        frame.clear()
        with frame:
            ui.page_title(plain(visit.room.match.game.title))
            TablePane(visit)

    def _lobby(self, frame: ui.element) -> None:
        lobby = Lobby(self.setup)

        def act(deed: str, _: str, form: dict[str, str]) -> None:
            if match := lobby.act(deed, form):
                self._begin(match)
            if self.room and (match or deed == "return"):
                self._host(frame)
            else:
                drawing.show(lobby.draw(can_return=bool(self.room)))

        frame.clear()
        with frame:
            drawing = Drawing(lobby.draw(can_return=bool(self.room)), act).classes("rb")

    def _begin(self, match: Match) -> None:
        match.secret = self.server.keys.secret
        if self.room:
            self.room.replace(match)
        else:
            self.room = Room(match)
        self.start()
