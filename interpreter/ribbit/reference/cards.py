"""Cards, zones, and the rule that no comparison tells copies apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ribbit.reference.faults import Fault
from ribbit.typed.components import Components, Key, One, Position, Thing, Track, Zone
from ribbit.typed.expressions import Extent

Member = TypeVar("Member", bound=One)


@dataclass(frozen=True)
class Zones:
    """Some zones of one family: the places, not the cards in them."""

    zone: Zone
    keys: tuple[Key, ...]

    def cards(self, position: Position) -> tuple[Thing, ...]:
        return tuple(
            sorted(card for key in self.keys for card in position.zones.get((self.zone.name, key), ()))
        )

    @property
    def only(self) -> tuple[str, Key]:
        """Of one zone: how a position knows it."""
        return self.zone.name, self.keys[0]

    def order(self, position: Position) -> tuple[Thing | None, ...]:
        """Of one ordered zone: its cards from the bottom up, with None where chance has yet to settle one."""
        return position.orders.get(self.only, ())

    def unsettled(self, position: Position) -> list[Thing]:
        return [card for card in self.cards(position) if card not in self.order(position)]

    def end(self, position: Position, count: int, top: bool) -> range:
        """The places of so many cards at one end of its order, the outermost first."""
        places = range(len(self.order(position)))
        return places[:: -1 if top else 1][: max(count, 0)]


def face(components: Components, value: One) -> One:
    """What a comparison sees of a value: all copies of a card look like the first."""
    if isinstance(value, Thing) and value.kind == "card":
        return components.cards[value.order].copies[0]
    return value


def first_alike(components: Components, value: One, among: Iterable[Member]) -> Member | None:
    wanted = face(components, value)
    return next((member for member in among if face(components, member) == wanted), None)


def paired(components: Components, cards: Sequence[Thing], others: Sequence[Thing]) -> set[Thing]:
    """Those of `cards` that `others` account for, one for one: the very same card, or else an alike one."""
    found = set(cards) & set(others)
    for other in sorted(set(others) - found):
        if alike := first_alike(components, other, sorted(set(cards) - found)):
            found.add(alike)
    return found


def zone_of(position: Position, card: Thing) -> tuple[str, Key] | None:
    return next((zone for zone, cards in position.zones.items() if card in cards), None)


def move(
    position: Position, cards: Sequence[Thing], to: Zones | Track | None, at: Extent, under: bool = False
) -> None:
    """Takes cards from wherever they are to a zone, to the end of a laid track, or out of the game."""
    for card in cards:
        _lift(position, card, at)
    if isinstance(to, Zones):
        position.zones[to.only] = tuple(sorted((*to.cards(position), *cards)))
        if to.zone.ordered:
            rest = to.order(position)
            position.orders[to.only] = (*cards, *rest) if under else (*rest, *cards)
    elif to:
        position.laid[to.name] = (*position.laid.get(to.name, ()), *cards)
        if len(position.laid[to.name]) > to.columns:
            raise Fault("full", at.start, f"`{to.name}` already has all its {to.columns} cards.")


def _lift(position: Position, card: Thing, at: Extent) -> None:
    if any(card in cards for cards in position.laid.values()):
        raise Fault("empty", at.start, f"{card} cannot be moved: it is part of a track.")
    if zone := zone_of(position, card):
        position.zones[zone] = tuple(other for other in position.zones[zone] if other != card)
        if order := list(position.orders.get(zone, ())):
            order.remove(card if card in order else None)
            position.orders[zone] = tuple(order)
