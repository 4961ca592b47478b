"""One match, as the server keeps it: it lets chance and the bots move, and tells every page when to look."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import random
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ribbit.display.story import Line, Passage
from ribbit.errors import Diagnostic, InvalidMove, RibbitError, RuleFault
from ribbit.game.move import Move
from ribbit.game.record import Remark
from ribbit.scene.model import Scene
from ribbit.scene.staging import scene_of
from ribbit.table.match import Match
from ribbit.table.status import broken_invariants, without_secrets
from ribbit.table.timeline import Timeline

Result = TypeVar("Result")

BOT_PAUSE = 0.5  # seconds, at least, before a bot's move, so that people can follow it
LONGEST_REMARK, MOST_REMARKS = 500, 200  # characters; remarks by one seat, or by all spectators together
ROLL = "roll"  # lets chance fall, in a game that has no choices
_FALLS_AT_ONCE = 100  # of chance, before pages are served again


@dataclass
class UndoRequest:
    seat: int
    waiting: set[int]  # who have yet to agree


@dataclass
class _Story:
    """What one viewer has been told, in the stretches in which it was told."""

    ends: list[int] = field(default_factory=list)  # numbers of passages
    stretches: list[list[Line]] = field(default_factory=list)


async def in_background(work: Callable[[], Result]) -> Result:
    """On a thread that cannot keep the server from stopping."""
    future: Future[Result] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class Room:
    """Everything here runs on the server's event loop, so moves are made one at a time."""

    def __init__(self, match: Match, pause: float = BOT_PAUSE) -> None:
        self.pause = pause
        self.watchers: list[Callable[[], None]] = []
        self.hinting: set[int] = set()  # seats for which a hint is being worked out
        self._tickets = Counter[int]()
        self._task: asyncio.Task[None] | None = None
        self._sit_down_to(match)

    def _sit_down_to(self, match: Match) -> None:
        self.match = match
        self.notice = ""  # for everyone, until the next move
        self.request: UndoRequest | None = None
        self._stories: dict[int | None, _Story] = {}
        self._kept: dict[Hashable, object] = {}
        match.paced = not match.has_choices and bool(match.people)
        match.save()

    def start(self) -> None:
        """Let play run on until it needs a person."""
        self._kept.clear()
        if self._task and not self._task.done():
            self.publish()
        else:
            self._task = asyncio.get_running_loop().create_task(self._run())
            self._task.add_done_callback(lambda task: task.cancelled() or task.result())  # to log a crash

    async def settled(self) -> None:
        while self._task and not self._task.done():
            await asyncio.wait([self._task])
        if self._task:
            self._task.result()

    def close(self) -> Path | None:
        """Where the game has been put away."""
        self._interrupt()
        return self.match.close()

    def replace(self, match: Match) -> None:
        """Go over to another match. The links stay."""
        self.close()
        match.secret = self.match.secret
        self._sit_down_to(match)
        gc.collect()  # old games and closed pages hold cycles, of which Python lets hundreds pile up
        self.start()

    def rematch(self) -> None:
        """With a new seed, since the old one has been shown."""
        old = self.match
        self.replace(
            Match(Timeline(old.game, random.SystemRandom().getrandbits(48)), old.bot_arguments, old.engine)
        )

    def publish(self) -> None:
        self._kept.clear()
        for watcher in list(self.watchers):
            watcher()

    def kept(self, key: Hashable, make: Callable[[], Result]) -> Result:
        """Worked out once for all the pages that want it, until something happens."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]  # type: ignore[return-value]

    # What may be shown.

    @property
    def fault(self) -> Diagnostic | None:
        def find() -> Diagnostic | None:
            fault = self.match.fault
            return fault and without_secrets(fault, self.match.timeline.passages[-1])

        return self.kept("fault", find)

    @property
    def ended(self) -> bool:
        """Whether the secrets may be told. After a fault they may not, as the move can be taken back."""
        return self.kept("ended", lambda: self.match.over and not self.fault)

    @property
    def warnings(self) -> list[Diagnostic]:
        return self.kept(
            "warnings", lambda: [*broken_invariants(self.match.state, with_values=False).values()]
        )

    @property
    def asked(self) -> list[int]:
        """The people for whom play waits."""
        match, last = self.match, self.match.timeline.passages[-1]
        if self.fault or self.ended:
            return []
        if match.state.to_move:
            return match.yet_to_choose
        return ([last.turn] if last.turn else match.people) if match.waits(last) else []

    def ticket(self, seat: int) -> int:
        """Goes with each click. It changes when the seat moves, so a second or a late click is known."""
        return self._tickets[seat]

    def scene(self, viewer: int | None) -> Scene | None:
        def stage() -> Scene | None:
            with contextlib.suppress(RuleFault):
                return scene_of(self.match.timeline.view(viewer), rolls=self.match.state.rolls)
            with contextlib.suppress(RuleFault):  # it may be only this seat's moves that cannot be listed
                return scene_of(self.match.timeline.view(None))
            return None

        return self.kept(("scene", viewer), stage)

    def story(self, viewer: int | None) -> list[list[Line]]:
        """A stretch for each move of a player, with all that followed from it."""
        timeline, story = self.match.timeline, self._stories.setdefault(viewer, _Story())
        count = len(timeline.passages)
        if story.ends and story.ends[-1] < count and not self.rests(story.ends[-1] - 1):
            del story.ends[-1], story.stretches[-1]
        for end in range(story.ends[-1] + 1 if story.ends else 1, count + 1):
            if end == count or self.rests(end - 1):
                story.stretches.append(
                    timeline.story(viewer, start=story.ends[-1] if story.ends else 0, stop=end)
                )
                story.ends.append(end)
        return story.stretches

    def rests(self, index: int) -> bool:
        """Whether the position after so many moves is one to look at, rather than the middle of a deal."""
        passages = self.match.timeline.passages
        if index == len(passages) - 1 and self.match.over:
            return True
        return bool(passages[index].after.to_move) or not self.match.has_choices

    def can_undo(self, seat: int) -> bool:
        passages = self.match.timeline.passages
        moved = any(self._waits_for(seat, passages[index]) for index in reversed(range(len(passages) - 1)))
        return not self.ended and (seat in self.match.chosen or moved)

    # What people do. The caller vouches for the seat.

    def move(self, seat: int, text: str) -> None:
        """Raises MoveError, with the rule's reason."""
        assert seat in self.asked
        match = self.match
        if match.state.to_move:
            match.choose(match.state.find(seat, text))
        elif text.casefold() == ROLL:
            match.step()
        else:
            raise InvalidMove(
                Diagnostic("invalid-move", "There is nothing to choose.", None, f"Type `{ROLL}`.")
            )
        self._tickets[seat] += 1
        self.request, self.notice = None, ""
        self.start()

    def ask_undo(self, seat: int) -> None:
        if seat in self.match.chosen:  # nobody has seen it, so nobody need agree
            del self.match.chosen[seat]
            self._tickets[seat] += 1
            self.match.save()
            self.publish()
        elif self.can_undo(seat) and not self.request:
            self.request = UndoRequest(seat, set(self.match.people))
            self.answer_undo(seat, agrees=True)

    def answer_undo(self, seat: int, agrees: bool) -> None:
        if not (request := self.request):
            return
        request.waiting.discard(seat)
        if not agrees:
            self.request = None
            self.notice = f"Seat {seat} would rather play on."
        elif not request.waiting:
            self._take_back(request.seat)
            return
        self.publish()

    def remark(self, seat: int | None, text: str, after: int | None = None) -> bool:
        """By default, about the last move. Says whether there was room for it."""
        timeline = self.match.timeline
        if sum(each.seat == seat for each in timeline.remarks) >= MOST_REMARKS:
            return False
        after = len(timeline) if after is None else after
        timeline.remarks.append(Remark(after, seat, " ".join(text.split())[:LONGEST_REMARK]))
        self.match.save()
        self.publish()
        return True

    def _waits_for(self, seat: int, passage: Passage) -> bool:
        return seat in passage.after.to_move or (self.match.paced and passage.turn in (None, seat))

    def _take_back(self, seat: int) -> None:
        self._interrupt()
        self.match.chosen.clear()
        self.match.timeline.undo(lambda passage: self._waits_for(seat, passage))
        self.match.save()
        self._stories.clear()
        self.request, self.notice = None, f"Seat {seat}'s last move was taken back."
        self.start()

    def _interrupt(self) -> None:
        """Whatever a bot is thinking about, and whatever is on a page, is out of date."""
        if self._task:
            self._task.cancel()
        self._task = None
        self._tickets.update(self.match.people)

    async def _run(self) -> None:
        match, falls = self.match, 0
        while not match.over:
            to_move = match.state.to_move
            if bots := [seat for seat in to_move if seat in match.bots and seat not in match.chosen]:
                self.publish()
                moves, _ = await asyncio.gather(self._consult(bots), asyncio.sleep(self.pause))
                match.chosen.update(zip(bots, moves, strict=True))
                continue
            if match.asked if to_move else match.waits(match.timeline.passages[-1]):
                break
            falls += 1
            if not match.has_choices or falls % _FALLS_AT_ONCE == 0:
                self.publish()
                await asyncio.sleep(0 if match.has_choices else self.pause)
            match.step()
            self._kept.clear()
        if match.over and not match.fault:
            self.request = None
        self.publish()

    async def _consult(self, bots: Sequence[int]) -> list[Move]:
        match, moves = self.match, []
        for seat in bots:
            try:
                moves.append(await in_background(match.consult(seat)))
            except RibbitError as error:  # its message could quote the bot's cards
                code = error.diagnostics[0].code
                self.notice = f"Seat {seat}'s bot could not choose ({code}), so it moved at random."
                moves.append(match.consult(seat, "random")())
        return moves
