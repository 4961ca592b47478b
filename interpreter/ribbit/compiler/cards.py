"""Steps that move and reveal cards."""

from __future__ import annotations

from ribbit.automaton import build
from ribbit.automaton.expr import Expr, mask_of
from ribbit.compiler import repeats
from ribbit.compiler.convert import as_kind, cards_called, kept, many, only, read_many, wrong_type
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Laying, Track
from ribbit.compiler.values import Pile, Piles, Plain, Route, Value
from ribbit.syntax.tree import Tree

_FEW = 4  # so few piles are searched one by one, without a loop


def read_destination(scope: Scope, tree: Tree) -> Pile | Route:
    value = kept(scope, scope.value(tree))
    if isinstance(value, Piles):
        if value.owners.is_const and value.owners.value.bit_count() > 1:
            raise wrong_type(tree, value, "one zone", f"Say whose, as in `my.{value.zone.name}`.")
        owner = only(scope, Plain("player", value.owners), tree).expr
        return Pile(scope.code.keep(build.add(build.number(value.zone.first), owner)))
    if isinstance(value, Pile) or (isinstance(value, Route) and value.track.laying):
        return value
    fix = "Cards go to a zone, or to a track that is laid from `cards`."
    if tree.text in scope.names and isinstance(value, Plain) and value.kind == "card":
        fix = "`let` names a zone's cards, not the zone. Write the zone itself here."
    raise wrong_type(tree, value, "a zone", fix)


def read_cards(scope: Scope, value: Value, tree: Tree, source: Tree) -> tuple[Plain, bool]:
    """The cards that a step names, and whether they are sure to be in their `pile`."""
    named = as_kind(scope, value, "card", tree, "a card or a piece")
    cards = many(scope, named, tree)
    if not source:
        return cards, isinstance(value, Pile)
    place = scope.value(source)
    there = many(scope, as_kind(scope, place, "card", source, "a zone"), source)
    found = scope.code.keep(build.inter(cards.expr, there.expr), "card")
    if not named.expr.is_set and (copies := repeats.copies(scope, named)):
        found = scope.code.keep(build.cond(build.any_(found), found, build.inter(copies, there.expr)), "card")
    by_name = tree.text in scope.unit.labels or (isinstance(value, Plain) and value.kind != "card")
    if by_name or not named.expr.is_set:
        absent = build.and_(build.any_(cards.expr), build.is_empty(found))
        scope.fault(absent, "empty", source, "{it} does not hold {}.", Plain("card", build.first(cards.expr)))
        found = build.single(scope.code.keep(build.first(found), "card"))
    return Plain("card", found, there.pile), isinstance(place, Pile)


def _hidden_piles(scope: Scope) -> list[int]:
    piles = range(scope.things.piles.size)
    return [pile for pile in piles if (zone := scope.things.pile_owner(pile)[0]) and zone.seen_by != "all"]


def pile_of(to: Pile | Route | None) -> Expr:
    if isinstance(to, Route) and to.track.laying:
        return build.number(to.track.laying.pile)
    return to.index if isinstance(to, Pile) else build.NONE


def move_cards(
    scope: Scope, cards: Plain, sure: bool, to: Pile | Route | None, face_up: bool, tree: Tree
) -> None:
    """`to` is None to take them out of the game."""
    code, things = scope.code, scope.things
    moved = code.keep(cards.expr, "card")
    laying = to.track.laying if isinstance(to, Route) else None
    pile = pile_of(to)
    code.tell("cards", moved, pile, build.number(face_up))
    _lift(scope, moved, cards.pile, sure, tree)
    if isinstance(to, Route) and laying:
        _lay(scope, moved, to.track, laying, tree)
    elif to:
        code.store(things.piles, pile, build.union(things.piles.load(pile), moved))
    if things.shown:
        in_sight = build.and_(
            build.number(face_up), build.has(build.fixed_set(mask_of(_hidden_piles(scope))), pile)
        )
        shown = things.shown.load()
        code.store(
            things.shown,
            build.ZERO,
            build.cond(in_sight, build.union(shown, moved), build.minus(shown, moved)),
        )
    if things.known:
        for seat in map(build.number, range(things.players)):
            code.store(things.known, seat, build.minus(things.known.load(seat), moved))


def _lift(scope: Scope, cards: Expr, likely: Expr | None, sure: bool, tree: Tree) -> None:
    code, piles = scope.code, scope.things.piles

    def take_from(pile: Expr) -> None:
        code.store(piles, pile, build.minus(piles.load(pile), cards))

    laid = [track.laying.pile for track in scope.things.tracks.values() if track.laying]
    with code.aside() as anywhere:
        for pile in laid:
            stuck = build.inter(piles.load(build.number(pile)), cards)
            message = "{} cannot be moved: it is part of a track."
            scope.fault(build.any_(stuck), "empty", tree, message, Plain("card", stuck))
        if piles.size - len(laid) <= _FEW:
            for pile in range(piles.size - len(laid)):
                take_from(build.number(pile))
        else:
            with code.each(build.below(build.number(piles.size - len(laid))), "number") as each:
                take_from(each)
    if likely is None:
        code.emit(*anywhere)
        return
    with code.aside() as there:
        take_from(likely)
    code.branch(
        build.TRUE if sure else build.is_empty(build.minus(cards, piles.load(likely))), there, anywhere
    )


def _lay(scope: Scope, cards: Expr, track: Track, laying: Laying, tree: Tree) -> None:
    code, piles, pile = scope.code, scope.things.piles, build.number(laying.pile)
    with code.each(cards, "card") as card:
        column = code.keep(build.count(piles.load(pile)))
        no_room = build.at_most(build.number(laying.cards.size), column)
        scope.fault(no_room, "full", tree, f"`{track.name}` already has all its {laying.cards.size} cards.")
        column = build.narrow(column, 0, laying.cards.size - 1)
        code.store(piles, pile, build.union(piles.load(pile), build.single(card)))
        code.store(laying.cards, column, card)
        left = build.add(
            build.number(track.spaces[0] + bool(track.ends)), build.mul(column, build.number(laying.width))
        )
        with code.each(build.look_up(laying.shapes, card, True), "number") as row:
            code.store(
                laying.spaces,
                build.ZERO,
                build.union(laying.spaces.load(), build.single(build.add(left, row))),
            )


def reveal(scope: Scope, tree: Tree) -> None:
    what, audience = tree.parts
    code, things = scope.code, scope.things
    value = scope.value(what)
    if isinstance(value, Plain) and value.kind != "card" and not cards_called(scope, value):
        raise wrong_type(what, value, "a card", f'To tell everyone a value, write `say "{{{what.text}}}"`.')
    cards = code.keep(many(scope, as_kind(scope, value, "card", what), what).expr, "card")
    seats = code.keep(read_many(scope, audience, "player").expr, "player") if audience else scope.everyone()
    code.tell("reveal", cards, seats)
    if not (isinstance(value, Piles) and value.zone.seen_by != "all"):
        # Only hidden cards are noted, or equal positions would be different states.
        hidden = (things.piles.load(build.number(pile)) for pile in _hidden_piles(scope))
        cards = build.inter(cards, build.combine(build.union, hidden, build.EMPTY))
    if audience and things.known:
        with code.each(seats, "player") as seat:
            code.store(things.known, seat, build.union(things.known.load(seat), cards))
    elif things.shown:
        code.store(things.shown, build.ZERO, build.union(things.shown.load(), cards))
