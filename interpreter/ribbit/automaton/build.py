"""Make expressions, working out their bounds and folding what is already known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ribbit.automaton.expr import NOTHING, Expr, Op, Table, Var

# What each operation means, on Python's numbers with sets as bit masks.
MEANINGS: dict[Op, Callable[..., int]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: operator.floordiv,
    Op.MOD: operator.mod,
    Op.MIN: min,
    Op.MAX: max,
    Op.EQ: operator.eq,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.NOT: operator.not_,
    Op.COND: lambda test, yes, no: yes if test else no,
    Op.UNION: operator.or_,
    Op.INTER: operator.and_,
    Op.MINUS: lambda a, b: a & ~b,
    Op.SINGLE: lambda n: 1 << n,
    Op.BELOW: lambda n: (1 << n) - 1,
    Op.HAS: lambda mask, n: mask >> n & 1,
    Op.ANY: bool,
    Op.COUNT: int.bit_count,
    Op.FIRST: lambda mask: (mask & -mask).bit_length() - 1,
    Op.LAST: lambda mask: mask.bit_length() - 1,
}


def number(value: int) -> Expr:
    value = int(value)
    return Expr(Op.CONST, value, value, value=value)


def fixed_set(mask: int) -> Expr:
    return Expr(Op.CONST, 0, mask.bit_length() - 1, True, value=mask)


ZERO = FALSE = number(0)
ONE = TRUE = number(1)
NONE = number(NOTHING)
EMPTY = fixed_set(0)


def _settled(expr: Expr) -> Expr:
    if expr.is_set:
        return EMPTY if expr.high < 0 else expr
    return number(expr.low) if expr.low == expr.high else expr


def _make(op: Op, low: int, high: int, *args: Expr, is_set: bool = False) -> Expr:
    if all(arg.is_const for arg in args):
        value = MEANINGS[op](*(arg.value for arg in args))
        return fixed_set(value) if is_set else number(value)
    return _settled(Expr(op, low, high, is_set, args))


def narrow(expr: Expr, low: int, high: int) -> Expr:
    """The same value, once a check has shown it to lie in low..high."""
    if expr.is_set:
        if expr.is_const:
            return fixed_set(expr.value & ((1 << (high + 1)) - 1))
        return expr if expr.high <= high else _settled(replace(expr, high=high))
    if expr.high < low or expr.low > high:
        return number(low)  # the check always fails, so this is never read
    return _settled(replace(expr, low=max(low, expr.low), high=min(high, expr.high)))


def read(var: Var) -> Expr:
    return _settled(Expr(Op.VAR, var.low, var.high, var.is_set, var=var))


def load(base: int, index: Expr, low: int, high: int, is_set: bool = False) -> Expr:
    return _settled(Expr(Op.LOAD, low, high, is_set, (index,), base))


def chosen(seat: Expr, field: int, low: int, high: int) -> Expr:
    return _settled(Expr(Op.INPUT, low, high, False, (seat,), field))


def look_up(values: Sequence[int], index: Expr, is_set: bool = False) -> Expr:
    # An index can be bounded beyond the table only where there is nothing to index, so it is never read.
    possible = values[index.low : index.high + 1] or [0]
    low, high = min(possible), max(possible)
    if low == high:
        return fixed_set(low) if is_set else number(low)
    if is_set:
        return Expr(Op.TABLE, 0, high.bit_length() - 1, True, (index,), table=Table(tuple(values), True))
    if all(value == low + step for step, value in enumerate(possible)):
        return add(index, number(low - index.low))
    return Expr(Op.TABLE, low, high, False, (index,), table=Table(tuple(values)))


def _is(expr: Expr, value: int) -> bool:
    return expr.is_const and expr.value == value


def add(a: Expr, b: Expr) -> Expr:
    if _is(a, 0) or _is(b, 0):
        return b if _is(a, 0) else a
    return _make(Op.ADD, a.low + b.low, a.high + b.high, a, b)


def sub(a: Expr, b: Expr) -> Expr:
    return a if _is(b, 0) else _make(Op.SUB, a.low - b.high, a.high - b.low, a, b)


def mul(a: Expr, b: Expr) -> Expr:
    if _is(a, 1) or _is(b, 1):
        return b if _is(a, 1) else a
    corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return _make(Op.MUL, min(corners), max(corners), a, b)


def div(a: Expr, b: Expr) -> Expr:
    divisors = [d for d in (b.low, b.high, -1, 1) if d and b.low <= d <= b.high]
    corners = [x // d for x in (a.low, a.high) for d in divisors]
    return _make(Op.DIV, min(corners), max(corners), a, b) if corners else ZERO


def mod(a: Expr, b: Expr) -> Expr:
    return ZERO if _is(b, 0) else _make(Op.MOD, min(0, b.low + 1), max(0, b.high - 1), a, b)


def least(a: Expr, b: Expr) -> Expr:
    if a.high <= b.low or b.high <= a.low:
        return a if a.high <= b.low else b
    return _make(Op.MIN, min(a.low, b.low), min(a.high, b.high), a, b)


def greatest(a: Expr, b: Expr) -> Expr:
    if a.high <= b.low or b.high <= a.low:
        return b if a.high <= b.low else a
    return _make(Op.MAX, max(a.low, b.low), max(a.high, b.high), a, b)


def equal(a: Expr, b: Expr) -> Expr:
    if not a.is_set and (a.high < b.low or b.high < a.low):
        return FALSE
    return _make(Op.EQ, 0, 1, a, b)


def less(a: Expr, b: Expr) -> Expr:
    return _make(Op.LT, int(a.high < b.low), int(a.low < b.high), a, b)


def at_most(a: Expr, b: Expr) -> Expr:
    return _make(Op.LE, int(a.high <= b.low), int(a.low <= b.high), a, b)


def not_(a: Expr) -> Expr:
    return a.args[0] if a.op is Op.NOT else _make(Op.NOT, 0, 1, a)


def and_(a: Expr, b: Expr) -> Expr:
    for known, other in ((a, b), (b, a)):
        if known.is_const:
            return other if known.value else FALSE
    return _make(Op.AND, 0, 1, a, b)


def or_(a: Expr, b: Expr) -> Expr:
    for known, other in ((a, b), (b, a)):
        if known.is_const:
            return TRUE if known.value else other
    return _make(Op.OR, 0, 1, a, b)


def cond(test: Expr, yes: Expr, no: Expr) -> Expr:
    if test.is_const:
        return yes if test.value else no
    return _make(Op.COND, min(yes.low, no.low), max(yes.high, no.high), test, yes, no, is_set=yes.is_set)


def union(a: Expr, b: Expr) -> Expr:
    if a.high < 0 or b.high < 0:
        return b if a.high < 0 else a
    return _make(Op.UNION, 0, max(a.high, b.high), a, b, is_set=True)


def _covers(a: Expr, b: Expr) -> bool:
    """Set `a` is known to hold all that `b` can."""
    return a.is_const and not ~a.value & ((1 << (b.high + 1)) - 1)


def inter(a: Expr, b: Expr) -> Expr:
    if _covers(a, b) or _covers(b, a):
        return b if _covers(a, b) else a
    return _make(Op.INTER, 0, min(a.high, b.high), a, b, is_set=True)


def minus(a: Expr, b: Expr) -> Expr:
    if b.high < 0:
        return a
    return EMPTY if _covers(b, a) else _make(Op.MINUS, 0, a.high, a, b, is_set=True)


def is_nothing(a: Expr) -> Expr:
    return less(a, ZERO)


def single(a: Expr) -> Expr:
    """The set of one thing, or the empty set for nothing."""
    if a.high < 0:
        return EMPTY
    return cond(is_nothing(a), EMPTY, _make(Op.SINGLE, 0, a.high, narrow(a, 0, a.high), is_set=True))


def below(a: Expr) -> Expr:
    a = greatest(a, ZERO)
    return _make(Op.BELOW, 0, a.high - 1, a, is_set=True)


def has(things: Expr, a: Expr) -> Expr:
    if a.high < 0 or a.low > things.high:
        return FALSE
    thing = narrow(a, 0, a.high)
    if things.is_const and thing.high <= things.high:
        possible = (1 << (thing.high + 1)) - (1 << thing.low)
        if things.value & possible in (0, possible):
            return and_(not_(is_nothing(a)), number(bool(things.value & possible)))
    return and_(not_(is_nothing(a)), _make(Op.HAS, 0, 1, things, thing))


def any_(things: Expr) -> Expr:
    return TRUE if things.op is Op.SINGLE else _make(Op.ANY, 0, 1, things)


def is_empty(things: Expr) -> Expr:
    return not_(any_(things))


def count(things: Expr) -> Expr:
    return ONE if things.op is Op.SINGLE else _make(Op.COUNT, 0, things.high + 1, things)


def first(things: Expr) -> Expr:
    return things.args[0] if things.op is Op.SINGLE else _make(Op.FIRST, NOTHING, things.high, things)


def last(things: Expr) -> Expr:
    return _make(Op.LAST, NOTHING, things.high, things)


def combine(join: Callable[[Expr, Expr], Expr], exprs: Iterable[Expr], neutral: Expr) -> Expr:
    """Join many, as a balanced tree so that nesting stays shallow."""
    level = list(exprs) or [neutral]
    while len(level) > 1:
        level = [join(*level[i : i + 2]) if i + 1 < len(level) else level[i] for i in range(0, len(level), 2)]
    return level[0]
