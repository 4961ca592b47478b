"""Going through collections: `where`, `with highest`, `the`, `some`, `all`, lists and totals."""

from __future__ import annotations

from ribbit.errors import spec_error
from ribbit.resolver import board
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Reader, Scope, invalid
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.expressions import (
    ANY,
    COPIES,
    FLAG,
    LIST,
    MAYBE,
    NUMBER,
    ORDERED,
    PIECES,
    RANGE,
    SET,
    UNKNOWN,
    Expression,
    Extent,
    Local,
    Type,
)


def needs_name(tree: Tree) -> str:
    if (name := tree.bound_name()) is None:
        fix = f"Give each member a name first: `x in {tree.text}`."
        if tree.text in ("player", "players"):
            fix = "Give each a name first, as in `p in players with highest p.points`."
        raise spec_error("unnamed-choice", f"The members of `{tree.text}` have no name.", tree.place, fix)
    return name


def member_of(things: Expression, tree: Tree) -> Local:
    """The `x` of `x in things`."""
    name = needs_name(tree)
    return Local(
        name, Type(things.type.kind), Extent(next(each for each in tree.walk() if each.kind == "name"))
    )


def select(scope: Scope, tree: Tree, narrows: bool = False) -> Expression:
    """The collection that `x in things where ... with highest ...` describes. The name may be left out."""
    if tree.kind != "select":
        if not tree.bound_name():
            return scope.read(tree, to.several)
        things = scope.read(tree.parts[2], to.several)
        return _narrowed(scope, things, tree) if narrows else things
    head, where, *extreme = tree.parts
    name, at = needs_name(head), Extent(tree)
    things = select(scope, head, narrows and not any(name in part.names() for part in tree.parts[1:]))
    if where:
        _not_just_me(name, things, where)
        local = member_of(things, head)
        things = e.Filter(things.type, at, local, things, scope.bind(local).read(where, to.flag))
    highest = True
    for end, measure in zip(extreme[::2], extreme[1::2], strict=True):  # each breaks the ties of the last
        _must_mention(name, measure)
        local, highest = member_of(things, head), end.text == "highest" if end else highest
        things = e.Best(things.type, at, local, things, scope.bind(local).read(measure, to.rank), highest)
    return things


def _narrowed(scope: Scope, things: Expression, tree: Tree) -> Expression:
    """`no Guard in my.hand` speaks of Guards; `no card in my.hand`, of anything there."""
    head, resolver, kind = tree.parts[0], scope.resolver, things.type.kind
    name, declared = head.text, resolver.names.get(head.text)
    rule = scope.written.define.get(name)
    unknown = not (declared or name in scope.names or name in resolver.labels or name == "me")
    generic = name == kind and (
        name in scope.names or not declared or declared.section not in ("cards", "define")
    )
    if unknown or generic or to.broken(things) or (rule and (rule.parameters or rule.path in scope.inside)):
        return things
    changes = name in scope.names or name == "me" or (declared is not None and declared.section in _CHANGING)
    if declared and declared.value is None and not rule:
        return things
    value = scope.value(head)
    named = to.of_kind(scope, value, kind)
    if named and not changes:
        return e.Sift(things.type, Extent(tree), things, to.things(scope, named), True)
    if value.type.shape == PIECES and kind in ("space", "number"):
        fix = f"For pieces, write `{name} on {tree.parts[2].text}`."
    elif (named and value.type.kind == kind) or (value.type.kind, kind, changes) == ("word", "card", False):
        test = f"x is {name}" if named else f"x.ATTRIBUTE is {name}"
        fix = f"Write `x in {tree.parts[2].text} where {test}`; or, for any member, use a new name."
    else:
        return things
    message = f"`{name}` already has a meaning, so this could speak of it or of any member."
    raise spec_error("unclear-name", message, head.place, fix)


_CHANGING = ("counters", "markers", "dice", "zones", "tracks")


def _must_mention(name: str, tree: Tree) -> None:
    """`p in players with highest my.coins` would be all of them."""
    if name not in tree.names():
        message = f"`{tree.text}` does not mention `{name}`, so it is the same for every one."
        raise spec_error("not-mentioned", message, tree.place, f"Say whose, as in `{name}.something`.")


def _not_just_me(name: str, things: Expression, tree: Tree) -> None:
    if things.type.kind == "player" and tree.names() & {"me", "my"}:
        _must_mention(name, tree)


def emptiness(scope: Scope, value: Expression, at: Extent) -> Expression:
    if value.type.shape == PIECES:
        value = e.PieceSpaces(Type("space", SET), value.at, value)
    return e.IsEmpty(FLAG, at, value if value.type.shape == MAYBE else to.unordered(to.things(scope, value)))


