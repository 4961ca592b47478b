"""Tracks. Only one that is laid from cards, or whose spaces come and go, is in the state."""

from __future__ import annotations

from dataclasses import dataclass

from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, members
from ribbit.automaton.machine import Slot, Slots
from ribbit.compiler.collections import as_members, copies_of
from ribbit.compiler.components.players import neighbour
from ribbit.compiler.scope import Scope, does, reads
from ribbit.compiler.storage import Cells, Keeper, Storage, number_of, set_of
from ribbit.compiler.values import Members, Single, TrackWay, Value, union_of
from ribbit.typed import expressions as typed
from ribbit.typed.components import Position, Track
from ribbit.typed.steps import ChangeSpaces, Step


@dataclass(frozen=True)
class Laying:
    cards: Cells  # by column, from the left
    spaces: Cells  # the set of spaces that exist so far
    made: tuple[tuple[int, ...], ...]  # by column and card: the set of spaces that it makes there


class Tracks(Keeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.laid: dict[Track, Laying] = {}
        self.present: dict[Track, Cells] = {}  # the set of spaces that a changing track has now
        for track in self.components.tracks.values():
            if track.changing:
                self.present[track] = storage.allot(Slot(0, bounds(track)[1], True, "space"), 1, track.place)
            if track.columns:
                first = min(column for column, _ in track.made)
                made = tuple(
                    tuple(set_of(track.made.get((column, card.thing), ())) for card in self.components.cards)
                    for column in range(first, first + track.columns)
                )
                cards = storage.allot(storage.one_of("card"), track.columns, track.place)
                spaces = storage.allot(Slot(0, track.spaces[-1].order, True, "space"), 1, track.place)
                self.laid[track] = Laying(cards, spaces, made)

    def decode(self, slots: Slots, position: Position) -> None:
        for track, cells in self.present.items():
            position.removed[track.name] = self.storage.things("space", mask(track) & ~slots[cells.base])
        for track, laying in self.laid.items():
            cards = (slots[slot] for slot in laying.cards.slots)
            position.laid[track.name] = tuple(
                self.components.cards[card].thing for card in cards if card >= 0
            )

    def encode(self, position: Position, slots: list[int]) -> None:
        for track, cells in self.present.items():
            slots[cells.base] = mask(track) & ~set_of(position.removed.get(track.name, ()))
        for track, laying in self.laid.items():
            cards = [card.order for card in position.laid.get(track.name, ())]
            slots[laying.cards.base : laying.cards.base + track.columns] = [
                *cards,
                *[NOTHING] * track.columns,
            ][: track.columns]
            made = (column[card] for column, card in zip(laying.made, cards, strict=False))
            slots[laying.spaces.base] = set_of(track.ends) + sum(made)


def _column_of(scope: Scope, laying: Laying, space: Expr) -> Expr:
    """From 0; 0 too for a space that no card makes."""
    columns = [0] * scope.storage.size("space")
    for column, spaces in enumerate(_column_masks(laying)):
        for each in members(spaces):
            columns[each] = column
    return build.look_up(columns, space)


def mask(track: Track) -> int:
    return set_of(track.spaces)


def bounds(track: Track) -> tuple[int, int]:
    """Its lowest space and its highest. A route need not have all that lie between."""
    return min(track.spaces).order, max(track.spaces).order


def spaces_on(scope: Scope, route: TrackWay) -> Expr:
    track, store = route.track, scope.storage[Tracks]
    if laying := store.laid.get(track):
        return laying.spaces.load()
    there = store.present[track].load() if track.changing else None
    if route.owner is None or len(track.lanes) == 1:
        return there or build.fixed_set(mask(track))
    lane = build.look_up([set_of(lane) for lane in track.lanes], route.owner, True)
    return build.inter(lane, there) if there else lane


def space_at(track: Track, lane: Expr, step: Expr) -> Expr:
    """The space so many steps from the beginning of a lane."""
    length = len(track.lanes[0])
    index = build.add(build.mul(lane, build.number(length)), build.narrow(step, 0, length - 1))
    return build.look_up([space.order for lane in track.lanes for space in lane], index)


def step_of(track: Track, lane: Expr, space: Expr) -> Expr:
    """How many steps a space is from the beginning of its lane, whether or not they are all there."""
    low, high = bounds(track)
    by_lane = [{each.order: step for step, each in reversed([*enumerate(way)])} for way in track.lanes]
    merged = {space: step for steps in by_lane for space, step in steps.items()}
    space = build.narrow(space, low, high)
    if all(steps.items() <= merged.items() for steps in by_lane):
        return build.look_up([merged.get(each, 0) for each in range(high + 1)], space)
    table = [steps.get(each, 0) for steps in by_lane for each in range(high + 1)]
    return build.look_up(table, build.add(build.mul(lane, build.number(high + 1)), space))


def lay(scope: Scope, track: Track, card: Expr, column: Expr, step: Step) -> None:
    code, laying = scope.code, scope.storage[Tracks].laid[track]
    no_room = build.at_most(build.number(track.columns), column)
    scope.fault(no_room, "full", step, f"`{track.name}` already has all its {track.columns} cards.")
    column = build.narrow(column, 0, track.columns - 1)
    index = build.add(build.mul(column, build.number(scope.storage.size("card"))), card)
    made = build.look_up([spaces for by_card in laying.made for spaces in by_card], index, True)
    code.store(laying.cards, column, card)
    code.store(laying.spaces, build.ZERO, build.union(laying.spaces.load(), made))


def _column_masks(laying: Laying) -> list[int]:
    """By column: all the spaces that it could have."""
    masks = []
    for by_card in laying.made:
        masks.append(0)
        for spaces in by_card:
            masks[-1] |= spaces
    return masks


@reads(typed.TrackOf)
def _track_of(scope: Scope, node: typed.TrackOf) -> Value:
    return TrackWay(node.track, scope.one(node.player) if node.player else None)


@reads(typed.SpacesOn)
def _spaces_on(scope: Scope, node: typed.SpacesOn) -> Value:
    return Members(spaces_on(scope, scope.read(node.track, TrackWay)))


@reads(typed.NumberedSpace)
def _numbered_space(scope: Scope, node: typed.NumberedSpace) -> Value:
    route = scope.read(node.track, TrackWay)
    track, length = route.track, len(route.track.lanes[0])
    first = scope.storage.components.spaces[track.spaces[0].order].number
    step = build.sub(scope.one(node.number), build.number(first))
    step = step if step.low >= 0 and step.high < length else scope.code.keep(step)
    inside = build.and_(build.at_most(build.ZERO, step), build.less(step, build.number(length)))
    lane = build.ZERO if len(track.lanes) == 1 else route.owner or scope.whose(node)
    if track.changing:
        inside = build.and_(inside, build.has(spaces_on(scope, TrackWay(track)), space_at(track, lane, step)))
    return Single(build.cond(inside, space_at(track, lane, step), build.NONE))


@does(ChangeSpaces)
def _change_spaces(scope: Scope, step: ChangeSpaces) -> None:
    code, track, cells = scope.code, step.track, scope.storage[Tracks].present[step.track]
    spaces = code.keep(scope.set(step.spaces), "space")
    astray = build.any_(build.minus(spaces, build.fixed_set(mask(track))))
    scope.fault(astray, "range", step.spaces, f"{{it}} has a space that is not of `{track.name}`.")
    if not step.present:
        taken = union_of([keeper.occupied() for keeper in scope.storage.keepers.values()])
        message = "{it} cannot be removed while pieces stand there."
        scope.fault(build.any_(build.inter(spaces, taken)), "full", step.spaces, message)
    changed = (build.minus if step.present else build.inter)(spaces, cells.load())
    code.tell("spaces", changed, build.number(step.present))
    code.store(cells, build.ZERO, (build.union if step.present else build.minus)(cells.load(), spaces))


@reads(typed.NextSpace)
def _next_space(scope: Scope, node: typed.NextSpace) -> Value:
    storage, space = scope.storage, scope.one(node.space)
    spaces, laid = storage.components.spaces, storage[Tracks].laid
    # By who is acting, and by space.
    rows = [[NOTHING] * len(spaces) for _ in range(storage.players)]
    for track in storage.components.tracks.values():
        for index, lane in enumerate(() if track in laid or track.changing else track.lanes):
            way = [each.order for each in (lane if node.onward else lane[::-1])]
            for here, there in zip(way, [*way[1:], way[0] if track.ring else NOTHING], strict=True):
                forks = len(track.lanes) > 1 and spaces[here].owner is None
                for row in [rows[index]] if forks else rows:
                    row[here] = there
    if laid or storage[Tracks].present or len({tuple(row[space.low : space.high + 1]) for row in rows}) > 1:
        space = scope.code.keep(space, "space")
    if scope.me is None or all(row == rows[0] for row in rows):
        found = build.look_up(rows[0], space)
    else:
        at = build.add(build.mul(scope.me, build.number(len(spaces))), space)
        found = build.look_up([there for row in rows for there in row], at)
    for track in storage[Tracks].present:
        owner = build.look_up([number_of(each.owner) for each in spaces], space)
        owner = build.cond(
            build.is_nothing(owner), scope.me or build.ZERO, build.narrow(owner, 0, storage.players - 1)
        )
        after = neighbour(
            scope, spaces_on(scope, TrackWay(track, owner)), space, "space", node.onward, track.ring
        )
        found = build.cond(build.has(build.fixed_set(mask(track)), space), after, found)
    for track, laying in laid.items():
        after = neighbour(scope, laying.spaces.load(), space, "space", node.onward, track.ring)
        found = build.cond(build.has(laying.spaces.load(), space), after, found)
    return Single(found)


@reads(typed.CardUnder)
def _card_under(scope: Scope, node: typed.CardUnder) -> Value:
    space, card = scope.one(node.space), build.NONE
    space = scope.code.keep(space, "space") if space.args else space
    for laying in scope.storage[Tracks].laid.values():
        on_a_card = build.inter(laying.spaces.load(), build.fixed_set(sum(_column_masks(laying))))
        card = build.cond(
            build.has(on_a_card, space), laying.cards.load(_column_of(scope, laying, space)), card
        )
    return Single(card)


@reads(typed.SpacesMadeBy)
def _spaces_made_by(scope: Scope, node: typed.SpacesMadeBy) -> Value:
    cards = scope.code.keep(as_members(scope, scope.value(node.cards), node.cards).expr, "card")
    found = []
    for laying in scope.storage[Tracks].laid.values():
        columns = []
        for column, spaces in enumerate(_column_masks(laying)):
            card = laying.cards.load(build.number(column))
            copies = copies_of(scope, card, "card")
            named = build.any_(build.inter(cards, copies)) if copies else build.has(cards, card)
            columns.append(build.cond(named, build.fixed_set(spaces), build.EMPTY))
        found.append(build.inter(union_of(columns), laying.spaces.load()))
    return Members(union_of(found))
