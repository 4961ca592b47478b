"""Collections: making them, asking about them, and going through them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import Expr, Var, members
from ribbit.automaton.statements import Assign, Fail, walk
from ribbit.compiler.expressions import JOINS, sized
from ribbit.compiler.scope import Scope, reads
from ribbit.compiler.storage import set_of
from ribbit.compiler.values import (
    ItemList,
    Members,
    Named,
    Run,
    Single,
    Span,
    Value,
    exactly,
    fits_a_set,
    union_of,
    where,
)
from ribbit.typed import expressions as typed
from ribbit.typed.expressions import Expression

Things = Members | ItemList

_FEW = 8  # so few items are written out one by one, without a loop


def things_of(scope: Scope, node: Expression) -> Things:
    value = scope.value(node)
    return value if isinstance(value, ItemList) else as_members(scope, value, node)


def places(things: Things) -> Expr:
    """The set that a loop goes through: a list's positions, or the members themselves."""
    return things.present if isinstance(things, ItemList) else things.expr


def with_places(things: Things, left: Expr) -> Things:
    return replace(things, present=left) if isinstance(things, ItemList) else replace(things, expr=left)


def place_kind(things: Things, kind: str) -> str:
    return "number" if isinstance(things, ItemList) else kind


def member_at(scope: Scope, things: Things, place: Expr, kind: str) -> Single:
    if isinstance(things, ItemList):
        return exactly(scope.code.keep(things.at(place), kind), kind)
    return Single(place)


# ---- From one shape to another


def _small(scope: Scope, number: Expr, node: Expression) -> Expr:
    message = f"A collection holds only the numbers 0 to {limits.THINGS - 1}, not {{}}."
    return scope.bounded(number, 0, limits.THINGS - 1, node, message)


def as_members(scope: Scope, value: Value, node: Expression) -> Members:
    """Any value that has members, without repeats but in its own order. `node` is what it is the value of."""
    code, kind = scope.code, node.type.kind
    match value:
        case Members():
            return value
        case Single():
            if value.expr.low < 0 or value.expr.high >= limits.THINGS:
                value = replace(value, expr=code.keep(value.expr, kind))
            if value.floor < 0 or value.expr.high >= limits.THINGS:
                with code.when(build.not_(value.absent)):
                    _small(scope, value.present, node)
            return Members(build.single(build.narrow(value.expr, -2, limits.THINGS - 1)), value.pile)
        case Span():
            low, high = code.keep(value.low), code.keep(value.high)
            with code.when(build.at_most(low, high)):
                _small(scope, low, node)
                _small(scope, high, node)
            top = build.least(build.add(high, build.ONE), build.number(limits.THINGS))
            return Members(build.minus(build.below(top), build.below(build.least(low, top))))
        case Named():
            return joined([Members(name) for name in value.names])
    assert isinstance(value, ItemList), node.at.quote
    listing, fixed = value.changed(code.keep, kind), [item.value for item in value.items if item.is_const]
    if value.present.is_const and len(fixed) == len(value.items):
        listed = list(dict.fromkeys(fixed[at] for at in members(value.present.value)))
        if all(map(fits_a_set, listed)):
            found = build.fixed_set(set_of(listed))
            return Members(found, order=(Run(found, tuple(map(build.number, listed))),))
    parts = []
    for at, item in enumerate(listing.items):
        there = build.has(listing.present, build.number(at))
        with code.when(there):
            _small(scope, item, node)
        parts.append(
            Members(build.cond(there, build.single(build.narrow(item, 0, limits.THINGS - 1)), build.EMPTY))
        )
    return joined(parts)


def joined(parts: Sequence[Members]) -> Members:
    """The members of each in turn."""
    if len(parts) == 1:
        return parts[0]
    runs = tuple(run for part in parts for run in part.runs if run.members.high >= 0)
    ascending = all(run.members.is_const and not run.items for run in runs)
    if ascending:
        listed = [member for run in runs for member in members(run.members.value)]
        ascending = listed == sorted(listed)
    return Members(union_of([part.expr for part in parts]), order=() if ascending else runs)


