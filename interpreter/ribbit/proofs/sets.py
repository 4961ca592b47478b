"""Sets as circuits: one literal for each possible member.

Solvers are bad at counting, so a set remembers how it was made, and its count is the count before plus the
change. Where that ends, at a set of the state, the count is a free number that is tied to the members only
for 0 and 1. That allows more than can happen, so it can lose a proof but never make one. With `exact`, every
count is true.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ribbit.automaton.expr import NOTHING
from ribbit.proofs import numbers
from ribbit.proofs.circuit import FALSE, TRUE
from ribbit.proofs.numbers import Bits, Number, Numbers, constant

_FEW = 6  # members, up to which a set is always counted truly


@dataclass(eq=False, slots=True)
class BitSet:
    bits: Bits  # the last is never FALSE
    most: int  # members at once, on every path
    made: tuple[Literal["union", "inter", "minus", "either"], BitSet, BitSet, int] | None = None
    depth: int = 0  # of `made`, not counting what only leaves out fixed members
    old: bool = False  # it belongs to the state before the step

    @property
    def possible(self) -> list[int]:
        return [member for member, bit in enumerate(self.bits) if bit != FALSE]

    @property
    def is_const(self) -> bool:
        return all(abs(bit) == TRUE for bit in self.bits)


Value = Number | BitSet


def _pairs(a: BitSet, b: BitSet) -> Iterable[tuple[int, int]]:
    return itertools.zip_longest(a.bits, b.bits, fillvalue=FALSE)


def value_in(value: Value, holds: Callable[[int], bool]) -> int:
    if isinstance(value, Number):
        return numbers.number_in(value, holds)
    return sum(1 << member for member, bit in enumerate(value.bits) if holds(bit))


class Algebra(Numbers):
    """Gates, numbers and sets."""

    def __init__(self, exact: bool = False) -> None:
        super().__init__()
        self.exact = exact
        self._sets: dict[Bits, BitSet] = {}
        self._fixed: dict[int, BitSet] = {}
        self._counts: dict[BitSet, Number] = {}
        self._tied: set[BitSet] = set()
        self._firsts: dict[tuple[BitSet, bool], Number] = {}
        self._several: dict[BitSet, int] = {}

    def _set(
        self,
        bits: list[int],
        most: int,
        made: tuple[Literal["union", "inter", "minus", "either"], BitSet, BitSet, int] | None = None,
    ) -> BitSet:
        while bits and bits[-1] == FALSE:
            bits.pop()
        key = tuple(bits)
        if known := self._sets.get(key):
            known.most = min(known.most, most)
            return known
        found = self._sets[key] = BitSet(key, min(most, len(key) - key.count(FALSE)), made)
        if made:
            kind, a, b, _ = made
            masked = kind in ("inter", "minus") and (b.is_const or (kind == "inter" and a.is_const))
            found.depth, found.old = max(a.depth, b.depth) + (not masked), masked and (a.old or b.old)
        return found

    def fixed(self, mask: int) -> BitSet:
        if mask not in self._fixed:
            bits = [TRUE if mask >> member & 1 else FALSE for member in range(mask.bit_length())]
            self._fixed[mask] = self._set(bits, len(bits))
        return self._fixed[mask]

    def any_set(self, high: int, old: bool = False) -> BitSet:
        found = self._set([self.free() for _ in range(high + 1)], high + 1)
        found.old = old
        return found

    def union(self, a: BitSet, b: BitSet) -> BitSet:
        return self._set([self.either(x, y) for x, y in _pairs(a, b)], a.most + b.most, ("union", a, b, 0))

    def inter(self, a: BitSet, b: BitSet) -> BitSet:
        return self._set(list(map(self.both, a.bits, b.bits)), min(a.most, b.most), ("inter", a, b, 0))

    def without(self, a: BitSet, b: BitSet) -> BitSet:
        return self._set([self.both(x, -y) for x, y in _pairs(a, b)], a.most, ("minus", a, b, 0))

    def either_set(self, test: int, yes: BitSet, no: BitSet) -> BitSet:
        if abs(test) == TRUE or yes is no:
            return no if test == FALSE else yes
        bits = [x if x == y else self.choose(test, x, y) for x, y in _pairs(yes, no)]
        return self._set(bits, max(yes.most, no.most), ("either", yes, no, test))

    def either_value(self, test: int, yes: Value, no: Value) -> Value:
        if isinstance(yes, BitSet) and isinstance(no, BitSet):
            return self.either_set(test, yes, no)
        assert isinstance(yes, Number) and isinstance(no, Number)
        return self.either_number(test, yes, no)

    def same(self, a: Value, b: Value) -> int:
        if isinstance(a, BitSet) and isinstance(b, BitSet):
            return -self.any([self.differ(x, y) for x, y in _pairs(a, b)])
        assert isinstance(a, Number) and isinstance(b, Number)
        return self.equal(a, b)

    def single(self, a: Number, high: int) -> BitSet:
        return self._set([self.is_value(a, member) for member in range(min(a.high, high) + 1)], 1)

    def below(self, a: Number, high: int) -> BitSet:
        return self._set([self.less(constant(n), a) for n in range(min(a.high, high + 1))], max(a.high, 0))

    def looked_up_set(self, a: Number, mask_at: Callable[[int], int]) -> BitSet:
        groups: dict[int, list[int]] = {}
        for index, literal in self.cases(a).items():
            groups.setdefault(mask_at(index), []).append(literal)
        masks = {mask: self.any(literals) for mask, literals in groups.items()} or {0: TRUE}
        bits = [
            self.any([literal for mask, literal in masks.items() if mask >> member & 1])
            for member in range(max(masks).bit_length())
        ]
        return self._set(bits, max(mask.bit_count() for mask in masks))

    def has(self, things: BitSet, a: Number) -> int:
        members = range(max(a.low, 0), min(a.high + 1, len(things.bits)))
        return self.any(
            [self.both(things.bits[n], self.is_value(a, n)) for n in members if things.bits[n] != FALSE]
        )

    def some(self, things: BitSet) -> int:
        return self.any(things.bits)

    def several(self, things: BitSet) -> int:
        if things not in self._several:
            seen, again = FALSE, []
            for bit in things.bits if things.most > 1 else ():
                again.append(self.both(seen, bit))
                seen = self.either(seen, bit)
            self._several[things] = self.any(again)
        return self._several[things]

    def at_least(self, things: BitSet, size: int) -> int:
        if size <= 2:
            return TRUE if size <= 0 else self.some(things) if size == 1 else self.several(things)
        return -self.less(self.count(things), constant(size))

    def first(self, things: BitSet, backwards: bool = False) -> Number:
        if (things, backwards) not in self._firsts:
            cases, unseen = {}, TRUE
            for member in things.possible[:: -1 if backwards else 1]:
                bit = things.bits[member]
                cases[member] = bit if things.most == 1 else self.both(unseen, bit)
                unseen = self.both(unseen, -bit) if things.most > 1 else unseen
            self._firsts[things, backwards] = self.one_of({**cases, NOTHING: -self.some(things)})
        return self._firsts[things, backwards]

    def count(self, things: BitSet) -> Number:
        number = self._count(things, None)
        if things not in self._tied and not number.is_const and things.most > 1 and not self._is_few(things):
            self._tied.add(things)
            loose = numbers.loosened(number)
            self.truths += [
                -self.differ(self.is_value(loose, 0), -self.some(things)),
                -self.differ(self.less(loose, constant(2)), -self.several(things)),
                -self.less(loose, constant(0)),
                self.less(loose, constant(things.most + 1)),
            ]
        return number

    @staticmethod
    def _is_few(things: BitSet) -> bool:
        return len(things.bits) - things.bits.count(FALSE) <= _FEW

    def _count(self, things: BitSet, within: BitSet | None) -> Number:
        counted = self.inter(things, within) if within else things
        if counted not in self._counts:
            plain = not things.made or counted.most <= 1 or counted.is_const or self._is_few(counted)
            number = self._members(counted) if plain else self._count_as_made(things, within)
            self._counts.setdefault(counted, numbers.narrowed(number, 0, counted.most))
        return self._counts[counted]

    def _count_as_made(self, things: BitSet, within: BitSet | None) -> Number:
        assert things.made
        kind, a, b, test = things.made
        if kind == "either":
            return self.either_number(test, self._count(a, within), self._count(b, within))
        if kind == "minus" and b.is_const:
            kind, b = "inter", self.without(self.fixed((1 << len(a.bits)) - 1), b)
        if kind == "inter":
            a, b = (b, a) if a.is_const or b.depth > a.depth else (a, b)
            return self._count(a, self.inter(b, within) if within else b)
        if kind == "union" and a.most < b.most:
            a, b = b, a
        if kind == "union" and b.most <= 1:
            return numbers.plus(self._count(a, within), self._count(self.without(b, a), within))
        shared = self.inter(self.inter(a, b), within) if within else self.inter(a, b)
        if shared not in self._counts:
            self._counts[shared] = self._members(shared)
        rest = numbers.minus(self._count(a, within), self.count(shared))
        return numbers.plus(rest, self._count(b, within)) if kind == "union" else rest

    def _members(self, things: BitSet) -> Number:
        """The count of a set that is not taken apart any further."""
        bits = [bit for bit in things.bits if bit != FALSE]
        if things.is_const:
            return constant(len(bits))
        if things.most <= 1:
            return self.flag(self.some(things))
        if len(bits) <= _FEW:
            number = self._tally(bits, things.most)
        elif self.exact:
            number = self.as_one_word(numbers.plus(*map(self.flag, bits)))
        else:
            number = self.any_number(0, things.most)
            self.label(self.bits(number), self.sources(bits))
        for word, _ in number.terms:
            word.old |= things.old
        self._counts[things] = number
        return self.count(things)

    def _tally(self, bits: Sequence[int], most: int) -> Number:
        exactly = [TRUE]
        for bit in bits:
            pairs = zip([FALSE, *exactly], [*exactly, FALSE], strict=True)
            exactly = [self.choose(bit, fewer, same) for fewer, same in pairs]
        return self.one_of(dict(enumerate(exactly[: most + 1])))
