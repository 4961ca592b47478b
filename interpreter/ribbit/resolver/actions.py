"""Actions: their choices and conditions, and the steps that ask for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ribbit import limits
from ribbit.errors import Diagnostic, Place, SpecError, spec_error
from ribbit.resolver import conversions as to
from ribbit.resolver import names
from ribbit.resolver.scope import Doer, Reader, Scope, invalid
from ribbit.resolver.selections import member_of, select
from ribbit.resolver.steps import groups, in_play, message
from ribbit.syntax import rules as written
from ribbit.syntax.tree import ABSENT, Tree
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.components import One, Value
from ribbit.typed.expressions import (
    ANY,
    FLAG,
    LIST,
    MAYBE,
    NUMBER,
    ONE,
    Expression,
    Extent,
    Local,
    Type,
)
from ribbit.typed.rules import Action, Choice, Condition


def _ask(scope: Scope, tree: Tree) -> s.Step:
    who, *offered = tree.parts
    at, player = in_play(scope, tree), scope.read(who, to.player)
    actions = offer(scope, [(name.text, name.place) for name in offered], tree.place)
    return s.Ask(at, player, actions, Local("answer", Type("action"), at))


def _find_action(scope: Scope, name: str, place: Place) -> written.Action:
    actions = scope.written.actions
    if name not in actions:
        raise names.unknown(scope, "No action is", name, place, actions, "Declare it under `actions`.")
    return actions[name]


def offer(scope: Scope, offered: list[tuple[str, Place]], place: Place) -> tuple[str, ...]:
    """The actions that a phase or an `ask` offers."""
    for name, named_at in offered:
        with scope.resolver.collecting():
            action = _action(scope, _find_action(scope, name, named_at), place)
            scope.resolver.actions.setdefault(name, action)
    return tuple(dict.fromkeys(name for name, _ in offered if name in scope.written.actions))


def _can(scope: Scope, tree: Tree) -> Expression:
    action = _find_action(scope, tree.parts[0].text, tree.parts[0].place)
    scope.whose(tree)
    _moves(scope, action, tree.place)
    return e.Can(FLAG, Extent(tree), action.name)


def _afterwards(scope: Scope, tree: Tree) -> Expression:
    if scope.move is None:
        message = "`afterwards` speaks of the position after a move, and there is no move here."
        raise spec_error(
            "not-here", message, tree.place, "Write it in an action's `require`, not in a definition."
        )
    return s.Afterwards(
        FLAG, Extent(tree), scope.move(), replace(scope, move=None).read(tree.parts[1], to.flag)
    )


class _Moves(NamedTuple):
    """What makes an action's legal moves, but for its conditions that hold only `if possible`."""

    choices: tuple[Choice, ...]
    conditions: tuple[Condition, ...]
    names: Mapping[str, Local | Expression]


def _action(scope: Scope, action: written.Action, place: Place) -> Action:
    choices, conditions, chosen = _moves(scope, action, place)

    def soft(scope: Scope) -> tuple[Condition, ...]:
        scope = replace(scope, me=True, names=chosen)
        return tuple(
            _condition(scope, action, rule, choices, len(choices)) for rule in action.conditions if rule.soft
        )

    def make(scope: Scope) -> Action:
        last = soft(scope)
        do = groups(replace(scope, me=True, names=chosen), action.do)
        thing = next(each for each in scope.components.things["action"] if each.name == action.name)
        return Action(
            action.name, action.path, action.place, thing, choices, conditions + last, do, action.secret
        )

    return scope.once(action.path, place, scope.turn, make)


def _moves(scope: Scope, action: written.Action, place: Place) -> _Moves:
    def make(scope: Scope) -> _Moves:
        scope = replace(scope, rule=action.path, me=True, supposing=False)
        choices: list[Choice] = []
        conditions: list[Condition] = []
        for choosing in action.choices:
            if choices and choices[-1].set and choices[-1].optional:
                message = f"`{choices[-1].set}` has no fixed size, so no choice can follow it in a move."
                scope.resolver.problems[
                    Diagnostic("unclear-choice", message, choosing.tree.place, "Make it the last choice.")
                ] = None
            test, value = None, invalid(choosing.tree)
            with scope.resolver.collecting():
                value, test = (_choose_a_set if choosing.several else _choose_one)(scope, choosing, choices)
            named = value.local if isinstance(value, e.Read) else value
            scope = replace(scope, names={**scope.names, choosing.name: named})
            if test:
                path, at = f"{action.path}.choose", choosing.tree.place
                conditions.append(Condition(choosing.name, path, at, test, None, len(choices), frozenset()))
        after = 0
        for rule in action.conditions:
            if not rule.soft:
                conditions.append(_condition(scope, action, rule, (*choices,), after))
                after = conditions[-1].after
        return _Moves(tuple(choices), tuple(sorted(conditions, key=lambda each: each.after)), scope.names)

    return scope.once(f"{action.path}.require", place, None, make)


