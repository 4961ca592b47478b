"""A body with its shortcuts must do what it did without them, on random nests of loops."""

import random

from ribbit.automaton import build as b
from ribbit.automaton.expr import Var
from ribbit.automaton.statements import Assign, Break, Fail, ForEach, If, Mark, Offer, Store, walk
from ribbit.engines.native.shortcuts import with_shortcuts
from ribbit.engines.python_code import Failure, to_function

SLOTS = 3


class Nest:
    def __init__(self, seed):
        self.rng, self.sites = random.Random(seed), iter(range(1000))

    def number(self, known):
        rng = self.rng
        terms = [b.read(var) for var in rng.sample(known, min(len(known), rng.choice([0, 1, 1, 2])))]
        terms.append(
            b.load(rng.randrange(SLOTS), b.ZERO, 0, 3) if rng.random() < 0.6 else b.number(rng.randrange(4))
        )
        return b.mod(b.combine(b.add, terms, b.ZERO), b.number(4))

    def test(self, known):
        return b.at_most(self.number(known), self.number(known))

    def loop(self, known, depth, last):
        var, rng = Var(0, 3), self.rng
        over = b.fixed_set(rng.randrange(1, 16)) if rng.random() < 0.6 else b.below(self.number(known))
        known = [*known, var]
        return ForEach(var, over, [*self.body(known, depth + 1), *last(known, var)])

    def body(self, known, depth):
        """It adds what it sets to `known`."""
        rng, body = self.rng, []
        for _ in range(rng.randrange(1, 4)):
            kind, made = rng.random(), Var(0, 3)
            if kind < 0.35 and depth < 3:
                found = Var(0, 3, True)

                def gather(known, var, found=found):
                    return [
                        If(self.test(known), [Assign(found, b.union(b.read(found), b.single(b.read(var))))])
                    ]

                told = (
                    b.any_(b.read(found))
                    if rng.random() < 0.8
                    else b.mod(b.count(b.read(found)), b.number(4))
                )
                body += [Assign(found, b.EMPTY), self.loop(known, depth, gather), Assign(made, told)]
            elif kind < 0.42 and depth < 3:

                def raise_flag(known, var, made=made):
                    return [
                        If(self.test(known), [Assign(made, b.number(rng.choice([1, 1, 2])))]) for _ in "ab"
                    ]

                body += [Assign(made, b.ZERO), self.loop(known, depth, raise_flag)]
            elif kind < 0.5 and depth < 3:

                def add(known, var, made=made):
                    leave = [If(self.test(known), [Break()])] * (rng.random() < 0.3)
                    return [Assign(made, self.number([*known, made, made])), *leave]

                body += [Assign(made, b.ZERO), self.loop(known, depth, add)]
            elif kind < 0.6 and depth < 4:
                inner = list(known)
                then = [*self.body(inner, depth + 1), Assign(made, self.number(inner))]
                body.append(If(self.test(known), then, [Assign(made, b.ONE)]))
            elif kind < 0.68:
                rare = b.and_(b.equal(self.number(known), b.ZERO), b.equal(self.number(known), b.ONE))
                body += [If(rare, [Fail(next(self.sites))]), Assign(made, b.ZERO)]
            elif kind < 0.71:
                effect = rng.choice(
                    [Mark(next(self.sites)), Store(rng.randrange(SLOTS), b.ZERO, self.number(known))]
                )
                body += [effect, Assign(made, b.ZERO)]
            else:
                body.append(Assign(made, self.number(known)))
            known.append(made)
        return body

    def whole(self):
        return [self.loop([], 0, lambda known, var: [Offer(0, tuple(map(b.read, known)), b.ONE)])]


def outcome(function, slots):
    slots, marks = list(slots), []
    try:
        return function(slots, 0, marks, None, [0]), slots, marks
    except Failure as failure:
        return failure.site, marks


def test_shortcuts_change_nothing():
    exits = kept = 0
    for seed in range(120):
        nest = Nest(seed)
        body = nest.whole()
        short = with_shortcuts(body)
        more = sum(isinstance(each, Break) for each in walk(short)) - sum(
            isinstance(each, Break) for each in walk(body)
        )
        exits += more > 0
        kept += len(list(walk(short))) - len(list(walk(body))) > more
        plain, quick = (to_function(each, True) for each in (body, short))
        for _ in range(12):
            slots = [nest.rng.randrange(4) for _ in range(SLOTS)]
            assert outcome(quick, slots) == outcome(plain, slots), seed
    assert min(exits, kept) > 10
