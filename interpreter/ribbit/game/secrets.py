"""What a spec declares to be secret. A viewer is a seat's index, or the SPECTATOR."""

from __future__ import annotations

from functools import cached_property

from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import Choice, Rest, Slots
from ribbit.compiler.components.cards import Cards
from ribbit.compiler.components.dice import Dice
from ribbit.compiler.components.tracks import Tracks
from ribbit.compiler.components.variables import Variables
from ribbit.compiler.program import Program
from ribbit.game.move import chosen_sets
from ribbit.game.secret_flow import Hiding, SecretFlow
from ribbit.game.secret_reads import Private, SecretReads
from ribbit.typed.components import Key

SPECTATOR = NOTHING  # sees only what all see
EVERYONE = -1  # as a set of seats: all of them, and the spectator too


def among(viewer: int, seats: int) -> bool:
    return seats == EVERYONE or (viewer != SPECTATOR and bool(seats >> viewer & 1))


def _seen_by(seen_by: str, owner: int) -> int:
    return EVERYONE if seen_by == "all" else 1 << owner if seen_by == "owner" else 0


class Secrets:
    def __init__(self, program: Program) -> None:
        ruleset, automaton, storage = program.ruleset, program.automaton, program.storage
        self.automaton, self.reads = automaton, SecretReads(ruleset)
        self.piles = storage[Cards].piles.slots  # their slots
        self.zones: dict[int, tuple[str, Key]] = {}  # by pile, but for the cards of laid tracks
        self.pile_seen_by = [EVERYONE] * len(self.piles)
        self.variables: dict[int, tuple[str, Key]] = {}  # by slot
        self.value_seen_by: dict[int, int] = {}  # by slot, of those that some seat cannot see
        for name, zone in ruleset.components.zones.items():
            for pile, key in enumerate(zone.keys, storage[Cards].first[zone]):
                owner = zone.owner(key)
                self.zones[pile] = name, key
                self.pile_seen_by[pile] = _seen_by(zone.seen_by, owner.order if owner else 0)
        for name, variable in ruleset.components.variables.items():
            for slot, key in enumerate(variable.keys, storage[Variables].cells[variable].base):
                owner = variable.owner(key)
                self.variables[slot] = name, key
                if variable.seen_by != "all":
                    self.value_seen_by[slot] = _seen_by(variable.seen_by, owner.order if owner else 0)
        # The slots that each hold one card of a laid track, and one of an ordered pile.
        self.laid = [slot for each in storage[Tracks].laid.values() for slot in each.cards.slots]
        self._orders = orders = storage[Cards].orders
        self.places = orders.places.slots if orders else range(0)
        self.ordered = frozenset(orders.ordered if orders else ())  # piles
        self.temporaries = frozenset(
            [*storage[Dice].slots.values(), *range(len(storage.slots), len(automaton.slots))]
        )
        # Which of two steps with the same words was the one to say them is no part of what is heard.
        first: dict[object, int] = {}
        self.first_sayings = [
            first.setdefault((each.message.words, *(value.type.kind for value in each.message.values)), index)
            for index, each in enumerate(program.sayings)
        ]
        cards = ruleset.components.cards
        self.faces = [card.copies[0].order for card in cards]  # copies have the face of the first
        self.copies = [mask_of([each.order for each in card.copies]) for card in cards]
        self.has_copies = len(set(self.faces)) < len(cards)
        self.backs = [card.back or (f"@{card.owner}" if card.owner else "") for card in cards]
        self.by_back: dict[str, int] = {}
        for card, back in enumerate(self.backs):
            self.by_back[back] = self.by_back.get(back, 0) | 1 << card
        self.hides_cards = bool(cards) and any(seats != EVERYONE for seats in self.pile_seen_by)
        self.any = bool(
            self.hides_cards
            or self.value_seen_by
            or any(verb.secret or (verb.chance and verb.name == "pick") for verb in automaton.verbs)
        )

    def hidden_piles(self, viewer: int) -> list[int]:
        return [pile for pile, seats in enumerate(self.pile_seen_by) if not among(viewer, seats)]

    def hidden_values(self, viewer: int) -> list[int]:
        """Their slots."""
        return [slot for slot, seats in self.value_seen_by.items() if not among(viewer, seats)]

    def hides_an_order(self, viewer: int) -> bool:
        return not self.ordered.isdisjoint(self.hidden_piles(viewer))

    def stretches(self, slots: Slots | list[int]) -> dict[int, range]:
        """For each ordered pile, the slots that hold its cards from the bottom up."""
        return dict(self._orders.stretches(slots)) if self._orders else {}

    def order(self, slots: Slots, pile: int) -> list[int]:
        """NOTHING stands for a card that chance has yet to settle. Empty if the pile has no order."""
        return [slots[at] for at in self.stretches(slots)[pile]] if pile in self.ordered else []

    def faces_of(self, cards: int) -> tuple[int, ...]:
        found = members(cards)
        return tuple(sorted([self.faces[card] for card in found]) if self.has_copies else found)

    def backs_of(self, cards: int) -> tuple[str, ...]:
        return tuple(sorted([self.backs[card] for card in members(cards)]))

    def face(self, kind: str, value: int) -> int:
        """A value as it looks: which copy of a card it is could tell where the others are."""
        return self.faces[value] if kind == "card" and value >= 0 else value

    def as_heard(self, choice: Choice) -> Choice:
        if not self.has_copies:
            return choice
        kinds = self.automaton.verbs[choice[0]].kinds
        return choice[0], *(self.face(kind, value) for kind, value in zip(kinds, choice[1:], strict=False))

    def by_pile(self, slots: Slots, cards: int) -> list[tuple[int, int]]:
        """Where some cards lie. Those that are out of the game come last, in the pile NOTHING."""
        found = []
        for pile, slot in enumerate(self.piles):
            if there := slots[slot] & cards:
                found.append((pile, there))
                if not (cards := cards ^ there):
                    return found
        return [*found, (NOTHING, cards)] if cards else found

    @cached_property
    def decks(self) -> frozenset[int]:
        return (
            frozenset(pile for pile, (name, _) in self.zones.items() if name in self.reads.decks)
            - self.ordered
        )

    @cached_property
    def private(self) -> list[dict[int, Private]]:
        """By verb, and by the place of the choice in it."""
        return [{} if verb.chance else self.reads.private[verb.name] for verb in self.automaton.verbs]

    @cached_property
    def sets(self) -> list[list[slice]]:
        """By verb: where the members of each set lie among its choices."""
        actions = self.reads.ruleset.actions
        return [[] if verb.chance else chosen_sets(actions[verb.name]) for verb in self.automaton.verbs]

    def heard(self, verb: int, field: int) -> bool:
        """Whether all are sure to hear this part of a move. Field 0 is its verb."""
        said, private = self.automaton.verbs[verb], self.private[verb].get(field - 1)
        if not 0 < field <= len(said.kinds):
            return bool(field) or not said.nameless
        return said.name == "roll" if said.chance else not said.secret and (not private or private.shown)

    @cached_property
    def flow(self) -> SecretFlow:
        face_down = frozenset(self.piles[pile] for pile in self.hidden_piles(SPECTATOR))
        values = frozenset([*self.value_seen_by, *(self.places if self.hides_an_order(SPECTATOR) else ())])
        hiding = Hiding(self.piles, face_down, values, self.temporaries)
        return SecretFlow(self.automaton, hiding, self.heard)

    @cached_property
    def likeness(self) -> list[int]:
        """For each point, the first that looks like it: in the same phase, with the same actions on offer."""
        verbs, first = self.automaton.verbs, dict[object, int]()
        found = []
        for index, point in enumerate(self.automaton.points):
            names = frozenset("" if verbs[verb].nameless else verbs[verb].name for verb in point.verbs)
            stuck_at = point.site if point.rest is Rest.STUCK else None
            found.append(first.setdefault((point.rest, point.phase, point.ending, names, stuck_at), index))
        return found
