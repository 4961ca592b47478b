"""What one seat knows of a state."""

from __future__ import annotations

import random
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ribbit.automaton.expr import members
from ribbit.automaton.machine import Slots
from ribbit.errors import nearest, spec_error
from ribbit.game.guessing import Guesser
from ribbit.game.move import Move
from ribbit.game.observe import picture, recall
from ribbit.game.secrets import SPECTATOR
from ribbit.game.words import Data, plain
from ribbit.seats import all_seats, index_of, of_seat
from ribbit.typed import components as typed
from ribbit.typed.components import Family, Key, Position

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
            memory = recall(game, state.slots, state.trail, SPECTATOR if seat is None else index_of(seat))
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
        return tuple(player.seat for player in self.position.players)

    def cards(self, zone: str, owner: int | None = None, of: int | str | None = None) -> list[str | None]:
        """The cards of a zone, with None for each hidden one; or those that make a track, in order.

        An ordered zone's go from the bottom up. `of` names one of a family, such as the red pile.
        """
        components, position = self.game.ruleset.components, self.position
        if zone in position.laid:
            return [components.notation(card) for card in position.laid[zone]]
        found = _named(components.zones, zone, "zone")
        key = self._key(found, owner, of)
        held = position.orders[zone, key] if found.ordered else position.zones[zone, key]
        names = [
            components.notation(card, found.owner(key)) if card and card.order >= 0 else None for card in held
        ]
        return names if found.ordered else sorted(names, key=lambda name: name is None)

    def pieces(self, name: str, owner: int | None = None, of: int | str | None = None) -> list[str]:
        """The space of each piece that is on its track, in track order."""
        components = self.game.ruleset.components
        piece = _named(components.pieces, name, "piece")
        key = self._key(piece, owner, of)
        return [components.notation(space, piece.owner(key)) for space in self.position.pieces[name, key]]

    def value(self, name: str, owner: int | None = None, of: int | str | None = None) -> Data:
        """A counter or a marker. None if it is hidden, or holds nothing."""
        components = self.game.ruleset.components
        key = self._key(_named(components.variables, name, "counter or marker"), owner, of)
        return plain(components, self.position.values[name, key])

    def hides(self, name: str, key: Key = ()) -> bool:
        """Whether this counter or marker is hidden from the seat."""
        return any(self.game.secrets.variables.get(slot) == (name, key) for slot in self.blanks)

    @property
    def hides_anything(self) -> bool:
        return bool(self.hidden or (self.guesser and not self.guesser.only_cards_unknown))

    def guess(self, rng: random.Random) -> State:
        """A state that the seat cannot rule out, by what it sees now and by all that it has seen."""
        trail = self.guesser.one(rng) if self.guesser else None
        return self.game.state_of(trail.slots if trail else self.slots, trail)

    def guess_with_history(self, rng: random.Random, effort: int = 1) -> State | None:
        """One that a whole game leads to. None if none is found in time, or if the game has no secrets."""
        trail = self.guesser.with_history(rng, effort) if self.guesser else None
        return self.game.state_of(trail.slots, trail) if trail else None

    def _key(self, family: Family, owner: int | None, of: int | str | None) -> Key:
        """By default, this seat's own. `of` has a comma between the values of two further axes."""
        components, owner = self.game.ruleset.components, self.seat if owner is None else owner
        if family.owned and owner not in all_seats(self.game.players):
            fix = f"Give an owner from 1 to {self.game.players}."
            raise spec_error("bad-seat", f"Each player has their own `{family.name}`.", None, fix)
        whose = of_seat(components.seats, owner) if family.owned and owner else None
        named = {
            ", ".join(components.notation(part, whose) for part in key[family.owned :]): key
            for key in family.keys
            if family.owner(key) == whose
        }
        if (key := named.get("" if of is None else str(of))) is None:
            fix = "Leave out `of`." if "" in named else f"Give `of` one of: {'; '.join(named)}."
            raise spec_error("bad-argument", f"There is no `{family.name}` of {of}.", None, fix)
        return key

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
