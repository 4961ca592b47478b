"""A position in a game."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

from ribbit.automaton.expr import NOTHING
from ribbit.automaton.machine import POINT, WINNERS, Choice, Point, Rest, Routine, Slots
from ribbit.engines.evaluator import Failure, Happening
from ribbit.errors import AmbiguousMove, Diagnostic, IllegalMove, RuleFault, spec_error
from ribbit.game import words
from ribbit.game.events import DieRolled, Transition
from ribbit.game.move import Move, in_order, split_joint
from ribbit.game.observe import Trail
from ribbit.game.reasons import Inspector
from ribbit.game.refusals import refuse
from ribbit.game.view import View
from ribbit.game.words import Data
from ribbit.resolver import questions
from ribbit.seats import all_seats, index_of, seat_at, seats_in
from ribbit.typed.components import One, Position

if TYPE_CHECKING:
    from ribbit.game.game import Game

_LATELY = 20  # moves


@dataclass(frozen=True)
class Outcome:
    winners: tuple[int, ...]  # seats, from 1; none for a draw
    ending: str
    scores: tuple[int, ...] | None = None  # by seat, if the spec has a `score`


class State:
    """Immutable and hashable. Seats count from 1."""

    __slots__ = ("_moves", "_seats", "game", "slots", "trail")

    def __init__(self, game: Game, slots: Slots, trail: Trail | None = None) -> None:
        self.game = game
        self.slots = slots
        self.trail = trail  # how it was reached, where that tells more than its slots. Not compared.
        self._seats: list[int] | None = None
        self._moves: dict[int, list[tuple[Choice, int]]] = {}

    @property
    def point(self) -> Point | None:
        """None if the rules broke down on the way here, as only a graph's states can have."""
        return self.game.evaluator.point(self.slots)

    @property
    def position(self) -> Position:
        """Where everything is. A die that nothing will read is as if unrolled, and laps may be shifted."""
        return self.game.position_of(self.slots)

    @property
    def rolls(self) -> dict[str, One]:
        """What each die showed when it was last rolled, if that was lately. All have seen it."""
        game, found = self.game, dict[str, One]()
        dice = list(game.ruleset.components.dice.values())
        for trail in islice(self.trail.so_far(), _LATELY) if self.trail and dice else ():
            if trail.before and len(found) < len(dice) and game.automaton.verbs[trail.step[0][0]].chance:
                for fact in (event.fact for event in Transition(game, trail.before.slots, trail.step).events):
                    if isinstance(fact, DieRolled):
                        die = dice[fact.die]
                        found.setdefault(die.name, game.program.storage.one(die.kind, fact.value))
        return found

    @property
    def to_move(self) -> tuple[int, ...]:
        """The seats that choose now; () at chance and at the end."""
        point = self.point
        return tuple(map(seat_at, self._asked())) if point and point.rest is Rest.CHOICE else ()

    @property
    def phase(self) -> str | None:
        point = self.point
        return self.game.automaton.phases[point.phase] if point and point.phase != NOTHING else None

    @property
    def outcome(self) -> Outcome | None:
        """None until the game is over."""
        point, game = self.point, self.game
        if point is None or point.rest is not Rest.OVER:
            return None
        score = game.automaton.score
        try:
            seats = range(game.players)
            scores = (
                tuple(game.evaluator.run(score, self.slots, seat_index) for seat_index in seats)
                if score
                else None
            )
        except Failure as failure:
            raise RuleFault(game.fault(failure)) from None
        winners = seats_in(self.slots[WINNERS])
        return Outcome(winners, game.automaton.endings[point.ending], scores)

    @property
    def dead_end(self) -> Diagnostic | None:
        """Why play cannot go on from here although the game is not over; else None."""
        point, automaton = self.point, self.game.automaton
        if point is None or point.rest is Rest.STUCK:
            site = point.site if point else self.slots[POINT] - len(automaton.points)
            return self.game.fault_at(automaton.sites[site])
        for seat in self.to_move:
            if not self._offers(index_of(seat)):
                message = f"Seat {seat} must move in `{self.phase}`, but has no legal move."
                return Diagnostic("dead-end", message, automaton.sites[point.site].place, words.NO_MOVE_FIX)
        return None

    def chances(self) -> list[tuple[Move, Fraction]]:
        """What chance can do now, with exact probabilities. Empty unless chance must fall."""
        point = self.point
        offers = self._offers(0) if point and point.rest is Rest.CHANCE else []
        total = sum(weight for _, weight in offers)
        return [(self.game.move_of(0, choice), Fraction(weight, total)) for choice, weight in offers]

    def moves(self, seat: int | None = None) -> list[Move]:
        """A seat's legal moves; none unless it is to move. The seat may be left out where only one is."""
        to_move = self.to_move
        if seat is None and len(to_move) > 1:
            raise spec_error(
                "bad-seat", "Several seats choose at once here.", None, "Say whose moves you want."
            )
        if seat is not None:
            self._check_seat(seat)
            return self._legal(index_of(seat)) if seat in to_move else []
        return self._legal(index_of(to_move[0])) if to_move else []

    def apply(self, *moves: Move | str) -> State:
        """The next state. Takes one move for each seat in `to_move`, or one outcome of chance."""
        return self.step([move.choice for move in self.read(*moves)])

    def view(self, seat: int | None = None) -> View:
        """What a seat may know; with None, what is public."""
        if seat is not None:
            self._check_seat(seat)
        return View(self, seat)

    def evaluate(self, expression: str, seat: int | None = None) -> Data:
        """Any expression of the spec's language, with every secret in sight. `seat` is `me`."""
        if seat is not None:
            self._check_seat(seat)
        game = self.game
        question = questions.value(game.ruleset, game.parse(expression), me=seat is not None)
        return words.plain(game.ruleset.components, Inspector(self, seat).value(question))

    def answer(self, routine: Routine, seat: int | None = None) -> int:
        """What one of the game's compiled routines, such as a question, comes to here."""
        try:
            return self.game.evaluator.run(routine, self.slots, index_of(seat or 1))
        except Failure as failure:
            raise RuleFault(self.game.fault(failure)) from None

    def read(self, *moves: Move | str) -> list[Move]:
        """The legal moves that these stand for, one for each seat that is asked."""
        seats = self._asked()
        if len(moves) == 1 and isinstance(moves[0], str):
            moves = tuple(split_joint(moves[0]))
        if len(moves) != len(seats) or not seats:
            raise self._miscount(len(moves))
        if self.to_move:
            moves = self._in_seat_order(moves)
        return [self._find(seat_index, move) for seat_index, move in zip(seats, moves, strict=True)]

    def find(self, seat: int, move: Move | str) -> Move:
        """One seat's part of a move."""
        if seat not in self.to_move:
            raise IllegalMove(Diagnostic("illegal-move", f"Seat {seat} is not to move."))
        return self._find(index_of(seat), move)

    def step(self, choices: Sequence[Choice], events: list[Happening] | None = None) -> State:
        """Apply choices that are known to be legal."""
        try:
            slots = self.game.evaluator.step(self.slots, choices, None, events)
        except Failure as failure:
            raise RuleFault(self.game.fault(failure)) from None
        if not self.game.keeps_trails:
            return State(self.game, slots)
        return State(
            self.game, slots, Trail(self.trail or Trail(None, (), self.slots, 0), tuple(choices), slots)
        )

    def _in_seat_order(self, moves: Sequence[Move | str]) -> tuple[Move | str, ...]:
        """A Move goes to its own seat. Texts go to the seats that are left, in order."""
        owned: dict[int, Move] = {}
        others = []
        for move in moves:
            if not isinstance(move, Move) or move.seat is None:
                others.append(move)
            elif move.seat not in self.to_move:
                message = f"`{move}` is a move of seat {move.seat}, which is not to move."
                raise IllegalMove(Diagnostic("illegal-move", message))
            elif move.seat in owned:
                message = f"`{owned[move.seat]}` and `{move}` are both moves of seat {move.seat}."
                raise IllegalMove(Diagnostic("illegal-move", message, None, "Give one move for each seat."))
            else:
                owned[move.seat] = move
        return tuple([owned.get(seat) or others.pop(0) for seat in self.to_move])

    def _asked(self) -> list[int]:
        if self._seats is None:
            self._seats = self.game.evaluator.seats(self.slots)
        return self._seats

    def _offers(self, seat_index: int) -> list[tuple[Choice, int]]:
        if seat_index not in self._moves:
            try:
                self._moves[seat_index] = self.game.evaluator.offers(self.slots, seat_index)
            except Failure as failure:
                raise RuleFault(self.game.fault(failure)) from None
        return self._moves[seat_index]

    def _legal(self, seat_index: int) -> list[Move]:
        return [self.game.move_of(seat_index, choice) for choice, _ in self._offers(seat_index)]

    def _find(self, seat_index: int, move: Move | str) -> Move:
        if isinstance(move, Move) and (move.choice, 1) in self._offers(seat_index):
            found_here = self.game.move_of(seat_index, move.choice)
            if found_here.text == move.text:  # it may have come from another game
                return found_here
        legal = self._legal(seat_index)
        text = " ".join(str(move).split())
        found = [each for each in legal if each.text == text]
        found = found or [each for each in legal if each.text.casefold() == text.casefold()]
        found = found or [each for each in legal if self._unordered(each.text) == self._unordered(text)]
        if len(found) > 1:
            fix = f"Mind the capitals: {', '.join(map(str, found))}."
            raise AmbiguousMove(Diagnostic("ambiguous-move", f"`{text}` fits several moves.", None, fix))
        if not found:
            raise refuse(self, seat_at(seat_index) if self.to_move else None, text).error
        return found[0]

    def _unordered(self, text: str) -> list[str]:
        """The same however the members of a chosen set are ordered."""
        verb, *words = text.casefold().split() or [""]
        action = next(
            (one for name, one in self.game.ruleset.actions.items() if name.casefold() == verb), None
        )
        return [verb, *(in_order(action, words, str) if action else words)]

    def _miscount(self, given: int) -> IllegalMove:
        if not self._asked():
            why = "The game is over." if self.outcome else "The game is at a dead end."
            return IllegalMove(Diagnostic("illegal-move", f"{why} No move can be made."))
        seats = ", ".join(map(str, self.to_move))
        who = (
            "Chance must fall"
            if not seats
            else f"Seats {seats} choose at once"
            if "," in seats
            else f"Seat {seats} is to move"
        )
        fix = "Give one move for each, in seat order, as in `a & b`." if "," in seats else "Give one move."
        return IllegalMove(
            Diagnostic("illegal-move", f"{who}, but the number of moves given is {given}.", None, fix)
        )

    def _check_seat(self, seat: int) -> None:
        if seat not in all_seats(self.game.players):
            fix = f"Seats run from 1 to {self.game.players}."
            raise spec_error("bad-seat", f"There is no seat {seat}.", None, fix)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.slots == other.slots and self.game == other.game

    def __hash__(self) -> int:
        return hash(self.slots)

    def __reduce__(self) -> tuple[type[State], tuple[Game, Slots, Trail | None]]:
        return State, (self.game, self.slots, self.trail)

    def __repr__(self) -> str:
        where = f"in {self.phase}" if self.phase else "at its end"
        return f"<State of {self.game.title} {where}>"
