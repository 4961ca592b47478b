"""Values as the type that a sentence needs, or an error that says why they are not.

A value that has an error passes through each conversion, and gives no second error.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from ribbit import limits
from ribbit.errors import SpecError, spec_error
from ribbit.phrases import a_value_of
from ribbit.reference.expressions import Context, Fault, evaluate
from ribbit.resolver.scope import Scope
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import One, Piece, Thing, Value, Zone
from ribbit.typed.expressions import (
    ANY,
    COPIES,
    KIND,
    LIST,
    MAYBE,
    NAMES,
    NUMBER,
    ONE,
    ORDERED,
    PIECES,
    RANGE,
    SET,
    TRACK,
    UNKNOWN,
    ZONE,
    ZONES,
    Expression,
    Extent,
    Local,
    Type,
)

SINGLE = (ONE, MAYBE)
_NEVER_NOTHING = ("number", "flag")


def broken(*values: Expression) -> bool:
    return any(value.type.kind == UNKNOWN for value in values)


def is_single(value: Expression, kind: str = "") -> bool:
    return value.type.shape in SINGLE and kind in ("", value.type.kind)


def is_nothing(value: Expression) -> bool:
    return isinstance(value, e.Constant) and value.value is None


# ---- Errors


def a_kind(kind: str, many: bool = False) -> str:
    if kind == ANY:
        return "an empty collection" if many else "nothing"
    if many:
        return f"a collection of {kind}s"
    return a_value_of(kind)


def describe(value: Expression) -> str:
    kind, shape, of = value.type[:3]
    if shape == ZONES and of:
        return f"several players' {of.name}"
    named = {ZONE: "a zone", PIECES: "a piece", TRACK: "a track", RANGE: "a range", COPIES: "a card"}
    return named.get(shape) or a_kind(kind, shape not in SINGLE)


def wrong_type(value: Expression, wanted: str, fix: str = "") -> SpecError:
    if broken(value):
        return SpecError()
    text = value.at.quote
    if not fix and isinstance(value.type.of, Piece):
        fix = _about_pieces(value.type, value.type.of, text, wanted)
    if not fix and wanted == a_kind("number"):
        one = is_single(value) or value.type.shape == COPIES
        fix = "Use an attribute that is a number." if one else f"To count, write `count({text})`."
    if not fix and wanted == a_kind("flag"):
        fix = "Compare it with something, or ask whether it `is empty`."
    message = f"`{text}` is {describe(value)}, but {wanted} is needed here."
    return spec_error("wrong-type", message, value.at.start, fix)


def _about_pieces(type_: Type, piece: Piece, text: str, wanted: str) -> str:
    if wanted == a_kind("flag"):
        return f"To ask whether there is one, write `{text} is not empty`."
    if wanted == a_kind("number"):
        return f"To count them, write `count({text})`."
    if type_.narrowed:
        return f"For where they stand, write `spaces of ({text})`."
    if piece.count == 1 and not type_.several:
        return f"For where it stands, write `{text}.space`."
    return f"Write `spaces of {text}` for where they stand, or count them: `count({text} on SPACE)`."


# ---- Values that are known before play

_IN_PLAY = (
    *(e.Winners, e.CurrentPhase, e.CurrentEnding, e.Can, e.ValueOf, e.Rolled, e.ZoneOf, e.LaidCards),
    *(e.CardUnder, e.SpacesMadeBy, e.FreeSpaces, e.PiecesOf),
)
_LOOPS = (e.Filter, e.Best, e.Each, e.Total)
_PLAIN = (e.Constant, e.Arithmetic, e.Range, e.Gather, e.Use, e.Definition, e.Count, e.Combine)


def work_out(
    scope: Scope, value: Expression, me: Thing | None = None, names: Mapping[Local, Value] | None = None
) -> Value:
    """A value that must be known before play."""
    parts = list(value.walk())
    if any(isinstance(part, e.Invalid) for part in parts):
        raise SpecError
    laid = any(isinstance(part, e.TrackOf) and part.track.columns for part in parts)
    if laid or any(isinstance(part, _IN_PLAY) for part in parts) or _loops(value, {}) > 2:
        fix = "Use only numbers, words, options and the number of `seats`."
        message = f"`{value.at.quote}` must be known before play begins."
        raise spec_error("not-fixed", message, value.at.start, fix)
    try:
        found: Value = evaluate(
            value, Context(scope.components, scope.components.start, {}, me, dict(names or {}))
        )
    except Fault as fault:
        code = "out-of-range" if fault.kind == "range" else "impossible"
        raise spec_error(code, fault.message, fault.place, "Change it so that it has a value.") from None
    for each in (part for part in parts if isinstance(part, e.Each) and part.things.type.shape == LIST):
        if isinstance(each.item, e.Read) and each.item.local is each.local:
            message = f"`{each.at.quote}` holds each value once, so it loses the list's repeats."
            fix = f"To keep them, write just `{each.at.quote[:-1].partition(' for ')[2]}`."
            raise spec_error("repeats-lost", message, each.at.start, fix)
    return found


def _loops(node: e.Node, seen: dict[e.Node, int]) -> int:
    """How deep they nest. Each may go round a thousand times."""
    if node not in seen:
        source = node.things if isinstance(node, _LOOPS) else node
        depths = (_loops(part, seen) + (source is not node and part is not source) for part in node.parts())
        seen[node] = max(depths, default=0)
    return seen[node]


def known(scope: Scope, value: Expression) -> Value:
    """Numbers or words that are plainly the same all game; None for anything else."""
    if isinstance(value, e.Constant):
        return value.value
    if all(isinstance(part, _PLAIN) for part in value.walk()):
        try:
            found: Value = evaluate(value, Context(scope.components, scope.components.start, {}))
            return found
        except Fault:
            pass
    return None


def fixed_number(scope: Scope, tree: Tree, low: int, high: int, value: Expression | None = None) -> int:
    value = value or scope.value(tree)
    found = work_out(scope, value)
    if not isinstance(found, int) or isinstance(found, bool):
        raise wrong_type(value, a_kind("number"))
    if not low <= found <= high:
        message = f"`{tree.text}` is {found}, but it must be from {low} to {high:,}."
        raise spec_error("out-of-range", message, tree.place, "Choose a number in that range.")
    return found


def fixed_range(scope: Scope, tree: Tree, low: int, high: int, start: int | None = None) -> range:
    """`a..b`, or one number: itself, or as many numbers from `start`."""
    value = scope.value(tree)
    if not isinstance(found := work_out(scope, value), range):
        last = fixed_number(scope, tree, low if start is None else start, high, value)
        return range(last if start is None else start, last + 1)
    if not low <= found.start < found.stop <= high + 1:
        message = f"The range {found.start}..{found.stop - 1} must run upwards, within {low:,}..{high:,}."
        raise spec_error("out-of-range", message, tree.place, "Write the smaller number first.")
    return found


# ---- Shapes


def plain(scope: Scope, value: Expression) -> Expression:
    """A zone stands for its cards, and a track for its spaces."""
    shape = value.type.shape
    if shape == ZONE and isinstance(zone := value.type.of, Zone) and not zone.shuffled:
        return e.EndCards(Type("card", ORDERED), value.at, value, None, True)
    if shape in (ZONE, ZONES):
        return e.CardsIn(Type("card", SET), value.at, value)
    if shape == TRACK:
        return e.SpacesOn(Type("space", SET), value.at, value)
    if shape == PIECES:
        raise wrong_type(value, "a value or a collection")
    return value


def unordered(value: Expression) -> Expression:
    """Where order does not matter, a zone's is not looked at."""
    if isinstance(value, e.EndCards) and value.count is None:
        return e.CardsIn(Type("card", SET), value.at, value.zone)
    return value


