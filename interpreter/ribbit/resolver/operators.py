"""Arithmetic, logic, and joining collections."""

from __future__ import annotations

import re

from ribbit import limits
from ribbit.errors import SpecError, spec_error
from ribbit.resolver import board
from ribbit.resolver import conversions as to
from ribbit.resolver.comparisons import alike, compare
from ribbit.resolver.scope import Reader, Scope, invalid
from ribbit.resolver.selections import emptiness
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.expressions import (
    ANY,
    FLAG,
    LIST,
    MAYBE,
    NAMES,
    NUMBER,
    ONE,
    ORDERED,
    PIECES,
    RANGE,
    SET,
    ZONE,
    ZONES,
    Expression,
    Extent,
    Type,
)


def _number(scope: Scope, tree: Tree) -> Expression:
    if len(tree.text) > 12 or int(tree.text) > limits.NUMBER:
        raise spec_error(
            "out-of-range", f"Numbers go up to {limits.NUMBER:,}.", tree.place, "Use a smaller one."
        )
    return e.Constant(NUMBER, Extent(tree), int(tree.text))


def _negative(scope: Scope, tree: Tree) -> Expression:
    at = Extent(tree)
    return e.Arithmetic(NUMBER, at, "-", e.Constant(NUMBER, at, 0), scope.read(tree.parts[0], to.number))


def _binary(scope: Scope, tree: Tree) -> Expression:
    symbol, at = tree.parts[1].text, Extent(tree)
    if tree.parts[1].kind == "comparator":
        return compare(scope, tree)
    if symbol == "-" and re.fullmatch(r"[0-9]+-[0-9]+", tree.text):
        fix = f"Write `{tree.text.replace('-', '..')}` for a range, or `{tree.text.replace('-', ' - ')}`."
        raise spec_error("syntax", f"`{tree.text}` could be a range or a subtraction.", tree.place, fix)
    left = scope.value(tree.parts[0])
    if symbol == "on":
        return board.on(scope, tree, left)
    right = scope.value(tree.parts[2])
    if symbol in ("except", "within"):
        one, other = alike(scope, left, right, tree)
        things = to.things(scope, one)
        others = other if other.type.shape == RANGE else to.things(scope, other)
        return e.Sift(things.type, at, things, others, symbol == "within")
    if to.is_single(left, "number"):
        return e.Arithmetic(NUMBER, at, symbol, to.number(scope, left), to.number(scope, right))
    if symbol != "+":
        fix = "To take things out of a collection, write `except`." if symbol == "-" else ""
        raise to.wrong_type(left, to.a_kind("number"), fix)
    parts = alike(scope, left, right, tree)
    shapes = {part.type.shape for part in parts}
    repeats = LIST in shapes and shapes <= {LIST, ONE, MAYBE}
    shape = LIST if repeats else ORDERED if shapes & {LIST, ORDERED, NAMES} else SET
    return e.Gather(Type(parts[0].type.kind, shape), at, parts)


def _empty(scope: Scope, tree: Tree) -> Expression:
    value, at = board.whereabouts(scope, tree.parts[0]), Extent(tree)
    if to.is_single(value, "space"):
        fix = f"To ask whether it has room, write `{value.at.quote} in free`."
        raise to.wrong_type(value, "a collection", fix)
    if value.type in (NUMBER, FLAG):
        raise to.wrong_type(value, "a collection", "Compare it with a value.")
    found = emptiness(scope, value, at)
    return found if tree.kind == "empty" else e.Not(FLAG, at, found)


