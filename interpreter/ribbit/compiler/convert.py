"""Values as the type that a sentence needs, or an error that says why they are not."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import or_

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, mask_of, members
from ribbit.compiler.scope import Scope
from ribbit.compiler.values import (
    ANY,
    Listed,
    Pieces,
    Pile,
    Piles,
    Plain,
    Route,
    Span,
    Value,
    a_kind,
    describe,
)
from ribbit.errors import SpecError, spec_error
from ribbit.syntax.tree import Tree


def wrong_type(tree: Tree, value: Value, wanted: str, fix: str = "") -> SpecError:
    if not fix and isinstance(value, Pieces):
        fix = _about_pieces(value, tree.text, wanted)
    if not fix and wanted == a_kind("number"):
        many = not isinstance(value, Plain) or value.expr.is_set
        fix = f"To count, write `count({tree.text})`." if many else "Use an attribute that is a number."
    if not fix and wanted == a_kind("flag"):
        fix = "Compare it with something, or ask whether it `is empty`."
    message = f"`{tree.text}` is {describe(value)}, but {wanted} is needed here."
    return spec_error("wrong-type", message, tree.place, fix)


def _about_pieces(pieces: Pieces, text: str, wanted: str) -> str:
    if wanted == a_kind("flag"):
        return f"To ask whether there is one, write `{text} is not empty`."
    if wanted == a_kind("number"):
        return f"To count them, write `count({text})`."
    if pieces.on is not None:
        return f"For where they stand, write `spaces of ({text})`."
    if pieces.piece.count == 1 and not pieces.owners.is_set:
        return f"For where it stands, write `{text}.space`."
    return f"Write `spaces of {text}` for where they stand, or count them: `count({text} on SPACE)`."


def plain(scope: Scope, value: Value, tree: Tree) -> Plain:
    """One thing or a collection."""
    piles = scope.things.piles
    match value:
        case Plain():
            return value
        case Pile():
            return Plain("card", piles.load(value.index), value.index)
        case Piles():
            each = (
                build.cond(build.has(value.owners, build.number(seat)), piles.load(pile), build.EMPTY)
                for seat in range(scope.things.players)
                for pile in [build.number(value.zone.first + seat)]
            )
            return Plain("card", build.combine(build.union, each, build.EMPTY))
        case Route(track, owner):
            if track.laying:
                return Plain("space", track.laying.spaces.load())
            if owner is None or len(track.routes) == 1:
                return Plain("space", build.fixed_set(track.mask))
            return Plain("space", build.look_up([mask_of(route) for route in track.routes], owner, True))
        case Span(low, high):
            low, high = scope.code.keep(low), scope.code.keep(high)
            with scope.code.when(build.at_most(low, high)):
                for end in (low, high):
                    member(scope, Plain("number", end), tree)
            top = build.least(build.add(high, build.ONE), build.number(limits.THINGS))
            return Plain("number", build.minus(build.below(top), build.below(build.least(low, top))))
        case Listed() if all(0 <= item < limits.THINGS for item in value.values):
            repeats = len(set(value.values)) < len(value.values)
            items = tuple(map(build.number, value.values)) if repeats else ()
            return Plain(value.kind, build.fixed_set(mask_of(value.values)), items=items)
    raise wrong_type(tree, value, "a value or a collection")


def member(scope: Scope, value: Plain, tree: Tree) -> Expr:
    """The set of this one thing. Sets hold only small numbers."""
    if value.kind != "number":
        return build.single(value.expr)
    rule = f"A collection holds only the numbers 0 to {limits.THINGS - 1}"
    if value.expr.is_const and not 0 <= value.expr.value < limits.THINGS:
        raise spec_error("out-of-range", f"{rule}, not {value.expr.value}.", tree.place, "Shift the numbers.")
    return build.single(bounded(scope, value.expr, 0, limits.THINGS - 1, tree, rule + ", not {}."))


def bounded(scope: Scope, expr: Expr, low: int, high: int, tree: Tree, message: str) -> Expr:
    if low <= expr.low and expr.high <= high:
        return expr
    expr = scope.code.keep(expr)
    outside = build.or_(build.less(expr, build.number(low)), build.less(build.number(high), expr))
    scope.fault(outside, "range", tree, message, Plain("number", expr))
    return build.narrow(expr, low, high)


def many(scope: Scope, value: Value, tree: Tree) -> Plain:
    """A collection. One thing counts as a collection of one, and nothing as an empty one."""
    found = plain(scope, value, tree)
    if found.expr.is_set:
        return found
    if found.expr.low < 0:
        found = replace(found, expr=scope.code.keep(found.expr, found.kind))
    return replace(found, expr=member(scope, found, tree), items=())


def several(scope: Scope, value: Value, tree: Tree) -> Plain:
    """A collection to go through. One number is refused, as it is mostly taken for a range or for dice."""
    if isinstance(value, Plain) and value.kind == "number" and not value.expr.is_set:
        fix = f"Write `1..{tree.text}` for a range, or `[{tree.text}]` for that number alone."
        if tree.text in scope.things.dice:
            fix = "A die with a `count` gives only the total. Declare each die, and list them: `[a, b, c]`."
        elif tree.kind == "attribute":
            fix = f"For each of several, write `x.{tree.parts[1].text} for x in {tree.parts[0].text}`."
        raise wrong_type(tree, value, "a collection", fix)
    return many(scope, value, tree)


def only(scope: Scope, value: Plain, tree: Tree, fault: str = "not-unique") -> Plain:
    """One thing, or the only member of a collection."""
    if not value.expr.is_set:
        return value
    things = scope.code.keep(value.expr, value.kind)
    unclear = build.not_(build.equal(build.count(things), build.ONE))
    message = "{it} must be exactly one " + value.kind + ", but it is {}."
    scope.fault(unclear, fault, tree, message, Plain(value.kind, things))
    return replace(value, expr=build.narrow(build.first(things), 0, max(things.high, 0)))


def something(scope: Scope, value: Plain, tree: Tree) -> Expr:
    """One thing that is not nothing."""
    expr = only(scope, value, tree).expr
    if value.kind == "number" or expr.low >= 0:
        return expr
    expr = scope.code.keep(expr, value.kind)
    scope.fault(
        build.is_nothing(expr), "nothing", tree, f"{{it}} is nothing, where {a_kind(value.kind)} is needed."
    )
    return build.narrow(expr, 0, max(expr.high, 0))


def cards_called(scope: Scope, value: Plain) -> Plain | None:
    """A number or a word, or a fixed collection of them, also names the cards that are called so."""
    if value.kind not in ("number", "word") or (value.expr.is_set and not value.expr.is_const):
        return None
    named: dict[str, int] = {}
    for index, card in enumerate(scope.things.cards):
        for name in {card.name, card.name.removeprefix(card.kind).lstrip("-")}:
            named[name] = named.get(name, 0) | 1 << index
    if value.expr.is_set:
        masks = [named.get(scope.things.name(value.kind, each), 0) for each in members(value.expr.value)]
        return Plain("card", build.fixed_set(reduce(or_, masks))) if masks and all(masks) else None
    low, high = value.expr.low, min(value.expr.high, value.expr.low + limits.THINGS)
    masks = [named.get(scope.things.name(value.kind, each), 0) for each in range(low, high + 1)]
    if high < value.expr.high or not any(masks):
        return None
    return Plain("card", build.look_up(masks, build.sub(value.expr, build.number(low)), True))


def as_kind(scope: Scope, value: Value, kind: str, tree: Tree, wanted: str = "") -> Plain:
    """One thing or a collection, of this kind."""
    found = None if isinstance(value, Pieces) else plain(scope, value, tree)
    if found and (
        found.kind == kind or (found.kind == ANY and (found.expr.is_set or kind not in _NEVER_NOTHING))
    ):
        return replace(found, kind=kind)
    if found and kind == "card" and (cards := cards_called(scope, found)):
        return cards
    fix = f"Write `player({tree.text})`." if found and (found.kind, kind) == ("number", "player") else ""
    raise wrong_type(tree, value, wanted or a_kind(kind), fix)


_NEVER_NOTHING = ("number", "flag")


def read_one(scope: Scope, tree: Tree, kind: str) -> Expr:
    """One thing of this kind, which may be nothing."""
    value = scope.value(tree)
    found = as_kind(scope, value, kind, tree)
    if found.expr.is_set and kind in _NEVER_NOTHING:
        raise wrong_type(tree, value, a_kind(kind))
    return only(scope, found, tree).expr


def read_number(scope: Scope, tree: Tree) -> Expr:
    return read_one(scope, tree, "number")


def read_rank(scope: Scope, tree: Tree) -> Expr:
    """Something to sort by. Words, spaces and players are in the order in which the spec lists them."""
    value = scope.value(tree)
    listed = isinstance(value, Plain) and value.kind in ("word", "space", "player") and not value.expr.is_set
    if not (isinstance(value, Plain) and (listed or (value.kind == "number" and not value.expr.is_set))):
        raise wrong_type(tree, value, a_kind("number"))
    return value.expr


def read_flag(scope: Scope, tree: Tree) -> Expr:
    return read_one(scope, tree, "flag")


def read_player(scope: Scope, tree: Tree) -> Expr:
    return something(scope, as_kind(scope, scope.value(tree), "player", tree), tree)


def read_many(scope: Scope, tree: Tree, kind: str) -> Plain:
    return many(scope, as_kind(scope, scope.value(tree), kind, tree, a_kind(kind, many=True)), tree)


def kept(scope: Scope, value: Value) -> Value:
    """The value as it is now, fit to be given a name. Zones and pieces stay live; their owner is fixed."""
    dice = {id(die.shows) for die in scope.things.dice.values()}

    def keep(expr: Expr, kind: str = "number") -> Expr:
        return scope.code.copy(expr, kind) if id(expr.var) in dice else scope.code.keep(expr, kind)

    match value:
        case Plain():
            pile = value.pile if value.pile and not value.pile.args else value.pile and keep(value.pile)
            items = tuple(keep(item, value.kind) for item in value.items if value.expr.is_set)
            return Plain(value.kind, keep(value.expr, value.kind), pile, items)
        case Pile():
            return Pile(keep(value.index))
        case Piles():
            return Piles(value.zone, keep(value.owners, "player"))
        case Pieces():
            return Pieces(value.piece, keep(value.owners, "player"), value.on and keep(value.on, "space"))
        case Route(track, owner) if owner:
            return Route(track, keep(owner, "player"))
        case Span():
            return Span(keep(value.low), keep(value.high))
    return value


def fixed(scope: Scope, tree: Tree) -> Value:
    """A value that is known before play."""
    with scope.code.aside() as work:
        value = scope.value(tree)
    exprs = (
        (value.low, value.high)
        if isinstance(value, Span)
        else (value.expr,)
        if isinstance(value, Plain)
        else ()
    )
    if work or not all(expr.is_const for expr in exprs) or isinstance(value, Pile | Piles | Pieces):
        fix = "Use only numbers, words, options and the number of `seats`."
        raise spec_error("not-fixed", f"`{tree.text}` must be known before play begins.", tree.place, fix)
    return value


def fixed_number(scope: Scope, tree: Tree, low: int, high: int) -> int:
    value = fixed(scope, tree)
    if not isinstance(value, Plain) or value.kind != "number" or value.expr.is_set:
        raise wrong_type(tree, value, a_kind("number"))
    if not low <= value.expr.value <= high:
        message = f"`{tree.text}` is {value.expr.value}, but it must be from {low} to {high:,}."
        raise spec_error("out-of-range", message, tree.place, "Choose a number in that range.")
    return value.expr.value


def fixed_range(scope: Scope, tree: Tree, low: int, high: int, start: int | None = None) -> range:
    """`a..b`, or one number: itself, or as many numbers from `start`."""
    value = fixed(scope, tree)
    if not isinstance(value, Span):
        last = fixed_number(scope, tree, low if start is None else start, high)
        return range(last if start is None else start, last + 1)
    if not low <= value.low.value <= value.high.value <= high:
        message = (
            f"The range {value.low.value}..{value.high.value} must run upwards, within {low:,}..{high:,}."
        )
        raise spec_error("out-of-range", message, tree.place, "Write the smaller number first.")
    return range(value.low.value, value.high.value + 1)
