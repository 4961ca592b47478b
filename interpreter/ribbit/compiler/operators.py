"""Arithmetic and logic."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var
from ribbit.automaton.statements import Assign, Statement
from ribbit.compiler import board
from ribbit.compiler.comparisons import alike, compare
from ribbit.compiler.convert import (
    as_kind,
    many,
    plain,
    read_flag,
    read_number,
    wrong_type,
)
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import same_kind, sized
from ribbit.compiler.values import ANY, Pieces, Pile, Plain, Span, Value, a_kind, is_number
from ribbit.errors import spec_error
from ribbit.syntax.tree import Tree

_ARITHMETIC = {"+": build.add, "-": build.sub, "*": build.mul, "/": build.div, "mod": build.mod}
_ON_SETS = {"+": build.union, "except": build.minus, "within": build.inter}


def _number(scope: Scope, tree: Tree) -> Value:
    if len(tree.text) > 12 or int(tree.text) > limits.NUMBER:
        raise spec_error(
            "out-of-range", f"Numbers go up to {limits.NUMBER:,}.", tree.place, "Use a smaller one."
        )
    return Plain("number", build.number(int(tree.text)))


def _binary(scope: Scope, tree: Tree) -> Value:
    left_tree, symbol, right_tree = tree.parts[0], tree.parts[1].text, tree.parts[2]
    if tree.parts[1].kind == "comparator":
        return Plain("flag", compare(scope, tree))
    if re.fullmatch(r"[0-9]+-[0-9]+", tree.text):
        fix = f"Write `{tree.text.replace('-', '..')}` for a range, or `{tree.text.replace('-', ' - ')}`."
        raise spec_error("syntax", f"`{tree.text}` could be a range or a subtraction.", tree.place, fix)
    left = scope.value(left_tree)
    if symbol == "on":
        if not isinstance(left, Pieces):
            raise wrong_type(left_tree, left, "a piece", "To narrow a collection, write `within`.")
        spaces = many(scope, board.read_spaces(scope, right_tree, left), right_tree).expr
        return replace(left, on=spaces if left.on is None else build.inter(left.on, spaces))
    if symbol in _ON_SETS and not (symbol == "+" and is_number(left)):
        one, other = alike(scope, left, scope.value(right_tree), tree)
        sets = many(scope, one, left_tree).expr, many(scope, other, right_tree).expr
        expr = _ON_SETS[symbol](*sets)
        return Plain(one.kind, expr) if symbol == "+" else replace(one, expr=expr)
    if not isinstance(left, Plain) or not is_number(left):
        fix = "To take things out of a collection, write `except`." if symbol == "-" else ""
        raise wrong_type(left_tree, left, a_kind("number"), fix)
    right = read_number(scope, right_tree)
    if symbol in ("/", "mod") and right.low <= 0 <= right.high:
        right = scope.code.keep(right)
        scope.fault(build.equal(right, build.ZERO), "range", tree, "{it} divides by 0.")
        right = build.narrow(right, right.low or 1, max(right.high, 1) if right.low == 0 else right.high)
    return Plain("number", sized(scope, _ARITHMETIC[symbol](left.expr, right), tree))


def _empty(scope: Scope, tree: Tree) -> Value:
    value = scope.value(tree.parts[0])
    if isinstance(value, Plain) and value.kind in ("space", "number", "flag") and not value.expr.is_set:
        fix = (
            f"To ask whether it has room, write `{tree.parts[0].text} in free`."
            if value.kind == "space"
            else ""
        )
        raise wrong_type(tree.parts[0], value, "a collection", fix or "Compare it with a value.")
    things = board.spaces_of(value) if isinstance(value, Pieces) else many(scope, value, tree.parts[0]).expr
    return Plain("flag", build.is_empty(things) if tree.kind == "empty" else build.any_(things))


def _spaces_of(scope: Scope, tree: Tree) -> Value:
    value = scope.value(tree.parts[0])
    if isinstance(value, Pieces):
        return Plain("space", board.spaces_of(value))
    laid = any(track.laying for track in scope.things.tracks.values())
    if laid and isinstance(value, Plain) and value.kind == "card":
        return Plain("space", board.spaces_made_by(scope, many(scope, value, tree).expr))
    return many(scope, as_kind(scope, value, "space", tree.parts[0], "a piece or a track"), tree)


def _either(
    scope: Scope, test: Expr, kind: str, yes: tuple[list[Statement], Expr], no: tuple[list[Statement], Expr]
) -> Expr:
    """One of two values, each with the statements that work it out."""
    (yes_work, one), (no_work, other) = yes, no
    if test.is_const or not (yes_work or no_work):
        scope.code.branch(test, yes_work, no_work)
        return build.cond(test, one, other)
    result = Var(min(one.low, other.low), max(one.high, other.high), one.is_set, kind)
    scope.code.branch(test, [*yes_work, Assign(result, one)], [*no_work, Assign(result, other)])
    return build.read(result)


def _or(scope: Scope, tree: Tree) -> Value:
    test = read_flag(scope, tree.parts[0])
    with scope.code.aside() as work:
        other = read_flag(scope, tree.parts[1])
    return Plain(
        "flag",
        _either(scope, test, "flag", ([], build.TRUE), (work, other)) if work else build.or_(test, other),
    )


def _one_of(scope: Scope, test: Expr, yes: tuple[list[Statement], Value], tree: Tree) -> Value:
    """`yes` if the test holds, or else the tree's last part."""
    code, (yes_work, one) = scope.code, yes
    with code.aside() as no_work:
        other = scope.value(tree.parts[-1])
    if isinstance(one, Pile) and isinstance(other, Pile):
        return Pile(_either(scope, test, "number", (yes_work, one.index), (no_work, other.index)))
    sides = []
    for work, value, side in ((yes_work, one, tree.parts[0]), (no_work, other, tree.parts[-1])):
        with code.aside() as more:
            sides.append(plain(scope, value, side))
        work += more
    kind = same_kind(sides[0].kind, sides[1], tree.parts[-1])
    if kind == "flag" and ANY in (sides[0].kind, sides[1].kind):
        raise wrong_type(tree, Plain(ANY, build.NONE), a_kind("flag"), "Write `false`.")
    if sides[0].expr.is_set != sides[1].expr.is_set:
        for index, work in enumerate((yes_work, no_work)):
            with code.aside() as more:
                sides[index] = many(scope, sides[index], tree)
            work += more
    return Plain(kind, _either(scope, test, kind, (yes_work, sides[0].expr), (no_work, sides[1].expr)))


