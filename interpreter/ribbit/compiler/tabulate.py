"""Turn a test on each member of a set into set arithmetic, where the test reads only fixed facts.

`s.column > here.column` needs no loop over `s`: a table, indexed by `here.column`, holds the answers.
"""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Op, Var

_MOST_ENTRIES = 20_000  # answers worked out for one table


def passing(test: Expr, var: Var) -> Expr | None:
    """The set of values of `var` that pass the test, or None if that needs a loop."""
    values = range(var.high + 1)
    everything = build.fixed_set((1 << len(values)) - 1)
    if test.op is Op.NOT:
        failing = passing(test.args[0], var)
        return failing and build.minus(everything, failing)
    if not _reads(test, var):
        return build.cond(test, everything, build.EMPTY)
    if test.op is Op.HAS and test.args[1].var is var and not _reads(test.args[0], var):
        return test.args[0]
    if test.op is Op.EQ:
        for one, other in (test.args, test.args[::-1]):
            if (
                one.var is var
                and not _reads(other, var)
                and other.low >= -1
                and other.high <= 2 * len(values)
            ):
                return build.single(other)
    others = _others(test, var)
    if others is None or len(others) > 1:
        return None
    other = others[0] if others else build.ZERO
    cases = range(other.low, other.high + 1)
    if other.is_set or len(cases) * len(values) > _MOST_ENTRIES:
        return None
    masks = []
    for case in cases:
        if (answers := column(test, var, other, case)) is None:
            return None
        masks.append(sum(1 << value for value, answer in enumerate(answers) if answer))
    return build.look_up(masks, build.sub(other, build.number(other.low)), True)


def fixed_column(expr: Expr, var: Var) -> list[int] | None:
    """The expression's value for each value of `var`, if it depends on nothing else."""
    return column(expr, var, build.ZERO, 0) if _others(expr, var) == [] else None


def column(expr: Expr, var: Var, other: Expr, case: int) -> list[int] | None:
    size = var.high + 1

    def values(part: Expr) -> list[int]:
        if part is other or part.is_const:
            return [case if part is other else part.value] * size
        if part.var is var:
            return list(range(size))
        meaning = part.table.values.__getitem__ if part.table else build.MEANINGS[part.op]
        return list(map(meaning, *map(values, part.args)))

    try:
        return values(expr)
    except (IndexError, ValueError, ZeroDivisionError):  # in a part that its guard would have skipped
        return None


def _reads(expr: Expr, var: Var) -> bool:
    return any(part.var is var for part in expr.walk())


def _others(expr: Expr, var: Var) -> list[Expr] | None:
    """The largest parts that vary but do not read `var`; None if `var` picks a slot of the state."""
    if expr.is_const or expr.var is var:
        return []
    if not _reads(expr, var):
        return [expr]
    if expr.op in (Op.LOAD, Op.INPUT):
        return None
    found: list[Expr] = []
    for arg in expr.args:
        if (inner := _others(arg, var)) is None:
            return None
        found += inner
    return found
