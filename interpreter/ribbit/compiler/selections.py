"""Going through collections: `where`, `with highest`, `the`, `some`, `all`, and `for` inside brackets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var, members
from ribbit.compiler import board, repeats
from ribbit.compiler.convert import (
    bounded,
    many,
    only,
    plain,
    read_flag,
    read_number,
    read_rank,
    several,
    wrong_type,
)
from ribbit.compiler.scope import Scope
from ribbit.compiler.tabulate import fixed_column, passing
from ribbit.compiler.values import ANY, Pieces, Plain, Value, a_kind
from ribbit.errors import spec_error
from ribbit.syntax.tree import Tree

Binder = Callable[[Expr], Scope]  # the scope in which one member is looked at


def select(scope: Scope, tree: Tree) -> Plain:
    """The collection that `x in things where ... with highest ...` describes. The name may be left out."""
    name = tree.bound_name()
    if tree.kind != "select":
        source = tree.parts[2] if name else tree
        return several(scope, scope.value(source), source)
    head, where, *extreme = tree.parts
    name = needs_name(head)
    found = select(scope, head)
    for part in extreme[1:]:
        _must_mention(name, part)
    if where:
        _not_just_me(name, found, where)
        found = _filter(scope, name, found, where.clauses())
    if not extreme:
        return found
    return best(scope, binder(scope, name, found.kind), found, extreme[0].text == "highest", extreme[1])


def binder(scope: Scope, name: str, kind: str) -> Binder:
    return lambda member: scope.bind(name, Plain(kind, member))


def needs_name(tree: Tree) -> str:
    if (name := tree.bound_name()) is None:
        fix = f"Give each member a name first: `x in {tree.text}`."
        if tree.text in ("player", "players"):
            fix = "Give each a name first, as in `p in players with highest p.points`."
        raise spec_error("unnamed-choice", f"The members of `{tree.text}` have no name.", tree.place, fix)
    return name


def _must_mention(name: str, tree: Tree) -> None:
    """`p in players with highest my.coins` would be all of them."""
    if name not in tree.names():
        message = f"`{tree.text}` does not mention `{name}`, so it is the same for every one."
        raise spec_error("not-mentioned", message, tree.place, f"Say whose, as in `{name}.something`.")


def _not_just_me(name: str, things: Plain, tree: Tree) -> None:
    if things.kind == "player" and tree.names() & {"me", "my"}:
        _must_mention(name, tree)


def _probe(
    scope: Scope, bind: Binder, things: Plain, tree: Tree, read: Callable[[Scope, Tree], Expr]
) -> tuple[Expr, Var] | None:
    """Compile a sentence about one member. None if that takes statements, and so a loop."""
    var = Var(0, max(things.expr.high, 1), kind=things.kind)
    if things.kind != "number" and var.high >= scope.things.size(things.kind):
        return None
    with scope.code.aside() as work:
        expr = read(bind(build.read(var)), tree)
    return None if work else (expr, var)


def _filter(scope: Scope, name: str, things: Plain, clauses: list[Tree], passes: bool = True) -> Plain:
    """The members that pass every clause; or, with one clause, those that fail it."""
    code, left = scope.code, things.expr
    slow: list[Tree] = []
    bind = binder(scope, name, things.kind)
    for clause in clauses:
        # A clause that holds a selection is not tried twice, or nested ones would cost 2**depth.
        simple = not any(part.kind in ("select", "all_") for part in clause.walk())
        probe = _probe(scope, bind, things, clause, read_flag) if simple and not slow else None
        if probe and (answers := passing(*probe)):
            left = build.inter(left, answers) if passes else build.minus(left, answers)
        else:
            slow.append(clause)
    if not slow:
        return replace(things, expr=left)
    found = code.variable(build.EMPTY, 0, left.high, things.kind)
    with code.each(left, things.kind) as each:
        test = all_hold(bind(each), slow)
        with code.when(test if passes else build.not_(test)):
            code.assign(found, build.union(build.read(found), build.single(each)))
    return replace(things, expr=build.read(found))


def all_hold(scope: Scope, clauses: list[Tree]) -> Expr:
    """A clause is not worked out unless those before it hold."""
    code, holds = scope.code, read_flag(scope, clauses[0])
    for clause in clauses[1:]:
        with code.aside() as work:
            test = read_flag(scope, clause)
        if not work or holds.is_const:
            code.branch(holds, work)
            holds = build.and_(holds, test)
            continue
        result = code.variable(holds, 0, 1, "flag")
        holds = build.read(result)
        with code.when(holds):
            code.emit(*work)
            code.assign(result, test)
    return holds


def best(scope: Scope, bind: Binder, things: Plain, highest: bool, key: Tree) -> Plain:
    """The members with the highest key, or the lowest."""
    code, among = scope.code, scope.code.keep(things.expr, things.kind)
    probe = _probe(scope, bind, things, key, read_rank) if key.kind == "attribute" else None
    keys = probe and fixed_column(*probe)
    if keys:
        groups: dict[int, int] = {}
        for thing, rank in enumerate(keys):
            groups[rank] = groups.get(rank, 0) | 1 << thing
        if among.is_const and among.value:
            top = (max if highest else min)(keys[thing] for thing in members(among.value))
            return replace(things, expr=build.inter(among, build.fixed_set(groups[top])))
        if keys == sorted(keys):  # then the best is at one end of the set
            end = build.add(build.last(among) if highest else build.first(among), build.ONE)
            return replace(
                things, expr=build.inter(among, build.look_up([0, *map(groups.__getitem__, keys)], end, True))
            )
    found = code.variable(build.EMPTY, 0, among.high, things.kind)
    record = Var(0, 0)
    with code.aside() as search, code.each(among, things.kind) as each:
        value = code.keep(read_rank(bind(each), key))
        record.low, record.high = value.low, value.high
        so_far, best_key = build.read(found), build.read(record)
        beats = build.less(best_key, value) if highest else build.less(value, best_key)
        with code.when(beats):
            code.assign(found, build.EMPTY)
            code.assign(record, value)
        with code.when(build.equal(value, best_key)):
            code.assign(found, build.union(so_far, build.single(each)))
    code.assign(record, build.number(record.low if highest else record.high))
    code.emit(*search)
    return replace(things, expr=build.read(found))


def take_next(scope: Scope, left: Var, keys: list[tuple[Binder, Tree]], start: Var | None = None) -> Var:
    """Take the member with the lowest keys out of `left`. Ties go in listed order, round from `start`."""
    code = scope.code
    tied = code.variable(build.read(left), 0, left.high, left.kind) if keys else left
    for bind, key in keys:
        with code.when(build.less(build.ONE, build.count(build.read(tied)))):
            code.assign(tied, best(scope, bind, Plain(left.kind, build.read(tied)), False, key).expr)
    among = build.read(tied)
    if start:
        later = code.keep(build.minus(among, build.below(build.read(start))), left.kind)
        among = build.cond(build.any_(later), later, among)
    taken = code.variable(build.first(among), 0, max(left.high, 0), left.kind)
    code.assign(left, build.minus(build.read(left), build.single(build.read(taken))))
    return taken


def _pick_one(scope: Scope, tree: Tree) -> Value:
    article, selection = tree.parts[0].text, tree.parts[1]
    if article in ("some", "no"):
        value = select(scope, selection) if selection.bound_name() else scope.value(selection)
        found = board.spaces_of(value) if isinstance(value, Pieces) else many(scope, value, selection).expr
        return Plain("flag", build.any_(found) if article == "some" else build.is_empty(found))
    things = select(scope, selection)
    if article == "the":
        return only(scope, things, tree, "winner" if scope.rule.startswith("endings.") else "not-unique")
    return replace(things, expr=build.first(things.expr) if article == "first" else build.last(things.expr))


def exceptions(scope: Scope, tree: Tree) -> Plain:
    """The members for which `all x in things have ...` fails."""
    head, clause = tree.parts
    name, things = needs_name(head), select(scope, head)
    _not_just_me(name, things, clause)
    return _filter(scope, name, things, [clause], passes=False)


def _all(scope: Scope, tree: Tree) -> Value:
    return Plain("flag", build.is_empty(exceptions(scope, tree).expr))


def same_kind(one: str, other: Plain, tree: Tree) -> str:
    if one != other.kind and ANY not in (one, other.kind):
        raise wrong_type(tree, other, a_kind(one, other.expr.is_set), "These must be of one kind.")
    return other.kind if one == ANY else one


def gather(scope: Scope, contents: Tree) -> Plain:
    """The collection of `a, b, c`, or of `a for x in things`."""
    code = scope.code
    if contents.kind != "each":
        kind, sets, values = ANY, [], []
        for item in contents.parts:
            values.append(plain(scope, scope.value(item), item))
            found = many(scope, values[-1], item)
            kind = same_kind(kind, found, item)
            sets.append(found.expr)
        return Plain(kind, build.combine(build.union, sets, build.EMPTY), items=repeats.items_of(values))
    item, selection = contents.parts
    things = select(scope, selection)
    with code.aside() as loop, code.each(things.expr, things.kind) as each:
        found = many(scope, scope.bind(needs_name(selection), Plain(things.kind, each)).value(item), item)
        result = Var(0, found.expr.high, True, found.kind)
        code.assign(result, build.union(build.read(result), found.expr))
    code.assign(result, build.EMPTY)
    code.emit(*loop)
    return Plain(found.kind, build.read(result))


_JOINS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "sum": build.add,
    "highest": build.greatest,
    "lowest": build.least,
}


def sized(scope: Scope, expr: Expr, tree: Tree) -> Expr:
    message = f"{{it}} comes to {{}}, but numbers stay within {limits.NUMBER:,} either side of 0."
    if expr.is_const and abs(expr.value) > limits.NUMBER:
        message = message.format(f"{expr.value:,}", it=f"`{tree.text}`")
        raise spec_error("out-of-range", message, tree.place, "Use smaller numbers.")
    return bounded(scope, expr, -limits.NUMBER, limits.NUMBER, tree, message)


def total(scope: Scope, tree: Tree) -> Value:
    """`sum`, `highest` or `lowest`: of several numbers, of a collection, or of one number for each member."""
    function, contents = tree.parts[0].text, tree.parts[1]
    code, join = scope.code, _JOINS[function]
    if contents.kind != "each" and len(contents.parts) == 1 and contents.parts[0].kind == "collection":
        inner = contents.parts[0].parts[0]  # in brackets, equal numbers would count once
        contents = inner if inner.kind == "each" else contents
    if contents.kind != "each" and len(contents.parts) > 1:
        numbers = [read_number(scope, part) for part in contents.parts]
        return Plain("number", sized(scope, build.combine(join, numbers, build.ZERO), tree))
    selection = contents.parts[-1]
    things = select(scope, selection)
    if contents.kind != "each" and things.kind not in ("number", ANY):
        raise wrong_type(
            selection, things, "a collection of numbers", f"Write `{function}(x.value for x in ...)`."
        )
    among = code.keep(things.expr, things.kind)
    if function != "sum":
        scope.fault(build.is_empty(among), "empty", tree, f"{{it}} has no numbers to take the {function} of.")
    with code.aside() as loop, code.each(among, things.kind) as member:
        value = member
        if contents.kind == "each":
            name = needs_name(selection)
            _not_just_me(name, things, contents.parts[0])
            value = read_number(scope.bind(name, Plain(things.kind, member)), contents.parts[0])
        if function == "sum":
            value = sized(scope, build.mul(value, repeats.times(things, member)), tree)
            size = among.high + 1
            result = Var(
                max(min(value.low, 0) * size, -limits.NUMBER), min(max(value.high, 0) * size, limits.NUMBER)
            )
            joined = join(build.read(result), value)
            near_limit = limits.NUMBER in (-result.low, result.high)
            code.assign(result, sized(scope, joined, tree) if near_limit else joined)
        else:
            result = Var(value.low, value.high)
            code.assign(result, join(build.read(result), value))
    code.assign(result, build.number({"sum": 0, "highest": result.low, "lowest": result.high}[function]))
    code.emit(*loop)
    return Plain("number", build.read(result))


READERS: dict[str, Callable[[Scope, Tree], Value]] = {
    "select": select,
    "pick_one": _pick_one,
    "all_": _all,
    "collection": lambda scope, tree: gather(scope, tree.parts[0]),
    "and_": lambda scope, tree: Plain("flag", all_hold(scope, tree.clauses())),
}