def shaped(value: Expression, shape: str) -> Expression:
    if value.type.shape == shape or broken(value):
        return value
    if is_nothing(value) or (isinstance(value, e.Constant) and value.value == ()):
        return e.Constant(Type(value.type.kind, shape), value.at, ())
    if isinstance(value, e.Constant) and value.type.shape in (COPIES, KIND):
        return replace(value, type=Type("card", shape))
    return e.Gather(Type(value.type.kind, shape), value.at, (value,))


def things(scope: Scope, value: Expression) -> Expression:
    """A SET, ORDERED or LIST. One thing counts as a collection of one, and nothing as an empty one."""
    value = plain(scope, value)
    kind, shape = value.type[:2]
    if shape in (SET, ORDERED, LIST):
        return value
    if shape == RANGE and isinstance(numbers := known(scope, value), range) and numbers:
        if len(numbers) > limits.THINGS or numbers[-1] >= limits.THINGS:
            message = f"A collection holds only numbers up to {limits.THINGS - 1}, not {numbers[-1]}."
            raise spec_error("out-of-range", message, value.at.start, "Shift the numbers.")
        return e.Constant(Type(kind, LIST if numbers[0] < 0 else SET), value.at, tuple(numbers))
    return shaped(value, ORDERED if shape == NAMES else LIST if is_single(value, "number") else SET)


