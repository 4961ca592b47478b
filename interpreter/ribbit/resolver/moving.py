"""Steps that move cards and pieces."""

from __future__ import annotations

from dataclasses import replace

from ribbit.errors import SpecError, spec_error
from ribbit.resolver import board, names
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Doer, Scope
from ribbit.resolver.steps import in_play, pinned, settable, spelt_out
from ribbit.syntax.tree import ABSENT, Tree
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.components import Piece, Track, Zone
from ribbit.typed.expressions import (
    COPIES,
    NAMES,
    PIECES,
    ZONE,
    ZONES,
    Expression,
    Extent,
    Local,
)

# ---- Cards


def _destination(scope: Scope, value: Expression) -> Expression:
    if isinstance(value, e.ZoneOf) and value.type.shape == ZONES:
        if not any(isinstance(key, e.Constant) and key.type.shape == e.SET for key in value.keys):
            return names.zone_of(value.zone, tuple(to.something(scope, key) for key in value.keys), value.at)
        raise to.wrong_type(value, "one zone", board.say_which(value.zone, value.at).diagnostics[0].fix)
    if value.type.shape == ZONE or (isinstance(value.type.of, Track) and value.type.of.columns):
        return value
    fix = "Cards go to a zone, or to a track that is laid from `cards`."
    if isinstance(value, e.Read) and value.type.kind == "card":
        fix = "`let` names a zone's cards, not the zone. Write the zone itself here."
    raise to.wrong_type(value, "a zone", fix)


def _supply(scope: Scope, value: Expression) -> Expression:
    return value if value.type.shape == ZONE else to.things(scope, to.as_kind(scope, value, "card", "a zone"))


def _end_named(tree: Tree) -> tuple[Tree, bool]:
    """The place in `to bottom of deck`, and whether things go under what is there."""
    if tree.kind == "end_of" and not tree.parts[1]:
        return tree.parts[2], tree.parts[0].text == "bottom"
    return tree, False


def _move(scope: Scope, tree: Tree) -> s.Step:
    """`move`, and `remove`, which has no destination."""
    what, source, destination, face_up = (*tree.parts, ABSENT, ABSENT)[:4]
    if tree.kind == "remove" and (kinds := board.each_kind(scope, what)):
        return _remove_every_kind(scope, tree, kinds)
    (destination, under), value, at = _end_named(destination), scope.value(what), Extent(tree)
    if to.broken(value):
        for part in filter(None, (source, destination)):
            scope.value(part)
        raise SpecError
    if value.type.shape == PIECES:
        if face_up:
            raise spec_error(
                "wrong-type", "Only cards can be face up.", face_up.place, "Take these words out."
            )
        return _move_pieces(scope, tree, value, source, destination, under)
    track = scope.components.tracks.get(source.text)
    if tree.kind == "remove" and track and track.changing:
        scope.use(f"tracks.{track.name}")
        return s.ChangeSpaces(at, track, board.spaces_in(scope, value, track), False)
    if value.type.kind == "space":
        raise to.wrong_type(
            value, "a card or a piece", f"To take a space away, write `remove {what.text} from TRACK`."
        )
    here = scope.read(source, _supply) if source else None
    there = scope.read(destination, _destination) if destination else None
    ordered = there is not None and isinstance(there.type.of, Zone)
    if under and there and not ordered:
        raise to.wrong_type(there, "an ordered zone", "Declare it with `ordered: true`.")
    if (
        ordered
        and there
        and getattr(value.type.of, "shuffled", False)
        and not getattr(there.type.of, "shuffled", False)
    ):
        message = f"`{what.text}` may be shuffled, so its cards have no order to keep."
        raise spec_error(
            "wrong-type", message, what.place, f"Write `deal count({what.text}) from {what.text} to ...`."
        )
    cards = to.as_kind(scope, value, "card", "a card or a piece")
    if source and (to.is_single(cards) or cards.type.shape == COPIES):
        cards = to.names_of([cards], cards.at)
    elif not source or cards.type.shape != NAMES:
        cards = to.things(scope, cards)
    keeps_order = there is not None and there.type.of is not None
    return s.MoveCards(at, cards if keeps_order else to.unordered(cards), here, there, bool(face_up), under)


def _shuffle(scope: Scope, tree: Tree) -> s.Step:
    """A zone that has no order is shuffled already."""
    value = scope.value(tree.parts[0])
    if value.type.shape not in (ZONE, ZONES):
        raise to.wrong_type(value, "a zone", "Move the cards to a zone first.")
    if not isinstance(zone := value.type.of, Zone) or not zone.ordered:
        return s.Block(Extent(tree), ())
    if not zone.shuffled:
        raise to.wrong_type(value, "a zone's own name", f"Write `shuffle {zone.name}`.")
    return s.Shuffle(Extent(tree), _destination(scope, value))


