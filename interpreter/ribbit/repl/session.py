"""What the loop of play and the commands share: the match, the screen, and who is looking at it.

The Audience knows what each seat has been told. It is what keeps a hot seat's secrets.
"""

from __future__ import annotations

from pathlib import Path

from ribbit.errors import MoveError
from ribbit.game.state import State
from ribbit.repl.menu import Menu
from ribbit.repl.screen import Screen
from ribbit.table.match import Match

QUITTING = ("quit", "exit", "q")
_RECAP = 4  # passages that are told again when a game is taken up


class Audience:
    def __init__(self, screen: Screen, match: Match, debug: bool) -> None:
        told = max(0, len(match.timeline.passages) - _RECAP)
        self.screen, self.match, self.debug = screen, match, debug
        self.trace = False
        self.hot_seat = len(match.people) > 1 and not debug
        self.viewer = match.people[0] if len(match.people) == 1 else None
        self._told = told  # passages whose story is on the screen
        self._arrived = told  # how many there were when the viewer came to the screen
        self._left: dict[int, int] = dict.fromkeys(match.people, told)  # the same, for each seat's last visit
        self.drawn: tuple[int, str] | None = None  # the board on the screen, and after which move
        self._knowing: set[int] = set()  # seats that have been shown more than a spectator
        self._soiled = False  # the screen holds something that is for the viewer alone

    def tell(self, start: int | None = None) -> None:
        """The story from a passage on; by default, what is new."""
        passages = self.match.timeline.passages
        # A pipe cannot be wiped, so a hot seat's story goes down it once, as a spectator would hear it.
        listener = None if self.hot_seat and not self.screen.interactive and start is None else self.viewer
        start = self._told if start is None else start
        self.screen.story(
            self.match.timeline.story(listener, start=start, secrets=self.debug, notes=True, trace=self.trace)
        )
        self._told = len(passages)

    def board(self) -> None:
        """Unless it is on the screen already, as when several choose at once."""
        picture = self.screen.draw(self.match.state, self.viewer, self.debug)
        if self.drawn != (len(self.match.timeline), picture.plain):
            self.screen.board(picture)
        self.drawn = len(self.match.timeline), picture.plain

    def rewind(self) -> None:
        """After an undo."""
        count, self.drawn = len(self.match.timeline.passages), None
        self._told, self._arrived = min(self._told, count), min(self._arrived, count)
        self._left = {seat: min(left, count) for seat, left in self._left.items()}

    def hides_input(self) -> bool:
        state = self.match.state
        verbs = [state.game.automaton.verbs[verb] for verb in state.point.verbs] if state.point else []
        secret = len(state.to_move) > 1 or any(verb.secret or verb.nameless for verb in verbs)
        hides = self.hot_seat and secret and self.match.asked is not None
        self._soiled |= hides
        return hides

    def turn_to(self, seat: int | None) -> None:
        """Make the screen fit for this seat, or with None for everyone."""
        if len(self.match.people) == 1:
            return
        if not (self.hot_seat and self.screen.interactive):
            self.viewer = seat
            return
        private = seat is not None and self._knows_more(seat)
        if seat != self.viewer or (private and not self._soiled):
            self._hand_over(seat, private)
        self._soiled |= private

    def close(self) -> None:
        """Leave nothing private on the screen."""
        if self._soiled and self.screen.interactive:
            self._wipe()
        self._soiled = False

    def _wipe(self) -> None:
        self.screen.clear()
        self.drawn = None

    def _hand_over(self, seat: int | None, private: bool) -> None:
        wiped, was_private = self._soiled, self.viewer in self._knowing
        if self.viewer:
            self._left[self.viewer] = self._arrived
        self.close()
        self.viewer, self._told = None, self._arrived if wiped else self._told
        if seat and (private or was_private):
            self.tell()
            self.board()
            self.screen.say(f"Pass to seat {seat}. The others should look away.", "bold")
            if self.screen.ask(f"Seat {seat}, press Enter to look: ", None, True, None).lower() in QUITTING:
                raise EOFError
            self._wipe()
            wiped = True
        self.viewer, self._arrived = seat, len(self.match.timeline.passages)
        if seat and wiped:
            self._told = self._left[seat]

    def _knows_more(self, seat: int) -> bool:
        if seat not in self._knowing and self.match.timeline.knows_more(seat):
            self._knowing.add(seat)
        return seat in self._knowing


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