def _distinct_runs(scope: Scope, things: Members, kind: str) -> list[Run]:
    """Each member is in just one."""
    left, runs = scope.code.keep(things.expr, kind), []
    for run in things.order:
        runs.append(Run(scope.code.keep(build.inter(run.members, left), kind), run.items))
        left = scope.code.keep(build.minus(left, runs[-1].members), kind)
    return runs or [Run(left)]


def _run_as_listing(scope: Scope, run: Run, kind: str) -> ItemList:
    if not run.items:
        return ItemList(tuple(map(build.number, range(run.members.high + 1))), run.members)
    items = tuple(scope.code.keep(item, kind) for item in run.items)
    return ItemList(items, where([build.has(run.members, item) for item in items]))


def as_listing(scope: Scope, value: Value, node: Expression) -> ItemList:
    kind = node.type.kind
    if isinstance(value, ItemList):
        return value
    if isinstance(value, Single):
        value = value.changed(scope.code.keep, kind)
        item = build.cond(value.absent, build.number(value.floor), value.present)
        return ItemList((item,), where([build.not_(value.absent)]))
    runs = _distinct_runs(scope, as_members(scope, value, node), kind)
    return _chained(scope, [_run_as_listing(scope, run, kind) for run in runs])


def _chained(scope: Scope, parts: Sequence[ItemList]) -> ItemList:
    code, items, present = scope.code, list[Expr](), []
    for part in parts:
        if not items or part.present.is_const:
            present.append(build.fixed_set(part.present.value << len(items)) if items else part.present)
        elif len(part.items) <= _FEW:
            there = code.keep(part.present)
            present.append(
                where([build.has(there, build.number(at)) for at in range(there.high + 1)], len(items))
            )
        else:
            moved = code.variable(build.EMPTY, 0, part.present.high + len(items))
            with code.each(part.present, "number") as at:
                code.include(moved, build.single(build.add(at, build.number(len(items)))))
            present.append(build.read(moved))
        items += part.items
    code.grow(len(items))
    return ItemList(tuple(items), union_of(present))


@reads(typed.Gather)
def _gather(scope: Scope, node: typed.Gather) -> Value:
    if node.type.shape == typed.LIST:
        return _chained(scope, [as_listing(scope, scope.value(item), item) for item in node.items])
    if node.type.shape == typed.NAMES:
        names = [scope.value(item) for item in node.items]
        return Named(
            tuple(
                name
                for part, item in zip(names, node.items, strict=True)
                for name in (part.names if isinstance(part, Named) else [as_members(scope, part, item).expr])
            )
        )
    parts = [as_members(scope, scope.value(item), item) for item in node.items]
    if node.type.shape == typed.ORDERED:
        return joined(parts)
    return Members(union_of([part.expr for part in parts]), parts[0].pile if len(parts) == 1 else None)


@reads(typed.Names)
def _names(scope: Scope, node: typed.Names) -> Value:
    return Named(tuple(as_members(scope, scope.value(item), item).expr for item in node.items))


def only(scope: Scope, among: Expr, kind: str, node: Expression, fault: str = "not-unique") -> Expr:
    if among.table and all(each.bit_count() == 1 for each in among.table.values):  # as `my.bar` is
        return build.look_up([each.bit_length() - 1 for each in among.table.values], among.args[0])
    among = scope.code.keep(among, kind)
    unclear = build.not_(build.equal(build.count(among), build.ONE))
    scope.fault(unclear, fault, node, f"{{it}} must be exactly one {kind}, but it is {{}}.", (kind, among))
    return build.narrow(build.first(among), 0, max(among.high, 0))


