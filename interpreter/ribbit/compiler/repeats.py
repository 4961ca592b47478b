"""Things that are alike: repeats in a list, such as three dice, and copies of a card."""

from __future__ import annotations

from collections import Counter

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.compiler.scope import Scope
from ribbit.compiler.values import Plain


def items_of(values: list[Plain]) -> tuple[Expr, ...]:
    """What a written list must remember, if anything. A collection in it merges with the rest."""
    items = tuple(value.expr for value in values)
    if any(value.expr.is_set or value.kind not in ("number", "word") for value in values):
        return ()
    differ = all(item.is_const for item in items) and len({item.value for item in items}) == len(items)
    return () if differ or len(items) < 2 else items


def times(things: Plain, member: Expr) -> Expr:
    """How often a member was listed."""
    if not things.items:
        return build.ONE
    fixed = Counter(item.value for item in things.items if item.is_const)
    counts = [build.equal(item, member) for item in things.items if not item.is_const]
    counts.append(build.look_up([fixed[value] for value in range(member.high + 1)], member))
    return build.narrow(build.combine(build.add, counts, build.ZERO), 1, len(things.items))


def size(scope: Scope, things: Plain) -> Expr:
    if not things.items:
        return build.count(things.expr)
    among = scope.code.keep(things.expr, things.kind)
    present = (build.has(among, scope.code.keep(item, things.kind)) for item in things.items)
    return build.combine(build.add, present, build.ZERO)


def copies(scope: Scope, thing: Plain) -> Expr | None:
    """The set of cards that cannot be told from this one, itself included; None if no card has copies."""
    cards = scope.things.cards
    if thing.kind != "card" or len(set(cards)) == len(cards):
        return None
    alike = dict.fromkeys(cards, 0)
    for index, card in enumerate(cards):
        alike[card] |= 1 << index
    return build.look_up([0, *(alike[card] for card in cards)], build.add(thing.expr, build.ONE), True)
