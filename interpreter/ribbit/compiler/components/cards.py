"""Cards and zones. Each zone is a pile, which is a set of cards; so are the cards of each laid track."""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, mask_of
from ribbit.automaton.machine import Slots
from ribbit.compiler.collections import as_members, copies_of, in_order, joined, matched
from ribbit.compiler.components import tracks
from ribbit.compiler.components.families import key_of
from ribbit.compiler.pauses import draw
from ribbit.compiler.scope import Scope, does, reads
from ribbit.compiler.storage import Storage, Store, hides, set_of
from ribbit.compiler.values import Members, Named, Pile, Piles, Route, Run, Value, all_of, union_of, where
from ribbit.typed import expressions as typed
from ribbit.typed.components import Key, Position, Thing, Track, Zone
from ribbit.typed.expressions import Expression
from ribbit.typed.steps import Deal, MoveCards, Reveal, Step

_FEW = 4  # so few piles are searched one by one, without a loop

Destination = Pile | Route | None  # None is out of the game


class Cards(Store):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.zones: list[tuple[Zone, Key]] = []  # by pile
        self.first: dict[Zone | Track, int] = {}  # pile
        for zone in self.components.zones.values():
            self.first[zone] = len(self.zones)
            self.zones += [(zone, key) for key in zone.keys]
        self.laid = [track for track in self.components.tracks.values() if track.columns]
        self.first |= {track: pile for pile, track in enumerate(self.laid, len(self.zones))}
        self.face_down = [pile for pile, (zone, _) in enumerate(self.zones) if zone.seen_by != "all"]
        cards = storage.set_of("card")
        self.piles = storage.allot(cards, len(self.zones) + len(self.laid))
        privately = [step.audience is not None for step in storage.uses(Reveal)]
        face_up = [step.face_up for step in storage.uses(MoveCards)] + [
            step.face_up for step in storage.uses(Deal)
        ]
        # The cards that all have seen since they last moved, and the same for each player.
        self.shown = storage.allot(cards, 1) if any(face_up) or not all(privately) else None
        self.known = storage.allot(cards, storage.players) if any(privately) else None

    def decode(self, slots: Slots, position: Position) -> None:
        for slot, (zone, key) in enumerate(self.zones, self.piles.base):
            position.zones[zone.name, key] = self.storage.things("card", slots[slot])

    def encode(self, position: Position, slots: list[int]) -> None:
        for slot, (zone, key) in enumerate(self.zones, self.piles.base):
            slots[slot] = set_of(position.zones.get((zone.name, key), ()))
        for track in self.laid:
            slots[self.piles.base + self.first[track]] = set_of(position.laid.get(track.name, ()))

    def hidden_piles(self, viewer: Thing | None) -> list[int]:
        each = ((pile, *self.zones[pile]) for pile in self.face_down)
        return [pile for pile, zone, key in each if hides(zone.seen_by, zone.owner(key), viewer)]

    def hidden_cards(self, slots: Slots, viewer: Thing | None) -> int:
        cards = 0
        for pile in self.hidden_piles(viewer):
            cards |= slots[self.piles.base + pile]
        if self.shown:
            cards &= ~slots[self.shown.base]
        if self.known and viewer:
            cards &= ~slots[self.known.base + viewer.order]
        return cards

    def pile(self, index: int) -> Expr:
        return self.piles.load(build.number(index))

    def pile_of(self, to: Destination) -> Expr:
        if isinstance(to, Route):
            return build.number(self.first[to.track])
        return to.index if to else build.NONE

    def zone_holding(self, card: Expr) -> Expr:
        """Its pile, or nothing."""
        return build.first(where([build.has(self.pile(pile), card) for pile in range(len(self.zones))]))


@reads(typed.ZoneOf)
def _zone_of(scope: Scope, node: typed.ZoneOf) -> Value:
    key = key_of(scope, node.zone, node.keys)
    if key.is_set:
        return Piles(node.zone, key)
    return Pile(build.add(build.number(scope.storage[Cards].first[node.zone]), key))


