"""A game and those who play it. Every move is saved as it is made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from ribbit.automaton.machine import Rest
from ribbit.bots import make_bot, read_bots
from ribbit.display.story import Passage
from ribbit.errors import Diagnostic, RecordError
from ribbit.game.move import Move, write_joint
from ribbit.game.state import Outcome, State
from ribbit.seats import all_seats
from ribbit.table.autosave import Autosave, Seating
from ribbit.table.status import breakdown
from ribbit.table.timeline import Timeline

LONGEST_GAME = 150_000  # moves: about as many as a record can hold. Bots could go round for ever.


class Match:
    def __init__(self, timeline: Timeline, bots: Sequence[str], engine: str | None) -> None:
        self.timeline, self.game, self.engine = timeline, timeline.game, engine
        self.bot_names = read_bots(bots, self.game.players)
        made = {name: make_bot(name, self.game, engine) for name in self.bot_names.values()}
        self.bots = {seat: made[name] for seat, name in self.bot_names.items()}
        self.people = [seat for seat in all_seats(self.game.players) if seat not in self.bots]
        self.chosen: dict[int, Move] = {}  # by those who wait for others to choose at the same time
        self.autosave = Autosave.new(self.game)
        self.unsaved = ""  # why the autosave is behind, if it is
        self.secret = ""  # is saved with the game, so that a browser's links outlive the server
        self.picks_chance = False  # an author chooses what chance does
        self.paced = False  # in a game without choices, people are asked to let chance fall

    @property
    def state(self) -> State:
        return self.timeline.state

    @property
    def fault(self) -> Diagnostic | None:
        return breakdown(self.timeline.passages[-1])

    @property
    def outcome(self) -> Outcome | None:
        return None if self.fault else self.state.outcome

    @property
    def too_long(self) -> bool:
        return len(self.timeline) >= LONGEST_GAME and not self.outcome

    @property
    def over(self) -> bool:
        return bool(self.fault or self.outcome or self.too_long)

    @property
    def bot_arguments(self) -> list[str]:
        return [f"{seat}={name}" for seat, name in self.bot_names.items()]

    @property
    def asked(self) -> int | None:
        """The person who chooses next."""
        waiting = (seat for seat in self.state.to_move if seat in self.people and seat not in self.chosen)
        return next(waiting, None)

    @cached_property
    def has_choices(self) -> bool:
        return any(point.rest is Rest.CHOICE for point in self.game.automaton.points)

    @property
    def yet_to_choose(self) -> list[int]:
        """The people who are to move and have not."""
        return [seat for seat in self.state.to_move if seat in self.people and seat not in self.chosen]

    @cached_property
    def names(self) -> set[str]:
        things = self.game.ruleset.components.things
        return {thing.name.casefold() for kind in ("word", "card", "space") for thing in things[kind]}

    def waits(self, passage: Passage) -> bool:
        """Whether play rests for a person after this passage."""
        point = passage.after.point
        if passage.fault:
            return False
        if point and point.rest is Rest.CHANCE:
            return self.picks_chance or (self.paced and passage.turn in (None, *self.people))
        return any(seat in self.people for seat in passage.after.to_move)

    def choose(self, move: Move) -> None:
        """One person's move, or an outcome of chance."""
        if move.seat is None:
            self._play([move])
            return
        self.chosen[move.seat] = move
        if len(self.state.to_move) > 1:
            self._keep(lambda: self.autosave.add_choice(move))
        else:
            self.step()

    def step(self) -> None:
        """Let chance fall; or let the bots choose, and carry out what everyone has chosen."""
        moves = [self.chosen.get(seat) or self.consult(seat)() for seat in self.state.to_move]
        self._play(moves or [self.timeline.fall()])

    def consult(self, seat: int, name: str | None = None) -> Callable[[], Move]:
        """The question to a seat's own bot, or to a named one. Play may go on while it is answered."""
        bot = make_bot(name, self.game, self.engine) if name else self.bots[seat]
        return partial(bot, self.timeline.view(seat), self.timeline.rng(seat))

    def undo(self) -> bool:
        """Call `save` afterwards, as for `redo`."""
        return bool(self.chosen.popitem()) if self.chosen else self.timeline.undo(self.waits)

    def redo(self) -> bool:
        if could := self.timeline.redo(self.waits):
            self.chosen.clear()
        return could

    def save(self) -> None:
        seating = Seating(self.game.name, self.timeline.seed, self.bot_arguments, self.secret)
        try:
            self.autosave.write(self.timeline.record(), seating)
            for move in self.chosen.values():
                self.autosave.add_choice(move)
            self.unsaved = ""
        except (OSError, RecordError) as error:
            self.unsaved = f"{self.autosave.path.parent.parent} cannot be written"
            self.unsaved += f" ({error.strerror})" if isinstance(error, OSError) else ""

    def close(self) -> Path | None:
        """Where the game has been put away, unless it could not be kept."""
        return self.autosave.close(finished=bool(self.outcome) or self.too_long)

    def _play(self, moves: Sequence[Move]) -> None:
        self.timeline.play(moves)
        self.chosen.clear()
        self._keep(lambda: self.autosave.add_move(write_joint(moves)))

    def _keep(self, append: Callable[[], None]) -> None:
        if not self.unsaved:
            try:
                append()
            except OSError:
                self.save()