def _conditional(scope: Scope, tree: Tree) -> Value:
    test = read_flag(scope, tree.parts[1])
    with scope.code.aside() as work:
        value = scope.value(tree.parts[0])
    return _one_of(scope, test, (work, value), tree)


def _otherwise(scope: Scope, tree: Tree) -> Value:
    value = plain(scope, scope.value(tree.parts[0]), tree.parts[0])
    expr = scope.code.keep(value.expr, value.kind)
    if expr.is_set:
        return _one_of(scope, build.any_(expr), ([], Plain(value.kind, expr)), tree)
    present = build.not_(build.equal(expr, build.NONE))
    found = expr if value.kind == "number" and expr.low < -1 else build.narrow(expr, 0, max(expr.high, 0))
    return _one_of(scope, present, ([], Plain(value.kind, found)), tree)


READERS: dict[str, Callable[[Scope, Tree], Value]] = {
    "number": _number,
    "negative": lambda scope, tree: Plain("number", build.sub(build.ZERO, read_number(scope, tree.parts[0]))),
    "span": lambda scope, tree: Span(*(read_number(scope, end) for end in tree.parts)),
    "binary": _binary,
    "empty": _empty,
    "not_empty": _empty,
    "spaces_of": _spaces_of,
    "not_": lambda scope, tree: Plain("flag", build.not_(read_flag(scope, tree.parts[0]))),
    "or_": _or,
    "conditional": _conditional,
    "otherwise": _otherwise,
}
