"""What one seat knows of a state."""

from __future__ import annotations

import random
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ribbit.automaton.expr import NOTHING, members
from ribbit.automaton.machine import Slots
from ribbit.errors import nearest, spec_error
from ribbit.game.guessing import Guesser
from ribbit.game.move import Move
from ribbit.game.observe import picture, recall
from ribbit.game.secrets import SPECTATOR
from ribbit.game.words import Data, data
from ribbit.typed import components as typed
from ribbit.typed.components import Key, Position

if TYPE_CHECKING:
    from ribbit.game.state import Outcome, State

Thing = TypeVar("Thing")


class View:
    """Holds no secret. Two views are equal when their seat cannot tell the two states apart."""

    def __init__(self, state: State, seat: int | None) -> None:
        game = self.game = state.game
        self.seat = seat  # from 1; None for a spectator
        self.phase: str | None = state.phase
        self.to_move: tuple[int, ...] = state.to_move
        self.outcome: Outcome | None = state.outcome
        self._moves = state.moves(seat) if seat in state.to_move else []
        self.slots: Slots = state.slots
        self.hidden = 0  # the set of cards in `slots` that only stand in for unknown ones
        self.public = 0  # the set of cards in hidden zones that all know
        self.guesser: Guesser | None = None  # None in a game without secrets
        self.blanks: tuple[int, ...] = ()  # the slots whose values are hidden
        if game.secrets.any:
            memory = recall(game, state.slots, state.trail, SPECTATOR if seat is None else seat - 1)
            seen = picture(game, state.slots, memory, recall(game, state.slots, state.trail).known)
            self.slots, self.hidden, self.public = seen.slots, sum(seen.pools), seen.public
            self.guesser, self.blanks = Guesser(game, seen, memory, self._moves), seen.blanks

    def moves(self) -> list[Move]:
        """This seat's legal moves."""
        return list(self._moves)

    @cached_property
    def position(self) -> Position:
        """A hidden value is None. A hidden card has the order -1, and the name of its back or its owner."""
        position, cards = self.game.position_of(self.slots), self.game.ruleset.components.cards

        def seen(card: typed.Thing) -> typed.Thing:
            if not self.hidden >> card.order & 1:
                return card
            return typed.Thing("card", -1, cards[card.order].back or str(cards[card.order].owner or ""))

        if self.hidden:
            position.zones = {at: tuple(sorted(map(seen, held))) for at, held in position.zones.items()}
            position.orders = {
                at: tuple(card and seen(card) for card in held) for at, held in position.orders.items()
            }
        for slot in self.blanks:
            if variable := self.game.secrets.variables.get(slot):
                position.values[variable] = None
        return position

    @cached_property
    def exposed(self) -> frozenset[typed.Thing]:
        """The cards in hidden zones that all know."""
        return frozenset(self.game.ruleset.components.things["card"][card] for card in members(self.public))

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
        return None if index in self.blanks else data(things, variable.kind, self.slots[index])

    def hides(self, name: str, key: Key = ()) -> bool:
        """Whether this counter or marker is hidden from the seat."""
        return any(self.game.secrets.variables.get(slot) == (name, key) for slot in self.blanks)

    @property
    def hides_anything(self) -> bool:
        return bool(self.hidden or (self.guesser and not self.guesser.only_cards_unknown))

    def guess(self, rng: random.Random) -> State:
        """A state that the seat cannot rule out, by what it sees now and by all that it has seen."""
        return self.guesser.state(rng) if self.guesser else self.game.state_of(self.slots)

    def _owner(self, name: str, each: bool, owner: int | None) -> int:
        """By default, this seat's own."""
        owner = self.seat if owner is None else owner
        if each and owner not in range(1, self.game.players + 1):
            fix = f"Give an owner from 1 to {self.game.players}."
            raise spec_error("bad-seat", f"Each player has their own `{name}`.", None, fix)
        return owner - 1 if each and owner else 0

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for equal views."""
        if not self.guesser:
            return self.seat, self.slots
        secrets, seen = self.game.secrets, list[object](self.slots)
        for at in secrets.piles if self.hidden else ():
            seen[at] = self.slots[at] & ~self.hidden, secrets.backs_of(self.slots[at] & self.hidden)
        return self.seat, self.to_move, *seen, self.guesser.clues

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
