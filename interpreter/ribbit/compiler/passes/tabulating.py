"""Turn loops over a set into set arithmetic, where they read only fixed facts about each member.

`s.column > here.column` needs no loop over `s`: a table, indexed by `here.column`, holds the answers.

Sound because only pure expressions are moved out of a loop, and only if the loop writes nothing that they
read. Whatever could fail is a statement: one that is the same for every member is done once, if there is
any member, and at any other the loop is left as it is.
"""

from __future__ import annotations

from collections.abc import Set

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Op, Var, members
from ribbit.automaton.machine import Automaton
from ribbit.automaton.statements import Assign, Fail, ForEach, If, Store, walk
from ribbit.compiler.blocks import Block, assigned_in, rewritten, with_bodies
from ribbit.compiler.passes.folding import substituted
from ribbit.compiler.passes.subject import Subject

_MOST_ENTRIES = 20_000  # answers worked out for one table
_LARGEST = 60  # parts of an expression that is put in place of its temporary


def tabulate(automaton: Automaton, subject: Subject) -> Automaton:
    own = set(subject.fixed)
    return rewritten(automaton, lambda body: _tabulated(body, own, subject.changing))


def _tabulated(body: Block, own: set[Var], changing: Set[Var]) -> Block:
    """`own` has the temporaries that are assigned in one place, and so are read only below it."""
    out: Block = []
    for statement in body:
        statement = with_bodies(statement, lambda inner: _tabulated(inner, own, changing))
        if not isinstance(statement, ForEach) or not changing.isdisjoint(assigned_in(statement.body)):
            out.append(statement)
            continue
        loop, checks = _without_checks(statement, own)
        loop = _narrowed(loop, *_preamble(loop, own))
        for check in reversed(checks):  # what it guards may now be worked out before the loop
            loop = ForEach(loop.var, build.cond(check.test, build.EMPTY, loop.over), loop.body)
        extra: Block = [If(build.and_(build.any_(statement.over), each.test), each.then) for each in checks]
        found = _gathered(loop, *_preamble(loop, own)) or _ranked(loop, *_preamble(loop, own), extra)
        last = out[-1] if out else None
        # Lowering starts such a set empty, just before its loop.
        if found and isinstance(last, Assign) and last.var is found.var and last.value.is_const:
            out[-1:] = [*extra, Assign(found.var, substituted(found.value, {found.var: last.value}))]
            own.add(found.var)
        else:
            out += [*extra, found or loop]
    return out


def _is_steady(expr: Expr, loop: ForEach) -> bool:
    """Whether the loop writes nothing that it reads."""
    if not expr.reads.isdisjoint(assigned_in(loop.body)):
        return False
    loads = any(part.op is Op.LOAD for part in expr.walk())
    return not (loads and any(isinstance(each, Store) for each in walk(loop.body)))


def _without_checks(loop: ForEach, own: set[Var]) -> tuple[ForEach, list[If]]:
    """The checks with which every turn begins, and which come out the same in each, are made once."""
    checks: list[If] = []
    while True:
        values, rest = _preamble(loop, own)
        match rest:
            case [If(test, [Fail(site, ())], []), *others]:
                test = substituted(test, values)
            case _:
                return loop, checks
        if loop.var in test.reads or not _is_steady(test, loop):
            return loop, checks
        checks.append(If(test, [Fail(site)]))
        loop = ForEach(loop.var, loop.over, [*loop.body[: -len(rest)], *others])


def _preamble(loop: ForEach, own: set[Var]) -> tuple[dict[Var, Expr], Block]:
    """The values that a loop names for one turn before it does anything else, and the rest of it."""
    values: dict[Var, Expr] = {}
    for index, statement in enumerate(loop.body):
        if not isinstance(statement, Assign) or statement.var not in own:
            return values, loop.body[index:]
        value = substituted(statement.value, values)
        if any(size > _LARGEST for size, _ in enumerate(value.walk())):
            return values, loop.body[index:]
        values[statement.var] = value
    return values, []


def _conjuncts(test: Expr) -> list[Expr]:
    return [part for arg in test.args for part in _conjuncts(arg)] if test.op is Op.AND else [test]


