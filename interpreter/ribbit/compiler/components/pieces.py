"""Pieces. Those of one key are alike, so only their spaces are kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, Op, members
from ribbit.automaton.machine import Site, Slot, Slots
from ribbit.compiler.components.families import key_of, keys_of, part_of
from ribbit.compiler.components.tracks import bounds, mask, space_at, spaces_on, step_of
from ribbit.compiler.scope import ActingKeeper, Scope, does, reads
from ribbit.compiler.storage import Cells, Storage, set_of
from ribbit.compiler.values import (
    Held,
    Members,
    Pieces,
    Single,
    TrackWay,
    Value,
    all_of,
    exactly,
    item_at,
    union_of,
)
from ribbit.typed import expressions as typed
from ribbit.typed.components import Piece, Position, Track
from ribbit.typed.expressions import Expression
from ribbit.typed.steps import Advance, MovePieces, PlaceBeside, PlacePieces, Step, SwapPieces

_FEW = 4  # so few spaces are counted one by one, without a loop


@dataclass(frozen=True)
class Stored:
    """One kind of piece."""

    index: int
    where: Cells  # by key: the space of a lone piece, or the set of spaces of several
    roomy: tuple[int, ...]  # the spaces that can hold several of them
    stacks: Cells | None  # by key and roomy space: how many are there
    laps: Cells | None  # by key

    def stands_on(self, key: Expr) -> Expr:
        where = self.where.load(key)
        return where if self.where.slot.is_set else build.single(where)

    def is_roomy(self, space: Expr) -> Expr:
        return build.has(build.fixed_set(set_of(self.roomy)), space)

    def stack_index(self, key: Expr, space: Expr) -> Expr:
        places = {space: at for at, space in enumerate(self.roomy)}
        space = build.narrow(space, 0, max(space.high, 0))
        place = build.look_up([places.get(each, 0) for each in range(space.high + 1)], space)
        return build.add(build.mul(key, build.number(len(self.roomy))), place)

    def count_at(self, key: Expr, space: Expr) -> Expr:
        there = build.has(self.stands_on(key), space)
        if self.stacks is None:
            return there
        return build.cond(self.is_roomy(space), self.stacks.load(self.stack_index(key, space)), there)

    def on(self, slots: Slots, key: int) -> dict[int, int]:
        """How many of one key stand on each space, in a state."""
        where = slots[self.where.base + key]
        if not self.where.slot.is_set:
            return {} if where == NOTHING else {where: 1}
        found = dict.fromkeys(members(where), 1)
        if self.stacks:
            stacks = enumerate(self.roomy, self.stacks.base + key * len(self.roomy))
            found |= {space: slots[slot] for slot, space in stacks if space in found}
        return found


class PieceKinds(ActingKeeper):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.kinds: dict[Piece, Stored] = {}
        self.entries: dict[Track, Cells] = {}  # by ring without `laps`: the lap on which a piece comes on
        for piece in self.components.pieces.values():
            track, keys = piece.track, len(piece.keys)
            last, roomy, stacks, laps = bounds(track)[1], tuple[int, ...](), None, None
            if piece.count == 1:
                where = storage.allot(Slot(NOTHING, last, kind="space"), keys, piece.place)
            else:
                where = storage.allot(Slot(0, last, True, "space"), keys, piece.place)
                roomy = tuple(
                    sorted({each.order for each in (track.ends if track.holds == 1 else track.spaces)})
                )
                stacks = (
                    storage.allot(Slot(0, piece.count), keys * len(roomy), piece.place) if roomy else None
                )
            if piece.counts_laps:
                most = track.laps or limits.LAPS
                laps = storage.allot(Slot(-most - 1, most), keys, piece.place)
                if track.laps is None and track not in self.entries:
                    self.entries[track] = storage.allot(laps.slot, 1, piece.place)
            self.kinds[piece] = Stored(len(self.kinds), where, roomy, stacks, laps)

    def decode(self, slots: Slots, position: Position) -> None:
        spaces = self.components.things.get("space", [])
        for piece, stored in self.kinds.items():
            for at, key in enumerate(piece.keys):
                there = stored.on(slots, at).items()
                position.pieces[piece.name, key] = tuple(
                    spaces[space] for space, n in there for _ in range(n)
                )
                if stored.laps:
                    position.laps[piece.name, key] = slots[stored.laps.base + at]
        position.entry_laps |= self.components.start.entry_laps
        position.entry_laps |= {track.name: slots[cells.base] for track, cells in self.entries.items()}

    def encode(self, position: Position, slots: list[int]) -> None:
        for piece, stored in self.kinds.items():
            for at, key in enumerate(piece.keys):
                there = Counter(space.order for space in position.pieces.get((piece.name, key), ()))
                slots[stored.where.base + at] = (
                    set_of(there) if piece.count > 1 else min(there, default=NOTHING)
                )
                if stored.stacks:
                    for slot, space in enumerate(stored.roomy, stored.stacks.base + at * len(stored.roomy)):
                        slots[slot] = there[space]
                if stored.laps:
                    slots[stored.laps.base + at] = position.laps.get((piece.name, key), 0)
        for track, cells in self.entries.items():
            slots[cells.base] = position.entry_laps.get(track.name, 0)

    def on_track(self, track: Track) -> list[Piece]:
        """Those that can stand on any of its spaces, as one on a route can."""
        return [piece for piece in self.kinds if mask(piece.track) & mask(track)]

    def occupied(self) -> Expr:
        each = self.kinds.values()
        return union_of([one.stands_on(build.number(key)) for one in each for key in range(one.where.size)])

    def racers(self, track: Track) -> list[tuple[Cells, Expr, Expr]]:
        """Each piece that counts laps on a ring: their slots, its key, and whether it is on the track."""
        return [
            (stored.laps, key, build.at_most(build.ZERO, stored.where.load(key)))
            for piece, stored in self.kinds.items()
            if piece.track is track and stored.laps
            for key in map(build.number, range(stored.where.size))
        ]

    def entry_lap(self, track: Track) -> Expr:
        return self.entries[track].load() if track in self.entries else build.ZERO

    def before_rest(self, scope: Scope) -> None:
        for track, entry in self.entries.items():
            beyond = build.number(limits.LAPS + 1)
            each = (build.cond(racing, laps.load(key), beyond) for laps, key, racing in self.racers(track))
            hindmost = scope.code.keep(build.combine(build.least, each, beyond))
            scope.code.store(
                entry, build.ZERO, build.cond(build.less(hindmost, beyond), hindmost, entry.load())
            )
            scope.code.site(too_far_apart(track))

    def eliminate(self, scope: Scope, player: Expr, step: Step) -> None:
        for piece in self.kinds:
            if piece.owned:
                keys = player if len(piece.axes) == 1 else keys_of(piece, player)
                _carry_all(scope, Pieces(piece, keys), None, step)


def too_far_apart(track: Track) -> Site:
    """Where play stops if laps are counted from the hindmost piece, and the gap does not fit."""
    message = (
        f"A piece is more than {limits.LAP_GAP} laps ahead of another. "
        f"To go further, say how many `laps` `{track.name}` counts."
    )
    return Site("too-large", f"tracks.{track.name}", track.place, message)


def _stored(scope: Scope, piece: Piece) -> Stored:
    return scope.storage[PieceKinds].kinds[piece]


# ---- Where pieces are


@dataclass(frozen=True)
class _OfOneKey:
    """The pieces of one key: as they stand, or those that a name holds."""

    stored: Stored
    key: Expr
    among: Expr  # whether they are meant at all
    held: Held | None

    @property
    def spaces(self) -> Expr:
        return self.held.spaces if self.held else self.stored.stands_on(self.key)

    def count_at(self, space: Expr) -> Expr:
        if not self.held:
            return self.stored.count_at(self.key, space)
        there = build.has(self.held.spaces, space)
        if not self.held.counts:
            return there
        stacked = item_at(self.held.counts, self.stored.stack_index(build.ZERO, space))
        return build.cond(self.stored.is_roomy(space), stacked, there)


def _by_key(scope: Scope, pieces: Pieces) -> list[_OfOneKey]:
    stored = _stored(scope, pieces.piece)
    keys = (
        [build.number(key) for key in range(len(pieces.piece.keys))] if pieces.keys.is_set else [pieces.keys]
    )
    return [
        _OfOneKey(stored, key, build.has(pieces.keys, key) if pieces.keys.is_set else build.TRUE, held)
        for key, held in zip(keys, pieces.held or [None] * len(keys), strict=True)
    ]


def _within(spaces: Expr, on: Expr | None) -> Expr:
    return spaces if on is None else build.inter(spaces, on)


def _spaces(scope: Scope, pieces: Pieces) -> Expr:
    each = [build.cond(one.among, one.spaces, build.EMPTY) for one in _by_key(scope, pieces)]
    return _within(union_of(each), pieces.on)


def _lone_member(spaces: Expr) -> Expr | None:
    """If a set is plainly of one space at most: that space, or nothing."""
    if spaces.is_const:
        return build.first(spaces) if spaces.value.bit_count() == 1 else None
    if spaces.op is Op.COND and spaces.args[1].high < 0 and spaces.args[2].op is Op.SINGLE:
        return build.cond(spaces.args[0], build.NONE, spaces.args[2].args[0])
    return spaces.args[0] if spaces.op is Op.SINGLE else None


def _count(scope: Scope, pieces: Pieces) -> Expr:
    piece, code, stored = pieces.piece, scope.code, _stored(scope, pieces.piece)
    if stored.stacks and pieces.on and (space := _lone_member(pieces.on)):
        space = code.keep(space, "space")
        each = (build.cond(one.among, one.count_at(space), build.ZERO) for one in _by_key(scope, pieces))
        return build.combine(build.add, each, build.ZERO)
    on = build.fixed_set(mask(piece.track)) if pieces.on is None else code.keep(pieces.on, "space")
    roomy, counts = build.fixed_set(set_of(stored.roomy)), []
    for one in _by_key(scope, pieces):
        parts = [build.count(build.inter(one.spaces, build.minus(on, roomy)))]
        if len(stored.roomy) <= _FEW:
            for space in map(build.number, stored.roomy):
                parts.append(build.cond(build.has(on, space), one.count_at(space), build.ZERO))
        else:
            stacked = code.variable(build.ZERO, 0, piece.count)
            with code.each(build.inter(one.spaces, build.inter(on, roomy)), "space") as space:
                code.assign(stacked, build.add(build.read(stacked), one.count_at(space)))
            parts.append(build.read(stacked))
        total = build.narrow(build.combine(build.add, parts, build.ZERO), 0, piece.count)
        counts.append(build.cond(one.among, total, build.ZERO))
    return build.combine(build.add, counts, build.ZERO)


def _present_keys(scope: Scope, pieces: Pieces) -> Expr:
    """The set of those that have any of these pieces on the track."""
    on = pieces.on and scope.code.keep(pieces.on, "space")
    each = [
        build.cond(
            build.and_(one.among, build.any_(_within(one.spaces, on))), build.single(one.key), build.EMPTY
        )
        for one in _by_key(scope, pieces)
    ]
    return union_of(each)


def _crowd(scope: Scope, track: Track, space: Expr) -> Expr:
    """How many pieces of any kind are on one space."""
    each = (
        _stored(scope, piece).count_at(build.number(key), space)
        for piece in scope.storage[PieceKinds].on_track(track)
        for key in range(len(piece.keys))
    )
    return build.combine(build.add, each, build.ZERO)


def _full_spaces(scope: Scope, track: Track) -> Expr:
    if track.holds is None:
        return build.EMPTY
    code, pieces = scope.code, scope.storage[PieceKinds].on_track(track)
    taken = union_of([_spaces(scope, Pieces(piece, all_of(len(piece.keys)))) for piece in pieces])
    taken = build.minus(taken, build.fixed_set((1 << taken.high + 1) - 1 & ~mask(track) | set_of(track.ends)))
    if track.holds == 1:
        return taken
    full = code.variable(build.EMPTY, 0, taken.high, "space")
    with (
        code.each(taken, "space") as space,
        code.when(build.at_most(build.number(track.holds), _crowd(scope, track, space))),
    ):
        code.include(full, build.single(space))
    return build.read(full)


def _now(scope: Scope, pieces: Pieces, node: Expression) -> Pieces:
    """Pinned pieces, as they can be found now. A lone one is followed; others must not have moved."""
    if pieces.pinned is None:
        return pieces
    keys, code, stored = pieces.pinned[0], scope.code, _stored(scope, pieces.piece)
    if not pieces.held:
        if pieces.keys.is_set:
            return Pieces(pieces.piece, keys)
        anywhere = build.fixed_set(mask(pieces.piece.track))
        return Pieces(pieces.piece, pieces.keys, build.cond(build.any_(keys), anywhere, build.EMPTY))
    message = "{it} names pieces that have moved since, and that cannot be told from their like."
    for one in _by_key(scope, pieces):
        with code.each(one.spaces, "space") as space:
            scope.fault(
                build.less(stored.count_at(one.key, space), one.count_at(space)), "empty", node, message
            )
    return replace(pieces, pinned=None)


def _read(scope: Scope, node: Expression) -> Pieces:
    return _now(scope, scope.read(node, Pieces), node)


def _read_kept(scope: Scope, node: Expression) -> Pieces:
    return _read(scope, node).changed(scope.code.keep, "piece")


def _one_key(scope: Scope, pieces: Pieces, node: Expression, keys: Expr | None = None) -> Expr:
    """The only key that has any of these pieces, or the only one of `keys`."""
    if not pieces.keys.is_set:
        return pieces.keys
    keys = scope.code.keep(keys or _present_keys(scope, pieces))
    scope.fault(build.is_empty(keys), "nothing", node, "{it} is not on the track.")
    message = "{it} names pieces that are not alike, where one is needed."
    scope.fault(build.less(build.ONE, build.count(keys)), "not-unique", node, message)
    return scope.code.keep(build.narrow(build.first(keys), 0, max(keys.high, 0)))


def _to_place(scope: Scope, node: Expression) -> tuple[Piece, Callable[[], Expr]]:
    """Whose piece is to be placed is asked only once the place is known."""
    pieces = scope.read_kept(node, Pieces)
    return pieces.piece, lambda: _one_key(scope, pieces, node, pieces.pinned and pieces.pinned[0])


def _space_of(scope: Scope, pieces: Pieces, node: Expression) -> Expr:
    """Where these pieces stand, if they stand together; nothing if they are off the track."""
    if pieces.piece.count == 1 and pieces.on is None and not pieces.keys.is_set:
        return _stored(scope, pieces.piece).where.load(pieces.keys)
    spaces = scope.code.keep(_spaces(scope, pieces), "space")
    spread = build.less(build.ONE, build.count(spaces))
    scope.fault(spread, "not-unique", node, "{it} must stand on one space, not on {}.", ("space", spaces))
    return build.first(spaces)


def _space_on_track(scope: Scope, pieces: Pieces, node: Expression) -> Expr:
    space = scope.code.keep(_space_of(scope, pieces, node), "space")
    scope.fault(build.is_nothing(space), "nothing", node, "{it} is not on the track.")
    return build.narrow(space, *bounds(pieces.piece.track))


def _whereabouts(scope: Scope, pieces: Pieces, node: Expression) -> tuple[Expr, Expr, Expr]:
    """The space of pieces that stand together, its step along their lane, and their lap."""
    code, piece, laps = scope.code, pieces.piece, _stored(scope, pieces.piece).laps
    space = _space_on_track(scope, pieces, node)

    def along(key: Expr) -> tuple[Expr, Expr]:
        lap = laps.load(key) if laps else scope.storage[PieceKinds].entry_lap(piece.track)
        return step_of(piece.track, _lane(piece, key), space), lap

    if not pieces.keys.is_set:
        return space, *along(pieces.keys)
    keys = code.keep(_present_keys(scope, pieces))
    step, lap = map(code.keep, along(code.keep(build.narrow(build.first(keys), 0, len(piece.keys) - 1))))
    with code.each(keys, "number") as key:
        same = build.and_(*map(build.equal, along(key), (step, lap)))
        scope.fault(
            build.not_(same), "not-unique", node, "{it} names pieces that have come different distances."
        )
    return space, step, lap


@reads(typed.PiecesOf)
def _pieces_of(scope: Scope, node: typed.PiecesOf) -> Value:
    keys = key_of(scope, node.piece, node.keys)
    return Pieces(node.piece, scope.code.keep(keys) if keys.is_set else keys)


@reads(typed.PiecesOn)
def _pieces_on(scope: Scope, node: typed.PiecesOn) -> Value:
    pieces, spaces = _read(scope, node.pieces), scope.set(node.spaces)
    return replace(pieces, on=spaces if pieces.on is None else build.inter(pieces.on, spaces))


@reads(typed.Pin)
def _pin(scope: Scope, node: typed.Pin) -> Value:
    pieces = scope.read_kept(node.pieces, Pieces)
    if pieces.pinned:
        return pieces
    stored, held = _stored(scope, pieces.piece), []
    for one in _by_key(scope, pieces) if pieces.piece.count > 1 else ():
        spaces = scope.code.keep(build.cond(one.among, _within(one.spaces, pieces.on), build.EMPTY), "space")
        roomy = map(build.number, stored.roomy)
        held.append(
            Held(
                spaces, tuple(build.cond(build.has(spaces, at), one.count_at(at), build.ZERO) for at in roomy)
            )
        )
    return Pieces(
        pieces.piece, pieces.keys, None, tuple(held), (_present_keys(scope, pieces), _count(scope, pieces))
    )


@reads(typed.PieceCount)
def _piece_count(scope: Scope, node: typed.PieceCount) -> Value:
    pieces = scope.read(node.pieces, Pieces)
    return Single(pieces.pinned[1] if pieces.pinned else _count(scope, pieces))


@reads(typed.PieceSpaces)
def _piece_spaces(scope: Scope, node: typed.PieceSpaces) -> Value:
    return Members(_spaces(scope, _read(scope, node.pieces)))


@reads(typed.PieceSpace)
def _piece_space(scope: Scope, node: typed.PieceSpace) -> Value:
    return Single(_space_of(scope, _read(scope, node.pieces), node.pieces))


@reads(typed.PieceOwner)
def _piece_owner(scope: Scope, node: typed.PieceOwner) -> Value:
    pieces = scope.read(node.pieces, Pieces)
    if not pieces.keys.is_set:
        one = part_of(pieces.piece, pieces.keys, node.axis)
        return exactly(one) if node.type.kind == "number" else Single(one)
    keys = pieces.pinned[0] if pieces.pinned else _present_keys(scope, pieces)
    return Members(part_of(pieces.piece, scope.code.keep(keys), node.axis))


@reads(typed.Distance)
def _distance(scope: Scope, node: typed.Distance) -> Value:
    pieces = _read(scope, node.pieces)
    track, (_, step, lap) = pieces.piece.track, _whereabouts(scope, pieces, node.pieces)
    length = build.number(len(track.lanes[0]))
    if track.columns:
        laid = spaces_on(scope, TrackWay(track))
        step, length = (
            build.count(build.inter(laid, build.below(space_at(track, build.ZERO, step)))),
            build.count(laid),
        )
    return exactly(build.add(build.mul(lap, length), step))


@reads(typed.FreeSpaces)
def _free_spaces(scope: Scope, node: typed.FreeSpaces) -> Value:
    tracks = scope.storage.components.tracks.values()
    return Members(
        union_of(
            [build.minus(spaces_on(scope, TrackWay(each)), _full_spaces(scope, each)) for each in tracks]
        )
    )


# ---- Moving them


def _restack(scope: Scope, piece: Piece, key: Expr, space: Expr, change: Expr, arrives: bool) -> None:
    """Change how many of a key's several pieces are on a space."""
    code, stored = scope.code, _stored(scope, piece)
    space = build.narrow(space, *bounds(piece.track))
    flips = build.TRUE
    if stored.stacks:
        with code.when(stored.is_roomy(space)):
            index = code.keep(stored.stack_index(key, space))
            code.store(
                stored.stacks, index, (build.add if arrives else build.sub)(stored.stacks.load(index), change)
            )
        some_left = build.less(build.ZERO, stored.stacks.load(stored.stack_index(key, space)))
        flips = build.TRUE if arrives else build.not_(build.and_(stored.is_roomy(space), some_left))
    with code.when(flips):
        code.store(
            stored.where,
            key,
            (build.union if arrives else build.minus)(stored.where.load(key), build.single(space)),
        )


