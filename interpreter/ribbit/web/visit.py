"""One open page: whose eyes it has, what is half done on it, and what its clicks do."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ribbit.errors import Diagnostic, MoveError, RibbitError
from ribbit.scene.model import Offer
from ribbit.web.pointing import AT, Pointer, for_players, why_not
from ribbit.web.room import ROLL, Room, in_background

LONGEST_MOVE = 500  # characters
SHEETS = ("rules", "story", "remark", "links")


@dataclass(frozen=True)
class Hosting:
    """What only the host's page has."""

    links: Callable[[], Mapping[str, str]] = dict  # by whom they are for
    shared: bool = False  # whether other devices can open them
    choose_game: Callable[[], None] | None = None


@dataclass
class _Passing:
    """One device that goes round the table."""

    holder: int | None = None  # who has lifted the cover
    secrets: bool = False  # whether any seat has yet known more than a spectator


class Visit:
    """A seat's page has a `seat`, the host's has `hosting`, and a spectator's has neither."""

    def __init__(self, room: Room, seat: int | None = None, hosting: Hosting | None = None) -> None:
        self.room, self.own_seat, self.hosting = room, seat, hosting
        self.changed: Callable[[], None] = lambda: None  # is called when the page should be drawn again
        self.narrow = False
        self.passing: _Passing | None = None
        self.pointer = Pointer(())
        self.said: list[Diagnostic | str] = []  # to this page alone, until its next click
        self.sheet = ""
        self.replayed: int | None = None  # moves, while a finished game is gone through
        self._match = room.match
        self._pointing_for: tuple[object, ...] = ()
        self._hint: asyncio.Task[None] | None = None
        if hosting and len(room.match.people) > 1 and hosting.links():
            self.sheet = "links"

    @property
    def seat(self) -> int | None:
        """Whose secrets this page shows, and for whom it moves."""
        people = self.room.match.people
        if self.passing:
            return self.passing.holder
        if self.hosting and len(people) == 1:
            return people[0]
        return self.own_seat if self.own_seat in people else None

    @property
    def is_asked(self) -> bool:
        return self.seat in self.room.asked

    @property
    def covered_for(self) -> int | None:
        """The seat to which the device must be passed."""
        asked = self.room.asked
        return asked[0] if self.passing and not self.passing.holder and asked else None

    @property
    def ticket(self) -> str:
        """A click that was made while the page showed no turn never counts for one."""
        return f"{self.seat}.{self.room.ticket(self.seat)}{'' if self.is_asked else '-'}" if self.seat else ""

    @property
    def voices(self) -> list[int]:
        """The seats for which this page can agree to an undo."""
        return self.room.match.people if self.passing else [self.seat] if self.seat else []

    def catch_up(self) -> None:
        """Call before drawing, or acting."""
        room = self.room
        if room.match is not self._match:
            self._match, self.replayed = room.match, None
            self.passing = _Passing() if self.passing and len(room.match.people) > 1 else None
        if self.passing:
            self._pass_on(self.passing)
        scene = room.scene(self.seat)
        offers: tuple[Offer, ...] = scene.offers if scene and self.is_asked else ()
        if (self.ticket, offers) != self._pointing_for:
            self._pointing_for, self.pointer, self.said = (self.ticket, offers), Pointer(offers), []

    def _pass_on(self, passing: _Passing) -> None:
        room, asked = self.room, self.room.asked
        passing.secrets = passing.secrets or any(map(self._knows_more, room.match.people))
        if passing.holder not in asked:
            passing.holder = asked[0] if asked and not passing.secrets else None

    def _knows_more(self, seat: int) -> bool:
        match = self.room.match
        return len(match.state.to_move) > 1 or match.timeline.knows_more(seat)

    def act(self, deed: str, ticket: str = "", text: str = "") -> None:
        """Whatever the browser sent. Anything that this page may not do is ignored."""
        self.catch_up()
        verb, _, rest = deed.partition(":")
        if verb == "narrow":
            self.narrow = rest == "yes"
        elif verb in ("at", "word", "close", "make", ROLL, "type"):
            if self._play(verb, deed, ticket, text):
                return  # the room tells every page
        else:
            self.said = []
            self._look(verb, rest)
            self._arrange(verb, rest, ticket, text)
        self.changed()

    def _play(self, verb: str, deed: str, ticket: str, text: str) -> bool:
        """Whether a move was made."""
        room, seat, state = self.room, self.seat, self.room.match.state
        if not seat or not self.is_asked:
            self.said = [self._why_no_turn()]
            return False
        if (ticket.rstrip("-") if verb == "type" else ticket) != self.ticket:
            self.said = ["The game had moved on, so that did nothing."]
            return False
        self.said = []
        found: str | bool
        if verb == "type":
            found = " ".join(text.split())[:LONGEST_MOVE]
        elif not state.to_move:
            found = verb == ROLL and ROLL
        elif (found := self.pointer.point(deed)) is False and (scene := room.scene(seat)):
            self.said = [*why_not(state, seat, scene, self.pointer, deed.removeprefix(AT))]
        if not found or found is True:
            return False
        try:
            room.move(seat, found)
        except MoveError as error:
            self.said = [*for_players(error)]
            return False
        return True

    def _why_no_turn(self) -> str:
        if self.room.match.over:
            return "No more moves can be made."
        if not self.seat:
            return "Lift the cover first." if self.passing else "You are watching, and cannot move."
        return "You have chosen already." if self.seat in self.room.match.chosen else "It is not your turn."

    def _look(self, verb: str, rest: str) -> None:
        """What changes this page alone."""
        if verb == "back":
            self.pointer.back()
        elif verb == "cancel":
            self.pointer.cancel()
        elif verb == "sheet":
            self.sheet = rest if rest in SHEETS and (self.hosting or rest != "links") else ""
        elif verb == "hint" and self.seat and self.is_asked and self.seat not in self.room.hinting:
            self.room.hinting.add(self.seat)
            self.said = ["Thinking of a hint\N{HORIZONTAL ELLIPSIS}"]
            self._hint = asyncio.get_running_loop().create_task(self._find_hint(self.seat))
        elif verb == "replay" and self.room.ended:
            self.replayed = self._replay_stop(rest)
        elif verb == "pass" and self.hosting:
            self.passing, self.sheet = _Passing() if rest == "yes" else None, ""
        elif verb == "lift" and self.passing and rest == str(self.covered_for):
            self.passing.holder = self.covered_for

    def _arrange(self, verb: str, rest: str, ticket: str, text: str) -> None:
        """What concerns the whole table."""
        room, voices = self.room, {str(seat): seat for seat in self.voices}
        if verb == "undo" and rest in voices and ticket.rstrip("-") == self.ticket.rstrip("-"):
            room.ask_undo(voices[rest])
        elif verb in ("agree", "refuse") and rest in voices:
            room.answer_undo(voices[rest], verb == "agree")
        elif verb == "remark" and text.strip():
            self.sheet = ""
            pinned = room.remark(self.seat, text, self.replayed)
            self.said = [
                "Your remark is saved with the game." if pinned else "There is no room for more remarks."
            ]
        elif verb == "rematch" and (self.seat or self.hosting) and room.ended:
            room.rematch()
        elif verb == "games" and self.hosting and self.hosting.choose_game:
            self.hosting.choose_game()

    def _replay_stop(self, way: str) -> int | None:
        last = len(self.room.match.timeline)
        now = last if self.replayed is None else self.replayed
        order = {"first": range(last), "back": range(now - 1, -1, -1), "next": range(now + 1, last)}
        if way not in order:
            return last if way == "last" else None
        return next(filter(self.room.rests, order[way]), now if way == "back" else last)

    async def _find_hint(self, seat: int) -> None:
        room, asked_at = self.room, self._pointing_for
        try:
            if not room.match.state.to_move or seat not in room.asked:
                said = "There is nothing to choose."
            else:
                said = f"The search bot would play: {await in_background(room.match.consult(seat, 'search'))}"
        except RibbitError as error:
            said = f"The bot has no hint to give ({error.diagnostics[0].code})."
        finally:
            room.hinting.discard(seat)
        if self._pointing_for == asked_at:
            self.said = [said]
            self.changed()