@reads(typed.Only)
def _only(scope: Scope, node: typed.Only) -> Value:
    things, kind = things_of(scope, node.things), node.type.kind
    fault = "winner" if scope.winning else "not-unique"
    if isinstance(things, Members):
        return Single(only(scope, things.expr, kind, node, fault), pile=things.pile)
    present = scope.code.keep(things.present)
    size = build.count(present)
    message = f"{{it}} must be exactly one {kind}, but there are {{}}."
    scope.fault(build.not_(build.equal(size, build.ONE)), fault, node, message, ("number", size))
    return exactly(things.at(scope.code.keep(build.first(present))), kind)


# ---- Copies of a card


def copies_of(scope: Scope, card: Expr, kind: str) -> Expr | None:
    """The set of cards that cannot be told from this one, itself included; None if it can have no copies."""
    cards = scope.storage.components.cards
    if kind != "card" or all(len(each.copies) == 1 for each in cards[max(card.low, 0) : card.high + 1]):
        return None
    return build.look_up([0, *(set_of(each.copies) for each in cards)], build.add(card, build.ONE), True)


def matched(scope: Scope, cards: Expr, others: Expr) -> Expr:
    """As many of `cards` as can be paired with `others`: each with itself, or else with one like it."""
    code, every = scope.code, scope.storage.components.cards
    copied = set_of(card.thing for card in every if len(card.copies) > 1)
    whole = (
        side.is_const and all(not set_of(every[card].copies) & ~side.value for card in members(side.value))
        for side in (cards, others)
    )
    if not copied or any(whole):
        return build.inter(cards, others)
    cards, others = code.keep(cards, "card"), code.keep(others, "card")
    found = code.variable(build.inter(cards, others), 0, cards.high, "card")
    with code.each(build.inter(build.minus(others, cards), build.fixed_set(copied)), "card") as other:
        alike = copies_of(scope, other, "card") or build.EMPTY
        spare = code.keep(build.first(build.inter(build.minus(cards, build.read(found)), alike)), "card")
        code.include(found, build.single(spare))
    return build.read(found)


@reads(typed.Representative)
def _representative(scope: Scope, node: typed.Representative) -> Value:
    cards, every = scope.code.keep(scope.set(node.cards), "card"), scope.storage.components.cards
    traits = list(node.attribute.values) if node.attribute else [card.copies for card in every]
    groups = dict.fromkeys(traits, 0)
    for card, trait in enumerate(traits):
        groups[trait] |= 1 << card
    first = scope.code.keep(build.first(cards), "card")
    agreeing = build.look_up([0, *map(groups.__getitem__, traits)], build.add(first, build.ONE), True)
    unclear = build.or_(build.is_empty(cards), build.any_(build.minus(cards, agreeing)))
    scope.fault(unclear, "not-unique", node, "{it} must be exactly one card, but it is {}.", ("card", cards))
    return Single(build.narrow(first, 0, max(cards.high, 0)))


# ---- Questions


@reads(typed.Count)
def _count(scope: Scope, node: typed.Count) -> Value:
    value = scope.value(node.things)
    if isinstance(value, Span):
        size = build.greatest(build.add(build.sub(value.high, value.low), build.ONE), build.ZERO)
        return Single(sized(scope, size, node))
    return Single(
        build.count(places(value if isinstance(value, ItemList) else as_members(scope, value, node)))
    )


@reads(typed.IsEmpty)
def _is_empty(scope: Scope, node: typed.IsEmpty) -> Value:
    value = scope.value(node.things)
    if isinstance(value, Single):
        return Single(value.absent)
    if isinstance(value, Span):
        return Single(build.less(value.high, value.low))
    return Single(
        build.is_empty(places(value if isinstance(value, ItemList) else as_members(scope, value, node)))
    )


