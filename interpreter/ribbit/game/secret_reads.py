"""Which secrets a rule reads, going by the typed rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ribbit.typed import expressions as e
from ribbit.typed import steps as s
from ribbit.typed.expressions import Local, Node
from ribbit.typed.rules import Action, Ruleset

# How a secret is read.
PILE = "pile"  # all of a hidden zone, unexamined: to count it or move it tells nothing
CARDS = "cards"  # which cards are in it
VALUE = "value"  # a hidden counter or marker
CHOICE = "choice"  # what was chosen in a secret action
PICK = "pick"


class SecretSource(NamedTuple):
    how: str
    name: str  # of a zone, a counter, a marker or an action
    pick: s.Pick | None = None


Sources = frozenset[SecretSource]
Given = Mapping[Local, Sources]
Shown = frozenset[str]  # hidden zones that all have seen: by name if whole, or else as the spec writes them
NONE: Sources = frozenset()


def examined(sources: Sources) -> Sources:
    return frozenset(each._replace(how=CARDS) if each.how == PILE else each for each in sources)


def unexamined(sources: Sources) -> Sources:
    """What is left to depend on when whole zones are only counted, moved or named as a place."""
    return frozenset(each for each in sources if each.how != PILE)


def chosen_card(cards: Node) -> Local | None:
    """The name that stands for the one card, if that is all that the expression says."""
    while isinstance(cards, e.Gather | e.Names) and len(cards.items) == 1:
        cards = cards.items[0]
    while isinstance(cards, e.Something):
        cards = cards.value
    return cards.local if isinstance(cards, e.Read) and cards.type.shape in (e.ONE, e.MAYBE) else None


class Private(NamedTuple):
    """A choice of a card that is taken from among hidden ones. Only those who see the card hear its name."""

    by_name: bool  # it is chosen among names, and is not itself the card in the zone
    shown: bool  # the action always lays it open at once


class SecretReads:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self._uses: dict[tuple[object, ...], Sources] = {}

    def of(self, node: Node | None, given: Given, shown: Shown = frozenset()) -> Sources:
        """The secrets that an expression's value depends on, if its names depend on those `given`."""
        match node:
            case None:
                return NONE
            case e.Read():
                return given.get(node.local, NONE)
            case e.Use():
                return self._use(node, given, shown)
            case e.Can():
                return self._can(self.ruleset.actions[node.action], shown)
            case e.ZoneOf():
                keys = examined(self._all(node.keys, given, shown))
                in_sight = node.zone.seen_by == "all" or not shown.isdisjoint((node.zone.name, node.at.quote))
                return keys if in_sight else keys | {SecretSource(PILE, node.zone.name)}
            case e.ValueOf() if node.variable.seen_by != "all":
                return examined(self._all(node.keys, given, shown)) | {
                    SecretSource(VALUE, node.variable.name)
                }
            case e.Count() | e.IsEmpty():
                return unexamined(self.of(node.things, given, shown))
            case e.CardsIn() | e.As() | e.Conditional():
                return self._all(node.parts(), given, shown)
            case e.Gather() if all(_may_be_piles(item) for item in node.items):
                return self._all(node.items, given, shown)
        return examined(self._all(node.parts(), given, shown))

    def _all(self, nodes: Iterable[Node], given: Given, shown: Shown) -> Sources:
        return NONE.union(*(self.of(node, given, shown) for node in nodes))

    def _use(self, use: e.Use, given: Given, shown: Shown) -> Sources:
        arguments = tuple(self.of(each, given, shown) for each in use.arguments)
        key = use.definition, arguments, shown
        if key not in self._uses:
            inner = dict(zip(use.definition.parameters, arguments, strict=True))
            self._uses[key] = self.of(use.definition.body, inner, shown)
        return self._uses[key]

    def _can(self, action: Action, shown: Shown) -> Sources:
        if (action, shown) not in self._uses:
            self._uses[action, shown] = NONE
            asked = [*(each.things for each in action.choices), *(each.test for each in action.conditions)]
            found = self._all(asked, {}, shown)
            self._uses[action, shown] = examined(found) if action.conditions else unexamined(found)
        return self._uses[action, shown]

    @cached_property
    def private(self) -> dict[str, dict[int, Private]]:
        """By action, and by the place of the choice in it."""
        return {name: dict(self._private(action)) for name, action in self.ruleset.actions.items()}

    def _private(self, action: Action) -> Iterator[tuple[int, Private]]:
        given: dict[Local, Sources] = {}
        for index, choice in enumerate(action.choices):
            if choice.local.type.kind != "card":
                continue
            among = self.of(choice.things, given)
            about = [each.test for each in action.conditions if choice.local in _names(each.test)]
            if found := among | self._all(about, given, frozenset()):
                given[choice.local] = examined(found)
                in_a_zone = bool(among) and _picks_out_cards(choice.things)
                yield index, Private(not in_a_zone, choice.local in _laid_open(action))

    @cached_property
    def decks(self) -> frozenset[str]:
        """Zones that nobody sees and that are dealt from. Whatever goes into one is shuffled in."""
        deals = (node for node in self.ruleset.walk() if isinstance(node, s.Deal))
        zones = (node.zone for deal in deals for node in deal.source.walk() if isinstance(node, e.ZoneOf))
        return frozenset(zone.name for zone in zones if zone.seen_by == "nobody")

    @cached_property
    def examine_cards(self) -> bool:
        """Whether what the rules do or allow, before the end, can depend on cards that stay hidden."""
        rules = self.ruleset
        played: list[Node] = [*rules.flow, *rules.actions.values()]
        played += [ending.when for ending in rules.endings.values() if ending.when]
        nodes = list(dict.fromkeys(node for root in played for node in root.walk()))
        given: dict[Local, Sources] = {}
        for _ in range(2):  # a name may be given by way of another
            for node in nodes:
                for local, value in _named(node):
                    given[local] = given.get(local, NONE) | self.of(value, given)
        return any(source.how == CARDS for node in nodes for source in self._read_by(node, given))

    def _read_by(self, node: Node, given: Given) -> Sources:
        if isinstance(node, e.Expression):
            return self.of(node, given)
        if isinstance(node, s.For | s.Pick):
            return examined(self.of(node.things, given))
        if isinstance(node, s.MoveCards) and node.source and not chosen_card(node.cards):
            return examined(self.of(node.source, given))
        if isinstance(node, e.Message):
            return self.of(node, given)
        return NONE


