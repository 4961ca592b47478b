"""The order of the cards in ordered zones.

One run of slots has a place for each card of the game. The ordered piles take their places from it one
after another, each from the bottom up. A place is nothing if it is spare, or if chance has yet to settle it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, mask_of
from ribbit.automaton.machine import Slots
from ribbit.compiler.code import Code
from ribbit.compiler.storage import Cells


@dataclass(frozen=True)
class Orders:
    places: Cells
    piles: Cells
    ordered: tuple[int, ...]  # the piles that keep an order

    def stretches(self, slots: Slots | list[int]) -> Iterator[tuple[int, range]]:
        """Each ordered pile, and the slots of its places in a state."""
        start = self.places.base
        for pile in self.ordered:
            stop = start + slots[self.piles.base + pile].bit_count()
            yield pile, range(start, stop)
            start = stop

    def keeps(self, pile: Expr) -> Expr:
        """Whether this pile keeps an order."""
        return build.has(build.fixed_set(mask_of(self.ordered)), pile)

    def size(self, pile: Expr) -> Expr:
        return build.count(self.piles.load(pile))

    def start(self, code: Code, pile: Expr) -> Expr:
        """The place of a pile's bottom card."""
        before = (
            build.cond(build.less(other, pile), self.size(other), build.ZERO)
            for other in map(build.number, self.ordered)
        )
        return code.keep(build.narrow(build.combine(build.add, before, build.ZERO), 0, self.places.size))

    def at(self, place: Expr) -> Expr:
        return self.places.load(build.narrow(place, 0, self.places.size - 1))

    def put(self, code: Code, place: Expr, card: Expr) -> None:
        code.store(self.places, build.narrow(place, 0, self.places.size - 1), card)

    @contextmanager
    def each(self, code: Code, start: Expr, stop: Expr) -> Iterator[Expr]:
        low, high = (build.below(build.narrow(end, NOTHING, self.places.size)) for end in (start, stop))
        with code.each(build.minus(high, low), "number") as place:
            yield place

    def in_use(self, code: Code) -> Expr:
        return self.start(code, build.number(self.piles.size))

    def unsettled(self, code: Code, pile: Expr) -> Expr:
        """The set of a pile's cards that have no place yet."""
        cards, start = self.piles.load(pile), self.start(code, pile)
        left = code.variable(cards, 0, cards.high, "card")
        with self.each(code, start, build.add(start, self.size(pile))) as place:
            code.assign(left, build.minus(build.read(left), build.single(self.at(place))))
        return build.read(left)

    def take(self, code: Code, pile: Expr, cards: Expr) -> None:
        """Takes out of a pile those of the cards that it has, and closes the gaps."""
        with code.each(build.inter(self.piles.load(pile), cards), "card") as card:
            start, stop = self.start(code, pile), self.in_use(code)
            gap = code.variable(start, 0, self.places.size)
            with self.each(code, start, build.add(start, self.size(pile))) as place:
                # Its own place; if it has none, any that is unsettled.
                found, there = build.equal(self.at(build.read(gap)), card), self.at(place)
                fits = build.or_(
                    build.equal(there, card), build.and_(build.is_nothing(there), build.not_(found))
                )
                with code.when(fits):
                    code.assign(gap, place)
            with self.each(code, build.add(build.read(gap), build.ONE), stop) as place:
                self.put(code, build.sub(place, build.ONE), self.at(place))
            self.put(code, build.sub(stop, build.ONE), build.NONE)
            code.store(self.piles, pile, build.minus(self.piles.load(pile), build.single(card)))

    def insert(self, code: Code, pile: Expr, card: Expr, height: Expr) -> None:
        """Adds a card to a pile, with so many under it."""
        start, stop = build.add(self.start(code, pile), height), build.add(self.in_use(code), build.ONE)
        carried = code.variable(card, NOTHING, self.places.slot.high, "card")
        with self.each(code, start, stop) as place:
            lifted = code.keep(self.at(place), "card")
            self.put(code, place, build.read(carried))
            code.assign(carried, lifted)
        code.store(self.piles, pile, build.union(self.piles.load(pile), build.single(card)))
