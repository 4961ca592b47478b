"""The value of each expression, and the legal moves of each action.

The resolver has checked every type, so values go about as `Any`. `typed.expressions` says what each shape is.
"""

from __future__ import annotations

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ribbit import limits
from ribbit.reference.board import BoardReader, Lane, Pieces
from ribbit.reference.cards import Zones, face, first_alike, paired
from ribbit.reference.faults import Fault, NotOne, fault
from ribbit.typed import expressions as x
from ribbit.typed.components import Attribute, Components, Family, Key, One, Position, Thing
from ribbit.typed.rules import Action, Choice, Condition

__all__ = ["Context", "Fault", "Objection", "evaluate", "moves", "refusal", "spoken"]


@dataclass(frozen=True)
class Context:
    """All that a sentence can see."""

    components: Components
    position: Position
    actions: Mapping[str, Action]
    me: Thing | None = None
    names: Mapping[x.Local, Any] = field(default_factory=dict)

    def naming(self, local: x.Local, value: object) -> Context:
        return self.seeing(self.me, {**self.names, local: value})

    def seeing(self, me: Thing | None, names: Mapping[x.Local, Any]) -> Context:
        return Context(self.components, self.position, self.actions, me, names)

    @property
    def board(self) -> BoardReader:
        return BoardReader(self.components, self.position)


def evaluate(expression: x.Expression, context: Context) -> Any:
    """Raises a `Fault` if it cannot be worked out."""
    return _MEANINGS[type(expression)](expression, context)


Kind = TypeVar("Kind", bound=x.Expression)
Meaning = Callable[[Kind, Context], Any]
_MEANINGS: dict[type, Meaning[Any]] = {}


def means(kind: type[Kind]) -> Callable[[Meaning[Kind]], None]:
    return lambda meaning: _MEANINGS.__setitem__(kind, meaning)


# ---- Names


@means(x.Constant)
def _constant(e: x.Constant, c: Context) -> Any:
    return e.value


@means(x.Read)
def _read(e: x.Read, c: Context) -> Any:
    return c.names[e.local]


@means(x.Use)
def _use(e: x.Use, c: Context) -> Any:
    arguments = [evaluate(argument, c) for argument in e.arguments]
    return evaluate(
        e.definition.body, c.seeing(c.me, dict(zip(e.definition.parameters, arguments, strict=True)))
    )


@means(x.Me)
def _me(e: x.Me, c: Context) -> Any:
    if c.me is None:
        raise fault("nothing", e.at, "needs a player, but nobody is acting")
    return c.me


@means(x.As)
def _as(e: x.As, c: Context) -> Any:
    return evaluate(e.value, c.seeing(evaluate(e.player, c), c.names))


@means(x.PlayersIn)
def _players(e: x.PlayersIn, c: Context) -> Any:
    return c.position.players


@means(x.Winners)
def _winners(e: x.Winners, c: Context) -> Any:
    return c.position.winners


@means(x.CurrentPhase)
def _phase(e: x.CurrentPhase, c: Context) -> Any:
    return c.position.phase


@means(x.CurrentEnding)
def _ending(e: x.CurrentEnding, c: Context) -> Any:
    return c.position.ending


@means(x.Can)
def _can(e: x.Can, c: Context) -> Any:
    return bool(_allowed(c.actions[e.action], c))


# ---- Conversions


def members(value: Any, at: x.Extent) -> list[Any]:
    """What a value brings to a collection: nothing, itself, or its own members."""
    if isinstance(value, range):
        collectable([*value[:1], *value[-1:]], at)
        return list(value)
    if type(value) is tuple:
        return [member for part in value for member in members(part, at)]
    return [] if value is None else [value]


def collectable(found: Iterable[One], at: x.Extent) -> None:
    for member in found:
        if isinstance(member, int) and not 0 <= member < limits.THINGS:
            message = f"A collection holds only the numbers 0 to {limits.THINGS - 1}, not {member}."
            raise Fault("range", at.start, message)


def _collection(e: x.Expression, found: Iterable[Any]) -> tuple[Any, ...]:
    """These members, in the shape that `e` has."""
    if e.type.shape == x.LIST:
        return tuple(found)
    once = dict.fromkeys(found)
    collectable(once, e.at)
    return tuple(once if e.type.shape == x.ORDERED else sorted(once))


@means(x.Something)
def _something(e: x.Something, c: Context) -> Any:
    if (value := evaluate(e.value, c)) is None:
        raise fault("nothing", e.value.at, f"is nothing, where a {e.type.kind} is needed")
    return value