def _cards(scope: Scope, value: Value, node: Expression) -> Members:
    store = scope.storage[Cards]
    if isinstance(value, Pile):
        return Members(store.piles.load(value.index), value.index)
    if isinstance(value, Piles):
        keys, first = scope.code.keep(value.keys), store.first[value.zone]
        each = [
            build.cond(build.has(keys, build.number(key)), store.pile(first + key), build.EMPTY)
            for key in range(len(value.zone.keys))
        ]
        return Members(union_of(each))
    return as_members(scope, value, node)


@reads(typed.CardsIn)
def _cards_in(scope: Scope, node: typed.CardsIn) -> Value:
    return _cards(scope, scope.value(node.zones), node.zones)


@reads(typed.LaidCards)
def _laid_cards(scope: Scope, node: typed.LaidCards) -> Value:
    store = scope.storage[Cards]
    cards = Members(store.pile(store.first[node.track]))
    if node.type.shape != typed.ORDERED:
        return cards
    columns = scope.storage[tracks.Tracks].laid[node.track].cards
    items = tuple(columns.load(build.number(column)) for column in range(columns.size))
    return replace(cards, order=(Run(cards.expr, items),))


def _destination(scope: Scope, node: Expression | None) -> Destination:
    to = node and scope.kept(node)
    assert to is None or isinstance(to, Pile | Route)
    return to


def _whole_zone(node: Expression) -> bool:
    """Whether these are all the cards of one zone, which are then sure to be in their `pile`."""
    while isinstance(node, typed.Gather) and len(node.items) == 1:
        node = node.items[0]
    return (node.zones if isinstance(node, typed.CardsIn) else node).type.shape == typed.ZONE


@does(MoveCards)
def _move_cards(scope: Scope, step: MoveCards) -> None:
    value = scope.kept(step.cards)
    if step.source is None:
        cards, sure = _cards(scope, value, step.cards), _whole_zone(step.cards)
    else:
        there, sure = _cards(scope, scope.value(step.source), step.source), _whole_zone(step.source)
        if isinstance(value, Named):
            cards = _one_of_each(scope, value, there.expr, step.source)
        else:
            cards = _cards(scope, value, step.cards)
            cards = replace(there, expr=matched(scope, there.expr, cards.expr))
        cards = replace(cards, pile=there.pile)
    cards = cards.changed(scope.code.keep, "card")
    _move(scope, cards, sure, _destination(scope, step.to), step.face_up, step)


def _one_of_each(scope: Scope, named: Named, there: Expr, source: Expression) -> Members:
    code, taken = scope.code, []
    for name in named.names:
        there = code.keep(there, "card")
        found, first = code.keep(build.inter(name, there), "card"), build.first(name)
        if copies := copies_of(scope, first, "card"):
            found = code.keep(build.cond(build.any_(found), found, build.inter(copies, there)), "card")
        absent = build.and_(build.any_(name), build.is_empty(found))
        scope.fault(absent, "empty", source, "{it} does not hold {}.", ("card", first))
        taken.append(Members(code.keep(build.single(code.keep(build.first(found), "card")), "card")))
        there = build.minus(there, taken[-1].expr)
    return joined(taken)


