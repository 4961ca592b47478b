"""Declare everything that a game is played with, in the order in which things can depend on each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ribbit import limits
from ribbit.automaton import build
from ribbit.automaton.expr import NOTHING, Var
from ribbit.automaton.machine import Slot
from ribbit.compiler import decks, tracks, vocabulary
from ribbit.compiler.convert import as_kind, fixed, fixed_range, only
from ribbit.compiler.scope import Scope
from ribbit.compiler.things import Die, Variable
from ribbit.compiler.values import Plain
from ribbit.compiler.vocabulary import Setting, declare
from ribbit.errors import spec_error
from ribbit.phrases import counted
from ribbit.source.nodes import Node, Scalar
from ribbit.syntax.fields import entries, field, scalar, text
from ribbit.syntax.parser import parse_expression

_MOST_WAYS = 2**31 - 1  # for dice to fall


def declare_settings(
    scope: Scope, players: int | None, options: Mapping[str, Node]
) -> tuple[range, dict[str, Setting]]:
    """The numbers of players that the game allows, and its options' values."""
    unit, rules = scope.unit, scope.unit.rules
    scope.things.rule_names = {
        "phase": [*rules.phases],
        "action": [*rules.actions],
        "ending": [*rules.endings],
    }
    for rule in rules.define.values():
        with unit.collecting():
            declare(scope, rule.name, rule.place, "define")
    vocabulary.declare_words(scope)
    settings = vocabulary.declare_options(scope, options)
    unit.raise_problems()
    allowed = fixed_range(scope, rules.players, 1, limits.PLAYERS)
    if players is not None and players not in allowed:
        counts = f"{allowed[0]} to " * (len(allowed) > 1) + counted(allowed[-1], "player")
        raise spec_error(
            "bad-players",
            f"This game is for {counts}, not {players}.",
            None,
            "Choose another number.",
        )
    scope.things.players = allowed[0] if players is None else players
    return allowed, settings


def declare_components(scope: Scope) -> None:
    unit, things = scope.unit, scope.things
    things.allot(Slot(0, 0, kind="point"), [0])  # its range is known only when the points are
    things.allot(Slot(0, things.players - 1, True, "player"), [0])
    steps = list(unit.rules.walk())
    vocabulary.declare_seats(scope)
    decks.declare_cards(scope)
    piles = decks.declare_zones(scope)
    unit.raise_problems()
    piles = tracks.declare_tracks(scope, piles)
    decks.fill_zones(scope, piles)
    unit.raise_problems()
    tracks.declare_pieces(
        scope, any(tree.kind == "attribute" and tree.parts[1].text == "distance" for tree in steps)
    )
    # Dice come first, since their faces may be words that a marker can hold.
    for section, declare_one in (("dice", _die), ("counters", _variable), ("markers", _variable)):
        for key, node in entries(unit.rules.root, section):
            with unit.collecting():
                declare_one(replace(scope, rule=f"{section}.{key.text}"), section, key, node)
    unit.raise_problems()

    # The state holds only what some step can change.
    cards = Slot(0, len(things.cards) - 1, True, "card")
    reveals = [bool(tree.parts[1]) for tree in steps if tree.kind == "reveal"]
    if not all(reveals) or any(tree.kind in ("move", "deal") and tree.parts[3] for tree in steps):
        things.shown = things.allot(cards, [0])
    if any(reveals):
        things.known = things.allot(cards, [0] * things.players)
    if any(tree.kind == "eliminate" for tree in steps):
        things.still_in = things.allot(Slot(0, things.players - 1, True, "player"), [scope.everyone().value])
    targets = [tree.parts[tree.kind != "set"] for tree in steps if tree.kind in ("set", "add", "subtract")]
    for name in dict.fromkeys(target.parts[1].text for target in targets if target.kind == "attribute"):
        _make_settable(scope, name)


def _make_settable(scope: Scope, name: str) -> None:
    things = scope.things
    attribute = things.attributes.get(("space", name))
    if attribute is None or attribute.is_set or name in ("number", "column", "owner") or not attribute.values:
        return
    if attribute.kind == "number":
        numbers = [
            *attribute.values,
            *([attribute.bounds[0], attribute.bounds[-1]] if attribute.bounds else []),
        ]
        slot = Slot(min(numbers), max(numbers))
    else:
        slot = _slot_for(scope, attribute.kind)
    things.attributes["space", name] = replace(attribute, cells=things.allot(slot, list(attribute.values)))


def _slot_for(scope: Scope, kind: str) -> Slot:
    return Slot(0 if kind == "flag" else NOTHING, scope.things.size(kind) - 1, kind=kind)


def _variable(scope: Scope, section: str, key: Scalar, node: Node) -> None:
    things, each = scope.things, decks.is_each(node)
    if source := scalar(node, "range"):
        numbers = fixed_range(scope, parse_expression(source), -limits.NUMBER, limits.NUMBER, start=0)
        slot, usual = Slot(numbers[0], numbers[-1]), 0 if 0 in numbers else numbers[0]
    else:
        slot = _slot_for(scope, text(node, "holds"))
        usual = slot.low
    starts = [usual] * (things.players if each else 1)
    if source := scalar(node, "start"):
        tree = parse_expression(source)
        for seat in range(len(starts)):
            inner = replace(scope, me=build.number(seat) if each else None)
            starts[seat] = only(inner, as_kind(inner, fixed(inner, tree), slot.kind, tree), tree).expr.value
            if not slot.low <= starts[seat] <= slot.high:
                message = f"`{key.text}` starts at {starts[seat]}, outside its range {slot.low}..{slot.high}."
                raise spec_error("out-of-range", message, tree.place, "Widen the range, or change the start.")
    cells = things.allot(slot, starts, key.place)
    declare(scope, key.text, key.place, section, None if each else Plain(slot.kind, cells.load()))
    things.variables[key.text] = Variable(key.text, slot.kind, each, decks.seen_by(node), cells)


def _die(scope: Scope, section: str, key: Scalar, node: Node) -> None:
    sides = decks.values_of(scope, field(node, "sides") or node, from_one=True)
    count = decks.count_field(scope, node, "count", 1, high=30)
    if not sides.values or sides.kind not in ("number", "word") or (count > 1 and sides.kind != "number"):
        fix = (
            "Give it numbers or words as sides. Several dice together need numbers, since they are added up."
        )
        raise spec_error("wrong-type", f"`{key.text}` cannot be rolled.", key.place, fix)
    if len(sides.values) ** count > _MOST_WAYS or max(map(abs, sides.values)) * count > limits.NUMBER:
        raise spec_error(
            "too-large", f"`{key.text}` can fall in too many ways.", key.place, "Roll fewer at once."
        )
    weights = Counter({0: 1})
    for _ in range(count):
        before, weights = weights, Counter()
        vocabulary.at_most_things(len(before), "totals of one roll", key.place)
        for total, ways in before.items():
            for side in sides.values:
                weights[total + side] += ways
    unrolled = 0 if sides.kind == "number" else NOTHING
    shows = Var(min(unrolled, *weights), max(unrolled, *weights), kind=sides.kind)
    declare(scope, key.text, key.place, section, Plain(sides.kind, build.read(shows)))
    scope.things.dice[key.text] = Die(key.text, sides.kind, dict(sorted(weights.items())), shows)