@means(x.Checked)
def _checked(e: x.Checked, c: Context) -> Any:
    if not evaluate(e.test, c):
        raise Fault(e.fault, e.at.start, e.message)
    return evaluate(e.value, c)


@means(x.Only)
def _only(e: x.Only, c: Context) -> Any:
    if len(things := evaluate(e.things, c)) != 1:
        found = list(things) or "none"
        message = f"`{e.at.quote}` must be exactly one {e.type.kind}, but it is {found}."
        raise NotOne("not-unique", e.at.start, message)
    return things[0]


@means(x.Representative)
def _representative(e: x.Representative, c: Context) -> Any:
    cards = evaluate(e.cards, c)
    looks = {_attribute(c, e.attribute, card) if e.attribute else face(c.components, card) for card in cards}
    if len(looks) != 1:
        raise fault("not-unique", e.cards.at, f"must be exactly one card, but it is {list(cards) or 'none'}")
    return cards[0]


@means(x.Gather)
def _gather(e: x.Gather, c: Context) -> Any:
    return _collection(e, [member for item in e.items for member in members(evaluate(item, c), item.at)])


@means(x.Names)
def _names(e: x.Names, c: Context) -> Any:
    return tuple(tuple(members(evaluate(item, c), item.at)) for item in e.items)


@means(x.Lookup)
def _lookup(e: x.Lookup, c: Context) -> Any:
    return e.table.get(evaluate(e.value, c), e.default)


# ---- Numbers and logic

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _number(e: x.Expression, number: int) -> int:
    if abs(number) > limits.NUMBER:
        raise fault(
            "range", e.at, f"comes to {number}, but numbers stay within {limits.NUMBER:,} either side of 0"
        )
    return number


def _total(e: x.Combine | x.Total, numbers: list[int]) -> int:
    if e.function == "sum":
        return _number(e, sum(numbers))
    if not numbers:
        raise fault("empty", e.at, f"has no numbers to take the {e.function} of")
    return max(numbers) if e.function == "highest" else min(numbers)


@means(x.Arithmetic)
def _arithmetic(e: x.Arithmetic, c: Context) -> Any:
    left, right = evaluate(e.left, c), evaluate(e.right, c)
    if e.operator in ("/", "mod") and right == 0:
        raise fault("range", e.at, "divides by 0")
    return _number(e, _OPERATORS[e.operator](left, right))


@means(x.Compare)
def _compare(e: x.Compare, c: Context) -> Any:
    return _OPERATORS[e.operator](evaluate(e.left, c), evaluate(e.right, c))


@means(x.Equal)
def _equal(e: x.Equal, c: Context) -> Any:
    return face(c.components, evaluate(e.left, c)) == face(c.components, evaluate(e.right, c))


@means(x.Not)
def _not(e: x.Not, c: Context) -> Any:
    return not evaluate(e.value, c)


@means(x.And)
def _and(e: x.And, c: Context) -> Any:
    return all(evaluate(clause, c) for clause in e.clauses)


@means(x.Or)
def _or(e: x.Or, c: Context) -> Any:
    return any(evaluate(clause, c) for clause in e.clauses)


@means(x.Conditional)
def _conditional(e: x.Conditional, c: Context) -> Any:
    return evaluate(e.yes if evaluate(e.test, c) else e.no, c)


@means(x.Otherwise)
def _otherwise(e: x.Otherwise, c: Context) -> Any:
    value = evaluate(e.value, c)
    return evaluate(e.fallback, c) if value in (None, ()) else value


@means(x.Combine)
def _combine(e: x.Combine, c: Context) -> Any:
    return _total(e, [evaluate(number, c) for number in e.numbers])


# ---- Collections


def best(things: Sequence[Any], key: Callable[[Any], int], highest: bool = False) -> list[Any]:
    """Those that tie for the lowest key, or the highest. One thing alone is best without being looked at."""
    if len(things) < 2:
        return list(things)
    keys = [key(thing) for thing in things]
    top = max(keys) if highest else min(keys)
    return [thing for thing, its in zip(things, keys, strict=True) if its == top]


@means(x.Range)
def _range(e: x.Range, c: Context) -> Any:
    return range(evaluate(e.low, c), evaluate(e.high, c) + 1)


@means(x.Count)
def _count(e: x.Count, c: Context) -> Any:
    return _number(e, len(evaluate(e.things, c)))