def _holds(scope: Scope, things: Value, member: Single, kind: str) -> Expr:
    if isinstance(things, Members):
        if copies := copies_of(scope, member.expr, kind):
            return build.any_(build.inter(things.expr, copies))
        expr = member.expr
        return build.has(things.expr, scope.code.keep(expr, kind) if expr.low < 0 and expr.args else expr)
    member = member.changed(scope.code.keep, kind)
    if isinstance(things, Span):
        among = build.and_(build.at_most(things.low, member.expr), build.at_most(member.expr, things.high))
    else:
        assert isinstance(things, ItemList)
        same = where([build.equal(item, member.expr) for item in things.items])
        among = build.any_(build.inter(things.present, same))
    return build.and_(build.not_(member.absent), among)


@reads(typed.Contains)
def _contains(scope: Scope, node: typed.Contains) -> Value:
    things = scope.value(node.things)
    return Single(_holds(scope, things, scope.read(node.member, Single), node.member.type.kind))


@reads(typed.SameMembers)
def _same_members(scope: Scope, node: typed.SameMembers) -> Value:
    left, right = scope.set(node.left), scope.set(node.right)
    if node.left.type.kind != "card" or all(len(card.copies) == 1 for card in scope.storage.components.cards):
        return Single(build.equal(left, right))
    left, right = scope.code.keep(left, "card"), scope.code.keep(right, "card")
    as_many = build.equal(build.count(left), build.count(right))
    return Single(build.and_(as_many, build.equal(matched(scope, left, right), left)))


@reads(typed.AllCalled)
def _all_called(scope: Scope, node: typed.AllCalled) -> Value:
    cards = scope.code.keep(as_members(scope, scope.value(node.cards), node.cards).expr, "card")
    return Single(build.and_(build.any_(cards), build.is_empty(build.minus(cards, scope.set(node.name)))))


@reads(typed.End)
def _end(scope: Scope, node: typed.End) -> Value:
    return end_of(scope, things_of(scope, node.things), node.type.kind, node.last)


def end_of(scope: Scope, things: Things, kind: str, last: bool = False) -> Single:
    code, end = scope.code, build.last if last else build.first
    if isinstance(things, ItemList):
        at = code.keep(end(things.present))
        item = exactly(things.at(at), kind)
        return Single(build.cond(build.is_nothing(at), build.number(item.floor - 1), item.expr), item.floor)
    if not things.order:
        return Single(end(things.expr), pile=things.pile)
    found, runs = build.NONE, _distinct_runs(scope, things, kind)
    for run in runs if last else reversed(runs):
        own = end(run.members)
        if run.items:
            listing = _run_as_listing(scope, run, kind)
            own = build.narrow(listing.at(code.keep(end(listing.present))), 0, max(run.members.high, 0))
        found = code.keep(build.cond(build.any_(run.members), own, found), kind)
    return Single(found, pile=things.pile)


@reads(typed.Item)
def _item(scope: Scope, node: typed.Item) -> Value:
    code, listing = scope.code, as_listing(scope, scope.value(node.things), node.things)
    number, present = code.keep(scope.one(node.number)), code.keep(listing.present)
    inside = build.and_(build.less(build.ZERO, number), build.at_most(number, build.count(present)))
    if present.is_const:
        listing = ItemList(tuple(listing.items[at] for at in members(present.value)), present)
        at = build.sub(number, build.ONE)
    else:
        before, found = (
            code.variable(build.ZERO, 0, present.high + 1),
            code.variable(build.ZERO, 0, present.high),
        )
        with code.each(present, "number") as each:
            code.assign(before, build.add(build.read(before), build.ONE))
            with code.when(build.equal(build.read(before), number)):
                code.assign(found, each)
        at = build.read(found)
    item = exactly(listing.at(at)) if node.type.kind == "number" else Single(listing.at(at))
    if node.type.shape == typed.ONE:
        message = f"`{node.things.at.quote}` has no item {{}}."
        scope.fault(build.not_(inside), "range", node, message, ("number", number))
        return item
    return Single(build.cond(inside, item.expr, build.number(item.floor - 1)), item.floor)


# ---- Going through the members


