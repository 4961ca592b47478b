"""Seeded automata that mean nothing but use every statement and operation, with sets of several widths."""

import random

from ribbit.automaton import build as b
from ribbit.automaton.expr import Var, mask_of
from ribbit.automaton.machine import WINNERS, Automaton, Point, Rest, Routine, Site, Slot, Verb
from ribbit.automaton.statements import (
    Assign,
    Break,
    Event,
    Fail,
    ForEach,
    Goto,
    If,
    Loop,
    Mark,
    Offer,
    Pause,
    Return,
    Store,
    Tick,
)
from ribbit.errors import Place

SET_HIGHS = [1, 2, 5, 20, 63, 64, 100, 127, 128, 200]
RANGES = [(0, 1), (0, 3), (-1, 5), (-7, 9), (2, 70), (-(10**9), 10**9)]
DIGEST, PRIME = 2, 1_000_003  # this slot takes in every value that a block computes, so that none is lost
ASKING = 4  # points 0 to 3 ask; then come two endings and a dead end


def random_automaton(seed):
    return _Maker(seed).automaton()


class _Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.players = self.random.randint(1, 3)
        self.sites = []
        self.slots = [Slot(0, 10_000), Slot(0, self.players - 1, True), Slot(0, PRIME - 1)]
        self.arrays = []  # (base, length)
        for number in range(8):
            if number % 2:
                slot = Slot(0, self.random.choice(SET_HIGHS), True)
            else:
                slot = Slot(*self.random.choice(RANGES))
            self.arrays.append((len(self.slots), self.random.randint(1, 3)))
            self.slots += [slot] * self.arrays[-1][1]
        self.vars = []  # those that have been assigned
        self.inputs = []
        self.digest = b.load(DIGEST, b.ZERO, 0, PRIME - 1)

    def automaton(self):
        random = self.random
        initial = [0, 0] + [
            random.getrandbits(slot.high + 1) if slot.is_set else random.randint(slot.low, slot.high)
            for slot in self.slots[2:]
        ]
        points = [self.point(number) for number in range(ASKING)]
        points += [Point(Rest.OVER, self.site(), ending=0), Point(Rest.OVER, self.site(), ending=1)]
        points.append(Point(Rest.STUCK, self.site()))
        blocks = [[*self.scoped(lambda: self.body(2, "block")), Pause(0)]]
        for number in range(ASKING):
            self.inputs = [b.chosen(b.ZERO, 0, 0, 1), b.chosen(b.ZERO, 1, 0, 200)]  # seat 0 is always asked
            blocks.append(self.scoped(lambda first=ASKING + 1 + number % 2: self.block(first)))
        self.inputs = []
        blocks += [self.scoped(lambda first=ASKING + 2 + number: self.block(first)) for number in range(2)]
        verbs = [Verb("one", ("number",)), Verb("two", ("number", "number"))]
        return Automaton(
            self.players,
            self.slots,
            tuple(initial),
            blocks,
            points,
            verbs,
            self.sites,
            [],
            ["first", "second"],
            [],
            score=self.routine(),
            progress=self.routine(),
        )

    def site(self):
        self.sites.append(Site("range", "rule", Place("random", len(self.sites) + 1, 1)))
        return len(self.sites) - 1

    def scoped(self, make, *known):
        before = list(self.vars)
        self.vars += known
        made = make()
        self.vars = before
        return made

    def point(self, number):
        seat, item = Var(0, self.players - 1), Var(0, 200)
        chance = number == 1

        def offers():
            body = self.body(1, "offers")
            weight = b.add(b.mod(self.number(1), b.number(5)), b.ONE) if chance else b.ONE
            few = self.few(b.union(self.set(2), b.single(b.mod(self.digest, b.number(201)))))
            each = self.scoped(
                lambda: [If(b.or_(self.flag(2), self.one_in(2)), [Offer(0, (b.read(item),), weight)])], item
            )
            last = Offer(1, (b.number(3), self.within(self.number(2), -5, 5)), weight)
            return [
                *body,
                ForEach(item, few, each),
                If(b.not_(self.one_in(29)), [last]) if number > 1 else last,
            ]

        if chance:
            return Point(Rest.CHANCE, self.site(), offers=self.scoped(offers), resume=number + 1)
        seats = b.union(b.fixed_set(1), b.inter(self.set(1), b.below(b.number(self.players))))
        return Point(
            Rest.CHOICE,
            self.site(),
            seats=seats,
            offers=self.scoped(offers, seat),
            seat=seat,
            resume=number + 1,
        )

    def block(self, later):
        body = self.body(3, "block", 6)
        body += [*map(self.absorb, self.inputs), self.store(self.digest), self.store(self.digest)]
        rare = self.one_in(23)
        winners = b.inter(self.set(1), b.below(b.number(self.players)))
        body.append(
            If(rare, [Store(WINNERS, b.ZERO, winners), Pause(self.random.randint(ASKING, ASKING + 2))])
        )
        onward = Goto(later) if later <= ASKING + 2 else Pause(self.random.randrange(ASKING))
        return [*body, If(self.one_in(2), [Pause(self.random.randrange(ASKING))], [onward])]

    def one_in(self, count):
        return b.equal(b.mod(b.add(self.digest, self.number(1)), b.number(count)), b.ONE)

    def absorb(self, value):
        if value.is_set:
            value = b.add(b.mul(b.count(value), b.last(value)), b.first(value))
        return Store(DIGEST, b.ZERO, b.mod(b.add(b.mul(self.digest, b.number(31)), value), b.number(PRIME)))

    def routine(self):
        seat = Var(0, self.players - 1)
        return Routine(self.scoped(lambda: [*self.body(2, "routine"), Return(self.number(2))], seat), seat)

    def body(self, depth, kind, count=3, in_loop=False):
        return [
            each for _ in range(self.random.randint(1, count)) for each in self.some(depth, kind, in_loop)
        ]

    def some(self, depth, kind, in_loop):
        random = self.random

        def inner(*known, in_loop=in_loop):
            return self.scoped(lambda: self.body(depth - 1, kind, in_loop=in_loop), *known)

        pick = random.choice(
            ["assign", "update", "store", "store", "mark", "leave"] + ["if", "for", "loop"] * (depth > 0)
        )
        if pick == "store" and kind == "block":
            return [self.store(self.number(3))]
        if pick == "mark":
            return [Mark(self.site()), Event("say", (self.number(1),))]
        if pick == "leave":
            if in_loop:
                return [If(self.flag(2), [Break()])]
            return [If(self.one_in(97), [Fail(self.site(), (self.number(1),))])]
        if pick == "if":
            return [If(self.flag(2), inner(), inner() if random.random() < 0.5 else [])]
        if pick == "for":
            over = self.few(self.set(2))
            item = Var(0, max(over.high, 0))
            body = inner(item, in_loop=True)
            if kind == "routine":
                body.append(If(self.flag(2), [Return(self.number(1))]))
            return [ForEach(item, over, body)]
        if pick == "loop":
            turns = Var(0, 3, kind="counter")
            done = If(b.at_most(b.number(3), b.read(turns)), [Break()])
            turn = Assign(turns, b.least(b.add(b.read(turns), b.ONE), b.number(3)))
            return [Assign(turns, b.ZERO), Loop([Tick(self.site()), done, turn, *inner(turns, in_loop=True)])]
        changeable = [var for var in self.vars if var.kind == "changeable"]
        if pick == "update" and changeable:
            var = random.choice(changeable)
            return [Assign(var, self.fitted(var, self.number(2)))]
        value = self.set(3) if random.random() < 0.4 else self.number(3)
        var = Var(value.low, value.high + 3, value.is_set, "changeable")
        self.vars.append(var)
        return [Assign(var, value), *[self.absorb(b.read(var))] * (kind == "block")]

    def fitted(self, target, number):
        if target.is_set:
            value = b.union(self.set(2), b.single(b.mod(number, b.number(max(target.high + 1, 1)))))
            return b.inter(value, b.below(b.number(target.high + 1)))
        return self.within(number, target.low, target.high)

    def within(self, number, low, high):
        return b.add(b.mod(number, b.number(high - low + 1)), b.number(low))

    def store(self, number):
        base, length = self.random.choice(self.arrays)
        return Store(base, self.within(self.number(1), 0, length - 1), self.fitted(self.slots[base], number))

    def load(self, depth, is_set):
        base, length = self.random.choice(self.arrays[is_set::2])
        slot = self.slots[base]
        return b.load(base, self.within(self.number(depth - 1), 0, length - 1), slot.low, slot.high, is_set)

    def leaf(self, is_set):
        random = self.random
        known = [b.read(var) for var in self.vars if var.is_set == is_set] + ([] if is_set else self.inputs)
        if not is_set and random.random() < 0.2:
            return self.within(self.digest, *random.choice(RANGES))
        if known and random.random() < 0.6:
            return random.choice(known)
        if random.random() < 0.6:
            base, length = random.choice(self.arrays[is_set::2])
            slot = self.slots[base]
            return b.load(base, b.number(random.randrange(length)), slot.low, slot.high, is_set)
        return b.fixed_set(self.mask()) if is_set else b.number(random.randint(-9, 70))

    def few(self, things):
        """At most eight of them, none above 200."""
        if things.high < 8:
            return things
        return b.inter(things, b.fixed_set(mask_of(self.random.sample(range(min(things.high, 200) + 1), 8))))

    def mask(self):
        bits = self.random.choice(SET_HIGHS) + 1
        return self.random.getrandbits(bits) & self.random.getrandbits(bits)

    def number(self, depth):
        if depth <= 0:
            return self.leaf(False)
        random = self.random
        x, y = self.number(depth - 1), self.number(depth - 2)
        divisor = b.cond(b.equal(y, b.ZERO), b.number(-3), y)
        made = random.choice(
            [
                lambda: random.choice([b.add, b.sub, b.mul, b.least, b.greatest])(x, y),
                lambda: random.choice([b.add, b.sub, b.mul, b.least, b.greatest])(x, y),
                lambda: random.choice([b.div, b.mod])(x, divisor),
                lambda: random.choice([b.div, b.mod])(b.greatest(x, b.ZERO), b.greatest(y, b.ONE)),
                lambda: random.choice([b.count, b.first, b.last])(self.set(depth - 1)),
                lambda: b.cond(self.flag(depth - 1), x, y),
                lambda: self.flag(depth - 1),
                lambda: self.load(depth, False),
                lambda: b.look_up([random.randint(-300, 300) for _ in range(7)], self.within(x, 0, 6)),
            ]
        )()
        return made if max(-made.low, made.high) < 2**40 else x

    def flag(self, depth):
        random = self.random
        options = [
            lambda: random.choice([b.equal, b.less, b.at_most])(self.number(depth), self.number(depth - 1)),
            lambda: b.has(self.set(depth), self.within(self.number(depth - 1), -1, random.choice(SET_HIGHS))),
            lambda: b.any_(self.set(depth)),
            lambda: b.equal(self.set(depth - 1), self.set(depth - 1)),
            lambda: b.equal(b.mod(self.number(depth), b.number(2)), b.ZERO),
        ]
        if depth > 0:
            options.append(lambda: b.not_(self.flag(depth - 1)))
            options += [
                lambda: random.choice([b.and_, b.or_])(self.flag(depth - 1), self.flag(depth - 1))
            ] * 2
        return random.choice(options)()

    def set(self, depth):
        if depth <= 0:
            return self.leaf(True)
        random = self.random

        def member():
            return self.within(self.number(depth - 1), -1, random.choice(SET_HIGHS))

        return random.choice(
            [
                lambda: random.choice([b.union, b.inter, b.minus])(self.set(depth - 1), self.set(depth - 1)),
                lambda: random.choice([b.union, b.inter, b.minus])(self.set(depth - 1), self.set(depth - 1)),
                lambda: random.choice([b.single, b.below])(member()),
                lambda: b.cond(self.flag(depth - 1), self.set(depth - 1), self.set(depth - 1)),
                lambda: self.load(depth, True),
                lambda: b.look_up([self.mask() for _ in range(4)], self.within(self.number(0), 0, 3), True),
            ]
        )()
