"""Each operation of the automaton, as a circuit, against its meaning on Python's numbers."""

import random

import pytest

from ribbit.automaton import build
from ribbit.automaton.expr import Op, Var
from ribbit.proofs.circuit import TRUE, Solver
from ribbit.proofs.execution import Execution, Path
from ribbit.proofs.model import Depths
from ribbit.proofs.numbers import constant
from ribbit.proofs.sets import Algebra

NUMBERS = [Var(-9, 12), Var(0, 5), Var(-400, 700), Var(1, 3), Var(-1, 11)]
SETS = [Var(0, 11, True), Var(0, 9, True), Var(0, 4, True)]


def number(rng, depth):
    if not depth:
        return rng.choice([*map(build.read, NUMBERS), build.number(rng.randint(-4, 9))])
    a, b, things = number(rng, depth - 1), number(rng, depth - 1), collection(rng, depth - 1)
    divisor = build.cond(build.equal(b, build.ZERO), build.number(-3), b)
    index = build.greatest(build.least(a, build.number(4)), build.ZERO)
    return rng.choice(
        [
            *(each(a, b) for each in (build.add, build.sub, build.least, build.greatest)),
            build.mul(a, number(rng, 0)),
            *(each(a, divisor) for each in (build.div, build.mod)),
            *(each(things) for each in (build.count, build.count, build.first, build.last)),
            build.look_up([7, -2, 7, 0, 30], index),
            build.cond(flag(rng, depth - 1), build.add(a, b), a),
        ]
    )


def flag(rng, depth):
    a, b, things = number(rng, depth), number(rng, depth), collection(rng, depth)
    few = [build.count(things), build.number(rng.randint(-1, 3))]
    rng.shuffle(few)
    compare = rng.choice([build.equal, build.less, build.at_most])
    return rng.choice(
        [compare(a, b), compare(*few), build.has(things, a), build.equal(things, collection(rng, 0))]
    )


def collection(rng, depth):
    if not depth:
        return rng.choice([*map(build.read, SETS), build.fixed_set(rng.getrandbits(12))])
    a, b = collection(rng, depth - 1), collection(rng, depth - 1)
    member = build.least(number(rng, 0), build.number(11))
    b = rng.choice([b, b, build.single(member), build.below(member)])
    return rng.choice(
        [build.union(a, b), build.inter(a, b), build.minus(a, b), build.cond(flag(rng, 0), a, b)]
    )


def meaning(expr, values):
    if expr.is_const or expr.var:
        return values[expr.var] if expr.var else expr.value
    first = meaning(expr.args[0], values)
    if expr.op is Op.COND:
        return meaning(expr.args[1 if first else 2], values)
    if expr.table or (expr.op is Op.AND and not first):
        return expr.table.values[first] if expr.table else 0
    return int(build.MEANINGS[expr.op](first, *(meaning(each, values) for each in expr.args[1:])))


@pytest.mark.parametrize("exact", [True, False])
def test_a_circuit_allows_the_true_value_and_when_exact_no_other(exact):
    rng = random.Random(exact)
    for _ in range(40):
        algebra, expr = (
            Algebra(exact),
            rng.choice([number(rng, 2), build.count(collection(rng, 3)), flag(rng, 1)]),
        )
        names = {var: algebra.any_number(var.low, var.high, old=True) for var in NUMBERS}
        names |= {var: algebra.any_set(var.high, old=True) for var in SETS}
        result = Execution(None, algebra, Depths())._value(expr, Path(TRUE, [], names))
        solver = Solver(algebra)
        for _ in range(5):
            values = {var: rng.randint(var.low, var.high) for var in NUMBERS}
            values |= {var: rng.getrandbits(var.high + 1) & rng.getrandbits(12) for var in SETS}
            given = [
                algebra.same(names[var], (algebra.fixed if var.is_set else constant)(n))
                for var, n in values.items()
            ]
            right = algebra.is_value(result, meaning(expr, values))
            assert solver.solve([*given, right], 10**6)
            assert not exact or solver.solve([*given, -right], 10**6) is False
