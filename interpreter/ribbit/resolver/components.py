"""Declaring cards, zones, dice, counters and markers."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import cast

from ribbit import limits
from ribbit.errors import Place, spec_error
from ribbit.resolver import board, names
from ribbit.resolver import conversions as to
from ribbit.resolver.scope import Scope, extent_of
from ribbit.resolver.vocabulary import (
    NAME,
    Fact,
    add_attribute,
    at_most_things,
    constant,
    declare,
    declaring,
    fact,
    values_of,
)
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.syntax.fields import entries, field, scalar, scalars, text
from ribbit.syntax.parser import parse_expression
from ribbit.syntax.tree import Tree
from ribbit.typed import expressions as e
from ribbit.typed.components import Axis, Card, Die, Family, Key, One, Thing, Value, Variable, Zone
from ribbit.typed.expressions import KIND, MAYBE, ONE, Type

_MOST_WAYS = 2**31 - 1  # for dice to fall

Face = tuple[str, dict[str, Fact], str]  # a card's name, its attributes, and its row of the table


def is_each(node: Node) -> bool:
    return field(node, "each") is not None


def axes_of(scope: Scope, node: Node) -> tuple[Axis, ...]:
    axes = []
    for each in scalars(field(node, "each")):
        if each.text.lower() in ("player", "players", "seats"):
            axes.append(Axis("player", tuple(scope.components.seats)))
            continue
        kind, values = values_of(scope, each)
        members = tuple(dict.fromkeys(value for value in values if value is not None))
        small = all(isinstance(value, Thing) or 0 <= value < limits.THINGS for value in members)
        one = to.is_single(scope.value(parse_expression(each)))
        if kind not in ("word", "number", "space") or not members or not small or one:
            message = f"`each` takes `player`, or some words, spaces or numbers from 0, not `{each.text}`."
            raise spec_error(
                "wrong-type", message, each.place, "List the words under `words`, and give their name."
            )
        singular = re.sub("ies$", "y", each.text).removesuffix("s") if NAME.fullmatch(each.text) else kind
        axes.append(Axis(kind, tuple(sorted(members)), singular))
    if len(axes) > 2:
        raise spec_error("too-large", "`each` takes one collection or two.", node.place, "Leave one out.")
    at_most_things(math.prod(len(axis.values) for axis in axes), "components of one name", node.place)
    return tuple(sorted(axes, key=lambda axis: axis.kind != "player"))


def for_each_key(
    scope: Scope, family: Family, read: Callable[[Scope], e.Expression]
) -> Iterator[tuple[Key, Value]]:
    """A `start`, for each of a family. It sees `me`, or with `each: colours` the name `colour`."""
    at = extent_of(Scalar(family.name, family.place))
    named = {index: e.Local(axis.name, Type(axis.kind), at) for index, axis in enumerate(family.axes)}
    names = {local.name: local for local in named.values() if local.type.kind != "player"}
    value = read(replace(scope, me=family.owned, names=names))
    for key in family.keys:
        yield key, to.work_out(scope, value, family.owner(key), {named[index]: key[index] for index in named})


def count_field(
    scope: Scope, node: Node, key: str, default: int, low: int = 1, high: int = limits.THINGS
) -> int:
    source = scalar(node, key)
    return default if source is None else to.fixed_number(scope, parse_expression(source), low, high)


def _seen_by(node: Node, axes: tuple[Axis, ...]) -> str:
    who = text(node, "seen_by", "all")
    if who == "owner" and not any(axis.kind == "player" for axis in axes):
        fix = "Add `each: player`, or write `seen_by: nobody`."
        raise spec_error(
            "no-player", "This has no owner to be seen by.", (field(node, "seen_by") or node).place, fix
        )
    return who


# ---- Cards


def _join(parts: list[str]) -> str:
    """7red, red7, queen-hearts, 3_4: one name that can be written in a rule."""
    name = parts[0]
    for part in parts[1:]:
        digits = name[-1].isdigit(), part[0].isdigit()
        name += {(True, True): "_", (False, False): "-"}.get(digits, "") + part
    return name


def _faces(scope: Scope, key: Scalar, node: Node) -> list[Face]:
    faces: list[Face] = []
    for name, row in entries(node, "table"):
        if not (NAME.fullmatch(name.text) or name.text.isdecimal()):
            fix = "Use letters, digits and _, with hyphens in place of spaces."
            raise spec_error("bad-name", f"`{name.text}` cannot be a card's name.", name.place, fix)
        columns = row.entries if isinstance(row, Mapping) else {}
        faces.append((name.text, {column: fact(scope, cell) for column, cell in columns.items()}, name.text))
    ranges = {name.text: values_of(scope, values).values for name, values in entries(node, "with")}
    if not ranges:
        return faces or [(key.text, {}, "")]
    at_most_things(max(len(faces), 1) * math.prod(map(len, ranges.values())), "cards", key.place)
    combined = []
    for (so_far, facts, _), values in itertools.product(
        faces or [("", {}, "")], itertools.product(*ranges.values())
    ):
        parts = [scope.components.notation(value) for value in values]
        combined.append(
            (
                _join([so_far, *parts] if so_far else parts),
                facts | dict(zip(ranges, values, strict=True)),
                so_far,
            )
        )
    return combined


def _copies(scope: Scope, key: Scalar, node: Node, facts: dict[str, Fact]) -> int:
    """A row of a table may give its own number."""
    own = [value for name, value in facts.items() if name.casefold() == "copies"]
    if not own:
        known = {name: constant(value, extent_of(key)) for name, value in facts.items()}
        return count_field(replace(scope, names=known), node, "copies", 1, low=0)
    if len(own) > 1 or type(own[0]) is not int or own[0] < 0:
        raise spec_error(
            "wrong-type", "A card's `copies` must be one number.", key.place, "Write `copies: 2`."
        )
    return own[0]


def declare_cards(scope: Scope) -> None:
    components, root = scope.components, scope.written.root
    cards, things = components.cards, components.things["card"]
    columns: dict[str, tuple[Place, dict[int, Fact]]] = {}
    for key, node in entries(root, "cards"):
        with declaring(scope, "cards", key, node) as inner:
            faces, first = _faces(inner, key, node), len(things)
            if {name for name, *_ in faces} & {card.name for card in things}:  # so that moves stay clear
                faces = [(_join([key.text, name]), facts, row) for name, facts, row in faces]
            rows = {name: row for name, _, row in faces}
            owners: list[Thing | None] = [*components.seats] if is_each(node) else [None]
            counted = [(name, facts, _copies(inner, key, node, facts)) for name, facts, _ in faces]
            at_most_things(first + len(owners) * sum(count for _, _, count in counted), "cards", key.place)
            alike: dict[tuple[str, Thing | None], list[Thing]] = {}
            for owner, (name, facts, count) in itertools.product(owners, counted):
                for _ in range(count):
                    for column, given in facts.items():
                        columns.setdefault(column, (key.place, {}))[1][len(things)] = given
                    things.append(Thing("card", len(things), name))
                    alike.setdefault((name, owner), []).append(things[-1])
            made = (
                Card(thing, key.text, owner, text(node, "back"), tuple(copies), rows[thing.name])
                for (_, owner), copies in alike.items()
                for thing in copies
            )
            cards += sorted(made, key=lambda card: card.thing)
            these, at = tuple(things[first:]), extent_of(key)
            one_name = {card.name for card in these} == {key.text}
            value = (
                to.copies_of(these, at, whole=True) if one_name else e.Constant(Type("card", KIND), at, these)
            )
            declare(scope, key.text, key.place, "cards", value)
    add_attribute(scope, "card", "owner", {card.thing.order: card.owner for card in cards}, root.place)
    for column, (place, facts_by_card) in columns.items():
        with scope.resolver.collecting():
            add_attribute(scope, "card", column, facts_by_card, place)
    called: dict[str, list[Thing]] = {}
    for thing in things:
        called.setdefault(thing.name, []).append(thing)
    for name, copies in called.items():
        scope.resolver.labels.setdefault(
            name, to.copies_of(tuple(copies), extent_of(Scalar(name, root.place)))
        )


# ---- Zones


def declare_zones(scope: Scope) -> None:
    for key, node in entries(scope.written.root, "zones"):
        with declaring(scope, "zones", key, node) as inner:
            axes, at, ordered = axes_of(inner, node), extent_of(key), text(node, "ordered") == "true"
            seen_by = _seen_by(node, axes)
            shuffled = ordered and (seen_by == "nobody" or key.text in _shuffled(scope))
            zone = Zone(key.text, key.place, axes, seen_by, ordered, shuffled)
            scope.components.start.orders |= {(zone.name, each): () for each in zone.keys if ordered}
            only = tuple(constant(each, at) for each in zone.keys[0])
            keys = only if len(zone.keys) == 1 else board.every_key(zone, at)
            declare(scope, key.text, key.place, "zones", names.zone_of(zone, keys, at))
            scope.components.zones[key.text] = zone
            scope.components.start.zones |= {(zone.name, each): () for each in zone.keys}


def _shuffled(scope: Scope) -> set[str]:
    steps = (tree for tree in scope.written.walk() if tree.kind == "shuffle")
    return {part.text for step in steps for part in step.walk() if part.kind == "token"}


def fill_zones(scope: Scope) -> None:
    components, root = scope.components, scope.written.root
    placed: set[Thing] = set()

    def put(zone: Zone, key: Key, cards: tuple[Thing, ...], place: Place) -> None:
        if twice := placed.intersection(cards):
            message = f"The card {components.notation(min(twice))} starts in two places."
            raise spec_error("impossible", message, place, "Give it one `start`.")
        placed.update(cards)
        if zone.ordered:  # cards that nobody sees begin shuffled
            components.start.orders[zone.name, key] += (
                (None,) * len(cards) if zone.seen_by == "nobody" else cards
            )
        components.start.zones[zone.name, key] = tuple(
            sorted((*components.start.zones[zone.name, key], *cards))
        )

    for key, node in entries(root, "cards"):
        with scope.resolver.collecting():
            if start := scalar(node, "start"):
                zone = _start_zone(scope, start, is_each(node))
                for each in zone.keys:
                    cards = (card for card in components.cards if card.kind == key.text)
                    own = tuple(card.thing for card in cards if zone.owner(each) in (None, card.owner))
                    put(zone, each, own, start.place)
                scope.resolver.uses.add((f"zones.{zone.name}", f"cards.{key.text}"))
    for key, node in entries(root, "zones"):
        with scope.resolver.collecting():
            if (start := scalar(node, "start")) and key.text in components.zones:
                zone, inner = components.zones[key.text], replace(scope, rule=f"zones.{key.text}")
                for each, found in for_each_key(inner, zone, partial(_cards_named, parse_expression(start))):
                    put(zone, each, cast(tuple[Thing, ...], found), start.place)


def _cards_named(tree: Tree, scope: Scope) -> e.Expression:
    return to.things(scope, to.as_kind(scope, scope.value(tree), "card"))


def _start_zone(scope: Scope, start: Scalar, owned: bool) -> Zone:
    zones = scope.components.zones
    if start.text not in zones:
        raise names.unknown(scope, "No zone is", start.text, start.place, zones, "Declare it under `zones`.")
    if len(zones[start.text].axes) > zones[start.text].owned:
        fix = f"Give `{start.text}` a `start` that names the cards of each."
        raise spec_error("no-key", f"There is more than one `{start.text}`.", start.place, fix)
    if zones[start.text].owned and not owned:
        fix = "Add `each: player` to the cards, or start them in a shared zone and deal."
        raise spec_error("no-player", f"Each player has their own `{start.text}`.", start.place, fix)
    return zones[start.text]


# ---- Dice, counters and markers


def declare_values(scope: Scope) -> None:
    for section in ("dice", "counters", "markers"):
        for key, node in entries(scope.written.root, section):
            with declaring(scope, section, key, node) as inner:
                _die(inner, key, node) if section == "dice" else _variable(inner, section, key, node)


def _variable(scope: Scope, section: str, key: Scalar, node: Node) -> None:
    kind, bounds = text(node, "holds", "number"), None
    usual: One = False if kind == "flag" else None
    if source := scalar(node, "range"):
        bounds = to.fixed_range(scope, parse_expression(source), -limits.NUMBER, limits.NUMBER, start=0)
        usual = 0 if 0 in bounds else bounds[0]
    axes = axes_of(scope, node)
    variable = Variable(key.text, key.place, axes, kind, _seen_by(node, axes), bounds)
    starts: dict[Key, One] = dict.fromkeys(variable.keys, usual)
    if source := scalar(node, "start"):
        tree = parse_expression(source)
        for each, start in for_each_key(
            scope, variable, lambda inner: to.one_of_kind(inner, inner.value(tree), kind)
        ):
            starts[each] = cast(One, start)
            if bounds and start not in bounds:
                message = f"`{key.text}` starts at {start}, outside its range {bounds[0]}..{bounds[-1]}."
                raise spec_error("out-of-range", message, tree.place, "Widen the range, or change the start.")
    declare(
        scope,
        key.text,
        key.place,
        section,
        None if variable.axes else names.value_of(variable, (), extent_of(key)),
    )
    scope.components.variables[key.text] = variable
    scope.components.start.values |= {(key.text, each): start for each, start in starts.items()}


def _die(scope: Scope, key: Scalar, node: Node) -> None:
    kind, sides = values_of(scope, field(node, "sides") or node, from_one=True)
    count = count_field(scope, node, "count", 1, high=30)
    faces = [side for side in sides if side is not None]
    if (
        not faces
        or len(faces) < len(sides)
        or kind not in ("number", "word")
        or (count > 1 and kind != "number")
    ):
        fix = (
            "Give it numbers or words as sides. Several dice together need numbers, since they are added up."
        )
        raise spec_error("wrong-type", f"`{key.text}` cannot be rolled.", key.place, fix)
    numbers = [side for side in faces if isinstance(side, int)]
    if len(sides) ** count > _MOST_WAYS or max(map(abs, numbers), default=0) * count > limits.NUMBER:
        raise spec_error(
            "too-large", f"`{key.text}` can fall in too many ways.", key.place, "Roll fewer at once."
        )
    totals = Counter(numbers)
    for _ in range(count - 1):
        before, totals = totals, Counter()
        at_most_things(len(before), "totals of one roll", key.place)
        for total, ways in before.items():
            for side in numbers:
                totals[total + side] += ways
    weights: Counter[int | Thing] = Counter(faces if count == 1 else totals)
    die = Die(key.text, key.place, kind, dict(sorted(weights.items())))
    declare(
        scope,
        key.text,
        key.place,
        "dice",
        e.Rolled(Type(kind, ONE if numbers else MAYBE), extent_of(key), die),
    )
    scope.components.dice[key.text] = die
    scope.components.start.dice[key.text] = 0 if numbers else None
