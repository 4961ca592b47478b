"""Moves as the small whole numbers that learning libraries want."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from ribbit import limits
from ribbit.automaton.machine import Choice
from ribbit.automaton.statements import Offer, walk
from ribbit.game.game import Game
from ribbit.game.move import Move

MOST_NUMBERED = 1_000_000  # beyond this, a mask over every thinkable move would cost more than the game


class Numbering:
    """Of the players' moves, or of chance's.

    A move has the same number wherever it is legal. If a game has too many thinkable moves for that, the
    numbering is not `fixed`, and a move's number is its place among those that are legal now.
    """

    def __init__(self, game: Game, chance: bool) -> None:
        self._verbs, self._copies = game.automaton.verbs, game.secrets.faces
        self._spans: dict[int, list[range]] = {}  # by verb: what each argument can be
        for point in game.automaton.points:
            for offer in walk(point.offers):
                if isinstance(offer, Offer) and self._verbs[offer.verb].chance == chance:
                    self._widen(offer)
        self._order = sorted(self._spans)
        self._starts = [0, *accumulate(math.prod(map(len, self._spans[verb])) for verb in self._order)]
        self._start_of = dict(zip(self._order, self._starts, strict=False))
        self.fixed = self._starts[-1] <= MOST_NUMBERED
        self.size = self._starts[-1] if self.fixed else limits.MOVES

    def numbered(self, moves: Iterable[Move]) -> dict[int, Move]:
        """The legal moves, in the order of their numbers."""
        by_number = {self._number(move.choice): move for move in moves}
        numbers = sorted(by_number)
        return {number if self.fixed else place: by_number[number] for place, number in enumerate(numbers)}

    def choice(self, number: int) -> Choice:
        """What a number stands for, if the numbering is fixed."""
        index = bisect_right(self._starts, number) - 1
        verb, rest, arguments = self._order[index], number - self._starts[index], []
        for span in reversed(self._spans[verb]):
            rest, place = divmod(rest, len(span))
            arguments.append(span[place])
        return verb, *reversed(arguments)

    def _widen(self, offer: Offer) -> None:
        spans = self._spans.setdefault(offer.verb, [])
        for index, (kind, argument) in enumerate(
            zip(self._verbs[offer.verb].kinds, offer.args, strict=False)
        ):
            low, high = argument.low, argument.high
            low = min([low, *self._copies[max(low, 0) : high + 1]]) if kind == "card" else low
            if index < len(spans):
                spans[index] = range(min(low, spans[index].start), max(high + 1, spans[index].stop))
            else:
                spans.append(range(low, high + 1))

    def _number(self, choice: Choice) -> int:
        verb, number = choice[0], 0
        for kind, span, value in zip(self._verbs[verb].kinds, self._spans[verb], choice[1:], strict=False):
            value = self._copies[value] if kind == "card" and value >= 0 else value
            number = number * len(span) + value - span.start
        return self._start_of[verb] + number