def _lift(scope: Scope, piece: Piece, key: Expr, space: Expr, count: Expr) -> None:
    if piece.count == 1:
        scope.code.store(_stored(scope, piece).where, key, build.NONE)
    else:
        _restack(scope, piece, key, space, count, arrives=False)


def _land(scope: Scope, piece: Piece, key: Expr, source: Expr, space: Expr, count: Expr) -> None:
    stored = _stored(scope, piece)
    scope.code.tell("piece", build.number(stored.index), key, source, space, count)
    if piece.count == 1:
        scope.code.store(stored.where, key, space)
    else:
        _restack(scope, piece, key, space, count, arrives=True)


def _lane(piece: Piece, key: Expr) -> Expr:
    return part_of(piece, key) if len(piece.track.lanes) > 1 else build.ZERO


def _check_room(scope: Scope, piece: Piece, key: Expr, space: Expr, count: Expr, step: Step) -> None:
    track, there = piece.track, ("space", space)
    astray = build.not_(build.has(spaces_on(scope, TrackWay(track, _lane(piece, key))), space))
    scope.fault(astray, "range", step, f"This {piece.name} cannot stand on {{}}.", there)
    if track.holds is None:
        return
    if track.holds == 1 and count.high == 1:
        full = build.has(_full_spaces(scope, track), space)
    else:
        over = build.less(build.number(track.holds), build.add(_crowd(scope, track, space), count))
        full = build.and_(build.not_(build.has(build.fixed_set(set_of(track.ends)), space)), over)
    scope.fault(full, "full", step, f"Space {{}} has no room for this {piece.name}.", there)


