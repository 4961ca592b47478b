"""A game so far. Two ways to one state differ in what the players have seen."""

from __future__ import annotations

from collections.abc import Sequence

from ribbit.adapters.actions import Numbering
from ribbit.adapters.observations import Encoding
from ribbit.display.story import tell
from ribbit.errors import Diagnostic, IllegalMove, RuleFault, spec_error
from ribbit.game.game import Game
from ribbit.game.move import Move, write_joint
from ribbit.game.record import Record
from ribbit.game.state import State

MAX_STEPS = 10_000  # after which a game is cut off, by default


class Arena:
    """What all plays of one game share."""

    def __init__(self, game: Game, max_steps: int) -> None:
        if not isinstance(game, Game):
            fix = "Give it what `ribbit.load` returns."
            raise spec_error("bad-argument", f"An adapter needs a game, not {game!r}.", None, fix)
        if not isinstance(max_steps, int) or max_steps < 1:
            fix = "Give a whole number, at least 1."
            raise spec_error("bad-argument", f"`max_steps` cannot be {max_steps!r}.", None, fix)
        self.game, self.max_steps = game, max_steps
        self.moves, self.chances = Numbering(game, chance=False), Numbering(game, chance=True)
        self.encoding = Encoding(game)
        self.start = History(self, game.initial_state())

    def __reduce__(self) -> tuple[type[Arena], tuple[Game, int]]:
        return Arena, (self.game, self.max_steps)


class History:
    """Immutable. Seats count from 1."""

    def __init__(
        self, table: Arena, state: State, before: History | None = None, moves: tuple[Move, ...] = ()
    ) -> None:
        self.table, self.state, self._before, self._moves = table, state, before, moves
        self.steps: int = before.steps + 1 if before else 0
        self.finished = state.outcome is not None
        self.over = self.finished or self.steps >= table.max_steps
        self._learnt: dict[int | None, str] = {}
        if dead_end := state.dead_end:
            raise RuleFault(dead_end)

    def legal(self, seat: int) -> dict[int, Move]:
        return {} if self.over else self.table.moves.numbered(self.state.moves(seat))

    def chances(self) -> dict[int, tuple[Move, float]]:
        odds = {} if self.over else dict(self.state.chances())
        return {
            number: (move, float(odds[move])) for number, move in self.table.chances.numbered(odds).items()
        }

    def move(self, seat: int | None, number: int) -> Move:
        """The legal move with this number; with no seat, chance's."""
        legal = self.legal(seat) if seat else {key: move for key, (move, _) in self.chances().items()}
        if number not in legal:
            message = f"Action {number} is not legal now for {f'seat {seat}' if seat else 'chance'}."
            raise IllegalMove(Diagnostic("illegal-move", message, None, "Choose among the legal actions."))
        return legal[number]

    def after(self, moves: Sequence[Move]) -> History:
        return History(self.table, self.state.step([move.choice for move in moves]), self, tuple(moves))

    def record(self) -> Record:
        return Record(self.table.game, tuple(write_joint(each._moves) for each in self._lineage()[1:]))

    def recall(self, seat: int | None) -> str:
        """All that a seat has done, been told and seen, a line for each step. None is a spectator."""
        return "\n".join(each._news(seat) for each in self._lineage())

    def _news(self, seat: int | None) -> str:
        if seat not in self._learnt:
            told = (
                tell(self._before.state, self._moves, seat)
                if self._before
                else [f"You are seat {seat}."] * bool(seat)
            )
            # A story leaves out small things, such as a flag's change, so the whole view goes with it.
            self._learnt[seat] = " ".join([*told, f"[{self.table.encoding.digest(self.state.view(seat))}]"])
        return self._learnt[seat]

    def _lineage(self) -> list[History]:
        line = [self]
        while before := line[-1]._before:
            line.append(before)
        return line[::-1]

    def __deepcopy__(self, memo: object) -> History:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        """As a list of moves: pickling the chain itself would recurse once for each step."""
        return _replayed, (self.table, self.record().moves)


def _replayed(table: Arena, moves: Sequence[str]) -> History:
    history = table.start
    for move in moves:
        history = history.after(history.state.read(move))
    return history
