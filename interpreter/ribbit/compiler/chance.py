"""Steps that let chance fall: `roll`, `deal` and `pick`."""

from __future__ import annotations

from collections.abc import Callable

from ribbit.automaton import build
from ribbit.automaton.expr import Expr
from ribbit.automaton.machine import Rest, Verb
from ribbit.automaton.statements import Offer
from ribbit.compiler import cards
from ribbit.compiler.convert import as_kind, kept, many, read_number
from ribbit.compiler.pauses import each_distinct, new_point, rest_at
from ribbit.compiler.scope import Scope
from ribbit.compiler.selections import needs_name, select
from ribbit.compiler.values import Pile, Plain
from ribbit.errors import nearest, spec_error
from ribbit.syntax.tree import Tree


def roll(scope: Scope, tree: Tree) -> None:
    name, code = tree.parts[0], scope.code
    if (die := scope.things.dice.get(name.text)) is None:
        fix = nearest(name.text, scope.things.dice, "Declare it under `dice`.")
        raise spec_error("unknown-name", f"No die is called `{name.text}`.", name.place, fix)
    scope.use(f"dice.{die.name}")
    point = new_point(scope, Rest.CHANCE, tree.place)
    point.verbs = (code.verb(Verb("roll", (die.kind,), chance=True)),)
    point.offers = [
        Offer(point.verbs[0], (build.number(face),), build.number(n)) for face, n in die.weights.items()
    ]
    rest_at(scope, code.point(point))
    code.assign(die.shows, build.chosen(build.ZERO, 1, min(die.weights), max(die.weights)))
    code.tell("roll", build.number(list(scope.things.dice).index(die.name)), build.read(die.shows))


def _draw(scope: Scope, verb: str, source: Callable[[], Plain], tree: Tree, lack: str) -> tuple[str, Expr]:
    """One member, each as likely as the next."""
    code = scope.code
    scope.fault(build.is_empty(source().expr), "empty", tree, lack)
    point = new_point(scope, Rest.CHANCE, tree.place)
    with code.aside() as point.offers:
        things = source()
        point.verbs = (code.verb(Verb(verb, (things.kind,), chance=True)),)
        with each_distinct(scope, things) as (each, alike):
            code.emit(Offer(point.verbs[0], (each,), alike))
    rest_at(scope, code.point(point))
    return things.kind, code.keep(build.chosen(build.ZERO, 1, 0, max(things.expr.high, 0)), things.kind)


def pick(scope: Scope, tree: Tree) -> Scope:
    selection = tree.parts[0]
    name = needs_name(selection)
    kind, picked = _draw(
        scope, "pick", lambda: select(scope, selection), selection, "{it} leaves nothing to pick."
    )
    return scope.bind(name, Plain(kind, picked))


def deal(scope: Scope, tree: Tree) -> None:
    how_many, source, destination, face_up = tree.parts
    at_most = how_many.kind == "up_to"
    code, number = scope.code, read_number(scope, how_many.parts[0] if at_most else how_many)
    if number.low > len(scope.things.cards) and not at_most:
        message = f"This deals {number.low} cards, but the game has only {len(scope.things.cards)}."
        raise spec_error("impossible", message, how_many.place, "Deal fewer, or add cards.")
    to = cards.read_destination(scope, destination)
    with code.aside() as work:
        pile = kept(scope, scope.value(source))
    if isinstance(pile, Pile):
        code.emit(*work)

    def supply() -> Plain:
        value = pile if isinstance(pile, Pile) else scope.value(source)
        found = many(scope, as_kind(scope, value, "card", source, "a zone"), source)
        if isinstance(pile, Pile):
            return found
        # A collection that is no zone would still hold the cards that were dealt from it.
        return Plain("card", build.minus(found.expr, scope.things.piles.load(cards.pile_of(to))))

    def deal_one() -> None:
        _, card = _draw(scope, "deal", supply, source, "{it} has no card left to deal.")
        dealt = Plain("card", build.single(card), pile.index if isinstance(pile, Pile) else None)
        cards.move_cards(scope, dealt, isinstance(pile, Pile), to, bool(face_up), tree)

    if number.low == number.high == 1 and not at_most:
        deal_one()
        return
    left = code.variable(build.greatest(number, build.ZERO), 0, max(number.high, 0))
    with code.loop():
        code.leave_if(build.equal(build.read(left), build.ZERO))
        if at_most:
            code.leave_if(build.is_empty(supply().expr))
        code.assign(left, build.sub(build.read(left), build.ONE))
        deal_one()