def _carry(
    scope: Scope, piece: Piece, key: Expr, source: Expr, to: Expr | None, count: Expr, step: Step
) -> None:
    """`to` is None to take them off the track."""
    code, stored = scope.code, _stored(scope, piece)
    _lift(scope, piece, key, source, count)
    if to is None:
        code.tell("piece", build.number(stored.index), key, source, build.NONE, count)
    else:
        _check_room(scope, piece, key, to, count, step)
        _land(scope, piece, key, source, to, count)
    if stored.laps:
        with code.when(build.is_nothing(source) if to else build.TRUE):
            code.store(
                stored.laps, key, scope.storage[PieceKinds].entry_lap(piece.track) if to else build.ZERO
            )


def _carry_all(scope: Scope, pieces: Pieces, to: Expr | None, step: Step) -> None:
    code, piece, stored = scope.code, pieces.piece, _stored(scope, pieces.piece)
    if pieces.keys.is_set and not pieces.held:
        with code.each(_present_keys(scope, pieces), "number") as key:
            _carry_all(scope, replace(pieces, keys=key), to, step)
    elif piece.count == 1:
        source = code.keep(stored.where.load(pieces.keys), "space")
        with code.when(build.TRUE if pieces.on is None and to else build.any_(_spaces(scope, pieces))):
            _carry(scope, piece, pieces.keys, source, to, build.ONE, step)
    else:
        for one in _by_key(scope, pieces):
            with code.when(one.among), code.each(_within(one.spaces, pieces.on), "space") as source:
                _carry(scope, piece, one.key, source, to, code.keep(one.count_at(source)), step)