@means(x.IsEmpty)
def _is_empty(e: x.IsEmpty, c: Context) -> Any:
    return evaluate(e.things, c) in (None, (), range(0))


@means(x.Contains)
def _contains(e: x.Contains, c: Context) -> Any:
    things, member = evaluate(e.things, c), evaluate(e.member, c)
    if isinstance(things, range):
        return member is not None and member in things
    return first_alike(c.components, member, things) is not None


@means(x.SameMembers)
def _same_members(e: x.SameMembers, c: Context) -> Any:
    left, right = (
        Counter(face(c.components, one) for one in evaluate(side, c)) for side in (e.left, e.right)
    )
    return left == right


@means(x.AllCalled)
def _all_called(e: x.AllCalled, c: Context) -> Any:
    cards, called = evaluate(e.cards, c), evaluate(e.name, c)
    return bool(cards) and all(first_alike(c.components, card, called) for card in cards)


@means(x.Sift)
def _sift(e: x.Sift, c: Context) -> Any:
    things, others = evaluate(e.things, c), evaluate(e.others, c)
    if e.type.kind == "card":
        others = paired(c.components, things, others)
    return tuple(thing for thing in things if (thing in others) == e.keeps)


@means(x.Filter)
def _filter(e: x.Filter, c: Context) -> Any:
    return tuple(thing for thing in evaluate(e.things, c) if evaluate(e.test, c.naming(e.local, thing)))


@means(x.Best)
def _best(e: x.Best, c: Context) -> Any:
    return tuple(
        best(evaluate(e.things, c), lambda thing: evaluate(e.key, c.naming(e.local, thing)), e.highest)
    )


@means(x.Each)
def _each(e: x.Each, c: Context) -> Any:
    items = [evaluate(e.item, c.naming(e.local, thing)) for thing in evaluate(e.things, c)]
    return _collection(e, members(tuple(items), e.at))


@means(x.Total)
def _total_of_each(e: x.Total, c: Context) -> Any:
    return _total(e, [evaluate(e.item, c.naming(e.local, thing)) for thing in evaluate(e.things, c)])


@means(x.End)
def _end(e: x.End, c: Context) -> Any:
    things = evaluate(e.things, c)
    return things[-1 if e.last else 0] if things else None


@means(x.Item)
def _item(e: x.Item, c: Context) -> Any:
    things, number = evaluate(e.things, c), evaluate(e.number, c)
    if 1 <= number <= len(things):
        return things[number - 1]
    if e.type.shape == x.ONE:
        raise fault("range", e.things.at, f"has no item {number}")
    return None


# ---- Players, counters, dice and attributes


def keys_of(family: Family, parts: Sequence[x.Expression], at: x.Extent, c: Context) -> tuple[Key, ...]:
    """The members of a family that are named by a value, or by several, for each axis."""
    along = [members(evaluate(part, c), at) for part in parts]
    for axis, values in zip(family.axes, along, strict=True):
        for value in values:
            if value not in axis.values:
                raise Fault("range", at.start, f"There is no `{family.name}` for {value}.")
    return tuple(itertools.product(*along))


def _attribute(c: Context, attribute: Attribute, thing: Thing) -> Any:
    return c.position.changed.get((attribute.name, thing), attribute.values[thing.order])


@means(x.NextPlayer)
def _next_player(e: x.NextPlayer, c: Context) -> Any:
    player, seats = evaluate(e.player, c), c.components.seats
    onward = 1 if e.onward else -1
    round_the_table = (seats[(player.order + onward * far) % len(seats)] for far in range(1, len(seats) + 1))
    found = next((other for other in round_the_table if other in c.position.players), None)
    if found is None and e.type.shape == x.ONE:
        raise fault("nothing", e.at, "is nothing, as every player is out")
    return found


@means(x.ValueOf)
def _value_of(e: x.ValueOf, c: Context) -> Any:
    [key] = keys_of(e.variable, e.keys, e.at, c)
    return c.position.values[e.variable.name, key]


@means(x.Rolled)
def _rolled(e: x.Rolled, c: Context) -> Any:
    return c.position.dice.get(e.die.name, 0 if e.die.kind == "number" else None)


@means(x.AttributeOf)
def _attribute_of(e: x.AttributeOf, c: Context) -> Any:
    return _attribute(c, e.attribute, evaluate(e.thing, c))


# ---- Cards