def _narrowed(loop: ForEach, values: dict[Var, Expr], rest: Block) -> ForEach:
    """A loop that is all under one test need not visit the members that are known to fail it."""
    if len(rest) != 1 or not isinstance(guard := rest[0], If) or guard.otherwise:
        return loop
    passing, slow = [], []
    for conjunct in _conjuncts(guard.test):
        test = substituted(conjunct, values)
        steady = _is_steady(test, loop)
        answers = None if not steady else _passing(test, loop.var) if loop.var in test.reads else test
        if answers is not None:
            passing.append(answers)
        elif loop.var in test.reads:
            slow.append(conjunct)
        else:
            return loop  # it may be what makes a later one safe to work out
    if not passing:
        return loop
    over = loop.over
    for answers in reversed(passing):
        over = build.inter(over, answers) if answers.is_set else build.cond(answers, over, build.EMPTY)
    then: Block = [If(build.combine(build.and_, slow, build.TRUE), guard.then)] if slow else guard.then
    return ForEach(loop.var, over, [*loop.body[:-1], *then])


def _gathered(loop: ForEach, values: dict[Var, Expr], rest: Block) -> Assign | None:
    """A loop that only adds each member, or a fixed fact about it, to a set."""
    match rest:
        case [Assign(found, Expr(op=Op.UNION, args=(so_far, new)))] if so_far.var is found:
            new = substituted(new, values)
        case _:
            return None
    if new.op is Op.SINGLE and new.args[0].var is loop.var:
        return Assign(found, build.narrow(build.union(so_far, loop.over), 0, found.high))
    if loop.over.is_const and _others(new, loop.var) == [] and (sets := _column(new, loop.var)):
        mask = 0
        for member in members(loop.over.value):
            mask |= sets[member]
        return Assign(found, build.union(so_far, build.fixed_set(mask)))
    return None


def _ranked(loop: ForEach, values: dict[Var, Expr], rest: Block, before: Block) -> Assign | None:
    """A loop that finds the members with the best key, where the key is a fixed fact."""
    match rest:
        case [
            If(Expr(op=Op.LT, args=(lower, _)), [Assign(found), Assign(record, key)], []),
            If(Expr(op=Op.EQ), [Assign(again, Expr(op=Op.UNION))], []),
        ] if again is found:
            key = substituted(key, values)
        case _:
            return None
    keys = _column(key, loop.var) if _others(key, loop.var) == [] else None
    if not keys:
        return None
    among, highest, groups = loop.over, lower.var is record, dict.fromkeys(keys, 0)
    for member, rank in enumerate(keys):
        groups[rank] |= 1 << member
    if among.is_const and among.value:
        top = (max if highest else min)(keys[member] for member in members(among.value))
        return Assign(found, build.inter(among, build.fixed_set(groups[top])))
    if keys != sorted(keys):
        return None
    if not among.var:
        before.append(Assign(kept := Var(0, among.high, True, found.kind), among))
        among = build.read(kept)
    end = build.add(build.last(among) if highest else build.first(among), build.ONE)  # the best is there
    return Assign(found, build.inter(among, build.look_up([0, *map(groups.__getitem__, keys)], end, True)))


def _passing(test: Expr, var: Var) -> Expr | None:
    """The set of values of `var` that pass the test, or None if that needs a loop."""
    size = var.high + 1
    if test.op is Op.NOT:
        failing = _passing(test.args[0], var)
        return failing and build.minus(build.fixed_set((1 << size) - 1), failing)
    if test.op is Op.HAS and test.args[1].var is var and var not in test.args[0].reads:
        return test.args[0]
    if test.op is Op.EQ:
        for one, other in (test.args, test.args[::-1]):
            if one.var is var and var not in other.reads and other.high <= 2 * size:
                return build.single(other)
    others = _others(test, var)
    if others is None or len(others) > 1:
        return None
    other = others[0] if others else build.ZERO
    cases = range(other.low, other.high + 1)
    if other.is_set or len(cases) * size > _MOST_ENTRIES:
        return None
    masks = []
    for case in cases:
        if (answers := _column(test, var, other, case)) is None:
            return None
        masks.append(sum(1 << value for value, answer in enumerate(answers) if answer))
    return build.look_up(masks, build.sub(other, build.number(other.low)), True)


def _column(expr: Expr, var: Var, other: Expr = build.ZERO, case: int = 0) -> list[int] | None:
    """The expression's value for each value of `var`, where `other` is `case`."""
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


def _others(expr: Expr, var: Var) -> list[Expr] | None:
    """The largest parts that vary but do not read `var`; None if `var` picks a slot of the state."""
    if expr.is_const or expr.var is var:
        return []
    if var not in expr.reads:
        return [expr]
    if expr.op in (Op.LOAD, Op.INPUT):
        return None
    found: list[Expr] = []
    for arg in expr.args:
        if (inner := _others(arg, var)) is None:
            return None
        found += inner
    return found