def _either(scope: Scope, one: Expression, other: Expression) -> tuple[Type, Expression, Expression]:
    """Two values, as the one type that can be either."""
    if to.broken(one, other):
        raise SpecError
    if one.type.shape == ZONE and one.type == other.type:
        return one.type, one, other
    kind, sides = to.common_kind(scope, [to.plain(scope, one), to.plain(scope, other)])
    for side in (one, other):
        if kind == "flag" and side.type == Type(ANY, MAYBE):
            raise to.wrong_type(side, to.a_kind("flag"), "Write `false`.")
    types = [side.type for side in sides]
    if types[0].shape == types[1].shape != RANGE:
        several, whole = any(each.several for each in types), all(each.whole for each in types)
        return Type(kind, types[0].shape, several=several, whole=whole), sides[0], sides[1]
    sides = [to.lone(side) for side in sides]
    if all(map(to.is_single, sides)):
        return (
            Type(kind, MAYBE if any(side.type.shape == MAYBE for side in sides) else ONE),
            sides[0],
            sides[1],
        )
    sides = [side if to.is_single(side) else to.things(scope, side) for side in sides]
    shape = next((each for each in (LIST, ORDERED) if any(side.type.shape == each for side in sides)), SET)
    return Type(kind, shape), to.shaped(sides[0], shape), to.shaped(sides[1], shape)


def _choose(scope: Scope, test: Expression, one: Expression, other: Expression, at: Extent) -> Expression:
    type_, yes, no = _either(scope, one, other)
    return e.Conditional(type_, at, test, yes, no)


def _conditional(scope: Scope, tree: Tree) -> Expression:
    yes, test, no = tree.parts
    return _choose(scope, scope.read(test, to.flag), scope.value(yes), scope.value(no), Extent(tree))


def _otherwise(scope: Scope, tree: Tree) -> Expression:
    at, (given, spare) = Extent(tree), (to.lone(scope.read(part, to.plain)) for part in tree.parts)
    given = given if to.is_single(given) else to.things(scope, given)
    type_, value, fallback = _either(scope, given, spare)
    found = value
    if value.type.shape != ONE:
        found = e.Otherwise(fallback.type if type_.shape == MAYBE else type_, at, value, fallback)
    # `extra.price otherwise 0` also stands for there being no `extra`.
    part = tree.parts[0]
    while part.kind == "attribute":
        part = part.parts[0]
        if (base := scope.value(part)).type.shape == MAYBE:
            found = _choose(scope, e.IsEmpty(FLAG, base.at, base), fallback, found, at)
    return found


def _clauses(scope: Scope, tree: Tree, kind: str) -> tuple[Expression, ...]:
    if tree.kind != kind:
        return (scope.read(tree, to.flag),)
    return tuple(clause for part in tree.parts for clause in _clauses(scope, part, kind))


def _span(scope: Scope, tree: Tree) -> Expression:
    low, high = (scope.read(end, to.number) for end in tree.parts)
    return e.Range(Type("number", RANGE), Extent(tree), low, high)


def _end_of(scope: Scope, tree: Tree) -> Expression:
    end, amount, of = tree.parts
    at, zone = Extent(tree), scope.value(of)
    count = scope.read(amount, to.number) if amount else e.Constant(NUMBER, at, 1)
    if zone.type.shape != ZONE or zone.type.of is None:
        fix = {
            ZONE: "Declare it with `ordered: true`. For a card by chance, `deal 1`.",
            ZONES: "Say whose, or which.",
            PIECES: "Pieces that stack have a `height`, from 0.",
        }.get(zone.type.shape, "Name the zone itself. Other collections have a `first` and a `last`.")
        raise to.wrong_type(zone, "one ordered zone", fix)
    cards = e.EndCards(Type("card", ORDERED), at, zone, count, end.text == "top")
    return cards if amount else e.End(Type("card", MAYBE), at, cards, False)


READERS: dict[str, Reader] = {
    "broken": lambda _, tree: invalid(tree),
    "absent": lambda _, tree: invalid(tree),
    "number": _number,
    "negative": _negative,
    "span": _span,
    "binary": _binary,
    "empty": _empty,
    "not_empty": _empty,
    "spaces_of": board.spaces_of,
    "end_of": _end_of,
    "not_": lambda scope, tree: e.Not(FLAG, Extent(tree), scope.read(tree.parts[0], to.flag)),
    "and_": lambda scope, tree: e.And(FLAG, Extent(tree), _clauses(scope, tree, "and_")),
    "or_": lambda scope, tree: e.Or(FLAG, Extent(tree), _clauses(scope, tree, "or_")),
    "conditional": _conditional,
    "otherwise": _otherwise,
}