@means(x.ZoneOf)
def _zone_of(e: x.ZoneOf, c: Context) -> Any:
    return Zones(e.zone, keys_of(e.zone, e.keys, e.at, c))


@means(x.CardsIn)
def _cards_in(e: x.CardsIn, c: Context) -> Any:
    return evaluate(e.zones, c).cards(c.position)


@means(x.EndCards)
def _end_cards(e: x.EndCards, c: Context) -> Any:
    zone = evaluate(e.zone, c)
    order = zone.order(c.position)
    places = zone.end(c.position, evaluate(e.count, c) if e.count else len(order), e.top)
    if None in (cards := tuple(order[place] for place in sorted(places))):
        raise fault("nothing", e.at, "is a card of a shuffled zone that chance has yet to settle")
    return cards


@means(x.LaidCards)
def _laid_cards(e: x.LaidCards, c: Context) -> Any:
    return _collection(e, c.position.laid.get(e.track.name, ()))


@means(x.CardUnder)
def _card_under(e: x.CardUnder, c: Context) -> Any:
    return c.board.card_under(evaluate(e.space, c))


@means(x.SpacesMadeBy)
def _spaces_made_by(e: x.SpacesMadeBy, c: Context) -> Any:
    cards, board = evaluate(e.cards, c), c.board
    laid = [
        space for track in c.components.tracks.values() if track.columns for space in board.way(track, None)
    ]
    return _collection(
        e, [space for space in laid if first_alike(c.components, board.card_under(space), cards)]
    )


@means(x.HiddenFrom)
def _hidden_from(e: x.HiddenFrom, c: Context) -> Any:
    players = evaluate(e.players, c)
    if isinstance(e.secret, x.ValueOf):
        variable = e.secret.variable
        owner = variable.owner(tuple(evaluate(key, c) for key in e.secret.keys))
        return not any(
            variable.seen_by == "all" or (variable.seen_by, owner) == ("owner", p) for p in players
        )
    cards = evaluate(e.secret, c)
    return all(c.position.known[player].isdisjoint(cards) for player in players)


# ---- The board


@means(x.TrackOf)
def _track_of(e: x.TrackOf, c: Context) -> Any:
    return Lane(e.track, evaluate(e.player, c) if e.player else None)


@means(x.SpacesOn)
def _spaces_on(e: x.SpacesOn, c: Context) -> Any:
    return _collection(e, c.board.spaces(evaluate(e.track, c)))


@means(x.NumberedSpace)
def _numbered_space(e: x.NumberedSpace, c: Context) -> Any:
    lane, number = evaluate(e.track, c), evaluate(e.number, c)
    way = c.board.spaces(Lane(lane.track, lane.player or c.me))
    return next((space for space in way if c.components.spaces[space.order].number == number), None)


@means(x.FreeSpaces)
def _free_spaces(e: x.FreeSpaces, c: Context) -> Any:
    return _collection(e, c.board.free())


@means(x.NextSpace)
def _next_space(e: x.NextSpace, c: Context) -> Any:
    return c.board.beside(evaluate(e.space, c), 1 if e.onward else -1, c.me)


@means(x.PiecesOf)
def _pieces_of(e: x.PiecesOf, c: Context) -> Any:
    return Pieces(e.piece, keys_of(e.piece, e.keys, e.at, c))


@means(x.PiecesOn)
def _pieces_on(e: x.PiecesOn, c: Context) -> Any:
    pieces, spaces = evaluate(e.pieces, c), evaluate(e.spaces, c)
    there = tuple(one for one in c.board.standing(pieces, e.pieces.at) if one.space in spaces)
    return Pieces(pieces.piece, pieces.keys, there)


@means(x.Pin)
def _pin(e: x.Pin, c: Context) -> Any:
    pieces = evaluate(e.pieces, c)
    return Pieces(pieces.piece, pieces.keys, pieces.picked, pinned=True)


@means(x.PieceCount)
def _piece_count(e: x.PieceCount, c: Context) -> Any:
    return len(c.board.named(evaluate(e.pieces, c), e.pieces.at))


@means(x.PieceSpaces)
def _piece_spaces(e: x.PieceSpaces, c: Context) -> Any:
    return _collection(e, [one.space for one in c.board.standing(evaluate(e.pieces, c), e.pieces.at)])


@means(x.PieceSpace)
def _piece_space(e: x.PieceSpace, c: Context) -> Any:
    return c.board.space(evaluate(e.pieces, c), e.pieces.at)