@does(MovePieces)
def _move_pieces(scope: Scope, step: MovePieces) -> None:
    code, pieces = scope.code, _read_kept(scope, step.pieces)
    source = code.keep(scope.one(step.source), "space") if step.source else None
    to = code.keep(scope.one(step.to), "space") if step.to else None
    if source is None:
        _carry_all(scope, pieces, to, step)
        return
    here = replace(
        pieces, on=build.inter(build.single(source), pieces.on) if pieces.on else build.single(source)
    )
    scope.fault(
        build.is_empty(_spaces(scope, here)),
        "empty",
        step.pieces,
        "{it} is not on space {}.",
        ("space", source),
    )
    _carry(scope, pieces.piece, _one_key(scope, here, step.pieces), source, to, build.ONE, step)


def _set_laps(scope: Scope, piece: Piece, key: Expr, laps: Expr, step: Step) -> None:
    if cells := _stored(scope, piece).laps:
        low, high = cells.slot.low, cells.slot.high
        message = f"This {piece.name} would be on lap {{}}, but `{piece.track.name}` counts only {high:,}."
        laps = scope.bounded(laps, low, high, step, message, "range" if piece.track.laps else "too-large")
        scope.code.store(cells, key, laps)


def _check_one_left(scope: Scope, piece: Piece, key: Expr, step: PlacePieces | PlaceBeside) -> None:
    none_left = build.equal(_count(scope, Pieces(piece, key)), build.number(piece.count))
    scope.fault(none_left, "empty", step.pieces, "Every {it} is already on the track.")


