"""What a seat may not know, derived from each zone's and counter's `seen_by`. Seats count from 0 here."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit.automaton.expr import NOTHING, Expr, Op
from ribbit.automaton.machine import Routine, Slots
from ribbit.automaton.statements import operands, walk
from ribbit.compiler.things import Things

SPECTATOR = NOTHING  # a seat that sees only what is public


def _hidden(seen_by: str, owner: int, seat: int) -> bool:
    return seen_by == "nobody" or (seen_by == "owner" and owner != seat)


def hidden_piles(things: Things, seat: int) -> list[int]:
    return [
        zone.first + owner
        for zone in things.zones.values()
        for owner in range(things.players if zone.each else 1)
        if _hidden(zone.seen_by, owner, seat)
    ]


def hidden_values(things: Things, seat: int) -> list[int]:
    """The slots of counters and markers that the seat cannot see."""
    return [
        variable.cells.base + owner
        for variable in things.variables.values()
        for owner in range(variable.cells.size)
        if _hidden(variable.seen_by, owner, seat)
    ]


def following(things: Things) -> list[int]:
    """The slots that follow a card wherever it is. A marker only names one, so it is left as it is."""
    markers = {
        each.cells.base + owner for each in things.variables.values() for owner in range(each.cells.size)
    }
    return [index for index, slot in enumerate(things.slots) if slot.kind == "card" and index not in markers]


def hidden_cards(things: Things, slots: Slots, seat: int) -> int:
    cards = 0
    for pile in hidden_piles(things, seat):
        cards |= slots[things.piles.base + pile]
    if things.shown:
        cards &= ~slots[things.shown.base]
    if things.known and seat != SPECTATOR:
        cards &= ~slots[things.known.base + seat]
    return cards


def anything_hidden(things: Things, slots: Slots) -> bool:
    return bool(hidden_values(things, SPECTATOR) or hidden_cards(things, slots, SPECTATOR))


def reads_secrets(things: Things, routine: Routine, seat: int) -> bool:
    """Whether a routine's answer could tell the seat a secret. The size of a pile is none."""
    secret = {things.piles.base + pile for pile in hidden_piles(things, seat)} | {
        *hidden_values(things, seat)
    }
    loads = (load for step in walk(routine.body) for expr in operands(step) for load in _telling_loads(expr))
    return any(
        load.value + index in secret
        for load in loads
        for index in range(load.args[0].low, load.args[0].high + 1)
    )


def _telling_loads(expr: Expr, only_size: bool = False) -> Iterator[Expr]:
    if expr.op is Op.LOAD and not only_size:
        yield expr
    for arg in expr.args:
        sized = expr.op in (Op.COUNT, Op.ANY) or (only_size and expr.op is Op.UNION)
        # Piles share no card, so the size of their union tells no more than their own sizes do.
        sized &= expr.op is not Op.UNION or all(each.op in (Op.LOAD, Op.UNION) for each in expr.args)
        yield from _telling_loads(arg, sized)