@contextmanager
def _each(scope: Scope, things: Things, kind: str) -> Iterator[tuple[Expr, Single]]:
    """Each place and its member, in no order that a rule could tell."""
    with scope.code.each(places(things), place_kind(things, kind)) as place:
        yield place, member_at(scope, things, place, kind)


@contextmanager
def _keeping(scope: Scope, things: Things, kind: str) -> Iterator[tuple[Var, Expr, Single]]:
    """As `_each`, with a set of places that begins empty."""
    found = scope.code.variable(build.EMPTY, 0, places(things).high, place_kind(things, kind))
    with _each(scope, things, kind) as (place, member):
        yield found, place, member


@reads(typed.Sift)
def _sift(scope: Scope, node: typed.Sift) -> Value:
    code, kind = scope.code, node.type.kind
    things, others = things_of(scope, node.things), scope.value(node.others)
    if isinstance(others, Single | Named):
        others = as_members(scope, others, node.others)
    if isinstance(things, Members) and isinstance(others, Members):
        if kind == "card" and node.others.type.shape not in (typed.COPIES, typed.KIND):
            both = matched(scope, things.expr, others.expr)
            if both.var or node.keeps:
                return replace(things, expr=both if node.keeps else build.minus(things.expr, both))
        return replace(things, expr=(build.inter if node.keeps else build.minus)(things.expr, others.expr))
    others = others.changed(code.keep, kind)
    with _keeping(scope, things, kind) as (found, place, member):
        among = _holds(scope, others, member, kind)
        with code.when(among if node.keeps else build.not_(among)):
            code.include(found, build.single(place))
    return with_places(things, build.read(found))


@reads(typed.Filter)
def _filter(scope: Scope, node: typed.Filter) -> Value:
    code, things = scope.code, things_of(scope, node.things)
    with _keeping(scope, things, node.type.kind) as (found, place, member), ExitStack() as inside:
        inner, test = scope.bind(node.local, member), build.TRUE
        for clause in node.test.clauses if isinstance(node.test, typed.And) else [node.test]:
            with code.aside() as work:
                holds = inner.one(clause)
            if work:  # which is done only if the clauses before hold
                inside.enter_context(code.when(test))
                code.emit(*work)
            test = holds if work else build.and_(test, holds)
        with code.when(test):
            code.include(found, build.single(place))
    return with_places(things, build.read(found))


def best(scope: Scope, things: Things, kind: str, key: Callable[[Single], Expr], highest: bool) -> Expr:
    """The places of the members with the highest key, or the lowest."""
    code, record = scope.code, Var(0, 0)
    among = code.keep(places(things), place_kind(things, kind))
    with code.aside() as search, _keeping(scope, with_places(things, among), kind) as (found, place, member):
        value = code.copy(key(member))
        record.low, record.high = value.low, value.high
        so_far = build.read(record)
        with code.when(build.less(so_far, value) if highest else build.less(value, so_far)):
            code.assign(found, build.EMPTY)
            code.assign(record, value)
        with code.when(build.equal(value, so_far)):
            code.include(found, build.single(place))
    code.assign(record, build.number(record.low if highest else record.high))
    can_fail = any(isinstance(each, Fail) for each in walk(search))  # but is not worked out for one alone
    several = build.less(build.ONE, build.count(among)) if can_fail else build.TRUE
    code.branch(several, search, [Assign(found, among)])
    return build.read(found)


@reads(typed.Best)
def _best(scope: Scope, node: typed.Best) -> Value:
    things = things_of(scope, node.things)

    def key(member: Single) -> Expr:
        return scope.bind(node.local, member).one(node.key)

    return with_places(things, best(scope, things, node.type.kind, key, node.highest))


