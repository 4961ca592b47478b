"""What one seat can observe of a step. Seats count from 0."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ribbit.automaton.expr import members
from ribbit.automaton.machine import POINT, Rest, Slots
from ribbit.engines.evaluator import Happening
from ribbit.engines.interface import Step
from ribbit.game import secrets
from ribbit.game.game import Game

Asked = tuple[tuple[int, ...], tuple[int, ...]]  # the seats, or none for chance, and the verbs on offer


def asked(game: Game, state: Slots) -> Asked | None:
    """None where play has stopped."""
    point = game.evaluator.point(state)
    if point is None or point.rest in (Rest.OVER, Rest.STUCK):
        return None
    return (tuple(game.evaluator.seats(state)), point.verbs) if point.rest is Rest.CHOICE else ((), ())


@dataclass(frozen=True)
class Observed:
    step: tuple[object, ...]  # with what is hidden masked
    events: tuple[object, ...]
    cards: int  # whose faces were seen
    said: frozenset[int]  # values that `say` gave out


class Transition:
    """Raises Failure if the rules break down in it."""

    def __init__(self, game: Game, before: Slots, step: Step) -> None:
        self.game, self.before, self.step = game, before, step
        self._events: list[Happening] = []
        self.after = game.evaluator.step(before, step, None, self._events)
        self.asked = asked(game, self.after)
        self.by_chance = game.automaton.points[before[POINT]].rest is Rest.CHANCE

    @cached_property
    def marks(self) -> list[int]:
        return [values[0] for what, values, _ in self._events if what == "mark"]

    def makes_a_secret(self) -> bool:
        return any(
            self.sets_hidden(seat) or self.masked_for(seat) != self.step for seat in range(self.game.players)
        )

    def observed_by(self, seat: int) -> Observed:
        things, events, faces, said = self.game.things, list[object](), 0, set[int]()
        hidden_piles, hidden_values = secrets.hidden_piles(things, seat), secrets.hidden_values(things, seat)
        for what, values, slots in self._events:
            if what in ("cards", "reveal"):
                cards, to = values[:2]
                face_up = to >> seat & 1 if what == "reveal" else values[2] or to not in hidden_piles
                hidden = 0 if face_up else cards & secrets.hidden_cards(things, slots, seat)
                backs = sorted(str(things.cards[card].back) for card in members(hidden))
                events += [(what, to, cards & ~hidden, *backs)] if cards else []
                faces |= cards & ~hidden
            elif what not in ("mark", "phase", "turn") and not (
                what == "set" and sum(values[:2]) in hidden_values
            ):
                events.append((what, values))
                said.update(values[1:] if what == "say" else ())
        return Observed(self.masked_for(seat), tuple(events), faces, frozenset(said))

    def sets_hidden(self, seat: int) -> bool:
        hidden = secrets.hidden_values(self.game.things, seat)
        return any(what == "set" and sum(values[:2]) in hidden for what, values, _ in self._events)

    def masked_for(self, seat: int) -> tuple[object, ...]:
        game = self.game
        hidden = secrets.hidden_cards(game.things, self.after, seat)
        masked: list[object] = []
        for mover, choice in zip(game.evaluator.seats(self.before), self.step, strict=True):
            verb = game.automaton.verbs[choice[0]]
            if mover == seat and not self.by_chance:
                masked.append(choice)
            elif (verb.secret or (self.by_chance and verb.name == "pick")) and self.sets_hidden(seat):
                masked.append((choice[0], "?"))
            else:
                shown = (
                    "?" if kind == "card" and value >= 0 and hidden >> value & 1 else value
                    for kind, value in zip(verb.kinds, choice[1:], strict=False)
                )
                masked.append((choice[0], *shown))
        return tuple(masked)


def gives_away(one: Transition, other: Transition, seat: int) -> bool:
    """Whether only a secret tells why different seats are asked next. The two start from equal views.

    It does not if the rules show the secret, or do visibly different things, before anyone is asked.
    """
    if one.asked is None or other.asked is None or one.asked == other.asked:
        return False
    first, second = one.observed_by(seat), other.observed_by(seat)
    if first.step != second.step or any(a != b for a, b in zip(first.events, second.events, strict=False)):
        return False
    things, cards = one.game.things, 0
    a, b = differing(one, other)
    for slot in range(things.piles.base, things.piles.base + things.piles.size):
        cards |= a[slot] ^ b[slot]
    values = {each[at] for at in secrets.hidden_values(things, seat) if a[at] != b[at] for each in (a, b)}
    return not (cards & (first.cards | second.cards) or values & (first.said | second.said))


def overheard(one: Transition, other: Transition, seat: int) -> int | None:
    """Which part of a step the seat hears to differ, where the two lead to equal views and other secrets."""
    game = one.game
    if one.asked is None or all(
        one.after[at] == other.after[at] for at in secrets.hidden_values(game.things, seat)
    ):
        return None
    movers = game.evaluator.seats(one.before)
    heard = zip(movers, one.masked_for(seat), other.masked_for(seat), strict=True)
    return next(
        (at for at, (mover, a, b) in enumerate(heard) if a != b and (mover != seat or one.by_chance)), None
    )


def differing(one: Transition, other: Transition) -> tuple[Slots, Slots]:
    """The two states that hold the secret: those before, unless it is made in this very step."""
    return (one.before, other.before) if one.step == other.step else (one.after, other.after)