def _pick_one(scope: Scope, tree: Tree) -> Expression:
    article, selection, at = tree.parts[0].text, tree.parts[1], Extent(tree)
    if article not in ("some", "no"):
        things = select(scope, selection, narrows=True)
        if article == "the":
            return e.Only(Type(things.type.kind), at, things)
        return e.End(Type(things.type.kind, MAYBE), at, things, article == "last")
    if selection.kind in ("and_", "or_") and selection.end == tree.end:
        first = next(part for part in selection.walk() if part.kind not in ("and_", "or_"))
        message = f"`{article}` takes in the rest of the sentence, `{selection.kind[:-1]}` and all."
        fix = f"Put brackets round its part: `({article} {first.text})`."
        raise spec_error("unclear-name", message, tree.place, fix)
    value = (
        select(scope, selection, narrows=True)
        if selection.bound_name()
        else board.whereabouts(scope, selection)
    )
    if value.type == FLAG:
        none: Expression = e.Not(FLAG, at, value)
    elif value.type == NUMBER:
        none = e.Equal(FLAG, at, value, e.Constant(NUMBER, at, 0))
    else:
        none = emptiness(scope, value, at)
    return none if article == "no" else e.Not(FLAG, at, none)


def _all(scope: Scope, tree: Tree) -> Expression:
    head, clause = tree.parts
    name, things, at = needs_name(head), select(scope, head), Extent(tree)
    _not_just_me(name, things, clause)
    local = member_of(things, head)
    fails = e.Not(FLAG, Extent(clause), scope.bind(local).read(clause, to.flag))
    return e.IsEmpty(FLAG, at, e.Filter(things.type, at, local, things, fails))


def gather(scope: Scope, contents: Tree, at: Extent) -> Expression:
    """The collection of `a, b, c`, or of `a for x in things`."""
    if contents.kind == "each":
        things = select(scope, contents.parts[1])
        local = member_of(things, contents.parts[1])
        item = scope.bind(local).read(contents.parts[0], to.plain)
        item = item if to.is_single(item) else to.things(scope, item)
        return e.Each(Type(item.type.kind, SET), at, local, things, item)
    kind, items = to.common_kind(scope, [scope.read(part, to.plain) for part in contents.parts])
    if kind in (ANY, UNKNOWN):
        return e.Constant(Type(ANY, SET), at, ()) if kind == ANY else invalid(contents)
    one_by_one = all(to.is_single(item) or item.type.shape == COPIES for item in items)
    if one_by_one and kind == "card":
        found = to.names_of(items, at)
    else:
        found = e.Gather(
            Type(kind, LIST if one_by_one and kind in ("number", "word") else ORDERED), at, (*items,)
        )
    scope.resolver.listed.add(found)
    return found


def count(scope: Scope, tree: Tree) -> Expression:
    contents, at = tree.parts[1], Extent(tree)
    if contents.kind == "each" or len(contents.parts) > 1:
        value = gather(scope, contents, at)
    else:
        part = contents.parts[0]
        if kinds := board.each_kind(scope, part):
            return e.Combine(NUMBER, at, "sum", tuple(e.PieceCount(NUMBER, at, each) for each in kinds))
        value = select(scope, part, narrows=True) if part.bound_name() else scope.value(part)
    if value.type.shape == PIECES:
        return e.PieceCount(NUMBER, at, value)
    if value.type in (NUMBER, FLAG):
        raise to.wrong_type(value, "a collection", "Leave out `count`, or write `count(x in ... where ...)`.")
    return e.Count(NUMBER, at, value if value.type.shape == RANGE else to.unordered(to.things(scope, value)))


def total(scope: Scope, tree: Tree) -> Expression:
    """`sum`, `highest` or `lowest`: of several numbers, of a collection, or of one number for each member."""
    function, contents, at = tree.parts[0].text, tree.parts[1], Extent(tree)
    if contents.kind != "each" and len(contents.parts) == 1 and contents.parts[0].kind == "collection":
        inner = contents.parts[0].parts[0]  # in brackets, equal numbers would count once
        contents = inner if inner.kind == "each" else contents
    if contents.kind != "each" and len(contents.parts) > 1:
        return e.Combine(NUMBER, at, function, tuple(scope.read(part, to.number) for part in contents.parts))
    selection = contents.parts[-1]
    things = select(scope, selection)
    if contents.kind == "each":
        local = member_of(things, selection)
        _not_just_me(local.name, things, contents.parts[0])
        item = scope.bind(local).read(contents.parts[0], to.number)
        return e.Total(NUMBER, at, function, local, things, item)
    if not (numbers := to.of_kind(scope, things, "number")):
        raise to.wrong_type(things, "a collection of numbers", f"Write `{function}(x.value for x in ...)`.")
    local = Local("", NUMBER, at)
    return e.Total(NUMBER, at, function, local, numbers, e.Read(NUMBER, at, local))


READERS: dict[str, Reader] = {
    "select": select,
    "pick_one": _pick_one,
    "all_": _all,
    "collection": lambda scope, tree: gather(scope, tree.parts[0], Extent(tree)),
}
