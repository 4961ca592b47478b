"""Arithmetic, comparisons and logic."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var
from ribbit.automaton.statements import Assign, Statement
from ribbit.compiler import board
from ribbit.compiler.convert import (
    as_kind,
    cards_called,
    many,
    plain,
    read_flag,
    read_number,
    wrong_type,
)
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import same_kind, sized
from ribbit.compiler.values import ANY, Listed, Pieces, Pile, Plain, Span, Value, a_kind, describe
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


def _is_number(value: Value) -> bool:
    return isinstance(value, Plain) and value.kind == "number" and not value.expr.is_set


def _binary(scope: Scope, tree: Tree) -> Value:
    left_tree, symbol, right_tree = tree.parts[0], tree.parts[1].text, tree.parts[2]
    if tree.parts[1].kind == "comparator":
        return Plain("flag", _compare(scope, tree))
    if re.fullmatch(r"[0-9]+-[0-9]+", tree.text):
        fix = f"Write `{tree.text.replace('-', '..')}` for a range, or `{tree.text.replace('-', ' - ')}`."
        raise spec_error("syntax", f"`{tree.text}` could be a range or a subtraction.", tree.place, fix)
    left = scope.value(left_tree)
    if symbol == "on":
        if not isinstance(left, Pieces):
            raise wrong_type(left_tree, left, "a piece", "To narrow a collection, write `within`.")
        spaces = many(scope, board.read_spaces(scope, right_tree, left), right_tree).expr
        return replace(left, on=spaces if left.on is None else build.inter(left.on, spaces))
    if symbol in _ON_SETS and not (symbol == "+" and _is_number(left)):
        one, other = _alike(scope, left, scope.value(right_tree), tree)
        sets = many(scope, one, left_tree).expr, many(scope, other, right_tree).expr
        return Plain(one.kind, _ON_SETS[symbol](*sets), None if symbol == "+" else one.pile)
    if not isinstance(left, Plain) or not _is_number(left):
        fix = "To take things out of a collection, write `except`." if symbol == "-" else ""
        raise wrong_type(left_tree, left, a_kind("number"), fix)
    right = read_number(scope, right_tree)
    if symbol in ("/", "mod") and right.low <= 0 <= right.high:
        right = scope.code.keep(right)
        scope.fault(build.equal(right, build.ZERO), "range", tree, "{it} divides by 0.")
        right = build.narrow(right, right.low or 1, max(right.high, 1) if right.low == 0 else right.high)
    return Plain("number", sized(scope, _ARITHMETIC[symbol](left.expr, right), tree))


def _alike(scope: Scope, left: Value, right: Value, tree: Tree) -> tuple[Plain, Plain]:
    """Two operands, as things of one kind."""
    one, other = plain(scope, left, tree.parts[0]), plain(scope, right, tree.parts[-1])
    if one.kind == "card":
        other = cards_called(scope, other) or other
    elif other.kind == "card":
        one = cards_called(scope, one) or one
    if one.kind != other.kind and ANY not in (one.kind, other.kind):
        sides = f"`{tree.parts[0].text}` is {describe(one)} and `{tree.parts[-1].text}` is {describe(other)}"
        kinds = {one.kind, other.kind}
        numbered = "number" in kinds and kinds & {"space", "player"}
        fix = (
            "Add `.number` to get its number."
            if numbered
            else "Use an attribute of one that matches the other."
        )
        raise spec_error("wrong-type", f"{sides}, so they do not go together.", tree.place, fix)
    kind = same_kind(one.kind, other, tree)
    return replace(one, kind=kind), replace(other, kind=kind)


def _compare(scope: Scope, tree: Tree) -> Expr:
    symbol = tree.parts[1].text
    left = scope.value(tree.parts[0])
    expects = left.kind if isinstance(left, Plain) and left.kind in scope.things.rule_names else ""
    right = replace(scope, expects=expects).value(tree.parts[2])
    if symbol in ("<", "<=", ">", ">="):
        return _order(scope, left, right, tree)
    negated = symbol in ("!=", "is not", "not in")
    if isinstance(right, Span) and isinstance(left, Plain) and _is_number(left):
        number = scope.code.keep(left.expr)
        found = build.and_(build.at_most(right.low, number), build.at_most(number, right.high))
        return build.not_(found) if negated else found
    one, other = _alike(scope, left, right, tree)
    for value, cards, side in ((left, one, tree.parts[0]), (right, other, tree.parts[2])):
        if _names_cards(value, cards) and _is_several(value) and symbol not in ("in", "not in", "has"):
            fix = "To ask for any of those cards, write `has`. To compare, list an attribute of each card."
            raise wrong_type(side, value, a_kind("card", many=True), fix)
    if symbol == "has":
        one, other = other, one
    if not one.expr.is_set and not other.expr.is_set:
        found = build.equal(one.expr, other.expr)
    elif one.expr.is_set and other.expr.is_set:
        overlap = symbol in ("in", "not in", "has") or _names_cards(left, one) or _names_cards(right, other)
        overlap |= any(_is_a_card_name(scope, side, symbol) for side in tree.parts[::2])
        found = (
            build.any_(build.inter(one.expr, other.expr)) if overlap else build.equal(one.expr, other.expr)
        )
    else:
        things, thing = (one.expr, other.expr) if one.expr.is_set else (other.expr, one.expr)
        if (
            thing.is_const
            and thing.value < 0
            and one.kind != "number"
            and symbol not in ("in", "not in", "has")
        ):
            found = build.is_empty(things)
        else:
            found = build.has(things, thing if thing.low >= 0 else scope.code.keep(thing, one.kind))
    return build.not_(found) if negated else found


def _names_cards(before: Value, after: Plain) -> bool:
    by_name = isinstance(before, Span) or (
        isinstance(before, Plain | Listed) and before.kind in ("number", "word")
    )
    return by_name and after.kind == "card"


def _is_a_card_name(scope: Scope, tree: Tree, symbol: str) -> bool:
    """`my.hand is Guard` means the same with three Guards in the game as with one; so with a kind."""
    if tree.text in scope.names:
        return False
    if declared := scope.unit.declared.get(tree.text):
        return declared.section == "cards" and symbol.startswith("is")
    return tree.text in scope.unit.labels


def _is_several(value: Value) -> bool:
    return not isinstance(value, Plain) or value.expr.is_set


def _order(scope: Scope, left: Value, right: Value, tree: Tree) -> Expr:
    """Things other than numbers are in the order in which the spec lists them."""
    for value, side in ((left, tree.parts[0]), (right, tree.parts[2])):
        if not isinstance(value, Plain) or value.expr.is_set or value.kind in ("flag", "card", ANY):
            raise wrong_type(side, value, a_kind("number"))
    one, other = (value.expr for value in _alike(scope, left, right, tree))
    symbol = tree.parts[1].text
    if symbol.startswith(">"):
        one, other = other, one
    return build.at_most(one, other) if symbol.endswith("=") else build.less(one, other)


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