def as_set(scope: Scope, value: Expression) -> Expression:
    value = unordered(plain(scope, value))
    return shaped(things(scope, value) if value.type.shape == RANGE else value, SET)


def several(scope: Scope, value: Expression) -> Expression:
    """A collection to go through. One number is refused, as it is mostly taken for a range or for dice."""
    if is_single(value, "number"):
        text = value.at.quote
        fix = f"Write `1..{text}` for a range, or `[{text}]` for that number alone."
        if isinstance(value, e.Rolled):
            fix = "A die with a `count` gives only the total. Declare each die, and list them: `[a, b, c]`."
        elif isinstance(value, e.AttributeOf):
            fix = f"For each of several, write `x.{value.attribute.name} for x in {value.thing.at.quote}`."
        raise wrong_type(value, "a collection", fix)
    return things(scope, value)


def lone(value: Expression) -> Expression:
    """The name of a card that has no copies is that card."""
    if value.type.shape != COPIES or value.type.several:
        return value
    if isinstance(value, e.Constant):
        return e.Constant(Type("card"), value.at, cast(tuple[Thing], value.value)[0])
    return e.Representative(Type("card"), value.at, value, None)


def single(scope: Scope, value: Expression) -> Expression:
    """One thing or nothing; of a collection, its only member."""
    value = lone(plain(scope, value))
    if is_single(value):
        return value
    if value.type.shape in (COPIES, KIND):
        return e.Representative(Type("card"), value.at, value, None)
    return e.Only(Type(value.type.kind), value.at, things(scope, value))


def something(scope: Scope, value: Expression) -> Expression:
    value = single(scope, value)
    return value if value.type.shape == ONE else e.Something(Type(value.type.kind), value.at, value)


def to_tell(scope: Scope, value: Expression) -> Expression:
    """For a message or a question. Pieces are told by their spaces."""
    if value.type.shape == PIECES:
        return e.PieceSpaces(Type("space", SET), value.at, value)
    value = lone(plain(scope, value))
    return value if is_single(value) else things(scope, value)


# ---- Kinds


def cards_called(scope: Scope, value: Expression) -> Expression | None:
    """A number or a word, or a collection of them, also names the cards that are called so."""
    kind, at = value.type.kind, value.at
    if kind not in ("number", "word"):
        return None
    table: dict[One, tuple[Thing, ...]] = {}
    for card in scope.components.cards:
        for name in {card.thing.name, card.thing.name.removeprefix(card.kind).lstrip("-")}:
            number = int(name) if name.isdecimal() and name == str(int(name)) else None
            if (key := number if kind == "number" else scope.resolver.words.get(name)) is not None:
                table[key] = (*table.get(key, ()), card.thing)
    if not table:
        return None
    fixed = known(scope, value)
    if fixed is not None:
        keys = fixed if isinstance(fixed, tuple | range) and not is_single(value) else (fixed,)
        if not keys or not all(key in table for key in keys):
            return None
        named = [copies_of(table[key], at) for key in keys]  # type: ignore[index]
        return named[0] if is_single(value) else names_of(named, at)
    if is_single(value):
        return e.Lookup(Type("card", COPIES, several=True), at, value, table, ())
    if isinstance(value, e.Gather) and all(map(is_single, value.items)):
        return names_of([cards_called(scope, item) or item for item in value.items], at)
    local = Local("", Type(kind), at)
    each = e.Lookup(Type("card", SET), at, e.Read(local.type, at, local), table, ())
    return e.Each(each.type, at, local, things(scope, value), each)


