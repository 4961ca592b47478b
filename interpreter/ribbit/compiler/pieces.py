"""Steps that place, move and remove pieces."""

from __future__ import annotations

from dataclasses import replace

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.compiler import board
from ribbit.compiler.convert import bounded, kept, plain, read_number, something, wrong_type
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Piece
from ribbit.compiler.values import Pieces, Plain, Route
from ribbit.syntax.tree import Tree

_UNWATCHED_STEPS = 20_000  # a longer walk counts its steps


def _read_pieces(scope: Scope, tree: Tree) -> Pieces:
    value = kept(scope, scope.value(tree))
    if not isinstance(value, Pieces):
        raise wrong_type(tree, value, "a piece", "Name a piece, as in `my.pawn`. Cards take `move`.")
    return value


def _read_space(scope: Scope, tree: Tree, pieces: Pieces) -> Expr:
    return scope.code.keep(something(scope, board.read_spaces(scope, tree, pieces), tree), "space")


def _restack(scope: Scope, piece: Piece, owner: Expr, space: Expr, change: Expr, arrives: bool) -> None:
    """Change how many of an owner's several pieces are on a space."""
    code, where = scope.code, piece.where
    space = build.narrow(space, piece.track.spaces[0], piece.track.spaces[-1])
    with code.aside() as flip:
        code.store(
            where, owner, (build.union if arrives else build.minus)(where.load(owner), build.single(space))
        )
    if piece.stacks is None:
        code.emit(*flip)
        return
    with code.when(build.has(build.fixed_set(piece.track.roomy), space)):
        index = code.keep(board.stack_index(piece, owner, space))
        code.store(
            piece.stacks, index, (build.add if arrives else build.sub)(piece.stacks.load(index), change)
        )
    roomy = build.has(build.fixed_set(piece.track.roomy), space)
    some_left = build.and_(
        roomy, build.less(build.ZERO, piece.stacks.load(board.stack_index(piece, owner, space)))
    )
    code.branch(build.TRUE if arrives else build.not_(some_left), flip)


def _lift(scope: Scope, piece: Piece, owner: Expr, space: Expr, count: Expr) -> None:
    if piece.count == 1:
        scope.code.store(piece.where, owner, build.NONE)
    else:
        _restack(scope, piece, owner, space, count, arrives=False)


def _land(scope: Scope, piece: Piece, owner: Expr, source: Expr, space: Expr, count: Expr) -> None:
    scope.code.tell("piece", build.number(piece.index), owner, source, space, count)
    if piece.count == 1:
        scope.code.store(piece.where, owner, space)
    else:
        _restack(scope, piece, owner, space, count, arrives=True)


def _check_room(scope: Scope, piece: Piece, owner: Expr, space: Expr, count: Expr, tree: Tree) -> None:
    track, where = piece.track, Plain("space", space)
    route = plain(scope, Route(track, owner if piece.each else None), tree).expr
    scope.fault(
        build.not_(build.has(route, space)), "range", tree, f"This {piece.name} cannot stand on {{}}.", where
    )
    if track.holds is None:
        return
    if track.holds == 1 and count.high == 1:
        full = build.has(board.full_spaces(scope, track), space)
    else:
        over = build.less(build.number(track.holds), build.add(board.crowd(scope, track, space), count))
        full = build.and_(build.not_(build.has(build.fixed_set(track.ends), space)), over)
    scope.fault(full, "full", tree, f"Space {{}} has no room for this {piece.name}.", where)


def _carry(
    scope: Scope, piece: Piece, owner: Expr, source: Expr, to: Expr | None, count: Expr, tree: Tree
) -> None:
    """`to` is None to take them off the track."""
    _lift(scope, piece, owner, source, count)
    if to is not None:
        _check_room(scope, piece, owner, to, count, tree)
        _land(scope, piece, owner, source, to, count)
        return
    scope.code.tell("piece", build.number(piece.index), owner, source, build.NONE, count)
    if piece.laps:
        scope.code.store(piece.laps, owner, build.ZERO)


def carry_all(scope: Scope, pieces: Pieces, to: Expr | None, tree: Tree) -> None:
    code, piece = scope.code, pieces.piece
    if pieces.owners.is_set:
        with code.each(board.present_owners(scope, pieces), "player") as owner:
            carry_all(scope, replace(pieces, owners=owner), to, tree)
    elif piece.count == 1:
        source = code.keep(piece.where.load(pieces.owners), "space")
        among = build.TRUE if pieces.on is None and to is not None else build.any_(board.spaces_of(pieces))
        with code.when(among):
            _carry(scope, piece, pieces.owners, source, to, build.ONE, tree)
    else:
        with code.each(board.spaces_of(pieces), "space") as source:
            count = code.keep(board.count_at(piece, pieces.owners, source))
            _carry(scope, piece, pieces.owners, source, to, count, tree)


def move_pieces(scope: Scope, pieces: Pieces, source: Tree, destination: Tree, tree: Tree) -> None:
    """With `from`, one piece moves; without, all that are named. With no destination they leave the track."""
    to = _read_space(scope, destination, pieces) if destination else None
    if not source:
        carry_all(scope, pieces, to, tree)
        return
    space = _read_space(scope, source, pieces)
    here = replace(
        pieces, on=build.inter(build.single(space), pieces.on) if pieces.on else build.single(space)
    )
    absent = build.is_empty(board.spaces_of(here))
    scope.fault(absent, "empty", tree.parts[0], "{it} is not on space {}.", Plain("space", space))
    owner = pieces.owners
    if owner.is_set:
        owner = build.narrow(build.first(board.present_owners(scope, here)), 0, pieces.piece.where.size - 1)
    _carry(scope, pieces.piece, scope.code.keep(owner, "player"), space, to, build.ONE, tree)


