"""Names, numbers, logic, and choosing between two values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var
from ribbit.automaton.machine import POINT, WINNERS
from ribbit.automaton.statements import Assign, Statement
from ribbit.compiler.scope import Scope, reads
from ribbit.compiler.storage import number_of
from ribbit.compiler.values import (
    ItemList,
    Members,
    Named,
    Pile,
    Run,
    Single,
    Span,
    Value,
    exactly,
    from_table,
)
from ribbit.phrases import a_value_of
from ribbit.typed import expressions as typed
from ribbit.typed.expressions import Expression, Local

Work = list[Statement]

_ARITHMETIC = {"+": build.add, "-": build.sub, "*": build.mul, "/": build.div, "mod": build.mod}
JOINS = {"sum": build.add, "highest": build.greatest, "lowest": build.least}
_WIDEST_TABLE = 4 * limits.THINGS


@reads(typed.Constant)
def _constant(scope: Scope, node: typed.Constant) -> Value:
    if type(node.value) is int:
        return exactly(build.number(node.value))
    return from_table(node.type, [node.value], build.ZERO)


@reads(typed.Read)
def _read(scope: Scope, node: typed.Read) -> Value:
    return scope.names[node.local]


def arguments(scope: Scope, names: Sequence[Local], given: Sequence[Expression]) -> dict[Local, Value]:
    return {name: scope.kept(node) for name, node in zip(names, given, strict=True)}


@reads(typed.Use)
def _use(scope: Scope, node: typed.Use) -> Value:
    rule = node.definition
    return scope.enter(rule.path, arguments(scope, rule.parameters, node.arguments)).value(rule.body)


@reads(typed.Me)
def _me(scope: Scope, node: typed.Me) -> Value:
    return Single(scope.whose(node))


@reads(typed.As)
def _as(scope: Scope, node: typed.As) -> Value:
    return scope.acting(scope.code.keep(scope.one(node.player), "player")).value(node.value)


@reads(typed.Winners)
def _winners(scope: Scope, node: typed.Winners) -> Value:
    return Members(build.load(WINNERS, build.ZERO, 0, scope.storage.players - 1, True))


@reads(typed.CurrentPhase)
def _phase(scope: Scope, node: typed.CurrentPhase) -> Value:
    if scope.phase is None:
        return _by_point([point.phase for point in scope.code.points])
    return Single(build.number(scope.phase))


@reads(typed.CurrentEnding)
def _ending(scope: Scope, node: typed.CurrentEnding) -> Value:
    if scope.phase is None:
        return _by_point([point.ending for point in scope.code.points])
    return Single(build.NONE)


def _by_point(values: list[int]) -> Single:
    """Outside the flow, the state's point tells where play is. Past the points lie the fault states."""
    here = build.load(POINT, build.ZERO, 0, limits.NUMBER)
    return Single(build.look_up([*values, NOTHING], build.least(here, build.number(len(values)))))


# ---- Conversions


def something(scope: Scope, value: Single, node: Expression) -> Single:
    if value.expr.low >= value.floor:
        return value
    kind = node.type.kind
    value = replace(value, expr=scope.code.keep(value.expr, kind))
    scope.fault(value.absent, "nothing", node, f"{{it}} is nothing, where {a_value_of(kind)} is needed.")
    return replace(value, expr=value.present)


@reads(typed.Something)
def _something(scope: Scope, node: typed.Something) -> Value:
    return something(scope, scope.read(node.value, Single), node)


@reads(typed.Checked)
def _checked(scope: Scope, node: typed.Checked) -> Value:
    scope.fault(build.not_(scope.one(node.test)), node.fault, node, node.message)
    return scope.value(node.value)