def lowest_first(scope: Scope, things: Things, kind: str, keys: Sequence[Callable[[Single], Expr]]) -> Things:
    """Those that tie for the lowest keys. No key is worked out once there is only one."""
    if not keys:
        return things
    code = scope.code
    tied = code.variable(places(things), 0, places(things).high, place_kind(things, kind))
    things = with_places(things, build.read(tied))
    for key in keys:
        with code.when(build.less(build.ONE, build.count(build.read(tied)))):
            code.assign(tied, best(scope, things, kind, key, False))
    return things


@reads(typed.Each)
def _each_of(scope: Scope, node: typed.Each) -> Value:
    code, things = scope.code, things_of(scope, node.things)
    with code.aside() as loop, _each(scope, things, node.things.type.kind) as (_, member):
        found = as_members(scope, scope.bind(node.local, member).value(node.item), node.item).expr
        result = Var(0, found.high, True, node.type.kind)
        code.include(result, found)
    code.assign(result, build.EMPTY)
    code.emit(*loop)
    return Members(build.read(result))


@reads(typed.Total)
def _total(scope: Scope, node: typed.Total) -> Value:
    code, kind, join = scope.code, node.things.type.kind, JOINS[node.function]
    things = things_of(scope, node.things)
    among = code.keep(places(things), place_kind(things, kind))
    if node.function != "sum":
        message = f"{{it}} has no numbers to take the {node.function} of."
        scope.fault(build.is_empty(among), "empty", node, message)
    with code.aside() as loop, _each(scope, with_places(things, among), kind) as (_, member):
        value = scope.bind(node.local, member).one(node.item)
        size = build.count(among).high
        result = Var(min(value.low, 0) * size, max(value.high, 0) * size)
        if node.function != "sum":
            result = Var(value.low, value.high)
        code.assign(result, join(build.read(result), value))
    code.assign(result, build.number({"sum": 0, "highest": result.low, "lowest": result.high}[node.function]))
    code.emit(*loop)
    total = build.read(result)
    if max(-total.low, total.high) <= limits.NUMBER:
        return exactly(total)
    return exactly(code.copy(sized(scope, total, node)))  # so that what may go into a slot fits one


@contextmanager
def each_distinct(scope: Scope, things: Things, node: Expression) -> Iterator[tuple[Expr, Expr]]:
    """Each member, ascending, and how many there are like it: copies and repeats make one move."""
    code, kind = scope.code, node.type.kind
    if isinstance(things, ItemList):
        things = things.changed(code.keep, kind)
    among = code.keep(as_members(scope, things, node).expr, kind)
    with code.each(among, kind) as each:
        if isinstance(things, ItemList):
            same = build.inter(things.present, where([build.equal(item, each) for item in things.items]))
            yield each, build.narrow(build.count(same), 1, max(len(things.items), 1))
        elif copies := copies_of(scope, each, kind):
            alike = code.keep(build.inter(among, copies), "card")
            with code.when(build.equal(build.first(alike), each)):
                yield each, build.narrow(build.count(alike), 1, scope.storage.size("card"))
        else:
            yield each, build.ONE


@contextmanager
def in_order(scope: Scope, things: Things, kind: str) -> Iterator[Expr]:
    """Each member in the collection's own order. It must be kept, as the body may change the state."""
    code = scope.code
    if isinstance(things, ItemList) or not things.order:
        with _each(scope, things, kind) as (_, member):
            yield member.expr
        return
    left = code.variable(things.expr, 0, things.expr.high, kind)
    with code.loop():
        code.leave_if(build.is_empty(build.read(left)))
        yield take_first(scope, with_places(things, build.read(left)), kind, left).expr


def take_first(scope: Scope, things: Things, kind: str, left: Var) -> Single:
    """The first of some things, which are not empty. Its place is taken out of `left`."""
    code = scope.code
    place = build.first(things.present) if isinstance(things, ItemList) else end_of(scope, things, kind).expr
    place = code.copy(build.narrow(place, 0, max(left.high, 0)), left.kind)
    code.assign(left, build.minus(build.read(left), build.single(place)))
    return member_at(scope, things, place, kind)
