"""How far a condition is from being true, as a number that steering can bring down to 0."""

from __future__ import annotations

from collections.abc import Sequence

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.machine import Routine
from ribbit.automaton.statements import Return
from ribbit.compiler import board, selections
from ribbit.compiler.convert import many, read_flag
from ribbit.compiler.names import arguments_for
from ribbit.compiler.scope import Scope
from ribbit.compiler.values import Pieces, Plain
from ribbit.syntax.tree import ABSENT, Tree

FAR = 1_000_000  # no distance is greater
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "is": "!=", "is not": "=="}


def distance(scope: Scope, tree: Tree, wanted: bool = True) -> Expr:
    """0 where the condition is as `wanted`."""
    return scope.code.keep(build.least(_distance(scope, tree, wanted), build.number(FAR)))


def is_never_true(routine: Routine) -> bool:
    """The compiler has worked the condition out to be false in any state."""
    match routine.body:
        case [Return(value)]:
            return value.is_const and not value.value
    return False


def of_all(scope: Scope, trees: Sequence[Tree]) -> Expr:
    return build.combine(build.add, [distance(scope, tree) for tree in trees], build.ZERO)


def _distance(scope: Scope, tree: Tree, wanted: bool) -> Expr:
    name, contents = tree.parts if tree.kind == "call" else (tree, ABSENT)
    if name.kind == "name" and name.text in scope.unit.rules.define and name.text not in scope.names:
        rule = scope.unit.rules.define[name.text]
        inner = scope.enter(rule.path, tree.place, arguments_for(scope, rule, tree, contents))
        return distance(inner, rule.tree, wanted)
    match tree.kind:
        case "not_":
            return distance(scope, tree.parts[0], not wanted)
        case "and_" | "or_":
            join = build.add if (tree.kind == "and_") == wanted else build.least
            return join(*(distance(scope, part, wanted) for part in tree.parts))
        case "empty" | "not_empty" if (tree.kind == "empty") == wanted:
            return _size(scope, tree.parts[0])
        case "all_":
            return _over_members(scope, tree.parts[0], tree.parts[1], wanted, every=wanted)
        case "pick_one" if tree.parts[0].text in ("some", "no"):
            some, selection = (tree.parts[0].text == "some") == wanted, tree.parts[1]
            if selection.kind == "select" and len(selection.parts) == 2:
                return _over_members(scope, selection.parts[0], selection.parts[1], some, every=not some)
        case "binary" if tree.parts[1].text in _OPPOSITE:
            if gap := _gap(scope, tree, wanted):
                return gap
    holds = read_flag(scope, tree)
    return build.not_(holds) if wanted else holds


def _size(scope: Scope, tree: Tree) -> Expr:
    value = scope.value(tree)
    if isinstance(value, Pieces):
        return board.count_pieces(scope, value)
    return build.count(many(scope, value, tree).expr)


def _over_members(scope: Scope, head: Tree, clause: Tree, wanted: bool, every: bool) -> Expr:
    """The sum over all members if `every` one must be as wanted; otherwise that of the nearest."""
    code, things = scope.code, selections.select(scope, head)
    total = code.variable(build.ZERO if every else build.number(FAR), 0, FAR)
    with code.each(things.expr, things.kind) as each:
        one = distance(scope.bind(selections.needs_name(head), Plain(things.kind, each)), clause, wanted)
        joined = (build.add if every else build.least)(build.read(total), one)
        code.assign(total, build.least(joined, build.number(FAR)))
    return build.read(total)


def _gap(scope: Scope, tree: Tree, wanted: bool) -> Expr | None:
    """Between two numbers, or between two spaces that should be the same."""
    first = scope.value(tree.parts[0])
    if not isinstance(first, Plain) or first.expr.is_set or first.kind not in ("number", "space"):
        return None
    second = scope.value(tree.parts[2])
    if not isinstance(second, Plain) or second.expr.is_set or second.kind != first.kind:
        return None
    symbol = _OPPOSITE[tree.parts[1].text]
    symbol = _OPPOSITE[symbol] if wanted else symbol
    over = scope.code.keep(build.sub(first.expr, second.expr))
    under = build.sub(build.ZERO, over)
    gaps = {
        "<": build.add(over, build.ONE),
        "<=": over,
        ">": build.add(under, build.ONE),
        ">=": under,
        "==": build.greatest(over, under),
        "!=": build.equal(over, build.ZERO),
    }
    return build.greatest(gaps[symbol], build.ZERO)
