"""Where each slot lies: in the C struct that code works on, and in the packed key that a search stores."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from ribbit.automaton.machine import POINT, Automaton, Slot, Slots
from ribbit.automaton.statements import Fail, Mark, Tick, walk

WORD = (1 << 64) - 1


def words_for(greatest_member: int) -> int:
    return max(greatest_member, 0) // 64 + 1


def split(mask: int, words: int) -> list[int]:
    return [mask >> 64 * k & WORD for k in range(words)]


@dataclass(frozen=True, slots=True)
class SlotArray:
    """Neighbouring slots of one C type, which make one array of the struct."""

    first: int
    count: int
    words: int  # of each set; 0 for numbers

    @property
    def name(self) -> str:
        return f"a{self.first}"

    @property
    def item_size(self) -> int:
        return 8 * self.words or 4


@dataclass(frozen=True, slots=True)
class Field:
    """A slot's place in a key, which holds its value less `low`."""

    slot: int
    shift: int
    bits: int
    low: int


class Layout:
    """It depends on nothing that compiling a later Routine changes."""

    def __init__(self, automaton: Automaton) -> None:
        self.initial = automaton.initial
        self.site_count = 1 + max(_sites(automaton), default=0)
        self.point_values = len(automaton.points) + self.site_count
        self.run_of: list[SlotArray] = []
        for words, slots in itertools.groupby(automaton.slots, _words):
            count = len(list(slots))
            self.run_of += [SlotArray(len(self.run_of), count, words)] * count
        # Numbers come first, so that slot 0 opens the struct and there is one gap at most.
        self.runs = sorted(dict.fromkeys(self.run_of), key=lambda run: run.words > 0)
        self.offsets = [0] * len(self.run_of)
        self.state_size = 0
        for run in self.runs:
            start = self.state_size + (-self.state_size % 8 if run.words else 0)
            self.state_size = start + run.count * run.item_size
            self.offsets[run.first : run.first + run.count] = range(start, self.state_size, run.item_size)

        self.fields = [Field(POINT, 0, (self.point_values - 1).bit_length(), 0)]
        for number, slot in enumerate(automaton.slots):
            bits = slot.high + 1 if slot.is_set else (slot.high - slot.low).bit_length()
            if number != POINT and bits > 0 and not slot.scratch:
                last = self.fields[-1]
                self.fields.append(Field(number, last.shift + last.bits, bits, slot.low))
        self.key_words = words_for(self.fields[-1].shift + self.fields[-1].bits - 1)

    def pack(self, state: Slots) -> list[int] | None:
        """The words of a state's key, or None if these values are no state of this automaton."""
        if len(state) != len(self.initial) or not 0 <= state[POINT] < self.point_values:
            return None
        key = sum((state[field.slot] - field.low) << field.shift for field in self.fields)
        words = split(key, self.key_words)
        return words if self.unpack(words) == tuple(state) else None

    def unpack(self, words: list[int]) -> Slots:
        key = sum(word << 64 * k for k, word in enumerate(words))
        state = list(self.initial)
        for field in self.fields:
            state[field.slot] = (key >> field.shift & (1 << field.bits) - 1) + field.low
        return tuple(state)


def _words(slot: Slot) -> int:
    return words_for(slot.high) if slot.is_set else 0


def _sites(automaton: Automaton) -> Iterator[int]:
    """The sites that play itself can reach."""
    yield from (point.site for point in automaton.points)
    for body in (*automaton.blocks, *(point.offers for point in automaton.points)):
        yield from (each.site for each in walk(body) if isinstance(each, Fail | Mark | Tick))
