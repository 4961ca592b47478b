"""Questions about pieces and spaces."""

from __future__ import annotations

from collections.abc import Iterator

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Expr, members
from ribbit.compiler.convert import as_kind, many, plain, something
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Piece, Track
from ribbit.compiler.values import Pieces, Plain, Route, Span, Value
from ribbit.errors import spec_error
from ribbit.syntax.tree import Tree

_FEW = 4  # so few spaces are counted one by one, without a loop


def all_of(piece: Piece) -> Pieces:
    return Pieces(piece, build.fixed_set((1 << piece.where.size) - 1) if piece.each else build.ZERO)


def owners_of(pieces: Pieces) -> Iterator[tuple[Expr, Expr]]:
    """Each possible owner, and whether theirs are among these pieces."""
    if not pieces.owners.is_set:
        yield pieces.owners, build.TRUE
        return
    for owner in map(build.number, pieces.piece.owners):
        yield owner, build.has(pieces.owners, owner)


def stands_on(piece: Piece, owner: Expr) -> Expr:
    where = piece.where.load(owner)
    return build.single(where) if piece.count == 1 else where


def spaces_of(pieces: Pieces) -> Expr:
    each = (
        build.cond(among, stands_on(pieces.piece, owner), build.EMPTY) for owner, among in owners_of(pieces)
    )
    spaces = build.combine(build.union, each, build.EMPTY)
    return spaces if pieces.on is None else build.inter(spaces, pieces.on)


def spaces_made_by(scope: Scope, cards: Expr) -> Expr:
    """The spaces that these cards make, if they are laid on a track."""
    cards, found = scope.code.keep(cards, "card"), []
    for track in scope.things.tracks.values():
        if laying := track.laying:
            first_column = (1 << laying.width) - 1 << track.spaces[0] + bool(track.ends)
            columns = (
                build.cond(
                    build.has(cards, laying.cards.load(build.number(column))),
                    build.fixed_set(first_column << column * laying.width),
                    build.EMPTY,
                )
                for column in range(laying.cards.size)
            )
            found.append(build.inter(build.combine(build.union, columns, build.EMPTY), laying.spaces.load()))
    return build.combine(build.union, found, build.EMPTY)


def stack_index(piece: Piece, owner: Expr, space: Expr) -> Expr:
    roomy = members(piece.track.roomy)
    places = dict(zip(roomy, range(len(roomy)), strict=True))
    place = build.look_up([places.get(each, 0) for each in range(max(space.high, 0) + 1)], space)
    return build.add(build.mul(owner, build.number(len(roomy))), place)


def count_at(piece: Piece, owner: Expr, space: Expr) -> Expr:
    """How many of this owner's pieces are on one space."""
    there = build.has(stands_on(piece, owner), space)
    if piece.stacks is None:
        return there
    roomy = build.has(build.fixed_set(piece.track.roomy), space)
    return build.cond(roomy, piece.stacks.load(stack_index(piece, owner, space)), there)


def count_pieces(scope: Scope, pieces: Pieces) -> Expr:
    piece, code = pieces.piece, scope.code
    on = build.fixed_set(piece.track.mask) if pieces.on is None else code.keep(pieces.on, "space")
    roomy = piece.track.roomy if piece.stacks else 0
    counts = []
    for owner, among in owners_of(pieces):
        here = build.inter(stands_on(piece, owner), on)
        lone = build.minus(on, build.fixed_set(roomy))
        parts = [build.count(build.inter(stands_on(piece, owner), lone))]
        if roomy.bit_count() <= _FEW:
            for space in map(build.number, members(roomy)):
                parts.append(build.cond(build.has(on, space), count_at(piece, owner, space), build.ZERO))
        else:
            stacked = code.variable(build.ZERO, 0, piece.count)
            with code.each(build.inter(here, build.fixed_set(roomy)), "space") as space:
                code.assign(stacked, build.add(build.read(stacked), count_at(piece, owner, space)))
            parts.append(build.read(stacked))
        total = build.narrow(build.combine(build.add, parts, build.ZERO), 0, piece.count)
        counts.append(build.cond(among, total, build.ZERO))
    return build.combine(build.add, counts, build.ZERO)


def pieces_on(scope: Scope, track: Track) -> list[Piece]:
    return [piece for piece in scope.things.pieces.values() if piece.track is track]


def crowd(scope: Scope, track: Track, space: Expr) -> Expr:
    """How many pieces of any kind are on one space."""
    each = (
        count_at(piece, build.number(owner), space)
        for piece in pieces_on(scope, track)
        for owner in piece.owners
    )
    return build.combine(build.add, each, build.ZERO)


