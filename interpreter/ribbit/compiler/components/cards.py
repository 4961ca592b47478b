"""Cards and zones. Each zone is a pile, which is a set of cards; so are the cards of each laid track."""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Var
from ribbit.automaton.machine import Slots
from ribbit.automaton.statements import Selection
from ribbit.compiler.collections import as_members, copies_of, in_order, joined, matched
from ribbit.compiler.components import tracks
from ribbit.compiler.components.families import key_of
from ribbit.compiler.components.orders import Orders
from ribbit.compiler.pauses import draw
from ribbit.compiler.scope import Scope, does, reads
from ribbit.compiler.storage import Keeper, Storage, number_of, set_of
from ribbit.compiler.values import Members, Named, Pile, Piles, Run, TrackWay, Value, all_of, union_of, where
from ribbit.typed import expressions as typed
from ribbit.typed.components import Key, Position, Track, Zone
from ribbit.typed.expressions import Expression
from ribbit.typed.rules import Choice
from ribbit.typed.steps import Deal, Let, MoveCards, Reveal, Settle, Shuffle, Step

_FEW = 4  # so few piles are searched one by one, without a loop

Destination = Pile | TrackWay | None  # None is out of the game


class Cards(Keeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.zones: list[tuple[Zone, Key]] = []  # by pile
        self.first: dict[Zone | Track, int] = {}  # pile
        for zone in self.components.zones.values():
            self.first[zone] = len(self.zones)
            self.zones += [(zone, key) for key in zone.keys]
        self.laid = [track for track in self.components.tracks.values() if track.columns]
        self.first |= {track: pile for pile, track in enumerate(self.laid, len(self.zones))}
        self.piles = storage.allot(storage.set_of("card"), len(self.zones) + len(self.laid))
        self.orders = None
        if ordered := tuple(pile for pile, (zone, _) in enumerate(self.zones) if zone.ordered):
            self.orders = Orders(
                storage.allot(storage.one_of("card"), max(storage.size("card"), 1)), self.piles, ordered
            )

    def decode(self, slots: Slots, position: Position) -> None:
        for slot, (zone, key) in enumerate(self.zones, self.piles.base):
            position.zones[zone.name, key] = self.storage.things("card", slots[slot])
        cards = self.components.things["card"]
        for pile, places in self.orders.stretches(slots) if self.orders else ():
            zone, key = self.zones[pile]
            position.orders[zone.name, key] = tuple(
                cards[slots[at]] if slots[at] >= 0 else None for at in places
            )

    def encode(self, position: Position, slots: list[int]) -> None:
        for slot, (zone, key) in enumerate(self.zones, self.piles.base):
            slots[slot] = set_of(position.zones.get((zone.name, key), ()))
        for track in self.laid:
            slots[self.piles.base + self.first[track]] = set_of(position.laid.get(track.name, ()))
        if self.orders:
            for at in self.orders.places.slots:
                slots[at] = NOTHING
            for pile, places in self.orders.stretches(slots):
                zone, key = self.zones[pile]
                slots[places.start : places.stop] = map(number_of, position.orders.get((zone.name, key), ()))

    def may_be_unsettled(self, pile: Expr) -> bool:
        return any(zone.shuffled for zone, _ in self.zones[pile.low : pile.high + 1])

    def pile(self, index: int) -> Expr:
        return self.piles.load(build.number(index))

    def pile_of(self, to: Destination) -> Expr:
        if isinstance(to, TrackWay):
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
    assert to is None or isinstance(to, Pile | TrackWay)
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
    _move(scope, cards, sure, _destination(scope, step.to), step, build.number(_selection(scope, step)))


def _selection(scope: Scope, step: MoveCards) -> Selection:
    node = _bare(step.cards)
    if isinstance(node, typed.Read):
        if any(node.local is choice.local for choice in scope.storage.uses(Choice)):
            return Selection.CHOSEN
        given = [
            let.value for let in scope.storage.uses(Let) if let.local is node.local and not node.local.changes
        ]
        node = _bare(given[0]) if given else node
    if isinstance(node, typed.EndCards) and not step.source:
        return Selection.TOP if node.top else Selection.BOTTOM
    if isinstance(node, typed.CardsIn) and not step.source:
        return Selection.WHOLE
    named = all(isinstance(part, typed.Constant | typed.Gather | typed.Names) for part in node.walk())
    return Selection.NAMED if named else Selection.BLIND


def _bare(node: Expression) -> Expression:
    """Without the conversions that leave the same cards."""
    converts = isinstance(node, typed.Gather | typed.Names | typed.Something | typed.Only)
    parts = [*node.parts()]
    if isinstance(node, typed.End) and isinstance(ends := node.things, typed.EndCards):
        converts = isinstance(ends.count, typed.Constant) and ends.count.value == 1
    return _bare(parts[0]) if converts and len(parts) == 1 and isinstance(parts[0], Expression) else node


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


def _move(
    scope: Scope,
    cards: Members,
    sure: bool,
    to: Destination,
    step: MoveCards | Deal,
    selection: Expr,
) -> None:
    code, store = scope.code, scope.storage[Cards]
    moved, pile = code.keep(cards.expr, "card"), store.pile_of(to)
    cards = replace(cards, expr=moved)
    under = isinstance(step, MoveCards) and step.under
    code.tell("cards", moved, pile, build.number(step.face_up), selection, build.number(under))
    _lift(scope, moved, cards.pile, sure, step)
    if isinstance(to, TrackWay):
        with in_order(scope, cards, "card") as card:
            tracks.lay(scope, to.track, card, code.keep(build.count(store.piles.load(pile))), step)
            code.store(store.piles, pile, build.union(store.piles.load(pile), build.single(card)))
    elif to:
        if store.orders and (keeps := store.orders.keeps(pile)).high:
            with code.when(keeps):
                height = code.variable(
                    build.ZERO if under else store.orders.size(pile), 0, store.orders.places.size
                )
                with in_order(scope, cards, "card") as card:
                    store.orders.insert(code, pile, card, build.read(height))
                    code.assign(height, build.add(build.read(height), build.ONE))
        code.store(store.piles, pile, build.union(store.piles.load(pile), moved))


def _lift(scope: Scope, cards: Expr, likely: Expr | None, sure: bool, step: Step) -> None:
    code, store = scope.code, scope.storage[Cards]

    def take_from(pile: Expr) -> None:
        if store.orders and (keeps := store.orders.keeps(pile)).high:
            with code.when(keeps):
                store.orders.take(code, pile, cards)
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
        lack = "{it} has no card left to deal."
        keeps = store.orders.keeps(pile.index) if pile and store.orders else build.FALSE
        card, from_the_top, at_random = Var(0, max(scope.storage.size("card") - 1, 0), kind="card"), [], []
        if pile and store.orders and keeps.high:
            with code.aside() as from_the_top:
                scope.fault(build.is_empty(supply().expr), "empty", step.source, lack)
                top = _end_place(scope, store.orders, pile.index, build.ZERO, True)
                _settle_place(scope, store.orders, pile.index, top, step.source, step)
                code.assign(card, store.orders.at(top))
        if not keeps.low:
            with code.aside() as at_random:
                code.assign(card, draw(scope, "deal", supply, step.source, step, lack, step.source))
        code.branch(keeps, from_the_top, at_random)
        dealt = Members(build.single(build.read(card)), pile.index if pile else None)
        drawn = build.number(Selection.DRAWN if pile else Selection.BLIND)
        _move(scope, dealt, True, to, step, build.cond(keeps, build.number(Selection.TOP), drawn))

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
    """What a seat knows is no part of the state."""
    cards = _cards(scope, scope.value(step.cards), step.cards).expr
    scope.code.tell(
        "reveal", cards, scope.set(step.audience) if step.audience else all_of(scope.storage.players)
    )


# ---- Ordered zones


def _ordered(scope: Scope, node: Expression) -> tuple[Orders, Expr]:
    orders = scope.storage[Cards].orders
    assert orders
    return orders, scope.read_kept(node, Pile).index


def _end_place(scope: Scope, orders: Orders, pile: Expr, depth: Expr, top: bool) -> Expr:
    """The place of the card that has so many between it and one end."""
    height = build.sub(build.sub(orders.size(pile), build.ONE), depth) if top else depth
    return scope.code.keep(
        build.narrow(build.add(orders.start(scope.code, pile), height), 0, orders.places.size - 1)
    )


def _at_most_all(scope: Scope, orders: Orders, pile: Expr, count: Expression | None) -> Expr:
    size = orders.size(pile)
    return scope.code.keep(build.least(build.greatest(scope.one(count), build.ZERO), size) if count else size)


def _settle_place(
    scope: Scope, orders: Orders, pile: Expr, place: Expr, zone: Expression, step: Step
) -> None:
    code = scope.code
    if scope.storage[Cards].may_be_unsettled(pile):
        with code.when(build.is_nothing(orders.at(place))):
            lack = "{it} has no card left to deal."
            orders.put(
                code,
                place,
                draw(scope, "deal", lambda: Members(orders.unsettled(code, pile)), zone, step, lack, zone),
            )


@reads(typed.EndCards)
def _end_cards(scope: Scope, node: typed.EndCards) -> Value:
    code, (orders, pile) = scope.code, _ordered(scope, node.zone)
    count, start = _at_most_all(scope, orders, pile, node.count), orders.start(code, pile)
    if node.top:
        start = code.keep(
            build.narrow(build.add(start, build.sub(orders.size(pile), count)), 0, orders.places.size)
        )
    items = tuple(
        build.cond(build.less(height, count), orders.at(build.add(start, height)), build.NONE)
        for height in map(build.number, range(count.high))
    )
    if len(items) == 1:
        cards = build.single(code.keep(items[0], "card"))
    elif node.count or scope.storage[Cards].may_be_unsettled(pile):
        found = code.variable(build.EMPTY, 0, orders.places.slot.high, "card")
        with orders.each(code, start, build.add(start, count)) as place:
            code.include(found, build.single(orders.at(place)))
        cards = build.read(found)
    else:
        cards = orders.piles.load(pile)
    if scope.storage[Cards].may_be_unsettled(pile):
        message = "{it} is a card of a shuffled zone that chance has yet to settle."
        scope.fault(build.less(build.count(cards), count), "nothing", node, message)
    return Members(cards, pile, (Run(cards, items),) if len(items) > 1 else ())


@does(Shuffle)
def _shuffle(scope: Scope, step: Shuffle) -> None:
    code, (orders, pile) = scope.code, _ordered(scope, step.zone)
    code.tell(
        "cards", orders.piles.load(pile), pile, build.FALSE, build.number(Selection.SHUFFLE), build.FALSE
    )
    start = orders.start(code, pile)
    with orders.each(code, start, build.add(start, orders.size(pile))) as place:
        orders.put(code, place, build.NONE)


@does(Settle)
def _settle(scope: Scope, step: Settle) -> None:
    code, (orders, pile) = scope.code, _ordered(scope, step.zone)
    with code.each(build.below(_at_most_all(scope, orders, pile, step.count)), "number") as depth:
        _settle_place(scope, orders, pile, _end_place(scope, orders, pile, depth, step.top), step.zone, step)
