"""What happens in a step: typed facts, each with who sees it and what the others see in its place.

A card in a fact is a face: the first of its copies.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import POINT, Choice, Rest, Slots
from ribbit.automaton.statements import Selection
from ribbit.compiler.components.attributes import Attributes
from ribbit.engines.evaluator import Failure, Happening
from ribbit.game.compiled import CompiledRules
from ribbit.game.secrets import EVERYONE, among
from ribbit.typed.components import Thing, Value

MOST_BEFORE_A_FAULT = 2000  # things that are told of a step that breaks down, as a runaway loop does

Places = tuple[tuple[int, int], ...]  # faces that were seen in an ordered pile, each after its height there


@dataclass(frozen=True, slots=True)
class Moved:
    seat_index: int
    verb: int | None  # None if the action is wholly secret
    arguments: tuple[int | None, ...] | None  # None in place of what is not heard


@dataclass(frozen=True, slots=True)
class Picked:
    verb: int
    value: int


@dataclass(frozen=True, slots=True)
class DieRolled:
    die: int
    value: int


@dataclass(frozen=True, slots=True)
class CardsMoved:
    source: int  # a pile, or NOTHING for outside the game
    target: int
    faces: tuple[int, ...]
    backs: tuple[str, ...] = ()  # of those whose faces are not seen
    places: Places = ()
    from_the_bottom: bool = False  # of an ordered pile
    under: bool = False


@dataclass(frozen=True, slots=True)
class CardsShown:
    source: int
    to: int  # a set of seats, or EVERYONE
    faces: tuple[int, ...]
    backs: tuple[str, ...] = ()
    places: Places = ()


@dataclass(frozen=True, slots=True)
class Shuffled:
    pile: int


@dataclass(frozen=True, slots=True)
class Arranged:
    """How an ordered pile lies after a step that has changed it."""

    pile: int
    faces: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class SpacesChanged:
    spaces: int
    present: bool


@dataclass(frozen=True, slots=True)
class PiecesMoved:
    piece: int
    key: int
    source: int  # a space, or NOTHING for off the track
    target: int
    count: int
    attributes: tuple[tuple[str, int], ...]  # of the target, as far as they can change


@dataclass(frozen=True, slots=True)
class ValueSet:
    slot: int
    old: int
    new: int


@dataclass(frozen=True, slots=True)
class AttributeSet:
    first_slot: int
    thing: int
    value: int


@dataclass(frozen=True, slots=True)
class Eliminated:
    seat_index: int


@dataclass(frozen=True, slots=True)
class Said:
    saying: int
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Ended:
    ending: int
    winners: int


@dataclass(frozen=True, slots=True)
class Began:
    phase: int


@dataclass(frozen=True, slots=True)
class TurnOf:
    seat_index: int


@dataclass(frozen=True, slots=True)
class Fired:
    site: int


# These say where in the rules play has got to. A seat is told only those that it could work out.
Landmark = Began | TurnOf | Fired
_OfCards = CardsMoved | CardsShown | Shuffled | Arranged
_OfTheBoard = PiecesMoved | AttributeSet | SpacesChanged
Fact = Moved | Picked | DieRolled | _OfCards | _OfTheBoard | ValueSet | Eliminated | Said | Ended | Landmark


class Handling(NamedTuple):
    """The very cards behind a fact, so that a seat can follow those that it knows."""

    cards: int
    pile: int  # all that lay in their pile
    selection: Selection = Selection.BLIND
    face_up: bool = False
    settled: int = 0  # the cards of their pile that have a place in its order
    alone: bool = True  # no cards of other piles go with them


class Event(NamedTuple):
    fact: Fact
    seen_by: int = EVERYONE  # or a set of seats
    instead: Fact | None = None  # for the others
    handling: Handling | None = None

    def for_viewer(self, viewer: int) -> Fact | None:
        return self.fact if among(viewer, self.seen_by) else self.instead


class Asked(NamedTuple):
    """What all see of where play rests."""

    like: int  # the first point that looks so
    seats: tuple[int, ...]


def asked_in(game: CompiledRules, slots: Slots) -> Asked:
    point = game.evaluator.point(slots)
    if point is None:
        return Asked(slots[POINT], ())
    seats = game.evaluator.seats(slots) if point.rest is Rest.CHOICE else ()
    return Asked(game.secrets.likeness[slots[POINT]], tuple(seats))


class Transition:
    """One step; with no state `before`, the opening. If the rules break down, it goes as far as they got."""

    def __init__(
        self, game: CompiledRules, before: Slots | None, step: Sequence[Choice] = (), traced: bool = False
    ) -> None:
        """If it is `traced`, each rule that fires is among its events."""
        self.game, self.before, self.step = game, before, step
        self._secrets, happenings = game.secrets, list[Happening]()
        self.after: Slots | None = None
        self.failure: Failure | None = None
        try:
            run = game.evaluator
            self.after = run.step(before, step, None, happenings) if before else run.start(None, happenings)
        except Failure as failure:
            self.failure = failure
            del happenings[MOST_BEFORE_A_FAULT:]
        self.marks = [values[0] for what, values, _ in happenings if what == "mark"]
        self.by_chance = bool(before and game.automaton.points[before[POINT]].rest is Rest.CHANCE)
        self.movers = game.evaluator.seats(before) if before and not self.by_chance else []
        self.written = [values[0] + values[1] for what, values, _ in happenings if what == "set"]  # slots
        self._happenings = happenings if traced else [each for each in happenings if each[0] != "mark"]
        self._seen: dict[int, tuple[Fact, ...]] = {}

    @cached_property
    def events(self) -> list[Event]:
        happened = [event for happening in self._happenings for event in self._events(*happening)]
        self._happenings = []
        happened += self._afterwards()
        if self.by_chance and self.game.automaton.verbs[self.step[0][0]].name == "pick":
            return [Event(Picked(*self.step[0][:2]), 0), *happened]
        moves = zip(self.movers, self.step, strict=False)
        return [*(self._moved(seat_index, choice, happened) for seat_index, choice in moves), *happened]

    @cached_property
    def asked(self) -> Asked | None:
        return asked_in(self.game, self.after) if self.after else None

    def seen_by(self, viewer: int) -> tuple[Fact, ...]:
        """All that tells this step from another, for a viewer."""
        if viewer not in self._seen:
            facts = [event.for_viewer(viewer) for event in self.events]
            self._seen[viewer] = tuple([fact for fact in facts if fact and not isinstance(fact, Landmark)])
        return self._seen[viewer]

    def _afterwards(self) -> Iterator[Event]:
        """What is plain to see once play rests."""
        secrets, before, after = self._secrets, self.before or self.game.automaton.initial, self.after
        if not (after and secrets.any):
            return
        for pile in sorted(secrets.ordered):
            was, now = (
                tuple(secrets.face("card", card) for card in secrets.order(each, pile))
                for each in (before, after)
            )
            if was != now:
                yield Event(Arranged(pile, now), secrets.pile_seen_by[pile])
        point = self.game.automaton.points[after[POINT]]
        if point.rest is Rest.CHOICE and not self._phase_shows(point.phase):
            yield Event(Began(point.phase))

    def _moved(self, seat_index: int, choice: Choice, happened: list[Event]) -> Event:
        secrets, verb = self._secrets, self.game.automaton.verbs[choice[0]]
        arguments = [secrets.face(kind, value) for kind, value in zip(verb.kinds, choice[1:], strict=False)]
        fact = Moved(seat_index, choice[0], tuple(arguments))
        if verb.nameless or (verb.secret and verb.kinds):
            return Event(fact, 1 << seat_index, Moved(seat_index, None if verb.nameless else choice[0], None))
        seen_by, heard = EVERYONE, list[int | None](arguments)
        for index, private in secrets.private[choice[0]].items():
            if (card := choice[index + 1]) != NOTHING and not private.shown:
                seats = self._who_sees(card, private.by_name, seat_index, happened)
                seen_by &= seats
                heard[index] = heard[index] if seats == EVERYONE else None
        for chosen in secrets.sets[choice[0]]:
            # A set is written in order, so a hidden card's place in it would tell how high the card is.
            heard[chosen] = sorted(heard[chosen], key=lambda card: (card == NOTHING, card is None))
        return Event(fact, seen_by | 1 << seat_index, Moved(seat_index, choice[0], tuple(heard)))

    def _who_sees(self, card: int, by_name: bool, mover: int, happened: list[Event]) -> int:
        """A card that is chosen by name is taken to be any copy that comes out of the mover's own zones."""
        assert self.before
        secrets, seats = self._secrets, 0
        if not by_name:
            pile = secrets.by_pile(self.before, 1 << card)[0][0]
            seats = EVERYONE if pile == NOTHING else secrets.pile_seen_by[pile]
        for fact, seen_by, _, handling in happened:
            if handling and isinstance(fact, CardsMoved | CardsShown):
                own = fact.source != NOTHING and secrets.pile_seen_by[fact.source] == 1 << mover
                if handling.cards & (secrets.copies[card] * own if by_name else 1 << card):
                    seats |= seen_by
        return seats

    def _events(self, what: str, values: tuple[int, ...], slots: Slots) -> Iterator[Event]:
        secrets = self._secrets
        match what:
            case "mark":
                yield Event(Fired(*values), 0)
            case "cards":
                yield from self._cards_moved(slots, *values)
            case "reveal" if values[1]:
                yield from self._cards_shown(slots, *values)
            case "piece" if values[4]:
                piece, key, source, target, count = values
                yield Event(PiecesMoved(piece, key, source, target, count, self._attributes(slots, target)))
            case "set":
                slot = values[0] + values[1]
                old, new = (
                    secrets.face(self.game.automaton.slots[slot].kind, each)
                    for each in (slots[slot], values[2])
                )
                if old != new:
                    yield Event(ValueSet(slot, old, new), secrets.value_seen_by.get(slot, EVERYONE))
            case "attribute" if slots[values[0] + values[1]] != values[2]:
                kind = self.game.automaton.slots[values[0]].kind
                yield Event(AttributeSet(values[0], values[1], secrets.face(kind, values[2])))
            case "spaces" if values[0]:
                yield Event(SpacesChanged(values[0], bool(values[1])))
            case "roll":
                yield Event(DieRolled(*values))
            case "eliminate":
                yield from (Event(Eliminated(seat_index)) for seat_index in members(values[0]))
            case "say":
                yield Event(self._said(*values))
            case "ending":
                yield Event(Ended(*values))
            case "phase":
                yield Event(Began(*values), EVERYONE if self._phase_shows(values[0]) else 0)
            case "turn":
                yield Event(TurnOf(*values), 0 if secrets.any and secrets.flow.unsure_turns else EVERYONE)

    def _phase_shows(self, phase: int) -> bool:
        return not self._secrets.any or phase not in self._secrets.flow.unsure_phases

    def _cards_moved(
        self, slots: Slots, cards: int, target: int, face_up: int, how: int, under: int
    ) -> Iterator[Event]:
        secrets, selection = self._secrets, Selection(how)
        arriving = EVERYONE if face_up or target == NOTHING else secrets.pile_seen_by[target]
        if selection is Selection.CHOSEN:
            arriving |= self._chooser(cards)
        if selection is Selection.SHUFFLE and cards:
            yield Event(Shuffled(target), handling=Handling(cards, cards, selection))
            return
        for source, moved in secrets.by_pile(slots, cards):
            leaving, pile = self._pile(slots, source, moved)
            by_place = selection in (Selection.TOP, Selection.BOTTOM)
            places, settled = self._places(slots, source, moved * by_place)
            ends = selection is Selection.BOTTOM, bool(under)
            fact, seen_by = (
                CardsMoved(source, target, secrets.faces_of(moved), (), places, *ends),
                arriving | leaving,
            )
            instead = (
                None
                if seen_by == EVERYONE
                else CardsMoved(source, target, (), secrets.backs_of(moved), (), *ends)
            )
            handling = Handling(moved, pile, selection, bool(face_up), settled, moved == cards)
            yield Event(fact, seen_by, instead, handling)

    def _cards_shown(self, slots: Slots, cards: int, seats: int) -> Iterator[Event]:
        secrets = self._secrets
        to = EVERYONE if seats.bit_count() == self.game.players else seats
        for source, shown in secrets.by_pile(slots, cards):
            (holders, pile), (places, settled) = (
                self._pile(slots, source, shown),
                self._places(slots, source, shown),
            )
            fact = CardsShown(source, to, secrets.faces_of(shown), (), places)
            instead = CardsShown(source, to, (), secrets.backs_of(shown))
            yield Event(fact, to | holders, instead, Handling(shown, pile, settled=settled))

    def _places(self, slots: Slots, pile: int, cards: int) -> tuple[Places, int]:
        """Where some cards lie in a pile's order, and the set of all that have a place in it."""
        if pile not in self._secrets.ordered:
            return (), 0
        order = [(at, card) for at, card in enumerate(self._secrets.order(slots, pile)) if card != NOTHING]
        places = tuple((at, self._secrets.faces[card]) for at, card in order if cards >> card & 1)
        return places, mask_of([card for _, card in order])

    def _pile(self, slots: Slots, pile: int, cards: int) -> tuple[int, int]:
        """Who sees it, and what it holds."""
        secrets = self._secrets
        return (
            (EVERYONE, cards) if pile == NOTHING else (secrets.pile_seen_by[pile], slots[secrets.piles[pile]])
        )

    def _chooser(self, card: int) -> int:
        """The one seat that has just chosen this card, as a set."""
        verbs = self.game.automaton.verbs
        seats = [
            seat_index
            for seat_index, (verb, *arguments) in zip(self.movers, self.step, strict=False)
            if ("card", card.bit_length() - 1) in zip(verbs[verb].kinds, arguments, strict=False)
        ]
        return 1 << seats[0] if len(self.movers) == len(seats) == 1 else 0

    def _attributes(self, slots: Slots, space: int) -> tuple[tuple[str, int], ...]:
        return tuple(
            (each.name, self._secrets.face(each.kind, slots[cells.base + space]))
            for each, cells in self.game.program.storage[Attributes].cells.items()
            if each.of == "space" and space != NOTHING
        )

    def _said(self, saying: int, *values: int) -> Said:
        cards = self.game.ruleset.components.cards

        def face(value: Value) -> Value:
            if isinstance(value, Thing):
                return cards[value.order].copies[0] if value.kind == "card" else value
            return value if value is None or isinstance(value, int) else tuple(map(face, value))

        said = map(face, self.game.program.said(saying, values))
        return Said(self._secrets.first_sayings[saying], tuple(said))
