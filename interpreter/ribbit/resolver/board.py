"""Sentences about pieces and spaces."""

from __future__ import annotations

from dataclasses import replace

from ribbit.errors import SpecError, spec_error
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Scope
from ribbit.source.nodes import Scalar
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import Family, One, Piece, Thing, Track
from ribbit.typed.expressions import FLAG, MAYBE, NUMBER, ONE, PIECES, SET, TRACK, Expression, Extent, Type

ALL = "pieces"  # of every kind, unless the spec has its own use for the name


def every_key(family: Family, at: Extent) -> tuple[Expression, ...]:
    return tuple(e.Constant(Type(axis.kind, SET), at, tuple(sorted(axis.values))) for axis in family.axes)


def pieces_of(piece: Piece, keys: tuple[Expression, ...], at: Extent) -> Expression:
    several = any(key.type.shape != ONE for key in keys)
    return e.PiecesOf(Type("piece", PIECES, piece, several), at, piece, keys)


def track_of(track: Track, player: Expression | None, at: Extent) -> Expression:
    return e.TrackOf(Type("space", TRACK, track, player is None and len(track.lanes) > 1), at, track, player)


def kind_of(pieces: Expression) -> Piece:
    if not isinstance(pieces.type.of, Piece):
        raise to.wrong_type(pieces, "a piece", "Name a piece, as in `my.pawn`. Cards take `move`.")
    return pieces.type.of


def of_one_key(pieces: Expression) -> Expression:
    """Pieces that are plainly several players' are refused; for others, only play can tell."""
    piece = kind_of(pieces)
    for key in pieces.keys if isinstance(pieces, e.PiecesOf) else ():
        if isinstance(key, e.Constant) and key.type.shape == SET and len(key.value) > 1:  # type: ignore[arg-type]
            raise say_which(piece, pieces.at)
    return pieces


def owner_of(pieces: Expression, at: Extent, axis: int = 0) -> Expression:
    if isinstance(pieces, e.PiecesOf) and not pieces.type.several:
        return pieces.keys[axis]
    type_ = Type(kind_of(pieces).axes[axis].kind, SET if pieces.type.several else ONE)
    return e.PieceOwner(type_, at, pieces, axis)


def say_which(family: Family, at: Extent, player: str = "p") -> SpecError:
    name, others = family.name, family.axes[family.owned :]
    if not others:
        fix = f"Say whose, as in `{player}.{name}` or `my.{name}`."
        return spec_error("no-player", f"Each player has their own `{name}`.", at.start, fix)
    example = f"{'my.' * family.owned}{name}({', '.join(str(axis.values[0]) for axis in others)})"
    return spec_error(
        "no-key", f"There is more than one `{name}`.", at.start, f"Say which, as in `{example}`."
    )


def numbered_space(scope: Scope, track: Expression, number: Expression, tree: Tree) -> Expression:
    of = track.type.of
    assert isinstance(of, Track)
    if of.columns:
        fix = f"Write `s in {of.name} where s.column == ...`, or name the space."
        raise spec_error("wrong-type", f"The spaces of `{of.name}` have no numbers.", tree.place, fix)
    if track.type.several:
        scope.whose(tree)
    return e.NumberedSpace(Type("space", MAYBE), Extent(tree), track, number)


def spaces_for(scope: Scope, tree: Tree, pieces: Expression) -> Expression:
    """One space or several, for these pieces. Numbers name the spaces of their track."""
    value = scope.value(tree)
    if to.broken(value, pieces):
        raise SpecError
    if value.type.kind != "number":
        return to.as_kind(scope, value, "space")
    track, at = kind_of(pieces).track, value.at
    lanes = len(track.lanes) > 1
    route = track.name in scope.components.routes
    numbered = [space for space in track.spaces if not route or space.name.isdecimal()]
    if not numbered:
        raise to.wrong_type(value, "a space", f"Say of which track, as in `{track.spaces[0].name}`.")
    if value.type.shape == ONE and not route and not (pieces.type.several and (lanes or track.columns)):
        owner = owner_of(pieces, at) if lanes else None
        return numbered_space(scope, track_of(track, owner, at), value, tree)
    return _by_number(scope, value, numbered)