def _move(scope: Scope, cards: Members, sure: bool, to: Destination, face_up: bool, step: Step) -> None:
    code, store = scope.code, scope.storage[Cards]
    moved, pile = code.keep(cards.expr, "card"), store.pile_of(to)
    code.tell("cards", moved, pile, build.number(face_up))
    _lift(scope, moved, cards.pile, sure, step)
    if isinstance(to, Route):
        with in_order(scope, replace(cards, expr=moved), "card") as card:
            tracks.lay(scope, to.track, card, code.keep(build.count(store.piles.load(pile))), step)
            code.store(store.piles, pile, build.union(store.piles.load(pile), build.single(card)))
    elif to:
        code.store(store.piles, pile, build.union(store.piles.load(pile), moved))
    if store.shown:
        in_sight = build.and_(
            build.number(face_up), build.has(build.fixed_set(mask_of(store.face_down)), pile)
        )
        shown = store.shown.load()
        code.store(
            store.shown,
            build.ZERO,
            build.cond(in_sight, build.union(shown, moved), build.minus(shown, moved)),
        )
    if store.known:
        for seat in map(build.number, range(store.known.size)):
            code.store(store.known, seat, build.minus(store.known.load(seat), moved))


def _lift(scope: Scope, cards: Expr, likely: Expr | None, sure: bool, step: Step) -> None:
    code, store = scope.code, scope.storage[Cards]

    def take_from(pile: Expr) -> None:
        code.store(store.piles, pile, build.minus(store.piles.load(pile), cards))

    if likely and sure:
        take_from(likely)
        return
    with code.aside() as anywhere:
        for track in store.laid:
            stuck = build.inter(store.pile(store.first[track]), cards)
            scope.fault(
                build.any_(stuck),
                "empty",
                step,
                "{} cannot be moved: it is part of a track.",
                ("card", stuck),
            )
        if len(store.zones) <= _FEW:
            for pile in range(len(store.zones)):
                take_from(build.number(pile))
        else:
            with code.each(all_of(len(store.zones)), "number") as each:
                take_from(each)
    if likely is None:
        code.emit(*anywhere)
        return
    with code.aside() as there:
        take_from(likely)
    code.branch(build.is_empty(build.minus(cards, store.piles.load(likely))), there, anywhere)


@does(Deal)
def _deal(scope: Scope, step: Deal) -> None:
    code, store, count = scope.code, scope.storage[Cards], scope.one(step.count)
    pile = scope.read_kept(step.source, Pile) if step.source.type.shape == typed.ZONE else None
    to = _destination(scope, step.to)

    def supply() -> Members:
        if pile:
            return _cards(scope, pile, step.source)
        # A collection that is no zone would still hold the cards that were dealt from it.
        cards = _cards(scope, scope.value(step.source), step.source).expr
        return Members(build.minus(cards, store.piles.load(store.pile_of(to))))

    def deal_one() -> None:
        card = draw(scope, "deal", supply, step.source, step, "{it} has no card left to deal.", step.source)
        _move(scope, Members(build.single(card), pile.index if pile else None), True, to, step.face_up, step)

    if count.low == count.high == 1 and not step.up_to:
        deal_one()
        return
    left = code.variable(build.greatest(count, build.ZERO), 0, max(count.high, 0))
    with code.loop():
        code.leave_if(build.equal(build.read(left), build.ZERO))
        if step.up_to:
            code.leave_if(build.is_empty(supply().expr))
        code.assign(left, build.sub(build.read(left), build.ONE))
        deal_one()


@does(Reveal)
def _reveal(scope: Scope, step: Reveal) -> None:
    code, store = scope.code, scope.storage[Cards]
    cards = code.keep(_cards(scope, scope.value(step.cards), step.cards).expr, "card")
    seats = code.keep(scope.set(step.audience), "player") if step.audience else all_of(scope.storage.players)
    code.tell("reveal", cards, seats)
    zones = step.cards.zones if isinstance(step.cards, typed.CardsIn) else None
    if not (isinstance(zones, typed.ZoneOf) and zones.zone.seen_by != "all"):
        # Only hidden cards are noted, or equal positions would be different states.
        cards = build.inter(cards, union_of([store.pile(pile) for pile in store.face_down]))
    if step.audience and store.known:
        with code.each(seats, "player") as seat:
            code.store(store.known, seat, build.union(store.known.load(seat), cards))
    elif store.shown:
        code.store(store.shown, build.ZERO, build.union(store.shown.load(), cards))
