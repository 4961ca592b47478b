"""What the loop of play and the commands share: the match, the screen, and who is looking at it."""

from __future__ import annotations

from pathlib import Path

from ribbit.errors import MoveError
from ribbit.game.state import State
from ribbit.repl.audience import Audience
from ribbit.repl.menu import Menu
from ribbit.repl.screen import Screen
from ribbit.table.match import Match


class Session:
    def __init__(self, screen: Screen, match: Match, debug: bool) -> None:
        self.screen, self.debug = screen, debug
        self.menu: Menu | None = None
        self.stale = True  # the position has changed since it was last shown
        self.sit_down_to(match)

    def sit_down_to(self, match: Match) -> None:
        """Begin, or go over to another game."""
        self.match, self.stale = match, True
        match.paced = self.screen.interactive and not match.has_choices and bool(match.people)
        self.audience = Audience(self.screen, match, self.debug)
        self.explained: set[tuple[int | None, str]] = set()  # actions, by the seat that was told
        self.warned: set[str] = set()
        self.refused: tuple[State, int | None, MoveError] | None = None  # where, who looked, and why
        match.save()

    def leave(self) -> Path | None:
        kept = self.match.close()
        self.audience.close()
        return kept