def full_spaces(scope: Scope, track: Track) -> Expr:
    if track.holds is None:
        return build.EMPTY
    taken = build.combine(
        build.union, (spaces_of(all_of(each)) for each in pieces_on(scope, track)), build.EMPTY
    )
    taken = build.minus(taken, build.fixed_set(track.ends))
    if track.holds == 1:
        return taken
    full = scope.code.variable(build.EMPTY, 0, taken.high, "space")
    with (
        scope.code.each(taken, "space") as space,
        scope.code.when(build.at_most(build.number(track.holds), crowd(scope, track, space))),
    ):
        scope.code.assign(full, build.union(build.read(full), build.single(space)))
    return build.read(full)


def free_spaces(scope: Scope, tree: Tree) -> Expr:
    each = [
        build.minus(plain(scope, Route(track), tree).expr, full_spaces(scope, track))
        for track in scope.things.tracks.values()
    ]
    return build.combine(build.union, each, build.EMPTY)


def lane(scope: Scope, route: Route, tree: Tree) -> Expr:
    """Which of a track's routes is meant."""
    return build.ZERO if len(route.track.routes) == 1 else route.owner or scope.whose(tree)


def space_at(track: Track, lane: Expr, step: Expr) -> Expr:
    """The space so many steps from the beginning of a route."""
    length = len(track.routes[0])
    index = build.add(build.mul(lane, build.number(length)), build.narrow(step, 0, length - 1))
    return build.look_up([space for route in track.routes for space in route], index)


def step_of(track: Track, space: Expr) -> Expr:
    """How many steps a space is from the beginning of its route."""
    steps = {space: step for route in track.routes for step, space in enumerate(route)}
    space = build.narrow(space, track.spaces[0], track.spaces[-1])
    return build.look_up([steps.get(each, 0) for each in range(track.spaces.stop)], space)


def neighbour(scope: Scope, among: Plain, thing: Expr, onward: bool, wraps: bool = True) -> Expr:
    """The member after this one, or before it."""
    others = scope.code.keep(among.expr, among.kind)
    if onward:
        beyond = build.minus(others, build.below(build.add(thing, build.ONE)))
    else:
        beyond = build.inter(others, build.below(thing))
    beyond = scope.code.keep(beyond, among.kind)
    nearest = build.first if onward else build.last
    return nearest(build.cond(build.any_(beyond), beyond, others) if wraps else beyond)


def beside(scope: Scope, space: Expr, onward: bool, tree: Tree) -> Expr:
    """The next space of its track, or the previous one; nothing past the end of a line."""
    found = build.NONE
    for track in scope.things.tracks.values():
        if track.spaces[0] > space.high or track.spaces[-1] < space.low:
            continue
        owner = None
        if len(track.routes) > 1:  # from a shared space, the way on is that of whoever is acting
            owner = scope.code.keep(
                build.look_up([each.owner for each in scope.things.spaces], space), "player"
            )
            if any(scope.things.spaces[each].owner == NOTHING for each in track.spaces):
                owner = build.cond(build.is_nothing(owner), scope.whose(tree), owner)
            owner = build.narrow(build.greatest(owner, build.ZERO), 0, len(track.routes) - 1)
        there = neighbour(scope, plain(scope, Route(track, owner), tree), space, onward, track.ring)
        found = build.cond(build.has(build.fixed_set(track.mask), space), there, found)
    return found


def numbered_space(scope: Scope, route: Route, number: Expr, tree: Tree) -> Expr:
    """The space with this number, or nothing."""
    track = route.track
    if track.laying:
        fix = f"Write `s in {track.name} where s.column == ...`, or name the space."
        raise spec_error("wrong-type", f"The spaces of `{track.name}` have no numbers.", tree.place, fix)
    step = scope.code.keep(build.sub(number, build.number(scope.things.spaces[track.spaces[0]].number)))
    inside = build.and_(build.at_most(build.ZERO, step), build.less(step, build.number(len(track.routes[0]))))
    return build.cond(inside, space_at(track, lane(scope, route, tree), step), build.NONE)


