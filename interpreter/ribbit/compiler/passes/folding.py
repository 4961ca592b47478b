"""Put constants in place of the temporaries that hold them, and drop assignments that nothing reads.

Sound because expressions are pure: whatever can fail, be seen or change the state is a statement of its
own, and stays. A constant is followed only forward through one block, up to anything that may assign it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ribbit.automaton import build
from ribbit.automaton.expr import NO_VARS, Expr, Op, Var
from ribbit.automaton.machine import Automaton
from ribbit.automaton.statements import (
    Assign,
    Break,
    Fail,
    ForEach,
    Goto,
    If,
    Judge,
    Loop,
    Pause,
    Return,
    Trial,
)
from ribbit.compiler.blocks import (
    Block,
    all_code,
    assigned_in,
    reads_of,
    rewritten,
    with_bodies,
    with_operands,
)
from ribbit.compiler.passes.subject import Subject

_BUILDERS: dict[Op, Callable[..., Expr]] = {
    Op.ADD: build.add,
    Op.SUB: build.sub,
    Op.MUL: build.mul,
    Op.DIV: build.div,
    Op.MOD: build.mod,
    Op.MIN: build.least,
    Op.MAX: build.greatest,
    Op.EQ: build.equal,
    Op.LT: build.less,
    Op.LE: build.at_most,
    Op.AND: build.and_,
    Op.OR: build.or_,
    Op.NOT: build.not_,
    Op.COND: build.cond,
    Op.UNION: build.union,
    Op.INTER: build.inter,
    Op.MINUS: build.minus,
    Op.SINGLE: build.single,
    Op.BELOW: build.below,
    Op.HAS: build.has,
    Op.ANY: build.any_,
    Op.COUNT: build.count,
    Op.FIRST: build.first,
    Op.LAST: build.last,
}
_WAYS_OUT = (Break, Fail, Goto, Pause, Return)


def fold(automaton: Automaton, subject: Subject) -> Automaton:
    automaton = rewritten(automaton, lambda body: _propagate(body, {}))
    needed = _needed(automaton)

    def sweep(body: Block) -> Block:
        out: Block = []
        for statement in body:
            if isinstance(statement, Assign):
                if statement.var in needed or statement.var.slot:
                    out.append(statement)
                continue
            match with_bodies(statement, sweep):
                case If(_, [], []) | ForEach(_, _, []):
                    pass
                case If(test, [], otherwise):
                    out.append(If(build.not_(test), otherwise))
                case other:
                    out.append(other)
        return out

    return rewritten(automaton, sweep)


def substituted(expr: Expr, values: Mapping[Var, Expr]) -> Expr:
    if expr.reads.isdisjoint(values):
        return expr
    args = [substituted(arg, values) for arg in expr.args]
    if expr.var:
        new = values[expr.var]
    elif expr.table:
        new = build.look_up(expr.table.values, args[0], expr.is_set)
    elif expr.op in (Op.LOAD, Op.INPUT):
        new = Expr(expr.op, expr.low, expr.high, expr.is_set, tuple(args), expr.value)
    else:
        new = _BUILDERS[expr.op](*args)
    return build.narrow(new, expr.low, expr.high)


def _propagate(body: Block, known: dict[Var, Expr]) -> Block:
    """`known` is kept up to date."""
    out: Block = []
    for statement in body:
        if known and not reads_of(statement).isdisjoint(known):
            statement = with_operands(statement, lambda expr: substituted(expr, known))
        match statement:
            case Assign(var, value):
                known.pop(var, None)
                if value.is_const:
                    known[var] = value
                if value.var is not var:
                    out.append(statement)
            case If(test, then, otherwise) if test.is_const:
                out += _propagate(then if test.value else otherwise, known)
            case If(test, then, otherwise):
                other = dict(known)
                out.append(If(test, _propagate(then, known), _propagate(otherwise, other)))
                for var in [var for var, value in known.items() if other.get(var) is not value]:
                    del known[var]
            case ForEach(_, over) if over.high < 0:
                pass
            case ForEach() | Loop() | Trial():
                for var in assigned_in(statement.body) if known else ():
                    known.pop(var, None)
                out.append(with_bodies(statement, lambda inner: _propagate(inner, dict(known))))
            case Judge():
                out.append(with_bodies(statement, lambda inner: _propagate(inner, known)))
            case _:
                out.append(statement)
        if out and isinstance(out[-1], _WAYS_OUT):
            break
    return out


def _needed(automaton: Automaton) -> set[Var]:
    """The temporaries on which anything but other such assignments depends."""
    sources: dict[Var, set[Var]] = {}
    needed = {var for point in automaton.points if point.seats for var in point.seats.reads}

    def note(body: Block, deciding: frozenset[Var]) -> None:
        for statement in body:
            if isinstance(statement, Assign) and not statement.var.slot:
                sources.setdefault(statement.var, set()).update(statement.value.reads, deciding)
            elif isinstance(statement, If):
                note(statement.then, deciding | statement.test.reads)
                note(statement.otherwise, deciding | statement.test.reads)
            elif isinstance(statement, ForEach):
                note(statement.body, deciding | statement.over.reads)
            else:
                needed.update(reads_of(statement), deciding)
                if isinstance(statement, (Loop, Trial, Judge)):
                    note(statement.body, deciding)

    for body in all_code(automaton):
        note(body, NO_VARS)
    pending = list(needed)
    while pending:
        fresh = sources.get(pending.pop(), NO_VARS) - needed
        needed |= fresh
        pending += fresh
    return needed