def _by_number(scope: Scope, value: Expression, numbered: list[Thing]) -> Expression:
    at = value.at
    table: dict[One, tuple[Thing, ...]] = {}
    for space in numbered:
        number = scope.components.spaces[space.order].number
        table[number] = (*table.get(number, ()), space)
    if to.is_single(value):
        return e.Lookup(Type("space", SET), at, value, table, ())
    if isinstance(numbers := to.known(scope, value), tuple | range):
        spaces = (space for number in table if number in numbers for space in table[number])
        return e.Constant(Type("space", SET), at, tuple(sorted(spaces)))
    local = e.Local("", NUMBER, at)
    each = e.Lookup(Type("space", SET), at, e.Read(NUMBER, at, local), table, ())
    return e.Each(each.type, at, local, to.things(scope, value), each)


def spaces_in(scope: Scope, value: Expression, track: Track) -> Expression:
    """A SET of spaces, for which numbers stand too."""
    if value.type.kind != "number":
        return to.as_set(scope, to.as_kind(scope, value, "space"))
    return _by_number(scope, value, list(track.spaces))


def piece_called(scope: Scope, name: str) -> Piece | None:
    """By its name or its plural."""
    pieces = scope.components.pieces
    forms = (name, name.removesuffix("s"), name.removesuffix("es"), name.removesuffix("ies") + "y")
    irregular = (piece for piece in pieces.values() if piece.plural == name)
    return next((pieces[form] for form in forms if form in pieces), next(irregular, None))


def each_kind(scope: Scope, tree: Tree) -> list[Expression]:
    """`pieces`, `my.pieces` or `pieces on X`, read once for each kind of piece. Empty for other sentences."""
    core = tree
    while core.is_operation("on"):
        core = core.parts[0]
    owners = core.parts[:1] if core.kind == "attribute" else ()
    resolver, said = scope.resolver, core.parts[1] if owners else core
    attributes = (name for _, name in scope.components.attributes)
    taken = (resolver.names, *((attributes,) if owners else (scope.names, resolver.labels)))
    if said.text != ALL or any(ALL in names for names in taken) or piece_called(scope, ALL):
        return []

    def of_kind(part: Tree, piece: Piece) -> Tree:
        if part is not core:
            return replace(part, parts=(of_kind(part.parts[0], piece), *part.parts[1:]))
        name = Tree("token", (), Scalar(piece.name, core.place), 0, len(piece.name))
        return replace(core, kind="kind_of_piece", parts=(name, *owners))

    kinds = [piece for piece in scope.components.pieces.values() if piece.owned or not owners]
    found = [scope.value(of_kind(tree, piece)) for piece in kinds]
    if to.broken(*found):
        raise SpecError
    return found


def of_several_kinds(scope: Scope, tree: Tree) -> SpecError:
    message = f"`{tree.text}` stands for pieces of every kind, and cannot be used so."
    fix = (
        f"Name one kind, such as `{next(iter(scope.components.pieces))}`. `pieces` goes with `remove`, "
        "`count`, `spaces of`, `is empty`, `in a line` and `.owner`."
    )
    return spec_error("wrong-type", message, tree.place, fix)


def whereabouts(scope: Scope, tree: Tree) -> Expression:
    """A sentence's value; but of `pieces`, the spaces that they stand on."""
    if not (kinds := each_kind(scope, tree)):
        return scope.value(tree)
    type_, at = Type("space", SET), Extent(tree)
    return e.Gather(type_, at, tuple(e.PieceSpaces(type_, at, each) for each in kinds))