def _set_laps(scope: Scope, piece: Piece, owner: Expr, laps: Expr, tree: Tree) -> None:
    if piece.laps:
        low, high = piece.laps.slot.low, piece.laps.slot.high
        message = f"This {piece.name} would be on lap {{}}, but `{piece.track.name}` counts only {high}."
        scope.code.store(piece.laps, owner, bounded(scope, laps, low, high, tree, message))


def _enter(scope: Scope, pieces: Pieces, owner: Expr, space: Expr, laps: Expr, tree: Tree) -> None:
    """Put a lone piece on a space, or one more of several."""
    piece, source = pieces.piece, build.NONE
    if piece.count == 1:
        source = scope.code.keep(piece.where.load(owner), "space")
        _lift(scope, piece, owner, source, build.ONE)
    else:
        none_left = build.equal(board.count_pieces(scope, Pieces(piece, owner)), build.number(piece.count))
        scope.fault(none_left, "empty", tree.parts[0], "Every {it} is already on the track.")
    _check_room(scope, piece, owner, space, build.ONE, tree)
    _land(scope, piece, owner, source, space, build.ONE)
    _set_laps(scope, piece, owner, laps, tree)


def place(scope: Scope, tree: Tree) -> None:
    pieces = _read_pieces(scope, tree.parts[0])
    owner = board.one_owner(scope, pieces, tree.parts[0])
    _enter(
        scope,
        pieces,
        owner,
        _read_space(scope, tree.parts[1], replace(pieces, owners=owner)),
        build.ZERO,
        tree,
    )


def place_beside(scope: Scope, tree: Tree) -> None:
    pieces, other = (_read_pieces(scope, part) for part in tree.parts)
    if other.piece.track is not pieces.piece.track:
        raise wrong_type(
            tree.parts[1], other, f"a piece on `{pieces.piece.track.name}`", "Use `place ... on`."
        )
    owner = board.one_owner(scope, pieces, tree.parts[0])
    source = board.space_on_track(scope, other, tree.parts[1])
    laps = other.piece.laps.load(board.one_owner(scope, other, tree)) if other.piece.laps else build.ZERO
    steps = build.number(1 if tree.kind == "place_ahead" else -1)
    space, more = _walk(scope, pieces.piece, owner, source, steps, False, tree)
    _enter(scope, pieces, owner, space, scope.code.keep(build.add(laps, more)), tree)


def advance(scope: Scope, tree: Tree) -> None:
    what, distance, only_free = tree.parts
    pieces = _read_pieces(scope, what)
    piece, steps = pieces.piece, scope.code.keep(read_number(scope, distance))
    source = board.space_on_track(scope, pieces, what)
    owner = board.one_owner(scope, pieces, what)
    _lift(scope, piece, owner, source, build.ONE)
    space, laps = _walk(scope, piece, owner, source, steps, bool(only_free), tree)
    if not only_free:
        _check_room(scope, piece, owner, space, build.ONE, tree)
    _land(scope, piece, owner, source, space, build.ONE)
    if piece.laps:
        _set_laps(scope, piece, owner, build.add(piece.laps.load(owner), laps), tree)


def _walk(
    scope: Scope, piece: Piece, owner: Expr, source: Expr, steps: Expr, only_free: bool, tree: Tree
) -> tuple[Expr, Expr]:
    """The space so many steps on, and the laps gained on the way."""
    code, track = scope.code, piece.track
    lane, length = owner if len(track.routes) > 1 else build.ZERO, len(track.routes[0])
    off_the_end = f"This takes the {piece.name} off the end of `{track.name}`."
    if not only_free and not track.laying:
        step = code.keep(build.add(board.step_of(track, source), steps))
        if track.ring:
            step, laps = build.mod(step, build.number(length)), build.div(step, build.number(length))
        else:
            outside = build.or_(build.is_nothing(step), build.at_most(build.number(length), step))
            scope.fault(outside, "range", tree, off_the_end)
            laps = build.ZERO
        return code.keep(board.space_at(track, lane, step), "space"), laps

    counted = plain(scope, Route(track), tree).expr
    counted = code.keep(
        build.minus(counted, board.full_spaces(scope, track)) if only_free else counted, "space"
    )
    most = max(steps.high, -steps.low)
    forward = build.at_most(build.ZERO, steps)
    way = code.keep(build.cond(forward, build.ONE, build.number(-1)))
    at = code.variable(board.step_of(track, source), -1, length)
    left = code.variable(build.cond(forward, steps, build.sub(build.ZERO, steps)), 0, most)
    gained = code.variable(build.ZERO, min(steps.low, 0), max(steps.high, 0))
    with code.loop():
        code.leave_if(build.equal(build.read(left), build.ZERO))
        if most * length > _UNWATCHED_STEPS:
            code.tick(scope.rule, tree.place)
        code.assign(at, build.add(build.read(at), way))
        for edge, across, possible in ((length, 0, way.high > 0), (-1, length - 1, way.low < 0)):
            past = build.and_(build.number(possible), build.equal(build.read(at), build.number(edge)))
            if not track.ring:
                scope.fault(past, "range", tree, off_the_end)
                continue
            with code.when(past):
                code.assign(at, build.number(across))
                code.assign(gained, build.add(build.read(gained), way))
        with code.when(build.has(counted, board.space_at(track, lane, build.read(at)))):
            code.assign(left, build.sub(build.read(left), build.ONE))
    return code.keep(board.space_at(track, lane, build.read(at)), "space"), build.read(gained)