@reads(typed.Lookup)
def _lookup(scope: Scope, node: typed.Lookup) -> Value:
    value = scope.read(node.value, Single)
    expr = value.expr if node.type.shape in (typed.ONE, typed.MAYBE) else scope.code.keep(value.expr)
    rows = {
        value.floor - 1 if key is None else number_of(key): row
        for key, row in node.table.items()
        if key is None or number_of(key) >= value.floor
    }
    if expr.high - expr.low < _WIDEST_TABLE:
        table = [rows.get(number, node.default) for number in range(expr.low, expr.high + 1)]
        return from_table(node.type, table, build.sub(expr, build.number(expr.low)))
    expr = scope.code.keep(expr)
    each = (
        build.cond(build.equal(expr, build.number(number)), build.number(row), build.ZERO)
        for row, number in enumerate(rows, 1)
    )
    index = scope.code.keep(build.combine(build.greatest, each, build.ZERO))
    return from_table(node.type, [node.default, *rows.values()], index)


# ---- Numbers and logic


def sized(scope: Scope, expr: Expr, node: Expression) -> Expr:
    if expr.low >= -limits.NUMBER and expr.high <= limits.NUMBER:
        return expr
    message = f"{{it}} comes to {{}}, but numbers stay within {limits.NUMBER:,} either side of 0."
    return scope.bounded(expr, -limits.NUMBER, limits.NUMBER, node, message)


@reads(typed.Arithmetic)
def _arithmetic(scope: Scope, node: typed.Arithmetic) -> Value:
    left, right = scope.one(node.left), scope.one(node.right)
    if node.operator in ("/", "mod") and right.low <= 0 <= right.high:
        right = scope.code.keep(right)
        scope.fault(build.equal(right, build.ZERO), "range", node, "{it} divides by 0.")
        right = build.narrow(right, right.low or 1, max(right.high, 1) if right.low == 0 else right.high)
    return exactly(sized(scope, _ARITHMETIC[node.operator](left, right), node))


@reads(typed.Combine)
def _combine(scope: Scope, node: typed.Combine) -> Value:
    numbers = [scope.one(each) for each in node.numbers]
    return exactly(sized(scope, build.combine(JOINS[node.function], numbers, build.ZERO), node))


@reads(typed.Range)
def _range(scope: Scope, node: typed.Range) -> Value:
    return Span(scope.one(node.low), scope.one(node.high))


@reads(typed.Compare)
def _compare(scope: Scope, node: typed.Compare) -> Value:
    left, right = scope.one(node.left), scope.one(node.right)
    if node.operator.startswith(">"):
        left, right = right, left
    return Single(build.at_most(left, right) if node.operator.endswith("=") else build.less(left, right))


@reads(typed.Equal)
def _equal(scope: Scope, node: typed.Equal) -> Value:
    sides = scope.read(node.left, Single), scope.read(node.right, Single)
    floor = min(side.floor for side in sides)
    exprs = [side.on_floor(floor) for side in sides]
    if node.left.type.kind == node.right.type.kind == "card":  # no comparison tells copies apart
        firsts = [card.copies[0].order for card in scope.storage.components.cards]
        if firsts != list(range(len(firsts))):
            exprs = [build.look_up([NOTHING, *firsts], build.add(expr, build.ONE)) for expr in exprs]
    return Single(build.equal(*exprs))


@reads(typed.Not)
def _not(scope: Scope, node: typed.Not) -> Value:
    return Single(build.not_(scope.one(node.value)))


@reads(typed.And)
def _and(scope: Scope, node: typed.And) -> Value:
    return Single(_lazily(scope, node.clauses, build.and_, lambda so_far: so_far))


@reads(typed.Or)
def _or(scope: Scope, node: typed.Or) -> Value:
    return Single(_lazily(scope, node.clauses, build.or_, build.not_))