def _enter(
    scope: Scope, piece: Piece, key: Expr, space: Expr, laps: Expr, step: PlacePieces | PlaceBeside
) -> None:
    """Put a lone piece on a space, or one more of several."""
    source = build.NONE
    if piece.count == 1:
        source = scope.code.keep(_stored(scope, piece).where.load(key), "space")
        _lift(scope, piece, key, source, build.ONE)
    _check_room(scope, piece, key, space, build.ONE, step)
    _land(scope, piece, key, source, space, build.ONE)
    _set_laps(scope, piece, key, laps, step)


@does(PlacePieces)
def _place(scope: Scope, step: PlacePieces) -> None:
    piece, whose = _to_place(scope, step.pieces)
    space = scope.code.keep(scope.one(step.space), "space")
    key = whose()
    if piece.count > 1:
        _check_one_left(scope, piece, key, step)
    _enter(scope, piece, key, space, scope.storage[PieceKinds].entry_lap(piece.track), step)


@does(PlaceBeside)
def _place_beside(scope: Scope, step: PlaceBeside) -> None:
    piece, whose = _to_place(scope, step.pieces)
    other, key = scope.read_kept(step.other, Pieces), whose()
    _, start, laps = _whereabouts(scope, _now(scope, other, step.other), step.other)
    if piece.count > 1:
        _check_one_left(scope, piece, key, step)
    space, more = _walk(scope, piece, key, start, build.number(1 if step.ahead else -1), False, step)
    _enter(scope, piece, key, space, scope.code.keep(build.add(laps, more)), step)


