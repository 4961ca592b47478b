"""Which cards a game uses, where it takes in a whole deck and plays with part of it."""

from __future__ import annotations

from functools import lru_cache

from ribbit.reference.expressions import Context, evaluate
from ribbit.reference.faults import Fault
from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.components import Thing
from ribbit.typed.rules import Choice, Ruleset

_IN_PLAY = (e.ZoneOf, e.CardsIn, e.EndCards, e.LaidCards, e.CardUnder)
_FIXED = (
    e.Constant,
    e.Lookup,
    e.Compare,
    e.Equal,
    e.Contains,
    e.Not,
    e.And,
    e.Or,
    e.Gather,
    e.Range,
    e.Something,
)


@lru_cache(maxsize=2)
def cards_in_use(ruleset: Ruleset) -> frozenset[Thing]:
    """Those that start in a zone, and any that a step may bring in. In doubt, a card counts as used."""
    components, nodes = ruleset.components, list(ruleset.walk())
    sources: dict[e.Local, list[e.Expression]] = {}  # of each name's value
    pending: list[e.Expression] = []
    for node in nodes:
        if isinstance(node, s.Let | s.Change):
            sources.setdefault(node.local, []).append(node.value)
        elif isinstance(node, Choice | s.For | s.Pick | e.Filter | e.Best | e.Each | e.Total):
            sources.setdefault(node.local, []).append(node.things)
        elif isinstance(node, s.Do | e.Use):
            parameters = (node.group if isinstance(node, s.Do) else node.definition).parameters
            for parameter, argument in zip(parameters, node.arguments, strict=True):
                sources.setdefault(parameter, []).append(argument)
        elif isinstance(node, s.Deal):
            pending.append(node.source)
        elif isinstance(node, s.MoveCards) and node.to:
            pending.append(node.source or node.cards)
    used, seen = {card for cards in components.start.zones.values() for card in cards}, set[e.Expression]()
    while pending:
        if (value := pending.pop()) in seen or value.type.kind != "card" or isinstance(value, _IN_PLAY):
            continue
        seen.add(value)
        if isinstance(value, e.Constant):
            used |= _cards(value.value)
        elif isinstance(value, e.Filter) and (picked := _picked(ruleset, value)) is not None:
            used |= picked
        elif isinstance(value, e.Lookup):
            used |= _cards((*value.table.values(), value.default))
        elif isinstance(value, e.Use):
            pending.append(value.definition.body)
        elif isinstance(value, e.Sift):
            pending.append(value.things)
        elif isinstance(value, e.Read) and value.local in sources:
            pending += sources[value.local]
        elif isinstance(value, e.Read | e.ValueOf | e.AttributeOf):
            return frozenset(components.things["card"])
        else:
            pending += (part for part in value.parts() if isinstance(part, e.Expression))
    return frozenset(used)


def _picked(ruleset: Ruleset, value: e.Filter) -> set[Thing] | None:
    """The cards of `c in standard where c.value > 8`, which are the same all game."""
    for part in value.walk():
        own = isinstance(part, e.Read) and part.local is value.local
        of_a_card = isinstance(part, e.AttributeOf) and part.attribute.of == "card"
        if not (part is value or own or of_a_card or isinstance(part, _FIXED)):
            return None
    try:
        return _cards(evaluate(value, Context(ruleset.components, ruleset.components.start, {})))
    except Fault:
        return None


def _cards(value: object) -> set[Thing]:
    if isinstance(value, Thing):
        return {value}
    return {card for each in value for card in _cards(each)} if isinstance(value, tuple) else set()