def _may_be_piles(item: e.Expression) -> bool:
    return item.type.shape in (e.SET, e.ORDERED, e.ZONE, e.ZONES) and not isinstance(item, e.Constant)


def _names(expression: Node) -> set[Local]:
    return {node.local for node in expression.walk() if isinstance(node, e.Read)}


def _named(node: Node) -> Iterable[tuple[Local, Node]]:
    if isinstance(node, s.Let):
        return [(node.local, node.value)]
    return zip(node.group.parameters, node.arguments, strict=True) if isinstance(node, s.Do) else ()


def _picks_out_cards(things: Node) -> bool:
    """Whether these are the very cards that lie in some zones."""
    match things:
        case e.Filter() | e.Best() | e.Sift():
            return _picks_out_cards(things.things)
        case e.Gather():
            return all(map(_picks_out_cards, things.items))
        case e.Use():
            return _picks_out_cards(things.definition.body)
        case e.As():
            return _picks_out_cards(things.value)
        case e.Conditional():
            return _picks_out_cards(things.yes) and _picks_out_cards(things.no)
        case e.Otherwise():
            return _picks_out_cards(things.value) and _picks_out_cards(things.fallback)
    return isinstance(things, e.CardsIn)


def _laid_open(action: Action) -> set[Local | None]:
    """The choices whose cards all see, whatever happens, before play next rests."""
    found: set[Local | None] = set()
    for step in (step for group in action.do for step in group.body.steps):
        if isinstance(step, s.MoveCards):
            hidden = step.to is not None and not (
                isinstance(step.to, e.ZoneOf) and step.to.zone.seen_by == "all"
            )
            found |= {chosen_card(step.cards)} if step.face_up or not hidden else set()
        elif isinstance(step, s.Reveal):
            found |= set() if step.audience else {chosen_card(step.cards)}
        elif any(isinstance(node, s.Ask | s.Roll | s.Pick | s.Deal | s.Finish) for node in step.walk()):
            break
    return found
