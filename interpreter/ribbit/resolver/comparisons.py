"""`is`, `in`, `has` and the like. Where English could mean either any or all, the designer must say which."""

from __future__ import annotations

from dataclasses import replace

from ribbit.errors import SpecError, spec_error
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Scope
from ribbit.resolver.selections import emptiness
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import One, Track, Value
from ribbit.typed.expressions import (
    ANY,
    COPIES,
    FLAG,
    KIND,
    MAYBE,
    NAMES,
    NUMBER,
    RANGE,
    TRACK,
    Expression,
    Extent,
    Type,
)

_RULES = ("phase", "action", "ending")


def alike(scope: Scope, left: Expression, right: Expression, tree: Tree) -> tuple[Expression, Expression]:
    """Two operands, as things of one kind."""
    if to.broken(left, right):
        raise SpecError
    one, other = to.plain(scope, left), to.plain(scope, right)
    if taken := to.of_kind(scope, other, one.type.kind):
        return one, taken
    if taken := to.of_kind(scope, one, other.type.kind):
        return taken, other
    kinds = {one.type.kind, other.type.kind}
    fix = "Use an attribute of one that matches the other."
    if "number" in kinds and kinds & {"space", "player"}:
        fix = "Add `.number` to get its number."
    if tree.parts[-1].kind == "pick_one" and tree.parts[-1].parts[0].text == "no":
        fix = "Write `THING not in THINGS`."
    sides = f"`{one.at.quote}` is {to.describe(one)} and `{other.at.quote}` is {to.describe(other)}"
    raise spec_error("wrong-type", f"{sides}, so they do not go together.", tree.place, fix)


def compare(scope: Scope, tree: Tree) -> Expression:
    symbol, at = tree.parts[1].text, Extent(tree)
    left = scope.value(tree.parts[0])
    expects = left.type.kind if left.type.kind in _RULES else "any" if to.broken(left) else ""
    right = replace(scope, expects=expects).value(tree.parts[2])
    if symbol in ("<", "<=", ">", ">="):
        for side in (left, right):
            if not to.is_single(side) or side.type.kind in ("flag", "card", ANY):
                raise to.wrong_type(side, to.a_kind("number"))
        one, other = (
            to.rank(scope, to.something(scope, after) if before.type.kind == "number" else after)
            for before, after in zip((left, right), alike(scope, left, right, tree), strict=True)
        )
        return e.Compare(FLAG, at, symbol, one, other)
    left, right = _space_by_number(scope, left, right), _space_by_number(scope, right, left)
    found = (_holds if symbol in ("in", "not in", "has") else _same)(scope, left, right, tree)
    return e.Not(FLAG, at, found) if symbol in ("!=", "is not", "not in") else found


def _space_by_number(scope: Scope, value: Expression, other: Expression) -> Expression:
    """`my.pawn.space is 8`, as in `move my.pawn to 8`."""
    if not to.is_single(value, "space") or other.type.kind != "number":
        return value
    table: dict[One, Value] = {space.thing: space.number for space in scope.components.spaces}
    return e.Lookup(Type("number", MAYBE), value.at, value, table, None)


def _contains(scope: Scope, among: Expression, sought: Expression, at: Extent) -> Expression:
    """`sought` is one thing, or a name of which any card will do."""
    sought = to.lone(sought)
    if to.is_single(sought):
        return e.Contains(
            FLAG, at, among if among.type.shape == RANGE else to.unordered(to.several(scope, among)), sought
        )
    cards = to.as_set(scope, among)
    named = e.Sift(cards.type, at, cards, to.things(scope, sought), True)
    return e.Not(FLAG, at, e.IsEmpty(FLAG, at, named))


def _is_one_space(value: Expression) -> bool:
    """A track or a lane such as `my.yard`, of which any and all are the same."""
    track = value.type.of
    return (
        value.type.shape == TRACK
        and isinstance(track, Track)
        and len(track.lanes[0]) == 1
        and not (value.type.several or track.changing or track.columns)
    )


def _holds(scope: Scope, left: Expression, right: Expression, tree: Tree) -> Expression:
    way = -1 if tree.parts[1].text == "has" else 1
    sought, among = alike(scope, left, right, tree)[::way]
    if _is_one_space((left, right)[::way][0]):
        sought = to.something(scope, sought)
    if not to.is_single(sought) and sought.type.shape not in (COPIES, KIND):
        to.several(scope, among)
        message = f"`{sought.at.quote}` is a collection, so this could mean any of it, or all."
        each, test = f"x in {sought.at.quote}", f"x in {among.at.quote}"
        fix = f"Write `some {each} where {test}`, or `all {each} have {test}`."
        raise spec_error("any-or-all", message, sought.at.start, fix)
    return _contains(scope, among, sought, Extent(tree))


def _same(scope: Scope, left: Expression, right: Expression, tree: Tree) -> Expression:
    at = Extent(tree)
    for things, thing in ((left, right), (right, left)):
        if thing.type == Type(ANY, MAYBE) and not to.is_single(things):
            return emptiness(scope, to.plain(scope, things), at)
    one, other = map(to.lone, alike(scope, left, right, tree))
    if to.is_single(one) and to.is_single(other):
        return e.Equal(FLAG, at, one, other)
    if to.is_single(other) and one.type.shape in (COPIES, RANGE):
        one, other = other, one
    if to.is_single(one) or one.type.shape == COPIES:
        return _contains(scope, other, one, at)
    if to.is_single(other):
        among = to.as_set(scope, one)
        alone = e.Equal(FLAG, at, e.Count(NUMBER, at, among), e.Constant(NUMBER, at, 1))
        return e.And(FLAG, at, (e.Contains(FLAG, at, among, other), alone))
    every_card = (other.type.shape == KIND or other.type.whole) and tree.parts[1].text in ("==", "!=")
    if other.type.shape in (COPIES, KIND) and not every_card:
        return e.AllCalled(FLAG, at, to.as_set(scope, one), other)
    for before, cards in ((left, one), (right, other)):
        if cards.type.kind == "card" and before.type.kind in ("number", "word"):
            fix = "Put the cards first, and name one; or compare a list of their attributes."
            raise to.wrong_type(before, to.a_kind("card", many=True), fix)
        if cards.type.shape == NAMES and cards.type.several:
            message = f"A name in `{cards.at.quote}` could mean one copy of the card, or all."
            fix = "Ask about each, as in `count(Guard in my.hand) == 1`."
            raise spec_error("any-or-all", message, cards.at.start, fix)
    return e.SameMembers(FLAG, at, to.as_set(scope, one), to.as_set(scope, other))
