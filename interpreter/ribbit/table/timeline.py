"""A game in progress: its moves so far, those taken back, and how chance will fall."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from ribbit.display.story import Line, Passage, narrate
from ribbit.errors import Diagnostic, MoveError, RuleFault
from ribbit.game.game import Game
from ribbit.game.move import Move, write_joint
from ribbit.game.observe import knows_more
from ribbit.game.record import Record, Remark
from ribbit.game.state import State
from ribbit.game.view import View
from ribbit.seats import index_of


class Timeline:
    def __init__(self, game: Game, seed: int = 0) -> None:
        self.game, self.seed = game, seed
        self.passages = [Passage.opening(game)]
        self.remarks: list[Remark] = []
        self._undone: list[Passage] = []
        self._falls = 0  # how often chance has fallen
        # What fell before, by its number and a hash of its odds. A loaded game has no seed to go by.
        self._fallen: dict[tuple[int, int], Move] = {}

    @property
    def state(self) -> State:
        return self.passages[-1].after

    def __len__(self) -> int:
        """The number of moves, as a record counts them."""
        return len(self.passages) - 1

    def view(self, seat: int | None) -> View:
        """With `story`, all that a seat may know. None stands for a spectator."""
        return self.state.view(seat)

    def knows_more(self, seat: int) -> bool:
        """Whether a seat sees, or has ever been told, anything that a spectator has not."""
        state = self.state
        return knows_more(self.game, state.slots, state.trail, index_of(seat))

    def story(
        self,
        seat: int | None,
        *,
        start: int = 0,
        stop: int | None = None,
        secrets: bool = False,
        notes: bool = False,
        trace: bool = False,
    ) -> list[Line]:
        return narrate(self.passages, seat, start=start, stop=stop, secrets=secrets, notes=notes, trace=trace)

    def record(self) -> Record:
        moves = tuple(write_joint(each.moves) for each in self.passages[1:])
        return Record(self.game, moves, remarks=tuple(self.remarks))

    def follow(self, record: Record) -> Diagnostic | None:
        """Play a record's moves as far as they fit, and say why the next one does not."""
        misfit = self._follow(record)
        self.remarks = list(record.remarks)
        self._keep_remarks()
        return misfit

    def _keep_remarks(self) -> None:
        """Those about moves that are gone stay, at the last move that is left."""
        self.remarks = [replace(each, after=min(each.after, len(self))) for each in self.remarks]

    def _follow(self, record: Record) -> Diagnostic | None:
        for index, text in enumerate(record.moves):
            try:
                if breakdown := self.passages[-1].fault:
                    return record.misfit(index, breakdown)
                self.play(self.state.read(text))
            except (MoveError, RuleFault) as error:
                return record.misfit(index, error.diagnostics[0])
        return None

    def play(self, moves: Sequence[Move]) -> None:
        self._undone.clear()
        self._push(self.passages[-1].then(moves))

    def fall(self) -> Move:
        """What chance does now. Taking moves back does not change it."""
        chances = self.state.chances()
        if known := self._fallen.get((self._falls, hash(tuple(chances)))):
            return known
        moves, weights = zip(*chances, strict=True)
        drawn: Move = random.Random(f"{self.seed} chance {self._falls}").choices(moves, weights)[0]
        return drawn

    def rng(self, seat: int) -> random.Random:
        """For a bot's choice here. It too is the same after an undo."""
        return random.Random(f"{self.seed} seat {seat} {len(self)}")

    def undo(self, stops_at: Callable[[Passage], bool]) -> bool:
        """Go back to the last passage before this one that `stops_at` accepts, if there is one."""
        earlier = (index for index in reversed(range(len(self))) if stops_at(self.passages[index]))
        if (target := next(earlier, None)) is None:
            return False
        while len(self) > target:
            self._undone.append(self.passages.pop())
            self._falls -= self._undone[-1].moves[0].seat is None
        self._keep_remarks()
        return True

    def redo(self, stops_at: Callable[[Passage], bool]) -> bool:
        could = bool(self._undone)
        while self._undone:
            self._push(self._undone.pop())
            if stops_at(self.passages[-1]):
                break
        return could

    def foresee(self, moves: Sequence[str]) -> None:
        """Make these legal moves the ones that `redo` makes."""
        ahead = [self.passages[-1]]
        for move in moves:
            ahead.append(ahead[-1].then(ahead[-1].after.read(move)))
        self._undone = ahead[:0:-1]

    def _push(self, passage: Passage) -> None:
        if passage.moves[0].seat is None:
            self._fallen[self._falls, hash(tuple(self.state.chances()))] = passage.moves[0]
            self._falls += 1
        assert passage.before
        self.passages[-1] = replace(self.passages[-1], after=passage.before)  # equal, but lighter
        self.passages.append(passage)
