"""What a name, an attribute or a call refers to."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from ribbit.errors import Place, SpecError, nearest, spec_error
from ribbit.resolver import board, geometry, selections
from ribbit.resolver import conversions as to
from ribbit.resolver.board import piece_called
from ribbit.resolver.scope import Reader, Scope, invalid
from ribbit.syntax.rules import Sentence
from ribbit.syntax.tree import ABSENT, Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import Family, One, Piece, Thing, Track, Value, Variable, Zone
from ribbit.typed.expressions import (
    ANY,
    COPIES,
    FLAG,
    KIND,
    LIST,
    MAYBE,
    ONE,
    ORDERED,
    PIECES,
    RANGE,
    SET,
    TRACK,
    ZONE,
    ZONES,
    Expression,
    Extent,
    Local,
    Type,
)

_FUNCTIONS = ("count", "sum", "highest", "lowest", "player")
_NEIGHBOURS = ("next", "previous")
_MEANT = {
    "yes": "true",
    "no": "false",
    "none": "nothing",
    "everyone": "players",
    "player": "players",
    "I": "me",
}
_PLAYERS = Type("player", SET)
_BUILT_IN: dict[str, Reader] = {
    "players": lambda _, tree: e.PlayersIn(_PLAYERS, Extent(tree)),
    "seats": lambda scope, tree: e.Constant(_PLAYERS, Extent(tree), tuple(scope.components.seats)),
    "me": Scope.whose,
    "my": Scope.whose,
    "free": lambda _, tree: e.FreeSpaces(Type("space", SET), Extent(tree)),
    "winners": lambda _, tree: e.Winners(_PLAYERS, Extent(tree)),
    "phase": lambda _, tree: e.CurrentPhase(Type("phase", MAYBE), Extent(tree)),
    "ending": lambda _, tree: e.CurrentEnding(Type("ending", MAYBE), Extent(tree)),
    "nothing": lambda _, tree: e.Constant(Type(ANY, MAYBE), Extent(tree), None),
    "true": lambda _, tree: e.Constant(FLAG, Extent(tree), True),
    "false": lambda _, tree: e.Constant(FLAG, Extent(tree), False),
}
RESERVED = frozenset([*_BUILT_IN, *_FUNCTIONS, "all", "can", "not", "spaces", "empty", "old"])


def unknown(scope: Scope, what: str, name: str, place: Place, known: Iterable[str], fix: str) -> SpecError:
    """No `what` has this name. Nothing is said if an error elsewhere may be the cause."""
    if scope.resolver.in_doubt(name):
        return SpecError()
    return spec_error("unknown-name", f"{what} called `{name}`.", place, nearest(name, known, fix))


def zone_of(zone: Zone, keys: tuple[Expression, ...], at: Extent) -> Expression:
    one = all(key.type.shape == ONE for key in keys)
    return e.ZoneOf(
        Type("card", ZONE if one else ZONES, zone if zone.ordered or not one else None), at, zone, keys
    )


def value_of(variable: Variable, keys: tuple[Expression, ...], at: Extent) -> e.ValueOf:
    return e.ValueOf(
        Type(variable.kind, ONE if variable.kind in ("number", "flag") else MAYBE), at, variable, keys
    )


def _rules_expected(scope: Scope) -> dict[str, Thing]:
    kinds = ("phase", "action", "ending") if scope.expects == "any" else (scope.expects,)
    return {thing.name: thing for kind in kinds for thing in scope.components.things.get(kind, ())}


def _name(scope: Scope, tree: Tree) -> Expression:
    name, resolver, at = tree.text, scope.resolver, Extent(tree)
    if given := scope.names.get(name):
        return e.Read(given.type, at, given) if isinstance(given, Local) else replace(given, at=at)
    if scope.expects and (rule := _rules_expected(scope).get(name)):
        return e.Constant(Type(rule.kind), at, rule)
    if name in _BUILT_IN:
        return _BUILT_IN[name](scope, tree)
    if declared := resolver.names.get(name):
        if declared.section == "define":
            return use(scope, scope.written.define[name], tree, ABSENT)
        scope.use(f"{declared.section}.{name}")
        if declared.value is None:
            family = scope.components.variables.get(name) or Family(name, tree.place, ())
            raise board.say_which(family, at, player_at_hand(scope))
        return replace(declared.value, at=at)
    if name in resolver.labels:
        if isinstance(label := resolver.labels[name], e.Constant) and label.type.shape == COPIES:
            for card in cast(tuple[Thing, ...], label.value):
                scope.use(f"cards.{scope.components.cards[card.order].kind}")
        return replace(resolver.labels[name], at=at)
    if piece := piece_called(scope, name):
        scope.use(f"pieces.{piece.name}")
        return board.pieces_of(piece, board.every_key(piece, at), at)
    raise _unknown_name(scope, tree)


def player_at_hand(scope: Scope) -> str:
    """For advice: the name that was last given to a player."""
    return next((key for key, each in reversed([*scope.names.items()]) if each.type.kind == "player"), "p")


def _unknown_name(scope: Scope, tree: Tree) -> SpecError:
    name, resolver, written = tree.text, scope.resolver, scope.written
    known = [*scope.names, *_BUILT_IN, *resolver.names, *resolver.labels, *_rules_expected(scope)]
    if "-" in name and name.split("-")[0] in known:
        fix = f"To subtract, put spaces round the minus: `{name.replace('-', ' - ')}`."
    elif name in written.actions:
        fix = f"That is an action. To ask whether it is possible, write `can {name}`."
    elif name in written.endings or name in written.phases:
        kind = "ending" if name in written.endings else "phase"
        fix = f"That names the {kind}. To ask about it, write `{kind} is {name}`."
    elif name == "answer" or name in _named_by_steps(scope):
        step = "`ask`" if name == "answer" else "`let` or `pick`"
        fix = f"It is known only below its {step}, up to the end of that `if`, loop or named group of steps."
    elif name == board.ALL and scope.components.pieces:
        return board.of_several_kinds(scope, tree)
    elif name in _MEANT:
        fix = f"Write `{_MEANT[name]}`."
    elif name == "old":
        fix = "`old` has a meaning only under a variant's `amend`."
    else:
        fix = nearest(name, known, "Declare it, or if it is a plain word, list it under `words`.")
    return unknown(scope, "Nothing is", name, tree.place, (), fix)


def _named_by_steps(scope: Scope) -> set[str | None]:
    steps = [each for each in scope.written.walk() if each.kind in ("let", "pick")]
    return {each.parts[0].text if each.kind == "let" else each.parts[0].bound_name() for each in steps}


def arguments_for(scope: Scope, rule: Sentence, tree: Tree, contents: Tree) -> tuple[Expression, ...]:
    if contents.kind == "each" or len(contents.parts) != len(rule.parameters):
        form = f"{rule.name}({', '.join(rule.parameters)})" if rule.parameters else rule.name
        message = (
            f"`{rule.name}` takes {len(rule.parameters) or 'no'} value{'s' * (len(rule.parameters) != 1)}."
        )
        raise spec_error("wrong-count", message, tree.place, f"Write it as `{form}`.")
    return tuple(map(scope.value, contents.parts))


def with_parameters(scope: Scope, rule: Sentence, types: tuple[Type, ...]) -> tuple[Scope, tuple[Local, ...]]:
    parameters = tuple(Local(*pair, Extent(rule.tree)) for pair in zip(rule.parameters, types, strict=True))
    return replace(scope, names={each.name: each for each in parameters}), parameters


def definition(scope: Scope, rule: Sentence, types: tuple[Type, ...], place: Place) -> e.Definition:
    def make(scope: Scope) -> e.Definition:
        scope, parameters = with_parameters(scope, rule, types)
        return e.Definition(rule.name, rule.path, parameters, scope.value(rule.tree))

    return scope.once(rule.path, place, (types, scope.me), make)


def use(scope: Scope, rule: Sentence, tree: Tree, contents: Tree) -> Expression:
    arguments = arguments_for(scope, rule, tree, contents)
    found = definition(scope, rule, tuple(each.type for each in arguments), tree.place)
    return e.Use(found.body.type, Extent(tree), found, arguments)


def _call(scope: Scope, tree: Tree) -> Expression:
    head, contents = tree.parts
    name = head.text
    if name in scope.written.define and name not in scope.names:
        rule = scope.written.define[name]
        if rule.parameters:
            return use(scope, rule, tree, contents)
        return _defined_item(scope, use(scope, rule, head, ABSENT), rule, tree)
    if name == "count":
        return selections.count(scope, tree)
    if name in ("sum", "highest", "lowest"):
        return selections.total(scope, tree)
    if name not in scope.names and (family := _family_called(scope, name)) and family.axes:
        return _keyed(scope, family, _values(scope, contents), tree)
    if name == "player":
        target: Expression = e.Constant(Type("player", ORDERED), Extent(head), tuple(scope.components.seats))
    elif name in scope.names or name in scope.resolver.names:
        target = _name(scope, head)
    else:
        known = [*_FUNCTIONS, *scope.written.define]
        raise unknown(
            scope, "No definition is", name, head.place, known, f"Built in: {', '.join(_FUNCTIONS)}."
        )
    return _item(scope, target, name, tree)


def _values(scope: Scope, contents: Tree) -> list[Expression]:
    if contents.kind == "each":
        return [selections.gather(scope, contents, Extent(contents))]
    return [scope.read(part, to.plain) for part in contents.parts]


def _family_called(scope: Scope, name: str) -> Family | None:
    components = scope.components
    return components.zones.get(name) or components.variables.get(name) or piece_called(scope, name)


def variables_named(scope: Scope, tree: Tree) -> tuple[Variable, tuple[Expression, ...]]:
    """`bets`, `p.bets` or `bets(red)`, after `set all`: the family, and the keys that are meant."""
    parts = tree.parts
    owners = parts[:1] if tree.kind in ("attribute", "method") else ()
    name = parts[len(owners)] if parts else tree
    family = scope.components.variables.get(name.text)
    if family is None or not family.axes:
        if scope.resolver.in_doubt(name.text):
            raise SpecError
        message = "`set all` is for counters and markers that are declared with `each`."
        known = [each.name for each in scope.components.variables.values() if each.axes]
        fix = "Leave out `all`. For attributes of spaces, use a `for`."
        raise spec_error(
            "not-settable", message, name.place, fix if family else nearest(name.text, known, fix)
        )
    given = [scope.read(owner, to.players) for owner in owners]
    given += _values(scope, parts[-1]) if tree.kind in ("call", "method") else []
    return family, _keys(scope, family, given, tree, False)


def _keys(
    scope: Scope, family: Family, given: list[Expression], tree: Tree, just_one: bool
) -> tuple[Expression, ...]:
    """Along an axis that is not given, all are meant."""
    at, left = Extent(tree), list(given)
    scope.use(f"{scope.resolver.names[family.name].section}.{family.name}")
    if to.broken(*given):
        raise SpecError
    keys = list(board.every_key(family, at))
    for index, axis in enumerate(family.axes):
        key = to.of_kind(scope, left[0], axis.kind) if left else None
        if key is None and left and len(left) >= len(keys) - index:
            key = to.as_kind(scope, left[0], axis.kind)
        if key is None:
            if just_one:
                raise board.say_which(family, at)
            continue
        if isinstance(key, e.Constant) and to.is_single(key) and key.value not in axis.values:
            message = f"There is no `{family.name}` for `{key.at.quote}`."
            raise spec_error("out-of-range", message, key.at.start, f"There is one for {axis.values[0]}.")
        one = to.is_single(key) or just_one
        keys[index] = to.something(scope, key) if one else to.as_set(scope, key)
        left.pop(0)
    if left:
        message = f"`{family.name}` does not take so many values."
        raise spec_error("wrong-count", message, left[0].at.start, "Leave this one out.")
    return (*keys,)


def _keyed(scope: Scope, family: Family, given: list[Expression], tree: Tree) -> Expression:
    """Some members of a family."""
    keys, at = _keys(scope, family, given, tree, isinstance(family, Variable)), Extent(tree)
    if isinstance(family, Variable):
        return value_of(family, keys, at)
    if isinstance(family, Zone):
        return zone_of(family, keys, at)
    assert isinstance(family, Piece)
    return board.pieces_of(family, keys, at)


def _method(scope: Scope, tree: Tree) -> Expression:
    """`p.run(hearts)`, `my.lane(3)`, `p.cost(card)`, `s.toward(north)`."""
    base, head, contents = tree.parts
    name, owner = head.text, scope.value(base)
    if owner.type.kind == "space" and name in ("toward", "beyond"):
        return geometry.in_direction(scope, owner, tree)
    if owner.type.kind == "space" and name == "between":
        return geometry.between(scope, owner, tree)
    whole = Tree("attribute", (base, head), tree.source, tree.start, head.end)
    if owner.type.kind == "player" and name in scope.written.define:
        rule, at = scope.written.define[name], Extent(tree)
        if not rule.parameters:
            return _defined_item(scope, scope.value(whole), rule, tree)
        # The arguments are the caller's, so they are worked out before `me` changes.
        arguments = (to.something(scope, owner), *arguments_for(scope, rule, tree, contents))
        given = tuple(Local("", each.type, each.at) for each in arguments)
        who, *rest = (e.Read(each.type, each.at, each) for each in given)
        found = definition(replace(scope, me=True), rule, tuple(each.type for each in rest), tree.place)
        body = e.As(found.body.type, at, who, e.Use(found.body.type, at, found, (*rest,)))
        return e.Use(body.type, at, e.Definition(name, rule.path, given, body), arguments)
    if owner.type.kind == "player" and (family := _family_called(scope, name)) and family.owned:
        return _keyed(scope, family, [owner, *_values(scope, contents)], tree)
    return _item(scope, scope.value(whole), name, tree)


def _defined_item(scope: Scope, value: Expression, rule: Sentence, tree: Tree) -> Expression:
    """`prizes(2)`, where the definition takes no values and is a list."""
    if to.is_single(value) and not to.broken(value):
        arguments_for(scope, rule, tree, tree.parts[-1])
    return _item(scope, value, rule.name, tree)


def _item(scope: Scope, target: Expression, name: str, tree: Tree) -> Expression:
    contents, at = tree.parts[-1], Extent(tree)
    if isinstance(grid := target.type.of, Track) and grid.width and len(contents.parts) == 2:
        return geometry.at_column_and_row(scope, target, grid, tree)
    if target.type.shape == ZONE and target.type.of:
        target = to.plain(scope, target)
    if target.type.shape not in (ORDERED, LIST, TRACK):
        fix = "Leave out the brackets."
        if target.type.shape in (SET, RANGE):
            fix = "Only a list, such as `[5, 3, 3]`, has numbered items. Try `first` or `last`."
        raise to.wrong_type(target, "a definition, a track or a list", fix)
    if contents.kind == "each" or len(contents.parts) != 1:
        raise spec_error("wrong-count", f"`{name}` takes one number.", tree.place, f"Write `{name}(1)`.")
    number = scope.read(contents.parts[0], to.number)
    if target.type.shape == TRACK:
        return board.numbered_space(scope, target, number, tree)
    kind = target.type.kind
    return e.Item(Type(kind, ONE if kind in ("number", "flag") else MAYBE), at, target, number)


def _attribute(scope: Scope, tree: Tree) -> Expression:
    if tree.parts[1].text == "owner" and (kinds := board.each_kind(scope, tree.parts[0])):
        return board.owners_of(scope, kinds, tree)
    value, name, components = scope.value(tree.parts[0]), tree.parts[1].text, scope.components
    pieces = [value.type.of] if isinstance(value.type.of, Piece) else components.pieces.values()
    known = ["space", "distance", "owner", *(axis.name for piece in pieces for axis in piece.axes)]
    known += ["height"] * any(piece.heights for piece in pieces)
    if to.broken(value):
        known += [
            "card",
            "cards",
            *_NEIGHBOURS,
            *scope.resolver.names,
            *(each for _, each in components.attributes),
        ]
        if name in known or piece_called(scope, name):
            return invalid(tree)
        raise unknown(
            scope, "Nothing is", name, tree.parts[1].place, known, "Declare it, or correct its spelling."
        )
    if value.type.shape == PIECES:
        found = board.piece_attribute(value, name, Extent(tree))
    elif isinstance(value.type.of, Track) and value.type.of.columns and name == "cards":
        found = e.LaidCards(Type("card", SET), Extent(tree), value.type.of)
    else:
        thing, kind = to.plain(scope, value), value.type.kind
        found = (kind == "player" and _owned(scope, thing, tree)) or _fact(scope, thing, tree)
        known = [attribute for of, attribute in components.attributes if of == kind]
        known += _NEIGHBOURS if kind in ("player", "space") else []
        if kind == "player":
            families = (
                *components.zones.values(),
                *components.pieces.values(),
                *components.variables.values(),
            )
            known += [*scope.written.define, *(each.name for each in families if each.owned)]
            tracks = (*components.tracks.values(), *components.routes.values())
            known += [each.name for each in tracks if len(each.lanes) > 1]
    if found:
        return found
    if scope.resolver.in_doubt(name):
        raise SpecError
    if name == board.ALL and value.type.kind == "player" and components.pieces:
        raise board.of_several_kinds(scope, tree)
    listed = (
        f"It has: {', '.join(sorted(known)[:12])}." if known else "Only players, cards, spaces and pieces do."
    )
    message = f"`{value.at.quote}` is {to.describe(value)}, which has no `{name}`."
    raise spec_error("unknown-name", message, tree.parts[1].place, nearest(name, known, listed))


def _fact(scope: Scope, thing: Expression, tree: Tree) -> Expression | None:
    name, kind, at = tree.parts[1].text, thing.type.kind, Extent(tree)
    if (kind, name) == ("space", "card"):
        return e.CardUnder(Type("card", MAYBE), at, to.something(scope, thing))
    if (attribute := scope.components.attributes.get((kind, name))) is None:
        if kind != "space" or name not in _NEIGHBOURS:
            return None
        return board.next_space(scope, to.something(scope, thing), name == "next", tree)
    scope.use(f"attributes.{name}")
    if (thing := to.lone(thing)).type.shape in (COPIES, KIND):
        thing = e.Representative(Type("card"), thing.at, thing, attribute)
    return e.AttributeOf(Type(attribute.kind, attribute.shape), at, to.something(scope, thing), attribute)


def _owned(scope: Scope, owner: Expression, tree: Tree) -> Expression | None:
    """What a player has: a zone, pieces, a counter, a lane, or a definition as it stands for them."""
    name, components, at = tree.parts[1].text, scope.components, Extent(tree)
    if name in _NEIGHBOURS:
        return e.NextPlayer(Type("player", MAYBE), at, to.something(scope, owner), name == "next")
    declared, seat = scope.resolver.names.get(name), components.attributes.get(("player", name))
    found = _family_called(scope, name)
    if declared and seat and name != "number":
        mine = found is not None and found.owned
        meant = f"the one under `{declared.section}`" if mine else "the one under `seats`"
        message = f"Two things are called `{name}`. `{tree.text}` is {meant}."
        scope.note("shared-name", message, tree.place, "Rename one.")
        if not mine:
            return None
    if name in scope.written.define:
        value = use(replace(scope, me=True), scope.written.define[name], tree, ABSENT)
        return e.As(value.type, at, to.something(scope, owner), value)
    if track := components.tracks.get(name):
        scope.use(f"tracks.{name}")
        return board.track_of(track, to.something(scope, owner), at)
    if route := components.routes.get(name):
        scope.use(f"routes.{name}")
        lanes: dict[One, Value] = dict(zip(components.seats, route.lanes, strict=False))
        return e.Lookup(Type("space", ORDERED), at, to.something(scope, owner), lanes, route.lanes[0])
    if found is None:
        return None
    if not found.owned:
        fix = f"Write plain `{name}`, or declare it with `each: player`."
        raise spec_error(
            "wrong-type", f"There is one `{name}` for all, not one for each player.", tree.place, fix
        )
    return _keyed(scope, found, [owner], tree)


def _kind_of_piece(scope: Scope, tree: Tree) -> Expression:
    """See `board.each_kind`."""
    piece = scope.components.pieces[tree.parts[0].source.text]
    return _keyed(
        scope, piece, [to.as_kind(scope, scope.value(owner), "player") for owner in tree.parts[1:]], tree
    )


READERS: dict[str, Reader] = {
    "name": _name,
    "attribute": _attribute,
    "call": _call,
    "method": _method,
    "kind_of_piece": _kind_of_piece,
}