def owners_of(scope: Scope, kinds: list[Expression], tree: Tree) -> Expression:
    """The players who have any of these pieces."""
    type_, at, owners = Type("player", SET), Extent(tree), []
    for pieces in (each for each in kinds if kind_of(each).owned):
        none = e.IsEmpty(FLAG, at, e.PieceSpaces(Type("space", SET), at, pieces))
        owner = to.as_set(scope, owner_of(pieces, at))
        owners.append(e.Conditional(type_, at, none, e.Constant(type_, at, ()), owner))
    return e.Gather(type_, at, (*owners,)) if owners else e.Constant(type_, at, ())


def _hidden_plural(scope: Scope, tree: Tree) -> str:
    piece, declared = piece_called(scope, tree.text), scope.resolver.names.get(tree.text)
    if not piece or not declared:
        return ""
    hides = f"`{tree.text}` under `{declared.section}` hides the piece's plural."
    return f"{hides} Rename it, or write `{piece.name}`."


def on(scope: Scope, tree: Tree, pieces: Expression) -> Expression:
    if pieces.type.shape != PIECES and not to.broken(pieces):
        fix = _hidden_plural(scope, tree.parts[0]) or "To narrow a collection, write `within`."
        raise to.wrong_type(pieces, "a piece", fix)
    spaces = to.as_set(scope, spaces_for(scope, tree.parts[2], pieces))
    return e.PiecesOn(pieces.type._replace(narrowed=True), Extent(tree), pieces, spaces)


def spaces_of(scope: Scope, tree: Tree) -> Expression:
    value, type_ = whereabouts(scope, tree.parts[0]), Type("space", SET)
    if value.type.shape == PIECES:
        return e.PieceSpaces(type_, Extent(tree), value)
    if value.type.kind not in ("space", "card") and (fix := _hidden_plural(scope, tree.parts[0])):
        raise to.wrong_type(value, "a piece", fix)
    if value.type.kind == "card" and any(track.columns for track in scope.components.tracks.values()):
        return e.SpacesMadeBy(type_, Extent(tree), to.things(scope, value))
    return to.things(scope, to.as_kind(scope, value, "space", "a piece or a track"))


def piece_attribute(pieces: Expression, name: str, at: Extent) -> Expression | None:
    piece = kind_of(pieces)
    if name == "space":
        return e.PieceSpace(Type("space", MAYBE), at, of_one_key(pieces) if piece.count == 1 else pieces)
    if name == "distance":
        if piece.track.ring and not piece.counts_laps:
            fix = "Laps count only for lone pieces. Try `.space.number`."
            raise spec_error("no-laps", f"The laps of `{piece.name}` are not counted.", pieces.at.start, fix)
        return e.Distance(NUMBER, at, of_one_key(pieces) if piece.count == 1 else pieces)
    axes = [axis.name for axis in piece.axes]
    if name == "height" and piece.heights:
        key = owner_of(of_one_key(pieces), at)
        return e.ValueOf(
            NUMBER, at, piece.heights, (e.Only(Type(key.type.kind), at, key) if pieces.type.several else key,)
        )
    return owner_of(pieces, at, axes.index(name)) if name in axes else None


def next_space(scope: Scope, space: Expression, onward: bool, tree: Tree) -> Expression:
    """From a space that lanes share, the way on is that of whoever is acting."""
    of = space.value if isinstance(space, e.Something) else space
    whose = of.pieces if isinstance(of, e.PieceSpace) else of.track if isinstance(of, e.NumberedSpace) else of
    named = whose.type.of.track if isinstance(whose.type.of, Piece) else whose.type.of
    tracks = (
        [named]
        if named in scope.components.tracks.values() and isinstance(named, Track)
        else list(scope.components.tracks.values())
    )
    if isinstance(of, e.Constant):
        tracks = [track for track in tracks if of.value in track.spaces]
    merging = [len(track.lanes) > 1 and bool(set(track.lanes[0]) & set(track.lanes[1])) for track in tracks]
    if merging and all(merging):
        scope.whose(tree)
    return e.NextSpace(Type("space", MAYBE), Extent(tree), space, onward)