def read_spaces(scope: Scope, tree: Tree, pieces: Pieces) -> Plain:
    """One space or several, for these pieces. Numbers name the spaces of their track."""
    value: Value = scope.value(tree)
    track = pieces.piece.track
    if isinstance(value, Span) or (isinstance(value, Plain) and value.kind == "number"):
        if isinstance(value, Plain) and not value.expr.is_set and not pieces.owners.is_set:
            owner = pieces.owners if pieces.piece.each else None
            return Plain("space", numbered_space(scope, Route(track, owner), value.expr, tree))
        numbers = many(scope, value, tree).expr
        masks = [0] * (max(numbers.high, 0) + 1)
        for space in track.spaces:
            if 0 <= (number := scope.things.spaces[space].number) < len(masks):
                masks[number] |= 1 << space
        if numbers.is_const:
            return Plain("space", build.fixed_set(sum(masks[number] for number in members(numbers.value))))
        found = scope.code.variable(build.EMPTY, 0, track.spaces[-1], "space")
        with scope.code.each(numbers, "number") as each:
            scope.code.assign(found, build.union(build.read(found), build.look_up(masks, each, True)))
        return Plain("space", build.read(found))
    return as_kind(scope, value, "space", tree)


def one_owner(scope: Scope, pieces: Pieces, tree: Tree) -> Expr:
    """The only owner who has any of these pieces."""
    if not pieces.owners.is_set:
        return pieces.owners
    if pieces.on is None and pieces.owners.is_const and pieces.owners.value.bit_count() > 1:
        name = pieces.piece.name
        fix = f"Say whose, as in `my.{name}` or `p.{name}`."
        raise spec_error("no-player", f"Each player has their own `{name}`.", tree.place, fix)
    owners = pieces.owners if pieces.on is None else present_owners(scope, pieces)
    return scope.code.keep(something(scope, Plain("player", owners), tree), "player")


def present_owners(scope: Scope, pieces: Pieces) -> Expr:
    """The owners who have any of these pieces on the track."""
    on = pieces.on and scope.code.keep(pieces.on, "space")
    each = (
        build.cond(
            build.and_(among, build.any_(spaces_of(Pieces(pieces.piece, owner, on)))),
            build.single(owner),
            build.EMPTY,
        )
        for owner, among in owners_of(pieces)
    )
    return build.combine(build.union, each, build.EMPTY)


def space_of(scope: Scope, pieces: Pieces, tree: Tree) -> Expr:
    """Where these pieces stand, if they stand together; nothing if they are off the track."""
    if pieces.piece.count == 1 and pieces.on is None:
        return pieces.piece.where.load(one_owner(scope, pieces, tree))
    spaces = scope.code.keep(spaces_of(pieces), "space")
    spread = build.less(build.ONE, build.count(spaces))
    scope.fault(
        spread, "not-unique", tree, "{it} must stand on one space, not on {}.", Plain("space", spaces)
    )
    return build.first(spaces)


def space_on_track(scope: Scope, pieces: Pieces, tree: Tree) -> Expr:
    space = scope.code.keep(space_of(scope, pieces, tree), "space")
    scope.fault(build.is_nothing(space), "nothing", tree, "{it} is not on the track.")
    return build.narrow(space, pieces.piece.track.spaces[0], pieces.piece.track.spaces[-1])


def distance_of(scope: Scope, pieces: Pieces, tree: Tree) -> Expr:
    """Steps from the beginning of the track, laps included."""
    piece = pieces.piece
    if piece.track.ring and piece.laps is None:
        fix = "Laps count only for lone pieces, in a game whose rules use `distance`. Try `.space.number`."
        raise spec_error("no-laps", f"The laps of `{piece.name}` are not counted.", tree.place, fix)
    step = step_of(piece.track, space_on_track(scope, pieces, tree))
    if piece.laps is None:
        return step
    laps = piece.laps.load(one_owner(scope, pieces, tree))
    return build.add(build.mul(laps, build.number(len(piece.track.routes[0]))), step)


def forget_shared_laps(scope: Scope) -> None:
    """Count laps from the hindmost piece, so that a race with no fixed length has finitely many positions."""
    code = scope.code
    for track in scope.things.tracks.values():
        racers = [
            (
                piece.laps,
                build.number(owner),
                build.less(build.number(NOTHING), piece.where.load(build.number(owner))),
            )
            for piece in pieces_on(scope, track)
            for owner in piece.owners
            if piece.laps and track.laps is None
        ]
        if not racers:
            continue
        ahead = build.number(limits.LAP_GAP)
        each = (build.cond(racing, laps.load(owner), ahead) for laps, owner, racing in racers)
        hindmost = code.keep(build.combine(build.least, each, ahead))
        with code.when(build.not_(build.equal(hindmost, build.ZERO))):
            for laps, owner, racing in racers:
                with code.when(racing):
                    gap = code.keep(build.sub(laps.load(owner), hindmost))
                    message = f"A piece is more than {limits.LAP_GAP} laps ahead of another."
                    place = scope.unit.declared[track.name].place
                    code.fail_if(build.less(ahead, gap), scope.site("range", place, message))
                    code.store(laps, owner, gap)