def _deal(scope: Scope, tree: Tree) -> s.Step:
    amount, source, destination, face_up = tree.parts
    up_to, most = amount.kind == "up_to", len(scope.components.cards)
    count = scope.read(amount.parts[0] if up_to else amount, to.number)
    if _end_named(source)[1] or _end_named(destination)[1]:
        fix = "Write `move bottom of deck to ...`, or `move top of deck to bottom of ...`."
        raise spec_error("wrong-type", "`deal` goes from the top to the top.", tree.place, fix)
    source, destination = _end_named(source)[0], _end_named(destination)[0]
    places = scope.read(source, _supply), scope.read(destination, _destination)
    if not up_to and not scope.resolver.unsure and isinstance(n := to.known(scope, count), int) and n > most:
        message = f"This deals {n} cards, but the game has only {most}."
        raise spec_error("impossible", message, amount.place, "Deal fewer, or add cards.")
    return s.Deal(in_play(scope, tree), count, up_to, *places, bool(face_up))


def _reveal(scope: Scope, tree: Tree) -> s.Step:
    what, audience = tree.parts
    value, seats = scope.value(what), scope.read(audience, to.players) if audience else None
    if not (cards := to.of_kind(scope, value, "card")):
        raise to.wrong_type(value, "a card", f'To tell everyone a value, write `say "{{{what.text}}}"`.')
    return s.Reveal(Extent(tree), to.as_set(scope, cards), seats)


# ---- Pieces


def _space(scope: Scope, tree: Tree, pieces: Expression) -> Expression:
    return to.something(scope, board.spaces_for(scope, tree, pieces))


def _move_pieces(
    scope: Scope, tree: Tree, pieces: Expression, source: Tree, destination: Tree, under: bool
) -> s.Step:
    here, there = (_space(scope, part, pieces) if part else None for part in (source, destination))
    if not _stacks(scope, pieces):
        if under:
            raise to.wrong_type(pieces, "a piece that stacks", "Declare it with `stacks: true`.")
        return s.MovePieces(Extent(tree), pieces, here, there)
    if source:
        fix = f"Leave out `from`. For all that are there, write `{pieces.at.quote} on {source.text}`."
        raise spec_error("wrong-type", "Pieces that stack are told apart by name.", source.place, fix)
    return (
        _carry(scope, tree, pieces, "move {} to to_", under, to_=there)
        if there
        else _carry(scope, tree, pieces, "")
    )


def _remove_every_kind(scope: Scope, tree: Tree, kinds: list[Expression]) -> s.Step:
    """All are picked out before any leaves, as the spaces may be named by one of them."""
    what, source = tree.parts
    if source:
        fix = f"Write `remove {what.text} on {source.text}`."
        raise spec_error("wrong-type", "`from` takes one piece, of one kind.", source.place, fix)
    at, values = Extent(tree), [*map(pinned, kinds)]
    lets = [s.Let(at, Local("", value.type, value.at), value) for value in values]
    held = (e.Read(each.local.type, each.local.at, each.local) for each in lets)
    return s.Block(at, (*lets, *(_move_pieces(scope, tree, each, ABSENT, ABSENT, False) for each in held)))


def _place(scope: Scope, tree: Tree) -> s.Step:
    pieces = scope.read(tree.parts[0], lambda _, value: board.of_one_key(value))
    if tree.kind == "place":
        space = _space(scope, tree.parts[1], pieces)
        if _stacks(scope, pieces):
            return _carry(scope, tree, pieces, "place {} on to_", to_=space)
        return s.PlacePieces(Extent(tree), pieces, space)
    other = board.of_one_key(scope.value(tree.parts[1]))
    if board.kind_of(other).track is not (track := board.kind_of(pieces).track):
        raise to.wrong_type(other, f"a piece on `{track.name}`", "Use `place ... on`.")
    if _stacks(scope, pieces):
        verb = "place {} ahead of other_" if tree.kind == "place_ahead" else "place {} behind other_"
        return _carry(scope, tree, pieces, verb, other_=other)
    return s.PlaceBeside(Extent(tree), pieces, other, tree.kind == "place_ahead")


def _advance(scope: Scope, tree: Tree) -> s.Step:
    what, distance, only_free = tree.parts
    steps = scope.read(distance, to.number)
    pieces = board.of_one_key(scope.value(what))
    if _stacks(scope, pieces):
        return _carry(scope, tree, pieces, "advance {} by steps_", steps_=steps)
    return s.Advance(Extent(tree), pieces, steps, bool(only_free))


