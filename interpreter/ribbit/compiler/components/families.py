"""Which member of a family is meant. A key is known by its place among the family's keys."""

from __future__ import annotations

from collections.abc import Sequence

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr
from ribbit.compiler.scope import Scope
from ribbit.compiler.storage import number_of, set_of
from ribbit.compiler.values import Members, Single, all_of, fits_a_set, union_of, where
from ribbit.typed.components import Axis, Family
from ribbit.typed.expressions import Expression

_OUTSIDE = "There is no `{name}` for {{}}."


def key_of(scope: Scope, family: Family, nodes: Sequence[Expression]) -> Expr:
    """One key; or the set of them, if any node is a set."""
    along = [_along(scope, family, axis, node) for axis, node in zip(family.axes, nodes, strict=True)]
    if len(along) == 1:
        return along[0]
    if not any(each.is_set for each in along):
        key = build.ZERO
        for axis, each in zip(family.axes, along, strict=True):
            key = build.add(build.mul(key, build.number(len(axis.values))), each)
        return key
    keys = all_of(len(family.keys))
    for index, (axis, each) in enumerate(zip(family.axes, along, strict=True)):
        masks = [
            set_of(at for at, key in enumerate(family.keys) if key[index] == value) for value in axis.values
        ]
        if each.is_set:
            each = scope.code.keep(each)
            parts = [
                build.cond(build.has(each, build.number(at)), build.fixed_set(mask), build.EMPTY)
                for at, mask in enumerate(masks)
            ]
            keys = build.inter(keys, union_of(parts))
        else:
            keys = build.inter(keys, build.look_up(masks, each, True))
    return keys


def _along(scope: Scope, family: Family, axis: Axis, node: Expression) -> Expr:
    value, numbers = scope.value(node), [number_of(each) for each in axis.values]
    assert isinstance(value, Single | Members)
    expr, message = value.expr, _OUTSIDE.format(name=family.name)
    if numbers == list(range(len(numbers))) and expr.low >= 0 and expr.high < len(numbers):
        return expr
    expr = scope.code.keep(expr, axis.kind)
    if expr.is_set:
        outside = build.minus(expr, build.fixed_set(set_of(each for each in numbers if fits_a_set(each))))
        scope.fault(build.any_(outside), "range", node, message, (axis.kind, outside))
        return where([build.has(expr, build.number(number)) for number in numbers])
    low, high = max(expr.low, min(numbers) - 1), min(expr.high, max(numbers) + 1)
    if high - low <= 4 * len(numbers) + 64:
        places = {number: at for at, number in enumerate(numbers)}
        near = build.least(build.greatest(expr, build.number(low)), build.number(max(low, high)))
        table = [places.get(number, NOTHING) for number in range(low, max(low, high) + 1)]
        at = build.look_up(table, build.sub(near, build.number(low)))
    else:
        at = build.first(where([build.equal(expr, build.number(number)) for number in numbers]))
    at = scope.code.keep(at) if at.low < 0 else at
    scope.fault(build.is_nothing(at), "range", node, message, (axis.kind, expr))
    return build.narrow(at, 0, len(numbers) - 1)


def _parts(family: Family, axis: int) -> list[int]:
    return [number_of(key[axis]) if key else NOTHING for key in family.keys]


def part_of(family: Family, key: Expr, axis: int = 0) -> Expr:
    """A key's value along one axis, such as its owner; or the set of those of some keys."""
    parts = _parts(family, axis)
    if not key.is_set:
        return build.look_up(parts, key)
    if parts == list(range(len(parts))):
        return key
    each = [
        build.cond(build.has(key, build.number(at)), build.single(build.number(part)), build.EMPTY)
        for at, part in enumerate(parts)
    ]
    return union_of(each)


def keys_of(family: Family, player: Expr) -> Expr:
    """The set of one player's keys."""
    owners = _parts(family, 0)
    masks = [
        set_of(at for at, owner in enumerate(owners) if owner == each) for each in range(player.high + 1)
    ]
    return build.look_up(masks, player, True)