def _condition(
    scope: Scope, action: written.Action, rule: written.Condition, choices: tuple[Choice, ...], after: int
) -> Condition:
    supposed = replace(scope, supposing=True)
    scope = replace(scope, rule=rule.path, move=lambda: groups(supposed, action.do))
    test = scope.read(rule.tree, to.flag)
    read = _read_by(test)
    after = max([after, *(n for n, choice in enumerate(choices, 1) if choice.local in read)])
    optional = (each.local for each in choices if each.optional and not each.set and each.local in read)
    needs = frozenset(local for local in optional if _needs(scope, test, local))
    refusal = message(scope, rule.refusal) if rule.refusal else None
    return Condition(rule.name, rule.path, rule.place, test, refusal, after, needs, rule.soft)


# ---- Choices. Each adds to those so far, and gives the value of its name and a test of it.


def _among(things: Expression) -> Expression:
    if things.type.kind == ANY:
        raise to.wrong_type(things, "something to choose from", "List the choices.")
    return things


def _choose_one(
    scope: Scope, choosing: written.Choosing, choices: list[Choice]
) -> tuple[Expression, Expression | None]:
    things, at = _among(select(scope, choosing.tree)), Extent(choosing.tree)
    local, needs = member_of(things, choosing.tree), frozenset[Local]()
    if choosing.optional:
        local = replace(local, type=Type(local.type.kind, MAYBE))
        needs = frozenset(each.local for each in choices if each.optional and not each.set) & _read_by(things)
    choices.append(Choice(local, to.unordered(things), choosing.optional, needs))
    value = e.Read(local.type, at, local)
    if not choosing.if_any:
        return value, None
    lacking = (
        e.IsEmpty(FLAG, at, e.Read(each.local.type, at, each.local))
        for each in choices
        if each.local in needs
    )
    return value, e.Or(
        FLAG, at, (e.Not(FLAG, at, e.IsEmpty(FLAG, at, value)), *lacking, e.IsEmpty(FLAG, at, things))
    )


def _choose_a_set(
    scope: Scope, choosing: written.Choosing, choices: list[Choice]
) -> tuple[Expression, Expression | None]:
    """Its members are chosen one by one, in sorted order, so that each set is one move."""
    tree, at = choosing.tree, Extent(choosing.tree)
    if tree.kind == "set_choice":
        amount, _, source, where = tree.parts
    else:
        inner = tree.parts[1]
        head, where = inner.parts if inner.kind == "select" else (inner, ABSENT)
        amount, source = ABSENT, head.parts[2]
    things = _among(scope.read(source, to.several))
    things = things if things.type.shape == LIST else to.as_set(scope, things)
    kind, (low, high) = things.type.kind, _sizes(scope, amount, at)
    if to.broken(things, low, high or low):
        raise SpecError
    fewest, most = (
        found if isinstance(found := each and to.known(scope, each), int) else None for each in (low, high)
    )
    bound = _most_members(scope, things)
    room = min(bound, limits.SET_CHOICE if most is None else most)
    if not 1 <= room <= min(limits.SET_CHOICE, limits.CHOICES - len(choices)):
        limit = (
            f"A chosen set has 1 to {limits.SET_CHOICE} members, and a move {limits.CHOICES} parts at most."
        )
        raise spec_error("too-large", limit, tree.place, "Choose fewer at a time.")
    first = things
    if most is None and bound > room:
        size = e.Count(NUMBER, at, things)
        fits = e.Compare(
            FLAG, at, "<=", e.Combine(NUMBER, at, "lowest", (size, high or size)), _number(room, at)
        )
        fault = f"`{choosing.name}` could have more than {room} members. Choose `up to {room}` of them."
        first = e.Checked(things.type, at, fits, things, "too-many", fault)
    members: list[Expression] = []
    for index in range(1, room + 1):
        optional = index > (fewest or 0)
        local = Local(choosing.name, Type(kind, MAYBE if optional else ONE), at)
        needs = frozenset([choices[-1].local] if members and choices[-1].optional else ())
        among = _later(scope, things, members) if members else first
        if high and most is None:
            wanted = e.Compare(FLAG, at, "<=", _number(index, at), high)
            among = e.Conditional(among.type, at, wanted, among, e.Constant(among.type, at, ()))
        choices.append(Choice(local, among, optional, needs, choosing.name))
        members.append(e.Read(local.type, at, local))
    value = e.Gather(things.type, at, tuple(members))
    tests: list[Expression] = []
    if fewest is None or fewest > room:
        tests.append(e.Compare(FLAG, at, ">=", e.Count(NUMBER, at, value), low))
    if where:
        tests.append(replace(scope, names={**scope.names, choosing.name: value}).read(where, to.flag))
    return value, e.And(FLAG, at, (*tests,)) if len(tests) > 1 else tests[0] if tests else None