def copies_of(cards: tuple[Thing, ...], at: Extent, whole: bool = False) -> Expression:
    return e.Constant(Type("card", COPIES, several=len(cards) != 1, whole=whole), at, cards)


def names_of(items: list[Expression], at: Extent) -> Expression:
    return e.Names(Type("card", NAMES, several=any(item.type.several for item in items)), at, tuple(items))


def words_called(scope: Scope, value: Expression) -> Expression | None:
    """Where a list mixes numbers and words, as ranks do, a number names one of its words."""
    table: dict[One, Value] = {
        int(name): word for name, word in scope.resolver.words.items() if name.lstrip("-").isdecimal()
    }
    if value.type.kind != "number" or not table:
        return None
    at, fixed = value.at, known(scope, value)
    if isinstance(fixed, int):
        return e.Constant(Type("word"), at, table[fixed]) if fixed in table else None
    if is_single(value):
        return e.Lookup(Type("word", MAYBE), at, value, table, None)
    local = Local("", NUMBER, at)
    each = e.Lookup(Type("word", MAYBE), at, e.Read(NUMBER, at, local), table, None)
    return e.Each(Type("word", SET), at, local, things(scope, value), each)


def of_kind(scope: Scope, value: Expression, kind: str) -> Expression | None:
    """One thing or a collection, of this kind, if it can be taken so."""
    if value.type.shape == PIECES:
        return None
    value = plain(scope, value)
    if value.type.kind in (kind, UNKNOWN):
        return value
    if value.type.kind == ANY:
        return replace(value, type=value.type._replace(kind=kind))
    return (
        {"card": cards_called, "word": words_called}[kind](scope, value) if kind in ("card", "word") else None
    )


def as_kind(scope: Scope, value: Expression, kind: str, wanted: str = "") -> Expression:
    if found := of_kind(scope, value, kind):
        return found
    fix = f"Write `player({value.at.quote})`." if (value.type.kind, kind) == ("number", "player") else ""
    raise wrong_type(value, wanted or a_kind(kind), fix)


def one_of_kind(scope: Scope, value: Expression, kind: str) -> Expression:
    """One thing, which may be nothing unless it is a number or a flag."""
    if kind not in _NEVER_NOTHING:
        return single(scope, as_kind(scope, value, kind))
    if not is_single(value, kind) and not broken(value):
        raise wrong_type(value, a_kind(kind))
    return something(scope, value)


def number(scope: Scope, value: Expression) -> Expression:
    return one_of_kind(scope, value, "number")


def flag(scope: Scope, value: Expression) -> Expression:
    return one_of_kind(scope, value, "flag")


def player(scope: Scope, value: Expression) -> Expression:
    return something(scope, as_kind(scope, value, "player"))


def players(scope: Scope, value: Expression) -> Expression:
    return as_set(scope, as_kind(scope, value, "player", a_kind("player", many=True)))


def rank(scope: Scope, value: Expression) -> Expression:
    """A number to sort by. Other things rank as the spec lists them, above nothing; level lanes tie."""
    kind = value.type.kind
    if kind in ("number", "flag", "card", ANY, UNKNOWN) or not is_single(value):
        return number(scope, value)
    table: dict[One, Value] = {thing: thing.order for thing in scope.components.things[kind]}
    if kind == "space":
        for track in scope.components.tracks.values():
            first = track.spaces[0].order
            table |= {space: first + step for lane in track.lanes for step, space in enumerate(lane)}
    return e.Lookup(NUMBER, value.at, value, table, -1)


def common_kind(scope: Scope, values: list[Expression]) -> tuple[str, list[Expression]]:
    """For the items of a list, or the sides of an `if`."""
    kinds = [value.type.kind for value in values if value.type.kind != ANY]
    if not kinds or UNKNOWN in kinds:
        return UNKNOWN if kinds else ANY, values
    kind = "word" if set(kinds) == {"number", "word"} else kinds[0]
    found = []
    for value in values:
        taken = of_kind(scope, value, kind) if kind == "word" or value.type.kind in (kind, ANY) else None
        if taken is None:
            odd = next(each for each in values if each.type.kind not in (kinds[0], ANY))
            raise wrong_type(odd, a_kind(kinds[0], not is_single(odd)), "These must be of one kind.")
        found.append(taken)
    return kind, found
