"""What one seat may know of a state."""

from __future__ import annotations

import random
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ribbit.automaton.expr import NOTHING, mask_of, members
from ribbit.automaton.machine import Slots
from ribbit.compiler.things import Things
from ribbit.errors import nearest, spec_error
from ribbit.game import secrets
from ribbit.game.move import Move
from ribbit.game.words import Data, data

if TYPE_CHECKING:
    from ribbit.game.state import Outcome, State

Thing = TypeVar("Thing")


class View:
    """Holds no secret. Two views are equal when their seat cannot tell the two states apart."""

    def __init__(self, state: State, seat: int | None) -> None:
        self.game = state.game
        self.seat = seat  # from 1; None for a spectator
        self.phase: str | None = state.phase
        self.to_move: tuple[int, ...] = state.to_move
        self.outcome: Outcome | None = state.outcome
        self._moves = state.moves(seat) if seat in state.to_move else []
        things, viewer = state.game.things, secrets.SPECTATOR if seat is None else seat - 1
        self._viewer = viewer
        self.hidden = secrets.hidden_cards(things, state.slots, viewer)  # as a set of cards
        # The same state for all that this seat cannot tell apart: hidden cards are dealt again, in order.
        slots = _swap_cards(things, state.slots, _in_order(things, state.slots, self.hidden))
        for index in secrets.hidden_values(things, viewer):
            slots[index] = things.initial[index]
        self.slots: Slots = tuple(slots)

    def moves(self) -> list[Move]:
        """This seat's legal moves."""
        return list(self._moves)

    @property
    def players(self) -> tuple[int, ...]:
        """The seats that are still in the game."""
        things = self.game.things
        seats = members(self.slots[things.still_in.base]) if things.still_in else range(things.players)
        return tuple(seat + 1 for seat in seats)

    def cards(self, zone: str, owner: int | None = None) -> list[str | None]:
        """The cards of a zone, with None for each hidden one; or those that make a track, in order."""
        things = self.game.things
        if zone in things.tracks and (laying := things.tracks[zone].laying):
            laid = self.slots[laying.cards.base : laying.cards.base + laying.cards.size]
            return [things.name("card", card) for card in laid if card != NOTHING]
        found = _named(things.zones, zone, "zone")
        index = self._owner(zone, found.each, owner)
        pile = self.slots[things.piles.base + found.first + index]
        seen = [
            things.name("card", card, index if found.each else NOTHING)
            for card in members(pile & ~self.hidden)
        ]
        return [*seen, *[None] * (pile & self.hidden).bit_count()]

    def pieces(self, name: str, owner: int | None = None) -> list[str]:
        """The space of each piece that is on its track, in track order."""
        things = self.game.things
        piece = _named(things.pieces, name, "piece")
        index = self._owner(name, piece.each, owner)
        return [
            things.name("space", space, index)
            for space, n in piece.on(self.slots, index).items()
            for _ in range(n)
        ]

    def value(self, name: str, owner: int | None = None) -> Data:
        """A counter or a marker. None if it is hidden, or holds nothing."""
        things = self.game.things
        variable = _named(things.variables, name, "counter or marker")
        index = variable.cells.base + self._owner(name, variable.each, owner)
        hidden = index in secrets.hidden_values(things, self._viewer)
        return None if hidden else data(things, variable.kind, self.slots[index])

    def guess(self, rng: random.Random) -> State:
        """A state that looks like this one: hidden cards are shuffled, and hidden values drawn evenly."""
        things, swaps = self.game.things, dict[int, int]()
        for cards in _by_back(things, members(self.hidden)):
            swaps.update(zip(cards, rng.sample(cards, len(cards)), strict=True))
        slots = _swap_cards(things, self.slots, swaps)
        for index in secrets.hidden_values(things, self._viewer):
            low, high = things.slots[index].low, things.slots[index].high
            slots[index] = rng.randint(low if things.slots[index].kind == "number" else min(0, high), high)
        return self.game.state_of(tuple(slots))

    def _owner(self, name: str, each: bool, owner: int | None) -> int:
        """By default, this seat's own."""
        owner = self.seat if owner is None else owner
        if each and owner not in range(1, self.game.players + 1):
            fix = f"Give an owner from 1 to {self.game.players}."
            raise spec_error("bad-seat", f"Each player has their own `{name}`.", None, fix)
        return owner - 1 if each and owner else 0

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for equal views. Copies of a card cannot be told apart, so they count as one."""
        things, first = self.game.things, self.game.things.first_copies
        if len(set(first)) == len(first):
            return self.seat, self.hidden, self.slots

        def faces(cards: int) -> tuple[object, ...]:
            each = members(cards)
            backs = sorted(str(things.cards[card].back) for card in each if self.hidden >> card & 1)
            return *sorted(first[card] for card in each if not self.hidden >> card & 1), *backs

        told = (
            value if slot.kind != "card" else faces(value if slot.is_set else 0 if value < 0 else 1 << value)
            for slot, value in zip(things.slots, self.slots, strict=True)
        )
        return self.seat, *told

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self.key == other.key and self.game == other.game

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<View of {self.game.title} for {f'seat {self.seat}' if self.seat else 'a spectator'}>"


def _named(known: Mapping[str, Thing], name: str, what: str) -> Thing:
    if name not in known:
        fix = nearest(name, known, f"This game has: {', '.join(known) or 'none'}.")
        raise spec_error("unknown-name", f"No {what} is called `{name}`.", None, fix)
    return known[name]


def _by_back(things: Things, cards: list[int]) -> list[list[int]]:
    groups: dict[str | int, list[int]] = {}
    for card in cards:
        groups.setdefault(things.cards[card].back, []).append(card)
    return list(groups.values())


def _in_order(things: Things, slots: Slots, hidden: int) -> dict[int, int]:
    """Swaps that sort the hidden cards by where they are, so that which was where is lost."""
    held = [
        slots[i] if things.slots[i].is_set else 0 if slots[i] < 0 else 1 << slots[i]
        for i in secrets.following(things)
    ]
    held = [cards for cards in held if cards & hidden]
    swaps: dict[int, int] = {}
    for cards in _by_back(things, members(hidden)):
        by_place = sorted(cards, key=lambda card: [each >> card & 1 for each in held])
        swaps.update(zip(by_place, cards, strict=True))
    return swaps


def _swap_cards(things: Things, slots: Slots, swaps: dict[int, int]) -> list[int]:
    swapped, moved = list(slots), mask_of(list(swaps))
    for index in secrets.following(things) if swaps else ():
        value = slots[index]
        if things.slots[index].is_set:
            swapped[index] = value & ~moved | mask_of([swaps[card] for card in members(value & moved)])
        else:
            swapped[index] = swaps.get(value, value)
    return swapped
