"""How far a condition is from being true, as a number that steering can bring down to 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ribbit.automaton.machine import Routine
from ribbit.automaton.statements import Return
from ribbit.typed import expressions as e
from ribbit.typed.components import Components, One, Value
from ribbit.typed.expressions import NUMBER, Expression, Extent

FAR = 100_000  # no distance is greater
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def is_never_true(routine: Routine) -> bool:
    """The compiler has worked the condition out to be false in any state."""
    match routine.body:
        case [Return(value)]:
            return value.is_const and not value.value
    return False


def number(value: int, at: Extent) -> Expression:
    return e.Constant(NUMBER, at, int(value))


def combined(function: str, numbers: Sequence[Expression]) -> Expression:
    return e.Combine(NUMBER, numbers[0].at, function, tuple(numbers))


def distance(components: Components, node: Expression, wanted: bool = True) -> Expression:
    """0 where the condition is as `wanted`."""
    return combined("lowest", [_distance(components, node, wanted), number(FAR, node.at)])


def _distance(components: Components, node: Expression, wanted: bool) -> Expression:
    match node:
        case e.Use(definition=rule):
            body = distance(components, rule.body, wanted)
            return replace(node, type=NUMBER, definition=replace(rule, body=body))
        case e.Not():
            return _distance(components, node.value, not wanted)
        case e.And() | e.Or():
            each = [distance(components, clause, wanted) for clause in node.clauses]
            return combined("sum" if isinstance(node, e.And) == wanted else "lowest", each)
        case e.IsEmpty(things=e.Filter() as found):
            return _over_members(components, found, not wanted)
        case e.IsEmpty(things=e.PieceSpaces(pieces=pieces)) if wanted:
            return e.PieceCount(NUMBER, node.at, pieces)
        case e.IsEmpty() if wanted and node.things.type.shape not in (e.ONE, e.MAYBE):
            return e.Count(NUMBER, node.at, node.things)
        case e.Compare():
            return _gap(node.operator if wanted else _OPPOSITE[node.operator], node.left, node.right)
        case e.Equal() if wanted and node.left.type == node.right.type == NUMBER:
            return _gap("==", node.left, node.right)
        case e.Equal() if wanted and node.left.type.kind == node.right.type.kind == "space":
            places: dict[One, Value] = {space.thing: space.thing.order for space in components.spaces}
            return _gap(
                "==", *(e.Lookup(NUMBER, side.at, side, places, -1) for side in (node.left, node.right))
            )
    return e.Conditional(NUMBER, node.at, node, number(not wanted, node.at), number(wanted, node.at))


def _over_members(components: Components, found: e.Filter, some: bool) -> Expression:
    """That of the nearest member, if `some` must pass the test; otherwise the sum over them all."""
    each = distance(components, found.test, some)
    total = e.Total(NUMBER, found.at, "lowest" if some else "sum", found.local, found.things, each)
    none = e.IsEmpty(e.FLAG, found.at, found.things)
    return e.Conditional(NUMBER, found.at, none, number(FAR, found.at), total) if some else total


def _gap(symbol: str, left: Expression, right: Expression) -> Expression:
    over, under = (e.Arithmetic(NUMBER, left.at, "-", *sides) for sides in ((left, right), (right, left)))
    if symbol == "==":
        return combined("highest", [over, under])
    gap: Expression = over if symbol.startswith("<") else under
    gap = gap if symbol.endswith("=") else combined("sum", [gap, number(1, left.at)])
    return combined("highest", [gap, number(0, left.at)])