@does(Advance)
def _advance(scope: Scope, step: Advance) -> None:
    pieces = _read_kept(scope, step.pieces)
    piece, steps = pieces.piece, scope.code.keep(scope.one(step.steps))
    source, key = _space_on_track(scope, pieces, step.pieces), _one_key(scope, pieces, step.pieces)
    _lift(scope, piece, key, source, build.ONE)
    start = step_of(piece.track, _lane(piece, key), source)
    space, more = _walk(scope, piece, key, start, steps, step.only_free, step)
    if not step.only_free:
        _check_room(scope, piece, key, space, build.ONE, step)
    _land(scope, piece, key, source, space, build.ONE)
    if laps := _stored(scope, piece).laps:
        _set_laps(scope, piece, key, build.add(laps.load(key), more), step)


@does(SwapPieces)
def _swap(scope: Scope, step: SwapPieces) -> None:
    code, sides = scope.code, []
    for pieces, node in [(scope.read_kept(node, Pieces), node) for node in (step.one, step.other)]:
        pieces = _now(scope, pieces, node)
        space, key, laps = (
            _space_on_track(scope, pieces, node),
            _one_key(scope, pieces, node),
            _stored(scope, pieces.piece).laps,
        )
        lap = laps.load(key) if laps else scope.storage[PieceKinds].entry_lap(pieces.piece.track)
        sides.append((pieces.piece, key, space, code.keep(lap)))
    one, other = sides
    same = build.and_(build.equal(one[1], other[1]), build.equal(one[2], other[2]))
    with code.when(build.not_(same) if one[0] is other[0] else build.TRUE):
        for piece, key, space, _ in sides:
            _lift(scope, piece, key, space, build.ONE)
        for (piece, key, source, _), (_, _, space, lap) in ((one, other), (other, one)):
            _check_room(scope, piece, key, space, build.ONE, step)
            _land(scope, piece, key, source, space, build.ONE)
            _set_laps(scope, piece, key, lap, step)


