"""Declaring cards and zones."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import Slot
from ribbit.compiler.convert import as_kind, fixed, fixed_number, fixed_range, many, plain
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Card, Zone
from ribbit.compiler.values import Listed, Pile, Piles, Plain, Span
from ribbit.compiler.vocabulary import NAME, Fact, add_attribute, at_most_things, declare, fact, listed
from ribbit.errors import Place, nearest, spec_error
from ribbit.source.nodes import Mapping, Node, Scalar
from ribbit.syntax.fields import entries, field, scalar, text
from ribbit.syntax.parser import parse_expression

Face = tuple[str, dict[str, Fact]]  # a card's name and its attributes


def is_each(node: Node) -> bool:
    return field(node, "each") is not None


def count_field(
    scope: Scope, node: Node, key: str, default: int, low: int = 1, high: int = limits.THINGS
) -> int:
    source = scalar(node, key)
    return default if source is None else fixed_number(scope, parse_expression(source), low, high)


def values_of(scope: Scope, node: Node, from_one: bool = False) -> Listed:
    """A list, a range or a collection, in order. With `from_one`, a lone number counts up to itself."""
    if not isinstance(node, Scalar):
        return listed(scope, node)
    tree = parse_expression(node)
    value = fixed(scope, tree)
    if isinstance(value, Listed):
        return value
    if isinstance(value, Span) or (from_one and isinstance(value, Plain) and not value.expr.is_set):
        numbers = fixed_range(scope, tree, -limits.NUMBER, limits.NUMBER, start=1)
        at_most_things(len(numbers), "values in a range like this", tree.place)
        return Listed("number", tuple(numbers))
    found = plain(scope, value, tree)
    return Listed(found.kind, tuple(members(found.expr.value)) if found.expr.is_set else (found.expr.value,))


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
        faces.append((name.text, {column: fact(scope, cell) for column, cell in columns.items()}))
    ranges = {name.text: values_of(scope, values) for name, values in entries(node, "with")}
    if not ranges:
        return faces or [(key.text, {})]
    at_most_things(
        max(len(faces), 1) * math.prod(len(each.values) for each in ranges.values()), "cards", key.place
    )
    combined = []
    combinations = list(itertools.product(*(each.values for each in ranges.values())))
    for (name_so_far, facts), values in itertools.product(faces or [("", {})], combinations):
        more = {name: (ranges[name].kind, False, value) for name, value in zip(ranges, values, strict=True)}
        parts = [scope.things.name(kind, value) for kind, _, value in more.values()]
        combined.append((_join([name_so_far, *parts] if name_so_far else parts), facts | more))
    return combined


def _copies(scope: Scope, kind: Node, facts: dict[str, Fact], place: Place) -> int:
    """A row of a table may give its own number."""
    match facts.get("copies"):
        case None:
            return count_field(scope, kind, "copies", 1, low=0)
        case ("number", False, copies) if copies >= 0:
            return copies
    raise spec_error("wrong-type", "A card's `copies` must be one number.", place, "Write `copies: 2`.")


def declare_cards(scope: Scope) -> None:
    things, root = scope.things, scope.unit.rules.root
    columns: dict[str, tuple[Place, dict[int, Fact]]] = {}
    for key, node in entries(root, "cards"):
        with scope.unit.collecting():
            faces, first = _faces(scope, key, node), len(things.cards)
            if {name for name, _ in faces} & {card.name for card in things.cards}:
                faces = [
                    (_join([key.text, name]), facts) for name, facts in faces
                ]  # so that moves stay clear
            owners = range(things.players) if is_each(node) else [NOTHING]
            for owner, (name, facts) in itertools.product(owners, faces):
                known = {
                    column: Plain(kind, build.fixed_set(v) if is_set else build.number(v))
                    for column, (kind, is_set, v) in facts.items()
                }
                copies = _copies(replace(scope, names=known), node, facts, key.place)
                at_most_things(len(things.cards) + copies, "cards", key.place)
                for _ in range(copies):
                    for column, value in facts.items():
                        columns.setdefault(column, (key.place, {}))[1][len(things.cards)] = value
                    things.cards.append(Card(name, key.text, owner, text(node, "back") or owner))
            cards = build.fixed_set(mask_of(range(first, len(things.cards))))
            declare(scope, key.text, key.place, "cards", Plain("card", cards))
    owned = {index: ("player", False, card.owner) for index, card in enumerate(things.cards)}
    add_attribute(scope, "card", "owner", owned, root.place)
    for column, (place, facts_by_card) in columns.items():
        with scope.unit.collecting():
            add_attribute(scope, "card", column, facts_by_card, place)
    alike = Counter(card.name for card in things.cards)
    masks = dict.fromkeys(alike, 0)
    for index, card in enumerate(things.cards):
        masks[card.name] |= 1 << index
    for name, mask in masks.items():
        expr = build.fixed_set(mask)
        scope.unit.labels[name] = Plain("card", build.first(expr) if alike[name] == 1 else expr)


def declare_zones(scope: Scope) -> int:
    """Returns how many piles they make."""
    things, piles = scope.things, 0
    for key, node in entries(scope.unit.rules.root, "zones"):
        with scope.unit.collecting():
            zone = Zone(key.text, is_each(node), seen_by(node), piles)
            value = Piles(zone, scope.everyone()) if zone.each else Pile(build.number(piles))
            declare(scope, key.text, key.place, "zones", value)
            things.zones[key.text] = zone
            piles += things.players if zone.each else 1
    return piles


def seen_by(node: Node) -> str:
    who = text(node, "seen_by", "all")
    if who == "owner" and not is_each(node):
        fix = "Add `each: player`, or write `seen_by: nobody`."
        raise spec_error(
            "no-player", "This has no owner to be seen by.", (field(node, "seen_by") or node).place, fix
        )
    return who


def fill_zones(scope: Scope, count: int) -> None:
    """Allot `count` piles, holding the cards that start in them."""
    things, root = scope.things, scope.unit.rules.root
    piles, placed = [0] * count, 0

    def put(pile: int, cards: int, place: Place) -> None:
        nonlocal placed
        if twice := cards & placed:
            message = f"The card {things.name('card', members(twice)[0])} starts in two places."
            raise spec_error("impossible", message, place, "Give it one `start`.")
        piles[pile] |= cards
        placed |= cards

    for key, node in entries(root, "cards"):
        with scope.unit.collecting():
            if start := scalar(node, "start"):
                zone = _start_zone(scope, start, is_each(node))
                for index, card in enumerate(things.cards):
                    if card.kind == key.text:
                        put(zone.first + (card.owner if zone.each else 0), 1 << index, start.place)
                scope.unit.uses |= {(f"zones.{zone.name}", f"cards.{key.text}")}
    for key, node in entries(root, "zones"):
        with scope.unit.collecting():
            if (start := scalar(node, "start")) and (zone := things.zones[key.text]):
                tree = parse_expression(start)
                for seat in range(things.players if zone.each else 1):
                    inner = replace(
                        scope, rule=f"zones.{key.text}", me=build.number(seat) if zone.each else None
                    )
                    cards = many(inner, as_kind(inner, fixed(inner, tree), "card", tree), tree)
                    put(zone.first + seat, cards.expr.value, start.place)
    things.piles = things.allot(Slot(0, len(things.cards) - 1, True, "card"), piles)


def _start_zone(scope: Scope, start: Scalar, owned: bool) -> Zone:
    zones = scope.things.zones
    if start.text not in zones:
        fix = nearest(start.text, zones, "Declare it under `zones`.")
        raise spec_error("unknown-name", f"No zone is called `{start.text}`.", start.place, fix)
    if zones[start.text].each and not owned:
        fix = "Add `each: player` to the cards, or start them in a shared zone and deal."
        raise spec_error("no-player", f"Each player has their own `{start.text}`.", start.place, fix)
    return zones[start.text]