def _lazily(
    scope: Scope,
    clauses: Sequence[Expression],
    join: Callable[[Expr, Expr], Expr],
    undecided: Callable[[Expr], Expr],
) -> Expr:
    code, so_far = scope.code, scope.one(clauses[0])
    for clause in clauses[1:]:
        with code.aside() as work:
            test = scope.one(clause)
        if not work or so_far.is_const:
            code.branch(undecided(so_far), work)
            so_far = join(so_far, test)
        else:
            result = code.variable(so_far, 0, 1, "flag")
            so_far = build.read(result)
            code.branch(undecided(so_far), [*work, Assign(result, test)])
    return so_far


# ---- One value or another


@reads(typed.Conditional)
def _conditional(scope: Scope, node: typed.Conditional) -> Value:
    test = scope.one(node.test)
    with scope.code.aside() as work:
        yes = scope.value(node.yes)
    return _either(scope, test, work, yes, node.no, node.type.kind)


@reads(typed.Otherwise)
def _otherwise(scope: Scope, node: typed.Otherwise) -> Value:
    value = scope.kept(node.value)
    if isinstance(value, Single):
        there, value = build.not_(value.absent), replace(value, expr=value.present)
    elif isinstance(value, Named):
        there = build.combine(build.or_, map(build.any_, value.names), build.FALSE)
    else:
        assert isinstance(value, Members | ItemList)
        there = build.any_(value.expr if isinstance(value, Members) else value.present)
    return _either(scope, there, [], value, node.fallback, node.type.kind)


def _either(scope: Scope, test: Expr, yes_work: Work, yes: Value, other: Expression, kind: str) -> Value:
    code = scope.code
    with code.aside() as no_work:
        no = scope.value(other)
    if test.is_const:
        code.branch(test, yes_work, no_work)
        return yes if test.value else no
    yes, no = _alike(yes, no)
    others: list[Expr] = []

    def note(expr: Expr, _: str) -> Expr:
        others.append(expr)
        return expr

    no.changed(note, kind)
    needs_work = bool(yes_work or no_work)
    if len(others) > 1 and not needs_work:
        test = code.keep(test, "flag")

    def choose(one: Expr, kind: str) -> Expr:
        two = others.pop(0)
        if one is two:
            return one
        if not needs_work:
            return build.cond(test, one, two)
        result = Var(min(one.low, two.low), max(one.high, two.high), one.is_set, kind)
        yes_work.append(Assign(result, one))
        no_work.append(Assign(result, two))
        return build.read(result)

    chosen = yes.changed(choose, kind)
    code.branch(test, yes_work, no_work)
    return chosen


def _alike(one: Value, other: Value) -> tuple[Value, Value]:
    """Two values of one type, each made of just as many expressions."""
    if isinstance(one, Single) and isinstance(other, Single):
        floor = min(one.floor, other.floor)
        return Single(one.on_floor(floor), floor), Single(other.on_floor(floor), floor)
    if isinstance(one, Members) and isinstance(other, Members):
        if not (one.order or other.order):
            return Members(one.expr), Members(other.expr)
        return (
            Members(one.expr, order=(*one.runs, *map(_blank, other.runs))),
            Members(other.expr, order=(*map(_blank, one.runs), *other.runs)),
        )
    if isinstance(one, ItemList) and isinstance(other, ItemList):
        size = max(len(one.items), len(other.items))
        return (
            replace(one, items=_padded(one.items, size, build.ZERO)),
            replace(other, items=_padded(other.items, size, build.ZERO)),
        )
    if isinstance(one, Named) and isinstance(other, Named):
        size = max(len(one.names), len(other.names))
        return Named(_padded(one.names, size, build.EMPTY)), Named(_padded(other.names, size, build.EMPTY))
    assert isinstance(one, Pile | Span) and type(one) is type(other)
    return one, other


def _blank(run: Run) -> Run:
    return Run(build.EMPTY, tuple(item if item.is_const else build.number(item.low) for item in run.items))


def _padded(items: tuple[Expr, ...], size: int, filler: Expr) -> tuple[Expr, ...]:
    return (*items, *[filler] * (size - len(items)))