@means(x.PieceOwner)
def _piece_owner(e: x.PieceOwner, c: Context) -> Any:
    pieces = evaluate(e.pieces, c)
    if e.type.shape in (x.ONE, x.MAYBE):
        return pieces.keys[0][e.axis] if pieces.piece.axes else None
    return _collection(e, [one.key[e.axis] for one in c.board.named(pieces, e.pieces.at) if one.key])


@means(x.Distance)
def _distance(e: x.Distance, c: Context) -> Any:
    return c.board.distance(evaluate(e.pieces, c), e.pieces.at)


# ---- Messages


def written(value: Any, c: Context) -> str:
    """A value as a message shows it."""
    if type(value) is tuple:
        return f"[{', '.join(written(member, c) for member in value)}]" if value else "none"
    if isinstance(value, Thing) and value.kind == "player":
        return f"seat {value}"
    return c.components.notation(value)


def spoken(message: x.Message, c: Context) -> str:
    values = [written(evaluate(value, c), c) for value in message.values]
    return "".join(itertools.chain(*itertools.zip_longest(message.words, values, fillvalue="")))


# ---- Legal moves


class Objection(NamedTuple):
    """Why some arguments make no legal move."""

    rule: Choice | Condition
    context: Context  # with the choices before it


def moves(action: Action, context: Context) -> list[tuple[One, ...]]:
    """The choices of each legal move of `me`, in order. One that is left out is None."""
    found = _allowed(action, context)
    for condition in action.conditions:
        if condition.soft:
            found = _preferred(found, condition)
    return [chosen for chosen, _ in found]


def refusal(action: Action, arguments: Sequence[One], context: Context) -> Objection | None:
    """The first rule that refuses a move, given a value or None for each choice."""
    c = context.seeing(context.me, {})
    for made, (choice, argument) in enumerate(zip(action.choices, arguments, strict=True)):
        if condition := _broken(action, made, c):
            return Objection(condition, c)
        fitting = [
            one for one in options(choice, c) if face(c.components, one) == face(c.components, argument)
        ]
        if not fitting:
            return Objection(choice, c)
        c = c.naming(choice.local, fitting[0])
    if condition := _broken(action, len(arguments), c):
        return Objection(condition, c)
    soft = [condition for condition in action.conditions if condition.soft]
    found = _allowed(action, context) if soft else []
    for condition in soft:
        found = _preferred(found, condition)
        if not any(its.names == c.names for _, its in found):
            return Objection(condition, c)
    return None


def options(choice: Choice, c: Context) -> list[One]:
    """What can be chosen. The first of some copies stands for them all."""
    if choice.optional and _left_out(choice.needs, c):
        return [None]
    things = sorted(evaluate(choice.things, c))
    collectable(things, choice.things.at)
    distinct: dict[One, One] = {}
    for thing in things:
        distinct.setdefault(face(c.components, thing), thing)
    return [*distinct.values(), None] if choice.optional else [*distinct.values()]


Completed = tuple[tuple[One, ...], Context]  # a move's choices, and a context that names them


def _allowed(action: Action, context: Context) -> list[Completed]:
    """The moves that meet every condition, but perhaps for those that say `if possible`."""
    found = list(itertools.islice(_completions(action, (), context.seeing(context.me, {})), limits.MOVES + 1))
    if len(found) > limits.MOVES:
        raise Fault("too-many", action.place, f"`{action.name}` has more than {limits.MOVES:,} legal moves.")
    return found


def _preferred(found: list[Completed], condition: Condition) -> list[Completed]:
    return [(chosen, c) for chosen, c in found if _meets(condition, c)] or found


def _completions(action: Action, chosen: tuple[One, ...], c: Context) -> Iterator[Completed]:
    if _broken(action, len(chosen), c):
        return
    if len(chosen) == len(action.choices):
        yield chosen, c
        return
    choice = action.choices[len(chosen)]
    for option in options(choice, c):
        yield from _completions(action, (*chosen, option), c.naming(choice.local, option))


def _broken(action: Action, made: int, c: Context) -> Condition | None:
    """The first to fail of the conditions that are tested once so many choices are made."""
    due = (condition for condition in action.conditions if condition.after == made and not condition.soft)
    return next((condition for condition in due if not _meets(condition, c)), None)


def _meets(condition: Condition, c: Context) -> bool:
    return _left_out(condition.needs, c) or bool(evaluate(condition.test, c))


def _left_out(needs: frozenset[x.Local], c: Context) -> bool:
    return any(c.names[local] is None for local in needs)
