"""A seat's view as a row of numbers from 0 to 1. It is made from the View alone, so it holds no secret."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ribbit.automaton.expr import members
from ribbit.automaton.machine import POINT
from ribbit.game.game import Game
from ribbit.game.view import View
from ribbit.seats import index_of


class Encoding:
    """First whose view it is, one-hot, and then each slot of the state.

    A number is one entry, scaled by its range. A set has an entry for each thing that it can hold, and one
    thing is a set of one. Cards are counted by face, or by back while they are hidden.
    """

    def __init__(self, game: Game) -> None:
        secrets = game.secrets
        self._slots, self._following = game.automaton.slots, game.secrets.piles
        faces = [("face", first) for first in secrets.faces]
        backs = [("back", back) for back in secrets.backs]
        sides = Counter[tuple[str, object]]([*faces, *backs])
        entry = {side: index for index, side in enumerate(sides)}
        self._face, self._back = [entry[side] for side in faces], [entry[side] for side in backs]
        self._first: dict[int, int] = {}  # by slot: its first entry
        # Where the rules hide whose turn it is, who is asked must be given by itself.
        self._asked = game.secrets.any and any(each.uncertain for each in game.secrets.flow.points)
        scale = [1] * game.players * (1 + self._asked)
        for index, slot in enumerate(game.automaton.slots):
            if slot.scratch:
                continue
            self._first[index] = len(scale)
            if slot.kind == "card":
                scale += sides.values()
            elif index == POINT:
                scale += [1] * len(game.automaton.points)
            elif self._is_amount(index):
                scale.append(max(slot.high - slot.low, 1))
            else:
                scale += [1] * (slot.high + 1)
        self.size = len(scale)
        self._scale = np.array(scale, np.float64)

    def tensor(self, view: View) -> NDArray[np.float32]:
        return (self._counts(view) / self._scale).astype(np.float32)

    def digest(self, view: View) -> str:
        """A short text that differs wherever the views do."""
        return hashlib.blake2b(self._counts(view).tobytes(), digest_size=8).hexdigest()

    def _is_amount(self, index: int) -> bool:
        return self._slots[index].kind in ("number", "flag") and not self._slots[index].is_set

    def _counts(self, view: View) -> NDArray[np.int64]:
        counts = np.zeros(self.size, "<i8")
        if view.seat:
            counts[index_of(view.seat)] = 1
        for seat in view.to_move if self._asked else ():
            counts[view.game.players + index_of(seat)] = 1
        for index, first in self._first.items():
            if self._is_amount(index):
                counts[first] = view.slots[index] - self._slots[index].low
            else:
                for entry in self._entries(view, index):
                    counts[first + entry] += 1
        return counts

    def _entries(self, view: View, index: int) -> Iterator[int]:
        slot, value = self._slots[index], view.slots[index]
        hidden = view.hidden if index in self._following else 0
        for thing in members(value) if slot.is_set else [value] * (value >= 0):
            if slot.kind == "card":
                yield self._back[thing] if hidden >> thing & 1 else self._face[thing]
            else:
                yield thing