def _walk(
    scope: Scope, piece: Piece, key: Expr, start: Expr, steps: Expr, only_free: bool, step: Step
) -> tuple[Expr, Expr]:
    """The space so many steps on from the step `start` of their lane, and the laps gained on the way."""
    code, track = scope.code, piece.track
    lane, length = _lane(piece, key), len(track.lanes[0])
    off_the_end = f"This takes the {piece.name} off the end of `{track.name}`."
    if not (only_free or track.columns or track.changing):
        there, laps = code.keep(build.add(start, steps)), build.ZERO
        if track.ring:
            there, laps = build.mod(there, build.number(length)), build.div(there, build.number(length))
        else:
            outside = build.or_(build.is_nothing(there), build.at_most(build.number(length), there))
            scope.fault(outside, "range", step, off_the_end)
        return code.keep(space_at(track, lane, there), "space"), laps

    counted = spaces_on(scope, TrackWay(track, lane))
    counted = code.keep(build.minus(counted, _full_spaces(scope, track)) if only_free else counted, "space")
    forward = build.at_most(build.ZERO, steps)
    way = code.keep(build.cond(forward, build.ONE, build.number(-1)))
    at = code.variable(start, -1, length)
    left = code.variable(
        build.cond(forward, steps, build.sub(build.ZERO, steps)), 0, max(steps.high, -steps.low)
    )
    if track.ring:
        if track.changing:
            scope.fault(build.is_empty(counted), "range", step, off_the_end)
        too_long = build.less(build.number(limits.NESTED_TURNS // length), build.read(left))
        code.fail_if(too_long, code.too_much_work(step.at.start))
    gained = code.variable(build.ZERO, min(steps.low, 0), max(steps.high, 0))
    with code.loop():
        code.leave_if(build.equal(build.read(left), build.ZERO))
        code.assign(at, build.add(build.read(at), way))
        for edge, across, possible in ((length, 0, way.high > 0), (-1, length - 1, way.low < 0)):
            past = build.and_(build.number(possible), build.equal(build.read(at), build.number(edge)))
            if not track.ring:
                scope.fault(past, "range", step, off_the_end)
                continue
            with code.when(past):
                code.assign(at, build.number(across))
                code.assign(gained, build.add(build.read(gained), way))
        with code.when(build.has(counted, space_at(track, lane, build.read(at)))):
            code.assign(left, build.sub(build.read(left), build.ONE))
    return code.keep(space_at(track, lane, build.read(at)), "space"), build.read(gained)