def _number(number: int, at: Extent) -> Expression:
    return e.Constant(NUMBER, at, number)


def _sizes(scope: Scope, amount: Tree, at: Extent) -> tuple[Expression, Expression | None]:
    if not amount:
        return _number(1, at), None
    if amount.kind == "up_to":
        return _number(0, at), scope.read(amount.parts[0], to.number)
    if amount.kind == "span":
        return scope.read(amount.parts[0], to.number), scope.read(amount.parts[1], to.number)
    if amount.text in ("any", "several", "all") and amount.text not in scope.resolver.names:
        fix = "Write `some` for one or more, or `up to 5`, which may be none."
        raise spec_error("unknown-name", f"`{amount.text}` is no number.", amount.place, fix)
    return (exactly := scope.read(amount, to.number)), exactly


def _most_members(scope: Scope, things: Expression) -> int:
    if isinstance(things, e.Filter | e.Best | e.Sift):
        return _most_members(scope, things.things)
    if isinstance(things, e.Gather) and all(map(to.is_single, things.items)):
        return len(things.items)
    if isinstance(fixed := to.known(scope, things), tuple):
        return len(fixed)
    every = scope.components.things.get(things.type.kind)
    return limits.THINGS if every is None or things.type.shape == LIST else len(every)


def _later(scope: Scope, things: Expression, members: list[Expression]) -> Expression:
    """What can follow these members: a later thing, or in a list a repeat that is still left."""
    at, kind = things.at, things.type.kind
    local = Local("", Type(kind), at)
    each, last = e.Read(local.type, at, local), to.something(scope, members[-1])
    order: dict[One, Value] = {thing: thing.order for thing in scope.components.things.get(kind, ())}
    order |= {False: 0, True: 1} if kind == "flag" else {}
    one, other = (
        side if kind == "number" else e.Lookup(NUMBER, at, side, order, -1) for side in (each, last)
    )
    test: Expression = e.Compare(FLAG, at, ">", one, other)
    if things.type.shape == LIST:
        given, taken = (
            e.Count(NUMBER, at, e.Sift(things.type, at, among, e.Gather(things.type, at, (each,)), True))
            for among in (things, e.Gather(things.type, at, tuple(members)))
        )
        again = e.And(FLAG, at, (e.Equal(FLAG, at, each, last), e.Compare(FLAG, at, ">", given, taken)))
        test = e.Or(FLAG, at, (test, again))
    return e.Filter(things.type, at, local, things, test)


# ---- Choices that are left out


def _read_by(value: Expression) -> set[Local]:
    return {part.local for part in value.walk() if isinstance(part, e.Read)}


def _needs(scope: Scope, test: Expression, local: Local) -> bool:
    """Whether a condition has no meaning once this choice is left out."""
    mentions = set(_mentions(scope, test, local, "plainly"))
    return "asks" not in mentions and "plainly" in mentions


def _mentions(scope: Scope, node: e.Node, local: Local, way: str) -> Iterator[str]:
    """Each mention asks whether the choice was made, lists it among others, or uses it plainly."""
    if isinstance(node, e.Read) and node.local is local:
        yield way
    elif isinstance(node, e.Use):
        for parameter, argument in zip(node.definition.parameters, node.arguments, strict=True):
            if isinstance(argument, e.Read) and argument.local is local:
                yield from _mentions(scope, node.definition.body, parameter, way)
            else:
                yield from _mentions(scope, argument, local, "plainly")
        return
    for part in [node.value] if isinstance(node, s.Afterwards) else node.parts():
        if node in scope.resolver.listed:
            inner = "lists"
        elif isinstance(node, e.Gather) and len(node.items) == 1:
            inner = way
        else:
            asks = (
                isinstance(node, e.IsEmpty | e.Count)
                or (isinstance(node, e.Otherwise) and part is node.value)
                or (isinstance(node, e.Equal) and (to.is_nothing(node.left) or to.is_nothing(node.right)))
            )
            inner = "asks" if asks else "plainly"
        yield from _mentions(scope, part, local, inner)


READERS: dict[str, Reader] = {"can": _can, "afterwards": _afterwards}
DOERS: dict[str, Doer] = {"ask": _ask}
