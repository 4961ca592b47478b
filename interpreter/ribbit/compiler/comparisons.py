"""`is`, `in`, `has` and the like. Where English could mean either any or all, the designer must say which."""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr
from ribbit.compiler import repeats
from ribbit.compiler.convert import cards_called, plain, several, wrong_type
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import same_kind
from ribbit.compiler.values import ANY, Listed, Plain, Span, Value, a_kind, describe, is_number
from ribbit.errors import spec_error
from ribbit.syntax.tree import Tree


def alike(scope: Scope, left: Value, right: Value, tree: Tree) -> tuple[Plain, Plain]:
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
        if tree.parts[-1].kind == "pick_one" and tree.parts[-1].parts[0].text == "no":
            fix = "Write `THING not in THINGS`."
        raise spec_error("wrong-type", f"{sides}, so they do not go together.", tree.place, fix)
    kind = same_kind(one.kind, other, tree)
    return replace(one, kind=kind), replace(other, kind=kind)


def compare(scope: Scope, tree: Tree) -> Expr:
    symbol = tree.parts[1].text
    left = scope.value(tree.parts[0])
    expects = left.kind if isinstance(left, Plain) and left.kind in scope.things.rule_names else ""
    right = replace(scope, expects=expects).value(tree.parts[2])
    if symbol in ("<", "<=", ">", ">="):
        return _order(scope, left, right, tree)
    left = _space_by_number(scope, left, right)
    if isinstance(right, Span) and isinstance(left, Plain) and is_number(left):
        number = scope.code.keep(left.expr)
        found = build.and_(build.at_most(right.low, number), build.at_most(number, right.high))
    else:
        found = (_holds if symbol in ("in", "not in", "has") else _same)(scope, left, right, tree)
    return build.not_(found) if symbol in ("!=", "is not", "not in") else found


def _space_by_number(scope: Scope, left: Value, right: Value) -> Value:
    """`my.pawn.space is 8`, as in `move my.pawn to 8`."""
    numbers = isinstance(right, Span) or (isinstance(right, Plain | Listed) and right.kind == "number")
    if not (numbers and isinstance(left, Plain) and left.kind == "space" and not left.expr.is_set):
        return left
    # An end can be numbered -1, so no space at all must be lower still.
    table = [2 * NOTHING, *(space.number for space in scope.things.spaces)]
    return Plain("number", build.look_up(table, build.add(left.expr, build.ONE)))


def _is_a_name(scope: Scope, value: Value, cards: Plain, tree: Tree) -> bool:
    """Whether this is what some cards are called, so that any one of them will do: `Guard`, `ace`, `3`."""
    if cards.kind != "card":
        return False
    if isinstance(value, Plain) and value.kind in ("number", "word"):
        return not value.expr.is_set
    declared = scope.unit.declared.get(tree.text)
    named = declared.section == "cards" if declared else tree.text in scope.unit.labels
    return named and tree.text not in scope.names


def _member(scope: Scope, things: Plain, thing: Plain) -> Expr:
    if copies := repeats.copies(scope, thing):
        return build.any_(build.inter(things.expr, copies))
    expr = thing.expr
    return build.has(things.expr, expr if expr.low >= 0 else scope.code.keep(expr, thing.kind))


def _holds(scope: Scope, left: Value, right: Value, tree: Tree) -> Expr:
    sides = list(zip((left, right), alike(scope, left, right, tree), tree.parts[::2], strict=True))
    (value, sought, part), (_, among, whole) = sides[::-1] if tree.parts[1].text == "has" else sides
    among = several(scope, among, whole)
    if not sought.expr.is_set:
        return _member(scope, among, sought)
    if not _is_a_name(scope, value, sought, part):
        message = f"`{part.text}` is a collection, so this could mean any of it, or all."
        each, test = f"x in {part.text}", f"x in {whole.text}"
        fix = f"Write `some {each} where {test}`, or `all {each} have {test}`."
        raise spec_error("any-or-all", message, part.place, fix)
    return build.any_(build.inter(sought.expr, among.expr))


def _same(scope: Scope, left: Value, right: Value, tree: Tree) -> Expr:
    one, other = alike(scope, left, right, tree)
    if not one.expr.is_set and not other.expr.is_set:
        faces = (repeats.copies(scope, side) or side.expr for side in (one, other))
        return build.equal(*faces)
    for things, thing in ((one, other), (other, one)):
        if not thing.expr.is_set and thing.expr.is_const and thing.expr.value < 0 and thing.kind != "number":
            return build.is_empty(things.expr)
    if not one.expr.is_set:
        return _member(scope, other, one)
    among = scope.code.keep(one.expr, one.kind)
    if not other.expr.is_set:
        alone = build.equal(build.count(among), build.ONE)
        return build.and_(alone, _member(scope, replace(one, expr=among), other))
    whole_kind = tree.parts[2].text in scope.unit.declared and tree.parts[1].text in ("==", "!=")
    if _is_a_name(scope, right, other, tree.parts[2]) and not whole_kind:
        return build.and_(build.any_(among), build.is_empty(build.minus(among, other.expr)))
    for value, cards, side in ((left, one, tree.parts[0]), (right, other, tree.parts[2])):
        if cards.kind == "card" and plain(scope, value, side).kind in ("number", "word"):
            fix = "Put the cards first, and name one; or compare a list of their attributes."
            raise wrong_type(side, value, a_kind("card", many=True), fix)
    return build.equal(among, other.expr)


def _order(scope: Scope, left: Value, right: Value, tree: Tree) -> Expr:
    """Things other than numbers are in the order in which the spec lists them."""
    for value, side in ((left, tree.parts[0]), (right, tree.parts[2])):
        if not isinstance(value, Plain) or value.expr.is_set or value.kind in ("flag", "card", ANY):
            raise wrong_type(side, value, a_kind("number"))
    one, other = (value.expr for value in alike(scope, left, right, tree))
    symbol = tree.parts[1].text
    if symbol.startswith(">"):
        one, other = other, one
    return build.at_most(one, other) if symbol.endswith("=") else build.less(one, other)