def _carry(
    scope: Scope, tree: Tree, pieces: Expression, verb: str, under: bool = False, **given: Expression
) -> s.Step:
    """Pieces that stack: `verb` is done to each that is named, and to all that stand on it."""
    piece = board.kind_of(pieces)
    it, keys = piece.name, board.every_key(piece, pieces.at)[0]
    lands = f"""
        for rider_ in load_: {verb.format(f"{it}(rider_)")}
        let others_ be key_ in keys_ except load_ where {it}(key_).space is {it}(one_).space
        for key_ in load_: add {0 if under else "count(others_)"} - base_ to {it}(key_).height
        {f"for key_ in others_: add count(load_) to {it}(key_).height" if under else ""}"""
    leaves = f"""
        for key_ in load_ except one_: subtract 1 from {it}(key_).height
        set {it}(one_).height to 0
        remove {it}(one_)"""
    body = f"""
        let base_ be {it}(one_).height
        let here_ be {it}(one_).space
        let load_ be [one_] + (key_ in keys_ where {it}(key_).height > base_ and {it}(key_).space is here_)
        {lands if verb else leaves}"""
    named = f"pieces_.{piece.axes[0].name}"
    if tree.kind not in ("move", "remove"):
        head = f"for one_ in [the [{named}]]:"
    else:
        there = "where pieces_ is not empty" if pieces.type.narrowed else ""
        head = f"for one_ in [{named}] {there} by {it}(one_).height:"
    first = "".join(f"let {name} be {name}\n" for name in given)
    return spelt_out(scope, tree, f"{first}{head}{body}", pieces_=pieces, keys_=keys, **given)


def _stacks(scope: Scope, pieces: Expression) -> bool:
    return isinstance(pieces.type.of, Piece) and pieces.type.of.heights is not None and not scope.implied


def _eliminate(scope: Scope, tree: Tree) -> s.Step:
    at, leaving = Extent(tree), scope.read(tree.parts[0], to.players)
    stacked = [piece for piece in scope.components.pieces.values() if piece.heights and piece.owned]
    if not stacked or to.broken(leaving):
        return s.Eliminate(at, leaving)
    local = Local("", leaving.type, at)
    who, removal = e.Read(local.type, at, local), replace(tree, kind="remove")
    removed = (_carry(scope, removal, board.pieces_of(piece, (who,), at), "") for piece in stacked)
    return s.Block(at, (s.Let(at, local, leaving), *removed, s.Eliminate(at, who)))


def _swap(scope: Scope, tree: Tree) -> s.Step:
    one, other = map(scope.value, tree.parts)
    if to.broken(one, other):
        raise SpecError
    if one.type.shape == PIECES:
        if (
            board.kind_of(other).track is not board.kind_of(one).track
            or _stacks(scope, one)
            or _stacks(scope, other)
        ):
            raise to.wrong_type(other, "a piece on the same track", "Only pieces that do not stack can swap.")
        return s.SwapPieces(Extent(tree), board.of_one_key(one), board.of_one_key(other))
    if settable(scope, one) and settable(scope, other):
        # Which two are meant is settled first, as either may be named by the value of the other.
        other, at = to.as_kind(scope, other, one.type.kind), Extent(tree)
        (lets, one), (more, other) = _held(one), _held(other)
        text = "let was_ be one_\nset one_ to other_\nset other_ to was_"
        return s.Block(at, (*lets, *more, spelt_out(scope, tree, text, one_=one, other_=other)))
    if one.type.shape in (ZONE, ZONES) and other.type.shape in (ZONE, ZONES):
        (lets, one), (more, other) = (_held(_destination(scope, side)) for side in (one, other))
        for side in (one, other):
            if getattr(side.type.of, "shuffled", False):
                raise to.wrong_type(
                    side, "a zone that is never shuffled", "Move the cards, and `shuffle` them."
                )
        text = "let mine_ be one_\nlet theirs_ be other_\nmove mine_ to other_\nmove theirs_ to one_"
        return s.Block(Extent(tree), (*lets, *more, spelt_out(scope, tree, text, one_=one, other_=other)))
    fix = "Swap two zones, two pieces, or two counters or markers. To trade cards, `move` each."
    raise spec_error(
        "wrong-type", f"`{one.at.quote}` and `{other.at.quote}` cannot be swapped.", tree.place, fix
    )


def _held(value: Expression) -> tuple[list[s.Step], Expression]:
    """A zone or a counter, by keys that are worked out once."""
    lets: list[s.Step] = []

    def hold(part: Expression) -> Expression:
        lets.append(s.Let(part.at, local := Local("", part.type, part.at), part))
        return e.Read(part.type, part.at, local)

    if isinstance(value, e.ZoneOf | e.ValueOf):
        return lets, replace(value, keys=tuple(map(hold, value.keys)))
    return lets, replace(value, thing=hold(value.thing)) if isinstance(value, e.AttributeOf) else value


DOERS: dict[str, Doer] = {
    "move": _move,
    "remove": _move,
    "deal": _deal,
    "shuffle": _shuffle,
    "reveal": _reveal,
    "place": _place,
    "place_ahead": _place,
    "place_behind": _place,
    "advance": _advance,
    "swap": _swap,
    "eliminate": _eliminate,
}
