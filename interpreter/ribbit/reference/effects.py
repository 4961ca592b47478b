"""What each step does, for the steps that are over at once. The others are in `running`."""

from __future__ import annotations

from functools import singledispatch

from ribbit.reference.board import Lane, Pieces, Standing
from ribbit.reference.cards import Zones, first_alike, move, paired
from ribbit.reference.expressions import Context, evaluate, keys_of
from ribbit.reference.faults import Fault, fault
from ribbit.typed import expressions as x
from ribbit.typed import steps as s
from ribbit.typed.components import Key, One, Thing, Track


@singledispatch
def carry_out(step: s.Step, c: Context) -> None:
    """Changes the context's position. All that a step names is worked out before anything changes."""
    raise TypeError(type(step))


@carry_out.register
def _set(step: s.Set, c: Context) -> None:
    target, value = step.target, evaluate(step.value, c)
    if isinstance(target, x.ValueOf):
        [key] = keys_of(target.variable, target.keys, target.at, c)
        _within(target.variable.bounds, value, step)
        c.position.values[target.variable.name, key] = value
    elif isinstance(target, x.AttributeOf):
        thing = evaluate(target.thing, c)
        _within(target.attribute.bounds, value, step)
        c.position.changed[target.attribute.name, thing] = value
        if value == target.attribute.values[thing.order]:
            del c.position.changed[target.attribute.name, thing]
    else:
        if target.die.kind == "number":
            faces = [face for face in target.die.weights if isinstance(face, int)]
            _within(range(min(0, *faces), max(0, *faces) + 1), value, step)
        c.position.dice[target.die.name] = value


def _within(bounds: range | None, value: One, step: s.Set) -> None:
    if bounds is not None and value not in bounds:
        message = (
            f"`{step.target.at.quote}` would become {value}, but its range is {bounds[0]}..{bounds[-1]}."
        )
        raise Fault("range", step.at.start, message)


@carry_out.register
def _eliminate(step: s.Eliminate, c: Context) -> None:
    leaving = [player for player in evaluate(step.players, c) if player in c.position.players]
    c.position.players = tuple(player for player in c.position.players if player not in leaving)
    for piece in c.components.pieces.values():
        theirs = Pieces(piece, tuple(key for key in piece.keys if piece.owner(key) in leaving))
        c.board.move(piece, c.board.standing(theirs, step.at), None, step.at)


# ---- Cards


def cards_of(source: Zones | tuple[Thing, ...], c: Context) -> tuple[Thing, ...]:
    return source.cards(c.position) if isinstance(source, Zones) else source


def destination(to: x.Expression, c: Context) -> Zones | Track:
    place: Zones | Lane = evaluate(to, c)
    return place.track if isinstance(place, Lane) else place


@carry_out.register
def _move_cards(step: s.MoveCards, c: Context) -> None:
    cards = evaluate(step.cards, c)
    if step.source:
        there = cards_of(evaluate(step.source, c), c)
        if step.cards.type.shape == x.NAMES:
            cards = _one_of_each(cards, there, step.source, c)
        else:
            cards = _those_there(cards, there, c)
    move(c.position, cards, destination(step.to, c) if step.to else None, step.at, step.under)


def _those_there(cards: tuple[Thing, ...], there: tuple[Thing, ...], c: Context) -> list[Thing]:
    found = paired(c.components, there, cards)
    return [card for card in there if card in found]


def _one_of_each(
    names: tuple[tuple[Thing, ...], ...], there: tuple[Thing, ...], source: x.Expression, c: Context
) -> list[Thing]:
    taken: list[Thing] = []
    for copies in filter(None, names):
        left = sorted(card for card in there if card not in taken)
        own = next((card for card in left if card in copies), None)
        found = own or next((card for card in left if first_alike(c.components, card, copies)), None)
        if found is None:
            raise fault("empty", source.at, f"does not hold {c.components.notation(copies[0])}")
        taken.append(found)
    return taken


@carry_out.register
def _shuffle(step: s.Shuffle, c: Context) -> None:
    zone = evaluate(step.zone, c)
    c.position.orders[zone.only] = (None,) * len(zone.cards(c.position))


@carry_out.register
def _reveal(step: s.Reveal, c: Context) -> None:
    """What a seat knows is no part of a position, so all that can happen here is a fault."""
    evaluate(step.cards, c)
    if step.audience:
        evaluate(step.audience, c)


# ---- Pieces


def _one(standing: tuple[Standing, ...], pieces: x.Expression) -> Standing:
    if len({one.key for one in standing}) > 1:
        raise fault("not-unique", pieces.at, "names pieces that are not alike, where one is needed")
    return standing[0]


def _key(pieces: Pieces, named: x.Expression, c: Context) -> Key:
    """Whose piece is to be placed."""
    if not named.type.several:
        return pieces.keys[0]
    if not (found := c.board.named(pieces, named.at)):
        raise fault("nothing", named.at, "is not on the track")
    return _one(found, named).key


@carry_out.register
def _move_pieces(step: s.MovePieces, c: Context) -> None:
    pieces, named = evaluate(step.pieces, c), step.pieces.type
    source = evaluate(step.source, c) if step.source else None
    to = evaluate(step.to, c) if step.to else None
    moving = c.board.standing(pieces, step.pieces.at)
    if source:
        if not (there := tuple(one for one in moving if one.space == source)):
            raise fault("empty", step.pieces.at, f"is not on space {source}")
        moving = (_one(there, step.pieces),)
    if (
        not moving
        and to
        and pieces.piece.count == 1
        and not (named.several or named.narrowed or named.pinned)
    ):
        c.board.place(pieces.piece, pieces.keys[0], to, step.at)
    else:
        c.board.move(pieces.piece, moving, to, step.at)


@carry_out.register
def _place(step: s.PlacePieces, c: Context) -> None:
    pieces, space = evaluate(step.pieces, c), evaluate(step.space, c)
    c.board.place(pieces.piece, _key(pieces, step.pieces, c), space, step.at)


@carry_out.register
def _place_beside(step: s.PlaceBeside, c: Context) -> None:
    pieces, other = evaluate(step.pieces, c), evaluate(step.other, c)
    key = _key(pieces, step.pieces, c)
    distance = c.board.distance(other, step.other.at)
    c.board.place_beside(pieces.piece, key, distance, 1 if step.ahead else -1, step.at)


@carry_out.register
def _advance(step: s.Advance, c: Context) -> None:
    pieces, steps = evaluate(step.pieces, c), evaluate(step.steps, c)
    one = _one(c.board.together(pieces, step.pieces.at), step.pieces)
    c.board.advance(pieces.piece, one, steps, step.only_free, step.at)


@carry_out.register
def _swap_pieces(step: s.SwapPieces, c: Context) -> None:
    these, those = evaluate(step.one, c), evaluate(step.other, c)
    one = _one(c.board.together(these, step.one.at), step.one)
    other = _one(c.board.together(those, step.other.at), step.other)
    c.board.swap(these.piece, one, those.piece, other, step.at)


@carry_out.register
def _change_spaces(step: s.ChangeSpaces, c: Context) -> None:
    spaces, removed = set(evaluate(step.spaces, c)), set(c.position.removed.get(step.track.name, ()))
    if not spaces <= set(step.track.spaces):
        raise fault("range", step.spaces.at, f"has a space that is not of `{step.track.name}`")
    if not step.present and spaces & set(c.board.crowd()):
        raise fault("full", step.spaces.at, "cannot be removed while pieces stand there")
    c.position.removed[step.track.name] = tuple(
        sorted(removed - spaces if step.present else removed | spaces)
    )
